import * as fs from 'node:fs';
import * as path from 'node:path';
import { withServerFindings } from '../../core/check/built-in';
import { BUNDLE_RULES } from '../../core/check/bundle';
import { placeholder } from '../../core/check/bundle/packaging';
import { checkCatalog } from '../../core/check/catalog';
import { Finding, formatFinding, runRules } from '../../core/check/finding';
import { NO_TARGET } from '../../core/check/target';
import { formatReference, ImageReference, parseReference, referenceFault } from '../../core/image/reference';
import { labelText } from '../../core/olm/bundle/files';
import { SCORECARD_FOLDER } from '../../core/olm/bundle/metadata';
import { readBundle } from '../../core/olm/bundle/read';
import { CONFIGS_LABEL, NO_BASE_IMAGE } from '../../core/olm/catalog/documents';
import { isBundle, versionOf } from '../../core/olm/catalog/published';
import { CatalogContents, CONFIGS_FOLDER, readCatalog } from '../../core/olm/catalog/read';
import { isPlaceholderImage, isPlaceholderVersion } from '../../core/operator/placeholders';
import { InputError, show } from '../../core/util/errors';
import { filesBelow, readBytes, readText } from '../../core/util/files';
import { recordsIn } from '../../core/util/json';
import { describeOrigin } from '../../core/util/origin';
import { RegistryClient } from '../registry/client';
import { Artifact, imageFromScratch, imageOnBase } from './image';

/** A folder that has been read, and can be built. */
export interface Pushable {
  readonly kind: 'bundle' | 'catalog' | 'chart';
  /** What the rules refuse. */
  readonly errors: readonly Finding[];
  readonly warnings: readonly string[];
  readonly baseImage?: string;
  /** A bundle's. */
  readonly version?: string;
  /** Helm finds a chart by these. */
  readonly chart?: { readonly name: string; readonly tag: string };
  build(client: RegistryClient): Artifact | Promise<Artifact>;
}

/** The files below a folder that are not hidden, by their paths from `top` with `/` between the steps. */
export function namesBelow(top: string, folder: string): string[] {
  const start = path.join(top, folder);
  return (fs.existsSync(start) ? filesBelow(start) : []).map((file) =>
    path.relative(top, file).replaceAll(path.sep, '/'),
  );
}

export function bundleAt(dir: string): Pushable {
  const bundle = readBundle(dir);
  const findings = withServerFindings(runRules(BUNDLE_RULES, bundle), bundle, NO_TARGET);
  const names = ['manifests', 'metadata', SCORECARD_FOLDER].flatMap((folder) => namesBelow(dir, folder));
  const files = new Map(names.map((name) => [name, readBytes(path.join(dir, name))]));
  const labels = Object.fromEntries(Object.entries(bundle.annotations).map(([key, value]) => [key, labelText(value)]));
  return {
    kind: 'bundle',
    version: String(bundle.csv.object.spec?.version),
    errors: findings.filter(({ severity }) => severity === 'error'),
    warnings: [...bundle.warnings, ...findings.filter(({ ruleId }) => ruleId === placeholder.id).map(formatFinding)],
    build: () => imageFromScratch({ files, labels }),
  };
}

/** @param baseImage in place of the one that the folder's Dockerfile names */
export function catalogAt(dir: string, baseImage: string | undefined): Pushable {
  const catalog = readCatalog(dir);
  const base = baseOf(dir, baseImage);
  const files = new Map(catalog.files.map(({ name, file }) => [`${CONFIGS_FOLDER}/${name}`, readBytes(file)]));
  const labels = { [CONFIGS_LABEL]: `/${CONFIGS_FOLDER}` };
  // The Dockerfile's --cache-dir would make opm demand a cache, which only opm can build.
  const command = { Entrypoint: ['/bin/opm'], Cmd: ['serve', `/${CONFIGS_FOLDER}`] };
  return {
    kind: 'catalog',
    baseImage: base && formatReference(base),
    errors: checkCatalog(catalog.documents).filter(({ severity }) => severity === 'error'),
    warnings: placeholdersIn(catalog),
    build: (client) =>
      base ? imageOnBase(client, base, { files, labels, command }) : imageFromScratch({ files, labels }),
  };
}

/** Undefined for an image of data alone. */
function baseOf(dir: string, given: string | undefined): ImageReference | undefined {
  const dockerfile = path.join(dir, 'Dockerfile');
  const text = given === undefined && fs.existsSync(dockerfile) ? readText(dockerfile) : '';
  const name = given ?? [...text.matchAll(/^FROM\s+(?:--\S+\s+)*(\S+)/gim)].at(-1)?.[1];
  const fix = `Give --base-image an image that has /bin/opm, or ${NO_BASE_IMAGE} for the data alone.`;
  if (name === undefined) throw new InputError(`${dir}: no Dockerfile here names the catalog's base image. ${fix}`);
  const fault = referenceFault(name);
  if (fault) {
    throw new InputError(`${given === undefined ? `${dockerfile}: FROM` : '--base-image'} is ${show(name)}. ${fault}`);
  }
  return name === NO_BASE_IMAGE ? undefined : parseReference(name);
}

function placeholdersIn({ documents }: CatalogContents): string[] {
  return documents
    .filter(({ object }) => isBundle(object))
    .flatMap(({ object, origin }) => {
      const images = new Set([object, ...recordsIn(object.relatedImages)].map(({ image }) => image));
      const found = [...[versionOf(object)].filter(isPlaceholderVersion), ...[...images].filter(isPlaceholderImage)];
      return found.map(
        (value) => `${describeOrigin(origin)}: ${object.name} has ${show(value)}, which is a placeholder.`,
      );
    });
}
