import * as path from 'node:path';
import { isBasicTemplate } from '../../core/check/catalog/template';
import { Sourced } from '../../core/kube/object';
import { findBundles } from '../../core/olm/bundle/read';
import { withoutIndexIgnored } from '../../core/olm/catalog/read';
import { groupBy } from '../../core/util/collections';
import { isFolder, manifestFiles, STDIN } from '../../core/util/files';
import { isRecord, Json } from '../../core/util/json';
import { describeOrigin } from '../../core/util/origin';
import { asObject, hasKind, objectFault, readDocuments } from '../../core/yaml/read';

/** What lies under the paths given, parted into the units that are checked alone. */
export interface Inputs {
  readonly clusters: readonly Sourced[][];
  /** Documents that claim to be objects, and that no rule could work on. */
  readonly malformed: readonly Sourced<Json>[];
  readonly bundleFolders: readonly string[];
  readonly catalogs: readonly Sourced<Json>[][];
  /** Where the first document of each file sits that is neither an object nor part of a catalog. */
  readonly strays: readonly string[];
}

interface InputFile {
  /** The path given, or under `--each`, the entry directly below it. */
  readonly unit: string;
  readonly objects: Sourced[];
  readonly malformed: Sourced<Json>[];
  readonly catalog: Sourced<Json>[];
  readonly stray?: Sourced<Json>;
}

/** @param eachEntry whether every file or folder directly under a path stands alone */
export function readInputs(paths: readonly string[], eachEntry: boolean): Inputs {
  const bundleFolders = [...new Map(paths.flatMap(findBundles).map((dir) => [path.resolve(dir), dir]))];
  const isInBundle = isBelowOneOf(new Set(bundleFolders.map(([resolved]) => resolved)));
  const files = new Map<string, InputFile>();
  for (const given of paths) {
    const found = manifestFiles(given);
    for (const file of isFolder(given) ? withoutIndexIgnored(given, found) : found) {
      const key = file === STDIN ? file : path.resolve(file);
      if (files.has(key) || isInBundle(key)) continue;
      files.set(
        key,
        readFile(file, eachEntry ? path.join(given, path.relative(given, file).split(path.sep)[0]) : given),
      );
    }
  }
  const all = [...files.values()];
  const units = [...groupBy(all, ({ unit }) => unit).values()];
  return {
    clusters: (eachEntry ? units : [all]).map((unit) => unit.flatMap(({ objects }) => objects)).filter(isFilled),
    malformed: all.flatMap(({ malformed }) => malformed),
    bundleFolders: bundleFolders.map(([, dir]) => dir),
    catalogs: units.flatMap((unit) => partCatalogs(unit.flatMap(({ catalog }) => catalog))).filter(isFilled),
    strays: all.flatMap(({ stray }) => (stray ? [describeOrigin(stray.origin)] : [])),
  };
}

function readFile(file: string, unit: string): InputFile {
  const documents = readDocuments(file);
  const claims = documents.filter(({ object }) => claimsToBeObject(object));
  const objects = claims.filter(({ object }) => !objectFault(object)).map(asObject);
  const malformed = claims.filter(({ object }) => objectFault(object));
  const others = documents.filter(({ object }) => !claimsToBeObject(object));
  const isCatalog = others.some(({ object }) => String(object?.schema).startsWith('olm.'));
  return { unit, objects, malformed, catalog: isCatalog ? others : [], stray: isCatalog ? undefined : others[0] };
}

/** Two of the three fields make the claim. A Helm chart's file has only `apiVersion`, and many a config only `kind`. */
function claimsToBeObject(document: Json): boolean {
  if (!isRecord(document)) return false;
  return [hasKind(document), 'apiVersion' in document, 'metadata' in document].filter(Boolean).length >= 2;
}

/**
 * A catalog may spread over any files and folders. But a package that is defined in two folders shows several
 * catalogs side by side, such as one for each OpenShift release. Each document then goes with the nearest package.
 * A template stands alone.
 */
function partCatalogs(all: Sourced<Json>[]): Sourced<Json>[][] {
  const templates = all.filter(isBasicTemplate).map((template) => [template]);
  const documents = all.filter((document) => !isBasicTemplate(document));
  const folderOf = ({ origin }: Sourced<Json>): string => path.dirname(path.resolve(origin.file ?? ''));
  const packages = documents.filter(({ object }) => object?.schema === 'olm.package');
  const homes = [...groupBy(packages, ({ object }) => object.name).values()].map((same) => new Set(same.map(folderOf)));
  if (homes.every(({ size }) => size === 1)) return [documents, ...templates];
  const roots = new Set(packages.map(folderOf));
  const byRoot = groupBy(documents, (document) => foldersFrom(folderOf(document)).find((dir) => roots.has(dir)));
  return [...byRoot.values(), ...templates];
}

function isBelowOneOf(folders: ReadonlySet<string>): (file: string) => boolean {
  return (file) => folders.size > 0 && foldersFrom(path.dirname(file)).some((dir) => folders.has(dir));
}

/** A folder and each one above it. */
function foldersFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersFrom(parent)];
}

function isFilled(list: readonly unknown[]): boolean {
  return list.length > 0;
}
