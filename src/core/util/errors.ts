import { isPlain, isRecord, unicodeEscape } from './json';

const INPUT_ERROR = Symbol.for('cdk8s-operator-kit.InputError');
/** Our readers nest deeper than the ten frames that Node keeps, which would cut off the caller's line. */
const OWN_FRAMES = 50;

/** A fault in what the user gave us. Its message is complete: the place, the value and the fix. */
export class InputError extends Error {
  /** Also one that another installed copy of the library threw. */
  public static [Symbol.hasInstance](value: unknown): boolean {
    return this === InputError ? INPUT_ERROR in Object(value) : super[Symbol.hasInstance](value);
  }

  constructor(message: string) {
    Error.stackTraceLimit += OWN_FRAMES;
    super(message);
    Error.stackTraceLimit -= OWN_FRAMES;
    Object.defineProperty(this, INPUT_ERROR, { value: true });
  }
}

const LONGEST_SHOWN_VALUE = 200;

// Control characters but for the line feed and the tab, separators of lines, and marks of direction.
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Text that cannot steer a terminal or reorder what it shows. JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, unicodeEscape);
}

/** As `printable`, for a name inside a line, which must not start another. */
export function oneLine(text: string): string {
  return printable(text).replace(/[\n\t]/g, unicodeEscape);
}

/** A value as it appears in a message. */
export function show(value: unknown): string {
  const text = printable(spell(value));
  return text.length > LONGEST_SHOWN_VALUE ? `${text.slice(0, LONGEST_SHOWN_VALUE)}…` : text;
}

function spell(value: unknown): string {
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  try {
    return JSON.stringify(value, nameInstance) ?? String(value);
  } catch {
    return 'a value that JSON cannot hold';
  }
}

/** A construct or one of our values, given in the wrong place, is shown by its class and not its insides. */
function nameInstance(_key: string, value: unknown): unknown {
  if (!isRecord(value) || isPlain(value)) return value;
  return `<${[value.constructor.name, value.node?.path].filter(Boolean).join(' ')}>`;
}

/** `prod/gpu: sharedDevNum is 0. Use a whole number of 1 or more.` */
export function propError(where: string, prop: string, value: unknown, fix: string): InputError {
  return new InputError(`${where}: ${prop} is ${value === undefined ? 'missing' : show(value)}. ${fix}`);
}

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'no such file or folder. Check the path; a relative one starts at the working directory',
  ENOTDIR: 'a part of the path is a file, not a folder. Check the path',
  EISDIR: 'this is a folder. Give a file',
  EEXIST: 'a file is in the way. Move it, or choose another path',
  EACCES: 'permission denied. Check its owner and mode',
  EPERM: 'permission denied. Check its owner and mode',
  ENOSPC: 'no space left on the disk. Free some, and run this again',
  ELOOP: 'symbolic links here form a loop. Remove one of them',
};

/** Runs a file operation, and turns its failure into one line that names the path. */
export function withFileErrors<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new InputError(`${path}: ${FILE_ERRORS[code] ?? message}.`);
  }
}

const MOST_EDITS_IN_A_TYPO = 2;

/** What `name` was most likely meant to be: a typo of a candidate, else the start or end of one, else the least unlike. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const given = name.toLowerCase();
  let best: string | undefined;
  let lowestCost = Infinity;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const edits = editsBetween(given, known);
    const isPart = known.startsWith(given) || known.endsWith(given) || (known.length > 3 && given.endsWith(known));
    const cost = isPart ? Math.min(edits, MOST_EDITS_IN_A_TYPO + edits / (edits + 1)) : edits;
    if (cost < lowestCost) [best, lowestCost] = [candidate, cost];
  }
  return best;
}

export function isTypoOf(name: string, meant: string): boolean {
  return editsBetween(name.toLowerCase(), meant.toLowerCase()) <= Math.min(MOST_EDITS_IN_A_TYPO, name.length / 3);
}

function editsBetween(left: string, right: string): number {
  // Few runs come here, and the module fills a large table as it loads.
  return (require('fastest-levenshtein') as typeof import('fastest-levenshtein')).distance(left, right);
}
