import { JsonPath, valueAt } from '../manifest/json';
import { Json, Sourced } from '../manifest/object';
import { SourcedPod } from '../manifest/object-set';
import { Cluster } from './rule';

/** The kinds whose `spec.selector` is required and cannot change. A CSV holds Deployments. */
const SELECTING_KINDS = new Set(['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet', 'ClusterServiceVersion']);

/** Calls `visit` with the selector that stands beside each pod template. It may be absent or malformed. */
export function forEachSelector({ objects }: Cluster, visit: (selector: Json, pod: SourcedPod) => void): void {
  for (const pod of objects.pods) {
    const { kind, spec } = pod.owner.object;
    if (!SELECTING_KINDS.has(kind)) continue;
    visit(kind === 'ClusterServiceVersion' ? valueAt(pod.owner.object, selectorPlace(pod).path) : spec.selector, pod);
  }
}

export function selectorPlace({ owner, path }: SourcedPod, ...field: JsonPath): { at: Sourced; path: JsonPath } {
  return { at: owner, path: [...path.slice(0, -1), 'selector', ...field] };
}
