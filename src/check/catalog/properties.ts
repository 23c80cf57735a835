import { parseRange, RANGE_FIX } from '../../csv/version-range';
import { isRecord, recordsIn } from '../../manifest/json';
import { Problem } from '../rule';
import { CatalogRule, isText, packagesOf } from './rule';

const MAP_TYPES = ['olm.package', 'olm.package.required', 'olm.gvk', 'olm.gvk.required', 'olm.bundle.object'];

export const properties: CatalogRule = {
  id: 'catalog-properties',
  severity: 'error',
  summary: "A bundle's property has no type or no value, or requires a package in a range that OLM cannot read.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      for (const [index, { type, value }] of recordsIn(at.object.properties).entries()) {
        const path = ['properties', index];
        if (!isText(type) || value === undefined || (MAP_TYPES.includes(type) && !isRecord(value))) {
          yield {
            at,
            path,
            value: { type, value },
            message: 'OLM cannot read this property.',
            fix: 'Give it a type, and a value of that type.',
          };
        } else if (type === 'olm.package.required' && !parseRange(value.versionRange)) {
          // opm serves such a catalog; only this bundle fails to resolve.
          const range = { path: [...path, 'value', 'versionRange'], value: value.versionRange };
          yield { at, ...range, message: 'OLM cannot read this range.', fix: RANGE_FIX, severity: 'warning' };
        }
      }
    }
  },
};
