import * as fs from 'node:fs';
import * as path from 'node:path';
import { formatReference, ImageReference } from '../../../core/image/reference';
import { KubeObject } from '../../../core/kube/object';
import { isCsv } from '../../../core/kube/olm';
import { fileNameFor } from '../../../core/olm/bundle/files';
import { BUNDLE_ANNOTATIONS, LAYOUT_ANNOTATIONS } from '../../../core/olm/bundle/metadata';
import { INDEX_IGNORE, indexIgnoreMatcher } from '../../../core/olm/catalog/index-ignore';
import {
  CatalogBundle,
  CatalogEntry,
  CatalogIndex,
  documentAt,
  INLINE_OBJECT,
} from '../../../core/olm/resolve/catalog-index';
import { CatalogScanner } from '../../../core/olm/resolve/catalog-scan';
import { chooseBundle, latestVersion, Listing } from '../../../core/olm/resolve/package-index';
import { ReleaseName } from '../../../core/packages/folder';
import { InputError } from '../../../core/util/errors';
import { readText } from '../../../core/util/files';
import { parseJsonObject, recordsIn } from '../../../core/util/json';
import { documentsIn } from '../../../core/yaml/read';
import { toYaml } from '../../../core/yaml/write';
import { openImage, strayLink, unpackImage } from '../../registry/image-files';
import { cached } from '../cache';
import { imageReference, pullBundle } from './bundle-image';
import { CATALOG_LIMITS, Download, listingIn, Source, SourceContext, Wanted, writeBelow } from './source';

const CONFIGS_LABEL = 'operators.operatorframework.io.index.configs.v1';
const DATABASE_LABEL = 'operators.operatorframework.io.index.database.v1';
/** Part of the cache's key. Raise it when what is stored changes. */
const CACHE_VERSION = 1;
const ENTRIES_FILE = 'entries.json';
/** The properties that a bundle's manifests give by themselves. */
const DERIVED_PROPERTIES = ['olm.package', 'olm.gvk', 'olm.csv.metadata'];

interface Opened {
  readonly digest: string;
  readonly index: CatalogIndex;
}

/** A file-based catalog image. Its files are kept in the cache, with a list of where each document lies. */
export class CatalogSource implements Source {
  private readonly reference: ImageReference;
  private opened?: Promise<Opened>;

  constructor(
    image: string,
    private readonly context: SourceContext,
  ) {
    this.reference = imageReference(image);
  }

  public async index(): Promise<CatalogIndex> {
    return (await (this.opened ??= this.open())).index;
  }

  public async latest({ name, version, channel }: Wanted & ReleaseName): Promise<string> {
    return latestVersion(listingIn(await this.index(), name), version, channel);
  }

  public async download(wanted: Wanted, folder: string): Promise<Download> {
    const { digest, index } = await (this.opened ??= this.open());
    const listing = listingIn(index, wanted.name);
    const bundle = chooseBundle(listing, wanted);
    const release = { name: listing.name, version: bundle.version, form: 'bundle', listed: bundle } as const;
    for (const message of index.deprecationsOf(bundle, wanted.channel ?? listing.defaultChannel)) {
      this.context.notify(`warning: ${release.name} ${release.version} is deprecated: ${message}`);
    }

    const { image, properties } = documentAt(bundle.entry);
    const inline = recordsIn(properties).flatMap(({ type, value }) =>
      type === INLINE_OBJECT && typeof value?.data === 'string' ? Buffer.from(value.data, 'base64').toString() : [],
    );
    const objects = inline.map((text) => parseJsonObject(text) ?? documentsIn(text, bundle.name)[0]?.object ?? {});
    if (image && !isWholeBundle(objects)) {
      return { ...release, ...(await pullBundle(imageReference(image), folder, this.context)) };
    }
    if (objects.length === 0) {
      throw new InputError(`the catalog has neither an image nor manifests for ${bundle.name}.`);
    }
    writeInlineBundle(folder, objects, bundle, listing);
    return { ...release, digest };
  }

