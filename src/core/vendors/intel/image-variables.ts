import { normalizeReference, parseReference } from '../../image/reference';
import { DEVICES, ImageSlot, publishedImage } from './devices';
import { isOlder, versionInTag } from './names';
import { has, Release } from './releases';

/** The operator's environment variables that have a literal value. */
export type Variables = ReadonlyMap<string, string>;

export const IMAGE_VARIABLE = /^INTEL_[A-Z0-9_]+_(PLUGIN|INITCONTAINER|INITIMAGE)_SHA$/;

function variableNamed(imageName: string): string {
  return `${imageName.toUpperCase().replaceAll('-', '_')}_SHA`;
}

/** The variable that is meant for a slot. */
export function variableOf({ demandedName }: ImageSlot): string {
  return variableNamed(demandedName);
}

/** The variable that the operator looks up for an image. It cuts at the first colon, even that of a port. */
export function variableReadFor(image: string, release: Release): string | undefined {
  if (!has(release, 'imageVariables')) return undefined;
  const name = cutAtColon(image, release)?.name;
  return name && variableNamed(name.slice(name.lastIndexOf('/') + 1));
}

function cutAtColon(image: string, release: Release): { name: string; rest: string } | undefined {
  const colon = image.indexOf(':');
  if (colon <= 0) return undefined;
  const name = image.slice(0, colon);
  return {
    name: has(release, 'variablesMatchDigests') ? name.replace(/@sha256$/, '') : name,
    rest: image.slice(colon + 1),
  };
}

/** What one reconcile makes of an image: its variable's value, or else at least the minimum version. */
export function reconciledImage(image: string, release: Release, variables: Variables): string {
  const value = variables.get(variableReadFor(image, release) ?? '');
  if (value && value !== image) return value;
  const parts = cutAtColon(image, release);
  const version = parts && versionInTag(parts.rest);
  return version && isOlder(version, release.minVersion) ? `${parts.name}:${release.minVersion}` : image;
}

/**
 * What a custom resource says when the webhook would refuse `image`: a name that passes, and that leads the operator
 * to the variable that holds `image`. Nothing pulls it. It sits beside `image`, unless a port would hide its name.
 */
export function standInFor(slot: ImageSlot, release: Release, image: string): string {
  const folder = image.slice(0, image.lastIndexOf('/') + 1);
  return `${folder === '' || folder.includes(':') ? 'intel/' : folder}${slot.demandedName}:${release.version}`;
}

/** Whether an image has one of the `-initimage` names in Intel's own repository, where no such image exists. */
export function isUnbuilt(image: string): boolean {
  if (!image.includes('-initimage')) return false;
  const name = /^(?:(?:index\.)?docker\.io\/)?intel\/([^/:@]+)(?:[:@]|$)/.exec(image)?.[1];
  return name !== undefined && DEVICES.some(({ defectiveInitImage }) => defectiveInitImage === name);
}

/** The image that is meant by `image`, which may be one of those that Intel does not build. */
export function builtImage(slot: ImageSlot, release: Release, image: string | undefined): string {
  if (image === undefined) return publishedImage(slot, release.version);
  return isUnbuilt(image) ? image.replace(slot.demandedName, slot.builtName) : image;
}

export function isSameImage(image: string, other: string): boolean {
  const [left, right] = [parseReference(image), parseReference(other)];
  return left && right ? normalizeReference(left) === normalizeReference(right) : image === other;
}
