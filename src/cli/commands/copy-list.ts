import { show } from '../../core/util/errors';
import { getOwn } from '../../core/util/json';
import { toYaml } from '../../core/yaml/write';
import { Command, ExitCode, UsageError } from '../command';
import { Copy, CopyPlan, planCopies } from '../mirroring/copies';
import { APP_FLAG, collect } from '../run-app';

const FORMATS: Readonly<Record<string, (plan: CopyPlan) => string>> = {
  skopeo: ({ copies }) => pairs(copies, ({ source, destination }) => `docker://${source} docker://${destination}`),
  mapping: ({ copies }) => pairs(copies, ({ source, destination }) => `${source}=${destination}`),
  'oc-mirror': imageSetConfiguration,
  json: ({ copies }) => JSON.stringify(copies, null, 2),
};

export const command: Command = {
  positionals: [],
  description:
    'Runs the app and prints the source and destination of every image under an ImagePolicy, with those that\n' +
    'bundles name and operators start. A pinned image is pulled by digest and pushed to a tag.',
  flags: {
    app: APP_FLAG,
    format: {
      value: 'NAME',
      help: 'skopeo (the default), mapping (SOURCE=DESTINATION, for oc image mirror), oc-mirror or json',
    },
    json: { help: 'Print [{source, destination}]; the same as --format json' },
  },
  examples: [
    'copy-list | xargs -n 2 skopeo copy --all --preserve-digests',
    'copy-list --format mapping > mapping.txt',
    'copy-list --format oc-mirror > imageset-config.yaml',
  ],

  async run(args, output) {
    const name = args.value('format') ?? (args.has('json') ? 'json' : 'skopeo');
    const format = getOwn(FORMATS, name);
    if (!format) throw new UsageError(`--format is ${show(name)}. Use one of ${Object.keys(FORMATS).join(', ')}.`);
    if (args.has('json') && name !== 'json') throw new UsageError(`--json and --format ${name} differ. Keep one.`);

    const plan = planCopies((await collect(args, output)).flatMap(({ images }) => images));
    const { warnings, errors } = plan;
    for (const warning of warnings) output.err(`warning: ${warning}`);
    for (const error of errors) output.err(`error: ${error}`);
    if (errors.length > 0) return ExitCode.FOUND;
    const text = format(plan);
    if (text !== '') output.out(text);
    return ExitCode.OK;
  },
};

function pairs(copies: readonly Copy[], line: (copy: Copy) => string): string {
  return copies.flatMap((copy) => (copy.destination ? line(copy) : [])).join('\n');
}

/** oc-mirror takes the destination on its command line. Given a tag and a digest, it pulls by digest and pushes the tag. */
function imageSetConfiguration({ taggedSources }: CopyPlan): string {
  const additionalImages = taggedSources.map((name) => ({ name }));
  const apiVersion = 'mirror.openshift.io/v2alpha1';
  return toYaml({ apiVersion, kind: 'ImageSetConfiguration', mirror: { additionalImages } }).trimEnd();
}
