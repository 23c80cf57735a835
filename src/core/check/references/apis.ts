import { Sourced } from '../../kube/object';
import { CSV_KIND, EXTENSION_KIND, SUBSCRIPTION_KIND } from '../../kube/olm';
import { oncePer } from '../../util/collections';
import { recordsIn } from '../../util/json';
import { crdFor } from '../custom-resources';
import { Cluster } from '../rule';
import { API_SERVICE_KIND } from './webhooks';

/** Whether the cluster of `at` is known to have a kind that is not Kubernetes's own. */
export function hasKind(cluster: Cluster, at: Sourced, group: string, kind: string): boolean {
  return (
    cluster.targetOf(at).provides.includes(group) ||
    aggregatedGroupsOf(cluster).has(group) ||
    crdFor(cluster, at, `${kind}.${group}`) !== undefined
  );
}

const aggregatedGroupsOf = oncePer(({ objects }: Cluster): Set<unknown> => {
  const owned = objects.ofKind(CSV_KIND).flatMap(({ object }) => recordsIn(object.spec?.apiservicedefinitions?.owned));
  return new Set(
    [...objects.ofKind(API_SERVICE_KIND).map(({ object }) => object.spec), ...owned].map((api) => api?.group),
  );
});

/** Whether OLM will install a package, whose CRDs and dependencies are not among the objects. */
export function installsThroughOlm({ objects }: Cluster): boolean {
  return [SUBSCRIPTION_KIND, EXTENSION_KIND].some((kind) => objects.ofKind(kind).length > 0);
}
