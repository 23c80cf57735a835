import * as fs from 'node:fs';
import * as path from 'node:path';
import { describeObject, Sourced } from '../../kube/object';
import { isCsv, OLM_API_VERSION } from '../../kube/olm';
import { BundleContents } from '../../operator/model';
import { InputError, show, withFileErrors } from '../../util/errors';
import { isFolder, readText } from '../../util/files';
import { isRecord, Json, JsonObject, setOwn } from '../../util/json';
import { MAX_FILE_BYTES } from '../../util/limits';
import { describeOrigin } from '../../util/origin';
import { asObject, documentsIn, hasKind } from '../../yaml/read';
import { toYaml } from '../../yaml/write';

const YAML_FILE = /\.(ya?ml|json)$/i;
const ANNOTATIONS_FILES = ['annotations.yaml', 'annotations.yml', 'annotations.json'];
const CSV_FILE = /(clusterserviceversion|(^|[.-])csv)\b.*\.(ya?ml|json)$/i;
const BUNDLE_LAYOUT = 'Give the folder that holds manifests/ and metadata/';

/** Reads a registry+v1 bundle as they are published. What OLM would pass over is kept, with a warning. */
export function readBundle(dir: string): BundleContents {
  if (!isFolder(dir) || !isSubfolder(dir, 'manifests')) throw notABundle(dir);
  return new BundleReader(dir).read();
}

/** Whether a folder is laid out as a bundle. It may still be a faulty one. */
export function isBundleFolder(dir: string): boolean {
  if (!isSubfolder(dir, 'manifests')) return false;
  if (annotationsFileIn(dir)) return true;
  return visibleNames(path.join(dir, 'manifests')).some((name) => CSV_FILE.test(name));
}

/** The bundle folders at or below a path, in name order. A file or standard input has none. */
export function findBundles(target: string): string[] {
  return isFolder(target) ? bundlesBelow(target, new Set()) : [];
}

function bundlesBelow(folder: string, visited: Set<string>): string[] {
  const real = withFileErrors(folder, () => fs.realpathSync.native(folder));
  if (visited.has(real)) return [];
  visited.add(real);
  if (isBundleFolder(folder)) return [folder];
  return visibleNames(folder)
    .filter((name) => name !== 'node_modules' && isSubfolder(folder, name))
    .flatMap((name) => bundlesBelow(path.join(folder, name), visited));
}

class BundleReader {
  private readonly warnings: string[] = [];
  private readonly otherFiles: Record<string, string | Buffer> = {};

  constructor(private readonly dir: string) {}

  public read(): BundleContents {
    const all = this.filesIn('manifests').flatMap((name) => this.objectsIn(name));
    const csv = this.onlyCsv(all);
    const annotationsFile = annotationsFileIn(this.dir);
    const annotations = annotationsFile ? this.annotationsIn(annotationsFile) : {};
    const metadataFiles = this.metadataFiles(annotationsFile);
    if (isSubfolder(this.dir, 'tests/scorecard')) this.keepFolder('tests/scorecard', []);
    const objects = all.filter((entry) => entry !== csv);
    return { csv, objects, annotations, metadataFiles, otherFiles: this.otherFiles, warnings: this.warnings };
  }

  /** The files of one of the bundle's two flat folders, as paths in the bundle. */
  private filesIn(folder: string): string[] {
    if (!isSubfolder(this.dir, folder)) return [];
    const names = visibleNames(this.pathOf(folder)).map((name) => `${folder}/${name}`);
    return names.filter((name) => {
      if (!isFolder(this.pathOf(name))) return true;
      this.warnings.push(`${this.pathOf(name)}: OLM reads no folder inside ${folder}/. It is kept, and not installed.`);
      this.keepFolder(name, []);
      return false;
    });
  }

  /** OLM reads every file here, whatever its extension. */
  private objectsIn(name: string): Sourced[] {
    const isYaml = YAML_FILE.test(name);
    const documents = isYaml ? this.documentsIn(name) : (unlessRefused(() => this.documentsIn(name)) ?? []);
    const objects = documents.filter(({ object }) => isInstallable(object));
    if (objects.length === 0 && !isYaml) {
      this.warnings.push(`${this.pathOf(name)}: this is not a Kubernetes manifest. It is kept, and not installed.`);
      this.keepFile(name);
      return [];
    }
    documents.forEach((document, index) => {
      if (isInstallable(document.object)) return;
      const field = hasKind(document.object) ? 'apiVersion' : 'kind';
      const fault = `this document has no ${field}, so it is not a Kubernetes object`;
      this.warnings.push(`${describeOrigin(document.origin)}: ${fault}. It is kept, and not installed.`);
      if (objects.length === 0) this.keepFile(name);
      else setOwn(this.otherFiles, name.replace(/(\.\w+)?$/, `.${index + 1}.yaml`), toYaml(document.object));
    });
    if (objects.length > 1) {
      const fault = `this file holds ${objects.length} objects, and OLM's tools read only the first`;
      this.warnings.push(`${this.pathOf(name)}: ${fault}. Keep one object in each file.`);
    }
    return objects.map((document) => asObject(this.withApiVersion(document)));
  }

