import { KubeObject, Labels } from '../../kube/object';
import { NodePool } from '../../kube/taints';
import { JsonObject } from '../../util/json';

export type ImageRole = 'controller' | 'nodeManager' | 'operator';

/** What the user chose, once it has been checked. */
export interface Settings {
  readonly namespace: string;
  readonly images: Readonly<Partial<Record<ImageRole, string>>>;
  readonly infrastructureName?: string;
  readonly singleReplica: boolean;
  readonly proxyEnv: readonly JsonObject[];
  readonly tlsFlags: readonly string[];
  readonly featureGates: Readonly<Record<string, boolean>>;
  readonly nodeSelector?: Labels;
  readonly nodes?: NodePool;
  readonly imagePullSecrets: readonly string[];
}

/** How a provider's binary is started, and what its pod holds beyond what all pods of that kind do. */
export interface Program {
  readonly binary: string;
  readonly flags: readonly string[];
  readonly env?: readonly JsonObject[];
  readonly volumeMounts: readonly JsonObject[];
  readonly volumes: readonly JsonObject[];
  /** More fields of the container, or other values for the common ones. */
  readonly container?: JsonObject;
  /** The same for the pod's spec. */
  readonly pod?: JsonObject;
}

/** One row of the table of platforms. */
export interface Platform {
  /** OpenShift's platform type, in its own case, which selectors hold. */
  readonly type: string;
  /** Starts the names of the workloads. */
  readonly prefix: string;
  /** The images that it needs, each with its key in OpenShift's images.json. */
  readonly imageKeys: Readonly<Partial<Record<ImageRole, string>>>;
  readonly requests: { readonly cpu: string; readonly memory: string };
  readonly needsInfrastructureName?: boolean;
  /** Whether the pods mount the key `endpoints` beside cloud.conf. */
  readonly needsEndpoints?: boolean;
  /** A cloud.conf that sets nothing, where that is not an empty file. */
  readonly blankCloudConfig?: string;
  /** Whether the provider learns all that it needs from the machine that it runs on. */
  readonly runsUnconfigured?: boolean;
  controller(settings: Settings): Program;
  nodeManager?(): Program;
  bootstrap?(): Program;
  /** The platform's own RBAC and admission policies. */
  extras?(settings: Settings): KubeObject[];
}
