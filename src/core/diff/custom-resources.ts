import { SchemaFault, validateCustomResource } from '../check/schema';
import { describeObject, groupKindOf, KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { isInsideSecret } from '../kube/secrets';
import { Crd } from '../kube/types';
import { show } from '../util/errors';
import { deepEqual } from '../util/json';
import { Pair, Pairing } from './pairs';
import { namedPath } from './paths';
import { Effect } from './vendor';

/** Custom resources that the new CRDs refuse. A fault that was there before the change is left to `check`. */
export function refusedResources(sets: Pair<ObjectSet>, { pairs, added }: Pairing): Effect[] {
  const [oldCrds, newCrds] = [sets.before, sets.after].map(crdsByKind);
  const resources: (Partial<Pair> & Pick<Pair, 'after'>)[] = [...pairs, ...added.map((after) => ({ after }))];
  const changedKinds = new Set([...newCrds.keys()].filter((kind) => !deepEqual(oldCrds.get(kind), newCrds.get(kind))));
  return resources.flatMap(({ before, after }) => {
    const kind = groupKindOf(after);
    const [oldCrd, crd] = [oldCrds.get(kind), newCrds.get(kind)];
    if (!crd || (!changedKinds.has(kind) && deepEqual(before, after))) return [];
    const known = new Set(before && oldCrd ? refusals(oldCrd, before) : []);
    return refusals(crd, after, before)
      .filter((message) => !known.has(message))
      .map((message): Effect => ({ kind: 'breaking', subject: describeObject(after), message }));
  });
}

function crdsByKind(objects: ObjectSet): Map<string, KubeObject> {
  return new Map(objects.ofKind(CRD_KIND).map(({ object }) => [kindDefinedBy(object), object]));
}

function refusals(crd: Crd, object: KubeObject, previous?: KubeObject): string[] {
  return validateCustomResource(crd, object, previous)
    .filter(({ kind }) => kind !== 'skipped')
    .map((fault) => describeFault(object, fault));
}

function describeFault(object: KubeObject, { path, value, message, fix }: SchemaFault): string {
  const field = namedPath(object, path) || 'it';
  if (isInsideSecret(object, path)) return `The new CRD refuses ${field}, which is part of a Secret.`;
  return `The new CRD refuses ${field}${value === undefined ? '' : ` (${show(value)})`}: ${message} ${fix}`;
}
