import { Duration } from 'cdk8s';

/** The operator's ConfigMap, as 1.16.0 reads it. What is left out keeps the operator's default. */
export interface CodeFlareConfig {
  /**
   * The embedded AppWrapper controller.
   *
   * @default - off
   */
  readonly appwrapper?: CodeFlareAppWrapperConfig;

  /**
   * What the operator adds to Ray clusters.
   *
   * @default - OAuth and mutual TLS, under OpenShift's ingress domain
   */
  readonly kuberay?: CodeFlareKubeRayConfig;

  /**
   * How fast the operator may call the API server.
   *
   * @default - 50 calls a second, in bursts of 100
   */
  readonly clientConnection?: CodeFlareClientConnection;

  /**
   * The health endpoints. The pod's probes do not follow a change.
   *
   * @default - `/healthz` and `/readyz` on port 8081
   */
  readonly health?: CodeFlareHealthConfig;

  /**
   * The metrics endpoint.
   *
   * @default - port 8080
   */
  readonly metrics?: CodeFlareMetricsConfig;

  /**
   * Leader election among replicas of the operator.
   *
   * @default - off
   */
  readonly leaderElection?: CodeFlareLeaderElection;
}

/** All but `enabled` are written under `appwrapper.Config`, where the operator looks for them. */
export interface CodeFlareAppWrapperConfig {
  /**
   * Runs the controller. While it is off, the operator's webhooks refuse every AppWrapper.
   *
   * @default false
   */
  readonly enabled?: boolean;

  /**
   * How workloads avoid nodes that Autopilot marks as unhealthy.
   *
   * @default - they avoid nodes with unhealthy NVIDIA GPUs
   */
  readonly autopilot?: CodeFlareAutopilotConfig;

  /**
   * Grace periods and retries.
   *
   * @default - those of each field
   */
  readonly faultTolerance?: CodeFlareFaultTolerance;

  /**
   * Admits an AppWrapper only if its author may create all that it wraps.
   *
   * @default true
   */
  readonly userRBACAdmissionCheck?: boolean;

  /**
   * The scheduler for wrapped pods that name none.
   *
   * @default - the cluster's default scheduler
   */
  readonly schedulerName?: string;

  /**
   * The Kueue queue for AppWrappers that name none.
   *
   * @default - none is filled in
   */
  readonly defaultQueueName?: string;
}

export interface CodeFlareAutopilotConfig {
  /**
   * Keeps wrapped pods off nodes that match `resourceTaints`.
   *
   * @default true
   */
  readonly injectAntiAffinities?: boolean;

  /**
   * Watches nodes, and resets workloads on those that match a `NoExecute` entry.
   *
   * @default true
   */
  readonly monitorNodes?: boolean;

  /**
   * The weight of the preference that a `PreferNoSchedule` entry gives.
   *
   * @default 50
   */
  readonly preferNoScheduleWeight?: number;

  /**
   * For each resource, such as `nvidia.com/gpu`, the marks of an unhealthy node as `key=value:Effect`.
   *
   * @default - three values of `autopilot.ibm.com/gpuhealth` for `nvidia.com/gpu`, which stay unless that key is given
   */
  readonly resourceTaints?: Record<string, string[]>;
}

export interface CodeFlareFaultTolerance {
  /**
   * How long a workload has to create all its pods.
   *
   * @default Duration.minutes(1)
   */
  readonly admissionGracePeriod?: Duration;

  /**
   * How long its pods have to become ready.
   *
   * @default Duration.minutes(5)
   */
  readonly warmupGracePeriod?: Duration;

  /**
   * How long a workload's own controller has to mend a failed pod.
   *
   * @default Duration.minutes(1)
   */
  readonly failureGracePeriod?: Duration;

  /**
   * The pause before a failed workload is tried again.
   *
   * @default Duration.seconds(90)
   */
  readonly resetPause?: Duration;

  /**
   * How often a failed workload is tried again.
   *
   * @default 3
   */
  readonly retryLimit?: number;

  /**
   * How long a deletion may take before it is forced.
   *
   * @default Duration.minutes(10)
   */
  readonly deletionGracePeriod?: Duration;

  /**
   * The longest grace period that an AppWrapper may ask for.
   *
   * @default Duration.hours(24)
   */
  readonly gracePeriodCeiling?: Duration;

  /**
   * The longest that a finished workload's objects are kept.
   *
   * @default Duration.days(7)
   */
  readonly successTTLCeiling?: Duration;
}

export interface CodeFlareKubeRayConfig {
  /**
   * The domain under which Ray dashboards are exposed. Off OpenShift the operator exits without it.
   *
   * @default - that of OpenShift's ingress
   */
  readonly ingressDomain?: string;

  /**
   * Gives the pods of a Ray cluster certificates for mutual TLS.
   *
   * @default true
   */
  readonly mTLSEnabled?: boolean;

  /**
   * Puts OpenShift's OAuth proxy before each dashboard. Turn it off elsewhere.
   *
   * @default true
   */
  readonly rayDashboardOAuthEnabled?: boolean;
}

export interface CodeFlareClientConnection {
  /**
   * Calls a second.
   *
   * @default 50
   */
  readonly qps?: number;

  /**
   * Calls in one burst.
   *
   * @default 100
   */
  readonly burst?: number;
}

export interface CodeFlareHealthConfig {
  /**
   * Where the endpoints listen.
   *
   * @default ":8081"
   */
  readonly bindAddress?: string;

  /**
   * The name of the liveness check.
   *
   * @default "healthz"
   */
  readonly livenessEndpointName?: string;

  /**
   * The name of the readiness check.
   *
   * @default "readyz"
   */
  readonly readinessEndpointName?: string;
}

export interface CodeFlareMetricsConfig {
  /**
   * Where the endpoint listens, or `0` for nowhere.
   *
   * @default ":8080"
   */
  readonly bindAddress?: string;
}

/** The operator has no working defaults for these, so with `leaderElect` the ones below are written out. */
export interface CodeFlareLeaderElection {
  /**
   * Lets only one replica act at a time.
   *
   * @default false
   */
  readonly leaderElect?: boolean;

  /**
   * How long the others wait before they take over.
   *
   * @default Duration.seconds(15)
   */
  readonly leaseDuration?: Duration;

  /**
   * How long the leader tries to renew before it gives up.
   *
   * @default Duration.seconds(10)
   */
  readonly renewDeadline?: Duration;

  /**
   * The pause between attempts.
   *
   * @default Duration.seconds(2)
   */
  readonly retryPeriod?: Duration;

  /**
   * The kind of lock.
   *
   * @default "leases"
   */
  readonly resourceLock?: string;

  /**
   * The name of the lock.
   *
   * @default "codeflare-operator"
   */
  readonly resourceName?: string;

  /**
   * The namespace of the lock.
   *
   * @default - the operator's
   */
  readonly resourceNamespace?: string;
}
