import { linesToPaste } from '../../core/packages/classes';
import { withDependencies } from '../../core/packages/dependencies';
import { releaseFolder } from '../../core/packages/folder';
import { PACKAGE_NAME, RELEASE_VERSION } from '../../core/packages/lock-file';
import { show } from '../../core/util/errors';
import { Command, ExitCode, UsageError } from '../command';
import { Fetcher } from '../packages/fetcher';
import { withSources } from '../packages/sources';
import { NETWORK_FLAGS } from '../registry/flags';

const DEFAULT_SOURCE = 'catalog:quay.io/operatorhubio/catalog:latest';

export const command: Command = {
  positionals: ['NAME[@VERSION]'],
  description:
    'Fetches a release of an operator, and those that it depends on, into operators/. It generates their classes,\n' +
    'records them in operators.lock.json, and prints the lines to paste into the app. A SOURCE is one of:\n' +
    '  catalog:IMAGE      a file-based catalog image\n' +
    '  git:URL, dir:PATH  a tree laid out as the community-operators repositories are\n' +
    '  helm:URL           a chart repository, or an oci:// prefix\n' +
    '  bundle:IMAGE       a bundle image, with {version} in its tag\n' +
    '  https://...        a file of manifests, with {version} in its URL',
  flags: {
    from: { value: 'SOURCE', help: "Where to get it (default: the package's source in the lock file, or OperatorHub)" },
    channel: { value: 'C', help: 'The channel to follow, in a catalog or a tree (default: its default channel)' },
    'no-dependencies': { help: 'Fetch nothing else for this package, as the cluster has what it needs' },
    ...NETWORK_FLAGS,
  },
  examples: [
    'add cert-manager',
    'add kueue@0.18.6 --from helm:oci://registry.k8s.io/kueue/charts',
    'add kiln@1.2.0 --from "https://example.com/kiln/v{version}/install.yaml"',
  ],

  run(args, output) {
    const { name, version } = parseRelease(args.positionals[0]);
    return withSources(args, output, async (sources) => {
      const fetcher = new Fetcher(sources);
      const { project } = fetcher;
      const before = project.lock.get(name);
      const source = args.value('from') ?? before?.source ?? DEFAULT_SOURCE;
      const kept = source === before?.source ? before : undefined;
      const channel = args.value('channel') ?? kept?.channel;
      const noDependencies = args.has('no-dependencies') || (args.has('from') ? undefined : kept?.noDependencies);
      // A version is found in any channel, unless one is asked for now.
      const wanted = { name, version, channel: version ? args.value('channel') : channel };
      const added = await fetcher.add(source, wanted, noDependencies);
      project.setSource(added.name, { source, channel, noDependencies });

      const releases = withDependencies(project.lock, [added]).reverse();
      for (const release of releases) project.regenerate(release.name);
      const classes = await fetcher.save();
      for (const release of fetcher.fetched) output.err(`Added ${releaseFolder(release)}`);
      const lines = releases.map((release) => linesToPaste(release, classes.get(release.name)!));
      const dependencies = releases.length > 1 ? ', leaving out what it installs already' : '';
      output.err(`\nPaste these lines into your app${dependencies}:\n`);
      output.out([...new Set(lines.map((line) => line.import)), '', ...lines.map((line) => line.construct)].join('\n'));
      return ExitCode.OK;
    });
  },
};

function parseRelease(text: string): { name: string; version?: string } {
  const [, name, version] = /^([^@]*)(?:@(.*))?$/s.exec(text)!;
  if (!PACKAGE_NAME.test(name)) {
    throw new UsageError(`${show(name)} is not a package's name. Give the name alone, and its source with --from.`);
  }
  if (version === undefined || version === 'latest') return { name };
  if (RELEASE_VERSION.test(version)) return { name, version };
  throw new UsageError(`${show(version)} is not a version. Give an exact one, such as ${name}@1.2.3, or none.`);
}
