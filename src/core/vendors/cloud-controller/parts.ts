import { JsonObject } from '../../util/json';
import { Settings } from './platform';
import { variableInScript } from './start-script';

export const DEFAULT_NAMESPACE = 'openshift-cloud-controller-manager';
export const SYSTEM_NAMESPACE = 'kube-system';

/** Each names a container, its ServiceAccount and that account's roles. */
export const CONTROLLER = 'cloud-controller-manager';
export const NODE_MANAGER = 'cloud-node-manager';
export const CREDENTIALS_INJECTOR = 'azure-inject-credentials';

export const CLOUD_CONFIG_MAP = 'cloud-conf';
export const TRUSTED_CA_MAP = 'ccm-trusted-ca';
export const CONTROLLER_PORT = 10258;

export function mount(name: string, mountPath: string): JsonObject {
  return { name, mountPath, readOnly: true };
}

export const HOST_MOUNT = mount('host-etc-kube', '/etc/kubernetes');
export const HOST_VOLUME = { name: 'host-etc-kube', hostPath: { path: '/etc/kubernetes', type: 'Directory' } };

export const CA_MOUNT = mount('trusted-ca', '/etc/pki/ca-trust/extracted/pem');
export const CA_VOLUME = configMapVolume('trusted-ca', TRUSTED_CA_MAP, { 'ca-bundle.crt': 'tls-ca-bundle.pem' });

/** Where most providers find their cloud.conf. */
export const CONFIG_FOLDER = '/etc/kubernetes-cloud-config';

/** @param files the file that each key of the ConfigMap becomes */
export function cloudConfigVolume(name: string, files: Record<string, string> = {}): JsonObject {
  return configMapVolume(name, CLOUD_CONFIG_MAP, { 'cloud.conf': 'cloud.conf', ...files });
}

function configMapVolume(name: string, configMap: string, files: Record<string, string>): JsonObject {
  return { name, configMap: { name: configMap, items: Object.entries(files).map(([key, path]) => ({ key, path })) } };
}

export function secretVolume(name: string, secretName: string, options: JsonObject = {}): JsonObject {
  return { name, secret: { secretName, ...options } };
}

/** The kubelet expands `$(NAME)` in a value and reads `$$` as one dollar sign, so both are escaped. */
export function variables(values: Record<string, string | undefined>): JsonObject[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value ? [{ name, value: value.replace(/\$(?=[$(])/g, () => '$$') }] : [],
  );
}

export const BOOTSTRAP_KUBECONFIG_FLAG = '--kubeconfig=/etc/kubernetes/bootstrap-secrets/kubeconfig';

export function clusterNameFlag({ infrastructureName = '' }: Settings): string {
  return `--cluster-name=${variableInScript('OCP_INFRASTRUCTURE_NAME', infrastructureName)}`;
}

/** OpenShift's gate, which no provider knows: it turns on the labelling of vSphere's nodes. */
export const MIXED_NODES_GATE = 'VSphereMixedNodeEnv';

export function featureGatesFlag({ featureGates }: Settings): string {
  const gates = Object.keys(featureGates).filter((gate) => gate !== MIXED_NODES_GATE);
  return `--feature-gates=${gates
    .sort()
    .map((gate) => `${gate}=${featureGates[gate]}`)
    .join(',')}`;
}

export function leaderElectionFlags({ namespace }: Settings): string[] {
  return [
    '--leader-elect=true',
    '--leader-elect-lease-duration=137s',
    '--leader-elect-renew-deadline=107s',
    '--leader-elect-retry-period=26s',
    `--leader-elect-resource-namespace=${namespace}`,
  ];
}

export function tolerateAny(effect: string | undefined, key?: string): JsonObject {
  return { key, operator: 'Exists', effect };
}

export const MASTER_ROLE = 'node-role.kubernetes.io/master';

/** A node keeps these taints until a cloud controller has initialised it, so the controller must run despite them. */
export const BEFORE_INITIALISATION = [
  tolerateAny('NoSchedule', 'node.cloudprovider.kubernetes.io/uninitialized'),
  tolerateAny('NoSchedule', 'node.kubernetes.io/not-ready'),
];

export const BRIEF_OUTAGE = [
  { ...tolerateAny('NoExecute', 'node.kubernetes.io/unreachable'), tolerationSeconds: 120 },
  { ...tolerateAny('NoExecute', 'node.kubernetes.io/not-ready'), tolerationSeconds: 120 },
];
