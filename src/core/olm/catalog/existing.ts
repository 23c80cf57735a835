import { isUtf8 } from 'node:buffer';
import * as path from 'node:path';
import { compareVersions } from '../../operator/version-range';
import { groupBy } from '../../util/collections';
import { InputError } from '../../util/errors';
import { readBytes } from '../../util/files';
import { deepCopy, deepEqual, Json, JsonObject, recordsIn, stringsIn } from '../../util/json';
import { OwnedFiles } from '../../util/owned-files';
import {
  catalogDocuments,
  catalogFileOf,
  CatalogMember,
  CatalogOptions,
  ChannelEntry,
  packageNameOf,
} from './documents';
import { isBundle, refuseRewrite, versionOf } from './published';
import { CatalogContents, CONFIGS_FOLDER } from './read';

/** The catalog's documents with the members added. A document that need not change is returned itself. */
export function withMembersAdded(
  existing: CatalogContents,
  members: readonly CatalogMember[],
  options: CatalogOptions,
): JsonObject[] {
  const documents: JsonObject[] = existing.documents.map(({ object }) => object);
  for (const member of members) refuseRewrite(existing, member);
  const fresh = catalogDocuments(members, options);
  // In a published channel, an added entry is linked among those that are there.
  const unlinked = catalogDocuments(members, { ...options, linkByVersion: false });
  const published = new Set(documents.filter((each) => each?.schema === 'olm.package').map(({ name }) => name));
  const byKey = groupBy(documents, keyOf);
  const bundles = groupBy([...documents, ...fresh].filter(isBundle), packageNameOf);

  fresh.forEach((document, index) => {
    const name = packageNameOf(document)!;
    const [present] = byKey.get(keyOf(document)) ?? [];
    if (!present) documents.splice(placeFor(document, documents), 0, document);
    if (!present || isBundle(document)) return;
    const own = members.filter(({ packageName }) => packageName === name);
    const merged: Record<string, () => JsonObject> = {
      'olm.package': () => ({ defaultChannel: defaultChannelOf(present, own, existing, options) }),
      'olm.channel': () => ({
        entries: withEntries(present, unlinked[index], own, options.linkByVersion && ranksOf(bundles.get(name) ?? [])),
      }),
      'olm.deprecations': () => ({ entries: withDeprecations(present, document) }),
    };
    const changed = { ...present, ...(published.has(name) && merged[document.schema]?.()) };
    if (!deepEqual(changed, present)) documents[documents.indexOf(present)] = changed;
  });
  return documents;
}

/** The channels that a catalog has for some packages. */
export function channelsIn(existing: CatalogContents | undefined, packages: readonly string[]): string[] {
  return (existing?.documents ?? []).flatMap(({ object }) =>
    object?.schema === 'olm.channel' && packages.includes(object.package) ? [object.name] : [],
  );
}

function keyOf(document: Json): string {
  return JSON.stringify([document?.schema, packageNameOf(document), document?.name]);
}

/** Numbers that order bundles, by name, as their versions do. Parsing a version for each comparison is slow. */
function ranksOf(bundles: readonly JsonObject[]): Map<string, number> {
  const sorted = bundles
    .map((bundle) => ({ name: bundle.name, version: versionOf(bundle) }))
    .sort((left, right) => compareVersions(left.version, right.version));
  let rank = 0;
  return new Map(
    sorted.map(({ name, version }, index) => [
      name,
      (rank += Math.sign(compareVersions(version, sorted[index - 1]?.version ?? ''))),
    ]),
  );
}

/** After the last of its kind in its package, so that the file stays in opm's order. */
function placeFor(document: JsonObject, documents: readonly Json[]): number {
  const isKin = (other: Json): boolean =>
    other?.schema === document.schema && packageNameOf(other) === packageNameOf(document);
  return documents.map(isKin).lastIndexOf(true) + 1 || documents.length;
}

/** It moves only when the props say so, or when a bundle that chose one is the package's newest. */
function defaultChannelOf(
  definition: JsonObject,
  members: readonly CatalogMember[],
  existing: CatalogContents,
  options: CatalogOptions,
): string {
  const channels = [...channelsIn(existing, [definition.name]), ...members.flatMap((member) => member.channels)];
  const published = existing.documents.filter(({ object }) => isBundle(object) && object.package === definition.name);
  const chosen = members
    .map(({ contents, defaultChannel }) => ({ version: String(contents.csv.object.spec?.version), defaultChannel }))
    .filter(({ version }) => published.every(({ object }) => compareVersions(version, versionOf(object)) > 0))
    .sort((left, right) => compareVersions(right.version, left.version))
    .map(({ defaultChannel }) => defaultChannel);
  return [options.defaultChannel, ...chosen].find((name) => channels.includes(name!)) ?? definition.defaultChannel;
}

