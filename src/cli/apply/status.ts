import { groupKindOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, EXTENSION_KIND } from '../../core/kube/olm';
import { CRD_KIND } from '../../core/kube/scope';
import { JsonObject, recordsIn } from '../../core/util/json';

export interface Unready {
  readonly reason: string;
  /** Waiting longer will not help. */
  readonly isFinal?: boolean;
}

type StatusReader = (live: KubeObject, status: JsonObject) => Unready | undefined;

const NOT_SEEN: Unready = { reason: 'its controller has not seen this change yet' };

const READERS = new Map<string, StatusReader>([
  [CRD_KIND, crdStatus],
  ['Deployment.apps', deploymentStatus],
  ['DaemonSet.apps', daemonSetStatus],
  ['StatefulSet.apps', statefulSetStatus],
  [CSV_KIND, csvStatus],
  [EXTENSION_KIND, extensionStatus],
]);

/** Why an object on the cluster is not ready. Undefined when it is, or when its kind has no such state. */
export function whyUnready(live: KubeObject): Unready | undefined {
  return READERS.get(groupKindOf(live))?.(live, live.status ?? {});
}

/** Why a Job or a Pod has not succeeded. Undefined when it has, or when it is neither. */
export function whyUnfinished(live: KubeObject): Unready | undefined {
  const running = { reason: 'it has not finished yet' };
  const failed = ({ reason, message }: JsonObject): Unready => ({
    reason: ['it has failed', reason, message].filter(Boolean).join(': '),
    isFinal: true,
  });
  if (groupKindOf(live) === 'Pod') {
    if (live.status?.phase === 'Failed') return failed(live.status);
    return live.status?.phase === 'Succeeded' ? undefined : running;
  }
  if (groupKindOf(live) !== 'Job.batch' || conditionOf(live, 'Complete')?.status === 'True') return undefined;
  const failure = conditionOf(live, 'Failed');
  return failure?.status === 'True' ? failed(failure) : running;
}

function conditionOf(live: KubeObject, type: string): JsonObject | undefined {
  return recordsIn(live.status?.conditions).find((condition) => condition.type === type);
}

function crdStatus(live: KubeObject): Unready | undefined {
  const names = conditionOf(live, 'NamesAccepted');
  if (names?.status === 'False') return { reason: `its names were not accepted: ${names.message}`, isFinal: true };
  return conditionOf(live, 'Established')?.status === 'True' ? undefined : { reason: 'it is not established yet' };
}

// The three rollouts are judged as `kubectl rollout status` judges them.
function deploymentStatus(live: KubeObject, status: JsonObject): Unready | undefined {
  if (live.spec.paused) return undefined;
  if (isUnseen(live)) return NOT_SEEN;
  const progress = conditionOf(live, 'Progressing');
  if (progress?.reason === 'ProgressDeadlineExceeded') {
    return { reason: `it exceeded its progress deadline: ${progress.message}`, isFinal: true };
  }
  const { replicas = 0, updatedReplicas = 0, availableReplicas } = status;
  const unready =
    shortfall(updatedReplicas, live.spec.replicas, 'updated') ??
    (replicas > updatedReplicas ? { reason: `old pods still running: ${replicas - updatedReplicas}` } : undefined) ??
    shortfall(availableReplicas, updatedReplicas, 'available');
  const failure = conditionOf(live, 'ReplicaFailure');
  return unready && failure?.status === 'True' ? { reason: `${unready.reason}: ${failure.message}` } : unready;
}

function daemonSetStatus(live: KubeObject, status: JsonObject): Unready | undefined {
  if (isUnseen(live)) return NOT_SEEN;
  const { desiredNumberScheduled: wanted, updatedNumberScheduled, numberAvailable } = status;
  const outdated = rollsByItself(live) ? shortfall(updatedNumberScheduled, wanted, 'updated') : undefined;
  return outdated ?? shortfall(numberAvailable, wanted, 'available');
}

function statefulSetStatus(live: KubeObject, status: JsonObject): Unready | undefined {
  if (isUnseen(live)) return NOT_SEEN;
  const { replicas, updateStrategy } = live.spec;
  const toUpdate = rollsByItself(live) ? replicas - (updateStrategy?.rollingUpdate?.partition ?? 0) : 0;
  return shortfall(status.updatedReplicas, toUpdate, 'updated') ?? shortfall(status.readyReplicas, replicas, 'ready');
}

/** `Failed` is seldom final: OLM tries again, and often gets through. */
function csvStatus(_: KubeObject, { phase, reason, message }: JsonObject): Unready | undefined {
  if (phase === 'Succeeded') return undefined;
  if (!phase) return { reason: 'OLM has not seen it yet' };
  const isFinal = reason === 'InstallComponentFailedNoRetry';
  return { reason: [`its phase is ${phase}`, reason, message].filter(Boolean).join(': '), isFinal };
}

function extensionStatus(live: KubeObject): Unready | undefined {
  const installed = conditionOf(live, 'Installed');
  const progress = conditionOf(live, 'Progressing');
  if (!installed || installed.observedGeneration < live.metadata.generation) return NOT_SEEN;
  // While an upgrade fails, the earlier version still counts as installed.
  if (installed.status === 'True' && (progress?.reason ?? 'Succeeded') === 'Succeeded') return undefined;
  return { reason: `it is not installed: ${progress?.message ?? installed.message}` };
}

function isUnseen(live: KubeObject): boolean {
  return (live.status?.observedGeneration ?? 0) < live.metadata.generation;
}

function rollsByItself(live: KubeObject): boolean {
  return live.spec.updateStrategy?.type !== 'OnDelete';
}

function shortfall(actual: number = 0, wanted: number = 0, state: string): Unready | undefined {
  return actual < wanted ? { reason: `${actual} of ${wanted} pods are ${state}` } : undefined;
}
