import { groupKindOf, KubeObject } from '../kube/object';
import { parseQuantity } from '../kube/quantity';
import { CRD_KIND } from '../kube/scope';
import { PodTemplateSpec, Service } from '../kube/types';
import { deepEqual, getOwn, isRecord, Json, JsonObject, JsonPath, recordsIn, valueAt } from '../util/json';
import { canonical } from './canonical';

/** A change that the API server refuses. It carries no values, since they may be a Secret's. */
interface ImmutableChange {
  readonly path: JsonPath;
  /** A sentence that names the field. */
  readonly message: string;
}

/** One limit on updates. It is given canonical objects. */
type Limit = (before: KubeObject, after: KubeObject) => ImmutableChange[];

interface FieldUpdate {
  readonly from: Json;
  readonly to: Json;
  readonly before: KubeObject;
  readonly after: KubeObject;
}

/** The server adds these to a Job's selector and pods. */
const JOB_LABELS = ['controller-uid', 'job-name', 'batch.kubernetes.io/controller-uid', 'batch.kubernetes.io/job-name'];
const JOB_SCHEDULING_FIELDS = ['affinity', 'nodeSelector', 'tolerations', 'schedulingGates'];

const FROZEN_DATA = ['data', 'binaryData', 'immutable'].map((path) =>
  field(path, ({ before }) => before.immutable !== true, 'cannot change once immutable is true'),
);

/** Kubernetes 1.34. test/cluster/immutable.test.ts holds each row to a real API server. */
export const LIMITS: Readonly<Record<string, readonly Limit[]>> = {
  'Deployment.apps': fields('spec.selector'),
  'DaemonSet.apps': fields('spec.selector'),
  'ReplicaSet.apps': fields('spec.selector'),
  'StatefulSet.apps': fields('spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy'),
  'Job.batch': [
    field('spec.selector', ({ after }) => after.spec?.manualSelector !== true),
    field('spec.template', isJobTemplateKept),
    field('spec.completions', isJobSizeAllowed),
    ...fields('spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy'),
  ],
  Pod: [
    specExcept('containers initContainers activeDeadlineSeconds tolerations schedulingGates'),
    ...['spec.containers', 'spec.initContainers'].map((path) =>
      field(path, differsInImagesOnly, 'can change only in its images'),
    ),
    field('spec.activeDeadlineSeconds', ({ from, to }) => from === undefined || to < from, 'can only be lowered'),
    field('spec.tolerations', ({ from, to }) => includesAll(to, from, ['tolerationSeconds']), 'can only be added to'),
    field('spec.schedulingGates', ({ from, to }) => includesAll(from, to, []), 'can only be shortened'),
  ],
  Service: [
    field('spec.clusterIP', isAllocationKept),
    field('spec.clusterIPs.0', (update) => isAllocationKept(update) || update.to === update.before.spec?.clusterIP),
    field('spec.ipFamilies.0', (update) => isAllocationKept(update) || update.from === undefined),
    field('spec.loadBalancerClass', (update) => !areBothLoadBalancers(update)),
    field('spec.healthCheckNodePort', (update) => isAllocationKept(update) || !areBothLocal(update)),
  ],
  Secret: [...fields('type'), ...FROZEN_DATA],
  ConfigMap: FROZEN_DATA,
  PersistentVolumeClaim: [
    ...fields('spec.accessModes spec.selector spec.volumeMode spec.resources.limits'),
    // The cluster fills these in where the claim does not.
    ...['spec.volumeName', 'spec.storageClassName', 'spec.dataSource', 'spec.dataSourceRef'].map((path) =>
      field(path, ({ from, to }) => to === undefined || (from === undefined && path.endsWith('Name'))),
    ),
    field('spec.resources.requests.storage', ({ from, to }) => nanosOf(to) >= nanosOf(from), 'can only grow'),
  ],
  PersistentVolume: [
    specExcept(
      'accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName',
    ),
    field('spec.nodeAffinity', ({ from }) => from === undefined),
  ],
  ResourceQuota: [field('spec.scopes', ({ from, to }) => deepEqual(sorted(from), sorted(to)))],
  'RoleBinding.rbac.authorization.k8s.io': fields('roleRef'),
  'ClusterRoleBinding.rbac.authorization.k8s.io': fields('roleRef'),
  'StorageClass.storage.k8s.io': fields('provisioner parameters reclaimPolicy volumeBindingMode'),
  'VolumeAttributesClass.storage.k8s.io': fields('driverName parameters'),
  'CSIDriver.storage.k8s.io': fields('spec.attachRequired spec.volumeLifecycleModes'),
  'CSIStorageCapacity.storage.k8s.io': fields('storageClassName nodeTopology'),
  'PriorityClass.scheduling.k8s.io': fields('value preemptionPolicy'),
  'RuntimeClass.node.k8s.io': fields('handler'),
  'IngressClass.networking.k8s.io': fields('spec.controller'),
  'EndpointSlice.discovery.k8s.io': fields('addressType'),
  'ResourceClaim.resource.k8s.io': fields('spec'),
  'ResourceClaimTemplate.resource.k8s.io': fields('spec'),
  [CRD_KIND]: fields('spec.scope spec.names.kind'),
};

