import { hasRegistryHost, ImageReference, isDigest, isRegistryHost, parseReference } from './reference';

/** How strongly a place suggests that it holds an image. The stronger, the less the value has to show. */
export enum Evidence {
  /** The value needs a registry host, and a tag or digest. */
  NONE,
  /** A name such as `imageRegistry`, whose value is the start of other images' names. The value needs a host. */
  PREFIX,
  /** A field of a map named "image", which may be one part of a split reference. The value needs a tag or digest. */
  NEARBY,
  /** The name says "image". The value needs a host, a tag or a digest, or an override that names it. */
  NAMED,
  /** Any reference counts. */
  KNOWN,
}

/** Names such as `imagePullPolicy` and `IMAGE_TAG` speak of an image without holding one. */
const ATTRIBUTE =
  /(?:policy|secrets?|tags?|versions?|digest|stream|registry|registries|prefix|namespace|addr|address|endpoint|host|port)$/i;
const START_OF_NAME = /(?:registry|prefix|image[_-]?hub)$/i;
const PART_OF_NAME = /^repo(?:sitory)?$/i;
const LIST_OF_IMAGES = /images(?:\.(?:json|ya?ml))?$/i;
const TAINT_EFFECT = /^(?:NoSchedule|PreferNoSchedule|NoExecute)$/;
const PICTURE = /\.(?:png|jpe?g|gif|svg|ico|webp)$/;
const NUMBER = /^[\d.]+$/;

/** What the name of a field, variable or flag says of its value. */
export function evidenceOfName(name: string): Evidence {
  if (name.startsWith('RELATED_IMAGE_')) return Evidence.KNOWN;
  // The prefix of an annotation names its owner, as in `image.openshift.io/triggers`.
  const own = name.slice(name.lastIndexOf('/') + 1);
  if (!/image/i.test(own)) return Evidence.NONE;
  if (START_OF_NAME.test(own)) return Evidence.PREFIX;
  return ATTRIBUTE.test(own) ? Evidence.NONE : Evidence.NAMED;
}

/** What a map whose name says "image" says of one of its fields, as in `images: { indexer: … }`. */
export function evidenceWithin(mapName: string, field: string): Evidence {
  if (ATTRIBUTE.test(field)) return Evidence.NONE;
  return LIST_OF_IMAGES.test(mapName) && !PART_OF_NAME.test(field) ? Evidence.NAMED : Evidence.NEARBY;
}

/** Whether a value that parses as a reference is an image, by its own looks and the evidence of its place. */
export function countsAsImage(reference: ImageReference, evidence: Evidence): boolean {
  if (evidence === Evidence.KNOWN) return true;
  const hasHost = hasRegistryHost(reference);
  if (evidence === Evidence.PREFIX) return hasHost && !isSomethingElse(reference);
  const hasVersion = reference.tag !== undefined || reference.digest !== undefined;
  const shows =
    evidence === Evidence.NAMED ? hasHost || hasVersion : hasVersion && (hasHost || evidence === Evidence.NEARBY);
  return shows && !isSomethingElse(reference);
}

/** A taint, a bare digest, an address with a port, a ratio or a picture: each of them fits the grammar. */
function isSomethingElse({ name, tag, digest }: ImageReference): boolean {
  if (digest !== undefined) return false;
  if (tag === undefined) return PICTURE.test(name);
  if (name.includes('/')) return TAINT_EFFECT.test(tag);
  return isDigest(`${name}:${tag}`) || NUMBER.test(name) || (/^\d+$/.test(tag) && isRegistryHost(name));
}

/** A name such as `redis` or `bitnami/redis`, which is an image of Docker Hub if it is one at all. */
export function isShortName(text: string): boolean {
  const reference = parseReference(text);
  return reference !== undefined && !hasRegistryHost(reference) && !isSomethingElse(reference);
}

/** A part of a string that may be an image. */
export interface Candidate {
  readonly text: string;
  readonly start: number;
  /** The flag whose value it is. */
  readonly flag?: string;
}

const FLAG_WITH_VALUE = /(?<=^|\s)(--?[\w.-]+)(=["']?)([^\s"';]+)(?=["']?(?:[\s;]|$))/g;
const LIST_ITEM = /([\w.-]+=)?([^\s,;]+)/g;

/** The value of each `--flag=` in a command line. */
export function flagValues(text: string): Candidate[] {
  return [...text.matchAll(FLAG_WITH_VALUE)].map(({ 1: flag, 2: equals, 3: value, index }) => ({
    text: value,
    start: index + flag.length + equals.length,
    flag,
  }));
}

/** The images of a list such as `3.9=a.io/x:1, 4.0=a.io/x:2`. None, unless every item has a host and a version. */
export function listedImages(text: string): Candidate[] {
  const items: Candidate[] = [];
  for (const { 1: label = '', 2: value, index } of text.matchAll(LIST_ITEM)) {
    const reference = parseReference(value.replace(/^oci:\/\//, ''));
    if (!reference || !countsAsImage(reference, Evidence.NONE)) return [];
    items.push({ text: value, start: index + label.length });
  }
  return items;
}
