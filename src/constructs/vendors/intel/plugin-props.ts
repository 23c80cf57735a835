import type { k8s } from 'cdk8s-plus-27';
import { NodeTarget } from '../../app/node-target';
import {
  IntelDsaDriver,
  IntelFpgaMode,
  IntelGpuAllocationPolicy,
  IntelGpuBypathMode,
  IntelGpuMonitoringMode,
  IntelQatAllocationPolicy,
  IntelQatDpdkDriver,
  IntelQatKernelVfDriver,
} from './enums';
import { IntelOperator } from './operator';

/** What every Intel plugin takes. Give either `operator` or `version`. */
export interface IntelDevicePluginProps {
  /**
   * The operator that runs the plugin. The construct then writes a custom resource.
   *
   * @default - give `version`
   */
  readonly operator?: IntelOperator;

  /**
   * The release to run with no operator. The construct then writes the DaemonSet that the operator would make.
   *
   * @default - give `operator`
   */
  readonly version?: string;

  /**
   * For a `version` that this library does not know: the known release to treat it as.
   *
   * @default - an unknown version is an error that lists the known ones
   */
  readonly basedOn?: string;

  /**
   * With `version`, the namespace of the DaemonSet. It must allow host paths. An operator always uses its own.
   *
   * @default - the chart's, else `inteldeviceplugins-system`, which is then created
   */
  readonly namespace?: string;

  /**
   * With `version`, the Secrets with which the pods pull their images. An operator passes on its own.
   *
   * @default - none
   */
  readonly imagePullSecrets?: string[];

  /**
   * The name of the custom resource. From release 0.29.0 the DaemonSet is `intel-<device>-plugin-<name>`.
   *
   * @default - the construct's id
   */
  readonly name?: string;

  /**
   * The annotations of the custom resource. Up to release 0.31.1, those of a QAT plugin also reach its pods.
   *
   * @default - none
   */
  readonly annotations?: Record<string, string>;

  /**
   * The nodes to run on. Their labels are added to `nodeSelector`, and their taints (from release 0.30.0) tolerated.
   *
   * @default - every amd64 node without a taint
   */
  readonly nodes?: NodeTarget;

  /**
   * The plugin's image. It keeps Intel's name, such as `intel-gpu-plugin`, and has either a digest or a tag no older
   * than the release. The operator's `*_SHA` variable follows it. To mirror or rename images, use an `ImagePolicy`.
   *
   * @default - Intel's image of the release
   */
  readonly image?: string;

  /**
   * How much the plugin logs.
   *
   * @default 0
   */
  readonly logLevel?: number;

  /**
   * The labels of the nodes to run on. Unlike `nodes`, it replaces the default, except on IAA.
   *
   * @default - `kubernetes.io/arch: amd64`
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * The tolerations of the pods, besides those of `nodes`. From release 0.30.0.
   *
   * @default - none
   */
  readonly tolerations?: k8s.Toleration[];
}

/** What every Intel plugin with an init container takes, which is all but the NPU's. */
export interface IntelInitContainerProps extends IntelDevicePluginProps {
  /**
   * Runs the init container that prepares each node, from the image of the release.
   *
   * @default - true for FPGA and where `initImage` is given, else false
   */
  readonly initContainer?: boolean;

  /**
   * Runs the init container from this image, which follows the same rules as `image`.
   *
   * @default - see `initContainer`
   */
  readonly initImage?: string;
}

export interface IntelGpuDevicePluginProps extends IntelInitContainerProps {
  /**
   * Advertises a resource that gives one pod all the GPUs of a node, to monitor them.
   *
   * @default false
   */
  readonly enableMonitoring?: boolean;

  /**
   * The monitoring resources to advertise. It needs `enableMonitoring`. From release 0.36.0.
   *
   * @default IntelGpuMonitoringMode.SINGLE
   */
  readonly monitoringMode?: IntelGpuMonitoringMode;

  /**
   * How many containers may use one GPU at a time.
   *
   * @default 1
   */
  readonly sharedDevNum?: number;

