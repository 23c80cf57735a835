import { InputError } from '../../util/errors';
import { Json, JsonObject } from '../../util/json';
import { GENERATED_MARK } from '../../util/owned-files';
import { documentsIn } from '../../yaml/read';
import { toYaml } from '../../yaml/write';

const PREFIX = 'operators.operatorframework.io.bundle.';

/** The keys of `metadata/annotations.yaml` that differ from bundle to bundle. */
export const BUNDLE_ANNOTATIONS = {
  package: `${PREFIX}package.v1`,
  channels: `${PREFIX}channels.v1`,
  defaultChannel: `${PREFIX}channel.default.v1`,
};

/** What every registry+v1 bundle says of itself. */
export const LAYOUT_ANNOTATIONS: Readonly<Record<string, string>> = {
  [`${PREFIX}mediatype.v1`]: 'registry+v1',
  [`${PREFIX}manifests.v1`]: 'manifests/',
  [`${PREFIX}metadata.v1`]: 'metadata/',
};

export const SCORECARD_FOLDER = 'tests/scorecard/';

/** What tells operator-sdk's scorecard where its tests are. */
export const SCORECARD_ANNOTATIONS: Readonly<Record<string, string>> = {
  'operators.operatorframework.io.test.mediatype.v1': 'scorecard+v1',
  'operators.operatorframework.io.test.config.v1': SCORECARD_FOLDER,
};

/** The kinds that a catalog takes beside a CSV. */
export const BUNDLE_KINDS: ReadonlySet<string> = new Set(
  (
    'CustomResourceDefinition Secret ConfigMap Service ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding ' +
    'PodDisruptionBudget PriorityClass NetworkPolicy VerticalPodAutoscaler PrometheusRule ServiceMonitor PodMonitor ' +
    'ConsoleYAMLSample ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin'
  ).split(' '),
);

/** A channel such as 4.2 is often left bare, and so reads as a number. */
export function channelsOf(annotations: JsonObject): string[] {
  const names = String(annotations[BUNDLE_ANNOTATIONS.channels] ?? '').split(',');
  return [...new Set(names.map((name) => name.trim()).filter(Boolean))];
}

export function defaultChannelOf(annotations: JsonObject): string | undefined {
  return String(annotations[BUNDLE_ANNOTATIONS.defaultChannel] ?? '').trim() || undefined;
}

/** The usual names of the two lists in `metadata/`. */
export const LIST_FILE = /^(dependencies|properties)\.(ya?ml|json)$/;

interface MetadataLists {
  readonly dependencies: Json[];
  readonly properties: Json[];
  /** Why a file that is named as one of the two lists cannot be read. */
  readonly faults: string[];
  /** The file that each list came from. */
  readonly files: { dependencies?: string; properties?: string };
}

/** The dependencies and properties in a bundle's `metadata/`. Like opm, it goes by content and not by file name. */
export function readMetadataLists(metadataFiles: Readonly<Record<string, string>>): MetadataLists {
  const lists: MetadataLists = { dependencies: [], properties: [], faults: [], files: {} };
  for (const [name, text] of Object.entries(metadataFiles)) {
    try {
      const [first] = documentsIn(text, `metadata/${name}`, { onRepeatedKey: () => {} });
      for (const key of ['dependencies', 'properties'] as const) {
        const entries = first?.object[key];
        if (lists[key].length > 0 || !Array.isArray(entries)) continue;
        lists[key].push(...entries);
        lists.files[key] = name;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (LIST_FILE.test(name)) lists.faults.push(error.message);
    }
  }
  return lists;
}

export function declaresList(text: string): boolean {
  return Object.keys(readMetadataLists({ text }).files).length > 0;
}

/** The files with these entries added, each in place of one for the same package or type. */
export function withMetadataEntries(
  metadataFiles: Readonly<Record<string, string>>,
  packages: readonly { readonly packageName: string; readonly versionRange: string }[],
  properties: JsonObject,
): Readonly<Record<string, string>> {
  const additions = {
    dependencies: packages.map(({ packageName, versionRange: version }) => ({
      type: 'olm.package',
      value: { packageName, version },
    })),
    properties: Object.entries(properties).map(([type, value]) => ({ type, value })),
  };
  if (additions.dependencies.length + additions.properties.length === 0) return metadataFiles;

  const lists = readMetadataLists(metadataFiles);
  if (lists.faults.length > 0) throw new InputError(lists.faults[0]);
  const files = { ...metadataFiles };
  const keyOf = (entry: Json): string => `${entry?.type} ${entry?.value?.packageName}`;
  for (const list of ['dependencies', 'properties'] as const) {
    if (additions[list].length === 0) continue;
    const name = lists.files[list] ?? `${list}.yaml`;
    const replaced = new Set(additions[list].map(keyOf));
    const entries = [...lists[list].filter((entry) => !replaced.has(keyOf(entry))), ...additions[list]];
    const [present] = documentsIn(files[name] ?? '', name, { onRepeatedKey: () => {} });
    files[name] = GENERATED_MARK + toYaml({ ...present?.object, [list]: entries });
  }
  return files;
}
