import { createHash } from 'node:crypto';
import { DOCKER_HUB, ImageReference, isDigest } from '../../core/image/reference';
import { parseJsonObject } from '../../core/util/json';
import { answerChallenge } from './auth';
import { DOCKER_HUB_API, DockerCredentials } from './credentials';
import { describeStatus, Http, RegistryError, Reply } from './http';

/** A registry that is not offered the index types picks one platform out of an index. */
const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');
/** The registry may ask for a token, and so may each place that it redirects to. */
const MOST_CHALLENGES = 3;

/** Reads digests by the distribution protocol. */
export class RegistryClient {
  private readonly origins = new Map<string, Promise<URL>>();
  /** By origin and repository, so that the tags of one repository share a token. */
  private readonly authorizations = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly http: Http,
    private readonly credentials: DockerCredentials,
  ) {}

  /** The digest of what the tag names: the index, where it has one. HEAD comes first, as it is not counted as a pull. */
  public async digestOf(image: ImageReference): Promise<string> {
    const head = await this.request('HEAD', image);
    const stated = head.headers.get('docker-content-digest');
    if (head.status === 200 && isDigest(stated)) return stated;

    // Some registries refuse HEAD, or leave the digest out of its reply.
    const reply = head.status === 401 ? head : await this.request('GET', image);
    if (reply.status !== 200) throw new RegistryError(await this.explain(reply, image));
    return digestOfBody(reply);
  }

  private async request(method: 'HEAD' | 'GET', { registry, path, tag }: ImageReference): Promise<Reply> {
    const host = registry === DOCKER_HUB ? DOCKER_HUB_API : registry;
    if (!this.origins.has(host)) this.origins.set(host, this.http.originOf(host));
    const home = await this.origins.get(host)!;
    const keyOf = ({ origin }: URL): string => `${origin}/${path}`;
    const answered = new Set<string>();

    for (let url = new URL(`/v2/${path}/manifests/${tag}`, home); ;) {
      const used = this.authorizations.get(keyOf(url));
      const authorization = await used;
      const headers = { accept: MANIFEST_TYPES, ...(authorization && { authorization }) };
      const reply = await this.http.send({ method, url, headers });
      const key = keyOf(reply.url);
      if (reply.status !== 401 || answered.has(key) || answered.size === MOST_CHALLENGES) return reply;
      answered.add(key);

      // Another look-up may have fetched a token in the meantime.
      const latest = this.authorizations.get(key);
      if (!latest || latest === used) {
        // Where a redirect leads is not the registry that the credential is for.
        const credential = reply.url.origin === home.origin ? this.credentials.of(registry) : undefined;
        const answer = Promise.resolve(credential).then((found) => answerChallenge(this.http, reply, path, found));
        this.authorizations.set(key, answer);
      }
      if ((await this.authorizations.get(key)) === undefined) return reply;
      url = reply.url;
    }
  }

  private async explain(reply: Reply, { registry }: ImageReference): Promise<string> {
    const answer = `${reply.url.host} answered ${describeStatus(reply)}`;
    if (reply.status === 404) return `${answer}. Check the repository and the tag.`;
    if (reply.status !== 401 && reply.status !== 403) return `${answer}.`;
    return (await this.credentials.of(registry))
      ? `${answer}. Check the image's name, and that your login for ${registry} is current and may read it.`
      : `${answer}, and there is no login for it. Check the image's name, or run "docker login ${registry}".`;
  }
}

function digestOfBody({ url, headers, body }: Reply): string {
  if (parseJsonObject(body.toString())?.schemaVersion !== 2) {
    throw new RegistryError(`the reply from ${url.host} was cut short, or is not an OCI or Docker v2 manifest.`);
  }
  const stated = headers.get('docker-content-digest');
  const algorithm = isDigest(stated) ? stated.split(':')[0] : 'sha256';
  const digest = `${algorithm}:${createHash(algorithm).update(body).digest('hex')}`;
  if (!isDigest(stated) || stated === digest) return digest;
  throw new RegistryError(`${url.host} sent a manifest that does not have the digest it states. Try again.`);
}
