import { KubeObject } from '../../kube/object';
import { fieldVariable, privilegedNamespace } from '../../kube/pods';
import { SERVING_CERTS_PATH } from '../../operator/install/cert-mounts';
import { deepCopy, JsonObject } from '../../util/json';
import { crdsOf } from './crds';
import { API_GROUP, Device, devicesOf, pluralOf } from './devices';
import {
  COMMON_LABEL,
  NAMESPACE_VARIABLE,
  OPERATOR_CONTAINER,
  OPERATOR_IMAGE_NAME,
  OWN_LABELS,
  prefixed,
  RELEASE_ANNOTATION,
  selectorOf,
  UPSTREAM_NAMESPACE as namespace,
} from './names';
import { operatorRbacOf } from './rbac';
import { has, RBAC_PROXY_IMAGES, Release } from './releases';

export interface OperatorInput {
  readonly release: Release;
  /** All of the release's, when undefined. */
  readonly devices?: readonly Device[];
}

/** The operator's manifests, in upstream's namespace and without the `*_SHA` variables. */
export function operatorObjectsOf(input: OperatorInput): KubeObject[] {
  const { release, devices = devicesOf(release) } = input;
  return deepCopy([
    privilegedNamespace(namespace, selectorOf(release)),
    ...crdsOf(devices, release),
    ...operatorRbacOf(release),
    metricsService(release),
    deployment(input),
    ...webhookObjectsOf(devices, release),
  ]);
}

function metricsService(release: Release): KubeObject {
  const selector = has(release, 'narrowMetricsSelector') ? OWN_LABELS : COMMON_LABEL;
  const target = RBAC_PROXY_IMAGES[release.basedOn] ? { targetPort: 'https' } : { protocol: 'TCP', targetPort: 8443 };
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: prefixed(release, 'controller-manager-metrics-service'), namespace, labels: COMMON_LABEL },
    spec: { ports: [{ name: 'https', port: 8443, ...target }], selector },
  };
}

function deployment({ release, devices = [] }: OperatorInput): KubeObject {
  const { version, basedOn } = release;
  const proxyImage = RBAC_PROXY_IMAGES[basedOn];
  const metricsArgs = proxyImage
    ? ['--metrics-bind-address=127.0.0.1:8080']
    : ['--metrics-secure', '--metrics-bind-address=:8443', '--health-probe-bind-address=:8081'];
  const args = [...metricsArgs, '--leader-elect', ...devices.map(({ name }) => `--devices=${name}`)];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name: prefixed(release, 'controller-manager'),
      namespace,
      labels: selectorOf(release),
      annotations: { [RELEASE_ANNOTATION]: version === basedOn ? version : `${version} based on ${basedOn}` },
    },
    spec: {
      replicas: 1,
      selector: { matchLabels: selectorOf(release) },
      template: {
        metadata: { labels: selectorOf(release) },
        spec: {
          containers: [manager(version, args), ...(proxyImage ? [rbacProxy(proxyImage, release)] : [])],
          serviceAccountName: 'default',
          terminationGracePeriodSeconds: 120,
          volumes: [{ name: 'cert', secret: { defaultMode: 0o644, secretName: CERTIFICATE_SECRET } }],
        },
      },
    },
  };
}

