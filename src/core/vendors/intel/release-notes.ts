import { DeviceName } from './devices';
import { KnownVersion } from './releases';

export interface ReleaseNote {
  readonly text: string;
  /** The devices that it is about; all, when absent. */
  readonly devices?: readonly DeviceName[];
  /** Whether it also concerns a plugin that runs with no operator. */
  readonly ofPlugin?: boolean;
}

/** What changes on reaching each release from the one before. */
export const RELEASE_NOTES: Record<KnownVersion, readonly ReleaseNote[]> = {
  '0.27.1': [],
  '0.28.0': [
    {
      text: "The operator's *_SHA variables now replace the images of plugins, and are written back into each resource.",
    },
  ],
  '0.29.0': [
    {
      text: 'A kind may now have several resources. A new DaemonSet is named intel-<device>-plugin-<resource>; an existing one keeps its name.',
    },
    { text: 'resourceManager must be the same on every GPU plugin.', devices: ['gpu'] },
  ],
  '0.30.0': [
    {
      text: "The operator's selector gains the label manager. A selector cannot be changed, so its Deployment must be made again.",
    },
    { text: 'Plugins take tolerations.' },
    { text: 'GPUs on the xe driver are advertised, as gpu.intel.com/xe.', devices: ['gpu'], ofPlugin: true },
    { text: 'The QAT field kernelVfDrivers takes 420xxvf.', devices: ['qat'], ofPlugin: true },
  ],
  '0.31.1': [
    { text: 'New plugin pods have CPU and memory requests and limits.', ofPlugin: true },
    { text: '*_SHA variables now also replace an image that is already a digest.' },
    {
      text: 'The FPGA plugin writes CDI files under /var/run/cdi, and installs no OCI hook.',
      devices: ['fpga'],
      ofPlugin: true,
    },
  ],
  '0.32.1': [
    {
      text: "The operator's objects are renamed from inteldeviceplugins-* to intel-deviceplugins-*. Remove the old ones, or the old operator and its webhooks stay beside the new.",
    },
    { text: 'The operator serves its metrics itself, with no kube-rbac-proxy sidecar.' },
    { text: "A QAT resource's annotations no longer reach its pods.", devices: ['qat'] },
    {
      text: 'The webhook demands DLB and FPGA init images named *-initimage, which Intel does not build, and FPGA has no default init image. A resource with the old name can no longer be edited.',
      devices: ['dlb', 'fpga'],
    },
  ],
  '0.34.1': [
    {
      text: 'The GPU field resourceManager is removed, and with it fractional GPUs through GPU Aware Scheduling.',
      devices: ['gpu'],
      ofPlugin: true,
    },
    {
      text: 'New: the NPU plugin; allowIDs, denyIDs and bypathMode for GPU; dcapInfraResources for SGX; 6xxxvf for QAT.',
    },
    { text: 'DEVICEPLUGIN_SECRET gives the pods of new DaemonSets a pull secret.' },
  ],
  '0.35.0': [
    { text: 'The GPU policies packed and balanced are now refused when sharedDevNum is unset.', devices: ['gpu'] },
    {
      text: 'The DSA field driver is new. Its default, idxd, is passed as an argument.',
      devices: ['dsa'],
      ofPlugin: true,
    },
  ],
  '0.36.0': [
    {
      text: 'The GPU monitoring resources gpu.intel.com/i915_monitoring and gpu.intel.com/xe_monitoring are renamed to gpu.intel.com/monitoring. Pods that request an old name stay Pending: change them, or set monitoringMode to split.',
      devices: ['gpu'],
      ofPlugin: true,
    },
  ],
};
