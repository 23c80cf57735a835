import { KubeObject } from '../../kube/object';
import { addNodePool, fieldVariable } from '../../kube/pods';
import { NodePool } from '../../kube/taints';
import { deepCopy, JsonObject } from '../../util/json';
import { ChartRelease } from './releases';

export interface PluginSettings {
  readonly release: ChartRelease;
  readonly imageTag: string;
  readonly namespace: string;
  readonly pool?: NodePool;
  readonly imagePullSecrets?: readonly string[];
  readonly labeller?: boolean;
  readonly pulseSeconds?: number;
  readonly resourceNamingStrategy?: string;
}

export const PLUGIN_NAME = 'amd-gpu-device-plugin-daemonset';
const REPOSITORY = 'docker.io/rocm/k8s-device-plugin';
const LABELLER_ACCOUNT = 'amd-gpu-node-labeller-sa';

/** The objects that the chart makes, the plugin's DaemonSet first. Their names do not depend on a release's. */
export function pluginObjects(settings: PluginSettings): KubeObject[] {
  const plugin = daemonSet(settings, PLUGIN_NAME, 'amd-gpu-dp-ds', pluginPod(settings));
  if (!settings.labeller) return deepCopy([plugin]);
  const labeller = daemonSet(settings, 'amd-gpu-labeller-daemonset', 'amdgpu-lr-ds', labellerPod(settings));
  return deepCopy([plugin, ...labellerRights(settings), labeller]);
}

function daemonSet(settings: PluginSettings, name: string, label: string, own: JsonObject): KubeObject {
  const { release, namespace, pool } = settings;
  const pod = {
    priorityClassName: 'system-node-critical',
    imagePullSecrets: settings.imagePullSecrets?.map((secret) => ({ name: secret })),
    tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }],
    // The chart adds this to any selector, since the images are built for no other architecture.
    nodeSelector: pool && { 'kubernetes.io/arch': 'amd64' },
    ...own,
  };
  if (pool) addNodePool(pod, pool);
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name, namespace },
    spec: {
      selector: { matchLabels: { name: label } },
      updateStrategy: release.setsUpdateStrategy
        ? { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 1 } }
        : undefined,
      template: { metadata: { labels: { name: label } }, spec: pod },
    },
  };
}

function pluginPod({ imageTag, pulseSeconds, resourceNamingStrategy }: PluginSettings): JsonObject {
  const flags = [
    ...(pulseSeconds ? [`-pulse=${pulseSeconds}`] : []),
    ...(resourceNamingStrategy ? [`-resource_naming_strategy=${resourceNamingStrategy}`] : []),
  ];
  // The image has no entry point, so arguments need the command, and replace the image's own.
  const program = flags.length > 0 && {
    workingDir: '/root',
    command: ['./k8s-device-plugin'],
    args: ['-logtostderr=true', '-stderrthreshold=INFO', ...flags],
  };
  const paths = [
    { name: 'dp', path: '/var/lib/kubelet/device-plugins' },
    { name: 'sys', path: '/sys' },
    // Health checks open the devices, as in upstream's manifest for them.
    ...(pulseSeconds
      ? [
          { name: 'kfd', path: '/dev/kfd' },
          { name: 'dri', path: '/dev/dri' },
        ]
      : []),
    { name: 'health', path: '/var/lib/amd-metrics-exporter/', type: 'DirectoryOrCreate' },
  ];
  const securityContext = pulseSeconds
    ? { runAsUser: 0, privileged: true, capabilities: { add: ['SYS_ADMIN'], drop: ['ALL'] } }
    : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  const volumeMounts = paths.map(({ name, path }) => ({ name, mountPath: path }));
  return {
    containers: [
      { name: 'amd-gpu-dp-cntr', image: `${REPOSITORY}:${imageTag}`, ...program, securityContext, volumeMounts },
    ],
    volumes: paths.map(({ name, ...hostPath }) => ({ name, hostPath })),
  };
}

function labellerPod({ imageTag }: PluginSettings): JsonObject {
  const container = {
    name: 'amd-gpu-lr-cntr',
    image: `${REPOSITORY}:labeller-${imageTag}`,
    imagePullPolicy: 'Always',
    workingDir: '/root',
    command: ['./k8s-node-labeller'],
    args: ['-vram', '-cu-count', '-simd-count', '-device-id', '-family'],
    env: [fieldVariable('DS_NODE_NAME', 'spec.nodeName')],
    securityContext: {
      privileged: true,
      readOnlyRootFilesystem: false,
      capabilities: { add: ['CAP_SYS_ADMIN'], drop: ['ALL'] },
    },
    volumeMounts: [
      { name: 'sys', mountPath: '/sys', readOnly: true },
      { name: 'dev', mountPath: '/dev' },
    ],
  };
  const volumes = ['sys', 'dev'].map((name) => ({ name, hostPath: { path: `/${name}`, type: 'Directory' } }));
  return { serviceAccountName: LABELLER_ACCOUNT, containers: [container], volumes };
}

function labellerRights({ namespace }: PluginSettings): KubeObject[] {
  const apiGroup = 'rbac.authorization.k8s.io';
  const role = 'cr-amd-gpu-node-labeller';
  return [
    {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: LABELLER_ACCOUNT, namespace },
      automountServiceAccountToken: true,
    },
    {
      apiVersion: `${apiGroup}/v1`,
      kind: 'ClusterRole',
      metadata: { name: role },
      rules: [{ apiGroups: [''], resources: ['nodes'], verbs: ['watch', 'get', 'list', 'update'] }],
    },
    {
      apiVersion: `${apiGroup}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: 'crb-amd-gpu-labeller' },
      roleRef: { apiGroup, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', name: LABELLER_ACCOUNT, namespace }],
    },
  ];
}
