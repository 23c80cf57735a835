import * as fs from 'node:fs';
import * as path from 'node:path';
import {
  DEFAULT_TAG,
  hasRegistryHost,
  ImageReference,
  parseReference,
  referenceFault,
} from '../../core/image/reference';
import { isBundleFolder } from '../../core/olm/bundle/read';
import { CONFIGS_FOLDER, isCatalog } from '../../core/olm/catalog/read';
import { InputError, show } from '../../core/util/errors';
import { isFolder } from '../../core/util/files';
import { findingAsText } from '../check/report';
import { waiversIn } from '../check/waive';
import { Arguments, Command, ExitCode, Output, UsageError } from '../command';
import { CHART_FILE, chartAt } from '../push/chart';
import { bundleAt, catalogAt, Pushable } from '../push/folders';
import { Upload } from '../push/upload';
import { RegistryClient } from '../registry/client';
import { httpOptionsOf, NETWORK_FLAGS } from '../registry/flags';

const HELM_SCHEME = 'oci://';
const VERSION = /^v?(\d+\.\d+\.\d+)/;

export const command: Command = {
  positionals: ['DIR', 'REFERENCE'],
  description:
    'Pushes a written bundle, catalog or chart to a registry, with no Docker, opm or Helm, and prints\n' +
    'REPOSITORY@DIGEST. The same folder gives the same digest. A push that fails moves no tag.\n' +
    'Exits 1, and pushes nothing, if a rule finds an error in the bundle or catalog.',
  flags: {
    'base-image': { value: 'IMAGE', help: "A catalog's base, or scratch for data alone (default: its Dockerfile's)" },
    waive: { value: 'RULE', repeatable: true, help: 'Push in spite of the errors of a rule' },
    ...NETWORK_FLAGS,
  },
  examples: [
    'push out/bundle registry.example/corp/search-bundle:v1.1.0',
    'push out/catalog registry.example/corp/catalog:latest',
    'push out/chart oci://registry.example/corp/charts',
  ],
  run,
};

async function run(args: Arguments, output: Output): Promise<ExitCode> {
  const [dir, reference] = args.positionals;
  const client = new RegistryClient(httpOptionsOf(args), (message) => output.err(message));
  const isWaived = waiversIn(args);
  const folder = folderAt(dir, args.value('base-image'));
  const target = targetOf(reference, folder);
  for (const warning of [...folder.warnings, ...tagWarnings(folder, target.tag)]) output.err(`warning: ${warning}`);
  const errors = folder.errors.filter((finding) => !isWaived(finding));
  if (errors.length > 0) {
    output.err(
      [...errors.map(findingAsText), `Nothing was pushed. Mend the ${folder.kind}, or give --waive RULE.`].join('\n'),
    );
    return ExitCode.FOUND;
  }

  const artifact = await leading(`${dir}: the base image ${folder.baseImage} cannot be read`, () =>
    folder.build(client),
  );
  const tagged = `${target.name}:${target.tag}`;
  const upload = new Upload(client, target);
  const isRelease = folder.kind !== 'catalog' && VERSION.test(target.tag);
  const before = isRelease && (await leading(`${tagged} was not pushed`, () => upload.currentDigest()));
  const { sent, present } = await leading(`${tagged} was not pushed`, () => upload.run(artifact));
  if (before && before !== artifact.top.digest) {
    output.err(
      `warning: ${tagged} held another ${folder.kind}, ${before}. Those who have installed it will not see the change, so give a changed release a new version.`,
    );
  }
  output.err(`Pushed the ${folder.kind} to ${tagged}. Blobs: ${sent} sent, ${present} there already.`);
  output.out(`${target.name}@${artifact.top.digest}`);
  return ExitCode.OK;
}

function tagWarnings({ chart, version }: Pushable, tag: string): string[] {
  if (chart && chart.tag !== tag) {
    return [`Helm looks for this version of the chart under the tag ${chart.tag}, not ${tag}.`];
  }
  const [own, tagged] = [version, tag].map((text) => text?.match(VERSION)?.[1]);
  if (!own || !tagged || own === tagged) return [];
  return [
    `The bundle is version ${version}, and its tag is ${tag}. A catalog that names this tag for ${tagged} would install ${version}.`,
  ];
}

function folderAt(dir: string, baseImage: string | undefined): Pushable {
  const fix = 'Give the folder that a Bundle, a Catalog or a HelmChart was written to.';
  if (!isFolder(dir)) throw new InputError(`${dir}: this is not a folder. ${fix}`);
  const read = readerOf(dir);
  if (read && baseImage !== undefined) {
    throw new UsageError(`--base-image is for a catalog, and ${dir} is not one. Remove it.`);
  }
  if (read) return read(dir);
  // The folder above a release's three holds a catalog too, at some depth.
  const names = fs.readdirSync(dir);
  const inner = names.map((name) => path.join(dir, name)).find((child) => isFolder(child) && readerOf(child));
  if (inner && !names.includes(CONFIGS_FOLDER) && !names.includes('.indexignore')) {
    throw new InputError(
      `${dir}: what can be pushed lies below this folder. Give one folder at a time, such as ${inner}.`,
    );
  }
  if (isCatalog(dir)) return catalogAt(dir, baseImage);
  throw new InputError(`${dir}: this is not a bundle, a catalog or a chart. ${fix}`);
}

function readerOf(dir: string): ((dir: string) => Pushable) | undefined {
  return fs.existsSync(path.join(dir, CHART_FILE)) ? chartAt : isBundleFolder(dir) ? bundleAt : undefined;
}

/** As with `helm push`, `oci://` and no tag name the place above a chart's repository. */
function targetOf(given: string, { chart }: Pushable): ImageReference & { tag: string } {
  const bare = given.startsWith(HELM_SCHEME) ? given.slice(HELM_SCHEME.length).replace(/\/+$/, '') : given;
  const isPrefix = chart && bare !== given && !/\/[^/]*[:@][^/]*$/.test(bare) && !bare.endsWith(`/${chart.name}`);
  const text = isPrefix ? `${bare}/${chart.name}` : bare;
  const fail = (fix: string): UsageError => new UsageError(`REFERENCE is ${show(given)}. ${fix}`);
  const image = parseReference(text);
  if (!image) throw fail(referenceFault(text)!);
  if (image.digest) throw fail('Give a tag and no digest, since the content decides the digest.');
  if (!hasRegistryHost(image)) throw fail("Start with the registry's host, as in docker.io/corp/search-bundle:v1.0.0.");
  return { ...image, tag: image.tag ?? chart?.tag ?? DEFAULT_TAG };
}

async function leading<T>(lead: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${lead}: ${error.message}`) : error;
  }
}
