import * as fs from 'node:fs';
import * as path from 'node:path';
import { describeObject, Sourced } from '../../kube/object';
import { isCsv, OLM_API_VERSION } from '../../kube/olm';
import { BundleContents } from '../../operator/model';
import { InputError, show } from '../../util/errors';
import { filesBelow, isFolder, isSourceFolder, readBytes, readText, visibleNames } from '../../util/files';
import { isRecord, Json, JsonObject, setOwn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import type { ParseOptions } from '../../yaml/parse';
import { asObject, documentsIn, hasKind } from '../../yaml/read';
import { toYaml } from '../../yaml/write';
import { declaresList, LIST_FILE } from './metadata';

const YAML_FILE = /\.(ya?ml|json)$/i;
const ANNOTATIONS_FILES = ['annotations.yaml', 'annotations.yml', 'annotations.json'];
const CSV_FILE = /(clusterserviceversion|(^|[.-])csv)\b.*\.(ya?ml|json)$/i;
const BUNDLE_LAYOUT = 'Give the folder that holds manifests/ and metadata/';

type FileReader = (file: string, options: ParseOptions) => Sourced<Json>[];

const readAfresh: FileReader = (file, options) => documentsIn(readText(file), file, options);

/** Reads a registry+v1 bundle as they are published. What OLM would pass over is kept, with a warning. */
export function readBundle(dir: string, { readFile = readAfresh } = {}): BundleContents {
  if (!isFolder(dir) || !isSubfolder(dir, 'manifests')) throw notABundle(dir);
  return new BundleReader(dir, readFile).read();
}

/** Whether a folder is laid out as a bundle. It may still be a faulty one. */
export function isBundleFolder(dir: string): boolean {
  if (!isSubfolder(dir, 'manifests')) return false;
  if (annotationsFileIn(dir)) return true;
  return visibleNames(path.join(dir, 'manifests')).some((name) => CSV_FILE.test(name));
}

/** The bundle folders at or below a path, in name order. A file or standard input has none. */
export function findBundles(target: string): string[] {
  if (!isFolder(target)) return [];
  if (isBundleFolder(target)) return [target];
  const bundles = new Map<string, string>();
  const enters = (folder: string): boolean => {
    if (!isSourceFolder(folder)) return false;
    if (!isBundleFolder(folder)) return true;
    const real = fs.realpathSync.native(folder);
    if (!bundles.has(real)) bundles.set(real, folder);
    return false;
  };
  filesBelow(target, { enters, visitsOnce: true });
  return [...bundles.values()];
}

class BundleReader {
  private readonly warnings: string[] = [];
  private readonly otherFiles: Record<string, string | Buffer> = {};

  constructor(
    private readonly dir: string,
    private readonly readFile: FileReader,
  ) {}

  public read(): BundleContents {
    const all = this.filesIn('manifests').flatMap((name) => this.objectsIn(name));
    const csv = this.onlyCsv(all);
    const annotationsFile = annotationsFileIn(this.dir);
    const annotations = annotationsFile ? this.annotationsIn(annotationsFile) : {};
    const metadataFiles = this.metadataFiles(annotationsFile);
    if (isSubfolder(this.dir, 'tests/scorecard')) this.keepFolder('tests/scorecard');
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
      this.keepFolder(name);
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

  /** The files that declare dependencies or properties. The rest of the folder is only copied. */
  private metadataFiles(annotationsFile: string | undefined): Record<string, string> {
    const files: Record<string, string> = {};
    for (const name of this.filesIn('metadata').filter((other) => other !== annotationsFile)) {
      const base = path.posix.basename(name);
      const read = (): string => readText(this.pathOf(name)).replaceAll('\r\n', '\n');
      const text = LIST_FILE.test(base) ? read() : unlessRefused(read);
      if (text !== undefined && (LIST_FILE.test(base) || declaresList(text))) setOwn(files, base, text);
      else this.keepFile(name);
    }
    return files;
  }

  private keepFolder(folder: string): void {
    for (const file of filesBelow(this.pathOf(folder))) {
      this.keepFile(path.relative(this.dir, file).replaceAll(path.sep, '/'));
    }
  }

  private keepFile(name: string): void {
    setOwn(this.otherFiles, name, readBytes(this.pathOf(name)));
  }

  private documentsIn(name: string): Sourced<Json>[] {
    return this.readFile(this.pathOf(name), { onRepeatedKey: (message) => this.warnings.push(message) });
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
