import { KubeObject } from '../../kube/object';
import { fieldVariable, privilegedNamespace } from '../../kube/pods';
import { SERVING_CERTS_PATH } from '../../operator/install/cert-mounts';
import { deepCopy, JsonObject } from '../../util/json';
import { crdsOf } from './crds';
import { Device, devicesOf } from './devices';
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
import { CERTIFICATE_SECRET, WEBHOOK_PORT, webhookObjectsOf } from './operator-webhooks';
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
