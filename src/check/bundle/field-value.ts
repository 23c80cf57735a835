import { conform } from '../../csv/schema/conform';
import { JsonPath } from '../../manifest/json';
import { Json } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule } from './rule';

/** Other rules say more about these. */
const COVERED = /^spec(\.(install|install\.spec\.deployments|version|minKubeVersion|relatedImages\.\d+\.\w+))?$/;

export const fieldValue: BundleRule = {
  id: 'bundle-field-value',
  // OLM rewrites a CSV before it applies it, which mends some of these.
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A field of a CSV has the wrong type, or lacks a part that the CSV CRD requires.',
  *check({ csv }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const parts: [JsonPath, Json, string][] = [
      [['metadata', 'annotations'], metadata.annotations ?? {}, 'text{}'],
      [['metadata', 'labels'], metadata.labels ?? {}, 'text{}'],
      [['spec'], spec, 'CsvSpec'],
    ];
    for (const [start, part, type] of parts) {
      for (const { kind, path: rest, value, fix } of conform(part, type).misfits) {
        const path = [...start, ...rest];
        if (kind === 'unknown' || COVERED.test(path.join('.'))) continue;
        const message = value === undefined ? 'The CSV CRD requires this field.' : 'The CSV CRD refuses this value.';
        yield { at: csv, path, value, message, fix };
      }
    }
  },
};
