import { PACKAGES_FOLDER, releaseFolder } from '../../core/packages/folder';
import { readPackagesLock } from '../../core/packages/lock-file';
import { FETCH_COMMAND } from '../../core/packages/release';
import { Arguments, Command, ExitCode, Output } from '../command';
import { releaseFaultsOf, fetchForApp, neededBy, unneededBy } from '../packages/app-releases';
import { Fetcher } from '../packages/fetcher';
import { withSources } from '../packages/sources';
import { NETWORK_FLAGS } from '../registry/flags';
import { accept, APP_FLAG, AppRun, runApp } from '../run-app';

export const command: Command = {
  positionals: [],
  description:
    `Runs the app, and fetches each release that it names and ${PACKAGES_FOLDER}/ lacks, from the source that "add" recorded.\n` +
    'A release that was edited is restored.',
  flags: {
    app: APP_FLAG,
    check: { help: 'Write nothing and stay offline; exit 1 if a release is missing or edited' },
    prune: { help: 'Remove the releases that the app no longer needs' },
    ...NETWORK_FLAGS,
  },
  examples: ['fetch', 'fetch --prune', 'fetch --check'],

  async run(args, output) {
    if (args.has('check')) return check(args, output);
    const run = accept(await fetchForApp(args, output, (line) => output.out(line)), output);
    const unneeded = unneededBy(run);
    if (args.has('prune') && unneeded.length > 0) {
      await withSources(args, output, async (sources) => {
        const fetcher = new Fetcher(sources);
        for (const release of unneeded) fetcher.project.remove(release);
        fetcher.project.relink();
        await fetcher.save();
      });
      for (const { name, version } of unneeded) output.out(`removed ${name} ${version}`);
    }
    return summarize(run, output);
  },
};

async function check(args: Arguments, output: Output): Promise<ExitCode> {
  const run = await runApp(args, output, { recordsReleases: true });
  const faults = releaseFaultsOf(run);
  if (faults.length === 0) {
    const unneeded = unneededBy(accept(run, output));
    const fix = `Run "${FETCH_COMMAND} --prune"`;
    if (args.has('prune')) faults.push(...unneeded.map((each) => `${releaseFolder(each)} is not needed. ${fix}.`));
  }
  for (const fault of faults) output.err(`error: ${fault}`);
  return faults.length > 0 ? ExitCode.FOUND : summarize(run, output);
}

function summarize(run: AppRun, output: Output): ExitCode {
  const [needed, unneeded] = [neededBy(run, readPackagesLock()).length, unneededBy(run).length];
  const spare = unneeded > 0 ? ` "fetch --prune" would remove ${unneeded} more.` : '';
  output.err(
    `${PACKAGES_FOLDER}/ has the ${needed} ${needed === 1 ? 'release' : 'releases'} that the app needs.${spare}`,
  );
  return ExitCode.OK;
}
