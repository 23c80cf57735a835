import { existsSync } from 'node:fs';
import { withDependencies } from '../../core/packages/dependencies';
import { classesFile, releaseFolder, ReleaseName } from '../../core/packages/folder';
import { PackagesLock, readPackagesLock, releasesIn } from '../../core/packages/lock-file';
import { describeState, describeUnknownPackage, FETCH_COMMAND, lockedName, stateOf } from '../../core/packages/release';
import { InputError } from '../../core/util/errors';
import { Arguments, Output } from '../command';
import { AppRun, runApp } from '../run-app';
import { Fetcher } from './fetcher';
import { withSources } from './sources';

/** What a run of the app shows that `operators/` lacks. */
interface Lacks {
  readonly releases: readonly ReleaseName[];
  /** The packages that have no `index.ts`. */
  readonly classes: readonly string[];
}

/** Runs the app and fetches what it lacks, until a run lacks nothing. Returns that run, which may have failed. */
export async function fetchForApp(args: Arguments, output: Output, report: (line: string) => void): Promise<AppRun> {
  const tried = new Set<string>();
  for (;;) {
    const run = await runApp(args, output, { recordsReleases: true });
    const lacks = lacksOf(run);
    if (lacks.releases.length + lacks.classes.length === 0) return run;
    const key = JSON.stringify(lacks);
    if (tried.has(key)) throw new InputError(`${releaseFaultsOf(run)[0]} Fetching did not mend this; add it again.`);
    tried.add(key);

    await withSources(args, output, async (sources) => {
      const fetcher = new Fetcher(sources);
      const { project } = fetcher;
      for (const release of lacks.releases) {
        const entry = project.lock.get(release.name);
        if (!entry) throw new InputError(describeUnknownPackage(project.lock, release));
        if (project.locked(release)) await fetcher.restore(release);
        else await fetcher.add(entry.source, release, entry.noDependencies);
      }
      for (const name of lacks.classes) project.regenerate(name);
      await fetcher.save();
      for (const release of fetcher.fetched) report(`fetched ${release.name} ${release.version}`);
    });
  }
}

/** What `fetch` would have to mend, a sentence each. */
export function releaseFaultsOf(run: AppRun): string[] {
  const lock = readPackagesLock();
  const { releases, classes } = lacksOf(run);
  const unfetched = (name: string): boolean => releases.some((release) => release.name === name);
  return [
    ...releases.map((release) =>
      lock.has(release.name)
        ? describeState(release, stateOf(lock, release) === 'edited' ? 'edited' : 'missing')
        : describeUnknownPackage(lock, release),
    ),
    ...classes
      .filter((name) => !unfetched(name))
      .map((name) => `${classesFile(name)} is missing. Run "${FETCH_COMMAND}".`),
  ];
}

/** The locked releases that the app neither names nor depends on. */
export function unneededBy(run: AppRun): ReleaseName[] {
  const lock = readPackagesLock();
  const needed = new Set(neededBy(run, lock).map(releaseFolder));
  return releasesIn(lock).filter((release) => !needed.has(releaseFolder(release)));
}

export function neededBy({ releases }: AppRun, lock: PackagesLock): ReleaseName[] {
  return withDependencies(
    lock,
    releases.map((release) => lockedName(lock, release)),
  );
}

/** An app that failed may have stopped before it named its releases, so then every locked one counts. */
function lacksOf(run: AppRun): Lacks {
  const lock = readPackagesLock();
  const wanted = withDependencies(lock, [...neededBy(run, lock), ...(run.failure ? releasesIn(lock) : [])]);
  const names = new Set(wanted.map(({ name }) => name));
  return {
    releases: wanted.filter((release) => stateOf(lock, release) !== 'intact'),
    classes: [...names].filter((name) => lock.has(name) && !existsSync(classesFile(name))),
  };
}
