import { isVersion, VERSION_FIX } from '../../csv/version-range';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const version: BundleRule = {
  id: 'bundle-version',
  severity: 'error',
  summary: 'A CSV has no version, or one that is not strict semver, so no catalog can hold it.',
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.spec?.version;
    if (isVersion(value)) return;
    const message = 'A catalog takes only a bundle with a strict semver version.';
    yield { at: csv, path: ['spec', 'version'], value, message, fix: VERSION_FIX };
  },
};
