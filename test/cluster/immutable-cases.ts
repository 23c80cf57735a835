/** For each kind, an object and edits to it by dotted path. No edit says whether it is allowed: the server does. */
export interface KindCases {
  url: string;
  base: any;
  edits: Record<string, unknown>[];
  /** What a controller would have written by the time of the update. */
  status?: object;
}

const container = { name: 'main', image: 'example.com/app:1', resources: { limits: { cpu: '1' } } };
const pod = (spec = {}) => ({
  metadata: { labels: { app: 'a', tier: 't' } },
  spec: { containers: [container], ...spec },
});
const workload = { selector: { matchLabels: { app: 'a' } }, template: pod() };
const claim = {
  accessModes: ['ReadWriteOnce'],
  storageClassName: 'growing',
  resources: { requests: { storage: '2Gi' } },
};
const terms = (value: string) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: [value] }] }],
});
const devices = { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu' } }] } };
const label = { 'metadata.labels': { extra: 'x' } };

const podEdits = (at: string) =>
  Object.entries({
    'containers.0.image': ['example.com/app:2'],
    'containers.0.env': [[{ name: 'A', value: 'b' }], []],
    'containers.0.imagePullPolicy': ['IfNotPresent', 'Always'],
    'containers.0.resources.limits.cpu': ['1000m', 1, '2'],
    'containers.0.terminationMessagePolicy': ['File', 'FallbackToLogsOnError'],
    dnsPolicy: ['ClusterFirst', 'Default'],
    hostNetwork: [false, true],
    nodeSelector: [{}, { pool: 'a' }],
    securityContext: [{}, { runAsUser: 1 }],
    terminationGracePeriodSeconds: [30, 10],
  }).flatMap(([path, values]) => values.map((value) => ({ [`${at}.${path}`]: value })));

const workloadEdits = [
  { 'spec.selector.matchLabels.tier': 't' },
  { 'spec.selector.matchExpressions': [] },
  { 'spec.selector.matchExpressions': [{ key: 'tier', operator: 'Exists' }] },
  { 'spec.template.metadata.labels.extra': 'x' },
  { 'spec.minReadySeconds': 5 },
  ...podEdits('spec.template.spec'),
];

const jobEdits = [
  { 'spec.completions': 1 },
  { 'spec.completions': 3 },
  { 'spec.completions': 3, 'spec.parallelism': 3 },
  { 'spec.backoffLimit': 2 },
  { 'spec.activeDeadlineSeconds': 60 },
  { 'spec.ttlSecondsAfterFinished': 60 },
  { 'spec.managedBy': 'example.com/queue' },
  { 'spec.podFailurePolicy': { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget' }] }] } },
  { 'spec.template.metadata.labels.extra': 'x' },
  { 'spec.template.spec.tolerations': [{ key: 'a', operator: 'Exists' }] },
  ...podEdits('spec.template.spec'),
];
const job = { template: pod({ restartPolicy: 'Never' }) };

const ports = [{ port: 80 }];
const dataEdits = [{ 'data.a': 'Yw==' }, { 'data.b': 'Yw==' }, { immutable: true }, { immutable: false }, label];
const secretEdits = [
  ...dataEdits,
  { type: 'Opaque' },
  { type: 'example.com/other' },
  { data: undefined, stringData: { a: 'b' } },
];
const binding = { roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' } };
const bindingEdits = [
  { 'roleRef.name': 'edit' },
  { 'roleRef.apiGroup': undefined },
  { subjects: [{ kind: 'User', name: 'u' }] },
];

function kind(type: string, plural: string, base: object, edits: KindCases['edits'], status?: object): KindCases {
  const [apiVersion, name] = type.split(' ');
  const prefix = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const url = plural.startsWith('/') ? prefix + plural : `${prefix}/namespaces/default/${plural}`;
  return { url, base: { apiVersion, kind: name, metadata: {}, ...base }, edits, status };
}

export const IMMUTABLE_CASES: KindCases[] = [
  kind('apps/v1 Deployment', 'deployments', { spec: workload }, [
    ...workloadEdits,
    { 'spec.strategy': { rollingUpdate: { maxSurge: 2 } } },
  ]),
  kind('apps/v1 DaemonSet', 'daemonsets', { spec: workload }, workloadEdits),
  kind('apps/v1 ReplicaSet', 'replicasets', { spec: workload }, workloadEdits),
  kind(
    'apps/v1 StatefulSet',
    'statefulsets',
    { spec: { ...workload, serviceName: 's', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] } },
    [
      ...workloadEdits,
      { 'spec.serviceName': 'other' },
      { 'spec.replicas': 3 },
      { 'spec.revisionHistoryLimit': 3 },
      { 'spec.ordinals': { start: 1 } },
      { 'spec.updateStrategy': { rollingUpdate: { partition: 1 } } },
      { 'spec.podManagementPolicy': 'Parallel' },
      { 'spec.podManagementPolicy': 'OrderedReady' },
      { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '3Gi' },
      { 'spec.volumeClaimTemplates.0.spec.resources.requests.storage': '2048Mi' },
      { 'spec.volumeClaimTemplates.0.spec.volumeMode': 'Filesystem' },
      { 'spec.volumeClaimTemplates.0.metadata.labels': { version: '2' } },
      { 'spec.volumeClaimTemplates': undefined },
    ],
  ),
  kind('batch/v1 Job', 'jobs', { spec: job }, [
    ...jobEdits,
    { 'spec.completionMode': 'NonIndexed' },
    { 'spec.completionMode': 'Indexed' },
  ]),
  kind('batch/v1 Job', 'jobs', { spec: { ...job, suspend: true } }, jobEdits),
  kind('batch/v1 Job', 'jobs', { spec: { ...job, completionMode: 'Indexed', completions: 2, parallelism: 2 } }, [
    ...jobEdits,
    { 'spec.backoffLimitPerIndex': 1 },
    { 'spec.successPolicy': { rules: [{ succeededCount: 1 }] } },
  ]),
  kind('batch/v1 Job', 'jobs', { spec: { ...job, ...workload, template: job.template, manualSelector: true } }, [
    { 'spec.selector.matchLabels.tier': 't' },
    label,
  ]),
  kind(
    'batch/v1 CronJob',
    'cronjobs',
    { spec: { schedule: '0 0 * * *', jobTemplate: { spec: job } } },
    podEdits('spec.jobTemplate.spec.template.spec'),
  ),
  kind('v1 Pod', 'pods', pod({ activeDeadlineSeconds: 60, tolerations: [{ operator: 'Exists' }] }), [
    ...podEdits('spec'),
    { 'spec.activeDeadlineSeconds': 30 },
    { 'spec.activeDeadlineSeconds': 90 },
    { 'spec.tolerations.1': { key: 'b', operator: 'Exists' } },
    { 'spec.tolerations.0.effect': 'NoExecute' },
    { 'spec.schedulingGates': [{ name: 'wait' }] },
    { 'spec.initContainers': [{ ...container, name: 'init' }] },
  ]),
  kind('v1 Service', 'services', { spec: { ports } }, [
    { 'spec.clusterIP': 'None' },
    { 'spec.clusterIP': '' },
    { 'spec.clusterIPs': ['None'], 'spec.clusterIP': 'None' },
    { 'spec.type': 'NodePort' },
    { 'spec.type': 'LoadBalancer', 'spec.loadBalancerClass': 'example.com/a' },
    { 'spec.type': 'ExternalName', 'spec.externalName': 'example.com' },
    { 'spec.ipFamilies': ['IPv4'] },
    { 'spec.selector': { app: 'b' } },
    { 'spec.ports.0.port': 81 },
  ]),
  kind('v1 Service', 'services', { spec: { ports, clusterIP: 'None' } }, [
    { 'spec.clusterIP': undefined },
    { 'spec.clusterIP': '10.0.0.77' },
  ]),
  kind('v1 Service', 'services', { spec: { ports, type: 'LoadBalancer', externalTrafficPolicy: 'Local' } }, [
    { 'spec.loadBalancerClass': 'example.com/a' },
    { 'spec.healthCheckNodePort': 30001 },
    { 'spec.externalTrafficPolicy': 'Cluster' },
  ]),
  kind('v1 Secret', 'secrets', { data: { a: 'Yg==' } }, secretEdits),
  kind('v1 Secret', 'secrets', { data: { a: 'Yg==' }, immutable: true }, secretEdits),
  kind('v1 ConfigMap', 'configmaps', { data: { a: 'b' } }, dataEdits),
  kind('v1 ConfigMap', 'configmaps', { data: { a: 'b' }, immutable: true }, [
    ...dataEdits,
    { binaryData: { c: 'Yw==' } },
  ]),
  kind(
    'v1 PersistentVolumeClaim',
    'persistentvolumeclaims',
    { spec: claim },
    [
      { 'spec.resources.requests.storage': '3Gi' },
      { 'spec.resources.requests.storage': '1Gi' },
      { 'spec.resources.requests.storage': '2048Mi' },
      { 'spec.resources.limits': { storage: '9Gi' } },
      { 'spec.accessModes': ['ReadWriteMany'] },
      { 'spec.storageClassName': 'other' },
      { 'spec.volumeMode': 'Block' },
      { 'spec.volumeMode': 'Filesystem' },
      { 'spec.volumeName': 'volume' },
      { 'spec.selector': { matchLabels: { a: 'b' } } },
      { 'spec.dataSource': { kind: 'PersistentVolumeClaim', name: 'other' } },
    ],
    { phase: 'Bound', capacity: { storage: '2Gi' } },
  ),
  kind(
    'v1 PersistentVolume',
    '/persistentvolumes',
    {
      spec: {
        accessModes: ['ReadWriteOnce'],
        capacity: { storage: '1Gi' },
        hostPath: { path: '/a' },
        nodeAffinity: { required: terms('a') },
      },
    },
    [
      { 'spec.hostPath.path': '/b' },
      { 'spec.capacity.storage': '2Gi' },
      { 'spec.volumeMode': 'Block' },
      { 'spec.nodeAffinity.required': terms('b') },
      { 'spec.persistentVolumeReclaimPolicy': 'Delete' },
      { 'spec.storageClassName': 'other' },
    ],
  ),
  kind(
    'v1 ResourceQuota',
    'resourcequotas',
    { spec: { hard: { pods: '900' }, scopes: ['BestEffort', 'NotTerminating'] } },
    [
      { 'spec.scopes': ['BestEffort'] },
      { 'spec.scopes': ['NotTerminating', 'BestEffort'] },
      { 'spec.hard.pods': '901' },
    ],
  ),
  kind('rbac.authorization.k8s.io/v1 RoleBinding', 'rolebindings', binding, [
    ...bindingEdits,
    { 'roleRef.kind': 'Role' },
  ]),
  kind('rbac.authorization.k8s.io/v1 ClusterRoleBinding', '/clusterrolebindings', binding, bindingEdits),
  kind('storage.k8s.io/v1 StorageClass', '/storageclasses', { provisioner: 'example.com/a' }, [
    { provisioner: 'example.com/b' },
    { parameters: { a: 'b' } },
    { parameters: {} },
    { reclaimPolicy: 'Retain' },
    { reclaimPolicy: 'Delete' },
    { volumeBindingMode: 'WaitForFirstConsumer' },
    { allowVolumeExpansion: true },
    { mountOptions: ['ro'] },
  ]),
  kind(
    'storage.k8s.io/v1 VolumeAttributesClass',
    '/volumeattributesclasses',
    { driverName: 'a', parameters: { a: 'b' } },
    [{ driverName: 'b' }, { 'parameters.a': 'c' }, label],
  ),
  kind('storage.k8s.io/v1 CSIDriver', '/csidrivers', { spec: {} }, [
    { 'spec.attachRequired': false },
    { 'spec.attachRequired': true },
    { 'spec.volumeLifecycleModes': ['Ephemeral'] },
    { 'spec.podInfoOnMount': true },
    { 'spec.fsGroupPolicy': 'File' },
    { 'spec.storageCapacity': true },
  ]),
  kind('storage.k8s.io/v1 CSIStorageCapacity', 'csistoragecapacities', { storageClassName: 'a' }, [
    { storageClassName: 'b' },
    { nodeTopology: { matchLabels: { a: 'b' } } },
    { capacity: '1Gi' },
  ]),
  kind('scheduling.k8s.io/v1 PriorityClass', '/priorityclasses', { value: 1 }, [
    { value: 2 },
    { preemptionPolicy: 'Never' },
    { preemptionPolicy: 'PreemptLowerPriority' },
    { description: 'd' },
  ]),
  kind('node.k8s.io/v1 RuntimeClass', '/runtimeclasses', { handler: 'a' }, [
    { handler: 'b' },
    { scheduling: { nodeSelector: { a: 'b' } } },
  ]),
  kind('networking.k8s.io/v1 IngressClass', '/ingressclasses', { spec: { controller: 'example.com/a' } }, [
    { 'spec.controller': 'example.com/b' },
    label,
  ]),
  kind('discovery.k8s.io/v1 EndpointSlice', 'endpointslices', { addressType: 'IPv4' }, [
    { addressType: 'IPv6' },
    { ports },
  ]),
  kind('resource.k8s.io/v1 ResourceClaim', 'resourceclaims', { spec: devices }, [
    { 'spec.devices.requests.0.name': 'other' },
    label,
  ]),
  kind('resource.k8s.io/v1 ResourceClaimTemplate', 'resourceclaimtemplates', { spec: { spec: devices } }, [
    { 'spec.spec.devices.requests.0.name': 'other' },
    label,
  ]),
  kind(
    'policy/v1 PodDisruptionBudget',
    'poddisruptionbudgets',
    { spec: { minAvailable: 1, selector: workload.selector } },
    [{ 'spec.selector.matchLabels.tier': 't' }, { 'spec.minAvailable': 2 }],
  ),
  kind(
    'apiextensions.k8s.io/v1 CustomResourceDefinition',
    '/customresourcedefinitions',
    {
      metadata: { name: 'kilns.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'Kiln', plural: 'kilns' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
      },
    },
    [{ 'spec.scope': 'Cluster' }, { 'spec.names.kind': 'Oven' }, { 'spec.names.shortNames': ['kl'] }],
  ),
];
