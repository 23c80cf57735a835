import { Problem } from '../rule';
import { ChannelEntry, entriesOf, headsOf, listed } from './graph';
import { CatalogRule, packagesOf } from './rule';

export const replacesChain: CatalogRule = {
  id: 'catalog-replaces-chain',
  severity: 'error',
  summary: "A channel's replaces form a cycle, or an entry is stranded: neither on the head's chain nor skipped.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ channels }) => channels)) {
      const entries = entriesOf(at);
      const heads = headsOf(entries);
      if (heads.length !== 1) continue;
      const skipped = new Set(entries.flatMap(({ skips }) => skips));
      const chain = chainFrom(heads[0], entries, skipped);
      const { name: last, replaces: next } = [...chain.values()][chain.size - 1];
      const subject = `In channel ${at.object.name} of ${at.object.package}`;
      if (next !== undefined && !skipped.has(next) && chain.has(next)) {
        const message = `${subject}, the replaces form a cycle: ${[...chain.keys(), next].join(' -> ')}.`;
        yield { at, message, fix: `Do not let ${last} replace ${next}.` };
        continue;
      }
      const stranded = entries.filter(({ name }) => !chain.has(name) && !skipped.has(name));
      if (stranded.length === 0) continue;
      const cause = next !== undefined && skipped.has(next) ? ` The chain ends at ${next}, as it is also skipped.` : '';
      const verb = stranded.length > 1 ? 'are' : 'is';
      yield {
        at,
        message: `${subject}, ${listed(stranded)} ${verb} stranded, with no upgrade to ${heads[0].name}.${cause}`,
        fix: "Put each entry on the head's chain of replaces, or name it in a skips.",
      };
    }
  },
};

/** As opm walks it: a skipped entry ends the chain. */
function chainFrom(
  head: ChannelEntry,
  entries: readonly ChannelEntry[],
  skipped: Set<string>,
): Map<string, ChannelEntry> {
  const byName = new Map<string | undefined, ChannelEntry>(entries.map((entry) => [entry.name, entry]));
  const chain = new Map([[head.name, head]]);
  for (let entry = head; entry.replaces !== undefined;) {
    const next = byName.get(entry.replaces);
    if (!next || skipped.has(next.name) || chain.has(next.name)) break;
    chain.set(next.name, next);
    entry = next;
  }
  return chain;
}
