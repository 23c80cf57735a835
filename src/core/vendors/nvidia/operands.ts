import { NodeSuffix } from '../../image/vendor';
import { groupKindOf, KubeObject } from '../../kube/object';
import { isRecord, JsonObject, valueAt } from '../../util/json';
import { CLUSTER_POLICY, DRIVER, GPU_CLUSTER } from './names';

/** One image of a custom resource: the map of `repository`, `image` and `version`, and what the operator does with it. */
export interface OperandSlot {
  /** Below `spec`. */
  readonly path: readonly string[];
  /** The operator's variable that holds the image when the three fields are empty. */
  readonly variable?: string;
  readonly runs: boolean;
  readonly nodeSuffix?: NodeSuffix;
}

export const OS_SUFFIX: NodeSuffix = { shown: '-<os>', on: (system) => `-${system}` };
const KERNEL_SUFFIX: NodeSuffix = { shown: '-<kernel>-<os>' };

export const SUFFIXED_VARIABLES = ['DRIVER_IMAGE', 'VGPU_MANAGER_IMAGE', 'GDS_IMAGE', 'GDRCOPY_IMAGE'];

/** Undefined for an object of another kind. */
export function slotsOf(object: KubeObject): OperandSlot[] | undefined {
  const spec = isRecord(object.spec) ? object.spec : {};
  return SLOTS.get(groupKindOf(object))?.(spec);
}

export function fieldsOf(object: KubeObject, { path }: OperandSlot): JsonObject {
  const fields = valueAt(object.spec, path);
  return isRecord(fields) ? fields : {};
}

export function isUnnamed({ repository, image, version }: JsonObject): boolean {
  return !repository && !image && !version;
}

export function isEnabled(part: JsonObject | undefined, byDefault: boolean): boolean {
  return typeof part?.enabled === 'boolean' ? part.enabled : byDefault;
}

function slot(path: string, variable: string | undefined, runs: boolean, nodeSuffix?: NodeSuffix): OperandSlot {
  return { path: path === '' ? [] : path.split('.'), variable: variable && `${variable}_IMAGE`, runs, nodeSuffix };
}

function clusterPolicySlots(spec: JsonObject): OperandSlot[] {
  const isOn = (part: string, byDefault = false): boolean => isEnabled(spec[part], byDefault);
  const inSandbox = (part: string): boolean => isOn('sandboxWorkloads') && isOn(part);
  // Releases before 26.3 have no mode, and run whichever part is enabled.
  const mode = spec.sandboxWorkloads?.mode;
  // With the NVIDIADriver kind in use, the operator makes neither driver of a ClusterPolicy.
  const ownsDrivers = spec.driver?.useNvidiaDriverCRD !== true;
  const hasDriver = ownsDrivers && isOn('driver', true);
  const hasVgpu = ownsDrivers && inSandbox('vgpuManager');
  return [
    slot('driver', 'DRIVER', hasDriver, spec.driver?.usePrecompiled === true ? KERNEL_SUFFIX : OS_SUFFIX),
    slot('driver.manager', 'DRIVER_MANAGER', hasDriver),
    slot('gds', 'GDS', hasDriver && isOn('gds'), OS_SUFFIX),
    slot('gdrcopy', 'GDRCOPY', hasDriver && isOn('gdrcopy'), OS_SUFFIX),
    slot('toolkit', 'CONTAINER_TOOLKIT', isOn('toolkit', true)),
    slot(
      'devicePlugin',
      'DEVICE_PLUGIN',
      isOn('devicePlugin', true) || (isOn('gfd', true) && Boolean(spec.devicePlugin?.config?.name)),
    ),
    slot('gfd', 'GFD', isOn('gfd', true)),
    slot('migManager', 'MIG_MANAGER', isOn('migManager', true)),
    slot('dcgm', 'DCGM', isOn('dcgm', true)),
    slot('dcgmExporter', 'DCGM_EXPORTER', isOn('dcgmExporter', true)),
    slot('validator', 'VALIDATOR', true),
    slot('nodeStatusExporter', 'VALIDATOR', isOn('nodeStatusExporter')),
    slot('vgpuManager', 'VGPU_MANAGER', hasVgpu, OS_SUFFIX),
    slot('vgpuManager.driverManager', 'DRIVER_MANAGER', hasVgpu),
    slot('vfioManager', 'VFIO_MANAGER', inSandbox('vfioManager')),
    slot('vfioManager.driverManager', 'DRIVER_MANAGER', inSandbox('vfioManager')),
    slot('vgpuDeviceManager', 'VGPU_DEVICE_MANAGER', inSandbox('vgpuDeviceManager')),
    slot('ccManager', 'CC_MANAGER', inSandbox('ccManager') && mode !== 'kubevirt'),
    slot('kataManager', 'KATA_MANAGER', inSandbox('kataManager')),
    slot('sandboxDevicePlugin', 'SANDBOX_DEVICE_PLUGIN', inSandbox('sandboxDevicePlugin') && mode !== 'kata'),
    slot(
      'kataSandboxDevicePlugin',
      'KATA_SANDBOX_DEVICE_PLUGIN',
      inSandbox('kataSandboxDevicePlugin') && mode === 'kata',
    ),
    // Up to 25.10, the exporter starts this on OpenShift. Nothing in the resource shows the platform or the release.
    ...(isRecord(spec.operator?.initContainer) && !isUnnamed(spec.operator.initContainer)
      ? [slot('operator.initContainer', 'CUDA_BASE', isOn('dcgmExporter', true))]
      : []),
  ];
}

function driverSlots(spec: JsonObject): OperandSlot[] {
  return [
    slot('', undefined, true, spec.usePrecompiled === true ? KERNEL_SUFFIX : OS_SUFFIX),
    slot('manager', 'DRIVER_MANAGER', true),
    slot('gds', undefined, isEnabled(spec.gds, false), OS_SUFFIX),
    slot('gdrcopy', undefined, isEnabled(spec.gdrcopy, false), OS_SUFFIX),
  ];
}

function gpuClusterSlots(spec: JsonObject): OperandSlot[] {
  return [
    slot('draDriver', 'DRA_DRIVER', true),
    slot('dcgm', 'DCGM', isRecord(spec.dcgm) && isEnabled(spec.dcgm, true)),
    slot('dcgmExporter', 'DCGM_EXPORTER', isRecord(spec.dcgmExporter) && isEnabled(spec.dcgmExporter, true)),
    // The kind has no such field, so the variable always holds.
    slot('validator', 'VALIDATOR', true),
  ];
}

const SLOTS = new Map<string, (spec: JsonObject) => OperandSlot[]>([
  [CLUSTER_POLICY, clusterPolicySlots],
  [DRIVER, driverSlots],
  [GPU_CLUSTER, gpuClusterSlots],
  // The Network Operator's other images are plain splits, which the search finds by itself.
  ['NicClusterPolicy.mellanox.com', () => [slot('ofedDriver', undefined, true, { shown: '-<os>-<arch>' })]],
]);
