import { parseRange, RANGE_FIX } from '../../csv/version-range';
import { valueAt } from '../../manifest/json';
import { Problem } from '../rule';
import { entriesOf } from './graph';
import { CatalogRule, isText, packagesOf } from './rule';

export const skips: CatalogRule = {
  id: 'catalog-skips',
  severity: 'error',
  summary: "An entry's skipRange is not in OLM's syntax, or its skips is not a list of names.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ channels }) => channels)) {
      for (const { path, skipRange } of entriesOf(at)) {
        if (skipRange && !parseRange(skipRange)) {
          const message = 'OLM cannot read this range.';
          yield { at, path: [...path, 'skipRange'], value: skipRange, message, fix: RANGE_FIX };
        }
        const value = valueAt(at.object, [...path, 'skips']) ?? [];
        if (!Array.isArray(value) || !value.every(isText)) {
          yield {
            at,
            path: [...path, 'skips'],
            value,
            message: 'OLM cannot read this.',
            fix: 'List names of bundles.',
          };
        }
      }
    }
  },
};
