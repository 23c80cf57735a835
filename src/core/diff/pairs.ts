import { identityOf, KubeObject } from '../kube/object';
import { groupBy } from '../util/collections';
import { deepEqual } from '../util/json';
import { canonical } from './canonical';
import { csvKinships } from './csv-upgrade';
import { fieldChanges } from './fields';
import { FieldChange } from './plan';

export interface Pair<T = KubeObject> {
  readonly before: T;
  readonly after: T;
}

export interface Pairing<T = KubeObject> {
  readonly pairs: readonly Pair<T>[];
  readonly removed: readonly T[];
  readonly added: readonly T[];
}

/** Items with one key are the same thing. Undefined matches nothing. */
export type Kinship<T = KubeObject> = (item: T, side: keyof Pair) => string | undefined;

/** Pairs items by the first kinship, then what is left by the second, and so on. */
export function pairUp<T>(before: readonly T[], after: readonly T[], kinships: readonly Kinship<T>[]): Pairing<T> {
  const pairs: Pair<T>[] = [];
  let [removed, added] = [before, after];
  for (const keyOf of kinships) {
    if (removed.length === 0 || added.length === 0) break;
    const waiting = groupBy([...removed].reverse(), (item) => keyOf(item, 'before'));
    waiting.delete(undefined);
    const taken = new Set<T>();
    added = added.filter((item) => {
      const partner = waiting.get(keyOf(item, 'after'))?.pop();
      if (partner === undefined) return true;
      taken.add(partner);
      pairs.push({ before: partner, after: item });
      return false;
    });
    removed = removed.filter((item) => !taken.has(item));
  }
  return { pairs, removed, added };
}

/** Objects by identity. A CSV, whose name holds its version, also pairs with the CSV of the same operator. */
export function pairObjects(before: readonly KubeObject[], after: readonly KubeObject[], areBundles: boolean): Pairing {
  return pairUp(before, after, [storedAs, ...csvKinships(areBundles)]);
}

export function storedAs(object: KubeObject): string {
  return `${identityOf(object)}${object.metadata.name === undefined ? `/${object.metadata.generateName}` : ''}`;
}

/** The fields that differ once spelling is set aside. */
export function objectChanges({ before, after }: Pair): FieldChange[] {
  return deepEqual(before, after) ? [] : fieldChanges(canonical(before), canonical(after));
}
