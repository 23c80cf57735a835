import { referenceFault } from '../../image/reference';
import { DNS_LABEL } from '../../kube/names';
import { BUNDLE_ANNOTATIONS, channelsOf, LAYOUT_ANNOTATIONS, readMetadataLists } from '../../olm/bundle/metadata';
import { isPlaceholderImage, isPlaceholderVersion } from '../../operator/placeholders';
import { parseRange, RANGE_FIX } from '../../operator/version-range';
import { show } from '../../util/errors';
import { isRecord, Json, JsonPath, valueAt } from '../../util/json';
import { Problem } from '../rule';
import { BundleRule, csvEntries, deploymentEntries } from './rule';

export const packageName: BundleRule = {
  id: 'bundle-package',
  severity: 'error',
  summary: 'A bundle has no metadata/annotations.yaml, or that file names no package.',
  *check({ csv, annotations }): Iterable<Problem> {
    if (annotations[BUNDLE_ANNOTATIONS.package]) return;
    const fault = Object.keys(annotations).length > 0 ? 'names no package' : 'is missing or empty';
    yield {
      at: csv,
      message: `The bundle's metadata/annotations.yaml ${fault}, so no catalog can hold it.`,
      fix: `Set ${BUNDLE_ANNOTATIONS.package} there, under "annotations:".`,
    };
  },
};

export const annotations: BundleRule = {
  id: 'bundle-annotations',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A bundle's annotations lack its channels, misstate its layout, or name a package that a catalog refuses.",
  *check({ csv, annotations: given }): Iterable<Problem> {
    if (Object.keys(given).length === 0) return;
    const fault = (key: string, fix: string): Problem => {
      const state = given[key] === undefined ? 'missing' : show(given[key]);
      return { at: csv, message: `In metadata/annotations.yaml, ${key} is ${state}.`, fix };
    };
    for (const [key, wanted] of Object.entries(LAYOUT_ANNOTATIONS)) {
      if (given[key] !== wanted) yield fault(key, `Set it to "${wanted}".`);
    }
    if (channelsOf(given).length === 0) yield fault(BUNDLE_ANNOTATIONS.channels, 'List the channels, with commas.');
    const name = given[BUNDLE_ANNOTATIONS.package];
    if (name && !DNS_LABEL.accepts(name)) yield fault(BUNDLE_ANNOTATIONS.package, DNS_LABEL.fix);
  },
};

export const dependencies: BundleRule = {
  id: 'bundle-dependencies',
  severity: 'warning',
  refusedByWrite: true,
  summary: "An entry of a bundle's dependencies.yaml or properties.yaml is incomplete, or the file cannot be read.",
  *check({ csv, metadataFiles }): Iterable<Problem> {
    const lists = readMetadataLists(metadataFiles);
    for (const message of lists.faults) yield { at: csv, message, fix: 'OLM passes over the whole file until then.' };
    for (const [list, entries] of [
      ['dependencies', lists.dependencies],
      ['properties', lists.properties],
    ] as const) {
      for (const entry of entries) {
        const fix = fixFor(entry, list === 'dependencies');
        if (fix) yield { at: csv, message: `OLM cannot use ${show(entry)} among the bundle's ${list}.`, fix };
      }
    }
  },
};

function fixFor(entry: Json, isDependency: boolean): string | undefined {
  if (!isRecord(entry) || !entry.type || entry.value === undefined) return 'Give it a type and a value.';
  if (!isDependency) return undefined;
  const { type, value } = entry;
  if (type === 'olm.gvk' && !(value?.group && value.version && value.kind)) return 'Give a group, version and kind.';
  if (type !== 'olm.package') return undefined;
  if (!value?.packageName) return 'Give a packageName.';
  return parseRange(value.version) ? undefined : `Give its version as a range. ${RANGE_FIX}`;
}

export const relatedImage: BundleRule = {
  id: 'bundle-related-image',
  severity: 'error',
  refusedByWrite: true,
  summary: 'An entry of relatedImages is not an image reference, so it cannot be mirrored.',
  *check({ csv }): Iterable<Problem> {
    for (const { entry, path } of csvEntries(csv, 'relatedImages')) {
      const fix = referenceFault(entry.image);
      if (!fix) continue;
      // Published bundles have entries with no image, or with an artifact's URL, and OLM installs them.
      const severity = !entry.image || String(entry.image).startsWith('oci://') ? 'warning' : undefined;
      const message = 'This is not an image reference.';
      yield { at: csv, path: [...path, 'image'], value: entry.image, message, fix, severity };
    }
  },
};

export const relatedImageName: BundleRule = {
  id: 'bundle-related-image-name',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'An entry of relatedImages has no name, which the CSV CRD requires.',
  *check({ csv }): Iterable<Problem> {
    // An empty name will do: operator-sdk writes one for an image that has two.
    for (const { path } of csvEntries(csv, 'relatedImages').filter(({ entry }) => typeof entry.name !== 'string')) {
      yield { at: csv, path: [...path, 'name'], message: 'This related image has no name.', fix: 'Give it one.' };
    }
  },
};

/** What operator-sdk's scaffold puts in a CSV's base. */
const SCAFFOLD_TEXT: readonly [JsonPath, RegExp][] = [
  [['description'], /^[^\n]* description\. TODO\.$/],
  [['provider', 'name'], /^Provider Name$/],
  [['provider', 'url'], /^https:\/\/your\.domain$/],
  [['maintainers', 0, 'name'], /^Maintainer Name$/],
  [['maintainers', 0, 'email'], /^your@email\.com$/],
  [['links', 0, 'url'], /^https:\/\/[\w-]+\.domain$/],
];

export const placeholder: BundleRule = {
  id: 'bundle-placeholder',
  severity: 'warning',
  summary: "A CSV still has a scaffold's placeholder, such as the image controller:latest or the version 0.0.0.",
  *check({ csv }): Iterable<Problem> {
    const found = (path: JsonPath, fix: string): Problem => {
      return { at: csv, path, value: valueAt(csv.object, path), message: 'This is a placeholder.', fix };
    };
    if (isPlaceholderVersion(csv.object.spec?.version)) yield found(['spec', 'version'], "Set the release's version.");
    const containers = deploymentEntries(csv).flatMap(({ path }) =>
      ['initContainers', 'containers'].flatMap((list) =>
        csvEntries(csv, ...path.slice(1), 'spec', 'template', 'spec', list),
      ),
    );
    const seen = new Set<string>();
    for (const { entry, path } of [...containers, ...csvEntries(csv, 'relatedImages')]) {
      if (!isPlaceholderImage(entry.image) || seen.has(entry.image)) continue;
      seen.add(entry.image);
      yield found([...path, 'image'], 'Set the image that you published.');
    }
    for (const [steps, text] of SCAFFOLD_TEXT) {
      const value = valueAt(csv.object.spec, steps);
      if (typeof value === 'string' && text.test(value)) {
        yield found(['spec', ...steps], 'Write your own, or remove it.');
      }
    }
  },
};
