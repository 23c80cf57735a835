import * as fs from 'node:fs';
import * as path from 'node:path';
import { formatReference, ImageReference, isDigest } from '../../core/image/reference';
import { InputError, show } from '../../core/util/errors';
import { JsonObject, parseJsonObject, recordsIn } from '../../core/util/json';
import { ArchiveLimits, ArchiveReader } from './archive';
import { Descriptor, RegistryClient } from './client';

const LARGEST_CONFIG = 4 * 2 ** 20;
const MOST_NESTED_INDEXES = 3;
const MOST_LINKS = 40;
const PROGRESS_EVERY_MS = 2000;
const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';

export interface Image {
  readonly reference: ImageReference;
  /** Of the index, where there is one. */
  readonly digest: string;
  readonly labels: JsonObject;
  readonly layers: readonly Descriptor[];
}

/** Catalogs and bundles hold the same data for every platform, so any will do. */
export async function openImage(client: RegistryClient, reference: ImageReference): Promise<Image> {
  let manifest = await client.manifest(reference);
  const { digest } = manifest;
  for (let depth = 0; manifest.content.manifests && depth < MOST_NESTED_INDEXES; depth++) {
    const images = recordsIn(manifest.content.manifests).filter((each) => each.platform?.os !== 'unknown');
    const chosen = images.find(({ platform }) => platform?.os === 'linux' && platform.architecture === 'amd64');
    const next = (chosen ?? images[0])?.digest;
    if (isDigest(next)) manifest = await client.manifest({ ...reference, digest: next });
  }
  const { config, layers } = manifest.content;
  if (!config || !Array.isArray(layers)) throw new InputError(`${formatReference(reference)}: this is not an image.`);
  const settings = parseJsonObject((await client.blob(reference, config, LARGEST_CONFIG)).toString());
  return { reference, digest, layers, labels: settings?.config?.Labels ?? {} };
}

export interface UnpackOptions {
  /** An empty folder. Files are stored there by number, so no name in a layer decides where anything is written. */
  readonly store: string;
  readonly limits: ArchiveLimits;
  wants(name: string): boolean;
  notify(message: string): void;
}

/** A file's content, or a link to another name. */
type Node = { readonly stored: string } | { readonly link: string };

/** The wanted files of an image: where each is stored, by its path. A link to anything else has no place. */
export async function unpackImage(
  client: RegistryClient,
  image: Image,
  options: UnpackOptions,
): Promise<Map<string, string | undefined>> {
  const subject = formatReference(image.reference);
  const total = image.layers.reduce((sum, layer) => sum + layer?.size, 0);
  if (total > options.limits.bytes) {
    throw new InputError(`${subject}: this is larger than the limit of ${options.limits.bytes / 2 ** 20} MiB.`);
  }
  let [received, lastReport] = [0, Date.now()];
  async function* counted(pieces: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const piece of pieces) {
      received += piece.length;
      if (Date.now() - lastReport >= PROGRESS_EVERY_MS) {
        options.notify(`  ${Math.floor((received / total) * 100)}% of ${Math.ceil(total / 2 ** 20)} MiB`);
        lastReport = Date.now();
      }
      yield piece;
    }
  }
  const files = new LayeredFiles(new ArchiveReader(subject, options.limits), options);
  for (const layer of image.layers) {
    await client.streamBlob(image.reference, layer, (pieces) => files.addLayer(counted(pieces)));
  }
  return files.result();
}

export function strayLink(subject: string, name: string): InputError {
  return new InputError(`${subject}: ${show(name)} is a link that leads to no file of its own, so it is refused.`);
}

class LayeredFiles {
  private readonly nodes = new Map<string, Node>();
  private count = 0;
  private descriptor?: number;

  constructor(
    private readonly reader: ArchiveReader,
    private readonly options: UnpackOptions,
  ) {}

  /** A whiteout hides only what lower layers hold, wherever it stands in its own. */
  public async addLayer(pieces: AsyncIterable<Buffer>): Promise<void> {
    const added = new Map<string, Node>();
    const [replaced, emptied] = [new Set<string>(), new Set<string>()];
    const reading = this.reader.read(pieces, (name, entry) => {
      const { dir, base } = path.posix.parse(name);
      if (base === OPAQUE) return void emptied.add(dir);
      if (base.startsWith(WHITEOUT)) return void replaced.add(path.posix.join(dir, base.slice(WHITEOUT.length)));
      if (entry.type === 'Directory') return void this.nodes.delete(name);
      replaced.add(name);
      if (!this.options.wants(name)) return;
      if (entry.type === 'SymbolicLink') {
        added.set(name, { link: path.posix.resolve('/', dir, entry.linkpath!).slice(1) });
      } else if (entry.type === 'Link') {
        const target = this.reader.plainPath(entry.linkpath!);
        added.set(name, added.get(target) ?? this.nodes.get(target) ?? { link: target });
      } else if (entry.type.endsWith('File')) {
        const stored = path.join(this.options.store, String(this.count++));
        this.closeFile();
        const descriptor = (this.descriptor = fs.openSync(stored, 'wx'));
        entry.on('data', (piece) => fs.writeFileSync(descriptor, piece));
        added.set(name, { stored });
      }
    });
    await reading.finally(() => this.closeFile());
    for (const name of this.nodes.keys()) {
      const above = name.split('/').map((_, index, steps) => steps.slice(0, index).join('/'));
      if (replaced.has(name) || above.some((each) => replaced.has(each) || emptied.has(each))) this.nodes.delete(name);
    }
    for (const [name, node] of added) this.nodes.set(name, node);
  }

  public result(): Map<string, string | undefined> {
    const storedOf = (name: string, hops: number): string | undefined => {
      const node = this.nodes.get(name);
      if (!node || hops > MOST_LINKS) return undefined;
      return 'stored' in node ? node.stored : storedOf(node.link, hops + 1);
    };
    return new Map([...this.nodes.keys()].sort().map((name) => [name, storedOf(name, 0)]));
  }

  private closeFile(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
