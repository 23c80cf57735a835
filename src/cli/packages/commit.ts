import * as fs from 'node:fs';
import * as path from 'node:path';
import { PACKAGES_FOLDER } from '../../core/packages/folder';
import { PACKAGES_LOCK_FILE } from '../../core/packages/lock-file';
import { withFileErrors } from '../../core/util/errors';
import { writeFileAtomically } from '../../core/util/files';

const STAGING = '.staging-';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** By path below `operators/`: the file or folder to put there, or undefined to remove it. */
export type Replacements = ReadonlyMap<string, string | undefined>;

/**
 * Changes `operators/` and the lock file together. Only renames touch them, each of which is taken back on a failure,
 * and signals wait. The lock file comes last, so it never lists a release that is not yet there.
 */
export function commit(replacements: Replacements, lockText: string): void {
  const undo: (() => void)[] = [];
  const makeFolder = (folder: string): void => {
    const firstMade = fs.mkdirSync(folder, { recursive: true });
    if (firstMade !== undefined) undo.push(() => fs.rmSync(firstMade, { recursive: true }));
  };
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    undo.push(() => fs.renameSync(to, from));
  };
  const wait = (): void => {};
  for (const signal of SIGNALS) process.on(signal, wait);
  try {
    withFileErrors(PACKAGES_FOLDER, () => {
      makeFolder(PACKAGES_FOLDER);
      const staging = fs.mkdtempSync(path.join(PACKAGES_FOLDER, STAGING));
      undo.push(() => fs.rmSync(staging, { recursive: true }));
      const steps = [...replacements].map(([target, from], index) => {
        const staged = path.join(staging, String(index));
        if (from) fs.cpSync(from, staged, { recursive: true });
        return { target, staged, isRemoval: !from };
      });
      for (const { target, staged, isRemoval } of steps) {
        if (fs.lstatSync(target, { throwIfNoEntry: false })) move(target, `${staged}.old`);
        if (isRemoval) continue;
        makeFolder(path.dirname(target));
        move(staged, target);
      }
    });
    const exists = fs.existsSync(PACKAGES_LOCK_FILE);
    writeFileAtomically(exists ? fs.realpathSync(PACKAGES_LOCK_FILE) : PACKAGES_LOCK_FILE, lockText);
    undo.length = 0;
    tidy(replacements);
  } finally {
    for (const step of undo.reverse()) step();
    for (const signal of SIGNALS) process.off(signal, wait);
  }
}

/** Also removes the staging folder of a command that was killed outright. */
function tidy(replacements: Replacements): void {
  for (const name of fs.readdirSync(PACKAGES_FOLDER)) {
    if (name.startsWith(STAGING)) fs.rmSync(path.join(PACKAGES_FOLDER, name), { recursive: true, force: true });
  }
  for (const folder of new Set([...replacements.keys()].map((target) => path.dirname(target)))) {
    if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}
