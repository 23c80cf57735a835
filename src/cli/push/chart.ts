import * as fs from 'node:fs';
import * as path from 'node:path';
import ignore from 'ignore';
import { isPlaceholderImage, isPlaceholderVersion } from '../../core/operator/placeholders';
import { isVersion, VERSION_FIX } from '../../core/operator/version-range';
import { InputError, show } from '../../core/util/errors';
import { readBytes, readText } from '../../core/util/files';
import { isRecord, Json, JsonObject, recordsIn } from '../../core/util/json';
import { documentsIn } from '../../core/yaml/read';
import { gzipped, tarOf } from './archive';
import { namesBelow, Pushable } from './folders';
import { artifactOf, contentOf } from './image';

export const CHART_FILE = 'Chart.yaml';
const VALUES_FILE = 'values.yaml';
const CONFIG_TYPE = 'application/vnd.cncf.helm.config.v1+json';
const LAYER_TYPE = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
/** Helm refuses to load a chart that has a larger file. */
const LARGEST_FILE = 5 * 2 ** 20;

/** A chart as `helm package` and `helm push` would store it, but with no time in it. */
export function chartAt(dir: string): Pushable {
  const metadata = metadataOf(dir);
  const { name, version, description } = metadata;
  const files = new Map(packagedNames(dir).map((file) => [`${name}/${file}`, contentAt(path.join(dir, file))]));
  const annotations = {
    'org.opencontainers.image.title': name,
    'org.opencontainers.image.version': version,
    ...(typeof description === 'string' && { 'org.opencontainers.image.description': description }),
  };
  const archive = (): Buffer => gzipped(tarOf(files, { listsFolders: false }));
  return {
    kind: 'chart',
    errors: [],
    warnings: placeholdersIn(dir, metadata),
    // A tag cannot hold "+".
    chart: { name, tag: version.replaceAll('+', '_') },
    build: () => artifactOf(contentOf(CONFIG_TYPE, metadata), [contentOf(LAYER_TYPE, archive())], annotations),
  };
}

function metadataOf(dir: string): JsonObject {
  const file = path.join(dir, CHART_FILE);
  const metadata = mapIn(file);
  const { name, version, appVersion, dependencies } = metadata;
  if (typeof name !== 'string' || !/^[a-z0-9]+([._-][a-z0-9]+)*$/.test(name)) {
    throw new InputError(
      `${file}: name is ${show(name)}. Use lower-case letters, digits and "-", as a repository must.`,
    );
  }
  if (typeof version !== 'string' || !isVersion(version.replace(/^v/, ''))) {
    throw new InputError(`${file}: version is ${show(version)}. ${VERSION_FIX}`);
  }
  const present = namesBelow(dir, 'charts').map((each) => each.split('/')[1]);
  for (const { name: wanted } of recordsIn(dependencies)) {
    if (present.some((entry) => entry === wanted || entry.startsWith(`${wanted}-`))) continue;
    throw new InputError(`${file}: the dependency ${show(wanted)} is not in charts/. Run \`helm dependency build\`.`);
  }
  // Helm reads a bare number here as text in YAML, but not in the config's JSON.
  return { ...metadata, appVersion: appVersion == null ? undefined : String(appVersion) };
}

function mapIn(file: string): JsonObject {
  const [first] = fs.existsSync(file) ? documentsIn(readText(file), file, { onRepeatedKey: () => {} }) : [];
  return isRecord(first?.object) ? first.object : {};
}

/** Chart.yaml comes first, as Helm has it. */
function packagedNames(dir: string): string[] {
  const helmignore = path.join(dir, '.helmignore');
  const ignored = ignore({ ignoreCase: false }).add(fs.existsSync(helmignore) ? readText(helmignore) : '');
  return [...new Set([CHART_FILE, ...ignored.filter(namesBelow(dir, '.'))])];
}

function contentAt(file: string): Buffer {
  const bytes = readBytes(file);
  if (bytes.length <= LARGEST_FILE) return bytes;
  throw new InputError(`${file}: Helm refuses a chart with a file over 5 MiB. Split it, or list it in .helmignore.`);
}

function placeholdersIn(dir: string, metadata: JsonObject): string[] {
  const [chart, values] = [CHART_FILE, VALUES_FILE].map((name) => path.join(dir, name));
  const versions = ['version', 'appVersion'].filter((field) => isPlaceholderVersion(metadata[field]));
  const images = new Set(imagesIn(mapIn(values)).filter(isPlaceholderImage));
  return [
    ...versions.map((field) => `${chart}: ${field} is ${show(metadata[field])}, which is a placeholder.`),
    ...Array.from(images, (image) => `${values}: the image ${show(image)} is a placeholder.`),
  ];
}

/** The images of a chart's values, by the two usual spellings. */
function imagesIn(values: Json): unknown[] {
  if (!isRecord(values)) return [];
  const { image, registry, repository, tag, digest } = values;
  const joined = `${registry ? `${registry}/` : ''}${repository}${tag ? `:${tag}` : ''}`;
  return [image, ...(repository && !digest ? [joined] : []), ...Object.values(values).flatMap(imagesIn)];
}
