import type { k8s } from 'cdk8s-plus-27';
import { NodeTarget } from '../app/node-target';

/** A path of the node that the plugin sees. */
export interface DevicePluginHostPath {
  /** The absolute path on the node. */
  readonly path: string;

  /**
   * Where the plugin's container sees it.
   *
   * @default - the same path
   */
  readonly mountPath?: string;

  /**
   * Whether the plugin may only read it.
   *
   * @default false
   */
  readonly readOnly?: boolean;

  /**
   * What the kubelet checks or creates first, such as `Directory`, `DirectoryOrCreate` or `CharDevice`.
   *
   * @default - nothing is checked
   */
  readonly type?: string;

  /**
   * The name of the volume, by which an init container can mount it.
   *
   * @default - made of the path: `/dev/vfio` gives `dev-vfio`
   */
  readonly name?: string;
}

export interface DevicePluginProps {
  /** The plugin's image. */
  readonly image: string;

  /**
   * The name of the DaemonSet and its container, and the value of its selector, `app.kubernetes.io/name`.
   *
   * @default - the construct's id, in lower case with hyphens
   */
  readonly name?: string;

  /**
   * The namespace. Its Pod Security level must be `privileged`, as the plugin mounts host paths.
   *
   * @default - the chart's, else `<name>-system`
   */
  readonly namespace?: string;

  /**
   * Whether to write the Namespace, at the level `privileged`.
   *
   * @default - true when neither `namespace` nor the chart names one
   */
  readonly createNamespace?: boolean;

  /**
   * The nodes to run on.
   *
   * @default - every node without a taint
   */
  readonly nodes?: NodeTarget;

  /**
   * Tolerations besides those of `nodes`.
   *
   * @default - none
   */
  readonly tolerations?: k8s.Toleration[];

  /**
   * The program to run.
   *
   * @default - the image's entry point
   */
  readonly command?: string[];

  /**
   * Its arguments.
   *
   * @default - the image's
   */
  readonly args?: string[];

  /**
   * Its environment.
   *
   * @default - none
   */
  readonly env?: k8s.EnvVar[];

  /**
   * Containers that prepare the node first. They can mount `hostPaths` and `volumes` by name.
   *
   * @default - none
   */
  readonly initContainers?: k8s.Container[];

  /**
   * Paths of the node to mount, besides the kubelet's socket folder.
   *
   * @default - none
   */
  readonly hostPaths?: DevicePluginHostPath[];

  /**
   * Further volumes of the pod, such as a ConfigMap.
   *
   * @default - none
   */
  readonly volumes?: k8s.Volume[];

  /**
   * Where the plugin's container sees `volumes`.
   *
   * @default - none
   */
  readonly volumeMounts?: k8s.VolumeMount[];

  /**
   * The kubelet's socket folder on the node. The plugin always sees it at the standard path.
   *
   * @default /var/lib/kubelet/device-plugins
   */
  readonly kubeletSocketPath?: string;

  /**
   * The requests and limits of the plugin's container.
   *
   * @default - none
   */
  readonly resources?: k8s.ResourceRequirements;

  /**
   * The security context of the plugin's container. It replaces the default.
   *
   * @default - no capabilities, and no privilege escalation
   */
  readonly securityContext?: k8s.SecurityContext;

  /**
   * The priority class of the pods.
   *
   * @default system-node-critical
   */
  readonly priorityClassName?: string;

  /**
   * The runtime class of the pods, for a plugin that needs its vendor's container runtime.
   *
   * @default - the node's default runtime
   */
  readonly runtimeClassName?: string;

  /**
   * An existing ServiceAccount, for a plugin that calls the API.
   *
   * @default - the pods get no API token
   */
  readonly serviceAccountName?: string;

  /**
   * The Secrets with which the pods pull their images.
   *
   * @default - none
   */
  readonly imagePullSecrets?: string[];
}
