import { hookEventsOf } from '../../kube/helm-hooks';
import { groupKindOf, KubeObject, Sourced } from '../../kube/object';
import { serviceAccountOf } from '../../kube/pods';
import { isCrd } from '../../kube/scope';
import { Binding, Role, Workload } from '../../kube/types';
import { recordsIn, stringsIn } from '../../util/json';

const WORKLOAD_KINDS = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];
/** Words in the names of workloads that serve beside an operator. */
const HELPER = /(^|-)(webhooks?|admission|cainjector|certs?|metrics|exporter|ui|dashboard|console|cleanup|gc)(-|$)/;

export interface Candidate extends Sourced<Workload> {
  readonly isFromSubchart?: boolean;
}

export interface OperatorHints {
  /** What the operator's own workload may be called: the package's name, or the release's. */
  readonly names: readonly string[];
  readonly deploymentName?: string;
  readonly containerName?: string;
}

export function isWorkload({ object }: Sourced): boolean {
  return WORKLOAD_KINDS.includes(groupKindOf(object));
}

/** The workloads that look most like the operator itself. There are several when no sign tells them apart. */
export function likeliestOperators(objects: readonly Candidate[], hints: OperatorHints): Candidate[] {
  const workloads = objects.filter(isWorkload);
  const nameOf = ({ object }: Candidate): string => object.metadata.name ?? '';
  const hasContainer = ({ object }: Candidate, name: string | undefined): boolean =>
    recordsIn(object.spec?.template?.spec?.containers).some((container) => container.name === name);
  // A word such as "cert" says nothing when the package's own name has it.
  const role = (workload: Candidate): string =>
    [...hints.names, ...workloads.map(nameOf).filter((other) => nameOf(workload).startsWith(`${other}-`))].reduce(
      (rest, name) => rest.replace(name, ''),
      nameOf(workload),
    );
  const isStem = (workload: Candidate): boolean =>
    workloads.some((other) => nameOf(other).startsWith(`${nameOf(workload)}-`));
  // Each sign narrows the choice, unless no workload shows it.
  const signs: ((workload: Candidate) => boolean)[] = [
    (workload) => nameOf(workload) === hints.deploymentName,
    (workload) => hasContainer(workload, hints.containerName),
    ({ object }) => hookEventsOf(object).length === 0,
    ({ isFromSubchart }) => !isFromSubchart,
    (workload) => isStem(workload) || !HELPER.test(role(workload)),
    (workload) => /operator(-controller-manager|-controller|-manager)?$/.test(nameOf(workload)),
    (workload) => hints.names.includes(nameOf(workload)),
    isStem,
    (workload) => hasContainer(workload, 'manager'),
    (workload) => /(manager|controller|master)$/.test(nameOf(workload)),
    ({ object }) => actsOnOwnKinds(object, objects),
    ({ object }) => object.kind === 'Deployment',
  ];
  return signs.reduce((left, sign) => (left.length > 1 && left.some(sign) ? left.filter(sign) : left), workloads);
}

/** Whether a workload's account has a rule for the API group of a CRD that comes with it. */
function actsOnOwnKinds(workload: Workload, entries: readonly Sourced<Role & Binding>[]): boolean {
  const objects = entries.map(({ object }) => object);
  const groups = new Set(objects.filter(isCrd).map((crd: KubeObject) => crd.spec?.group));
  const account = serviceAccountOf(workload.spec?.template?.spec ?? {});
  const bound = objects
    .filter(({ subjects }) => recordsIn(subjects).some(({ name }) => name === account))
    .map(({ roleRef }) => `${roleRef?.kind}/${roleRef?.name}`);
  return objects
    .filter(({ kind, metadata }) => bound.includes(`${kind}/${metadata.name}`))
    .some(({ rules }) => recordsIn(rules).some(({ apiGroups }) => stringsIn(apiGroups).some((one) => groups.has(one))));
}
