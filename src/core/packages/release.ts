import * as fs from 'node:fs';
import * as path from 'node:path';
import { InputError, nearest, show } from '../util/errors';
import { compareReleases, contentName, hashOfFolder, releaseFolder, ReleaseName } from './folder';
import {
  Dependency,
  LockedRelease,
  PACKAGE_NAME,
  PACKAGES_LOCK_FILE,
  PackagesLock,
  readPackagesLock,
  RELEASE_VERSION,
  ReleaseForm,
} from './lock-file';

/** `fetch` and `lock` set this to a file, to which the app appends each release that it names. */
export const RELEASES_VARIABLE = 'CDK8S_OPERATOR_KIT_RELEASES';

export const FETCH_COMMAND = 'npx cdk8s-operator-kit fetch';
export const ADD_COMMAND = 'npx cdk8s-operator-kit add';

export interface Release extends ReleaseName {
  readonly form: ReleaseForm;
  /** A bundle's folder, the file of manifests or the chart's archive. */
  readonly path: string;
  readonly dependencies: readonly Dependency[];
}

export type ReleaseState = 'intact' | 'missing' | 'edited';

/**
 * A release in `operators/`, verified against the lock file.
 *
 * While `fetch` runs the app, another release of the package stands in for one that is not intact, so that the app
 * goes on to name the rest. `fetch` throws that run's output away.
 */
export function openRelease(name: string, version: string, where = `${name} ${version}`): Release {
  if (!PACKAGE_NAME.test(name)) throw new InputError(`${where}: ${show(name)} is not a package's name. Correct it.`);
  if (!RELEASE_VERSION.test(version)) {
    throw new InputError(`${where}: version is ${show(version)}. Give one exact version, such as "1.2.3".`);
  }
  const lock = readPackagesLock();
  const wanted = lockedName(lock, { name, version });
  const record = process.env[RELEASES_VARIABLE];
  if (record) fs.appendFileSync(record, `${JSON.stringify(wanted)}\n`);

  const releases = lock.get(name)?.releases;
  if (!releases) throw new InputError(`${where}: ${describeUnknownPackage(lock, wanted)}`);
  const state = stateOf(lock, wanted);
  if (state === 'intact') return releaseIn(releaseFolder(wanted), wanted, releases.get(wanted.version)!);

  const others = record ? [...releases.keys()].sort(compareReleases).reverse() : [];
  const standIn = others.map((other) => ({ name, version: other })).find((other) => stateOf(lock, other) === 'intact');
  if (standIn) return releaseIn(releaseFolder(standIn), standIn, releases.get(standIn.version)!);
  throw new InputError(`${where}: ${describeState(wanted, state)}`);
}

export function releaseIn(folder: string, release: ReleaseName, { form, dependencies }: LockedRelease): Release {
  const { name, version } = release;
  return { name, version, form, path: path.join(folder, contentName(form, release)), dependencies };
}

/** Charts and tags often have a `v` before the version, and users write it either way. */
export function isSameVersion(left: string, right: string): boolean {
  return left.replace(/^v/, '') === right.replace(/^v/, '');
}

/** The release as the lock file spells it. */
export function lockedName(lock: PackagesLock, { name, version }: ReleaseName): ReleaseName {
  const locked = [...(lock.get(name)?.releases.keys() ?? [])];
  return { name, version: locked.find((other) => isSameVersion(other, version)) ?? version };
}

export function stateOf(lock: PackagesLock, release: ReleaseName): ReleaseState {
  const locked = lock.get(release.name)?.releases.get(release.version);
  const folder = releaseFolder(release);
  if (!locked || !fs.existsSync(folder)) return 'missing';
  return hashOfFolder(folder) === locked.hash ? 'intact' : 'edited';
}

export function describeState(release: ReleaseName, state: 'missing' | 'edited'): string {
  const folder = releaseFolder(release);
  if (state === 'missing') return `${release.name} ${release.version} is not fetched. Run "${FETCH_COMMAND}".`;
  const fix = `Run "${FETCH_COMMAND}" to restore it, and make your changes in the app`;
  return `${folder} was edited: its content differs from the hash in ${PACKAGES_LOCK_FILE}. ${fix}.`;
}

export function describeUnknownPackage(lock: PackagesLock, { name, version }: ReleaseName): string {
  const add = `"${ADD_COMMAND} ${name}@${version}"`;
  if (lock.size === 0) {
    const fault = `no ${PACKAGES_LOCK_FILE} in the working directory lists ${name}`;
    return `${fault}, so "fetch" has no source for it. Run the app from the project's folder, or run ${add}.`;
  }
  const fault = `${PACKAGES_LOCK_FILE} has no package ${show(name)}, so "fetch" has no source for it`;
  return `${fault}. The nearest is ${show(nearest(name, lock.keys()))}. Correct the name, or run ${add}.`;
}

/** The releases that a run of the app named, each once. */
export function readNamedReleases(file: string): ReleaseName[] {
  const lines = new Set(fs.readFileSync(file, 'utf8').split('\n'));
  return [...lines].filter((line) => line !== '').map((line) => JSON.parse(line));
}
