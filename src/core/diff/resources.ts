import { SchemaFault, validateCustomResource } from '../check/schema';
import { admit } from '../check/schema/admit';
import { fieldSchema, itemIdentity, itemSchema, listKeysOf, Schema } from '../check/schema/structure';
import { describeObject, groupKindOf, identityOf, KubeObject, versionOf } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { isInsideSecret } from '../kube/secrets';
import { Crd } from '../kube/types';
import { show } from '../util/errors';
import { deepEqual, isRecord, Json, JsonPath, recordsIn, valueAt } from '../util/json';
import { CrdOptions, isConverted, versionsOf } from './crd-safety';
import { Pair, Pairing } from './pairs';
import { namedPath } from './paths';
import { Effect } from './vendor';

const RATCHETED = 'Since Kubernetes 1.30 the API server lets it stay while it does not change.';

/** The CRD of a kind on each side. It may be new. */
type CrdPair = Partial<Pair<Crd>> & Pick<Pair<Crd>, 'after'>;

/** What the new CRDs make of custom resources: those in the input, and those that only the cluster has. */
export function resourceEffects(
  sets: Pair<ObjectSet>,
  { pairs, added, removed }: Pairing,
  stored: CrdOptions['stored'],
): Effect[] {
  const [oldCrds, newCrds] = [sets.before, sets.after].map(crdsByKind);
  const changedKinds = new Set([...newCrds.keys()].filter((kind) => !deepEqual(oldCrds.get(kind), newCrds.get(kind))));
  const applied: (Partial<Pair> & Pick<Pair, 'after'>)[] = [...pairs, ...added.map((after) => ({ after }))];
  const ofInput = applied.flatMap(({ before, after }) => {
    const kind = groupKindOf(after);
    const crd = newCrds.get(kind);
    if (!crd || (!changedKinds.has(kind) && deepEqual(before, after))) return [];
    return appliedEffects({ before: oldCrds.get(kind), after: crd }, after, before);
  });
  const judged = new Set([...applied.map(({ after }) => after), ...removed].map(identityOf));
  const ofCluster = [...changedKinds].flatMap((kind) => {
    const crds = { before: oldCrds.get(kind), after: newCrds.get(kind)! };
    const resources = [...(stored?.get(crds.after.metadata.name!)?.resources.values() ?? [])].flat();
    return resources.flatMap((resource) => [
      ...(judged.has(identityOf(resource)) ? [] : storedEffects(crds, resource)),
      ...lostInStorage(crds, resource),
    ]);
  });
  return [...ofInput, ...ofCluster];
}

function crdsByKind(objects: ObjectSet): Map<string, Crd> {
  return new Map(objects.ofKind<Crd>(CRD_KIND).map(({ object }) => [kindDefinedBy(object), object]));
}

function appliedEffects(crds: CrdPair, object: KubeObject, previous: KubeObject | undefined): Effect[] {
  const faults = newFaults(crds, object, previous);
  if (!previous) return faults.map((fault) => refusal(object, fault));
  // The server never ratchets a rule on `oldSelf`, and those are the faults that a new object does not have.
  const asNew = new Set(
    faults.length > 0 ? faultsOf(crds.after, object).map((each) => describeFault(object, each)) : [],
  );
  const effects = faults.map((fault) =>
    asNew.has(describeFault(object, fault)) && isRatcheted(crds.after, fault, { before: previous, after: object })
      ? tolerated(object, fault)
      : refusal(object, fault),
  );
  if (faults.some(({ kind }) => kind === 'type') || versionOf(previous) !== versionOf(object)) return effects;
  const mistyped = newFaults(crds, previous, previous).filter(({ kind }) => kind === 'type');
  return [...effects, ...mistyped.map((fault) => unreadable(previous, fault))];
}

/** Nobody applies such a resource now, so it breaks only if it loses a field or can no longer be edited. */
function storedEffects(crds: CrdPair, resource: KubeObject): Effect[] {
  const crd = servingAll(crds.after);
  const schema = schemaFor(crd, resource);
  return newFaults({ ...crds, after: crd }, resource, resource).flatMap((fault) => {
    if (fault.kind === 'version') return [];
    if (fault.kind === 'type') return [unreadable(resource, fault)];
    if (fault.kind === 'pruned') return [refusal(resource, fault)];
    const value = valueAt(resource, fault.path);
    const standsAlone =
      value !== undefined && typeof value !== 'object' && !liesInPlainList(schema, resource, fault.path);
    if (standsAlone) return [tolerated(resource, fault)];
    return [refusal(resource, fault, ' Until then, the API server refuses an edit of the fields beside it.')];
  });
}