  /**
   * Hands out fractions of GPUs, as GPU Aware Scheduling assigns them. Up to release 0.32.1.
   *
   * @default false
   */
  readonly resourceManager?: boolean;

  /**
   * Which GPU the next container gets. Any but `NONE` needs a `sharedDevNum` above 1.
   *
   * @default IntelGpuAllocationPolicy.NONE
   */
  readonly preferredAllocationPolicy?: IntelGpuAllocationPolicy;

  /**
   * The only PCI device ids to advertise, such as `0x56a0`. An empty list is the same as none. Not with `denyIDs`.
   * From release 0.34.1.
   *
   * @default - every Intel GPU
   */
  readonly allowIDs?: string[];

  /**
   * PCI device ids not to advertise. Not with `allowIDs`. From release 0.34.1.
   *
   * @default - none
   */
  readonly denyIDs?: string[];

  /**
   * Which links in `/dev/dri/by-path` a container sees. From release 0.34.1.
   *
   * @default IntelGpuBypathMode.SINGLE
   */
  readonly bypathMode?: IntelGpuBypathMode;
}

export interface IntelQatDevicePluginProps extends IntelInitContainerProps {
  /**
   * The driver that virtual functions are bound to.
   *
   * @default IntelQatDpdkDriver.VFIO_PCI
   */
  readonly dpdkDriver?: IntelQatDpdkDriver;

  /**
   * The device families to serve. The init container enables the virtual functions of those listed here.
   *
   * @default - `c6xxvf` and `4xxxvf`
   */
  readonly kernelVfDrivers?: IntelQatKernelVfDriver[];

  /**
   * The most virtual functions that a node advertises.
   *
   * @default 32
   */
  readonly maxNumDevices?: number;

  /**
   * Where the next virtual function comes from.
   *
   * @default - the kubelet chooses
   */
  readonly preferredAllocationPolicy?: IntelQatAllocationPolicy;

  /**
   * The ConfigMap from which the init container sets each device's services. It needs the init container, and
   * `4xxxvf` or `420xxvf` in `kernelVfDrivers`.
   *
   * @default - devices keep their services
   */
  readonly provisioningConfig?: string;
}

export interface IntelSgxDevicePluginProps extends IntelInitContainerProps {
  /**
   * How many containers on a node may use the enclave device.
   *
   * @default 1
   */
  readonly enclaveLimit?: number;

  /**
   * How many containers on a node may use the provision device.
   *
   * @default 1
   */
  readonly provisionLimit?: number;

  /**
   * Also advertises `sgx.intel.com/qe` and `sgx.intel.com/registration`. From release 0.34.1. Intel plans to drop it.
   *
   * @default false
   */
  readonly dcapInfraResources?: boolean;
}

export interface IntelIaaDevicePluginProps extends IntelInitContainerProps {
  /**
   * How many containers may use one shared work queue at a time.
   *
   * @default 1
   */
  readonly sharedDevNum?: number;

  /**
   * The ConfigMap from which the init container sets up work queues. It needs the init container.
   *
   * @default - the init container's own settings
   */
  readonly provisioningConfig?: string;
}

export interface IntelDsaDevicePluginProps extends IntelIaaDevicePluginProps {
  /**
   * The kernel driver that the devices are bound to. From release 0.35.0.
   *
   * @default IntelDsaDriver.IDXD
   */
  readonly driver?: IntelDsaDriver;
}

export interface IntelDlbDevicePluginProps extends IntelInitContainerProps {}

export interface IntelFpgaDevicePluginProps extends IntelInitContainerProps {
  /**
   * What nodes advertise.
   *
   * @default IntelFpgaMode.AF
   */
  readonly mode?: IntelFpgaMode;
}

export interface IntelNpuDevicePluginProps extends IntelDevicePluginProps {
  /**
   * How many containers may use one NPU at a time.
   *
   * @default 1
   */
  readonly sharedDevNum?: number;
}
