import type { k8s } from 'cdk8s-plus-27';
import { CodeFlareOperator } from './codeflare-operator';

/** What `Mcad` and `InstaScale` share. */
export interface CodeFlareResourceProps {
  /** The operator, whose version decides the default image and which fields exist. It must be 0.2.3 or earlier. */
  readonly operator: CodeFlareOperator;

  /**
   * The name of the resource, which no other of its kind in the cluster may have.
   *
   * @default - the construct's id
   */
  readonly name?: string;

  /**
   * Where the controller runs.
   *
   * @default - the chart's namespace, else the operator's
   */
  readonly namespace?: string;

  /**
   * The image of the controller. MCAD has had this field since 0.0.5, and InstaScale since 0.0.4.
   *
   * @default - the release's own, written out so that an `ImagePolicy` reaches it
   */
  readonly controllerImage?: string;

  /**
   * Requests and limits of the controller. They replace all of the operator's.
   *
   * @default - none for MCAD; for InstaScale, from 200m and 200M up to 2 CPUs and 2G
   */
  readonly controllerResources?: k8s.ResourceRequirements;

  /**
   * Upstream's switch for monitoring. No release acts on it.
   *
   * @default true
   */
  readonly enableMonitoring?: boolean;
}

export interface McadProps extends CodeFlareResourceProps {
  /**
   * Upstream's switch for several clusters. No release acts on it.
   *
   * @default false
   */
  readonly multiCluster?: boolean;

  /**
   * Sends jobs to the agents in `agentConfigs`, and runs none here.
   *
   * @default false
   */
  readonly dispatcherMode?: boolean;

  /**
   * Lets a job of higher priority displace a running one.
   *
   * @default false
   */
  readonly preemptionEnabled?: boolean;

  /**
   * The agents to dispatch to, each as `<kubeconfig file>:<deployment name>`.
   *
   * @default - no agents
   */
  readonly agentConfigs?: string[];

  /**
   * The address of a quota service.
   *
   * @default - none is asked
   */
  readonly quotaRestURL?: string;

  /**
   * How many milliseconds a dispatched job has to create its pods. It cannot be 0.
   *
   * @default - -1, which leaves MCAD's own setting
   */
  readonly podCreationTimeout?: number;
}

export interface InstaScaleProps extends CodeFlareResourceProps {
  /**
   * The most machines to add. It cannot be 0.
   *
   * @default 15
   */
  readonly maxScaleoutAllowed?: number;

  /**
   * Scales the machine pools of a managed OpenShift cluster, and not MachineSets.
   *
   * @default false
   */
  readonly useMachinePools?: boolean;
}
