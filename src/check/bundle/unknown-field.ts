import { conform } from '../../csv/schema/conform';
import { Problem } from '../rule';
import { BundleRule } from './rule';

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

export const unknownField: BundleRule = {
  id: 'bundle-unknown-field',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A CSV has a field that its CRD lacks, which OLM drops without a word.',
  *check({ csv }): Iterable<Problem> {
    const paths = [
      ...Object.keys(csv.object).flatMap((field) => (TOP_FIELDS.includes(field) ? [] : [[field]])),
      ...conform(csv.object.spec, 'CsvSpec')
        .misfits.filter(({ kind }) => kind === 'unknown')
        .map(({ path }) => ['spec', ...path]),
    ];
    for (const path of paths) {
      const fix = 'Check its spelling and indentation, or remove it.';
      yield { at: csv, path, message: 'A CSV has no such field, so OLM drops it.', fix };
    }
  },
};
