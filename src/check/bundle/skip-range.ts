import { parseRange, RANGE_FIX } from '../../csv/version-range';
import { valueAt } from '../../manifest/json';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const skipRange: BundleRule = {
  id: 'bundle-skip-range',
  severity: 'error',
  summary: "A CSV's olm.skipRange is not a range in OLM's syntax, so no catalog can hold it.",
  *check({ csv }): Iterable<Problem> {
    const path = ['metadata', 'annotations', 'olm.skipRange'];
    const value = valueAt(csv.object, path);
    if (!value || parseRange(value)) return;
    yield { at: csv, path, value, message: 'OLM cannot read this range.', fix: RANGE_FIX };
  },
};
