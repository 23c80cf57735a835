import { Readable } from 'node:stream';
import { ImageReference } from '../../core/image/reference';
import { MANIFEST_TYPES, RegistryClient, RegistryRequest } from '../registry/client';
import { describeStatus, RegistryError, Reply } from '../registry/http';
import { Artifact, Borrowed, Content } from './image';

const LARGEST_BASE_LAYER = 1024 * 2 ** 20;
/** A larger body goes in pieces, so that a slow link is not taken for a silent server. */
const LARGEST_PIECE = 2 ** 20;

export interface UploadCounts {
  readonly sent: number;
  /** Blobs that the registry had already, in this repository or in the base image's. */
  readonly present: number;
}

/** Sends an artifact to one repository. The tag is the last thing to be written, so a failure leaves it as it was. */
export class Upload {
  constructor(
    private readonly client: RegistryClient,
    private readonly target: ImageReference & { readonly tag: string },
  ) {}

  public async run({ blobs, children, top }: Artifact): Promise<UploadCounts> {
    const distinct = [...new Map(blobs.map((blob) => [blob.digest, blob])).values()];
    let sent = 0;
    for (const blob of distinct) if (await this.sendIfAbsent(blob)) sent++;
    for (const child of children) await this.putManifest(child, child.digest);
    await this.putManifest(top, this.target.tag);
    return { sent, present: distinct.length - sent };
  }

  /** What the tag names now, if the registry tells. */
  public async currentDigest(): Promise<string | undefined> {
    const target = `manifests/${this.target.tag}`;
    const reply = await this.request({ method: 'HEAD', target, headers: { accept: MANIFEST_TYPES } });
    return (reply.status === 200 && reply.headers.get('docker-content-digest')) || undefined;
  }

  private async sendIfAbsent(blob: Content | Borrowed): Promise<boolean> {
    // Any other answer is left for the upload to explain. A new repository may be refused to readers.
    if ((await this.request({ method: 'HEAD', target: `blobs/${blob.digest}` })).status === 200) return false;
    const started = await this.startUpload(blob);
    if (started.status === 201) return false;
    const location = started.headers.get('location');
    if (started.status !== 202 || !location) throw await this.refusal(started);

    const url = this.client.http.follow(started.url, location, 'an upload');
    // The registry's own query is kept to the byte, since it may be signed.
    url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(blob.digest)}`;
    const bytes = 'bytes' in blob ? blob.bytes : await this.client.blob(blob.source, blob, LARGEST_BASE_LAYER);
    const reply = await this.request({
      method: 'PUT',
      target: url,
      headers: { 'content-type': 'application/octet-stream', 'content-length': String(bytes.length) },
      body: bytes.length > LARGEST_PIECE ? () => Readable.from(piecesOf(bytes), { objectMode: false }) : bytes,
    });
    if (reply.status !== 201) throw await this.refusal(reply);
    return true;
  }

  /** A registry that holds the base image can link to its layers, and answers 201 if it has. */
  private async startUpload(blob: Content | Borrowed): Promise<Reply> {
    if ('source' in blob && blob.source.registry === this.target.registry) {
      const { path } = blob.source;
      const target = `blobs/uploads/?${new URLSearchParams({ mount: blob.digest, from: path })}`;
      const reply = await this.request({ method: 'POST', target, scopes: [`repository:${path}:pull`] });
      if (reply.status === 201 || reply.status === 202) return reply;
    }
    const reply = await this.request({ method: 'POST', target: 'blobs/uploads/' });
    if (reply.status !== 202) throw await this.refusal(reply);
    return reply;
  }

  private async putManifest({ mediaType, bytes, digest }: Content, name: string): Promise<void> {
    const headers = { 'content-type': mediaType };
    const reply = await this.request({ method: 'PUT', target: `manifests/${name}`, headers, body: bytes });
    if (reply.status !== 201) throw await this.refusal(reply);
    const stored = reply.headers.get('docker-content-digest');
    if (stored?.startsWith('sha256:') && stored !== digest) {
      throw new RegistryError(`${reply.url.host} rewrote the manifest, so ${name} does not have the digest ${digest}.`);
    }
  }

  private request({ scopes = [], ...request }: RegistryRequest): Promise<Reply> {
    const own = `repository:${this.target.path}:pull,push`;
    return this.client.request(this.target, { ...request, scopes: [own, ...scopes] });
  }

  private async refusal(reply: Reply): Promise<RegistryError> {
    if ([401, 403].includes(reply.status)) return this.client.refusal(reply, this.target, 'push to');
    const fix = `Check that the repository ${this.target.path} exists, takes OCI images, and lets this tag be written.`;
    return new RegistryError(`${reply.url.host} answered ${describeStatus(reply)}. ${fix}`, String(reply.status));
  }
}

function* piecesOf(bytes: Buffer): Iterable<Buffer> {
  const size = LARGEST_PIECE / 16;
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}
