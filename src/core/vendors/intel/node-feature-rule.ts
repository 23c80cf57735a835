import { KubeObject } from '../../kube/object';
import { deepCopy, JsonObject } from '../../util/json';
import { Device, DeviceName } from './devices';
import { Release, rowsOf, Span } from './releases';

interface Row<T> extends Span {
  readonly items: readonly T[];
}

/** How Node Feature Discovery tells that a node has a device. */
interface Detection {
  /** The end of the label, where that is not the device's name. */
  readonly label?: string;
  readonly pciClasses?: readonly string[];
  readonly pciIds?: readonly Row<string>[];
  readonly allOf?: readonly Row<JsonObject>[];
  readonly anyOf?: readonly Row<JsonObject>[];
  readonly extendedResources?: JsonObject;
}

function present(feature: string, ...names: string[]): JsonObject {
  return { feature, matchExpressions: Object.fromEntries(names.map((name) => [name, { op: 'Exists' }])) };
}

const loaded = (module: string): JsonObject => present('kernel.loadedmodule', module);
const builtIn = (module: string): JsonObject => present('kernel.enabledmodule', module);

const DETECTIONS: Record<DeviceName, Detection> = {
  dlb: { pciClasses: ['0b40'], pciIds: [{ items: ['2710'] }], allOf: [{ items: [loaded('dlb2')] }] },
  dsa: {
    pciClasses: ['0880'],
    pciIds: [{ items: ['0b25'] }, { items: ['11fb', '1212'], since: '0.32.1' }],
    allOf: [{ items: [loaded('idxd')] }],
  },
  fpga: {
    label: 'fpga-arria10',
    pciClasses: ['1200'],
    pciIds: [{ items: ['09c4'] }],
    anyOf: [{ items: [loaded('dfl_pci'), loaded('intel_fpga_pci')] }],
  },
  gpu: {
    pciClasses: ['0300', '0380'],
    allOf: [{ items: [loaded('i915')], until: '0.29.0' }],
    anyOf: [{ items: [loaded('i915'), builtIn('i915'), loaded('xe'), builtIn('xe')], since: '0.30.0' }],
  },
  iaa: {
    pciClasses: ['0880'],
    pciIds: [{ items: ['0cfe'] }, { items: ['1216'], since: '0.32.1' }],
    allOf: [{ items: [loaded('idxd')] }],
  },
  qat: {
    pciClasses: ['0b40'],
    pciIds: [
      { items: ['37c8', '4940', '4942', '4944'] },
      { items: ['4946'], since: '0.30.0' },
      { items: ['4948'], since: '0.34.1' },
    ],
    allOf: [{ items: [loaded('intel_qat')] }],
    anyOf: [{ items: [loaded('vfio_pci'), builtIn('vfio-pci')], since: '0.29.0' }],
  },
  sgx: {
    extendedResources: { 'sgx.intel.com/epc': '@cpu.security.sgx.epc' },
    allOf: [
      { items: [present('cpu.cpuid', 'SGX', 'SGXLC')] },
      { items: [{ feature: 'cpu.security', matchExpressions: { 'sgx.enabled': { op: 'IsTrue' } } }] },
      { items: [present('kernel.config', 'X86_SGX')] },
    ],
  },
  npu: {
    pciClasses: ['1200'],
    pciIds: [{ items: ['7e4c', '643e', 'ad1d', '7d1d'] }, { items: ['b03e', 'fd3e', 'd71d'], since: '0.35.0' }],
    anyOf: [{ items: [loaded('intel_vpu'), builtIn('intel_vpu')] }],
  },
};

/** The rule that has Node Feature Discovery label the nodes that hold these devices. */
export function nodeFeatureRuleOf(devices: readonly Device[], release: Release): KubeObject {
  const rules = Object.entries(DETECTIONS)
    .filter(([name]) => devices.some((device) => device.name === name))
    .map(([name, detection]) => ruleOf(detection.label ?? name, detection, release));
  return deepCopy({
    apiVersion: 'nfd.k8s-sigs.io/v1alpha1',
    kind: 'NodeFeatureRule',
    metadata: { name: 'intel-dp-devices' },
    spec: { rules },
  });
}

function ruleOf(label: string, detection: Detection, release: Release): JsonObject {
  const { pciClasses, pciIds, allOf, anyOf, extendedResources } = detection;
  const itemsOf = <T>(rows: readonly Row<T>[] = []): T[] => rowsOf(rows, release).flatMap(({ items }) => items);
  const among = (value: readonly string[]): JsonObject => ({ op: 'In', value });
  const pci = pciClasses && {
    feature: 'pci.device',
    matchExpressions: { vendor: among(['8086']), class: among(pciClasses), device: pciIds && among(itemsOf(pciIds)) },
  };
  const alternatives = itemsOf(anyOf).map((feature) => ({ matchFeatures: [feature] }));
  return {
    name: `intel.${label}`,
    labels: { [`intel.feature.node.kubernetes.io/${label}`]: 'true' },
    extendedResources,
    matchFeatures: [...(pci ? [pci] : []), ...itemsOf(allOf)],
    matchAny: alternatives.length > 0 ? alternatives : undefined,
  };
}
