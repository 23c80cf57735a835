import { isDeepStrictEqual } from 'node:util';
import { loadAll, YAML11_SCHEMA } from 'js-yaml';

/** `was` is absent for what is new, and `now` for what is gone. */
export interface Difference {
  /** The file, the object and the field, as `dist/a.yaml > Deployment ops/web > spec > replicas`. */
  at: string;
  was?: unknown;
  now?: unknown;
}

export interface Correction extends Difference {
  /** The releases that gave the wrong result, each by its commit or the start of it. */
  releases: string[];
  example: string;
  reason: string;
}

type Files = Record<string, string>;

/** YAML and JSON count as the objects that they hold, in their order. Any other file counts as its text. */
export function differences(was: Files, now: Files): Difference[] {
  return keysOf(was, now).flatMap((file) => {
    if (was[file] === now[file]) return [];
    if (!(file in was && file in now && /\.(ya?ml|json)$/.test(file))) return compare(file, was[file], now[file]);
    const [before, after] = [objectsIn(was[file]), objectsIn(now[file])];
    const order = (own: object, other: object) => Object.keys(own).filter((name) => name in other);
    const [first, second] = [order(before, after), order(after, before)];
    const moved = isDeepStrictEqual(first, second) ? [] : [{ at: `${file} > order`, was: first, now: second }];
    return [...compare(file, before, after), ...moved];
  });
}

/** Both lists are empty when the corrections account for exactly what differs. */
export function reconcile(found: Difference[], corrections: Correction[]) {
  const explains = ({ at, was, now, reason }: Correction, difference: Difference) =>
    reason.trim() !== '' && isDeepStrictEqual([at, was, now], [difference.at, difference.was, difference.now]);
  return {
    unexplained: found.filter((difference) => !corrections.some((entry) => explains(entry, difference))),
    stale: corrections.filter((entry) => !found.some((difference) => explains(entry, difference))),
  };
}

function objectsIn(text: string) {
  const objects: Record<string, unknown> = {};
  // Kubernetes reads YAML 1.1, where losing the quotes of "on" changes the value.
  for (const object of loadAll(text, { schema: YAML11_SCHEMA }) as any[]) {
    if (object === null) continue;
    const id = [object.metadata?.namespace, object.metadata?.name ?? object.name].filter(Boolean).join('/');
    let name = `${object.kind ?? object.schema ?? 'document'} ${id}`.trim();
    while (name in objects) name += ' again';
    objects[name] = object;
  }
  return objects;
}

function compare(at: string, was: any, now: any): Difference[] {
  if (isDeepStrictEqual(was, now)) return [];
  const shapeOf = (value: unknown) => Object.prototype.toString.call(value);
  if (shapeOf(was) !== shapeOf(now) || !/Object|Array/.test(shapeOf(was))) return [{ at, was, now }];
  return keysOf(was, now).flatMap((key) => compare(`${at} > ${key}`, was[key], now[key]));
}

function keysOf(was: object, now: object) {
  return [...new Set([...Object.keys(was), ...Object.keys(now)])];
}
