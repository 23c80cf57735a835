import { createHash } from 'node:crypto';
import { ChannelEntry, entriesOf, headsOf, listed } from '../check/catalog/channels';
import { CatalogPackage, packagesOf } from '../check/catalog/rule';
import { Sourced } from '../kube/object';
import { packageNameOf } from '../olm/catalog/documents';
import { inlineObjectOf, versionOf } from '../olm/catalog/published';
import { isVersion, parseRange } from '../operator/version-range';
import { groupBy } from '../util/collections';
import { compareText, deepEqual, Json, JsonObject, recordsIn } from '../util/json';
import { BreakId } from './breaks';
import { fieldChanges, orderlessKey } from './fields';
import { Pair, pairUp } from './pairs';
import { ChangedObject, ObjectName, Plan, PlanEntry } from './plan';

type Document = Sourced<Json>;

/** What going from one file-based catalog to another does to those who have subscribed to it. */
export function diffCatalogs(catalogs: Pair<readonly Document[]>): Plan {
  const { pairs, added, removed } = pairUp(catalogs.before, catalogs.after, [
    (document) => `${subjectOf(document)} ${JSON.stringify(document.object)}`,
    subjectOf,
  ]);
  const changed = pairs
    .filter(({ before, after }) => !deepEqual(before.object, after.object))
    .map(({ before, after }) => ({ ...nameOf(after), fields: fieldChanges(comparable(before), comparable(after)) }))
    .filter(({ fields }) => fields.length > 0);
  const next = new Map(packagesOf(catalogs.after).map((each) => [each.name, each]));
  return {
    breaking: packagesOf(catalogs.before).flatMap((before) => breaksOf(before, next.get(before.name))),
    restarts: [],
    images: [],
    permissions: [],
    notes: bySubject(changed).flatMap(notesOf),
    added: bySubject(added.map(nameOf)),
    removed: bySubject(removed.map(nameOf)),
    changed: bySubject(changed),
  };
}

/** `olm.channel search/stable` */
function subjectOf({ object }: Document): string {
  const names = new Set([packageNameOf(object), object?.name].filter((name) => name !== undefined));
  return `${object?.schema ?? 'document'} ${[...names].join('/')}`.trim();
}

function nameOf(document: Document): ObjectName {
  const { schema, name } = document.object ?? {};
  return { subject: subjectOf(document), apiVersion: '', kind: String(schema), name };
}

function bySubject<T extends ObjectName>(names: T[]): T[] {
  return names.sort((left, right) => compareText(left.subject, right.subject));
}

/** A document as people compare it: a channel with its head, properties by type, and base64 by its hash. */
function comparable(document: Document): Json {
  const { object } = document;
  if (object?.schema === 'olm.channel') return { ...object, head: listed(headsOf(entriesOf(document))) };
  if (object?.schema === 'olm.package') return { ...object, icon: object.icon && hashOf(object.icon) };
  if (object?.schema !== 'olm.bundle') return object;
  const byType = groupBy(recordsIn(object.properties), ({ type }) => String(type));
  const properties = Array.from(byType, ([type, same]) => {
    const values = same.map(({ value }) => (type === 'olm.bundle.object' ? inlineSummary(value) : value));
    return [type, values.length === 1 ? values[0] : values];
  });
  return { ...object, properties: Object.fromEntries(properties) };
}

/** An inline manifest may be a Secret, so only a hash of it is shown. */
function inlineSummary(value: Json): JsonObject {
  const manifest = inlineObjectOf(value);
  return { name: `${manifest.kind} ${manifest.metadata?.name}`, content: hashOf(manifest) };
}

function hashOf(value: Json): string {
  return `sha256:${createHash('sha256').update(orderlessKey(value)).digest('hex').slice(0, 12)}…`;
}

