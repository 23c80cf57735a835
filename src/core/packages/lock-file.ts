import { existsSync } from 'node:fs';
import { Dependency } from '../operator/model';
import { InputError, show } from '../util/errors';
import { readText } from '../util/files';
import { compareText, isRecord, Json } from '../util/json';
import { describeOrigin, originAt } from '../util/origin';
import { documentsIn } from '../yaml/read';

export const PACKAGES_LOCK_FILE = 'operators.lock.json';

/** Both name a folder, so they hold nothing that a path or a shell would read. */
export const PACKAGE_NAME = /^[A-Za-z0-9][\w.-]{0,199}$/;
export const RELEASE_VERSION = /^v?\d[\w.+-]{0,127}$/;

const VERSION = 1;
const FORMS = ['bundle', 'manifests', 'chart'] as const;

export type ReleaseForm = (typeof FORMS)[number];

export type { Dependency };

export interface LockedRelease {
  readonly form: ReleaseForm;
  /** Only where the package has moved to another source since. */
  readonly source?: string;
  /** The repository of the bundle image that was pulled. */
  readonly image?: string;
  /** Of that image; else of the catalog image, chart archive or file that the release came from. */
  readonly digest?: string;
  readonly commit?: string;
  /** Of the release's folder: see `hashOfFolder`. */
  readonly hash: string;
  readonly dependencies: readonly Dependency[];
}

export interface LockedPackage {
  readonly source: string;
  /** The channel that `add` was given. */
  readonly channel?: string;
  /** Whether `add` was given `--no-dependencies`. */
  readonly noDependencies?: boolean;
  readonly releases: ReadonlyMap<string, LockedRelease>;
}

export type PackagesLock = ReadonlyMap<string, LockedPackage>;

/** Empty when there is no such file. */
export function readPackagesLock(file = PACKAGES_LOCK_FILE): PackagesLock {
  const text = existsSync(file) ? readText(file) : '';
  if (text.trim() === '') return new Map();
  if (/^<{7} /m.test(text)) {
    throw new InputError(`${file}: this holds a merge conflict. Resolve it, keeping the releases of both sides.`);
  }
  const { object: lock, origin } = documentsIn(text, file)[0] ?? { origin: { file } };
  const need = (holds: unknown, path: string[], fault: string): void => {
    if (holds) return;
    const fix = 'Restore the file from version control, or remove the entry and add the package again';
    throw new InputError(`${describeOrigin(originAt(origin, path))}: ${fault}. ${fix}.`);
  };
  if (Number.isInteger(lock?.version) && lock.version > VERSION) {
    const fault = `this lock file has version ${lock.version}, and this release reads version ${VERSION}`;
    throw new InputError(`${file}: ${fault}. Upgrade cdk8s-operator-kit.`);
  }
  need(
    lock?.version === VERSION && isRecord(lock.packages),
    [],
    `this is not {"version": ${VERSION}, "packages": {…}}`,
  );

  const packages = new Map<string, LockedPackage>();
  for (const [name, entry] of Object.entries<Json>(lock.packages)) {
    const path = ['packages', name];
    need(PACKAGE_NAME.test(name), path, `${show(name)} is not a package's name`);
    need(typeof entry?.source === 'string' && isRecord(entry.releases), path, `${name} lacks "source" or "releases"`);
    for (const [version, release] of Object.entries<Json>(entry.releases)) {
      const at = [...path, 'releases', version];
      need(RELEASE_VERSION.test(version), at, `${show(version)} is not a version`);
      need(isRelease(release), at, `the entry of ${name} ${version} is damaged`);
    }
    packages.set(name, { ...entry, releases: new Map(Object.entries(entry.releases)) });
  }
  return packages;
}

export function releasesIn(lock: PackagesLock): { name: string; version: string }[] {
  return [...lock].flatMap(([name, { releases }]) => [...releases.keys()].map((version) => ({ name, version })));
}

function isRelease(release: Json): boolean {
  const isDependency = (entry: Json): boolean =>
    PACKAGE_NAME.test(entry?.name ?? '') && RELEASE_VERSION.test(entry.version ?? '');
  return (
    FORMS.includes(release?.form) &&
    typeof release.hash === 'string' &&
    /^([0-9a-f]{40,64})?$/.test(release.commit ?? '') &&
    ['source', 'image', 'digest'].every((field) => typeof (release[field] ?? '') === 'string') &&
    Array.isArray(release.dependencies) &&
    release.dependencies.every(isDependency)
  );
}

export function formatPackagesLock(packages: PackagesLock): string {
  const inOrder = (_key: string, value: unknown): unknown =>
    value instanceof Map ? Object.fromEntries([...value].sort(([left], [right]) => compareText(left, right))) : value;
  return `${JSON.stringify({ version: VERSION, packages }, inOrder, 2)}\n`;
}
