import * as fields from './fields';
import { has, Release, rowsOf, Span } from './releases';

export const API_GROUP = 'deviceplugin.intel.com';
export const API_VERSION = `${API_GROUP}/v1`;
export const DEFAULT_NODE_SELECTOR: Readonly<Record<string, string>> = { 'kubernetes.io/arch': 'amd64' };

export type DeviceName = 'dlb' | 'dsa' | 'fpga' | 'gpu' | 'iaa' | 'npu' | 'qat' | 'sgx';

export interface Device extends Span {
  /** As `--devices` takes it. */
  readonly name: DeviceName;
  readonly kind: string;
  /** What the letters stand for. */
  readonly title: string;
  readonly ownFields: readonly fields.Field[];
  /** The name under which Intel builds the init image. */
  readonly initImage?: string;
  /** The name that the webhook demands instead, in releases with that defect. */
  readonly defectiveInitImage?: string;
  readonly initImageUnchecked?: boolean;
  readonly alwaysHasInit?: boolean;
  /** Whether the operator lays its default node selector over that of the resource. */
  readonly keepsDefaultSelector?: boolean;
}

const IDXD_INIT_IMAGE = 'intel-idxd-config-initcontainer';

export const DEVICES: readonly Device[] = [
  {
    name: 'dlb',
    kind: 'DlbDevicePlugin',
    title: 'Dynamic Load Balancer',
    ownFields: [],
    initImage: 'intel-dlb-initcontainer',
    defectiveInitImage: 'intel-dlb-initimage',
  },
  {
    name: 'dsa',
    kind: 'DsaDevicePlugin',
    title: 'Data Streaming Accelerator',
    ownFields: fields.DSA_FIELDS,
    initImage: IDXD_INIT_IMAGE,
  },
  {
    name: 'fpga',
    kind: 'FpgaDevicePlugin',
    title: 'FPGA',
    ownFields: fields.FPGA_FIELDS,
    initImage: 'intel-fpga-initcontainer',
    defectiveInitImage: 'intel-fpga-initimage',
    alwaysHasInit: true,
  },
  {
    name: 'gpu',
    kind: 'GpuDevicePlugin',
    title: 'GPU',
    ownFields: fields.GPU_FIELDS,
    initImage: 'intel-gpu-initcontainer',
    initImageUnchecked: true,
  },
  {
    name: 'iaa',
    kind: 'IaaDevicePlugin',
    title: 'In-Memory Analytics Accelerator',
    ownFields: fields.IAA_FIELDS,
    keepsDefaultSelector: true,
    initImage: IDXD_INIT_IMAGE,
  },
  { name: 'npu', kind: 'NpuDevicePlugin', title: 'NPU', ownFields: fields.NPU_FIELDS, since: '0.34.1' },
  {
    name: 'qat',
    kind: 'QatDevicePlugin',
    title: 'QuickAssist',
    ownFields: fields.QAT_FIELDS,
    initImage: 'intel-qat-initcontainer',
  },
  {
    name: 'sgx',
    kind: 'SgxDevicePlugin',
    title: 'Software Guard Extensions',
    ownFields: fields.SGX_FIELDS,
    initImage: 'intel-sgx-initcontainer',
  },
];

export function deviceNamed(name: unknown): Device | undefined {
  return DEVICES.find((device) => device.name === name);
}

export function devicesOf(release: Release): Device[] {
  return rowsOf(DEVICES, release);
}

/** The name of the plugin's image and container, and its `app` label. */
export function pluginName({ name }: Device): string {
  return `intel-${name}-plugin`;
}

export function pluralOf({ kind }: Device): string {
  return `${kind.toLowerCase()}s`;
}

/** The fields that the kind has in any release. */
export function allFieldsOf(device: Device): fields.Field[] {
  return [...fields.COMMON_FIELDS, ...(device.initImage ? [fields.INIT_IMAGE_FIELD] : []), ...device.ownFields];
}

export function fieldsOf(device: Device, release: Release): fields.Field[] {
  return rowsOf(allFieldsOf(device), release);
}

/** A field of a custom resource that holds an image. */
export interface ImageSlot {
  readonly field: 'image' | 'initImage';
  /** The name under which Intel builds the image. */
  readonly builtName: string;
  /** The name that the webhook expects. */
  readonly demandedName: string;
  readonly isChecked: boolean;
  /** Whether the webhook fills the field in when it is empty. */
  readonly isDefaulted: boolean;
  /** Whether the pod cannot do without it. */
  readonly isRequired: boolean;
}

export function imageSlotsOf(device: Device, release: Release): ImageSlot[] {
  const name = pluginName(device);
  const slots: ImageSlot[] = [
    { field: 'image', builtName: name, demandedName: name, isChecked: true, isDefaulted: true, isRequired: true },
  ];
  if (device.initImage) {
    const defectiveName = has(release, 'initImageDefect') ? device.defectiveInitImage : undefined;
    const isRequired = device.alwaysHasInit ?? false;
    slots.push({
      field: 'initImage',
      builtName: device.initImage,
      demandedName: defectiveName ?? device.initImage,
      isChecked: !device.initImageUnchecked,
      isDefaulted: isRequired && !defectiveName,
      isRequired,
    });
  }
  return slots;
}

/** Intel's own image for a slot. */
export function publishedImage({ builtName }: ImageSlot, version: string): string {
  return `intel/${builtName}:${version}`;
}
