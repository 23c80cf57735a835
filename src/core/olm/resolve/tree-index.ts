import * as fs from 'node:fs';
import * as path from 'node:path';
import { isCsv } from '../../kube/olm';
import { Csv } from '../../operator/csv';
import { compareVersions } from '../../operator/version-range';
import { groupBy, remembering } from '../../util/collections';
import { InputError, withFileErrors } from '../../util/errors';
import { readBytes, readText, visibleNames } from '../../util/files';
import { Json, JsonObject, recordsIn, stringsIn } from '../../util/json';
import { documentsIn } from '../../yaml/read';
import { BUNDLE_ANNOTATIONS, channelsOf, defaultChannelOf } from '../bundle/metadata';
import { readBundle } from '../bundle/read';
import { Candidate, ChannelEntry, Listing, PackageIndex, Property } from './package-index';
import { propertiesOf } from './requirements';

const HEAD_BYTES = 4096;
const GROUP_FIELD = /group["']?\s*:\s*["']?([\w.-]+)/g;

/** A tree laid out as the community-operators repositories are, whose files may have to be checked out first. */
export interface Tree {
  /** The names of the packages' folders. */
  readonly folders: readonly string[];
  /** The path of a package's folder. */
  open(folder: string): string;
  /** The newest `catalogs/v4.N/PACKAGE/`, for a package that keeps its channels there. */
  openCatalog(packageName: string): string | undefined;
  /** Narrows the folders to those in which some file may hold this text. */
  foldersHolding(text: string): readonly string[];
}

class TreeBundle implements Candidate {
  public readonly name: string;
  public readonly version: string;
  public readonly annotations: JsonObject;
  public readonly edges: Omit<ChannelEntry, 'bundle'>;
  private parsed?: Property[];

  /** A bundle that cannot be read is still listed, under its folder's name, so that no other is taken for it. */
  constructor(
    public readonly folder: string,
    public readonly packageName: string,
  ) {
    const csv = csvIn(path.join(folder, 'manifests'));
    this.version = String(csv?.spec?.version ?? path.basename(folder)).replace(/^v/, '');
    this.name = String(csv?.metadata?.name ?? `${packageName}.v${this.version}`);
    this.annotations = annotationsOf(folder);
    this.edges = { replaces: csv?.spec?.replaces, skips: stringsIn(csv?.spec?.skips) };
  }

  public get properties(): readonly Property[] {
    return (this.parsed ??= propertiesOf(readBundle(this.folder), this.packageName));
  }
}

export class TreeIndex implements PackageIndex<TreeBundle> {
  private readonly listings = remembering((folder) => this.read(folder as string));
  private readonly foldersOf = remembering((name) => bundleFoldersIn(this.tree.open(name as string)));
  private readonly groupsOf = remembering(
    (bundle) => new Set(filesIn(path.join(bundle as string, 'manifests')).flatMap(groupsNamedIn)),
  );

  constructor(private readonly tree: Tree) {}

  public get names(): readonly string[] {
    return this.tree.folders;
  }

  /** A package's folder nearly always has its name. */
  public listing(name: string): Listing<TreeBundle> | undefined {
    const holdsIt = (folder: string): boolean => packageNameIn(this.foldersOf(folder)) === name;
    const folder = this.names.includes(name) ? name : this.tree.foldersHolding(name).find(holdsIt);
    return folder === undefined ? undefined : this.listings(folder);
  }

  public bundlesNaming(name: string, group: string): TreeBundle[] {
    const folders = this.tree.foldersHolding(group).includes(name) ? this.foldersOf(name) : [];
    const hits = folders.filter((folder) => this.groupsOf(folder).has(group));
    return hits.length > 0 ? this.listings(name).bundles.filter(({ folder }) => hits.includes(folder)) : [];
  }

  private read(folder: string): Listing<TreeBundle> {
    const root = this.tree.open(folder);
    const folders = this.foldersOf(folder);
    const name = packageNameIn(folders) ?? folder;
    const isMisfiled = (bundle: TreeBundle): number => Number(path.basename(bundle.folder) !== bundle.version);
    const bundles = folders
      .map((each) => new TreeBundle(each, name))
      .sort((left, right) => compareVersions(right.version, left.version) || isMisfiled(left) - isMisfiled(right))
      .filter((bundle, index, all) => bundle.version !== all[index - 1]?.version);
    const [settings] = leniently(path.join(root, 'ci.yaml'));
    const catalog = settings?.fbc?.enabled ? this.tree.openCatalog(name) : undefined;
    const graph = (catalog && catalogGraph(catalog, bundles)) || annotatedGraph(bundles, settings?.updateGraph);
    return { name, bundles, ...graph };
  }
}

type Graph = Pick<Listing<TreeBundle>, 'channels' | 'defaultChannel'>;

/** `bundles` are in order from the highest. */
function annotatedGraph(bundles: readonly TreeBundle[], updateGraph: Json): Graph {
  const memberships = bundles.flatMap((bundle) => channelsOf(bundle.annotations).map((name) => ({ name, bundle })));
  const channels = new Map<string, ChannelEntry<TreeBundle>[]>();
  for (const [name, members] of groupBy(memberships, (member) => member.name)) {
    const entries = members.map(({ bundle }, index) => ({
      bundle,
      ...bundle.edges,
      ...(String(updateGraph).startsWith('semver') && { replaces: members[index + 1]?.bundle.name }),
    }));
    channels.set(name, entries);
  }
  const named = bundles.map(({ annotations }) => defaultChannelOf(annotations));
  return { channels, defaultChannel: [...named, 'stable', ...channels.keys()].find((name) => channels.has(name!)) };
}

function catalogGraph(folder: string, bundles: readonly TreeBundle[]): Graph | undefined {
  const documents = filesIn(folder).flatMap(leniently);
  const channels = new Map<string, ChannelEntry<TreeBundle>[]>();
  for (const channel of documents.filter(({ schema }) => schema === 'olm.channel')) {
    const entries = recordsIn(channel.entries).flatMap(({ name, replaces, skips }) => {
      const bundle = bundles.find((each) => each.name === name);
      return bundle ? [{ bundle, replaces, skips: stringsIn(skips) }] : [];
    });
    if (entries.length > 0) channels.set(String(channel.name), entries);
  }
  const defaultChannel = String(documents.find(({ schema }) => schema === 'olm.package')?.defaultChannel);
  return channels.has(defaultChannel) ? { channels, defaultChannel } : undefined;
}

function bundleFoldersIn(root: string): string[] {
  const folders = visibleNames(root).map((name) => path.join(root, name));
  const isRelease = (folder: string): boolean =>
    /^v?\d/.test(path.basename(folder)) || fs.existsSync(path.join(folder, 'manifests'));
  return folders.filter((folder) => fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() && isRelease(folder));
}

function packageNameIn(folders: readonly string[]): string | undefined {
  for (const folder of [...folders].sort((a, b) => compareVersions(path.basename(b), path.basename(a)))) {
    const name = annotationsOf(folder)[BUNDLE_ANNOTATIONS.package];
    if (name) return String(name);
  }
  return undefined;
}

function annotationsOf(bundle: string): JsonObject {
  const file = filesIn(path.join(bundle, 'metadata')).find((each) => /^annotations\./.test(path.basename(each)));
  return (file && leniently(file)[0]?.annotations) || {};
}

/** Listing a package parses only its CSVs, which their names usually give away. */
function csvIn(manifests: string): Csv | undefined {
  const files = filesIn(manifests);
  const likely = files.filter((file) => /clusterserviceversion|csv/i.test(path.basename(file)));
  for (const file of new Set([...likely, ...files])) {
    const csv = leniently(file).find((object) => isCsv(object as Csv));
    if (csv) return csv as Csv;
  }
  return undefined;
}

/**
 * The value of every `group` field, without parsing. Most of a tree is the schemas of CRDs, and OLM takes one object
 * from a file, so a file that starts as a CRD with its group is read no further.
 */
function groupsNamedIn(file: string): string[] {
  const head = withFileErrors(file, () => headOf(file));
  const isEnough = /^kind: CustomResourceDefinition\s/m.test(head) && /^ {2}group: .+\r?\n/m.test(head);
  const text = isEnough || head.length < HEAD_BYTES ? head : readBytes(file).toString('latin1');
  // A slice would keep the whole text alive.
  return Array.from(text.matchAll(GROUP_FIELD), ([, group]) => Buffer.from(group).toString());
}

function headOf(file: string): string {
  const [descriptor, head] = [fs.openSync(file, 'r'), Buffer.allocUnsafe(HEAD_BYTES)];
  try {
    return head.toString('latin1', 0, fs.readSync(descriptor, head));
  } finally {
    fs.closeSync(descriptor);
  }
}

function filesIn(folder: string): string[] {
  const isA = (target: string, type: 'isFile' | 'isDirectory'): boolean =>
    fs.existsSync(target) && fs.statSync(target)[type]();
  const entries = isA(folder, 'isDirectory') ? visibleNames(folder).map((name) => path.join(folder, name)) : [];
  return entries.filter((entry) => isA(entry, 'isFile'));
}

/** A fault is reported when the bundle is chosen, and read in full. */
function leniently(file: string): JsonObject[] {
  try {
    return recordsIn(documentsIn(readText(file), file, { onRepeatedKey: () => {} }).map(({ object }) => object));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
