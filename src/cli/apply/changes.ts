import { groupKindOf, KubeObject } from '../../core/kube/object';
import { FIELD_MANAGER } from '../../core/kube/phases';
import { deepEqual, getOwn, isRecord, Json, JsonObject, recordsIn } from '../../core/util/json';

type Test = (wanted: KubeObject, live: KubeObject) => boolean;

const never: Test = () => false;
const selectorDiffers: Test = (wanted, live) => !deepEqual(wanted.spec?.selector, live.spec?.selector);
const roleDiffers: Test = (wanted, live) => differs(wanted.roleRef, live.roleRef, undefined);

// The commonest kinds have few immutable fields, so a change to many of them needs no dry run.
const NARROW_TESTS = new Map<string, Test>([
  ['Deployment.apps', selectorDiffers],
  ['DaemonSet.apps', selectorDiffers],
  ['ConfigMap', (_, live) => live.immutable === true],
  ['Secret', (wanted, live) => live.immutable === true || (wanted.type ?? 'Opaque') !== live.type],
  ['Namespace', never],
  ['ServiceAccount', never],
  ['Role.rbac.authorization.k8s.io', never],
  ['ClusterRole.rbac.authorization.k8s.io', never],
  ['RoleBinding.rbac.authorization.k8s.io', roleDiffers],
  ['ClusterRoleBinding.rbac.authorization.k8s.io', roleDiffers],
]);

/** False only when applying `wanted` surely changes no immutable field. The server has the last word on the rest. */
export function mayChangeImmutable(wanted: KubeObject, live: KubeObject): boolean {
  return (NARROW_TESTS.get(groupKindOf(wanted)) ?? mayChange)(wanted, live);
}

/** False only when applying `wanted` surely changes nothing but metadata. */
export function mayChange(wanted: KubeObject, live: KubeObject): boolean {
  const owned = ourEntry(live)?.fieldsV1;
  if (!owned) return true;
  const { metadata, status } = live;
  return differs({ ...wanted, metadata, status }, live, { ...owned, 'f:metadata': undefined });
}

/** What the server recorded of our last apply of the object. */
export function ourEntry(live: KubeObject): JsonObject | undefined {
  return recordsIn(live.metadata.managedFields).find(
    ({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Apply',
  );
}

/**
 * A field that only `live` has is a default or someone else's, unless we own it: then applying removes it.
 * @param owned the part of our managed fields for this value. It is empty where the value is owned as a whole.
 */
function differs(wanted: Json, live: Json, owned: JsonObject | undefined): boolean {
  if (wanted === live) return false;
  const ownedKeys = Object.keys(owned ?? {});
  if (owned && ownedKeys.length === 0) return !deepEqual(wanted, live);
  if (Array.isArray(wanted) && Array.isArray(live)) {
    const ownedItem = (item: Json): JsonObject | undefined => {
      const key = ownedKeys.find(
        (name) => name.startsWith('k:') && !differs(JSON.parse(name.slice(2)), item, undefined),
      );
      return key === undefined ? undefined : owned![key];
    };
    return wanted.length !== live.length || wanted.some((item, at) => differs(item, live[at], ownedItem(live[at])));
  }
  if (!isRecord(wanted) || !isRecord(live)) return true;
  return (
    ownedKeys.some((key) => key.startsWith('f:') && !Object.hasOwn(wanted, key.slice(2))) ||
    Object.keys(wanted).some((key) => differs(wanted[key], getOwn(live, key), owned?.[`f:${key}`]))
  );
}
