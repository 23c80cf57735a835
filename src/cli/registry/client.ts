import { createHash } from 'node:crypto';
import { DEFAULT_TAG, DOCKER_HUB, ImageReference, isDigest, repositoryOf } from '../../core/image/reference';
import { JsonObject, parseJsonObject, stringsIn } from '../../core/util/json';
import { answerChallenge } from './auth';
import { DOCKER_HUB_API, Logins } from './credentials';
import { describeStatus, gather, Http, HttpOptions, RegistryError, Reply, Request } from './http';

/** A registry that is not offered the index types picks one platform out of an index. */
export const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
/** The registry may ask for a token, and so may each place that it redirects to. */
const MOST_CHALLENGES = 3;
const MOST_PAGES_OF_TAGS = 1000;

/** How a manifest names a blob or another manifest. */
export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

export interface Manifest {
  readonly digest: string;
  readonly mediaType: string;
  readonly bytes: Buffer;
  readonly content: JsonObject;
}

export interface RegistryRequest extends Omit<Request, 'url'> {
  /** A path below the repository, such as `blobs/uploads/`, or a URL that the registry has named. */
  readonly target: string | URL;
  /** What a token should cover besides what the registry asks for, such as `repository:corp/app:pull,push`. */
  readonly scopes?: readonly string[];
}

/** Speaks the distribution protocol, and verifies what it pulls. */
export class RegistryClient {
  public readonly http: Http;
  private readonly logins: Logins;
  private readonly origins = new Map<string, Promise<URL>>();
  /** By origin and repository, so that the requests for one repository share a token. */
  private readonly authorizations = new Map<string, Promise<string | undefined>>();

  constructor(options: HttpOptions, notify: (message: string) => void) {
    this.http = new Http(options, notify);
    this.logins = new Logins(options.timeoutMs, notify);
  }

  /** The digest of what the tag names: the index, where it has one. HEAD comes first, as it is not counted as a pull. */
  public async digestOf(image: ImageReference): Promise<string> {
    const head = await this.request(image, manifestRequest('HEAD', image));
    const stated = head.headers.get('docker-content-digest');
    if (head.status === 200 && isDigest(stated)) return image.digest ?? stated;
    if (head.status === 401) throw await this.refusal(head, image);
    // Some registries refuse HEAD, or leave the digest out of its reply.
    return (await this.manifest(image)).digest;
  }

