import * as fs from 'node:fs';
import * as path from 'node:path';
import { InputError, withFileErrors } from './errors';
import { MAX_FILE_BYTES } from './limits';

/** The path that stands for standard input. */
export const STDIN = '-';

const MANIFEST_FILE = /\.(ya?ml|json)$/i;
// cdk8s writes this index beside the objects.
const CDK8S_METADATA_FILE = 'construct-metadata.json';
const READ_SIZE = 64 * 1024;

/** How a path appears in messages and origins. */
export function displayName(file: string): string {
  return file === STDIN ? '(standard input)' : file;
}

export function isFolder(target: string): boolean {
  return target !== STDIN && withFileErrors(target, () => fs.statSync(target)).isDirectory();
}

/** The text of a file or of standard input: UTF-8, or UTF-16 by its byte-order mark. */
export function readText(file: string): string {
  return decodeText(readBytes(file), displayName(file));
}

/** As `readText`, for bytes in hand. */
export function decodeText(bytes: Buffer, name: string): string {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE(0) : 0;
  const encoding = mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lossy.slice(0, lossy.indexOf('\ufffd')).split('\n').length;
    throw new InputError(`${name}:${line}: this is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`);
  }
}

/** The bytes of a file or of standard input, up to the limit of size. */
export function readBytes(file: string): Buffer {
  return withFileErrors(displayName(file), () => readInPieces(file));
}

/** A pipe or a device has no size to check first. */
function readInPieces(file: string): Buffer {
  const descriptor = file === STDIN ? 0 : fs.openSync(file, 'r');
  try {
    const stats = fs.fstatSync(descriptor);
    const { size } = stats;
    if (stats.isFile() && size > 0 && size <= MAX_FILE_BYTES) return fs.readFileSync(descriptor);
    const pieces: Buffer[] = [];
    for (let total = 0; Math.max(total, size) <= MAX_FILE_BYTES;) {
      const piece = Buffer.allocUnsafe(Math.max(size - total, READ_SIZE));
      const count = readWhenReady(descriptor, piece);
      if (count === 0) return pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
      pieces.push(piece.subarray(0, count));
      total += count;
    }
    throw new InputError(`${displayName(file)}: larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
  } finally {
    if (file !== STDIN) fs.closeSync(descriptor);
  }
}

/** A parent process may have left standard input non-blocking. */
function readWhenReady(descriptor: number, piece: Buffer): number {
  for (;;) {
    try {
      return fs.readSync(descriptor, piece);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** A file itself, or the YAML and JSON files below a folder in name order. Hidden entries are passed over. */
export function manifestFiles(target: string): string[] {
  if (!isFolder(target)) return [target];
  const files = filesBelow(target, { enters: isSourceFolder });
  return files.filter((file) => MANIFEST_FILE.test(file) && path.basename(file) !== CDK8S_METADATA_FILE);
}

/** Whether a folder may hold the user's own files. */
export function isSourceFolder(folder: string): boolean {
  return path.basename(folder) !== 'node_modules';
}

export interface WalkOptions {
  /** Whether a folder that links lead to again is passed over. Otherwise a loop of links is an error. */
  readonly visitsOnce?: boolean;
  /** Asked of each folder below the first, before the walk goes into it. */
  enters?(folder: string): boolean;
}

/** The files below a folder in name order, through links and without hidden entries. A link to nowhere is a file. */
export function filesBelow(root: string, { enters, visitsOnce }: WalkOptions = {}): string[] {
  const entered = new Set<string>();
  const walk = (folder: string): string[] => {
    const real = withFileErrors(folder, () => fs.realpathSync.native(folder));
    if (entered.has(real)) {
      if (visitsOnce) return [];
      throw new InputError(`${folder}: this symbolic link leads back to a folder above it, in a loop. Remove it.`);
    }
    entered.add(real);
    const files = visibleNames(folder).flatMap((name) => {
      const entry = path.join(folder, name);
      if (!withFileErrors(entry, () => fs.statSync(entry, { throwIfNoEntry: false }))?.isDirectory()) return [entry];
      return (enters?.(entry) ?? true) ? walk(entry) : [];
    });
    if (!visitsOnce) entered.delete(real);
    return files;
  };
  return walk(root);
}

/** The names in a folder that are not hidden, in order. */
export function visibleNames(folder: string): string[] {
  const names = withFileErrors(folder, () => fs.readdirSync(folder));
  return names.filter((name) => !name.startsWith('.')).sort();
}

/** Replaces a file in one step, so that a crash leaves the old content or the new. */
export function writeFileAtomically(file: string, content: string): void {
  const temporary = path.join(path.dirname(file), `.${path.basename(file)}.${process.pid}.tmp`);
  withFileErrors(file, () => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    try {
      fs.writeFileSync(temporary, content, { flush: true });
      fs.renameSync(temporary, file);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  });
}
