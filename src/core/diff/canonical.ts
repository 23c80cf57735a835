import { groupKindOf, groupOf, KubeObject } from '../kube/object';
import { isCsv } from '../kube/olm';
import { containersOf, podTemplatesOf } from '../kube/pods';
import { formatQuantity, parseQuantity } from '../kube/quantity';
import { CRD_KIND } from '../kube/scope';
import { oncePer } from '../util/collections';
import { deepCopy, deepEqual, getOwn, isRecord, Json, JsonObject, recordsIn, setOwn, valueAt } from '../util/json';

/** Server defaults, as a value for each path. `*` stands for every item of a list. */
type Defaults = Readonly<Record<string, Json>>;

const PROBE_DEFAULTS = { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 };

const CONTAINER_DEFAULTS: Defaults = {
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  stdin: false,
  tty: false,
  'ports.*.protocol': 'TCP',
  'env.*.value': '',
  'env.*.valueFrom.fieldRef.apiVersion': 'v1',
  'env.*.valueFrom.resourceFieldRef.divisor': '0',
  'volumeMounts.*.readOnly': false,
  ...['livenessProbe', 'readinessProbe', 'startupProbe'].reduce(
    (all, probe) => ({
      ...all,
      ...under(probe, { ...PROBE_DEFAULTS, initialDelaySeconds: 0, 'httpGet.scheme': 'HTTP' }),
    }),
    {},
  ),
};

const POD_DEFAULTS: Defaults = {
  dnsPolicy: 'ClusterFirst',
  restartPolicy: 'Always',
  schedulerName: 'default-scheduler',
  securityContext: {},
  terminationGracePeriodSeconds: 30,
  enableServiceLinks: true,
  hostNetwork: false,
  hostPID: false,
  hostIPC: false,
  'volumes.*.hostPath.type': '',
  'volumes.*.configMap.defaultMode': 0o644,
  'volumes.*.secret.defaultMode': 0o644,
  'volumes.*.projected.defaultMode': 0o644,
  'volumes.*.downwardAPI.defaultMode': 0o644,
  'volumes.*.downwardAPI.items.*.fieldRef.apiVersion': 'v1',
};

const CLAIM_DEFAULTS: Defaults = { 'spec.volumeMode': 'Filesystem' };
const DEVICE_DEFAULTS = under('devices.requests.*.exactly', { allocationMode: 'ExactCount', count: 1 });
const BINDING_DEFAULTS: Defaults = { 'roleRef.apiGroup': 'rbac.authorization.k8s.io', 'subjects.*.apiGroup': '' };