  /** The manifest or index that the image's digest names, or else its tag. */
  public async manifest(image: ImageReference): Promise<Manifest> {
    const reply = await this.request(image, manifestRequest('GET', image));
    if (reply.status !== 200) throw await this.refusal(reply, image);
    const { url, headers, body: bytes } = reply;
    const content = parseJsonObject(bytes.toString());
    if (content?.schemaVersion !== 2) {
      throw new RegistryError(`the reply from ${url.host} was cut short, or is not an OCI or Docker v2 manifest.`);
    }
    const stated = image.digest ?? headers.get('docker-content-digest');
    const algorithm = isDigest(stated) ? stated.split(':')[0] : 'sha256';
    const digest = `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
    if (isDigest(stated) && stated !== digest) {
      throw new RegistryError(`${url.host} sent a manifest that does not have the digest ${stated}. Try again.`);
    }
    return { digest, bytes, content, mediaType: content.mediaType ?? headers.get('content-type') ?? '' };
  }

  /** Hands a blob to `sink` as it arrives. What it made may be trusted only once this has returned. */
  public async streamBlob(image: ImageReference, blob: Descriptor, sink: NonNullable<Request['sink']>): Promise<void> {
    if (!isDigest(blob?.digest) || !Number.isSafeInteger(blob.size)) {
      throw new RegistryError(`the manifest of ${repositoryOf(image)} names a blob with no digest or size.`);
    }
    const reply = await this.request(image, {
      method: 'GET',
      target: `blobs/${blob.digest}`,
      sink: async (pieces) => {
        const checked = verified(pieces, blob, image);
        // A sink may stop early, as gzip does at its end, and the digest must still be checked.
        await sink({ [Symbol.asyncIterator]: () => ({ next: () => checked.next() }) });
        while (!(await checked.next()).done);
      },
    });
    if (reply.status !== 200) throw await this.refusal(reply, image);
  }

  /** A whole blob of at most `limit` bytes. */
  public async blob(image: ImageReference, blob: Descriptor, limit: number): Promise<Buffer> {
    if (blob?.size > limit) {
      throw new RegistryError(`${repositoryOf(image)} has a blob larger than the limit of ${limit / 2 ** 20} MiB.`);
    }
    let bytes!: Buffer;
    await this.streamBlob(image, blob, async (pieces) => void (bytes = await gather(pieces, limit, image.registry)));
    return bytes;
  }

  public async tags(image: ImageReference): Promise<string[]> {
    const tags: string[] = [];
    let target: string | URL = 'tags/list';
    for (let page = 0; page < MOST_PAGES_OF_TAGS; page++) {
      const reply: Reply = await this.request(image, { method: 'GET', target });
      if (reply.status !== 200) throw await this.refusal(reply, image);
      for (const tag of stringsIn(parseJsonObject(reply.body.toString())?.tags)) tags.push(tag);
      const next = /<([^>]+)>\s*;\s*rel="?next/.exec(reply.headers.get('link') ?? '')?.[1];
      if (!next) return tags;
      target = this.http.follow(reply.url, next, 'a page of tags');
    }
    throw new RegistryError(`${repositoryOf(image)} has more than ${MOST_PAGES_OF_TAGS} pages of tags.`);
  }

  /** Sends a request about a repository, and logs in when challenged. Any status is returned: see `refusal`. */
  public async request(image: ImageReference, { target, scopes = [], ...request }: RegistryRequest): Promise<Reply> {
    const { registry, path } = image;
    const host = registry === DOCKER_HUB ? DOCKER_HUB_API : registry;
    if (!this.origins.has(host)) this.origins.set(host, this.http.originOf(host));
    const home = await this.origins.get(host)!;
    const keyOf = ({ origin }: URL): string => `${origin}/${path}`;
    const answered = new Set<string>();

    for (let url = new URL(target, new URL(`/v2/${path}/`, home)); ;) {
      const used = this.authorizations.get(keyOf(url));
      const authorization = await used;
      const headers = { ...request.headers, ...(authorization && { authorization }) };
      const reply = await this.http.send({ ...request, url, headers });
      const key = keyOf(reply.url);
      if (reply.status !== 401 || answered.has(key) || answered.size === MOST_CHALLENGES) return reply;

      // Another request may have fetched a token in the meantime, which is tried first.
      const latest = this.authorizations.get(key);
      if (!latest || latest === used || reply.url.origin !== url.origin) {
        answered.add(key);
        // Where a redirect leads is not the registry that the login is for.
        const login = Promise.resolve(reply.url.origin === home.origin ? this.logins.of(registry, path) : undefined);
        const answer = login.then((found) => answerChallenge(this.http, reply, { path, scopes }, found));
        this.authorizations.set(key, answer);
      }
      if ((await this.authorizations.get(key)) === undefined) return reply;
      url = reply.url;
    }
  }

  /** The error for a reply that is not the one wanted. Its `code` is the status. */
  public async refusal(reply: Reply, { registry, path }: ImageReference, action = 'read'): Promise<RegistryError> {
    const answer = `${reply.url.host} answered ${describeStatus(reply)}`;
    const fail = (text: string): RegistryError => new RegistryError(text, String(reply.status));
    if (reply.status === 404) return fail(`${answer}. Check the repository and the tag.`);
    if (reply.status !== 401 && reply.status !== 403) return fail(`${answer}.`);
    return (await this.logins.of(registry, path))
      ? fail(`${answer}. Check the image's name, and that your login for ${registry} is current and may ${action} it.`)
      : fail(`${answer}, and there is no login for it. Check the image's name, or run "docker login ${registry}".`);
  }
}

function manifestRequest(method: 'HEAD' | 'GET', { tag, digest }: ImageReference): RegistryRequest {
  return { method, target: `manifests/${digest ?? tag ?? DEFAULT_TAG}`, headers: { accept: MANIFEST_TYPES } };
}

async function* verified(
  pieces: AsyncIterable<Buffer>,
  blob: Descriptor,
  from: ImageReference,
): AsyncGenerator<Buffer> {
  const [algorithm, expected] = blob.digest.split(':');
  const hash = createHash(algorithm);
  let size = 0;
  for await (const piece of pieces) {
    if ((size += piece.length) > blob.size) break;
    hash.update(piece);
    yield piece;
  }
  if (size === blob.size && hash.digest('hex') === expected) return;
  throw new RegistryError(`${from.registry} sent a blob that does not have the digest ${blob.digest}. Try again.`);
}
