import * as fs from 'node:fs';
import * as path from 'node:path';
import { PACKAGES_LOCK_FILE } from '../../core/packages/lock-file';
import { withFileErrors } from '../../core/util/errors';
import { Content, replaceFiles } from '../../core/util/transaction';

/** By path in the project: the file or folder to put there, or undefined to remove it. */
export type Replacements = ReadonlyMap<string, string | undefined>;

/** Changes `operators/` and the lock file together or not at all, even if this process is killed. */
export function commit(replacements: Replacements, lockText: string): void {
  const changes = new Map<string, Content>();
  const stale: string[] = [];
  const read = (from: string, name: string): void => {
    if (fs.statSync(from).isFile()) changes.set(name, fs.readFileSync(from));
    else for (const entry of fs.readdirSync(from)) read(path.join(from, entry), `${name}/${entry}`);
  };
  /** What is there now goes, but for the folders that the new files need. */
  const clear = (name: string, from?: string): void => {
    const old = fs.lstatSync(name, { throwIfNoEntry: false });
    if (!old || (changes.has(name) && !old.isDirectory())) return;
    if (!old.isDirectory() || changes.has(name) || !from || !fs.existsSync(from)) stale.push(name);
    else for (const entry of fs.readdirSync(name)) clear(`${name}/${entry}`, path.join(from, entry));
  };
  for (const [target, from] of replacements) {
    withFileErrors(target, () => {
      if (from) read(from, posix(target));
      clear(posix(target), from);
    });
  }
  const lockFile = fs.existsSync(PACKAGES_LOCK_FILE) ? fs.realpathSync(PACKAGES_LOCK_FILE) : PACKAGES_LOCK_FILE;
  changes.set(posix(path.relative('', lockFile)), lockText);
  replaceFiles('.', changes, { stale, outlivesKill: true });
}

function posix(file: string): string {
  return file.replaceAll(path.sep, '/');
}
