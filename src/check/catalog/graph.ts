import { JsonPath } from '../../manifest/json';
import { Json, Sourced } from '../../manifest/object';
import { isText } from './rule';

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
