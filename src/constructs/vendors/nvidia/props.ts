import type { k8s } from 'cdk8s-plus-27';
import { NodeTarget } from '../../app/node-target';

/** How the plugin offers GPUs that are split by Multi-Instance GPU (MIG). */
export enum NvidiaMigStrategy {
  /** Whole GPUs alone. */
  NONE = 'none',
  /** All instances of a node are alike, and each is an `nvidia.com/gpu`. */
  SINGLE = 'single',
  /** Each profile is a resource of its own, such as `nvidia.com/mig-1g.10gb`. */
  MIXED = 'mixed',
}

/** How the plugin tells the container runtime which devices a container gets. */
export enum NvidiaDeviceListStrategy {
  /** In the variable `NVIDIA_VISIBLE_DEVICES`. */
  ENVVAR = 'envvar',
  /** As volume mounts. */
  VOLUME_MOUNTS = 'volume-mounts',
  /** By the Container Device Interface (CDI), in annotations. */
  CDI_ANNOTATIONS = 'cdi-annotations',
  /** By CDI, in the runtime interface's own field. */
  CDI_CRI = 'cdi-cri',
}

/** How the plugin names a device to the runtime. */
export enum NvidiaDeviceIdStrategy {
  /** By its UUID. */
  UUID = 'uuid',
  /** By its position on the node. */
  INDEX = 'index',
}

/** How the plugin finds devices. */
export enum NvidiaDeviceDiscoveryStrategy {
  /** By what the node has. */
  AUTO = 'auto',
  /** Through NVIDIA's management library. */
  NVML = 'nvml',
  /** As on a Tegra system. */
  TEGRA = 'tegra',
}

/** One resource that several pods share. */
export interface NvidiaSharedResource {
  /** Such as `nvidia.com/gpu` or `nvidia.com/mig-1g.10gb`. */
  readonly name: string;
  /** How many pods may use each device: 2 or more. */
  readonly replicas: number;
}

/** How devices are shared. Give `replicas` or `resources`. */
export interface NvidiaSharing {
  /**
   * How many pods may use each `nvidia.com/gpu`: 2 or more, and for MPS at most 48.
   *
   * @default - `resources` says it
   */
  readonly replicas?: number;
  /**
   * The resources to share, each with its own count.
   *
   * @default - `nvidia.com/gpu`, by `replicas`
   */
  readonly resources?: NvidiaSharedResource[];
  /**
   * Whether a shared resource is offered as `<name>.shared`.
   *
   * @default false
   */
  readonly renameByDefault?: boolean;
  /**
   * Whether a container that asks for more than one replica fails.
   *
   * @default - false for time-slicing, true for MPS
   */
  readonly failRequestsGreaterThanOne?: boolean;
}

/** One config file of the plugin. With no field set, it offers whole GPUs. */
export interface NvidiaConfig {
  /**
   * Shares each device by turns.
   *
   * @default - no time-slicing
   */
  readonly timeSlicing?: NvidiaSharing;
  /**
   * Shares each GPU through the Multi-Process Service (MPS), which divides its memory.
   *
   * @default - no MPS
   */
  readonly mps?: NvidiaSharing;
  /**
   * The MIG strategy on the nodes that use this file. One that is set for the whole plugin beats it.
   *
   * @default - the plugin's
   */
  readonly migStrategy?: NvidiaMigStrategy;
}

export interface NvidiaDevicePluginConfigProps {
  /** The config files, by name. A node's label `nvidia.com/device-plugin.config` picks one. */
  readonly configs: Record<string, NvidiaConfig>;
  /**
   * The name of the ConfigMap.
   *
   * @default - the id
   */
  readonly name?: string;
  /**
   * Its namespace, which must be that of the operator or plugin that reads it.
   *
   * @default - the chart's, else `gpu-operator`
   */
  readonly namespace?: string;
}

