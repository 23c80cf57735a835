import { isPublicInSecret, isSecret, withoutSecrets } from '../kube/secrets';
import { groupBy } from '../util/collections';
import { compareText, deepEqual, getOwn, isRecord, Json, JsonObject } from '../util/json';
import { withKey } from './paths';
import { FieldChange } from './plan';

/** Fields that tell a list's items apart. The first that is unique on both sides is used. */
const ITEM_KEYS = [
  'name',
  'mountPath',
  'containerPort',
  'port',
  'serviceAccountName',
  'generateName',
  'type',
  'key',
  'path',
  'kind',
  'version',
];

/** Lists whose order is their meaning. */
const ORDERED_LIST = /^(args|command|initContainers|envFrom|nameservers|searches|ipFamilies)$|(Args|Command)$/;

/** Maps that are listed key by key, even when the whole map comes or goes. */
const OPEN_MAPS = ['metadata', 'labels', 'annotations', 'data', 'binaryData', 'stringData'];

interface Place {
  readonly path: string;
  /** The nearest key. */
  readonly key: string;
  /** The keys from the enclosing Secret down, if there is one. */
  readonly inSecret?: readonly string[];
}

/** The fields that differ, whatever the order of keys and of most lists. A Secret's values are left out. */
export function fieldChanges(before: Json, after: Json): FieldChange[] {
  return compare(before, after, { path: '', key: '' });
}

/** Equal for two values exactly when `fieldChanges` finds nothing between them. */
export function orderlessKey(value: Json, key = ''): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => orderlessKey(item));
    return `[${(ORDERED_LIST.test(key) ? items : items.sort()).join()}]`;
  }
  if (!isRecord(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((each) => `${JSON.stringify(each)}:${orderlessKey(value[each], each)}`).join()}}`;
}

function compare(before: Json, after: Json, place: Place): FieldChange[] {
  if (deepEqual(before, after)) return [];
  const absent = OPEN_MAPS.includes(place.key) && !deepEqual(before ?? after, {}) ? {} : undefined;
  const [from, to] = [before ?? absent, after ?? absent];
  if (isRecord(from) && isRecord(to)) return compareMaps(from, to, place);
  if (Array.isArray(before) && Array.isArray(after) && !isHidden(place)) return compareLists(before, after, place);
  return [changeOf(before, after, place)];
}

function compareMaps(before: JsonObject, after: JsonObject, place: Place): FieldChange[] {
  const inSecret = place.inSecret ?? (isSecret(before) || isSecret(after) ? [] : undefined);
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort(compareText);
  return keys.flatMap((key) =>
    compare(getOwn(before, key), getOwn(after, key), {
      path: withKey(place.path, key),
      key,
      inSecret: inSecret && [...inSecret, key],
    }),
  );
}

function compareLists(before: Json[], after: Json[], place: Place): FieldChange[] {
  const itemKey = ITEM_KEYS.find((key) => isUniqueIn(before, key) && isUniqueIn(after, key));
  if (itemKey) return compareNamedItems(before, after, itemKey, place);
  const [gone, come] = [itemsNotIn(before, after), itemsNotIn(after, before)];
  const item = { ...place, path: `${place.path}[]`, key: '' };
  if (ORDERED_LIST.test(place.key)) {
    const kept = (list: Json[], changed: Json[]): string => orderlessKey(itemsNotIn(list, changed), place.key);
    // A word that is not a flag means little without its neighbours.
    const needsContext = [...gone, ...come].some((each) => typeof each === 'string' && !each.startsWith('-'));
    if (needsContext || kept(before, gone) !== kept(after, come)) return [changeOf(before, after, place)];
  }
  if (gone.length === 1 && come.length === 1) return compare(gone[0], come[0], item);
  return [
    ...gone.map((each) => changeOf(each, undefined, item)),
    ...come.map((each) => changeOf(undefined, each, item)),
  ];
}

function compareNamedItems(before: JsonObject[], after: JsonObject[], itemKey: string, place: Place): FieldChange[] {
  const [from, to] = [before, after].map((list) => new Map(list.map((item) => [String(item[itemKey]), item])));
  const changes = [...new Set([...from.keys(), ...to.keys()])]
    .sort(compareText)
    .flatMap((name) => compare(from.get(name), to.get(name), { ...place, path: `${place.path}[${name}]`, key: '' }));
  const [oldOrder, newOrder] = [
    [...from.keys()].filter((name) => to.has(name)),
    [...to.keys()].filter((name) => from.has(name)),
  ];
  const isReordered = ORDERED_LIST.test(place.key) && !deepEqual(oldOrder, newOrder);
  return isReordered ? [changeOf(oldOrder, newOrder, place), ...changes] : changes;
}

function isUniqueIn(list: readonly Json[], key: string): boolean {
  const names = list.map((item) => (isRecord(item) && !isSecret(item) ? item[key] : undefined));
  const areScalars = names.every((name) => typeof name === 'string' || typeof name === 'number');
  return areScalars && new Set(names.map(String)).size === list.length;
}

/** What is left of `list` once each item of `others` has cancelled one equal to it. */
function itemsNotIn(list: readonly Json[], others: readonly Json[]): Json[] {
  const available = groupBy(others, (item) => orderlessKey(item));
  return list.filter((item) => !available.get(orderlessKey(item))?.splice(-1).length);
}

function isHidden({ inSecret }: Place): boolean {
  if (inSecret === undefined) return false;
  // A map where a label or the type belongs may be the data, indented too far.
  const deepest = inSecret[0] !== 'metadata' ? 1 : inSecret[1] === 'labels' ? 3 : Infinity;
  return !isPublicInSecret(inSecret) || inSecret.length > deepest;
}

function changeOf(before: Json, after: Json, place: Place): FieldChange {
  const change = before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
  const holdsMore = place.inSecret && [before, after].some((value) => [value].flat().some(isRecord));
  if (isHidden(place) || holdsMore) return { change, path: place.path, hidden: true };
  return { change, path: place.path, before: withoutSecrets(before), after: withoutSecrets(after) };
}
