import * as fs from 'node:fs';
import * as path from 'node:path';
import { withFileErrors } from './errors';

/** A file's content, whole or in pieces. */
export type Content = string | Buffer | readonly Buffer[];

type Move = readonly [from: string, to: string];

const STAGING_PREFIX = '.cdk8s-operator-kit-';

export interface ReplaceOptions {
  /** Files to remove, with the folders that they leave empty. */
  readonly stale?: readonly string[];
  /** Whether the renames go on if this process is killed. That costs the start of another process. */
  readonly outlivesKill?: boolean;
}

/**
 * Changes several files below a folder, or none. Names have "/" between their steps.
 * All is written aside first, so that only renames touch the folder, and each of those can be taken back.
 */
export function replaceFiles(
  folder: string,
  changes: ReadonlyMap<string, Content>,
  { stale = [], outlivesKill }: ReplaceOptions = {},
): void {
  const made: string[] = [];
  const makeFolder = (target: string): void => {
    const first = withFileErrors(target, () => fs.mkdirSync(target, { recursive: true }));
    if (first !== undefined) made.push(first);
  };
  try {
    makeFolder(folder);
    const staging = withFileErrors(folder, () => freshStaging(folder));
    made.push(staging);
    const moves = stale.map((name, index): Move => [path.join(folder, name), path.join(staging, `stale-${index}`)]);
    const isSingle = changes.size === 1 && stale.length === 0;
    [...changes].forEach(([name, content], index) => {
      const [file, staged] = [path.join(folder, name), path.join(staging, `new-${index}`)];
      withFileErrors(file, () => writePieces(staged, content));
      // A folder in the way is left there, for the rename to refuse.
      const isThere =
        withFileErrors(file, () => fs.lstatSync(file, { throwIfNoEntry: false }))?.isDirectory() === false;
      if (isThere && !isSingle) moves.push([file, path.join(staging, `old-${index}`)]);
      moves.push([staged, file]);
    });
    for (const parent of new Set([...changes.keys()].map(path.posix.dirname))) makeFolder(path.join(folder, parent));
    withFileErrors(folder, () => (outlivesKill && !isSingle ? moveInOwnProcess(moves, staging) : moveAll(fs, moves)));
    fs.rmSync(staging, { recursive: true });
  } catch (error) {
    for (const target of made.reverse()) fs.rmSync(target, { recursive: true, force: true });
    throw error;
  }
  for (const name of stale) removeEmptyParents(folder, name);
}

/** A killed write leaves its staging folder behind. */
function freshStaging(folder: string): string {
  const leftovers = fs.readdirSync(folder).filter((name) => name.startsWith(STAGING_PREFIX));
  for (const name of leftovers) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  return fs.mkdtempSync(path.join(folder, STAGING_PREFIX));
}

function writePieces(file: string, content: Content): void {
  const pieces = typeof content === 'string' || Buffer.isBuffer(content) ? [content] : content;
  const descriptor = fs.openSync(file, 'w');
  try {
    for (const piece of pieces) fs.writeFileSync(descriptor, piece);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Its text is also run by another process, so it names nothing outside itself. */
function moveAll(files: Pick<typeof fs, 'renameSync'>, moves: readonly Move[]): void {
  let done = 0;
  try {
    for (; done < moves.length; done++) files.renameSync(moves[done][0], moves[done][1]);
  } catch (error) {
    while (done-- > 0) files.renameSync(moves[done][1], moves[done][0]);
    throw error;
  }
}

/** No one call renames several files. A process in a group of its own finishes them, whatever happens to this one. */
function moveInOwnProcess(moves: readonly Move[], staging: string): void {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const plan = path.join(staging, 'moves');
  fs.writeFileSync(plan, JSON.stringify(moves));
  const script = `try { (${moveAll})(fs, JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))); }
    catch (error) { process.exitCode = 1; console.log(error.message); }`;
  const options = { detached: true, env: { ...process.env, NODE_OPTIONS: '' }, encoding: 'utf8' as const };
  const { status, stdout, error } = spawnSync(process.execPath, ['-e', script, '--', plan], options);
  if (status !== 0) throw error ?? Object.assign(new Error(stdout.trim()), { code: 'RENAME' });
}

function removeEmptyParents(folder: string, name: string): void {
  for (let parent = path.posix.dirname(name); parent !== '.'; parent = path.posix.dirname(parent)) {
    const target = path.join(folder, parent);
    if (fs.existsSync(target) && fs.readdirSync(target).length === 0) fs.rmdirSync(target);
  }
}
