import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { entriesOf } from './graph';
import { CatalogRule, packagesOf } from './rule';

export const channelEntries: CatalogRule = {
  id: 'catalog-channel-entries',
  severity: 'error',
  summary: 'A channel is empty, lists an entry twice, or lists one for which there is no bundle.',
  *check(documents): Iterable<Problem> {
    for (const { channels, bundles } of packagesOf(documents)) {
      const known = new Set(bundles.map(({ object }) => object.name));
      for (const at of channels) {
        const entries = entriesOf(at);
        if (entries.length === 0) yield { at, message: 'This channel is empty.', fix: 'Add an entry, or remove it.' };
        for (const { name, path } of entries.filter((entry) => !known.has(entry.name))) {
          const fix = 'Add its olm.bundle document, or remove the entry.';
          yield { at, path: [...path, 'name'], value: name, message: 'The package has no such bundle.', fix };
        }
        for (const { entry } of repeated(entries, ({ name }) => name)) {
          const message = 'The channel lists this entry twice.';
          yield { at, path: [...entry.path, 'name'], value: entry.name, message, fix: 'Keep one of them.' };
        }
      }
    }
  },
};
