import { describeObject, groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { CRD_KIND } from '../../core/kube/scope';
import { Csv } from '../../core/operator/csv';
import { compareVersions, isVersion } from '../../core/operator/version-range';
import { deepEqual, recordsIn } from '../../core/util/json';
import { ourEntry } from './changes';
import { deploymentsIn, differenceFrom, owningCsvOf, referencesToDeployments } from './csv-deployments';
import { requireValidAsNew } from './immutable';
import { Input } from './input';
import { Inventory } from './inventory';
import { listLive, LiveObjects, readLive } from './live';
import { Issue, Session } from './session';

/** OLM rolls the Deployments of `from` over to `to`, and then deletes `from`. */
export interface Handover {
  readonly from: Csv;
  readonly to: Csv;
}

/** A step that OLM cannot make, so what runs now is deleted first. */
export interface Teardown {
  /** The objects of the input that must not be applied before. */
  readonly successors: readonly KubeObject[];
  /** As the cluster holds them, in the order to delete. */
  readonly obstacles: readonly KubeObject[];
  readonly reason: string;
  readonly stopsOperator: boolean;
}

/** How the directly applied CSVs on the cluster become what the input has. */
export interface CsvPlan {
  readonly handovers: readonly Handover[];
  readonly teardowns: readonly Teardown[];
}

/** What the cluster has of one operator. */
interface Installed {
  /** The CSV of the wanted name. */
  readonly current?: Csv;
  /** The CSVs of its other releases. */
  readonly others: readonly Csv[];
  readonly deployments: readonly KubeObject[];
}

/** From these, OLM does not come back to look at an edit. */
const DEAD_ENDS = ['InstallCheckFailed', 'InstallComponentFailedNoRetry'];

/** Also sets `spec.replaces` of each CSV that takes over. Throws at a step that needs `--recreate` and lacks it. */
export async function planCsvs(
  session: Session,
  input: Input,
  live: LiveObjects,
  inventory?: Inventory,
): Promise<CsvPlan> {
  const handovers: Handover[] = [];
  const teardowns: Teardown[] = [];
  const csvs: Csv[] = input.ordinary(CSV_KIND);
  const owned = input.objects.filter((object) => owningCsvOf(live.get(object)));
  const wantedIds = new Set(csvs.map(identityOf));
  const strangers: Csv[] = [];
  const operators = [...csvs, ...owned.filter((object) => groupKindOf(object) === 'Deployment.apps')];
  for (const namespace of new Set(operators.map(({ metadata }) => metadata.namespace!))) {
    const all = await listLive(session, CSV_KIND, namespace, { labelSelector: '!olm.copiedFrom' });
    const isActive = (csv: Csv): boolean => csv.status?.reason !== 'Copied' && !isSuperseded(csv, all);
    strangers.push(...all.filter((csv) => !wantedIds.has(identityOf(csv)) && isActive(csv)));
  }
  const deployments = await readLive(session, [...csvs, ...strangers].flatMap(referencesToDeployments));
  const deploymentsOf = (...owners: readonly Csv[]): KubeObject[] => [
    ...new Set(owners.flatMap(referencesToDeployments).flatMap((reference) => deployments.get(reference) ?? [])),
  ];

  for (const wanted of csvs.filter((csv) => !csvs.some((other) => other !== csv && replaces(other, csv)))) {
    const others = strangers.filter((csv) => isSameOperator(wanted, csv, inventory));
    const installed = { current: live.get(wanted), others, deployments: deploymentsOf(wanted, ...others) };
    const reason = whyOlmCannot(wanted, installed, input);
    if (reason) {
      teardowns.push(teardownFor(wanted, installed, reason, input));
    } else if (others.length > 0) {
      wanted.spec = { ...wanted.spec, replaces: others[0].metadata.name };
      handovers.push({ from: others[0], to: wanted });
    }
  }
  const taken = new Set([...handovers.map(({ from }) => from), ...teardowns.flatMap(({ obstacles }) => obstacles)]);
  for (const csv of strangers.filter((it) => !taken.has(it))) {
    const successors = owned.filter((object) => isOwnedBy(live.get(object)!, csv));
    if (taken.has(csv) || !successors.some((object) => groupKindOf(object) === 'Deployment.apps')) continue;
    const family = [
      csv,
      ...strangers.filter((it) => it !== csv && !taken.has(it) && isSameOperator(csv, it, inventory)),
    ];
    for (const member of family) taken.add(member);
    const obstacles = [...family, ...new Set([...deploymentsOf(...family), ...successors.map((it) => live.get(it)!)])];
    const reason = `it belongs to ${describeObject(csv)}, and OLM would undo a change to it`;
    teardowns.push({ successors, obstacles, reason, stopsOperator: true });
  }
  return { handovers, teardowns: await allowed(session, teardowns, input, inventory) };
}

function replaces({ metadata, spec }: Csv, other: Csv): boolean {
  return spec?.replaces === other.metadata.name && metadata.namespace === other.metadata.namespace;
}

/** OLM is about to delete it. */
function isSuperseded(csv: Csv, all: readonly Csv[]): boolean {
  const isOnItsWayOut = ['Replacing', 'Deleting'].includes(csv.status?.phase);
  return isOnItsWayOut && all.some((other) => replaces(other, csv) && other.status?.phase === 'Succeeded');
}

/** Sharing a CRD is not enough: it may be another operator, which is not ours to replace. */
function isSameOperator(wanted: Csv, other: Csv, inventory: Inventory | undefined): boolean {
  if (wanted.metadata.namespace !== other.metadata.namespace) return false;
  const share = (namesOf: (csv: Csv) => string[]): boolean => namesOf(wanted).some((it) => namesOf(other).includes(it));
  const signs = [
    share(({ metadata }) => [metadata.name!.replace(/[.-]v?\d+(?:\.\d+.*)?$/, '')]),
    share(({ spec }) => recordsIn(spec?.customresourcedefinitions?.owned).map(({ name }) => name)),
    inventory?.isOurs(other),
  ];
  return (
    replaces(wanted, other) ||
    replaces(other, wanted) ||
    share((csv) => deploymentsIn(csv).map(({ name }) => name)) ||
    signs.filter(Boolean).length > 1
  );
}

/** Undefined when OLM gets there by itself, once `replaces` names the installed CSV. */
function whyOlmCannot(wanted: Csv, installed: Installed, input: Input): string | undefined {
  const { current, others, deployments } = installed;
  for (const { name, spec } of deploymentsIn(wanted)) {
    const running = deployments.find(({ metadata }) => metadata.name === name);
    if (!running || isInInput(running, input)) continue;
    if (!deepEqual(running.spec.selector, spec?.selector)) return `the selector of ${describeObject(running)} changes`;
    if (!owningCsvOf(running) && ourEntry(running)) return `${describeObject(running)} was applied as a plain manifest`;
  }
  if (current && isStuck(wanted, installed)) {
    return `its phase is ${current.status.phase}, in which OLM does not look at an edit`;
  }
  if (others.length === 0) return undefined;
  const [from] = others;
  const { name } = from.metadata;
  const phase = from.status?.phase;
  if (others.length > 1) {
    return `an upgrade among ${others.map(({ metadata }) => metadata.name).join(', ')} is unfinished`;
  }
  if (from.spec?.replaces === wanted.metadata.name) return `it is a rollback from ${name}`;
  if (current?.spec?.replaces === name && ['Replacing', 'Deleting'].includes(phase)) return undefined;
  if (phase && phase !== 'Succeeded') return `OLM replaces only a CSV that has succeeded, and ${name} is ${phase}`;
  if (wanted.spec?.replaces === name) return whyRequirementsEnd(from, input);
  if (isOlder(wanted, from)) return `it is a rollback from ${name}`;
  return ourEntry(from)
    ? whyRequirementsEnd(from, input)
    : `it does not replace ${name}, which something else installed`;
}

function isStuck(wanted: Csv, { current, others, deployments }: Installed): boolean {
  const { phase, reason } = current!.status ?? {};
  if (phase === 'Replacing' || phase === 'Deleting') return others.length === 0 && !current!.metadata.deletionTimestamp;
  if (phase !== 'Installing' && !(phase === 'Failed' && DEAD_ENDS.includes(reason))) return false;
  return (
    reason === 'InstallComponentFailedNoRetry' ||
    deploymentsIn(wanted).some((entry) => {
      const running = deployments.find(({ metadata }) => metadata.name === entry.name);
      return !running || differenceFrom(wanted, entry, running, current) !== undefined;
    })
  );
}

function isOlder({ spec: wanted }: Csv, { spec: installed }: Csv): boolean {
  const [left, right] = [wanted?.version, installed?.version];
  return isVersion(left) && isVersion(right) && compareVersions(left, right) < 0;
}

/** OLM never hands over from a CSV that has lost what it requires. */
function whyRequirementsEnd(from: Csv, input: Input): string | undefined {
  for (const { name, version } of recordsIn(from.spec?.customresourcedefinitions?.owned)) {
    const crd = input.ofKind(CRD_KIND).find(({ metadata }) => metadata.name === name);
    if (crd && !recordsIn(crd.spec?.versions).some((it) => it.name === version && it.served)) {
      return `${from.metadata.name} requires ${version} of the CRD ${name}, which is no longer served`;
    }
  }
  return undefined;
}

function teardownFor(wanted: Csv, installed: Installed, reason: string, input: Input): Teardown {
  const { current, others, deployments } = installed;
  const isRunning = (csv: Csv): boolean => deployments.some((deployment) => isOwnedBy(deployment, csv));
  const keepsItsSelectors = deploymentsIn(wanted).every(({ name, spec }) =>
    deployments.some((it) => it.metadata.name === name && deepEqual(it.spec.selector, spec?.selector)),
  );
  // What is left of a step that never began can go while the operator runs.
  if (current?.status?.phase === 'Succeeded' && keepsItsSelectors && others.length > 0 && !others.some(isRunning)) {
    return { successors: [wanted], obstacles: others, reason, stopsOperator: false };
  }
  const theirs = deployments.filter((deployment) => !isInInput(deployment, input));
  const obstacles = [...others, ...(current ? [current] : []), ...theirs];
  return { successors: [wanted], obstacles, reason, stopsOperator: true };
}

/** Adds the Subscriptions that would bring a deleted CSV back, and throws unless each teardown may go ahead. */
async function allowed(
  session: Session,
  teardowns: readonly Teardown[],
  input: Input,
  inventory: Inventory | undefined,
): Promise<Teardown[]> {
  const blocked: Issue[] = [];
  const result: Teardown[] = [];
  for (const teardown of teardowns) {
    const { successors, obstacles, reason, stopsOperator } = teardown;
    const object = successors.find((it) => groupKindOf(it) === 'Deployment.apps') ?? successors[0];
    const foreign = obstacles.filter((it) => groupKindOf(it) === CSV_KIND && !ourEntry(it));
    const all = foreign.length > 0 ? await listLive(session, SUBSCRIPTION_KIND, object.metadata.namespace!) : [];
    const subscriptions = all.filter(({ status }) => foreign.some((csv) => csv.metadata.name === status?.installedCSV));
    const lasting = subscriptions.find((it) => !inventory?.isOurs(it) || isInInput(it, input));
    if (lasting) {
      blocked.push({ object, reason: `${reason}.\n${describeObject(lasting)} installs that. Delete it first.` });
    } else if ((stopsOperator || foreign.length > 0) && !session.options.recreate) {
      const fix = `Pass --recreate to delete ${obstacles.map(describeObject).join(', ')} first.`;
      blocked.push({ object, reason: `${reason}.\n${fix}` });
    }
    result.push({ ...teardown, obstacles: [...subscriptions, ...obstacles] });
  }
  if (blocked.length > 0) {
    throw session.failure('this step must delete the running operator, so nothing was changed:', blocked);
  }
  await requireValidAsNew(
    session,
    teardowns.flatMap(({ successors }) => successors),
  );
  return result;
}

function isOwnedBy(live: KubeObject, { metadata }: Csv): boolean {
  return live.metadata.namespace === metadata.namespace && owningCsvOf(live) === metadata.name;
}

function isInInput(live: KubeObject, input: Input): boolean {
  return input.ofKind(groupKindOf(live)).some((object) => identityOf(object) === identityOf(live));
}
