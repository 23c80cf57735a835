import { KubeObject } from '../kube/object';
import { isCsv } from '../kube/olm';
import { RBAC_API_VERSION } from '../kube/rbac';
import { Json, JsonObject, JsonPath } from '../util/json';
import { Evidence } from './evidence';
import { ImageReference } from './reference';
import { SiteForm } from './vendor';

/** An image, and what its place says about it. */
export interface Occurrence extends SiteForm {
  /** The reference as it is spelt. */
  readonly image: string;
  readonly reference: ImageReference;
  /** The start of other images' names, such as `quay.io/corp`, for which a mirror's bare host will do. */
  readonly isPrefix?: boolean;
  /** The name of the container whose `image` this is. */
  readonly container?: string;
  /** A bundle's own image, which is not yet pushed, or that of a catalog which polls its tag and refuses a digest. */
  readonly isExemptFromLock?: boolean;
}

export interface Location {
  /** Leads to the value in the document that is the image, or that holds it as text. */
  readonly path: JsonPath;
  /** `path` as a JSON Pointer, in which `#` steps into JSON that is held in a string. */
  readonly pointer: string;
  /** For YAML that is held in a string, the line within that string. */
  readonly textLine?: number;
}

export interface FoundImage extends Occurrence, Location {}

/** What a name or a site says of a value. */
export interface Place extends Omit<Occurrence, 'image' | 'reference'> {
  readonly evidence: Evidence;
}

export const PLACES: Readonly<Record<Evidence, Place>> = {
  [Evidence.NONE]: { evidence: Evidence.NONE },
  [Evidence.PREFIX]: { evidence: Evidence.PREFIX },
  [Evidence.NEARBY]: { evidence: Evidence.NEARBY },
  [Evidence.NAMED]: { evidence: Evidence.NAMED },
  [Evidence.KNOWN]: { evidence: Evidence.KNOWN },
};
export const { [Evidence.NONE]: ANYWHERE, [Evidence.NAMED]: NAMED, [Evidence.KNOWN]: KNOWN } = PLACES;
/** The place of the fields in `NEVER_SEARCHED`. */
export const NOWHERE: Place = { evidence: Evidence.NONE };
export const PULLED: Place = { evidence: Evidence.KNOWN, isPulled: true };
export const EXEMPT: Place = { evidence: Evidence.KNOWN, isExemptFromLock: true };

/** Prose, labels, and copies of an object that the server keeps. */
export const NEVER_SEARCHED = [
  'description',
  'displayName',
  'labels',
  'matchLabels',
  'nodeSelector',
  'selector',
  'managedFields',
  'kubectl.kubernetes.io/last-applied-configuration',
];

/** The parts of roles, bindings and CRDs that only name things in the API. They are most of an operator's values. */
export function holdsNoImage(object: JsonObject, holder: Json, key: string | number): boolean {
  switch (key) {
    case 'rules':
      return holder.apiVersion === RBAC_API_VERSION || (isCsv(object as KubeObject) && !!holder.serviceAccountName);
    case 'roleRef':
    case 'subjects':
      return holder.apiVersion === RBAC_API_VERSION;
    case 'names':
      return object.kind === 'CustomResourceDefinition' && holder === object.spec;
    case 'additionalPrinterColumns':
    case 'subresources':
      return object.kind === 'CustomResourceDefinition' && holder.served !== undefined;
    default:
      return false;
  }
}

/** Whether a place is in what a CSV shows to people: its sample resources, or the image that it is listed with. */
export function isForShow({ path }: Location): boolean {
  return path.at(-1) === 'alm-examples' || (path.at(-1) === 'containerImage' && path.at(-2) === 'annotations');
}

/** The tags that nodes with these operating systems pull. None where they cannot be known. */
export function nodeTagsOf(
  { tag = '' }: ImageReference,
  { nodeSuffix }: SiteForm,
  systems: readonly string[],
): string[] {
  return [...new Set(systems.flatMap((system) => nodeSuffix?.on?.(system) ?? []))].map((suffix) => tag + suffix);
}

/** An image as pods will ask for it: once for each operating system, or with a placeholder, where it has a suffix. */
export function pulledNamesOf(found: Occurrence, systems: readonly string[] = []): string[] {
  const { image, reference, nodeSuffix } = found;
  if (!nodeSuffix || reference.digest) return [image];
  const tags = nodeTagsOf(reference, found, systems);
  return (tags.length > 0 ? tags : [(reference.tag ?? '') + nodeSuffix.shown]).map((tag) => `${reference.name}:${tag}`);
}
