/** A kind of device that Intel has a plugin for. */
export enum IntelDevice {
  /** Dynamic Load Balancer. */
  DLB = 'dlb',
  /** Data Streaming Accelerator. */
  DSA = 'dsa',
  /** Arria 10 FPGA. */
  FPGA = 'fpga',
  /** Integrated or discrete GPU. */
  GPU = 'gpu',
  /** In-Memory Analytics Accelerator. */
  IAA = 'iaa',
  /** Neural processing unit. From release 0.34.1. */
  NPU = 'npu',
  /** QuickAssist Technology. */
  QAT = 'qat',
  /** Software Guard Extensions. */
  SGX = 'sgx',
}

/** Which shared GPU the next container gets. */
export enum IntelGpuAllocationPolicy {
  /** The one with the fewest containers. */
  BALANCED = 'balanced',
  /** The same one, until it is full. */
  PACKED = 'packed',
  /** The first that the kubelet offers. */
  NONE = 'none',
}

/** The resources that monitoring pods request. */
export enum IntelGpuMonitoringMode {
  /** `gpu.intel.com/monitoring`. */
  SINGLE = 'single',
  /** `gpu.intel.com/i915_monitoring` and `gpu.intel.com/xe_monitoring`, as before release 0.36.0. */
  SPLIT = 'split',
}

/** Which links in `/dev/dri/by-path` a container sees. */
export enum IntelGpuBypathMode {
  /** No links. */
  NONE = 'none',
  /** Those of its own GPUs. */
  SINGLE = 'single',
  /** The whole folder. */
  ALL = 'all',
}

/** Where the next QAT virtual function comes from. */
export enum IntelQatAllocationPolicy {
  /** Each device in turn. */
  BALANCED = 'balanced',
  /** The same device, until it has none left. */
  PACKED = 'packed',
}

/** The driver that QAT virtual functions are bound to. */
export enum IntelQatDpdkDriver {
  /** DPDK's own userspace I/O module. */
  IGB_UIO = 'igb_uio',
  /** The kernel's VFIO driver. */
  VFIO_PCI = 'vfio-pci',
}

/** A family of QAT devices, by the name of its virtual function driver. */
export enum IntelQatKernelVfDriver {
  /** `dh895xccvf`. */
  VF_DH895XCC = 'dh895xccvf',
  /** `c6xxvf`. */
  VF_C6XX = 'c6xxvf',
  /** `c3xxxvf`. */
  VF_C3XXX = 'c3xxxvf',
  /** `d15xxvf`. */
  VF_D15XX = 'd15xxvf',
  /** `4xxxvf`. */
  VF_4XXX = '4xxxvf',
  /** `420xxvf`. From release 0.30.0. */
  VF_420XX = '420xxvf',
  /** `c4xxxvf`. */
  VF_C4XXX = 'c4xxxvf',
  /** `6xxxvf`. From release 0.34.1. */
  VF_6XXX = '6xxxvf',
}

/** The kernel driver that DSA devices are bound to. */
export enum IntelDsaDriver {
  /** Pods request work queues. */
  IDXD = 'idxd',
  /** Pods request whole devices, as `dsa.intel.com/vfio`. */
  VFIO_PCI = 'vfio-pci',
}

/** What the FPGA plugin advertises. */
export enum IntelFpgaMode {
  /** Functions that are already programmed. */
  AF = 'af',
  /** Regions, which are programmed as a container starts. */
  REGION = 'region',
  /** Regions that the container programs itself. */
  REGIONDEVEL = 'regiondevel',
}
