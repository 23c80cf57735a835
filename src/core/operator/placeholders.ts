import { hasRegistryHost, parseReference } from '../image/reference';

/** The version of a scaffolded project, and of manifests that name none. */
export const PLACEHOLDER_VERSION = '0.0.0';

export function isPlaceholderVersion(version: unknown): boolean {
  return version === PLACEHOLDER_VERSION || version === `v${PLACEHOLDER_VERSION}`;
}

/** An image that a scaffold or a Makefile is meant to replace: `controller:latest`, `REPLACE_IMAGE`, or a tag of 0.0.0. */
export function isPlaceholderImage(image: unknown): boolean {
  const reference = parseReference(image);
  if (!reference) return typeof image === 'string' && /REPLACE|PLACEHOLDER|\$\{|\{\{/.test(image);
  if (reference.digest !== undefined) return false;
  if (isPlaceholderVersion(reference.tag)) return true;
  return !hasRegistryHost(reference) && ['controller', 'placeholder'].includes(reference.name);
}
