import { isVersion } from '../../csv/version-range';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const nameVersion: BundleRule = {
  id: 'bundle-name-version',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A CSV's name does not hold its version, as happens when only one of them is bumped.",
  *check({ csv }): Iterable<Problem> {
    const { name } = csv.object.metadata;
    const version = csv.object.spec?.version;
    if (name === undefined || !isVersion(version)) return;
    // A name can hold neither "+" nor capitals.
    const wanted = version.split('+')[0].toLowerCase();
    if (new RegExp(String.raw`(?<!\d)${wanted.replaceAll('.', '\\.')}(?!\d)`).test(name)) return;
    const message = `It does not hold spec.version, ${version}.`;
    yield { at: csv, path: ['metadata', 'name'], value: name, message, fix: `Name it "<package>.v${wanted}".` };
  },
};
