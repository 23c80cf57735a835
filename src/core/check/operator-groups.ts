import { Sourced } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { OPERATOR_GROUP_KIND, OperatorGroup } from '../kube/olm';
import { Csv } from '../operator/csv';
import { oncePer } from '../util/collections';
import { isRecord, stringsIn } from '../util/json';

/** The OperatorGroups of each namespace. One that is defined twice counts once. */
export const operatorGroupsOf = oncePer((objects: ObjectSet): ReadonlyMap<string | undefined, Sourced[]> => {
  const byNamespace = new Map<string | undefined, Sourced[]>();
  for (const group of objects.ofKind(OPERATOR_GROUP_KIND)) {
    const { namespace, name } = group.object.metadata;
    const others = byNamespace.get(namespace) ?? [];
    if (name === undefined || !others.some(({ object }) => object.metadata.name === name)) others.push(group);
    byNamespace.set(namespace, others);
  }
  return byNamespace;
});

/** The group that governs a CSV, when its namespace has exactly one. */
export function operatorGroupFor(objects: ObjectSet, csv: Csv): Sourced | undefined {
  const groups = operatorGroupsOf(objects).get(csv.metadata.namespace);
  return groups?.length === 1 ? groups[0] : undefined;
}

/** A group's target namespaces: empty for all of them, and undefined when a selector picks them on the cluster. */
export function targetsOf({ spec }: OperatorGroup): string[] | undefined {
  const targets = [...new Set(stringsIn(spec?.targetNamespaces))];
  if (targets.length > 0) return targets.includes('') ? [] : targets;
  const hasSelector =
    isRecord(spec?.selector) && Object.values(spec.selector).some((part) => Object.keys(part ?? {}).length > 0);
  return hasSelector ? undefined : [];
}
