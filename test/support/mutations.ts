import * as fc from 'fast-check';
import { deepCopy } from '../../src/core/util/json';

const WRONG_VALUES = [undefined, null, '', 'text', 7, true, [], [null], ['text'], {}, [{}]];
/** Readers guarantee these. */
const GUARANTEED = /^\d+\.(apiVersion|kind|metadata|metadata\.name)$/;

function pathsIn(value: any, path: string[]): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]);
}

/** Copies of the documents, each with one value somewhere of the wrong shape. */
export function mutations(documents: any[]): fc.Arbitrary<any[]> {
  const paths = pathsIn(documents, []).filter((path) => path.length > 1 && !GUARANTEED.test(path.join('.')));
  return fc.tuple(fc.constantFrom(...paths), fc.constantFrom(...WRONG_VALUES)).map(([path, value]) => {
    const copy = deepCopy(documents);
    const parent = path.slice(0, -1).reduce((node: any, key) => node[key], copy);
    parent[path[path.length - 1]] = deepCopy(value);
    return copy;
  });
}
