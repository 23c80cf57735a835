import * as fs from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { InputError } from '../../core/util/errors';
import { PROGRAM } from '../command';

const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS_KEPT = 14;
const UNFINISHED = '.unfinished-';

function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const usual = path.join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || usual, PROGRAM);
}

/** The folder for a key, which `fill` makes unless it is there. It appears whole or not at all, and never changes. */
export async function cached(key: string, fill: (folder: string) => void | Promise<void>): Promise<string> {
  const folder = path.join(cacheFolder(), key);
  if (fs.existsSync(folder)) {
    // A cache that is shared read-only still serves.
    await fs.promises.utimes(folder, new Date(), new Date()).catch(() => {});
    return folder;
  }
  let unfinished: string | undefined;
  try {
    fs.mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    removeUnused();
    unfinished = fs.mkdtempSync(path.join(cacheFolder(), UNFINISHED));
    await fill(unfinished);
    fs.renameSync(unfinished, folder);
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    // Another command may have filled it meanwhile.
    if (fs.existsSync(folder)) return folder;
    throw new InputError(`${cacheFolder()}: the cache cannot be written (${code}). Make room, or set XDG_CACHE_HOME.`);
  } finally {
    if (unfinished) fs.rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

function removeUnused(): void {
  for (const name of fs.readdirSync(cacheFolder())) {
    const entry = path.join(cacheFolder(), name);
    const days = (Date.now() - (fs.statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())) / DAY_MS;
    if (days > (name.startsWith(UNFINISHED) ? 1 : DAYS_KEPT)) fs.rmSync(entry, { recursive: true, force: true });
  }
}
