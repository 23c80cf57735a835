import { compareVersions, isVersion } from '../../csv/version-range';
import { Problem } from '../rule';
import { entriesOf } from './graph';
import { CatalogRule, packagesOf, packageValuesOf } from './rule';

export const downgrade: CatalogRule = {
  id: 'catalog-downgrade',
  severity: 'warning',
  summary: 'An entry replaces a bundle of a higher version, so OLM downgrades those who have it.',
  *check(documents): Iterable<Problem> {
    for (const { channels, bundles } of packagesOf(documents)) {
      const versions = new Map(bundles.map((bundle) => [bundle.object.name, packageValuesOf(bundle)[0]?.version]));
      for (const at of channels) {
        for (const { name, replaces, path } of entriesOf(at)) {
          const [to, from] = [versions.get(name), versions.get(replaces)];
          if (!isVersion(to) || !isVersion(from) || compareVersions(to, from) >= 0) continue;
          const message = `OLM would take those who run ${from} down to ${to}.`;
          yield { at, path: [...path, 'replaces'], value: replaces, message, fix: 'Let the newer replace the older.' };
        }
      }
    }
  },
};