  private async open(): Promise<Opened> {
    const digest = this.reference.digest ?? (await this.context.client.digestOf(this.reference));
    const key = `catalog-${CACHE_VERSION}-${digest.replace(':', '-')}`;
    const folder = await cached(key, (empty) => this.unpack(digest, empty));
    const list = path.join(folder, ENTRIES_FILE);
    const entries: CatalogEntry[] | undefined = fs.existsSync(list) && parseJsonObject(readText(list))?.entries;
    if (!entries) throw new InputError(`${folder}: this cached catalog is damaged. Remove the folder.`);
    return {
      digest,
      index: new CatalogIndex(entries.map((each) => ({ ...each, file: path.join(folder, each.file) }))),
    };
  }

  private async unpack(digest: string, store: string): Promise<void> {
    const { client, notify } = this.context;
    const subject = formatReference(this.reference);
    const image = await openImage(client, { ...this.reference, digest });
    const configs = image.labels[CONFIGS_LABEL];
    if (typeof configs !== 'string') {
      throw new InputError(
        image.labels[DATABASE_LABEL]
          ? 'this is a SQLite catalog, and only file-based ones are read. Use a newer tag, or convert it with "opm migrate".'
          : `this image is not a catalog, as it lacks the label ${CONFIGS_LABEL}. For a bundle, use bundle:IMAGE.`,
      );
    }
    notify(`Pulling ${subject}, ${Math.ceil(image.layers.reduce((sum, { size }) => sum + size, 0) / 2 ** 20)} MiB`);
    const prefix = path.posix.join('/', configs, '/').slice(1);
    const wants = (name: string): boolean => name.startsWith(prefix);
    const files = await unpackImage(client, image, { store, limits: CATALOG_LIMITS, wants, notify });

    const ignoreFiles = new Map<string, string>();
    for (const [name, stored] of files) {
      const { dir, base } = path.posix.parse(name.slice(prefix.length));
      if (base === INDEX_IGNORE && stored) ignoreFiles.set(dir, readText(stored));
    }
    const isIgnored = indexIgnoreMatcher(ignoreFiles);
    const scanner = new CatalogScanner();
    const entries = [...files].flatMap(([name, stored]): CatalogEntry[] => {
      if (isIgnored(name.slice(prefix.length))) return [];
      if (!stored) throw strayLink(subject, name);
      const place = { file: path.basename(stored), fileName: `/${name}` };
      return scanner.scan(stored, place.fileName).map((located) => ({ ...located, ...place }));
    });
    fs.writeFileSync(path.join(store, ENTRIES_FILE), JSON.stringify({ entries }));
  }
}

/** Some catalogs hold only the CSV inline, for consoles to show. */
function isWholeBundle(objects: readonly KubeObject[]): boolean {
  const csv = objects.find(isCsv);
  const owned = recordsIn(csv?.spec?.customresourcedefinitions?.owned);
  const isHeld = (name: string): boolean => objects.some(({ metadata }) => metadata?.name === name);
  return csv !== undefined && objects.length > 1 && owned.every(({ name }) => isHeld(name));
}

/** A catalog keeps no file names and no metadata/, so those are made from its entry. */
function writeInlineBundle(folder: string, objects: KubeObject[], bundle: CatalogBundle, listing: Listing): void {
  const taken = new Set<string>();
  for (const object of objects) {
    const stem = fileNameFor(`${object.metadata?.name}.${object.kind}`);
    const name = taken.has(stem) ? `${stem}.${taken.size}` : stem;
    taken.add(name);
    writeBelow(folder, `manifests/${name}.json`, `${JSON.stringify(object, null, 2)}\n`);
  }
  const channels = [...listing.channels].filter(([, entries]) => entries.some((entry) => entry.bundle === bundle));
  const annotations = {
    ...LAYOUT_ANNOTATIONS,
    [BUNDLE_ANNOTATIONS.package]: listing.name,
    [BUNDLE_ANNOTATIONS.channels]: channels
      .map(([name]) => name)
      .sort()
      .join(','),
  };
  writeBelow(folder, 'metadata/annotations.yaml', toYaml({ annotations }));
  const properties = bundle.properties.filter(({ type }) => !DERIVED_PROPERTIES.includes(type));
  if (properties.length > 0) writeBelow(folder, 'metadata/properties.yaml', toYaml({ properties }));
}
