import { Span } from './releases';

/** One value of an enum, and the releases that take it. */
interface Choice extends Span {
  readonly value: string;
}

/** A field of a plugin's spec. The CRDs, the checks of props and the plugin's arguments all come from these. */
export interface Field extends Span {
  readonly name: string;
  /** `idList` is one comma-joined string in the resource, and a list in the props. */
  readonly type: 'string' | 'boolean' | 'integer' | 'choiceList' | 'idList' | 'labels' | 'tolerations';
  readonly description: string;
  readonly minimum?: number;
  readonly choices?: readonly Choice[];
  /** The plugin's flag. One that ends in `=` makes a single argument with its value. */
  readonly flag?: string;
  /** What the operator passes when the field is unset. Without one, it leaves the flag out. */
  readonly fallback?: string;
  /** Whether the CRD holds `fallback` as its default. */
  readonly defaultedByCrd?: boolean;
  /** A boolean field without which the operator ignores this one. */
  readonly onlyWith?: string;
}

function oneOf(...choices: (string | Choice)[]): Choice[] {
  return choices.map((choice) => (typeof choice === 'string' ? { value: choice } : choice));
}

function count(name: string, flag: string, fallback: string, description: string): Field {
  return { name, type: 'integer', minimum: 1, flag, fallback, description };
}

function sharedDevNum(what: string): Field {
  return count('sharedDevNum', '-shared-dev-num', '1', `How many containers may use one ${what} at a time.`);
}

const PROVISIONING_CONFIG: Field = {
  name: 'provisioningConfig',
  type: 'string',
  description: 'The ConfigMap from which the init container sets the devices up.',
};

export const INIT_IMAGE_FIELD: Field = {
  name: 'initImage',
  type: 'string',
  description: 'The image of the init container, which prepares each node.',
};

export const TOLERATIONS_FIELD: Field = {
  name: 'tolerations',
  type: 'tolerations',
  since: '0.30.0',
  description: 'The taints that the pods put up with.',
};

export const COMMON_FIELDS: readonly Field[] = [
  { name: 'image', type: 'string', description: 'The image of the plugin.' },
  {
    name: 'logLevel',
    type: 'integer',
    minimum: 0,
    flag: '-v',
    fallback: '0',
    description: 'How much the plugin logs.',
  },
  { name: 'nodeSelector', type: 'labels', description: 'The labels of the nodes to run on.' },
  TOLERATIONS_FIELD,
];

// Each list below is in the order of the plugin's arguments.

export const GPU_FIELDS: readonly Field[] = [
  {
    name: 'enableMonitoring',
    type: 'boolean',
    flag: '-enable-monitoring',
    description: 'Advertises a resource that gives one pod all the GPUs of a node, to monitor them.',
  },
  {
    name: 'monitoringMode',
    type: 'string',
    since: '0.36.0',
    choices: oneOf('split', 'single'),
    flag: '-monitoring-mode=',
    onlyWith: 'enableMonitoring',
    description: 'Whether there is one monitoring resource, or one for each kernel driver.',
  },
  sharedDevNum('GPU'),
  {
    name: 'resourceManager',
    type: 'boolean',
    until: '0.32.1',
    flag: '-resource-manager',
    description: 'Hands out fractions of GPUs, as GPU Aware Scheduling assigns them.',
  },
  {
    name: 'preferredAllocationPolicy',
    type: 'string',
    choices: oneOf('balanced', 'packed', 'none'),
    flag: '-allocation-policy',
    fallback: 'none',
    description: 'Which shared GPU the next container gets.',
  },
  {
    name: 'allowIDs',
    type: 'idList',
    since: '0.34.1',
    flag: '-allow-ids',
    description: 'The only PCI device ids to advertise, joined by commas.',
  },
  {
    name: 'denyIDs',
    type: 'idList',
    since: '0.34.1',
    flag: '-deny-ids',
    description: 'PCI device ids not to advertise, joined by commas.',
  },
  {
    name: 'bypathMode',
    type: 'string',
    since: '0.34.1',
    choices: oneOf('none', 'single', 'all'),
    flag: '-bypath',
    description: 'Which links in /dev/dri/by-path a container sees.',
  },
];

export const QAT_FIELDS: readonly Field[] = [
  {
    name: 'dpdkDriver',
    type: 'string',
    choices: oneOf('igb_uio', 'vfio-pci'),
    flag: '-dpdk-driver',
    fallback: 'vfio-pci',
    description: 'The driver that virtual functions are bound to.',
  },
  {
    name: 'kernelVfDrivers',
    type: 'choiceList',
    choices: oneOf(
      ...['dh895xccvf', 'c6xxvf', 'c3xxxvf', 'd15xxvf', '4xxxvf'],
      { value: '420xxvf', since: '0.30.0' },
      'c4xxxvf',
      { value: '6xxxvf', since: '0.34.1' },
    ),
    flag: '-kernel-vf-drivers',
    fallback: 'c6xxvf,4xxxvf',
    description: 'The device families to serve, by the name of their virtual function driver.',
  },
  count('maxNumDevices', '-max-num-devices', '32', 'The most virtual functions that a node advertises.'),
  {
    name: 'preferredAllocationPolicy',
    type: 'string',
    choices: oneOf('balanced', 'packed'),
    flag: '-allocation-policy',
    description: 'Whether virtual functions are taken from all devices in turn, or from one device first.',
  },
  PROVISIONING_CONFIG,
];

export const SGX_FIELDS: readonly Field[] = [
  count('enclaveLimit', '-enclave-limit', '1', 'How many containers on a node may use the enclave device.'),
  count('provisionLimit', '-provision-limit', '1', 'How many containers on a node may use the provision device.'),
  {
    name: 'dcapInfraResources',
    type: 'boolean',
    since: '0.34.1',
    flag: '-dcap-infra-resources',
    description: 'Also advertises the resources qe and registration. Intel has deprecated it.',
  },
];

export const DSA_FIELDS: readonly Field[] = [
  {
    name: 'driver',
    type: 'string',
    since: '0.35.0',
    choices: oneOf('idxd', 'vfio-pci'),
    flag: '-driver',
    fallback: 'idxd',
    defaultedByCrd: true,
    description: 'The kernel driver that the devices are bound to.',
  },
  sharedDevNum('shared work queue'),
  PROVISIONING_CONFIG,
];

export const IAA_FIELDS: readonly Field[] = [sharedDevNum('shared work queue'), PROVISIONING_CONFIG];

export const FPGA_FIELDS: readonly Field[] = [
  {
    name: 'mode',
    type: 'string',
    choices: oneOf('af', 'region', 'regiondevel'),
    flag: '-mode',
    fallback: 'af',
    description: 'Whether nodes advertise programmed functions, or regions to program.',
  },
];

export const NPU_FIELDS: readonly Field[] = [sharedDevNum('NPU')];