/**
 * A published entry keeps its edges, unless `upgrades` gives others.
 *
 * @param ranks given when an added entry is to be linked by its version
 */
function withEntries(
  channel: JsonObject,
  additions: JsonObject,
  members: readonly CatalogMember[],
  ranks?: false | ReadonlyMap<string, number>,
): ChannelEntry[] {
  const entries = [...recordsIn<ChannelEntry>(channel.entries)];
  for (const entry of additions.entries as ChannelEntry[]) {
    const { edges } = members.find(({ contents }) => contents.csv.object.metadata.name === entry.name)!;
    const given = edges.filter((edge) => (edge.channel ?? channel.name) === channel.name);
    const isGiven = (field: keyof CatalogMember['edges'][number]): boolean =>
      given.some((edge) => edge[field] !== undefined);
    const place = entries.findIndex(({ name }) => name === entry.name);
    if (place >= 0) {
      const fields = (['replaces', 'skips', 'skipRange'] as const).filter(isGiven);
      entries[place] = deepCopy({
        ...entries[place],
        ...Object.fromEntries(fields.map((field) => [field, entry[field]])),
      });
    } else if (ranks && !given.some(({ replaces }) => replaces)) {
      insertByVersion(entries, entry, ranks);
    } else {
      entries.push(entry);
    }
  }
  return entries;
}

/** The entry replaces the next lower version, and a higher one that replaced that now replaces the entry. */
function insertByVersion(entries: ChannelEntry[], entry: ChannelEntry, ranks: ReadonlyMap<string, number>): void {
  const compare = (left: ChannelEntry, right: ChannelEntry): number =>
    (ranks.get(left.name) ?? 0) - (ranks.get(right.name) ?? 0);
  const skipped = new Set([...entries, entry].flatMap(({ skips }) => stringsIn(skips)));
  const chain = entries.filter(({ name }) => !skipped.has(name)).sort(compare);
  const lower = chain.filter((other) => compare(other, entry) <= 0).at(-1);
  const higher = chain.find((other) => compare(other, entry) > 0);
  if (higher && !skipped.has(entry.name) && (higher.replaces || undefined) === lower?.name) {
    entries[entries.indexOf(higher)] = { ...higher, replaces: entry.name };
  }
  // Those who run an absent bundle that it did replace keep their way forward.
  const isAbsent = entry.replaces !== undefined && !entries.some(({ name }) => name === entry.replaces);
  const skips = lower && isAbsent ? [...new Set([...(entry.skips ?? []), entry.replaces!])] : entry.skips;
  entries.push({ ...entry, replaces: lower?.name ?? (isAbsent ? entry.replaces : undefined), skips });
}

function withDeprecations(present: JsonObject, additions: JsonObject): JsonObject[] {
  const subjectOf = ({ reference }: JsonObject): string => `${reference?.schema} ${reference?.name ?? ''}`;
  const all = [...recordsIn(present.entries), ...deepCopy<JsonObject[]>(additions.entries)];
  return [...new Map(all.map((entry) => [subjectOf(entry), entry])).values()];
}

/** Puts back the bytes, comments included, of each YAML file whose documents make up one of `files` unchanged. */
export function keepUntouchedFiles(files: OwnedFiles, documents: readonly Json[], existing: CatalogContents): void {
  const byFile = groupBy(documents, catalogFileOf);
  for (const { file, documents: read } of existing.files.filter(({ name }) => /\.ya?ml$/i.test(name))) {
    const target = catalogFileOf(read[0]?.object);
    const written = byFile.get(target) ?? [];
    const isUntouched = written.length === read.length && read.every(({ object }, index) => object === written[index]);
    if (read.length === 0 || !isUntouched) continue;
    const bytes = readBytes(file);
    // opm reads only UTF-8.
    if (isUtf8(bytes)) files.set(target, bytes);
  }
}

/** Writing beside the files that were read would leave each of their documents there twice. */
export function refuseDoubling(existing: CatalogContents, dir: string, files: OwnedFiles): void {
  const configs = path.resolve(dir, CONFIGS_FOLDER);
  const isBelow = (folder: string, file: string): boolean =>
    `${path.resolve(file)}${path.sep}`.startsWith(`${folder}${path.sep}`);
  const isRewritten = (file: string): boolean => files.has(path.relative(dir, file).replaceAll(path.sep, '/'));
  const left = existing.files.find(
    ({ file, documents }) => documents.length > 0 && isBelow(configs, file) && !isRewritten(file),
  );
  if (!left && !isBelow(path.resolve(existing.root), dir)) return;
  const fault = `writing to ${dir} would leave the documents of ${left?.file ?? existing.root} there twice`;
  throw new InputError(`${fault}. Write to a folder outside it, and give that as existing from then on.`);
}