export interface NvidiaDevicePluginProps {
  /** The release, such as `0.20.0`. */
  readonly version: string;
  /**
   * For a release that this library does not know, the known one that it is most like.
   *
   * @default - `version` must be a known release
   */
  readonly basedOn?: string;
  /**
   * The name of the Helm release, from which the objects' names and the selector are made.
   *
   * @default "nvdp"
   */
  readonly releaseName?: string;
  /**
   * The namespace of the objects. It must allow host paths.
   *
   * @default - the chart's, else `nvidia-device-plugin`
   */
  readonly namespace?: string;
  /**
   * Whether to write the namespace too, labelled so that it allows host paths.
   *
   * @default - only when neither `namespace` nor the chart names one
   */
  readonly createNamespace?: boolean;
  /**
   * The nodes to run on, in place of the default affinity.
   *
   * @default - those that Node Feature Discovery or the GPU Operator has labelled as NVIDIA's
   */
  readonly nodes?: NodeTarget;
  /**
   * The image of every container. With neither tag nor digest, it gets the release's tag.
   *
   * @default - `nvcr.io/nvidia/k8s-device-plugin:v<version>`
   */
  readonly image?: string;
  /**
   * The names of the Secrets to pull the image with.
   *
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * The requests and limits of the main containers.
   *
   * @default - none
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * The pods' RuntimeClass. Set it, usually to `nvidia`, unless NVIDIA's runtime is the nodes' default.
   *
   * @default - the nodes' default runtime
   */
  readonly runtimeClassName?: string;
  /**
   * The pods' PriorityClass, or `''` for none.
   *
   * @default "system-node-critical"
   */
  readonly priorityClassName?: string;
  /**
   * How MIG devices are offered, on every node.
   *
   * @default - that of the node's config, else none
   */
  readonly migStrategy?: NvidiaMigStrategy;
  /**
   * How the runtime is told of a container's devices. CDI needs `nvidiaDriverRoot`.
   *
   * @default - in a variable
   */
  readonly deviceListStrategy?: NvidiaDeviceListStrategy[];
  /**
   * How devices are named to the runtime.
   *
   * @default - by UUID
   */
  readonly deviceIdStrategy?: NvidiaDeviceIdStrategy;
  /**
   * How devices are found.
   *
   * @default - by what the node has
   */
  readonly deviceDiscoveryStrategy?: NvidiaDeviceDiscoveryStrategy;
  /**
   * Whether the plugin exits on a node where it cannot start, rather than wait.
   *
   * @default true
   */
  readonly failOnInitError?: boolean;
  /**
   * Whether the plugin passes device nodes to the kubelet, as its CPU manager needs. This makes the plugin privileged.
   *
   * @default false
   */
  readonly compatWithCpuManager?: boolean;
  /**
   * Where the driver is on the host: `/`, or `/run/nvidia/driver` for one that runs in a container.
   *
   * @default - `/`, and it is not mounted
   */
  readonly nvidiaDriverRoot?: string;
  /**
   * Whether containers get the GDRCopy device. It needs 0.18 or later.
   *
   * @default - the release's own default
   */
  readonly gdrcopyEnabled?: boolean;
  /**
   * Whether to run GPU feature discovery, which labels nodes through Node Feature Discovery. That is not installed.
   *
   * @default false
   */
  readonly gfd?: boolean;
  /**
   * The folder on the host through which the plugin and the MPS daemon talk.
   *
   * @default "/run/nvidia/mps"
   */
  readonly mpsRoot?: string;
  /**
   * Shares the devices of every node by turns.
   *
   * @default - no time-slicing
   */
  readonly timeSlicing?: NvidiaSharing;
  /**
   * Shares the GPUs of every node through MPS. It needs `gfd`.
   *
   * @default - no MPS
   */
  readonly mps?: NvidiaSharing;
  /**
   * Config files by name, where nodes differ. A node's label `nvidia.com/device-plugin.config` picks one.
   *
   * @default - one named `default` if `timeSlicing` or `mps` is given, else none
   */
  readonly configs?: Record<string, NvidiaConfig>;
  /**
   * The config of a node without that label.
   *
   * @default - the one named `default`, else the only one
   */
  readonly defaultConfig?: string;
  /**
   * A ConfigMap of your own that holds the config files, in place of `configs`.
   *
   * @default - the construct writes one if it has a config
   */
  readonly configMapName?: string;
}
