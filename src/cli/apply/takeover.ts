import { claimsOn, itemFor, withoutFieldsOf } from '../../core/diff/live/managed-fields';
import { writerOf } from '../../core/diff/live/writers';
import { groupKindOf, KubeObject } from '../../core/kube/object';
import { DATA_KINDS, FIELD_MANAGER } from '../../core/kube/phases';
import { isCrd } from '../../core/kube/scope';
import { deepCopy, getOwn, isRecord, Json, JsonObject, recordsIn } from '../../core/util/json';
import { ourEntry } from './changes';

// A server-side apply removes a field only if we alone own it. This file works out where we must become the owner.

/** What a run may take from other field managers. */
export interface Rights {
  /** All that Helm has set. */
  readonly adopts: boolean;
  /** What the input drops, from the tool that first made the object. The inventory must list it as ours. */
  readonly owns: boolean;
}

const STRATEGY_FIELDS = new Map([
  ['Deployment.apps', 'strategy'],
  ['StatefulSet.apps', 'updateStrategy'],
]);
const OPEN_MAPS = ['f:annotations', 'f:labels', 'f:data', 'f:binaryData'];
const KEEP_MARK = 'helm.sh/resource-policy';
/** Kubernetes's own name for the writer of what an object had before its first apply. */
const KEEPER = 'before-first-apply';

/** Helm is named after its program. Helm 3 updates, and Helm 4 applies. */
function isHelms({ manager, subresource }: JsonObject): boolean {
  return /^helm/.test(manager) && !subresource;
}

/** A tool that sent a whole manifest, such as `kubectl create` or `kubectl apply --server-side`. */
function isInstallers({ manager, operation, subresource }: JsonObject): boolean {
  return !subresource && (writerOf(manager) === 'delivery' || (manager === 'kubectl' && operation === 'Apply'));
}

export function isManagedByHelm(live: KubeObject): boolean {
  return recordsIn(live.metadata.managedFields).some(isHelms);
}

/** The field of the strategy, if the server's default `rollingUpdate` would stay in it and be refused. */
export function fieldLeavingRollingUpdate(wanted: KubeObject, live: KubeObject): string | undefined {
  const field = STRATEGY_FIELDS.get(groupKindOf(wanted));
  if (!field) return undefined;
  const { type = 'RollingUpdate', rollingUpdate } = wanted.spec?.[field] ?? {};
  return type !== 'RollingUpdate' && !rollingUpdate && live.spec?.[field]?.rollingUpdate ? field : undefined;
}

