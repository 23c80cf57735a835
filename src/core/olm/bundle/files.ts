import { KubeObject } from '../../kube/object';
import { BundleContents } from '../../operator/model';
import { Json } from '../../util/json';
import { GENERATED_MARK, OwnedFiles } from '../../util/owned-files';
import { toYaml } from '../../yaml/write';

const LONGEST_FILE_STEM = 200;

/** The files of a bundle's folder. Each manifest has a file of its own, since OLM's tools read only a first document. */
export function bundleFiles(bundle: BundleContents, packageName: string): OwnedFiles {
  const files: OwnedFiles = new Map(Object.entries(bundle.otherFiles ?? {}));
  const taken = new Set([...files.keys()].map((name) => name.toLowerCase()));
  const addManifest = (wanted: string, object: KubeObject): void => {
    const stem = `manifests/${fileNameFor(wanted)}`;
    let name = `${stem}.yaml`;
    for (let count = 2; taken.has(name); count++) name = `${stem}_${count}.yaml`;
    taken.add(name);
    files.set(name, GENERATED_MARK + toYaml(object));
  };
  addManifest(`${packageName}.clusterserviceversion`, bundle.csv.object);
  for (const { object } of bundle.objects) addManifest(stemOf(object), object);
  for (const [name, text] of Object.entries(bundle.metadataFiles)) files.set(`metadata/${name}`, text);
  files.set('metadata/annotations.yaml', GENERATED_MARK + toYaml({ annotations: bundle.annotations }));
  files.set('Dockerfile', GENERATED_MARK + dockerfileOf(bundle));
  return files;
}

/** One harmless step of a path, the same on file systems that ignore case. */
export function fileNameFor(text: string): string {
  const safe = text.toLowerCase().replace(/[^a-z0-9._-]|^\./g, '-');
  return safe.slice(0, LONGEST_FILE_STEM) || '-';
}

/** As operator-sdk names them, so that moving to this library renames few files. */
function stemOf({ apiVersion, kind, metadata, spec }: KubeObject): string {
  if (kind === 'CustomResourceDefinition') return `${spec?.group}_${spec?.names?.plural}`;
  return `${metadata.name ?? 'unnamed'}_${apiVersion.replace('/', '_')}_${kind}`;
}

function dockerfileOf({ annotations, otherFiles = {} }: BundleContents): string {
  const labels = Object.entries(annotations).map(([key, value]) => `LABEL ${word(key)}=${word(value)}`);
  const hasTests = Object.keys(otherFiles).some((name) => name.startsWith('tests/scorecard/'));
  const folders = ['manifests', 'metadata', ...(hasTests ? ['tests/scorecard'] : [])];
  return ['FROM scratch', '', ...labels, '', ...folders.map((folder) => `COPY ${folder} /${folder}/`), ''].join('\n');
}

/** An annotation's value as the text of an image's label. */
export function labelText(value: Json): string {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

/** A Dockerfile has no way to write a line break in a label, so one becomes a space. */
function word(value: Json): string {
  const text = labelText(value);
  if (/^[\w./+,:@-]+$/.test(text)) return text;
  return `"${text.replace(/[\\"$]/g, '\\$&').replace(/[\r\n]+/g, ' ')}"`;
}