function notesOf({ subject, kind, fields }: ChangedObject): PlanEntry[] {
  if (kind === 'olm.bundle') {
    const message = 'This release is published, and its content changes. Clusters that have it keep the old content.';
    return [{ subject, message, topic: 'release-changed' }];
  }
  return fields.flatMap(({ path, before, after }) => {
    const move = `from ${before || 'none'} to ${after || 'none'}`;
    if (kind === 'olm.channel' && path === 'head') return [{ subject, message: `Its head moves ${move}.` }];
    if (kind !== 'olm.package' || path !== 'defaultChannel') return [];
    return [{ subject, message: `The default channel moves ${move}, and Subscriptions that name no channel with it.` }];
  });
}

function breaksOf(before: CatalogPackage, after: CatalogPackage | undefined): PlanEntry[] {
  const versions = new Map(
    [...(after?.bundles ?? []), ...before.bundles].map(({ object }) => [object.name, versionOf(object)]),
  );
  return before.channels.flatMap((channel) => {
    const fault = (id: BreakId, message: string): PlanEntry => ({ id, subject: subjectOf(channel), message });
    const old = entriesOf(channel);
    const successor = after?.channels.find(({ object }) => object.name === channel.object.name);
    const entries = successor ? entriesOf(successor) : [];
    if (entries.length === 0) {
      const gone = `The ${after ? 'channel' : 'package'} is gone, so those who run ${listed(old)} have no way forward.`;
      return old.length > 0 ? [fault('channel-removed', `${gone} Keep it, and deprecate it.`)] : [];
    }
    const heads = headsOf(entries);
    if (heads.length !== 1) {
      const state = heads.length > 0 ? `${heads.length} heads, ${listed(heads)}` : 'no head';
      const message = `It has ${state}, so OLM upgrades nobody. Let one entry replace or skip the others.`;
      return headsOf(old).length === 1 ? [fault('upgrade-edge', message)] : [];
    }
    const [hadWay, hasWay] = [old, entries].map((each) => waysToHead(each, versions));
    // A release that the catalog only names in an edge may be installed too.
    const installed = new Set(old.flatMap(({ name, replaces, skips }) => [name, replaces ?? [], skips].flat()));
    return [...installed]
      .filter((name) => hadWay(name) && !hasWay(name))
      .map((name) => {
        const fix = `Name it in the replaces or skips of an entry, or cover it with a skipRange.`;
        return fault('upgrade-edge', `Those who run ${name} have no way forward to ${heads[0].name}. ${fix}`);
      });
  });
}

/** Tells whether a release is the channel's head, or can be upgraded to it step by step. */
function waysToHead(
  entries: readonly ChannelEntry[],
  versions: ReadonlyMap<string, string>,
): (name: string) => boolean {
  const [head, second] = headsOf(entries);
  if (!head || second) return () => false;
  const ranges = new Map(entries.map((entry) => [entry, parseRange(entry.skipRange)]));
  const leadsFrom = (entry: ChannelEntry, name: string): boolean => {
    if (entry.replaces === name || entry.skips.includes(name)) return true;
    const version = versions.get(name) ?? /[.-]v?(\d+\.\d+\.\d+.*)$/.exec(name)?.[1];
    return isVersion(version) && (ranges.get(entry)?.(version) ?? false);
  };
  const onTheWay = [head];
  const hasWay = (name: string): boolean => name === head.name || onTheWay.some((entry) => leadsFrom(entry, name));
  for (const entry of installableFrom(head, entries).slice(1)) if (hasWay(entry.name)) onTheWay.push(entry);
  return hasWay;
}

/** OLM v0 installs only what is on the head's chain of replaces, and that no entry skips. */
function installableFrom(head: ChannelEntry, entries: readonly ChannelEntry[]): ChannelEntry[] {
  const unvisited = new Map<string | undefined, ChannelEntry>(entries.map((entry) => [entry.name, entry]));
  const chain: ChannelEntry[] = [];
  const skipped = new Set(entries.flatMap(({ skips }) => skips));
  for (let entry = unvisited.get(head.name); entry; entry = unvisited.get(entry.replaces)) {
    unvisited.delete(entry.name);
    if (!skipped.has(entry.name)) chain.push(entry);
  }
  return chain;
}
