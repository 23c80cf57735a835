/** An image reference, by the grammar of the distribution project. */
export interface ImageReference {
  /** The repository as it was spelt, such as `nginx`. */
  readonly name: string;
  /** The normalised host and port, such as `docker.io`. */
  readonly registry: string;
  /** The normalised path below the registry, such as `library/nginx`. */
  readonly path: string;
  readonly tag?: string;
  readonly digest?: string;
}

export const DOCKER_HUB = 'docker.io';
/** The tag that a runtime pulls when it is given neither tag nor digest. */
export const DEFAULT_TAG = 'latest';
export const LONGEST_PATH = 255;

const LONGEST_REFERENCE = 1024;
const LABEL = '[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*';
const HOST = new RegExp(String.raw`^(?:${LABEL}(?:\.${LABEL})*|\[[a-fA-F0-9:]+\])(?::\d+)?$`);
const PATH = /^[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128})$/;
const IMAGE_ID = /^[a-f0-9]{64}$/;

export const DIGEST_FIX = 'Write a digest as "sha256:" and 64 lower-case hex digits.';

/** Undefined for anything that is not a reference; `referenceFault` says why. */
export function parseReference(text: unknown): ImageReference | undefined {
  const result = parse(text);
  return typeof result === 'string' ? undefined : result;
}

/** How to mend a value that is not a reference, as a sentence. Undefined for one that is. */
export function referenceFault(text: unknown): string | undefined {
  const result = parse(text);
  return typeof result === 'string' ? result : undefined;
}

/** Prints a reference as it was spelt. */
export function formatReference({ name, tag, digest }: Pick<ImageReference, 'name' | 'tag' | 'digest'>): string {
  return name + (tag === undefined ? '' : `:${tag}`) + (digest === undefined ? '' : `@${digest}`);
}

/** The normalised repository, such as `docker.io/library/nginx`. */
export function repositoryOf({ registry, path }: ImageReference): string {
  return `${registry}/${path}`;
}

/** Prints a reference with its repository normalised, so that all its spellings compare equal. */
export function normalizeReference(reference: ImageReference): string {
  return formatReference({ name: repositoryOf(reference), tag: reference.tag, digest: reference.digest });
}

/** The normalised `repository:tag` under which a digest is looked up. */
export function pinKeyOf(reference: ImageReference): string {
  return `${repositoryOf(reference)}:${reference.tag ?? DEFAULT_TAG}`;
}

/** Reads a reference as the start of other names, where `docker.io/istio` is a user and not `library/istio`. */
export function asPrefix(reference: ImageReference): ImageReference {
  return { ...reference, path: reference.name.slice(reference.name.indexOf('/') + 1) };
}

/** The last part of a repository, which a mirror or a new version leaves as it is. The rest may be malformed. */
export function imageNameOf(image: unknown): string | undefined {
  return typeof image === 'string' ? image.slice(image.lastIndexOf('/') + 1).split(/[:@]/, 1)[0] : undefined;
}

export function isDigest(text: unknown): text is string {
  return typeof text === 'string' && DIGEST.test(text);
}

/** Whether a first path segment is plainly a registry: it has a dot or a port, or is `localhost`. */
export function isRegistryHost(segment: string): boolean {
  return looksLikeHost(segment) && HOST.test(segment);
}

/** Whether the reference spells out a registry. */
export function hasRegistryHost({ name }: ImageReference): boolean {
  const slash = name.indexOf('/');
  return slash > 0 && looksLikeHost(name.slice(0, slash));
}

export function normalizeRegistry(host: string): string {
  // In lower case, a lone word would read as a user of Docker Hub.
  const registry = looksLikeHost(host) ? host.toLowerCase() : host;
  return registry === 'index.docker.io' ? DOCKER_HUB : registry;
}

function looksLikeHost(segment: string): boolean {
  return segment.includes('.') || segment.includes(':') || segment === 'localhost';
}

function parse(text: unknown): ImageReference | string {
  if (typeof text !== 'string' || text === '') return 'Give an image reference, such as "quay.io/corp/app:1.2".';
  if (text.length > LONGEST_REFERENCE) return `Use at most ${LONGEST_REFERENCE} characters.`;
  if (text.includes('://')) return 'Leave out the scheme, as in "quay.io/corp/app:1.2".';
  if (IMAGE_ID.test(text)) return 'Give a repository; this is an image ID, which cannot be pulled.';

  const at = text.indexOf('@');
  const digest = at < 0 ? undefined : text.slice(at + 1);
  if (digest !== undefined && !DIGEST.test(digest)) return DIGEST_FIX;

  const tagged = at < 0 ? text : text.slice(0, at);
  const colon = tagged.lastIndexOf(':');
  const tag = colon > tagged.lastIndexOf('/') ? tagged.slice(colon + 1) : undefined;
  if (tag !== undefined && !TAG.test(tag)) {
    return 'Write the tag as 1 to 128 letters, digits, "_", "." and "-", not starting with "." or "-".';
  }
  return parseName(tag === undefined ? tagged : tagged.slice(0, colon), tag, digest);
}

function parseName(name: string, tag: string | undefined, digest: string | undefined): ImageReference | string {
  const slash = name.indexOf('/');
  const first = slash < 0 ? '' : name.slice(0, slash);
  const hasHost = looksLikeHost(first) || first !== first.toLowerCase();
  // The grammar also lets a host be spelt as a path segment, which may hold "_".
  if (hasHost && !HOST.test(first) && !PATH.test(first)) {
    return 'Write the registry as a host name or address, with an optional port.';
  }
  const spelt = hasHost ? name.slice(slash + 1) : name;
  if (!PATH.test(spelt)) {
    return 'Write the repository as lower-case letters and digits, joined by "/", ".", "_" or "-".';
  }
  const registry = hasHost ? normalizeRegistry(first) : DOCKER_HUB;
  const path = registry === DOCKER_HUB && !spelt.includes('/') ? `library/${spelt}` : spelt;
  if (path.length > LONGEST_PATH) return `Use a repository of at most ${LONGEST_PATH} characters.`;
  return { name, registry, path, tag, digest };
}
