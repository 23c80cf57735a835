import * as fs from 'node:fs';
import * as path from 'node:path';
import { Sourced } from '../../kube/object';
import { InputError } from '../../util/errors';
import { displayName, filesBelow, isFolder, manifestFiles, readText, STDIN } from '../../util/files';
import { Json } from '../../util/json';
import { documentsIn } from '../../yaml/read';
import { INDEX_IGNORE, indexIgnoreMatcher } from './index-ignore';

/** Where `Catalog.write` puts the documents, beside the Dockerfile. */
export const CONFIGS_FOLDER = 'configs';

export interface CatalogFile {
  readonly file: string;
  /** Its path below the catalog's top, with `/` between the steps. */
  readonly name: string;
  readonly documents: readonly Sourced<Json>[];
}

/** A file-based catalog on disk. */
export interface CatalogContents {
  /** The folder that opm would serve, or the one file. */
  readonly root: string;
  readonly files: readonly CatalogFile[];
  readonly documents: readonly Sourced<Json>[];
}

/** Reads a catalog as opm does: every file that no `.indexignore` excludes, whatever its extension. */
export function readCatalog(target: string, { mayBeEmpty = false } = {}): CatalogContents {
  const root = catalogRootOf(target);
  const files = (isFolder(root) ? withoutIndexIgnored(root, filesBelow(root)) : [root]).map((file) => ({
    file,
    name: nameBelow(root, file) || path.basename(file),
    documents: readCatalogFile(file),
  }));
  const documents = files.flatMap((file) => file.documents);
  if (documents.some(isPackage) || (mayBeEmpty && documents.length === 0)) return { root, files, documents };
  const template = documents.find(({ object }) => /^olm\.(template|semver)/.test(object?.schema ?? object?.Schema));
  throw new InputError(
    template
      ? `${template.origin.file}: this is a template, not a catalog. Give what \`opm alpha render-template\` makes of it.`
      : `${displayName(target)}: this is not a catalog, as it has no olm.package document. Give the folder that opm serves.`,
  );
}

/** Whether a file or folder defines a package. A pipe is not looked into, as it can be read only once. */
export function isCatalog(target: string): boolean {
  if (target === STDIN) return false;
  const root = catalogRootOf(target);
  const files = isFolder(root) ? withoutIndexIgnored(root, manifestFiles(root)) : [root];
  return files.some((file) => {
    const text = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : '';
    return text.includes('olm.package') && documentsIn(text, file, { onRepeatedKey: () => {} }).some(isPackage);
  });
}

function isPackage({ object }: Sourced<Json>): boolean {
  return object?.schema === 'olm.package';
}

function catalogRootOf(target: string): string {
  const configs = path.join(target, CONFIGS_FOLDER);
  return isFolder(target) && fs.existsSync(configs) && isFolder(configs) ? configs : target;
}

function readCatalogFile(file: string): Sourced<Json>[] {
  try {
    return documentsIn(readText(file), displayName(file));
  } catch (error) {
    if (!(error instanceof InputError) || file === STDIN || /\.(ya?ml|json)$/i.test(file)) throw error;
    throw new InputError(
      `${error.message}\nopm reads every file of a catalog. If this is no part of it, list it in ${INDEX_IGNORE}.`,
    );
  }
}

/** Of some files below a folder, those that no `.indexignore` at or below it excludes. */
export function withoutIndexIgnored(root: string, files: readonly string[]): string[] {
  const names = files.map((file) => nameBelow(root, file));
  const folders = new Set(
    names.flatMap((name) => name.split('/').map((_, end, steps) => steps.slice(0, end).join('/'))),
  );
  const ignoreFiles = new Map<string, string>();
  for (const folder of folders) {
    const file = path.join(root, folder, INDEX_IGNORE);
    if (fs.existsSync(file)) ignoreFiles.set(folder, readText(file));
  }
  const ignores = indexIgnoreMatcher(ignoreFiles);
  return files.filter((_, index) => !ignores(names[index]));
}

function nameBelow(root: string, file: string): string {
  return path.relative(root, file).replaceAll(path.sep, '/');
}
