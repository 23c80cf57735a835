import { meets } from '../../core/packages/dependencies';
import { compareReleases, highestOf } from '../../core/packages/folder';
import { PACKAGES_LOCK_FILE, PackagesLock, readPackagesLock } from '../../core/packages/lock-file';
import { isSameVersion } from '../../core/packages/release';
import { InputError } from '../../core/util/errors';
import { Command, ExitCode } from '../command';
import { withSources } from '../packages/sources';
import { NETWORK_FLAGS } from '../registry/flags';

interface Outdated {
  readonly name: string;
  readonly current: string;
  readonly latest: string;
}

export const command: Command = {
  positionals: [],
  description:
    `Asks the source of each package in ${PACKAGES_LOCK_FILE} for a release newer than the highest one fetched.\n` +
    'It changes nothing, and exits 0 whether or not there is one.',
  flags: { ...NETWORK_FLAGS, json: { help: 'Print [{name, current, latest}]' } },
  examples: ['outdated', 'outdated --json'],

  run(args, output) {
    const lock = readPackagesLock();
    return withSources(args, output, async (sources) => {
      const outdated: Outdated[] = [];
      let [unknown, failed] = [0, 0];
      for (const [name, { source, channel, releases }] of lock) {
        const current = highestOf(releases.keys());
        if (current === undefined) continue;
        try {
          const latest = await sources.use(source, (opened) => opened.latest({ name, version: current, channel }));
          if (latest === undefined) {
            unknown++;
            output.err(`warning: ${name} ${current} was not checked, as ${source} does not list its versions.`);
          } else if (!isSameVersion(latest, current) && compareReleases(latest, current) > 0) {
            outdated.push({ name, current, latest });
          }
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          failed++;
          output.err(`error: ${name} was not checked: ${error.message}`);
        }
      }

      const width = Math.max(...outdated.map(({ name }) => name.length));
      if (args.has('json')) {
        output.out(JSON.stringify(outdated, null, 2));
      } else {
        for (const { name, current, latest } of outdated) output.out(`${name.padEnd(width)}  ${current} -> ${latest}`);
      }
      for (const warning of holdersOf(outdated, lock)) output.err(`warning: ${warning}`);
      if (lock.size === 0) output.err(`No ${PACKAGES_LOCK_FILE} here lists a package.`);
      else if (outdated.length + unknown + failed === 0) output.err('Every package is up to date.');
      return failed > 0 ? ExitCode.FAILED : ExitCode.OK;
    });
  },
};

/** A sentence for each newer release that the highest release of another package rules out. */
function holdersOf(outdated: readonly Outdated[], lock: PackagesLock): string[] {
  const newer = new Map(outdated.map(({ name, latest }) => [name, latest]));
  return [...lock].flatMap(([holder, { releases }]) => {
    const own = highestOf(releases.keys());
    return (releases.get(own!)?.dependencies ?? []).flatMap((dependency) => {
      const { name, versionRange } = dependency;
      const version = newer.get(name);
      if (version === undefined || meets({ name, version }, dependency)) return [];
      return `${holder} ${own} needs ${name} ${versionRange}, so ${version} will not do for it.`;
    });
  });
}
