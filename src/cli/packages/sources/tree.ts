import * as fs from 'node:fs';
import * as path from 'node:path';
import { latestVersion } from '../../../core/olm/resolve/package-index';
import { Tree, TreeIndex } from '../../../core/olm/resolve/tree-index';
import { ReleaseName } from '../../../core/packages/folder';
import { InputError } from '../../../core/util/errors';
import { filesBelow, isFolder, readBytes, visibleNames } from '../../../core/util/files';
import { strayLink } from '../../registry/image-files';
import { bundleIn, Download, isBundleFile, listingIn, RELEASE_LIMITS, Source, Wanted, writeBelow } from './source';

/** The files of a tree, in a folder or in git. Paths are relative to `root`, with `/`. */
export interface TreeFiles {
  readonly root: string;
  readonly commit?: string;
  /** The names of the folders in a folder. None if it is absent. */
  foldersIn(folder: string): string[];
  /** Makes sure that a folder is on disk, and gives its path. */
  open(folder: string): string;
  /** The files that hold a text, where there is a quick way to know. */
  filesHolding?(text: string): string[];
}

/** A tree laid out as the community-operators repositories are. */
export class TreeSource implements Source {
  private opened?: Promise<{ files: TreeFiles; index: TreeIndex }>;

  constructor(private readonly openFiles: () => TreeFiles | Promise<TreeFiles>) {}

  public async index(): Promise<TreeIndex> {
    return (await this.open()).index;
  }

  public async latest({ name, version, channel }: Wanted & ReleaseName): Promise<string> {
    return latestVersion(listingIn(await this.index(), name), version, channel);
  }

  public async download(wanted: Wanted, folder: string): Promise<Download> {
    const { files, index } = await this.open();
    const bundle = bundleIn(index, wanted);
    copyBundle(bundle.folder, folder, files.root);
    return { name: bundle.packageName, version: bundle.version, form: 'bundle', commit: files.commit, listed: bundle };
  }

  private open(): Promise<{ files: TreeFiles; index: TreeIndex }> {
    this.opened ??= Promise.resolve(this.openFiles()).then((files) => ({ files, index: new TreeIndex(treeOf(files)) }));
    return this.opened;
  }
}

export function localFiles(root: string): TreeFiles {
  if (!isFolder(root)) throw new InputError(`${root}: this is a file. Give the folder that holds operators/.`);
  const exists = (folder: string): boolean => fs.existsSync(folder) && isFolder(folder);
  return {
    root,
    open: (folder) => path.join(root, folder),
    foldersIn: (folder) => {
      const parent = path.join(root, folder);
      return exists(parent) ? visibleNames(parent).filter((name) => exists(path.join(parent, name))) : [];
    },
  };
}

/** The source may also be the `operators/` folder itself. */
function treeOf(files: TreeFiles): Tree {
  const prefix = files.foldersIn('').includes('operators') ? 'operators/' : '';
  const folders = files.foldersIn(prefix);
  const holding = new Map<string, string[]>();
  return {
    folders,
    open: (folder) => files.open(prefix + folder),
    openCatalog: (name) => {
      const catalogs = files.foldersIn('catalogs/').sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
      const newest = catalogs.find((catalog) => files.foldersIn(`catalogs/${catalog}/`).includes(name));
      return newest && files.open(`catalogs/${newest}/${name}`);
    },
    foldersHolding: (text) => {
      if (!files.filesHolding) return folders;
      if (!holding.has(text)) {
        const hits = new Set(files.filesHolding(text).map((file) => file.slice(prefix.length).split('/')[0]));
        holding.set(
          text,
          folders.filter((folder) => hits.has(folder)),
        );
      }
      return holding.get(text)!;
    },
  };
}

/** A link that led out of the tree would copy one of the user's own files into their repository. */
function copyBundle(from: string, to: string, root: string): void {
  const inside = fs.realpathSync(root) + path.sep;
  const nameOf = (file: string): string => path.relative(from, file).replaceAll(path.sep, '/');
  const isWanted = (entry: string): boolean => {
    if (!isBundleFile(nameOf(entry))) return false;
    if (fs.existsSync(entry) && fs.realpathSync(entry).startsWith(inside)) return true;
    throw strayLink(path.relative(root, from), nameOf(entry));
  };
  const files = filesBelow(from, { enters: isWanted }).filter((file) => isWanted(file) && fs.statSync(file).isFile());
  const bytes = files.reduce((sum, file) => sum + fs.statSync(file).size, 0);
  if (bytes > RELEASE_LIMITS.bytes || files.length > RELEASE_LIMITS.entries) {
    const limit = `${RELEASE_LIMITS.bytes / 2 ** 20} MiB and ${RELEASE_LIMITS.entries} files`;
    throw new InputError(`${path.relative(root, from)}: this is larger than the limit of ${limit}.`);
  }
  for (const file of files) writeBelow(to, nameOf(file), readBytes(file));
}
