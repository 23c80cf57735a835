// A CRD's schema is most of a cluster's bytes, and clusters repeat it. So they hold one frozen copy, and what is worked
// out from it is remembered. Whoever changes such a value works on a copy, which `deepCopy` or `thawPath` gives.
import { isText, Json, JsonObject, JsonPath, setOwn } from './json';

const shared = new WeakSet<object>();
const unsorted = new WeakSet<object>();
const keysToDefaults = new WeakMap<object, string[]>();

/** Freezes plain data, all the way down, so that several documents can hold it. */
export function share<T extends object>(value: T): T {
  freeze(value);
  shared.add(value);
  return value;
}

/** Notes on its way what few parts have, so that later walks can pass over the others. Returns whether it may have. */
function freeze(value: JsonObject): boolean {
  if (Object.isFrozen(value)) return true;
  const isMap = !Array.isArray(value);
  let isUnsorted = false;
  let toDefaults: string[] | undefined;
  let previous = '';
  for (const key in value) {
    const child = value[key];
    const isNoted = typeof child === 'object' && child !== null && freeze(child);
    isUnsorted ||= (isMap && key < previous) || (isNoted && !hasKeysInOrder(child));
    if (key === 'default' || (isNoted && keysToDefaults.has(child))) (toDefaults ??= []).push(key);
    previous = key;
  }
  if (isUnsorted) unsorted.add(value);
  if (toDefaults) keysToDefaults.set(value, toDefaults);
  Object.freeze(value);
  return isUnsorted || toDefaults !== undefined;
}

/** For a shared value or a part of one: whether the keys of every map in it are sorted. */
export function hasKeysInOrder(value: object): boolean {
  return !unsorted.has(value);
}

/** For a shared value or a part of one: its keys that are `default`, or that lead to a map with that key. */
export function keysLeadingToDefault(value: object): readonly string[] {
  return keysToDefaults.get(value) ?? [];
}

/** Whether this very value was given to `share`, and so can never change. */
export function isShared(value: object): boolean {
  return shared.has(value);
}

/** A copy of parsed data that holds the same shared values. */
export function copyAroundShared(value: Json): Json {
  if (typeof value !== 'object' || value === null || isShared(value)) return value;
  if (Array.isArray(value)) return value.every(isText) ? value.slice() : value.map(copyAroundShared);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) setOwn(copy, key, copyAroundShared(value[key]));
  return copy;
}

/** The map or list at `path`, which may now be changed: `root` gets its own copy of each frozen one on the way. */
export function thawPath(root: Json, path: JsonPath): Json {
  let holder = root;
  for (const step of path) {
    const child = holder[step];
    if (Object.isFrozen(child)) setOwn(holder, String(step), Array.isArray(child) ? [...child] : { ...child });
    holder = holder[step];
  }
  return holder;
}

/** Computes once for a shared value and a `variant`, which must name all else that the result depends on. */
export class SharedResults<T> {
  private readonly results = new Map<string, WeakMap<object, T>>();

  public of(value: object, variant: string, compute: () => T): T {
    if (!isShared(value)) return compute();
    let results = this.results.get(variant);
    if (!results) this.results.set(variant, (results = new WeakMap()));
    let result = results.get(value);
    if (result === undefined) results.set(value, (result = compute()));
    return result;
  }
}
