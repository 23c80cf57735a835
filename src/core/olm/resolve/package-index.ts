import { compareVersions } from '../../operator/version-range';
import { InputError, nearest, show } from '../../util/errors';
import { compareText, Json } from '../../util/json';

const MOST_NAMES_SHOWN = 5;

export interface Api {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

export interface Property {
  readonly type: string;
  readonly value: Json;
}

/** A bundle that could be chosen. Reading `version` or `properties` may parse it, and throw an `InputError`. */
export interface Candidate {
  readonly packageName: string;
  /** The CSV's name, which upgrade edges use. */
  readonly name: string;
  readonly version: string;
  readonly properties: readonly Property[];
}

export interface Listing<Bundle extends Candidate = Candidate> {
  readonly name: string;
  readonly defaultChannel?: string;
  readonly channels: ReadonlyMap<string, readonly ChannelEntry<Bundle>[]>;
  /** With those that no channel holds. */
  readonly bundles: readonly Bundle[];
}

export interface ChannelEntry<Bundle extends Candidate = Candidate> {
  readonly bundle: Bundle;
  readonly replaces?: string;
  readonly skips?: readonly string[];
}

/** The packages of a catalog or a tree. It is too large to parse whole, so each is read when it is asked for. */
export interface PackageIndex<Bundle extends Candidate = Candidate> {
  readonly names: readonly string[];
  listing(name: string): Listing<Bundle> | undefined;
  /** The bundles of a package whose text names an API group. No other can provide an API of that group. */
  bundlesNaming(packageName: string, group: string): Bundle[];
}

/** Whether YAML or JSON has a `group` field with this value. It may say yes wrongly, and is far cheaper than parsing. */
export function namesGroup(text: Buffer, group: string): boolean {
  for (let at = text.indexOf(group); at >= 0 && group !== ''; at = text.indexOf(group, at + 1)) {
    if (/group["']?\s*:\s*["']?$/.test(text.toString('latin1', Math.max(at - 64, 0), at))) return true;
  }
  return false;
}

/** From the head down `replaces`, without the skipped entries. Where OLM would refuse several heads, the highest leads. */
export function channelOrder<Bundle extends Candidate>(entries: readonly ChannelEntry<Bundle>[]): Bundle[] {
  const byName = new Map(entries.map((entry) => [entry.bundle.name, entry]));
  const skipped = new Set(entries.flatMap(({ bundle, skips = [] }) => skips.filter((name) => name !== bundle.name)));
  const replaced = new Set(entries.map(({ bundle, replaces }) => replaces !== bundle.name && replaces));
  const heads = entries.filter(({ bundle }) => !skipped.has(bundle.name) && !replaced.has(bundle.name));
  const chain = new Set<ChannelEntry<Bundle>>();
  const starts = [...(heads.length > 0 ? heads : entries)];
  for (const head of starts.sort((left, right) => compareVersions(right.bundle.version, left.bundle.version))) {
    for (let entry: typeof head | undefined = head; entry && !chain.has(entry); entry = byName.get(entry.replaces!)) {
      chain.add(entry);
    }
  }
  return [...chain].map(({ bundle }) => bundle).filter(({ name }) => !skipped.has(name));
}

/** The bundles that OLM would consider, in its order: those of the default channel, or else of the others by name. */
export function preferredBundles<Bundle extends Candidate>(listing: Listing<Bundle>, ofDefault: boolean): Bundle[] {
  const channels = [...listing.channels].filter(([name]) => (name === listing.defaultChannel) === ofDefault);
  return channels.sort(([left], [right]) => compareText(left, right)).flatMap(([, entries]) => channelOrder(entries));
}

/** The bundle of a version, or else the head of a channel. No other is ever taken in its place. */
export function chooseBundle<Bundle extends Candidate>(
  listing: Listing<Bundle>,
  wanted: { readonly version?: string; readonly channel?: string },
): Bundle {
  const { name, channels } = listing;
  const channel = wanted.channel ?? listing.defaultChannel;
  if (wanted.channel !== undefined && !channels.has(wanted.channel)) {
    const choices = nearestNames(wanted.channel, channels.keys());
    throw new InputError(`${name} has no channel ${show(wanted.channel)}. ${choices}`);
  }
  const entries = channels.get(channel!) ?? [];
  if (wanted.version === undefined) {
    const [head] = channelOrder(entries);
    if (head) return head;
    const fix = `Give a version, as in ${name}@VERSION, or --channel with one of ${show([...channels.keys()])}`;
    throw new InputError(`${name} has no release in ${channel ? `the channel ${channel}` : 'a channel'}. ${fix}.`);
  }

  const version = wanted.version.replace(/^v/, '');
  const pool = wanted.channel === undefined ? listing.bundles : entries.map(({ bundle }) => bundle);
  // A name usually ends in the version, which spares parsing the other bundles.
  const likely = pool.filter((bundle) => bundle.name.endsWith(version));
  const found = [...likely, ...pool].find((bundle) => bundle.version === version);
  if (found) return found;
  const versions = pool.map((bundle) => bundle.version);
  const place = wanted.channel === undefined ? '' : ` in the channel ${channel}`;
  throw new InputError(`${name} has no version ${version}${place}. ${nearestVersions(version, versions)}`);
}

/** The head of the given or default channel, or of the others that hold `current` when the default does not. */
export function latestVersion(listing: Listing, current: string, channel?: string): string {
  if (channel !== undefined) return chooseBundle(listing, { channel }).version;
  const holding = [...listing.channels]
    .filter(([, entries]) => entries.some(({ bundle }) => bundle.name.endsWith(current) && bundle.version === current))
    .map(([name]) => name);
  const others = holding.includes(listing.defaultChannel!) ? [] : holding;
  const heads = [undefined, ...others].map((name) => chooseBundle(listing, { channel: name }).version);
  return heads.sort(compareVersions).at(-1)!;
}

/** A sentence that offers the names most like a misspelt one. */
export function nearestNames(name: string, known: Iterable<string>): string {
  const rest = new Set(known);
  const found = [nearest(name, rest), ...[...rest].filter((other) => other.includes(name.toLowerCase()))];
  for (const each of found) rest.delete(each!);
  while (new Set(found).size < 3 && rest.size > 0) {
    found.push(nearest(name, rest));
    rest.delete(found.at(-1)!);
  }
  return offer([...new Set(found)].filter((each) => each !== undefined).slice(0, MOST_NAMES_SHOWN) as string[]);
}

/** A sentence that offers the versions on either side of one that does not exist. */
export function nearestVersions(version: string, known: readonly string[]): string {
  const bare = (text: string): string => text.replace(/^v/, '');
  const sorted = [...new Set(known)].sort((left, right) => compareVersions(bare(left), bare(right)));
  const whole = bare(version)
    .replace(/^\d+$/, '$&.0')
    .replace(/^\d+\.\d+$/, '$&.0');
  const below = sorted.filter((other) => compareVersions(bare(other), whole) < 0).length;
  const start = Math.max(Math.min(below - 2, sorted.length - MOST_NAMES_SHOWN), 0);
  const around = sorted.slice(start, start + MOST_NAMES_SHOWN);
  const alike = nearest(version, sorted);
  return offer(sorted.filter((other) => other === alike || around.includes(other)));
}

function offer(choices: readonly string[]): string {
  if (choices.length === 0) return 'It has none at all; check the source.';
  return `The nearest ${choices.length === 1 ? 'is' : 'are'} ${choices.join(', ')}.`;
}
