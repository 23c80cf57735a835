import { Sourced } from '../../kube/object';
import { compareVersions, isVersion, parseRange, RANGE_FIX } from '../../operator/version-range';
import { Json, JsonPath, valueAt } from '../../util/json';
import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { CatalogRule, isText, packagesOf, packageValuesOf } from './rule';

export interface ChannelEntry {
  readonly name: string;
  readonly replaces?: string;
  readonly skips: readonly string[];
  readonly skipRange?: Json;
  /** Leads from the channel to the entry. */
  readonly path: JsonPath;
}

export function entriesOf({ object }: Sourced<Json>): ChannelEntry[] {
  const entries: Json[] = Array.isArray(object.entries) ? object.entries : [];
  return entries.map((entry, index) => ({
    name: entry?.name,
    replaces: isText(entry?.replaces) ? entry.replaces : undefined,
    skips: Array.isArray(entry?.skips) ? entry.skips : [],
    skipRange: entry?.skipRange,
    path: ['entries', index],
  }));
}

/** The entries that no other replaces or skips. A skipRange does not count. */
export function headsOf(entries: readonly ChannelEntry[]): ChannelEntry[] {
  const reached = new Set(entries.flatMap(({ replaces, skips }) => [replaces, ...skips]));
  const heads = entries.filter(({ name }) => !reached.has(name));
  return [...new Map(heads.map((head) => [head.name, head])).values()];
}

/** For messages: `a, b and c`. */
export function listed(entries: readonly ChannelEntry[]): string {
  const names = entries.map(({ name }) => name);
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names[names.length - 1]}` : names.join('');
}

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

export const skips: CatalogRule = {
  id: 'catalog-skips',
  severity: 'error',
  summary: "An entry's skipRange is not in OLM's syntax, or its skips is not a list of names.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ channels }) => channels)) {
      for (const { path, skipRange } of entriesOf(at)) {
        if (skipRange && !parseRange(skipRange)) {
          const message = 'OLM cannot read this range.';
          yield { at, path: [...path, 'skipRange'], value: skipRange, message, fix: RANGE_FIX };
        }
        const value = valueAt(at.object, [...path, 'skips']) ?? [];
        if (!Array.isArray(value) || !value.every(isText)) {
          yield {
            at,
            path: [...path, 'skips'],
            value,
            message: 'OLM cannot read this.',
            fix: 'List names of bundles.',
          };
        }
      }
    }
  },
};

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
