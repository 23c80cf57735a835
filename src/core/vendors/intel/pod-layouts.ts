import { fieldVariable } from '../../kube/pods';
import { JsonObject } from '../../util/json';
import { DeviceName } from './devices';
import { GPU_MANAGER_ACCOUNT } from './names';
import { has, Release, Span, Trait } from './releases';

/** A volume and where a container sees it. */
export interface Mount extends Span {
  readonly name: string;
  readonly path: string;
  readonly readOnly?: boolean;
  /** The volume, without its name. */
  readonly source: JsonObject;
  /** Mounted in the init container, though listed among the plugin's volumes. */
  readonly forInit?: boolean;
}

export interface InitLayout {
  readonly name: string;
  readonly env?: readonly JsonObject[];
  readonly mounts: readonly Mount[];
  readonly securityContext: JsonObject;
}

/** What sets one plugin's pod apart from the others'. */
export interface PodLayout {
  readonly env: readonly JsonObject[];
  readonly mounts: readonly Mount[];
  /** Listed after the volumes of the init container. */
  readonly lastMounts?: readonly Mount[];
  /** Requests, then limits. */
  readonly cpu: readonly [string, string];
  readonly memory: readonly [string, string];
  readonly hasSeLinuxType: boolean;
  readonly container?: JsonObject;
  readonly pod?: JsonObject;
  /** Used when the spec has an init image. */
  readonly init?: InitLayout;
}

const CREATED = 'DirectoryOrCreate';
const NFD_FOLDER = '/etc/kubernetes/node-feature-discovery';
const NO_TOKEN = { automountServiceAccountToken: false };
const TERMINATION_LOG = { terminationMessagePath: '/tmp/termination-log' };
const NODE_NAME = fieldVariable('NODE_NAME', 'spec.nodeName');
const KUBELET_SOCKETS = host('kubeletsockets', '/var/lib/kubelet/device-plugins');
const INIT_SE_LINUX = { seLinuxOptions: { type: 'container_device_plugin_init_t' } };

/** The PCI ids of the physical functions that QAT's init container enables. The operator knows none for 6xxxvf. */
const QAT_PCI_IDS: Record<string, string> = {
  dh895xccvf: '0434 0435',
  c6xxvf: '37c8',
  c3xxxvf: '19e2',
  d15xxvf: '6f54',
  '4xxxvf': '4940 4942 4944',
  '420xxvf': '4946',
  c4xxxvf: '18a0',
};

function host(name: string, path: string, type?: string): Mount {
  return { name, path, source: { hostPath: { path, type } } };
}

function readOnly(name: string, path: string, type?: string): Mount {
  return { ...host(name, path, type), readOnly: true };
}

function configMounts(device: DeviceName, path: string, name: string | undefined, defaultMode?: number): Mount[] {
  return name ? [{ name: `intel-${device}-config-volume`, path, source: { configMap: { name, defaultMode } } }] : [];
}

function when(release: Release, trait: Trait, fields: JsonObject): JsonObject {
  return has(release, trait) ? fields : {};
}

function gpu({ resourceManager }: JsonObject, release: Release): PodLayout {
  const managerMounts: Mount[] = [
    host('podresources', '/var/lib/kubelet/pod-resources', 'Directory'),
    { ...host('kubeletcrt', '/var/lib/kubelet/pki/kubelet.crt', 'FileOrCreate'), until: '0.27.1' },
    { ...readOnly('kubeletcrt', '/var/lib/kubelet/pki/kubelet.crt', 'FileOrCreate'), since: '0.28.0' },
    { ...host('nfd-features', `${NFD_FOLDER}/features.d/`, 'Directory'), since: '0.28.0' },
    { ...readOnly('sysfsdevices', '/sys/devices', 'Directory'), since: '0.28.0' },
  ];
  return {
    env: [NODE_NAME, fieldVariable('HOST_IP', 'status.hostIP')],
    mounts: [
      readOnly('devfs', '/dev/dri'),
      { ...readOnly('sysfs', '/sys/class/drm'), until: '0.27.1' },
      { ...readOnly('sysfsdrm', '/sys/class/drm'), since: '0.28.0' },
      KUBELET_SOCKETS,
      { ...host('cdipath', '/var/run/cdi', CREATED), since: '0.31.1' },
    ],
    lastMounts: resourceManager ? managerMounts : [],
    cpu: ['40m', '100m'],
    memory: ['45Mi', '90Mi'],
    hasSeLinuxType: true,
    pod: when(release, 'gpuResourceManager', { serviceAccountName: resourceManager ? GPU_MANAGER_ACCOUNT : 'default' }),
    init: {
      name: 'intel-gpu-initcontainer',
      mounts: [
        { ...host('nfd-features', `${NFD_FOLDER}/source.d/`, CREATED), until: '0.27.1' },
        { ...host('nfd-sources', `${NFD_FOLDER}/source.d/`, CREATED), since: '0.28.0' },
      ],
      securityContext: INIT_SE_LINUX,
    },
  };
}

function qat({ kernelVfDrivers = [], provisioningConfig }: JsonObject): PodLayout {
  const ids = (kernelVfDrivers as string[]).map((driver) => QAT_PCI_IDS[driver] ?? '').join(' ');
  return {
    env: [NODE_NAME],
    mounts: [
      readOnly('devdir', '/dev/vfio'),
      readOnly('debugfsdir', '/sys/kernel/debug'),
      host('pcidir', '/sys/bus/pci'),
      KUBELET_SOCKETS,
    ],
    cpu: ['70m', '140m'],
    memory: ['15Mi', '30Mi'],
    hasSeLinuxType: true,
    pod: NO_TOKEN,
    init: {
      name: 'intel-qat-initcontainer',
      env: [{ name: 'ENABLED_QAT_PF_PCIIDS', value: ids || undefined }, NODE_NAME],
      mounts: [host('sysfs', '/sys', CREATED), ...configMounts('qat', '/qat-init/conf', provisioningConfig, 0o440)],
      securityContext: { privileged: true, ...INIT_SE_LINUX },
    },
  };
}

