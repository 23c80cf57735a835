import { createHash } from 'node:crypto';
import * as path from 'node:path';
import { filesBelow, readBytes } from '../util/files';
import { compareText } from '../util/json';
import { ReleaseForm } from './lock-file';

export const PACKAGES_FOLDER = 'operators';

export interface ReleaseName {
  readonly name: string;
  readonly version: string;
}

export function releaseFolder({ name, version }: ReleaseName): string {
  return path.join(PACKAGES_FOLDER, name, version);
}

export function classesFile(name: string): string {
  return path.join(PACKAGES_FOLDER, name, 'index.ts');
}

/** The one file of a release, below its folder. A bundle is the folder itself. */
export function contentName(form: ReleaseForm, { name, version }: ReleaseName): string {
  return { bundle: '.', manifests: 'manifests.yaml', chart: `${name}-${version}.tgz` }[form];
}

/** The SHA-256 of a line for each file that is not hidden: the SHA-256 of its content, two spaces and its path. */
export function hashOfFolder(folder: string): string {
  const names = filesBelow(folder).map((file) => path.relative(folder, file).replaceAll(path.sep, '/'));
  const lines = names.sort(compareText).map((name) => {
    return `${sha256(withUnixLineEnds(readBytes(path.join(folder, name))))}  ${name}\n`;
  });
  return `sha256:${sha256(lines.join(''))}`;
}

/** Git may change the line ends of any file that has no zero byte. */
function withUnixLineEnds(bytes: Buffer): Buffer {
  if (!bytes.includes('\r\n') || bytes.includes(0)) return bytes;
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

/** In SemVer's order, from the lowest. A version that is not SemVer counts by its first numbers. */
export function compareReleases(left: string, right: string): number {
  const { coerce, parse } = require('semver') as typeof import('semver');
  const [first, second] = [left, right].map((version) => parse(version, true) ?? coerce(version) ?? parse('0.0.0')!);
  return first.compare(second) || first.compareBuild(second) || compareText(left, right);
}

export function highestOf(versions: Iterable<string>): string | undefined {
  return [...versions].sort(compareReleases).at(-1);
}

/** The highest version that is not a pre-release, if there is one. */
export function newestOf(versions: readonly string[]): string | undefined {
  return highestOf(versions.filter((version) => !/^[^+]*-/.test(version))) ?? highestOf(versions);
}
