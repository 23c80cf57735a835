import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { KubeObject, Labels } from '../../kube/object';
import { addNodePool, fieldVariable } from '../../kube/pods';
import { NodePool } from '../../kube/taints';
import { EnvVar } from '../../kube/types';
import { deepCopy, JsonObject } from '../../util/json';
import { CONFIG_LABEL, GFD_PROGRAM, GPU_NODE_LABELS, MPS_LABEL, MPS_PROGRAM, PLUGIN_PROGRAM } from './names';
import { Release } from './releases';

/** The chart's values, with their defaults filled in. A flag that is left out sets no variable. */
export interface PluginSettings {
  readonly release: Release;
  readonly version: string;
  readonly releaseName: string;
  readonly namespace: string;
  readonly image: string;
  readonly pool?: NodePool;
  readonly imagePullSecrets?: readonly string[];
  readonly resources?: JsonObject;
  readonly runtimeClassName?: string;
  readonly priorityClassName: string;
  readonly migStrategy?: string;
  readonly deviceListStrategy?: readonly string[];
  readonly deviceIdStrategy?: string;
  readonly deviceDiscoveryStrategy?: string;
  readonly failOnInitError?: boolean;
  readonly compatWithCpuManager?: boolean;
  readonly nvidiaDriverRoot?: string;
  readonly gdrcopyEnabled?: boolean;
  readonly gfd?: boolean;
  readonly mpsRoot: string;
  readonly mayUseMps: boolean;
  /** The config files that are written with the plugin, by name. */
  readonly files?: Readonly<Record<string, string>>;
  /** The ConfigMap of those files, or of the user's own. */
  readonly configMapName?: string;
  readonly defaultConfig?: string;
}

const CHART = 'nvidia-device-plugin';
const LONGEST_NAME = 63;
const FEATURES_FOLDER = '/etc/kubernetes/node-feature-discovery/features.d';
const SOCKET_FOLDER = '/var/lib/kubelet/device-plugins';
const PRIVILEGED = { privileged: true };
const CONFIG_MOUNTS = [mount('available-configs', '/available-configs'), mount('config', '/config')];
const MPS_MOUNTS = [mount('mps-shm', '/dev/shm'), mount('mps-root', '/mps')];
const DRIVER_ACCESS = { NVIDIA_VISIBLE_DEVICES: 'all', NVIDIA_DRIVER_CAPABILITIES: 'compute,utility' };

/** The name that Helm gives a release's objects. */
export function fullNameOf(releaseName: string): string {
  return shortened(releaseName.includes(CHART) ? releaseName : `${releaseName}-${CHART}`);
}

/** The objects that the chart makes, with the plugin's DaemonSet first among the DaemonSets. */
export function pluginObjects(settings: PluginSettings): KubeObject[] {
  const { release, files, configMapName, gfd, mayUseMps } = settings;
  return deepCopy([
    ...(release.alwaysRbac || configMapName ? rbac(settings) : []),
    ...(files
      ? [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: metadataOf(settings, configMapName!), data: files }]
      : []),
    daemonSet(settings, '', pluginPod(settings)),
    ...(gfd ? [daemonSet(settings, `-${GFD_PROGRAM}`, gfdPod(settings))] : []),
    ...(mayUseMps ? [daemonSet(settings, `-${MPS_PROGRAM}`, mpsPod(settings))] : []),
  ]);
}

