import { createHash } from 'node:crypto';
import { formatReference, ImageReference, isDigest } from '../../core/image/reference';
import { Labels } from '../../core/kube/object';
import { InputError } from '../../core/util/errors';
import { JsonObject, parseJsonObject, recordsIn, stringsIn } from '../../core/util/json';
import { Descriptor, Manifest, RegistryClient } from '../registry/client';
import { gzipped, tarOf } from './archive';

const OCI = {
  index: 'application/vnd.oci.image.index.v1+json',
  manifest: 'application/vnd.oci.image.manifest.v1+json',
  config: 'application/vnd.oci.image.config.v1+json',
  layer: 'application/vnd.oci.image.layer.v1.tar+gzip',
};
/** The same bytes under Docker's name. */
const DOCKER_LAYER = 'application/vnd.docker.image.rootfs.diff.tar.gzip';
const LARGEST_CONFIG = 4 * 2 ** 20;

/** A blob or a manifest that is in hand. */
export interface Content extends Descriptor {
  readonly bytes: Buffer;
}

/** A blob that lies in another repository. */
export interface Borrowed extends Descriptor {
  readonly source: ImageReference;
}

/** All that a push sends, in an order in which nothing names what comes after it. */
export interface Artifact {
  readonly blobs: readonly (Content | Borrowed)[];
  /** The manifest of each platform, where `top` is an index. */
  readonly children: readonly Content[];
  /** What the tag comes to name. */
  readonly top: Content;
}

/** What an image adds to its base. */
export interface Addition {
  readonly files: ReadonlyMap<string, Buffer>;
  readonly labels: Labels;
  readonly command?: { readonly Entrypoint: string[]; readonly Cmd: string[] };
}

interface Layer {
  readonly blob: Content;
  /** The digest of the tar before it is compressed. */
  readonly diffId: string;
}

/** One platform of a base image. */
interface Base {
  readonly config: JsonObject;
  readonly layers: readonly Borrowed[];
}

export function contentOf(mediaType: string, value: Buffer | JsonObject): Content {
  const bytes = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
  return { mediaType, digest: digestOf(bytes), size: bytes.length, bytes };
}

export function artifactOf(config: Content, layers: readonly (Content | Borrowed)[], annotations?: Labels): Artifact {
  const described = { config: descriptorOf(config), layers: layers.map(descriptorOf), annotations };
  const top = contentOf(OCI.manifest, { schemaVersion: 2, mediaType: OCI.manifest, ...described });
  return { blobs: [...layers, config], children: [], top };
}

/** An image that holds only files. It runs nowhere, so it is one manifest, which every platform takes. */
export function imageFromScratch(addition: Addition): Artifact {
  return extended({ config: { architecture: 'amd64', os: 'linux' }, layers: [] }, layerOf(addition), addition);
}

/** An image for each Linux platform of `base`, under an index if `base` has one. */
export async function imageOnBase(client: RegistryClient, base: ImageReference, addition: Addition): Promise<Artifact> {
  const layer = layerOf(addition);
  const top = await client.manifest(base);
  if (!Array.isArray(top.content.manifests)) return extended(await readBase(client, base, top), layer, addition);

  const images: { artifact: Artifact; platform: JsonObject }[] = [];
  // An index also lists attestations, as the platform "unknown". They would not hold for the new image.
  for (const { digest, platform } of recordsIn(top.content.manifests).filter((each) => each.platform?.os === 'linux')) {
    if (!isDigest(digest)) throw notAnImage(base);
    const manifest = await client.manifest({ ...base, digest });
    images.push({ artifact: extended(await readBase(client, base, manifest), layer, addition), platform });
  }
  if (images.length === 0) throw notAnImage(base);
  const manifests = images.map(({ artifact, platform }) => ({ ...descriptorOf(artifact.top), platform }));
  return {
    blobs: images.flatMap(({ artifact }) => artifact.blobs),
    children: images.map(({ artifact }) => artifact.top),
    top: contentOf(OCI.index, { schemaVersion: 2, mediaType: OCI.index, manifests }),
  };
}

async function readBase(client: RegistryClient, source: ImageReference, { content }: Manifest): Promise<Base> {
  if (!content.config) throw notAnImage(source);
  const config = parseJsonObject((await client.blob(source, content.config, LARGEST_CONFIG)).toString());
  const layers = recordsIn(content.layers).map(({ mediaType, digest, size }) => {
    return { mediaType: mediaType === DOCKER_LAYER ? OCI.layer : mediaType, digest, size, source };
  });
  const isWhole = stringsIn(config?.rootfs?.diff_ids).length === layers.length;
  if (config?.os !== 'linux' || !isWhole || !layers.every(({ digest }) => isDigest(digest))) throw notAnImage(source);
  return { config, layers };
}

function notAnImage(base: ImageReference): InputError {
  return new InputError(`${formatReference(base)} is not an image for Linux. Give one that has /bin/opm.`);
}

function layerOf({ files }: Addition): Layer {
  const tar = tarOf(files, { listsFolders: true });
  return { blob: contentOf(OCI.layer, gzipped(tar)), diffId: digestOf(tar) };
}

function extended({ config, layers }: Base, layer: Layer, { labels, command }: Addition): Artifact {
  const history = recordsIn(config.history);
  const settings = {
    ...config,
    config: { ...config.config, ...command, Labels: { ...config.config?.Labels, ...labels } },
    rootfs: { type: 'layers', diff_ids: [...stringsIn(config.rootfs?.diff_ids), layer.diffId] },
    // A history must tell of every layer or of none.
    history: history.length > 0 ? [...history, { created_by: 'cdk8s-operator-kit push' }] : undefined,
  };
  return artifactOf(contentOf(OCI.config, settings), [...layers, layer.blob]);
}

function descriptorOf({ mediaType, digest, size }: Descriptor): Descriptor {
  return { mediaType, digest, size };
}

function digestOf(bytes: Buffer): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}
