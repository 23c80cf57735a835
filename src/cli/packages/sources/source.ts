import * as fs from 'node:fs';
import * as path from 'node:path';
import { Candidate, chooseBundle, Listing, nearestNames, PackageIndex } from '../../../core/olm/resolve/package-index';
import { ReleaseName } from '../../../core/packages/folder';
import { LockedRelease } from '../../../core/packages/lock-file';
import { InputError, show, withFileErrors } from '../../../core/util/errors';
import { ArchiveLimits } from '../../registry/archive';
import { RegistryClient } from '../../registry/client';
import { HttpOptions } from '../../registry/http';

// docs/packages.md states these limits.
export const RELEASE_LIMITS: ArchiveLimits = { bytes: 256 * 2 ** 20, entries: 10_000 };
export const CATALOG_LIMITS: ArchiveLimits = { bytes: 16 * 2 ** 30, entries: 1_000_000 };

export const VERSION_SLOT = '{version}';

export interface Wanted {
  readonly name: string;
  readonly version?: string;
  readonly channel?: string;
}

export interface Download extends ReleaseName, Pick<LockedRelease, 'form' | 'image' | 'digest' | 'commit'> {
  /** The catalog's entry for it. */
  readonly listed?: Candidate;
}

/** A place that releases come from. */
export interface Source {
  /** Writes a release into an empty folder. */
  download(wanted: Wanted, folder: string): Promise<Download>;
  /** The newest version for one who has `wanted.version`. Undefined where the source has no way to tell. */
  latest(wanted: Wanted & ReleaseName): Promise<string | undefined>;
  /** Where its dependencies are looked for. */
  index?(): Promise<PackageIndex>;
}

/** What the sources of one command share. */
export interface SourceContext {
  readonly client: RegistryClient;
  readonly network: HttpOptions;
  notify(message: string): void;
  /** A new empty folder that lasts as long as the command. */
  scratch(): string;
}

export function listingIn<Bundle extends Candidate>(index: PackageIndex<Bundle>, name: string): Listing<Bundle> {
  const listing = index.listing(name);
  if (listing) return listing;
  throw new InputError(`there is no package ${show(name)}. ${nearestNames(name, index.names)}`);
}

export function bundleIn<Bundle extends Candidate>(index: PackageIndex<Bundle>, wanted: Wanted): Bundle {
  return chooseBundle(listingIn(index, wanted.name), wanted);
}

export function refuseChannel({ channel }: Wanted): void {
  if (channel !== undefined) throw new InputError('only a catalog or a tree has channels. Leave out --channel.');
}

/** A `v` is not written twice. */
export function withVersion(template: string, version: string): string {
  return template.replaceAll(`v${VERSION_SLOT}`, `v${version.replace(/^v/, '')}`).replaceAll(VERSION_SLOT, version);
}

/** The version in a tag that was made from `template`. */
export function versionIn(template: string, tag: string): string | undefined {
  const [before, after = ''] = template.split(VERSION_SLOT);
  const version = tag.slice(before.length, tag.length - after.length);
  return /^v?\d+\.\d+\.\d+/.test(version) && before + version + after === tag ? version : undefined;
}

/** The files that a bundle's image holds. Hidden ones, such as `.gitignore`, would act on the user's repository. */
export function isBundleFile(name: string): boolean {
  return /^(manifests|metadata|tests)(\/[^./][^/]*)*$/.test(name);
}

export function writeBelow(folder: string, name: string, content: Buffer | string): void {
  if (/[\\:\p{Cc}]/u.test(name) && process.platform === 'win32') {
    throw new InputError(`the file ${show(name)} has a name that Windows cannot hold.`);
  }
  const file = path.join(folder, name);
  withFileErrors(name, () => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { flag: 'wx' });
  });
}
