/** The version that a tag stands for, as the operator parses it: full semver, perhaps after a `v`. */
export function versionInTag(tag: string): string | undefined {
  const valid = require('semver/functions/valid') as typeof import('semver/functions/valid');
  return valid(tag) ?? undefined;
}

/** Both must be versions. */
export function isOlder(version: string, other: string): boolean {
  if (version === other) return false;
  const isLess = require('semver/functions/lt') as typeof import('semver/functions/lt');
  return isLess(version, other);
}

export function isSameMinor(version: string, other: string): boolean {
  return version.split('.', 2).join() === other.split('.', 2).join();
}