function rbac(settings: PluginSettings): KubeObject[] {
  const { namespace, gfd, release } = settings;
  const name = fullNameOf(settings.releaseName);
  const apiGroup = 'rbac.authorization.k8s.io';
  const clusterWide = (suffix: string): KubeObject['metadata'] => ({ name: name + suffix, labels: labelsOf(settings) });
  const publishing = [
    {
      apiGroups: ['nfd.k8s-sigs.io'],
      resources: ['nodefeatures'],
      verbs: ['get', 'list', 'watch', 'create', 'update'],
    },
    { apiGroups: [''], resources: ['pods'], verbs: ['get'] },
  ];
  const reading = { apiGroups: [''], resources: ['nodes'], verbs: ['get', 'list', 'watch'] };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadataOf(settings, `${name}-service-account`) },
    {
      apiVersion: `${apiGroup}/v1`,
      kind: 'ClusterRole',
      metadata: clusterWide('-role'),
      rules: [reading, ...(gfd && release.nodeFeatureApi ? publishing : [])],
    },
    {
      apiVersion: `${apiGroup}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: clusterWide('-role-binding'),
      subjects: [{ kind: 'ServiceAccount', name: `${name}-service-account`, namespace }],
      roleRef: { apiGroup, kind: 'ClusterRole', name: `${name}-role` },
    },
  ];
}

/** All three share one selector, as the chart's do. A selector cannot change, so a takeover depends on it. */
function daemonSet(settings: PluginSettings, suffix: string, own: JsonObject): KubeObject {
  const { release, configMapName, files, pool } = settings;
  const name = fullNameOf(settings.releaseName);
  const nodeSelectorTerms = Object.entries(GPU_NODE_LABELS).map(([key, value]) => ({
    matchExpressions: [{ key, operator: 'In', values: [value] }],
  }));
  const pod = {
    priorityClassName: settings.priorityClassName || undefined,
    runtimeClassName: settings.runtimeClassName,
    imagePullSecrets: settings.imagePullSecrets?.map((secret) => ({ name: secret })),
    serviceAccountName: release.alwaysRbac || configMapName ? `${name}-service-account` : undefined,
    // The sidecar signals the main program.
    shareProcessNamespace: configMapName && !own.hostPID ? true : undefined,
    affinity: pool
      ? undefined
      : { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    tolerations: [
      { key: 'CriticalAddonsOnly', operator: 'Exists' },
      { key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' },
    ],
    ...own,
  };
  if (pool) addNodePool(pod, pool);
  // The pods read a file again only when a node's label changes, so a new file must restart them.
  const annotations = files && {
    'checksum/config': createHash('sha256')
      .update(JSON.stringify(Object.entries(files).sort()))
      .digest('hex'),
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: metadataOf(settings, shortened(name + suffix)),
    spec: {
      selector: { matchLabels: selectorOf(settings) },
      updateStrategy: { type: 'RollingUpdate' },
      template: { metadata: { labels: selectorOf(settings), annotations }, spec: pod },
    },
  };
}

function pluginPod(settings: PluginSettings): JsonObject {
  const { nvidiaDriverRoot, configMapName } = settings;
  const securityContext = pluginRights(settings);
  const env = variables({
    MPS_ROOT: settings.mpsRoot,
    MIG_STRATEGY: settings.migStrategy,
    FAIL_ON_INIT_ERROR: settings.failOnInitError,
    PASS_DEVICE_SPECS: settings.compatWithCpuManager,
    DEVICE_LIST_STRATEGY: settings.deviceListStrategy?.join(','),
    DEVICE_ID_STRATEGY: settings.deviceIdStrategy,
    NVIDIA_DRIVER_ROOT: nvidiaDriverRoot,
    GDRCOPY_ENABLED: settings.gdrcopyEnabled,
    ...configVariables(settings),
    DEVICE_DISCOVERY_STRATEGY: settings.deviceDiscoveryStrategy,
    ...DRIVER_ACCESS,
  });
  const volumeMounts = [
    mount('kubelet-device-plugins-dir', SOCKET_FOLDER),
    ...(nvidiaDriverRoot ? [{ ...mount('driver-root', '/driver-root'), readOnly: true }] : []),
    ...MPS_MOUNTS,
    mount('cdi-root', '/var/run/cdi'),
    ...(configMapName ? CONFIG_MOUNTS : []),
  ];
  return {
    ...containersOf(settings, PLUGIN_PROGRAM, { env, securityContext, volumeMounts }, { securityContext }),
    volumes: [
      hostPath('kubelet-device-plugins-dir', SOCKET_FOLDER, 'Directory'),
      ...mpsVolumes(settings),
      ...(nvidiaDriverRoot ? [hostPath('driver-root', nvidiaDriverRoot, 'Directory')] : []),
      hostPath('cdi-root', '/var/run/cdi', 'DirectoryOrCreate'),
      ...configVolumes(settings),
    ],
  };
}

/** A config file may turn on MIG or volume mounts, unless a variable rules that out. */
function pluginRights(settings: PluginSettings): JsonObject {
  if (settings.compatWithCpuManager) return PRIVILEGED;
  const mayMountVolumes = settings.deviceListStrategy?.includes('volume-mounts') ?? settings.configMapName;
  if (mayUseMig(settings) || mayMountVolumes) return { capabilities: { add: ['SYS_ADMIN'] } };
  return { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
}

function gfdPod(settings: PluginSettings): JsonObject {
  const { release, configMapName } = settings;
  const env = [
    fieldVariable('NODE_NAME', 'spec.nodeName'),
    fieldVariable('NAMESPACE', 'metadata.namespace'),
    ...(release.nodeFeatureApi ? [fieldVariable('POD_NAME', 'metadata.name')] : []),
    ...variables({
      MIG_STRATEGY: settings.migStrategy,
      FAIL_ON_INIT_ERROR: settings.failOnInitError,
      GFD_USE_NODE_FEATURE_API: release.nodeFeatureApi ? undefined : false,
      ...configVariables(settings),
      DEVICE_DISCOVERY_STRATEGY: settings.deviceDiscoveryStrategy,
    }),
  ];
  const volumeMounts = [
    mount('output-dir', FEATURES_FOLDER),
    mount('host-sys', '/sys'),
    ...CONFIG_MOUNTS.slice(configMapName ? 0 : 1),
  ];
  return {
    ...containersOf(
      settings,
      GFD_PROGRAM,
      { env, securityContext: PRIVILEGED, volumeMounts },
      { securityContext: PRIVILEGED },
    ),
    volumes: [
      hostPath('output-dir', FEATURES_FOLDER, 'DirectoryOrCreate'),
      hostPath('host-sys', '/sys', 'Directory'),
      hostPath('driver-root', posix.resolve('/', settings.nvidiaDriverRoot ?? ''), 'Directory'),
      ...(configMapName ? configVolumes(settings) : [{ name: 'config', emptyDir: {} }]),
    ],
  };
}

function mpsPod(settings: PluginSettings): JsonObject {
  const main = {
    env: [
      { name: 'NODE_NAME', valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath: 'spec.nodeName' } } },
      ...variables({ MIG_STRATEGY: settings.migStrategy, ...configVariables(settings), ...DRIVER_ACCESS }),
    ],
    securityContext: PRIVILEGED,
    volumeMounts: [...MPS_MOUNTS, ...CONFIG_MOUNTS],
  };
  const { initContainers, containers } = containersOf(settings, MPS_PROGRAM, main, {}, `/usr/bin/${MPS_PROGRAM}`);
  const mounter = {
    name: `${MPS_PROGRAM}-mounts`,
    image: settings.image,
    command: [MPS_PROGRAM, 'mount-shm'],
    securityContext: PRIVILEGED,
    volumeMounts: [{ ...mount('mps-root', '/mps'), mountPropagation: 'Bidirectional' }],
    resources: settings.resources,
  };
  return {
    hostPID: settings.release.mpsHostPid || undefined,
    initContainers: [mounter, ...initContainers],
    containers,
    volumes: [...mpsVolumes(settings), ...configVolumes(settings)],
    nodeSelector: { [MPS_LABEL]: 'true' },
  };
}

/** A program's container. With a ConfigMap, a config manager picks the node's file before it starts and as it runs. */
function containersOf(
  settings: PluginSettings,
  program: string,
  own: JsonObject,
  ofSidecar: JsonObject,
  process = program,
): JsonObject {
  const { image, resources, configMapName, defaultConfig = '' } = settings;
  const main = {
    name: `${program}-ctr`,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: [program],
    resources,
    ...own,
  };
  if (!configMapName) return { containers: [main] };
  const manager = (role: string, isOnce: boolean): JsonObject => ({
    name: `${program}-${role}`,
    image,
    command: ['config-manager'],
    env: [
      ...variables({ ONESHOT: isOnce, KUBECONFIG: '' }),
      fieldVariable('NODE_NAME', 'spec.nodeName'),
      ...variables({
        NODE_LABEL: CONFIG_LABEL,
        CONFIG_FILE_SRCDIR: '/available-configs',
        CONFIG_FILE_DST: '/config/config.yaml',
        DEFAULT_CONFIG: defaultConfig,
        FALLBACK_STRATEGIES: 'named,single',
        SEND_SIGNAL: !isOnce,
        SIGNAL: isOnce ? '' : '1',
        PROCESS_TO_SIGNAL: isOnce ? '' : process,
      }),
    ],
    volumeMounts: CONFIG_MOUNTS,
  });
  return {
    initContainers: [manager('init', true)],
    containers: [{ ...manager('sidecar', false), ...ofSidecar }, main],
  };
}

function mayUseMig({ migStrategy, configMapName }: PluginSettings): boolean {
  return migStrategy ? migStrategy !== 'none' : configMapName !== undefined;
}

function configVariables(settings: PluginSettings): Record<string, string | undefined> {
  return {
    CONFIG_FILE: settings.configMapName && '/config/config.yaml',
    NVIDIA_MIG_MONITOR_DEVICES: mayUseMig(settings) ? 'all' : undefined,
  };
}

function configVolumes({ configMapName: name }: PluginSettings): JsonObject[] {
  return name
    ? [
        { name: 'available-configs', configMap: { name } },
        { name: 'config', emptyDir: {} },
      ]
    : [];
}

function mpsVolumes({ mpsRoot }: PluginSettings): JsonObject[] {
  return [hostPath('mps-root', mpsRoot, 'DirectoryOrCreate'), hostPath('mps-shm', `${mpsRoot}/shm`)];
}

function variables(values: Readonly<Record<string, string | boolean | undefined>>): EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : { name, value: String(value) }));
}

function mount(name: string, mountPath: string): JsonObject {
  return { name, mountPath };
}

function hostPath(name: string, path: string, type?: string): JsonObject {
  return { name, hostPath: { path, type } };
}

function selectorOf({ releaseName }: PluginSettings): Labels {
  return { 'app.kubernetes.io/name': CHART, 'app.kubernetes.io/instance': releaseName };
}

function labelsOf(settings: PluginSettings): Labels {
  return { ...selectorOf(settings), 'app.kubernetes.io/version': settings.version.replace('+', '_') };
}

function metadataOf(settings: PluginSettings, name: string): KubeObject['metadata'] {
  return { name, namespace: settings.namespace, labels: labelsOf(settings) };
}

function shortened(name: string): string {
  return name.slice(0, LONGEST_NAME).replace(/-$/, '');
}