/**
 * What the API server would refuse in an update of one object. `before` may be a manifest or read from a cluster,
 * though what admission added to a live Pod counts as changed.
 */
export function immutableChanges(before: KubeObject, after: KubeObject): ImmutableChange[] {
  const limits = getOwn(LIMITS, groupKindOf(after));
  if (!limits || deepEqual(before, after)) return [];
  const [from, to] = [canonical(before), canonical(after)];
  return limits.flatMap((limit) => limit(from, to));
}

function field(dotted: string, isAllowed?: (update: FieldUpdate) => boolean, limit = 'is immutable'): Limit {
  const path = dotted.split('.');
  return (before, after) => {
    const [from, to] = [valueAt(before, path), valueAt(after, path)];
    if (deepEqual(from, to) || isAllowed?.({ from, to, before, after })) return [];
    return [{ path, message: `${dotted.replace('.0', '[0]')} ${limit}.` }];
  };
}

function fields(paths: string): Limit[] {
  return paths.split(' ').map((path) => field(path));
}

function specExcept(mutableFields: string): Limit {
  const mutable = mutableFields.split(' ');
  return (before, after) =>
    Object.keys(without({ ...before.spec, ...after.spec }, mutable)).flatMap((key) =>
      field(`spec.${key}`)(before, after),
    );
}

function without(record: Json, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(isRecord(record) ? record : {}).filter(([key]) => !keys.includes(key)));
}

/** A suspended Job may still be told where to run. */
function isJobTemplateKept({ from, to, before }: FieldUpdate): boolean {
  const fixedPart = (template: PodTemplateSpec | undefined): Json =>
    before.spec?.suspend === true
      ? without(template?.spec, JOB_SCHEDULING_FIELDS)
      : [template?.spec, without(template?.metadata, ['labels']), without(template?.metadata?.labels, JOB_LABELS)];
  return deepEqual(fixedPart(from), fixedPart(to));
}

function isJobSizeAllowed({ from, to, before, after }: FieldUpdate): boolean {
  if (after.spec?.completionMode === 'Indexed' && to === (after.spec.parallelism ?? 1)) return true;
  const defaultOf = ({ spec }: KubeObject): number | undefined => (spec?.parallelism === undefined ? 1 : undefined);
  return (from ?? defaultOf(before)) === (to ?? defaultOf(after));
}

function differsInImagesOnly({ from, to }: FieldUpdate): boolean {
  const withoutImages = (list: Json): Json => recordsIn(list).map((container) => without(container, ['image']));
  return deepEqual(withoutImages(from), withoutImages(to));
}

function includesAll(list: Json, wanted: Json, freeFields: readonly string[]): boolean {
  const items = recordsIn(list).map((item) => without(item, freeFields));
  return recordsIn(wanted).every((item) => items.some((other) => deepEqual(other, without(item, freeFields))));
}

/** The server keeps an address or port that an update leaves out, and an ExternalName has none. */
function isAllocationKept({ to, before, after }: FieldUpdate): boolean {
  return to === undefined || [before, after].some(({ spec }: Service) => spec?.type === 'ExternalName');
}

function areBothLoadBalancers({ before, after }: FieldUpdate): boolean {
  return [before, after].every(({ spec }: Service) => spec?.type === 'LoadBalancer');
}

function areBothLocal(update: FieldUpdate): boolean {
  return (
    areBothLoadBalancers(update) &&
    [update.before, update.after].every(({ spec }: Service) => spec!.externalTrafficPolicy === 'Local')
  );
}

function nanosOf(value: unknown): bigint {
  return parseQuantity(value)?.nanos ?? 0n;
}

function sorted(list: unknown): unknown[] {
  return Array.isArray(list) ? [...list].sort() : [];
}
