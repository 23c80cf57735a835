import { Problem } from '../rule';
import { ChannelEntry, entriesOf, headsOf, listed } from './graph';
import { CatalogRule, packagesOf } from './rule';

export const channelHead: CatalogRule = {
  id: 'catalog-channel-head',
  severity: 'error',
  summary: 'A channel does not have exactly one head: the entry that no other replaces or skips.',
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ channels }) => channels)) {
      const entries = entriesOf(at);
      const heads = headsOf(entries);
      const subject = `Channel ${at.object.name} of ${at.object.package}`;
      if (heads.length > 1) {
        const message = `${subject} has ${heads.length} heads, ${listed(heads)}: no entry replaces or skips them.`;
        yield { at, message, fix: `Name all but the newest in a replaces or skips.${hintFor(entries, heads)}` };
      } else if (heads.length === 0 && entries.length > 0) {
        const message = `${subject} has no head, as there is a cycle among ${listed(entries)}.`;
        yield { at, message, fix: 'Let no entry replace or skip the newest.' };
      }
    }
  },
};

function hintFor(entries: readonly ChannelEntry[], heads: readonly ChannelEntry[]): string {
  const names = new Set(entries.map(({ name }) => name));
  for (const { name, replaces } of entries) {
    if (replaces === undefined || names.has(replaces)) continue;
    const meant = heads.find((head) => head.name !== name && String(head.name).endsWith(replaces));
    if (meant) return ` ${name} replaces "${replaces}", which is not a whole name: write "${meant.name}".`;
  }
  return heads.some(({ skipRange }) => skipRange) ? ' A skipRange does not count.' : '';
}
