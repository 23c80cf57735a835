import { Problem } from '../rule';
import { CSV_NAME } from './csv-name';
import { BundleRule } from './rule';

export const replaces: BundleRule = {
  id: 'bundle-replaces',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A CSV's replaces or skips holds its own name, or something that cannot be a CSV's name.",
  *check({ csv }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const skips: unknown[] = Array.isArray(spec?.skips) ? spec.skips : [];
    const edges = skips.map((value, index) => ({ path: ['spec', 'skips', index], value }));
    if (spec?.replaces) edges.unshift({ path: ['spec', 'replaces'], value: spec.replaces });
    for (const edge of edges) {
      if (!CSV_NAME.accepts(edge.value)) {
        yield { at: csv, ...edge, message: 'No CSV can have this name.', fix: CSV_NAME.fix };
      } else if (edge.value === metadata.name) {
        yield { at: csv, ...edge, message: 'This is the CSV itself.', fix: 'Name an earlier one.' };
      }
    }
  },
};
