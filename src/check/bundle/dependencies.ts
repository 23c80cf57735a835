import { readMetadataLists } from '../../csv/bundle-metadata';
import { parseRange, RANGE_FIX } from '../../csv/version-range';
import { show } from '../../manifest/errors';
import { isRecord } from '../../manifest/json';
import { Json } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const dependencies: BundleRule = {
  id: 'bundle-dependencies',
  severity: 'warning',
  refusedByWrite: true,
  summary: "An entry of a bundle's dependencies.yaml or properties.yaml is incomplete, or the file cannot be read.",
  *check({ csv, metadataFiles }): Iterable<Problem> {
    const lists = readMetadataLists(metadataFiles);
    for (const message of lists.faults) yield { at: csv, message, fix: 'OLM passes over the whole file until then.' };
    for (const [list, entries] of [
      ['dependencies', lists.dependencies],
      ['properties', lists.properties],
    ] as const) {
      for (const entry of entries) {
        const fix = fixFor(entry, list === 'dependencies');
        if (fix) yield { at: csv, message: `OLM cannot use ${show(entry)} among the bundle's ${list}.`, fix };
      }
    }
  },
};

function fixFor(entry: Json, isDependency: boolean): string | undefined {
  if (!isRecord(entry) || !entry.type || entry.value === undefined) return 'Give it a type and a value.';
  if (!isDependency) return undefined;
  const { type, value } = entry;
  if (type === 'olm.gvk' && !(value?.group && value.version && value.kind)) return 'Give a group, version and kind.';
  if (type !== 'olm.package') return undefined;
  if (!value?.packageName) return 'Give a packageName.';
  return parseRange(value.version) ? undefined : `Give its version as a range. ${RANGE_FIX}`;
}