/** The `managedFields` that `live` must have, ours first, before `wanted` is applied. Undefined if it has them. */
export function entriesAfterTakeover(wanted: KubeObject, live: KubeObject, rights: Rights): JsonObject[] | undefined {
  const before = ourEntry(live);
  const all = recordsIn(live.metadata.managedFields).filter((entry) => entry !== before);
  const helms = rights.adopts ? all.filter(isHelms) : [];
  const mayShare = rights.owns && !hasDataSpec(live) && all.some(isInstallers);
  const strategy = fieldLeavingRollingUpdate(wanted, live);
  const strings = before?.fieldsV1?.['f:stringData'];
  if (helms.length === 0 && !mayShare && !strategy && !strings) return undefined;

  const others = deepCopy(all.filter((entry) => !helms.includes(entry)));
  const fields = deepCopy(before?.fieldsV1 ?? {});
  const { apiVersion } = before ?? helms[0] ?? live;
  let isDue = helms.length > 0 || strategy !== undefined;
  if (strings) {
    // Earlier releases sent `stringData`, which gives no claim on the keys that the server makes of it.
    addFields(fields, { 'f:data': strings });
    isDue ||= Object.keys(strings).some((key) => getOwn(wanted.data, key.slice(2)) === undefined);
  }
  for (const { fieldsV1 } of mayShare ? others.filter(isInstallers) : []) {
    if (takeDropped(fields, fieldsV1 ?? {}, wanted)) isDue = true;
  }
  for (const { fieldsV1 } of helms) addFields(fields, withoutData(fieldsV1 ?? {}, live));
  const kept = helms.length > 0 && fieldsToKeep(wanted, live, helms);
  if (kept) {
    const keeper = others.find(({ manager }) => manager === KEEPER);
    if (keeper) addFields(keeper.fieldsV1, kept);
    else others.push({ manager: KEEPER, operation: 'Update', apiVersion, fieldsType: 'FieldsV1', fieldsV1: kept });
  }
  if (strategy) {
    for (const { fieldsV1 } of others) delete fieldsV1?.['f:spec']?.[`f:${strategy}`]?.['f:rollingUpdate'];
    const settings = Object.keys(live.spec[strategy].rollingUpdate).map((key) => [`f:${key}`, {}]);
    const rollingUpdate = { '.': {}, ...Object.fromEntries(settings) };
    addFields(fields, { 'f:spec': { [`f:${strategy}`]: { 'f:rollingUpdate': rollingUpdate } } });
  }
  const ours = { ...before, manager: FIELD_MANAGER, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' };
  return isDue ? [{ ...ours, fieldsV1: fields }, ...others] : undefined;
}

/** `applied`, the result of an apply of `wanted`, without what that also removes once the object has these entries. */
export function withoutFieldsTaken(applied: KubeObject, wanted: KubeObject, managedFields: JsonObject[]): KubeObject {
  const [ours, ...others] = claimsOn({ ...applied, metadata: { ...applied.metadata, managedFields } });
  // The server removes a field with all that is in it, unless another manager has a part.
  const asWholes = (fields: JsonObject): JsonObject =>
    Object.fromEntries([['.', {}], ...Object.entries(fields).map(([key, below]) => [key, asWholes(below)])]);
  return withoutFieldsOf([{ ...ours, fields: asWholes(ours.fields) }], applied, wanted, others);
}

/** Moves to `ours` what both hold and `wanted` lacks. Returns whether there was any. */
function takeDropped(ours: JsonObject, theirs: JsonObject, wanted: Json): boolean {
  let hasTaken = false;
  for (const key of Object.keys(ours).filter((each) => each !== '.' && getOwn(theirs, each))) {
    const part = key.startsWith('f:') ? getOwn(wanted, key.slice(2)) : itemFor(key, wanted);
    // A probe or a container goes with its defaults. A map or a list keeps the entries that the input never had.
    const isCollection =
      [...OPEN_MAPS, 'f:metadata', 'f:spec'].includes(key) || Object.keys(ours[key]).some((it) => /^[kv]:/.test(it));
    if (part == null && !isCollection) addFields(ours[key], theirs[key]);
    else if (!takeDropped(ours[key], theirs[key], part)) continue;
    if ((part == null && !isCollection) || Object.keys(theirs[key]).every((it) => it === '.')) delete theirs[key];
    hasTaken = true;
  }
  return hasTaken;
}

function hasDataSpec(live: KubeObject): boolean {
  return DATA_KINDS.includes(groupKindOf(live)) && !isCrd(live);
}

/** What Helm generated or marked to keep must stay though the input lacks it, so we do not take it. */
function withoutData(fieldsV1: JsonObject, live: KubeObject): JsonObject {
  const holdsData = live.kind === 'Secret' || hasDataSpec(live);
  const fields = deepCopy(holdsData ? { 'f:metadata': fieldsV1['f:metadata'] ?? {} } : fieldsV1);
  delete fields['f:metadata']?.['f:annotations']?.[`f:${KEEP_MARK}`];
  return withoutContainers(fields);
}

/** Those need an owner all the same: when we give up the last key that we have in a map, the others go with it. */
function fieldsToKeep(wanted: KubeObject, live: KubeObject, helms: readonly JsonObject[]): JsonObject | undefined {
  const fields: JsonObject = {};
  if (live.metadata.annotations?.[KEEP_MARK] && !wanted.metadata.annotations?.[KEEP_MARK]) {
    fields['f:metadata'] = { 'f:annotations': { [`f:${KEEP_MARK}`]: {} } };
  }
  for (const { fieldsV1 } of live.kind === 'Secret' ? helms : []) {
    for (const key of Object.keys({ ...fieldsV1?.['f:data'], ...fieldsV1?.['f:stringData'] })) {
      if (key !== '.' && getOwn(wanted.data, key.slice(2)) === undefined) {
        addFields(fields, { 'f:data': { [key]: {} } });
      }
    }
  }
  return Object.keys(fields).length > 0 ? fields : undefined;
}

/** An update owns maps themselves (`.`), and an apply that gave one up would remove others' keys with it. */
function withoutContainers(fields: JsonObject): JsonObject {
  for (const [key, below] of Object.entries(fields)) {
    if (!isRecord(below)) continue;
    const isMap = key.startsWith('f:') && '.' in below;
    withoutContainers(below);
    if (!isMap || !OPEN_MAPS.includes(key)) continue;
    delete below['.'];
    if (Object.keys(below).length === 0) delete fields[key];
  }
  return fields;
}

function addFields(target: JsonObject, more: JsonObject): void {
  for (const [key, below] of Object.entries(more)) addFields((target[key] ??= {}), below);
}
