import { claimsOn, withoutFieldsOf } from '../../core/diff/live/managed-fields';
import { groupKindOf, KubeObject } from '../../core/kube/object';
import { DATA_KINDS, FIELD_MANAGER } from '../../core/kube/phases';
import { isCrd } from '../../core/kube/scope';
import { deepCopy, isRecord, JsonObject, recordsIn } from '../../core/util/json';
import { ourEntry } from './changes';
import { gather } from './kubectl';
import { readLive } from './live';
import { isTransient } from './send';
import { Issue, Session } from './session';

// A server-side apply removes a field only if we alone own it. This file makes us the owner where we must be.

const STRATEGY_FIELDS = new Map([
  ['Deployment.apps', 'strategy'],
  ['StatefulSet.apps', 'updateStrategy'],
]);
const CONFLICT = /\(Conflict\)|has been modified/;

/** Helm is named after its program. Helm 3 updates, and Helm 4 applies. */
function isHelms({ manager, subresource }: JsonObject): boolean {
  return /^helm/.test(manager) && !subresource;
}

export function isManagedByHelm(live: KubeObject): boolean {
  return recordsIn(live.metadata.managedFields).some(isHelms);
}

/** The field of the strategy, if the server's default `rollingUpdate` would stay in it and be refused. */
function fieldLeavingRollingUpdate(wanted: KubeObject, live: KubeObject): string | undefined {
  const field = STRATEGY_FIELDS.get(groupKindOf(wanted));
  if (!field) return undefined;
  const { type = 'RollingUpdate', rollingUpdate } = wanted.spec?.[field] ?? {};
  return type !== 'RollingUpdate' && !rollingUpdate && live.spec?.[field]?.rollingUpdate ? field : undefined;
}

/** For a dry run, which cannot take fields over first: the object with the strategy that it has now. */
export function withLiveStrategy(wanted: KubeObject, live: KubeObject | undefined): KubeObject {
  const field = live && fieldLeavingRollingUpdate(wanted, live);
  return field ? { ...wanted, spec: { ...wanted.spec, [field]: live.spec[field] } } : wanted;
}

export function needsTakeover(session: Session, wanted: KubeObject, live: KubeObject | undefined): boolean {
  if (!live) return false;
  const isAdopted = session.options.prune?.adopt === true && isManagedByHelm(live);
  return isAdopted || fieldLeavingRollingUpdate(wanted, live) !== undefined;
}

/** Rewrites who owns the fields of the objects, and nothing else. Returns those to try again. */
export async function takeFieldsOver(session: Session, objects: readonly KubeObject[]): Promise<Issue[]> {
  const live = await readLive(session, objects);
  await session.beforeWrite();
  const due = objects.filter((object) => needsTakeover(session, object, live.get(object)));
  return gather(due, async (object): Promise<Issue[]> => {
    const current = live.get(object)!;
    const managedFields = entriesAfterTakeover(object, current, session.options.prune?.adopt === true);
    const patch = JSON.stringify({ metadata: { resourceVersion: current.metadata.resourceVersion, managedFields } });
    const argv = ['patch', '--type=merge', `--patch=${patch}`];
    const { ok, errors } = await session.kubectl.run(argv, [session.served.referenceTo(object)!]);
    if (ok) return [];
    const issues = [{ object, reason: errors[0] }];
    if (CONFLICT.test(errors[0]) || isTransient(errors[0])) return issues;
    throw session.failure('the server refused to hand over the fields of:', issues);
  });
}

/** `live` without the fields that an apply of `wanted` removes once it has taken over from Helm. */
export function withoutHelmsFields(wanted: KubeObject, live: KubeObject): KubeObject {
  const managedFields = entriesAfterTakeover(wanted, live, true);
  const [ours, ...others] = claimsOn({ ...live, metadata: { ...live.metadata, managedFields } });
  return withoutFieldsOf([ours], live, wanted, others);
}

function entriesAfterTakeover(wanted: KubeObject, live: KubeObject, adopt: boolean): JsonObject[] {
  const before = ourEntry(live);
  const all = recordsIn(live.metadata.managedFields).filter((entry) => entry !== before);
  const helms = adopt ? all.filter(isHelms) : [];
  const others = deepCopy(all.filter((entry) => !helms.includes(entry)));
  const fields = deepCopy(before?.fieldsV1 ?? {});
  for (const { fieldsV1 } of helms) addFields(fields, withoutData(fieldsV1 ?? {}, live));

  const strategy = fieldLeavingRollingUpdate(wanted, live);
  if (strategy) {
    for (const { fieldsV1 } of others) delete fieldsV1?.['f:spec']?.[`f:${strategy}`]?.['f:rollingUpdate'];
    const settings = Object.keys(live.spec[strategy].rollingUpdate).map((key) => [`f:${key}`, {}]);
    const rollingUpdate = { '.': {}, ...Object.fromEntries(settings) };
    addFields(fields, { 'f:spec': { [`f:${strategy}`]: { 'f:rollingUpdate': rollingUpdate } } });
  }
  const { apiVersion } = before ?? helms[0] ?? live;
  const ours = { ...before, manager: FIELD_MANAGER, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1' };
  return [{ ...ours, fieldsV1: fields }, ...others];
}

/** What Helm generated or marked to keep must stay though the input lacks it, so it is left with no owner. */
function withoutData(fieldsV1: JsonObject, live: KubeObject): JsonObject {
  const holdsData = live.kind === 'Secret' || (DATA_KINDS.includes(groupKindOf(live)) && !isCrd(live));
  const fields = deepCopy(holdsData ? { 'f:metadata': fieldsV1['f:metadata'] } : fieldsV1);
  delete fields['f:metadata']?.['f:annotations']?.['f:helm.sh/resource-policy'];
  return withoutContainers(fields);
}

/** An update owns maps themselves (`.`), and an apply that gave one up would remove others' keys with it. */
function withoutContainers(fields: JsonObject): JsonObject {
  for (const [key, below] of Object.entries(fields)) {
    if (!isRecord(below)) continue;
    const isMap = key.startsWith('f:') && '.' in below;
    withoutContainers(below);
    if (!isMap || !['f:annotations', 'f:labels', 'f:data', 'f:binaryData'].includes(key)) continue;
    delete below['.'];
    if (Object.keys(below).length === 0) delete fields[key];
  }
  return fields;
}

function addFields(target: JsonObject, more: JsonObject): void {
  for (const [key, below] of Object.entries(more)) addFields((target[key] ??= {}), below);
}
