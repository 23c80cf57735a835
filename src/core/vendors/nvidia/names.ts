import { KubeObject } from '../../kube/object';
import { Json } from '../../util/json';

export const CLUSTER_POLICY = 'ClusterPolicy.nvidia.com';
export const DRIVER = 'NVIDIADriver.nvidia.com';
export const GPU_CLUSTER = 'GPUCluster.nvidia.com';
export const KINDS = [CLUSTER_POLICY, DRIVER, GPU_CLUSTER];

export const PLUGIN_PROGRAM = 'nvidia-device-plugin';
export const GFD_PROGRAM = 'gpu-feature-discovery';
export const MPS_PROGRAM = 'mps-control-daemon';

/** The node label whose value picks a config file. */
export const CONFIG_LABEL = 'nvidia.com/device-plugin.config';
/** Feature discovery sets this on the nodes whose config uses MPS. */
export const MPS_LABEL = 'nvidia.com/mps.capable';
/** The chart's default affinity wants a node with any one of these. */
export const GPU_NODE_LABELS: Readonly<Record<string, string>> = {
  'feature.node.kubernetes.io/pci-10de.present': 'true',
  'feature.node.kubernetes.io/cpu-model.vendor_id': 'NVIDIA',
  'nvidia.com/gpu.present': 'true',
};

export function isOperatorContainer(container: Json): boolean {
  const { name, image, command } = container ?? {};
  if (command?.[0] === 'gpu-operator') return true;
  return (
    typeof image === 'string' &&
    (image.includes('nvidia/gpu-operator') || (name === 'gpu-operator' && !image.includes('rocm/')))
  );
}

/** Whether an object may hold the GPU Operator's variables. */
export function mayRunOperator({ kind, spec }: KubeObject): boolean {
  if (kind === 'Subscription') return spec?.name === 'gpu-operator' || spec?.name === 'gpu-operator-certified';
  const containers = kind === 'Deployment' ? spec?.template?.spec?.containers : undefined;
  return kind === 'ClusterServiceVersion' || (Array.isArray(containers) && containers.some(isOperatorContainer));
}