function sgx(): PodLayout {
  return {
    env: [],
    mounts: [
      KUBELET_SOCKETS,
      readOnly('sgx-enclave', '/dev/sgx_enclave', 'CharDevice'),
      readOnly('sgx-provision', '/dev/sgx_provision', 'CharDevice'),
      { ...host('cdipath', '/var/run/cdi', CREATED), since: '0.34.1' },
    ],
    cpu: ['40m', '100m'],
    memory: ['15Mi', '30Mi'],
    hasSeLinuxType: true,
    pod: NO_TOKEN,
    init: {
      name: 'intel-sgx-initcontainer',
      mounts: [host('nfd-features', `${NFD_FOLDER}/source.d/`, CREATED)],
      securityContext: INIT_SE_LINUX,
    },
  };
}

/** DSA and IAA run on the same kernel driver, and share an init image. `driver` is set where the release has it. */
function idxdInit(device: DeviceName, name: string, spec: JsonObject, release: Release): InitLayout {
  const { driver, provisioningConfig } = spec;
  return {
    name,
    env: [
      NODE_NAME,
      { name: 'DEVICE_TYPE', value: device },
      ...(driver ? [{ name: 'DSA_DRIVER', value: driver }] : []),
    ],
    mounts: [
      host('sys-bus-dsa', '/sys/bus/dsa'),
      ...(driver ? [host('sys-bus-pci', '/sys/bus/pci')] : []),
      host('sys-devices', '/sys/devices'),
      { name: 'scratch', path: '/idxd-init/scratch', source: { emptyDir: {} } },
      ...configMounts(device, '/idxd-init/conf', provisioningConfig),
    ],
    securityContext: { privileged: true, ...when(release, 'idxdSeLinux', INIT_SE_LINUX) },
  };
}

function dsa(spec: JsonObject, release: Release): PodLayout {
  return {
    env: [NODE_NAME],
    mounts: [
      { ...readOnly('devfs', spec.driver === 'vfio-pci' ? '/dev/vfio' : '/dev/dsa'), path: '/dev/dsa' },
      readOnly('chardevs', '/dev/char'),
      readOnly('sysfs', '/sys/bus/dsa'),
      KUBELET_SOCKETS,
    ],
    cpu: ['50m', '100m'],
    memory: ['25Mi', '50Mi'],
    hasSeLinuxType: has(release, 'idxdSeLinux'),
    pod: NO_TOKEN,
    init: idxdInit('dsa', 'intel-idxd-config-initcontainer', spec, release),
  };
}

function iaa(spec: JsonObject, release: Release): PodLayout {
  return {
    env: [NODE_NAME],
    mounts: [
      readOnly('devfs', '/dev/iax'),
      readOnly('chardevs', '/dev/char'),
      readOnly('sysfs', '/sys/bus/dsa/devices'),
      KUBELET_SOCKETS,
    ],
    cpu: ['60m', '120m'],
    memory: ['25Mi', '50Mi'],
    hasSeLinuxType: has(release, 'idxdSeLinux'),
    pod: NO_TOKEN,
    init: idxdInit('iaa', 'intel-iaa-initcontainer', spec, release),
  };
}

function dlb(): PodLayout {
  return {
    env: [NODE_NAME],
    mounts: [readOnly('devfs', '/dev'), readOnly('sysfs', '/sys/class/dlb2'), KUBELET_SOCKETS],
    cpu: ['40m', '100m'],
    memory: ['15Mi', '30Mi'],
    hasSeLinuxType: false,
    container: TERMINATION_LOG,
    pod: NO_TOKEN,
    init: {
      name: 'enable-vfs',
      mounts: [
        host('sysfs-devices', '/sys/devices', CREATED),
        host('sysfs-driver-dlb2', '/sys/bus/pci/drivers/dlb2', CREATED),
      ],
      securityContext: { privileged: true },
    },
  };
}

function fpga(_spec: JsonObject, release: Release): PodLayout {
  return {
    env: [NODE_NAME],
    mounts: [
      readOnly('devfs', '/dev'),
      readOnly('sysfs', '/sys/class'),
      KUBELET_SOCKETS,
      { ...host('intel-fpga-sw', '/opt/intel/fpga-sw', CREATED), forInit: true },
      { ...host('oci-hooks-config', '/etc/containers/oci/hooks.d', CREATED), forInit: true, until: '0.30.0' },
      { ...host('cdidir', '/var/run/cdi', CREATED), since: '0.31.1' },
    ],
    cpu: ['80m', '160m'],
    memory: ['30Mi', '60Mi'],
    hasSeLinuxType: has(release, 'pluginHardening'),
    container: TERMINATION_LOG,
    init: { name: 'intel-fpga-initcontainer', mounts: [], securityContext: { allowPrivilegeEscalation: false } },
  };
}

function npu(): PodLayout {
  return {
    env: [NODE_NAME],
    mounts: [readOnly('devfs', '/dev/accel'), readOnly('sysfsaccel', '/sys/class/accel'), KUBELET_SOCKETS],
    cpu: ['40m', '100m'],
    memory: ['45Mi', '90Mi'],
    hasSeLinuxType: true,
  };
}

export const POD_LAYOUTS: Record<DeviceName, (spec: JsonObject, release: Release) => PodLayout> = {
  dlb,
  dsa,
  fpga,
  gpu,
  iaa,
  npu,
  qat,
  sgx,
};