  /** OLM finds a CSV by its kind alone. */
  private withApiVersion(document: Sourced<Json>): Sourced<Json> {
    if (document.object.apiVersion) return document;
    document.object.apiVersion = OLM_API_VERSION;
    this.warnings.push(`${describeOrigin(document.origin)}: the CSV has no apiVersion, and is given OLM's.`);
    return document;
  }

  private onlyCsv(all: readonly Sourced[]): Sourced {
    const csvs = all.filter(({ object }) => isCsv(object));
    if (csvs.length === 0) {
      throw new InputError(
        `${this.dir}: this is not a bundle, as manifests/ has no ClusterServiceVersion. ${BUNDLE_LAYOUT}.`,
      );
    }
    if (csvs.length > 1) {
      const found = csvs.map(({ object, origin }) => `${describeObject(object)} at ${describeOrigin(origin)}`);
      throw new InputError(
        `${this.dir}: a bundle has one CSV, and this has ${csvs.length}: ${found.join(' and ')}. Keep one of them.`,
      );
    }
    return csvs[0];
  }

  private annotationsIn(name: string): JsonObject {
    const annotations: JsonObject = {};
    for (const { object, origin } of this.documentsIn(name)) {
      if (!isRecord(object) || !isRecord(object.annotations ?? {})) {
        const fix = 'Put the keys and values in a map under "annotations:"';
        throw new InputError(`${describeOrigin(origin)}: ${show(object)} is not a bundle's annotations. ${fix}.`);
      }
      for (const [key, value] of Object.entries(object.annotations ?? {})) setOwn(annotations, key, value);
      for (const key of Object.keys(object).filter((other) => other !== 'annotations')) {
        this.warnings.push(`${describeOrigin(origin)}: ${show(key)} is left out, as it is not under "annotations:".`);
      }
    }
    return annotations;
  }

  private metadataFiles(annotationsFile: string | undefined): Record<string, string> {
    const files: Record<string, string> = {};
    for (const name of this.filesIn('metadata').filter((other) => other !== annotationsFile)) {
      const content = this.contentOf(name);
      if (typeof content === 'string') setOwn(files, path.posix.basename(name), content);
      else setOwn(this.otherFiles, name, content);
    }
    return files;
  }

  private keepFolder(folder: string, ancestors: readonly string[]): void {
    const real = withFileErrors(this.pathOf(folder), () => fs.realpathSync.native(this.pathOf(folder)));
    if (ancestors.includes(real)) {
      throw new InputError(`${this.pathOf(folder)}: this symbolic link leads back to a folder above it. Remove it.`);
    }
    for (const name of visibleNames(this.pathOf(folder)).map((entry) => `${folder}/${entry}`)) {
      if (isFolder(this.pathOf(name))) this.keepFolder(name, [...ancestors, real]);
      else this.keepFile(name);
    }
  }

  private keepFile(name: string): void {
    setOwn(this.otherFiles, name, this.contentOf(name));
  }

  /** Text is the same however it was saved. Anything else stays bytes. */
  private contentOf(name: string): string | Buffer {
    const file = this.pathOf(name);
    const isSmall = withFileErrors(file, () => fs.statSync(file)).size <= MAX_FILE_BYTES;
    const text = isSmall ? unlessRefused(() => readText(file)) : readText(file);
    if (text !== undefined && !text.includes('\0')) return text.replaceAll('\r\n', '\n');
    return withFileErrors(file, () => fs.readFileSync(file));
  }

  private documentsIn(name: string): Sourced<Json>[] {
    const file = this.pathOf(name);
    return documentsIn(readText(file), file, { onRepeatedKey: (message) => this.warnings.push(message) });
  }

  private pathOf(name: string): string {
    return path.join(this.dir, name);
  }
}

function isInstallable(document: Json): boolean {
  return hasKind(document) && (Boolean(document.apiVersion) || isCsv(document));
}

function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function notABundle(dir: string): InputError {
  const parent = path.dirname(path.resolve(dir));
  const nearby = isFolder(dir) && isBundleFolder(parent) ? path.join(dir, '..') : findBundles(dir)[0];
  const fault = isFolder(dir) ? 'it has no manifests/ folder' : 'it is a file';
  return new InputError(
    `${dir}: this is not a bundle, as ${fault}. ${BUNDLE_LAYOUT}${nearby ? `, such as ${nearby}` : ''}.`,
  );
}

function annotationsFileIn(dir: string): string | undefined {
  return ANNOTATIONS_FILES.map((name) => `metadata/${name}`).find((name) => fs.existsSync(path.join(dir, name)));
}

function isSubfolder(dir: string, name: string): boolean {
  const target = path.join(dir, name);
  return fs.existsSync(target) && isFolder(target);
}

function visibleNames(folder: string): string[] {
  const names = withFileErrors(folder, () => fs.readdirSync(folder));
  return names.filter((name) => !name.startsWith('.')).sort();
}
