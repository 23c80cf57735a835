import { KubeObject, Labels } from '../../kube/object';
import { addNodePool } from '../../kube/pods';
import { tolerates } from '../../kube/taints';
import { JsonObject } from '../../util/json';
import * as parts from './parts';
import { Platform, Program, Settings } from './platform';
import { startCommand } from './start-script';

const NODE_MANAGER_PORT = 10263;
const MANAGEMENT_WORKLOAD = { 'target.workload.openshift.io/management': '{"effect": "PreferredDuringScheduling"}' };

/** The label by which the Service and the budget find a platform's controller pods. */
export function controllerLabel({ type }: Platform): Labels {
  return { [`infrastructure.openshift.io/${parts.CONTROLLER}`]: type };
}

/** Like the other workloads here, it has no images yet. */
export function controllerDeployment(platform: Platform, settings: Settings): KubeObject {
  const name = `${platform.prefix}-${parts.CONTROLLER}`;
  const labels = { ...controllerLabel(platform), 'k8s-app': name };
  const onePerNode = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  const spec = podSpec(platform.controller(settings), settings, {
    container: serving(parts.CONTROLLER, parts.CONTROLLER_PORT, platform.requests),
    pod: {
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [onePerNode] } },
      nodeSelector: settings.nodeSelector ?? { [parts.MASTER_ROLE]: '' },
      tolerations: [
        parts.tolerateAny('NoSchedule', parts.MASTER_ROLE),
        ...parts.BRIEF_OUTAGE,
        ...parts.BEFORE_INITIALISATION,
      ],
      ...identity(parts.CONTROLLER, settings),
    },
  });
  if (settings.nodes) addNodePool(spec, settings.nodes);
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: settings.namespace, labels },
    spec: {
      replicas: settings.singleReplica ? 1 : 2,
      selector: { matchLabels: labels },
      strategy: { type: 'Recreate' },
      template: { metadata: { labels, annotations: MANAGEMENT_WORKLOAD }, spec },
    },
  };
}

export function nodeManagerDaemonSet(platform: Platform, program: Program, settings: Settings): KubeObject {
  const name = `${platform.prefix}-${parts.NODE_MANAGER}`;
  const labels = { [`infrastructure.openshift.io/${parts.NODE_MANAGER}`]: platform.type, 'k8s-app': name };
  const tolerations = [
    parts.tolerateAny('NoSchedule'),
    parts.tolerateAny('NoExecute', 'node-role.kubernetes.io/infra'),
    ...parts.BRIEF_OUTAGE,
  ];
  const spec = podSpec(program, settings, {
    container: serving(parts.NODE_MANAGER, NODE_MANAGER_PORT, { cpu: '50m', memory: '50Mi' }),
    pod: {
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      priorityClassName: 'system-node-critical',
      tolerations,
      ...identity(parts.NODE_MANAGER, settings),
    },
  });
  // A node without its node manager is never initialised, so `nodes` may widen where it runs but not narrow it.
  const taints = settings.nodes?.taints.filter((taint) => !tolerations.some((other) => tolerates(other, taint)));
  addNodePool(spec, { labels: {}, taints: taints ?? [] });
  const annotations = { ...MANAGEMENT_WORKLOAD, 'cluster-autoscaler.kubernetes.io/daemonset-pod': 'true' };
  return {
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: {
      name,
      namespace: settings.namespace,
      labels: { ...labels, component: name, 'kubernetes.io/cluster-service': 'true' },
    },
    spec: {
      selector: { matchLabels: labels },
      updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '10%' } },
      template: { metadata: { labels, annotations }, spec },
    },
  };
}

/** A static Pod may refer to no other object, so it has no account and no pull secrets. */
export function bootstrapPod(platform: Platform, program: Program, settings: Settings): KubeObject {
  const command = startCommand(program.binary, program.flags, 'URL_ONLY_KUBECONFIG=/etc/kubernetes/kubeconfig');
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${platform.prefix}-${parts.CONTROLLER}`, namespace: parts.SYSTEM_NAMESPACE },
    spec: podSpec(program, settings, {
      container: { name: parts.CONTROLLER, command, resources: {} },
      pod: { tolerations: parts.BEFORE_INITIALISATION },
    }),
  };
}

/** @param common what all pods of this kind have, which the program may override */
function podSpec(program: Program, { proxyEnv }: Settings, common: Pick<Program, 'container' | 'pod'>): JsonObject {
  const env = [...(program.env ?? []), ...proxyEnv];
  const container = {
    command: startCommand(program.binary, program.flags),
    env: env.length > 0 ? env : undefined,
    imagePullPolicy: 'IfNotPresent',
    volumeMounts: program.volumeMounts,
    ...common.container,
    ...program.container,
  };
  return {
    containers: [container],
    hostNetwork: true,
    priorityClassName: 'system-cluster-critical',
    volumes: program.volumes,
    ...common.pod,
    ...program.pod,
  };
}

function serving(name: string, containerPort: number, requests: JsonObject): JsonObject {
  return {
    name,
    ports: [{ name: 'https', containerPort, protocol: 'TCP' }],
    resources: { requests },
    terminationMessagePolicy: 'FallbackToLogsOnError',
  };
}

function identity(serviceAccountName: string, { imagePullSecrets }: Settings): JsonObject {
  return {
    serviceAccountName,
    imagePullSecrets: imagePullSecrets.length > 0 ? imagePullSecrets.map((name) => ({ name })) : undefined,
  };
}