const DEFAULTS: Readonly<Record<string, Defaults>> = {
  'StatefulSet.apps': {
    'spec.podManagementPolicy': 'OrderedReady',
    'spec.serviceName': '',
    ...under('spec.volumeClaimTemplates.*', {
      ...CLAIM_DEFAULTS,
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      'status.phase': 'Pending',
      status: {},
    }),
  },
  'Job.batch': {
    'spec.completionMode': 'NonIndexed',
    'spec.podFailurePolicy.rules.*.onPodConditions.*.status': 'True',
  },
  Service: { 'spec.type': 'ClusterIP', 'spec.clusterIP': '', 'spec.ports.*.protocol': 'TCP' },
  Secret: { type: 'Opaque', immutable: false },
  ConfigMap: { immutable: false },
  PersistentVolumeClaim: CLAIM_DEFAULTS,
  PersistentVolume: { ...CLAIM_DEFAULTS, 'spec.hostPath.type': '' },
  'RoleBinding.rbac.authorization.k8s.io': BINDING_DEFAULTS,
  'ClusterRoleBinding.rbac.authorization.k8s.io': BINDING_DEFAULTS,
  'StorageClass.storage.k8s.io': { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  'CSIDriver.storage.k8s.io': { 'spec.attachRequired': true, 'spec.volumeLifecycleModes': ['Persistent'] },
  'PriorityClass.scheduling.k8s.io': { preemptionPolicy: 'PreemptLowerPriority' },
  'ResourceClaim.resource.k8s.io': under('spec', DEVICE_DEFAULTS),
  'ResourceClaimTemplate.resource.k8s.io': under('spec.spec', DEVICE_DEFAULTS),
  [CRD_KIND]: { 'spec.preserveUnknownFields': false, 'spec.conversion': { strategy: 'None' } },
};

/** Maps that mean nothing when empty. Others do: `namespaceSelector: {}` selects every namespace. */
const OPTIONAL_MAPS = new Set(
  'annotations binaryData data labels limits matchLabels metadata nodeSelector requests resources strategy updateStrategy'.split(
    ' ',
  ),
);
const QUANTITY_MAPS = new Set(['limits', 'requests', 'hard', 'capacity', 'overhead']);
/** Narrower than `isBuiltIn`: in a CRD's schema, for one, an empty list or a key such as `limits` is the user's own. */
const TIDIED_GROUP =
  /^(|apps|batch|policy|autoscaling|(admissionregistration|apiregistration|discovery|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

/**
 * A copy in one spelling, so that two objects that a server would store alike compare equal: no status, no nulls,
 * no spelt-out defaults, canonical quantities. A custom resource's own fields stay, as only its CRD knows them.
 * The copy is kept, so neither it nor the object may be changed afterwards.
 */
export const canonical = oncePer((object: KubeObject): KubeObject => {
  const copy = deepCopy(object);
  delete copy.status;
  const groupKind = groupKindOf(copy);
  if (groupKind === 'Secret') foldStringData(copy);
  const { metadata } = copy;
  tidy(isCsv(copy) || TIDIED_GROUP.test(groupOf(copy)) ? copy : metadata);
  if (isCsv(copy)) parseExamples(metadata.annotations);
  copy.metadata = metadata;
  dropDefaults(copy, getOwn(DEFAULTS, groupKind) ?? {});
  for (const { template } of podTemplatesOf(copy)) dropPodDefaults(template.spec);
  return copy;
});

function under(prefix: string, defaults: Defaults): Defaults {
  return Object.fromEntries(Object.entries(defaults).map(([path, value]) => [`${prefix}.${path}`, value]));
}

export function foldStringData(secret: KubeObject): void {
  if (!isRecord(secret.stringData)) return;
  if (!isRecord(secret.data)) secret.data = {};
  for (const [key, text] of Object.entries(secret.stringData)) {
    setOwn(secret.data, key, Buffer.from(typeof text === 'string' ? text : JSON.stringify(text)).toString('base64'));
  }
  delete secret.stringData;
}

function parseExamples(annotations: JsonObject | undefined): void {
  if (typeof annotations?.['alm-examples'] !== 'string') return;
  try {
    annotations['alm-examples'] = JSON.parse(annotations['alm-examples']);
  } catch {
    // Malformed examples are compared as text.
  }
}

function tidy(value: Json, holdsQuantities = false): void {
  if (Array.isArray(value)) return value.forEach((item) => tidy(item));
  if (!isRecord(value)) return;
  for (const [key, field] of Object.entries(value)) {
    tidy(field, QUANTITY_MAPS.has(key));
    const quantity = holdsQuantities || key === 'sizeLimit' ? parseQuantity(field) : undefined;
    if (quantity) setOwn(value, key, formatQuantity(quantity));
    const isEmpty = Array.isArray(field) ? field.length === 0 : OPTIONAL_MAPS.has(key) && deepEqual(field, {});
    if (field === null || isEmpty) delete value[key];
  }
}

function dropPodDefaults(spec: JsonObject): void {
  dropDefaults(spec, POD_DEFAULTS);
  if (spec.serviceAccount !== undefined) spec.serviceAccountName ??= spec.serviceAccount;
  delete spec.serviceAccount;
  for (const container of containersOf(spec)) {
    dropDefaults(container, CONTAINER_DEFAULTS);
    if (container.imagePullPolicy === defaultPullPolicy(container.image)) delete container.imagePullPolicy;
  }
}

function defaultPullPolicy(image: unknown): string {
  const [name, digest] = String(image).split('@');
  const tag = /:([^:/]+)$/.exec(name)?.[1];
  return tag === 'latest' || (!tag && !digest) ? 'Always' : 'IfNotPresent';
}

const splitPaths = oncePer((defaults: Defaults) =>
  Object.entries(defaults).map(([path, value]) => ({ path: path.split('.'), value })),
);

function dropDefaults(root: JsonObject, defaults: Defaults): void {
  for (const { path, value } of splitPaths(defaults)) if (root[path[0]] !== undefined) dropDefault(root, path, value);
}

function dropDefault(parent: Json, [step, ...rest]: readonly string[], value: Json): void {
  if (step === '*') return recordsIn(parent).forEach((item) => dropDefault(item, rest, value));
  const field = valueAt(parent, [step]);
  if (field === undefined) return;
  if (rest.length > 0) dropDefault(field, rest, value);
  else if (deepEqual(field, value)) delete parent[step];
}
