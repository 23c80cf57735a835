import { Problem } from '../rule';
import { entriesOf } from './graph';
import { CatalogRule, packagesOf } from './rule';

export const bundleChannel: CatalogRule = {
  id: 'catalog-bundle-channel',
  severity: 'error',
  summary: 'A bundle is in no channel of its package.',
  *check(documents): Iterable<Problem> {
    for (const { channels, bundles } of packagesOf(documents)) {
      const entered = new Set(channels.flatMap(entriesOf).map(({ name }) => name));
      for (const at of bundles.filter(({ object }) => !entered.has(object.name))) {
        yield { at, message: 'This bundle is in no channel.', fix: 'Add it to one, or remove it.' };
      }
    }
  },
};