function manager(version: string, args: string[]): JsonObject {
  return {
    name: OPERATOR_CONTAINER,
    image: `docker.io/intel/${OPERATOR_IMAGE_NAME}:${version}`,
    imagePullPolicy: 'IfNotPresent',
    args,
    env: [fieldVariable(NAMESPACE_VARIABLE, 'metadata.namespace')],
    ports: [{ name: 'webhook-server', containerPort: WEBHOOK_PORT, protocol: 'TCP' }],
    livenessProbe: { httpGet: { path: '/healthz', port: 8081 }, initialDelaySeconds: 15, periodSeconds: 20 },
    readinessProbe: { httpGet: { path: '/readyz', port: 8081 }, initialDelaySeconds: 5, periodSeconds: 10 },
    resources: { requests: { cpu: '100m', memory: '100Mi' }, limits: { cpu: '100m', memory: '120Mi' } },
    securityContext: {
      ...unprivileged(65532),
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumeMounts: [{ name: 'cert', mountPath: SERVING_CERTS_PATH, readOnly: true }],
  };
}

function rbacProxy(image: string, release: Release): JsonObject {
  const [aes128, aes256, chacha] = ['AES_128_GCM_SHA256', 'AES_256_GCM_SHA384', 'CHACHA20_POLY1305'].map((cipher) =>
    ['RSA', 'ECDSA'].map((key) => `TLS_ECDHE_${key}_WITH_${cipher}`),
  );
  const ciphers = has(release, 'fewProxyCiphers') ? [aes128[0], ...aes256] : [...aes128, ...aes256, ...chacha];
  return {
    name: 'kube-rbac-proxy',
    image,
    args: [
      '--secure-listen-address=0.0.0.0:8443',
      '--upstream=http://127.0.0.1:8080/',
      '--logtostderr=true',
      `--tls-cipher-suites=${ciphers.join(',')}`,
      '--v=10',
    ],
    ports: [{ name: 'https', containerPort: 8443 }],
    securityContext: unprivileged(1000),
  };
}

function unprivileged(user: number): JsonObject {
  return {
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    runAsNonRoot: true,
    runAsUser: user,
    runAsGroup: user,
  };
}

const WEBHOOK_PORT = 9443;
const CERTIFICATE_SECRET = 'webhook-server-cert';

/** The paths at which the operator changes pods that request these devices. */
const POD_MUTATOR_PATHS: Partial<Record<string, string>> = { fpga: '/pods', sgx: '/mutate--v1-pod' };

/** The webhooks of these devices, with their Service and certificate. The operator serves no others. */
function webhookObjectsOf(devices: readonly Device[], release: Release): KubeObject[] {
  const service = prefixed(release, 'webhook-service');
  const [certificate, issuer] = [prefixed(release, 'serving-cert'), prefixed(release, 'selfsigned-issuer')];
  const configuration = (type: string, webhooks: JsonObject[]): KubeObject => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${type}WebhookConfiguration`,
    metadata: {
      name: prefixed(release, `${type.toLowerCase()}-webhook-configuration`),
      annotations: { 'cert-manager.io/inject-ca-from': `${namespace}/${certificate}` },
    },
    webhooks,
  });
  const ofResources = (verb: string): JsonObject[] => devices.map((device) => resourceWebhook(verb, device, release));
  const podMutators = (name: string): JsonObject[] =>
    devices.filter((device) => device.name === name).map((device) => podMutator(device, release));
  const mutators = has(release, 'fpgaMutatorFirst')
    ? [...podMutators('fpga'), ...ofResources('mutate'), ...podMutators('sgx')]
    : [...ofResources('mutate'), ...podMutators('fpga'), ...podMutators('sgx')];
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: service, namespace },
      spec: { ports: [{ port: 443, targetPort: WEBHOOK_PORT }], selector: COMMON_LABEL },
    },
    {
      apiVersion: 'cert-manager.io/v1',
      kind: 'Issuer',
      metadata: { name: issuer, namespace },
      spec: { selfSigned: {} },
    },
    {
      apiVersion: 'cert-manager.io/v1',
      kind: 'Certificate',
      metadata: { name: certificate, namespace },
      spec: {
        dnsNames: [`${service}.${namespace}.svc`, `${service}.${namespace}.svc.cluster.local`],
        issuerRef: { kind: 'Issuer', name: issuer },
        privateKey: has(release, 'rotatesCertificateKey') ? { rotationPolicy: 'Always' } : undefined,
        secretName: CERTIFICATE_SECRET,
      },
    },
    configuration('Mutating', mutators),
    configuration('Validating', ofResources('validate')),
  ];
}

function resourceWebhook(verb: string, device: Device, release: Release): JsonObject {
  const singular = device.kind.toLowerCase();
  return {
    ...served(release, `/${verb}-${API_GROUP.replaceAll('.', '-')}-v1-${singular}`),
    name: `${verb[0]}${singular}.kb.io`,
    failurePolicy: 'Fail',
    reinvocationPolicy: verb === 'mutate' ? reinvocationPolicyOf(device) : undefined,
    rules: [rule(API_GROUP, pluralOf(device), ['CREATE', 'UPDATE'])],
  };
}

function podMutator(device: Device, release: Release): JsonObject {
  return {
    ...served(release, POD_MUTATOR_PATHS[device.name]!),
    name: `${device.name}.mutator.webhooks.intel.com`,
    failurePolicy: 'Ignore',
    reinvocationPolicy: reinvocationPolicyOf(device),
    rules: [rule('', 'pods', has(release, 'podWebhooksOnUpdate') ? ['CREATE', 'UPDATE'] : ['CREATE'])],
  };
}

function reinvocationPolicyOf({ name }: Device): string | undefined {
  return name === 'sgx' ? 'IfNeeded' : undefined;
}

function served(release: Release, path: string): JsonObject {
  const service = { name: prefixed(release, 'webhook-service'), namespace, path };
  return { admissionReviewVersions: ['v1'], clientConfig: { service }, sideEffects: 'None' };
}

function rule(group: string, resource: string, operations: string[]): JsonObject {
  return { apiGroups: [group], apiVersions: ['v1'], operations, resources: [resource] };
}
