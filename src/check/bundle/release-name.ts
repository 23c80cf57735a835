import { BUNDLE_ANNOTATIONS } from '../../csv/bundle-annotations';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const releaseName: BundleRule = {
  id: 'bundle-release-name',
  severity: 'error',
  summary: 'A CSV has spec.release, and is not named `<package>-v<version>-<release>`.',
  *check({ csv, annotations }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const packageName = annotations[BUNDLE_ANNOTATIONS.package];
    if (!spec?.release || !packageName) return;
    const wanted = `${packageName}-v${spec.version}-${spec.release}`;
    if (metadata.name === wanted) return;
    const message = 'With spec.release set, a catalog takes only one name.';
    yield { at: csv, path: ['metadata', 'name'], value: metadata.name, message, fix: `Name it "${wanted}".` };
  },
};
