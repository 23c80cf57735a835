// A CRD's schema is most of a cluster's bytes, and clusters repeat it. So they hold one frozen copy, and what is worked
// out from it is remembered. Whoever changes such a value works on a copy, which `deepCopy` or `thawPath` gives.
import { Json, JsonObject, JsonPath, setOwn } from './json';

// On the global object, since the linked library holds this module twice: for `FastApp`, and for the rest.
const sharedValues: WeakSet<object> = ((globalThis as Json)[Symbol.for('cdk8s-operator-kit.shared')] ??= new WeakSet());

/** Freezes plain data, all the way down, so that several documents can hold it. */
export function share<T extends object>(value: T): T {
  freeze(value);
  sharedValues.add(value);
  return value;
}

function freeze(value: JsonObject): void {
  for (const key in value) {
    const child = value[key];
    if (typeof child === 'object' && !Object.isFrozen(child)) freeze(child);
  }
  Object.freeze(value);
}

/** Whether this very value was given to `share`, and so can never change. */
export function isShared(value: object): boolean {
  return sharedValues.has(value);
}

/** A copy of parsed data that holds the same shared values. */
export function copyAroundShared(value: Json): Json {
  if (typeof value !== 'object' || value === null || isShared(value)) return value;
  if (Array.isArray(value)) return value.map(copyAroundShared);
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
    let known = this.results.get(variant);
    if (!known) this.results.set(variant, (known = new WeakMap()));
    let result = known.get(value);
    if (result === undefined) known.set(value, (result = compute()));
    return result;
  }
}
