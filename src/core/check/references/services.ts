import { hasLabels } from '../../kube/labels';
import { KubeObject, Labels, Sourced } from '../../kube/object';
import { containersOf, podTemplatesOf } from '../../kube/pods';
import { PodTemplateSpec, Service } from '../../kube/types';
import { addToGroup, oncePer } from '../../util/collections';
import { show } from '../../util/errors';
import { isRecord, recordsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { Cluster } from '../rule';
import { forEachRecord } from '../workloads';
import { isOpenEnded, mayShareNamespace } from './makers';
import { Referents } from './referents';

interface Backend {
  /** The object that the user wrote. */
  readonly at: Sourced;
  readonly workload: KubeObject;
  readonly template: PodTemplateSpec;
}

/** Controllers put these on pods, and no template has them. */
const CONTROLLER_LABEL =
  /^((statefulset|apps|batch)\.kubernetes\.io\/|(job-name|controller-uid|pod-template-hash|controller-revision-hash)$)/;
const SERVING_KINDS = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];

/** A Service's selector, and the names of its target ports. A pod may listen on a number without declaring it. */
export function followServices(referents: Referents): void {
  for (const at of referents.cluster.objects.ofKind<Service>('Service')) {
    const { selector, type } = at.object.spec ?? {};
    if (!isRecord(selector) || type === 'ExternalName') continue;
    const wanted = Object.entries(selector).filter(([key]) => !CONTROLLER_LABEL.test(key));
    if (wanted.length === 0) continue;
    const labels = Object.fromEntries(wanted);
    const { namespace } = at.object.metadata;
    const select = (scopes: string[]): Backend[] =>
      scopes.flatMap((scope) => selectedIn(referents.cluster, scope, labels));
    const selected = select(namespace ? [namespace, ''] : [ANYWHERE]);
    if (selected.length > 0) requirePorts(referents, at, selected);
    else reportNoPods(referents, at, labels, select([ANYWHERE])[0]);
  }
}

const ANYWHERE = '*';

/** The pods with each label, by `namespace key=value`. */
const backendsOf = oncePer(({ objects, operands }: Cluster): Map<string, Backend[]> => {
  const backends = new Map<string, Backend[]>();
  const add = (backend: Backend): void => {
    for (const [key, value] of Object.entries(backend.template.metadata?.labels ?? {})) {
      for (const scope of [backend.workload.metadata.namespace ?? '', ANYWHERE]) {
        addToGroup(backends, `${scope} ${key}=${value}`, backend);
      }
    }
  };
  for (const { owner, template } of objects.pods) add({ at: owner, workload: owner.object, template });
  for (const { workload, madeFrom } of operands) {
    for (const { template } of podTemplatesOf(workload)) add({ at: madeFrom, workload, template });
  }
  return backends;
});

function selectedIn(cluster: Cluster, scope: string, labels: Labels): Backend[] {
  const lists = Object.entries(labels).map(([key, value]) => backendsOf(cluster).get(`${scope} ${key}=${value}`) ?? []);
  const shortest = lists.reduce((left, right) => (left.length <= right.length ? left : right));
  return shortest.filter(({ template }) => hasLabels(template.metadata?.labels, labels));
}

/** One for each namespace is enough to tell that an operator may make pods there. */
const openEndedOf = oncePer(({ objects }: Cluster): KubeObject[] => {
  const resources = objects.all.filter(({ object }) => isOpenEnded(object));
  return [...new Map(resources.map(({ object }) => [object.metadata.namespace, object])).values()];
});

function reportNoPods(referents: Referents, at: Sourced, labels: Labels, elsewhere: Backend | undefined): void {
  const { namespace, name } = at.object.metadata;
  const mayBeMade = openEndedOf(referents.cluster).some((resource) => mayShareNamespace(resource, namespace));
  const problem = {
    at,
    path: ['spec', 'selector'],
    value: labels,
    severity: mayBeMade ? ('warning' as const) : undefined,
  };
  const absence = 'It selects no pod in its namespace, so the Service has no endpoints.';
  const namesake = SERVING_KINDS.map((kind) => referents.find(kind, namespace, name)).find(Boolean);
  const itsLabels = namesake?.object.spec?.template?.metadata?.labels;
  if (elsewhere) {
    const message = `${absence} It fits the pods of ${describeSourced(elsewhere.at)}.`;
    referents.broken.push({ ...problem, related: [elsewhere.at], message, fix: 'Put the Service in their namespace.' });
  } else if (
    namesake &&
    isRecord(itsLabels) &&
    Object.keys(labels).some((key) => key in itsLabels && itsLabels[key] !== labels[key])
  ) {
    const message = `${absence} The pods of ${describeSourced(namesake)} have ${show(itsLabels)}.`;
    referents.broken.push({ ...problem, related: [namesake], message, fix: 'Select labels that they have.' });
  } else if (referents.isComplete(at)) {
    referents.missing.push({
      ...problem,
      message: absence,
      fix: 'Correct it, or waive this rule if an operator makes or labels the pods.',
    });
  }
}

function requirePorts(referents: Referents, at: Sourced<Service>, backends: readonly Backend[]): void {
  const portsOf = ({ template }: Backend): { name?: string; protocol?: string }[] =>
    containersOf(template.spec).flatMap(({ ports }) => recordsIn(ports));
  forEachRecord(at.object.spec?.ports, ({ targetPort, protocol }, index) => {
    if (typeof targetPort !== 'string' || !/[a-z]/.test(targetPort)) return;
    const fits = (port: { name?: string; protocol?: string }): boolean =>
      port.name === targetPort && (port.protocol || 'TCP') === (protocol || 'TCP');
    if (backends.some((backend) => portsOf(backend).some(fits))) return;
    const [first] = backends;
    const names = portsOf(first).flatMap(({ name }) => (name && name !== targetPort ? [name] : []));
    referents.broken.push({
      at,
      related: [first.at],
      path: ['spec', 'ports', index, 'targetPort'],
      value: targetPort,
      message: `The pods of ${describeSourced(first.at)} have no ${protocol || 'TCP'} port of this name, so the port has no endpoints.`,
      fix: `Use ${[...names, 'a number'].join(' or ')}, or name the container's port.`,
    });
  });
}
