import { KubeObject } from '../../kube/object';
import { OLM_GROUP } from '../../kube/olm';
import { grant, RBAC_GROUP, role, serviceAccount } from '../../kube/rbac';
import { JsonObject } from '../../util/json';
import { OPERATOR_NAME, SCOPE_CRD, SCOPE_GROUP } from './names';
import { STANDARD_VERBS } from './projection';

export const RELEASES: readonly string[] = ['4.3.6'];

const TEXT = { type: 'string' };
const FLAG = { type: 'boolean' };
const TEXTS = { type: 'array', items: TEXT };

export const SPEC_FIELDS: Readonly<JsonObject> = {
  allowSubsetProjection: FLAG,
  configmapName: TEXT,
  csvInjector: { type: 'object', required: ['enable'], properties: { enable: { ...FLAG, default: true } } },
  license: { type: 'object', properties: { accept: FLAG, key: TEXT, license: TEXT, use: TEXT } },
  manualManagement: FLAG,
  namespaceMembers: TEXTS,
  restartLabels: { type: 'object', additionalProperties: TEXT },
  serviceAccountMembers: TEXTS,
};

const STATUS_LISTS = [
  'managedCSVList',
  'managedWebhookList',
  'patchedCSVList',
  'patchedWebhookList',
  'unprojectedRoles',
  'validatedMembers',
];

const EDIT = ['get', 'list', 'patch', 'update', 'watch'];
const MANAGE = ['create', 'delete', ...EDIT];

const PERMISSIONS = [
  { apiGroups: [RBAC_GROUP], resources: ['rolebindings', 'roles'], verbs: STANDARD_VERBS },
  { apiGroups: [''], resources: ['configmaps', 'pods'], verbs: MANAGE },
  { apiGroups: [OLM_GROUP], resources: ['clusterserviceversions'], verbs: EDIT },
  {
    apiGroups: [SCOPE_GROUP],
    resources: ['namespacescopes', 'namespacescopes/status', 'namespacescopes/finalizers'],
    verbs: EDIT,
  },
  { apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'update'] },
  { apiGroups: ['apps'], resources: ['daemonsets', 'statefulsets'], verbs: ['get', 'patch'] },
  { apiGroups: [''], resources: ['serviceaccounts'], verbs: ['get', 'list'] },
];

export const CLUSTER_PERMISSIONS = [
  {
    apiGroups: ['admissionregistration.k8s.io'],
    resources: ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'],
    verbs: MANAGE,
  },
  { apiGroups: [''], resources: ['namespaces'], verbs: ['get', 'list'] },
];

/** The operator as IBM publishes it, bar its cluster role, whose name has to differ between installs. */
export function operatorObjects(version: string, namespace: string): KubeObject[] {
  const ownRole = role(namespace, OPERATOR_NAME, PERMISSIONS);
  const account = serviceAccount(namespace, OPERATOR_NAME);
  return [crd(), account, ...grant(ownRole, account), deployment(version, namespace)];
}

function crd(): KubeObject {
  const open = (properties: JsonObject): JsonObject => ({
    type: 'object',
    properties,
    'x-kubernetes-preserve-unknown-fields': true,
  });
  const properties = {
    apiVersion: TEXT,
    kind: TEXT,
    metadata: { type: 'object' },
    spec: open(SPEC_FIELDS),
    status: open(Object.fromEntries(STATUS_LISTS.map((name) => [name, TEXTS]))),
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: SCOPE_CRD },
    spec: {
      group: SCOPE_GROUP,
      names: {
        kind: 'NamespaceScope',
        listKind: 'NamespaceScopeList',
        plural: 'namespacescopes',
        singular: 'namespacescope',
        shortNames: ['nss'],
      },
      scope: 'Namespaced',
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema: { type: 'object', properties } },
        },
      ],
    },
  };
}

function deployment(version: string, namespace: string): KubeObject {
  const labels = {
    'app.kubernetes.io/instance': OPERATOR_NAME,
    'app.kubernetes.io/managed-by': OPERATOR_NAME,
    'app.kubernetes.io/name': OPERATOR_NAME,
    productName: 'IBM_Cloud_Platform_Common_Services',
  };
  // IBM's licence service meters pods by these.
  const annotations = {
    productID: '068a62892a1e4db39641342e592daa25',
    productMetric: 'FREE',
    productName: 'IBM Cloud Platform Common Services',
  };
  const architectures = { key: 'kubernetes.io/arch', operator: 'In', values: ['amd64', 'ppc64le', 's390x'] };
  const spec = {
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [architectures] }] },
      },
    },
    containers: [container(version)],
    serviceAccountName: OPERATOR_NAME,
    terminationGracePeriodSeconds: 10,
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: OPERATOR_NAME, namespace, labels },
    spec: {
      replicas: 1,
      selector: { matchLabels: { name: OPERATOR_NAME } },
      template: { metadata: { labels: { ...labels, name: OPERATOR_NAME }, annotations }, spec },
    },
  };
}

function container(version: string): JsonObject {
  const probe = (
    path: string,
    initialDelaySeconds: number,
    periodSeconds: number,
    timeoutSeconds: number,
  ): JsonObject => ({
    httpGet: { path, port: 8081 },
    failureThreshold: 10,
    initialDelaySeconds,
    periodSeconds,
    timeoutSeconds,
  });
  return {
    name: OPERATOR_NAME,
    image: `icr.io/cpopen/${OPERATOR_NAME}:${version}`,
    imagePullPolicy: 'IfNotPresent',
    command: ['/namespace-scope-operator-manager'],
    env: [
      { name: 'OPERATOR_NAME', value: OPERATOR_NAME },
      { name: 'OPERATOR_NAMESPACE', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } } },
    ],
    resources: {
      limits: { cpu: '500m', memory: '512Mi' },
      requests: { cpu: '100m', 'ephemeral-storage': '256Mi', memory: '200Mi' },
    },
    ports: [
      { name: 'metrics', containerPort: 8080, protocol: 'TCP' },
      { name: 'health', containerPort: 8081, protocol: 'TCP' },
    ],
    livenessProbe: probe('/healthz', 120, 60, 10),
    readinessProbe: probe('/readyz', 5, 20, 20),
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      privileged: false,
      readOnlyRootFilesystem: true,
      runAsNonRoot: true,
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
}
