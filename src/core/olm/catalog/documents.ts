import { BundleContents } from '../../operator/model';
import { compareVersions } from '../../operator/version-range';
import { groupBy } from '../../util/collections';
import { compareText, getOwn, Json, JsonObject } from '../../util/json';
import { GENERATED_MARK, OwnedFiles } from '../../util/owned-files';
import { toYamlStream } from '../../yaml/write';
import { fileNameFor } from '../bundle/files';
import { bundleDocument, packageDocument } from './bundle';
import { CONFIGS_FOLDER } from './read';

/** Tells OLM where in an image the catalog is. */
export const CONFIGS_LABEL = 'operators.operatorframework.io.index.configs.v1';
/** The base of an image that holds the data alone. */
export const NO_BASE_IMAGE = 'scratch';

/** The upgrade edges that lead to one entry of a channel. */
interface Edges {
  readonly replaces?: string;
  readonly skips?: readonly string[];
  readonly skipRange?: string;
}

/** A bundle, and its place in a catalog. */
export interface CatalogMember {
  readonly contents: BundleContents;
  readonly packageName: string;
  readonly image?: string;
  readonly channels: readonly string[];
  /** Set only if the bundle's author chose one. */
  readonly defaultChannel?: string;
  /** Each field given here is used in place of the CSV's, in one channel or in all. Later ones win. */
  readonly edges: readonly (Edges & { readonly channel?: string })[];
}

export interface DeprecationEntry {
  readonly packageName: string;
  readonly reference: { readonly schema: string; readonly name?: string };
  readonly message: string;
}

export interface CatalogOptions {
  readonly defaultChannel?: string;
  readonly linkByVersion?: boolean;
  readonly deprecations: readonly DeprecationEntry[];
}

export interface ChannelEntry extends Edges {
  readonly name: string;
}

/** The documents of a file-based catalog, in an order that does not depend on that of `members`. */
export function catalogDocuments(members: readonly CatalogMember[], options: CatalogOptions): JsonObject[] {
  const packages = groupBy([...members].sort(oldestFirst), ({ packageName }) => packageName);
  return [...packages.keys()].sort().flatMap((name) => packageDocuments(name, packages.get(name)!, options));
}

/** The files of a catalog's folder. opm reads everything below `configs/`, so the Dockerfile stays outside. */
export function catalogFiles(documents: readonly JsonObject[], baseImage: string): OwnedFiles {
  const files: OwnedFiles = new Map([['Dockerfile', GENERATED_MARK + dockerfileOf(baseImage)]]);
  for (const [name, group] of groupBy(documents, catalogFileOf)) files.set(name, GENERATED_MARK + toYamlStream(group));
  return files;
}

/** Undefined for a document of another schema that belongs to no package. */
export function packageNameOf(document: Json): string | undefined {
  const name = document?.schema === 'olm.package' ? document.name : document?.package;
  return typeof name === 'string' && name !== '' ? name : undefined;
}

export function catalogFileOf(document: Json): string {
  const name = packageNameOf(document);
  return `${CONFIGS_FOLDER}/${name === undefined ? 'global.yaml' : `${fileNameFor(name)}/catalog.yaml`}`;
}

function dockerfileOf(baseImage: string): string {
  const [copy, label] = ['COPY configs /configs', `LABEL ${CONFIGS_LABEL}=/configs`];
  if (baseImage === NO_BASE_IMAGE) return [`FROM ${baseImage}`, '', copy, '', label, ''].join('\n');
  const serve = '"serve", "/configs", "--cache-dir=/tmp/cache"';
  return [
    `FROM ${baseImage}`,
    '',
    copy,
    `RUN ["/bin/opm", ${serve}, "--cache-only"]`,
    '',
    label,
    'ENTRYPOINT ["/bin/opm"]',
    `CMD [${serve}]`,
    '',
  ].join('\n');
}

function oldestFirst(left: CatalogMember, right: CatalogMember): number {
  const [first, second] = [left.contents.csv.object, right.contents.csv.object];
  return (
    compareVersions(String(first.spec?.version), String(second.spec?.version)) ||
    // A release orders as a pre-release does, except that none comes first.
    compareVersions(`0.0.0-${first.spec?.release ?? ''}`, `0.0.0-${second.spec?.release ?? ''}`) ||
    compareText(first.metadata.name ?? '', second.metadata.name ?? '')
  );
}

function packageDocuments(name: string, members: readonly CatalogMember[], options: CatalogOptions): JsonObject[] {
  const channels = [...new Set(members.flatMap((member) => member.channels))].sort();
  const newest = members[members.length - 1];
  const chosen = members.map(({ defaultChannel }) => defaultChannel).reverse();
  const candidates = [options.defaultChannel, ...chosen, 'stable', newest.channels[0]];
  const defaultChannel = candidates.find((channel) => channel !== undefined && channels.includes(channel))!;
  const deprecated = options.deprecations.filter(({ packageName }) => packageName === name);
  const entries = deprecated.map(({ reference, message }) => ({ reference, message }));
  return [
    packageDocument(name, defaultChannel, newest.contents.csv.object),
    ...channels.map((channel) => {
      const held = members.filter((each) => each.channels.includes(channel));
      const linked = options.linkByVersion
        ? entriesByVersion(held, channel)
        : held.map((each) => entryOf(each, channel));
      return { schema: 'olm.channel', package: name, name: channel, entries: linked };
    }),
    ...members.map(({ contents, image }) => bundleDocument(contents, name, image)),
    ...(entries.length > 0 ? [{ schema: 'olm.deprecations', package: name, entries }] : []),
  ];
}

function edgesIn({ edges }: CatalogMember, channel: string): Edges[] {
  return edges.filter((each) => (each.channel ?? channel) === channel);
}

function entryOf(member: CatalogMember, channel: string): ChannelEntry {
  const { metadata, spec } = member.contents.csv.object;
  let { replaces, skips } = spec ?? {};
  let skipRange = getOwn(metadata.annotations, 'olm.skipRange');
  for (const given of edgesIn(member, channel)) {
    ({ replaces = replaces, skips = skips, skipRange = skipRange } = given);
  }
  return {
    name: metadata.name!,
    replaces: replaces || undefined,
    skips: skips?.length ? skips : undefined,
    skipRange: skipRange || undefined,
  };
}

/** Each entry replaces the one before it, passing over those that are skipped, unless `edges` says what it replaces. */
function entriesByVersion(members: readonly CatalogMember[], channel: string): ChannelEntry[] {
  const entries = members.map((member) => entryOf(member, channel));
  const names = new Set(entries.map(({ name }) => name));
  const skipped = new Set(entries.flatMap(({ skips }) => skips ?? []));
  let previous: string | undefined;
  return entries.map((entry, index) => {
    const before = previous;
    if (!skipped.has(entry.name)) previous = entry.name;
    if (edgesIn(members[index], channel).some(({ replaces }) => replaces)) return entry;
    if (entry.replaces === undefined || names.has(entry.replaces)) return { ...entry, replaces: before };
    if (before === undefined) return entry;
    // Those who run the bundle that it did replace keep their way forward.
    return { ...entry, replaces: before, skips: [...new Set([...(entry.skips ?? []), entry.replaces])] };
  });
}