/** With no conversion, the next write keeps only the fields that the new storage version has. */
function lostInStorage(crds: CrdPair, resource: KubeObject): Effect[] {
  const [from, to] = [crds.before, crds.after].map(
    (crd) => crd && versionsOf(crd).find(({ storage }) => storage)?.name,
  );
  if (from !== versionOf(resource) || !to || from === to || isConverted(crds.after)) return [];
  const moved = { ...resource, apiVersion: `${crds.after.spec?.group}/${to}` };
  return faultsOf(servingAll(crds.after), moved)
    .filter(({ kind }) => kind === 'pruned')
    .map((fault) => refusal(moved, fault));
}

function servingAll(crd: Crd): Crd {
  return { ...crd, spec: { ...crd.spec!, versions: versionsOf(crd).map((each) => ({ ...each, served: true })) } };
}

/** A fault that was there before the change is left to `check`. */
function newFaults(crds: CrdPair, object: KubeObject, previous: KubeObject | undefined): SchemaFault[] {
  const faults = faultsOf(crds.after, object, previous);
  if (faults.length === 0 || !previous || !crds.before) return faults;
  const known = new Set(faultsOf(crds.before, previous).map((fault) => describeFault(previous, fault)));
  return faults.filter((fault) => !known.has(describeFault(object, fault)));
}

function faultsOf(crd: Crd, object: KubeObject, previous?: KubeObject): SchemaFault[] {
  return validateCustomResource(crd, object, previous).filter(({ kind }) => kind !== 'skipped');
}

function schemaFor(crd: Crd, object: KubeObject): Schema {
  return versionsOf(crd).find(({ name }) => name === versionOf(object))?.schema?.openAPIV3Schema ?? {};
}

/**
 * The server forgives a fault in a value that an update leaves as it is, or in one that lies inside such a value. It
 * follows a value through maps, and through lists that have keys. A server-side apply forgives no wrong type and no
 * unknown field.
 */
function isRatcheted(crd: Crd, { kind, path }: SchemaFault, { before, after }: Pair): boolean {
  if (kind !== 'invalid' && kind !== 'rule') return false;
  let schema: Schema | undefined = schemaFor(crd, after);
  let [old, value]: Json[] = [before, after].map((object) => admit(schema!, object, []));
  for (const step of path) {
    if (deepEqual(old, value)) return true;
    const next = valueAt(value, [step]);
    // The fault of a missing field is that of its map.
    if (!schema || next === undefined) return false;
    if (Array.isArray(value)) {
      const list: Schema = schema;
      if (listKeysOf(list).length === 0) return false;
      const twins = (items: Json): Json[] =>
        recordsIn(items).filter((item) => itemIdentity(list, item) === itemIdentity(list, next));
      if (twins(value).length > 1) return false;
      [old, schema] = [twins(old)[0], itemSchema(list)];
    } else {
      [old, schema] = [valueAt(old, [step]), fieldSchema(schema, String(step))];
    }
    value = next;
  }
  return deepEqual(old, value);
}

function liesInPlainList(root: Schema, resource: KubeObject, path: JsonPath): boolean {
  let schema: Schema | undefined = root;
  for (const [depth, step] of path.entries()) {
    if (!schema) return false;
    const isInMap = isRecord(valueAt(resource, path.slice(0, depth)));
    if (!isInMap && listKeysOf(schema).length === 0) return true;
    schema = isInMap ? fieldSchema(schema, String(step)) : itemSchema(schema);
  }
  return false;
}

function refusal(object: KubeObject, fault: SchemaFault, consequence = ''): Effect {
  const id = fault.kind === 'pruned' ? 'resource-pruned' : 'resource-refused';
  return { kind: 'breaking', id, subject: describeObject(object), message: describeFault(object, fault) + consequence };
}

function unreadable(object: KubeObject, { path }: SchemaFault): Effect {
  const message = `The stored ${namedPath(object, path)} is not of the type that the new CRD wants, so every server-side apply of the object is refused. Patch the field once the CRD has changed.`;
  return { kind: 'breaking', id: 'resource-refused', subject: describeObject(object), message };
}

function tolerated(object: KubeObject, fault: SchemaFault): Effect {
  const message = `${describeFault(object, fault, 'no longer fits the CRD')} ${RATCHETED}`;
  return { kind: 'note', topic: 'ratcheted', subject: describeObject(object), message };
}

function describeFault(object: KubeObject, { kind, path, value, message, fix }: SchemaFault, state?: string): string {
  const isHidden = isInsideSecret(object, path);
  const field = `${namedPath(object, path) || 'it'}${value === undefined || isHidden ? '' : ` (${show(value)})`}`;
  const opening = state ? `${field} ${state}` : `The new CRD ${kind === 'pruned' ? 'drops' : 'refuses'} ${field}`;
  return isHidden ? `${opening}, which is part of a Secret.` : `${opening}: ${message} ${fix}`;
}
