import { remembering } from '../util/collections';
import { isRecord, Json, JsonObject } from '../util/json';
import { isWord, resolvePlainScalar } from './scalars';
import type { SchemaFields } from './schema-fields';

const UNUSUAL_CHARACTER = /[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const DOCUMENT_START = /(?: *(?:#.*)?\n)*--- *\n/y;
const KEY = /(?:[\w$./][\w$./-]{0,300}|"[^"\\\n]{0,300}"|'[^'\n]{0,300}'):[ \n]/y;
/** Most lines are a bare key, alone or with plain text. The last group is the indentation of the next entry. */
const SIMPLE_ENTRY = /([\w$./][\w$./-]{0,300}):(?: ([A-Za-z][^\n:#]*)(?<! ))?\n( *)(?=[^ \n#])/y;
const SPACES = / */y;
const STARTS_PLAIN = /[^-?:,[\]{}#&*!|>'"%@`]|[-:][^ \n]/y;
const ENDS_PLAIN = /: | #|[: ]$/;
const EMPTY = /(?:\{\}|\[\])\n/y;
const BLOCK_HEADER = /[|>]-?\n/y;
const BLOCK_LINES = /( +)[^ \n].*\n(?:\1.*\n| *\n)*/y;
const QUOTED = /(?:'[^']*(?:''[^']*)*'|"[^"\\]*(?:\\[^][^"\\]*)*")\n/y;
const IN_SINGLE_QUOTES = /''|(?<! ) *\n[ \n]*/g;
const IN_DOUBLE_QUOTES = /\\(?:\n *(?![ \n])|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])|(?<![^\\] ) *\n[ \n]*/g;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', ' ': ' ' };
const CRD_API = 'apiextensions.k8s.io/v1';
const DEEPEST = 90;
/** A shorter field of a schema is read again as quickly as it is looked up. */
const SHORTEST_KEPT = 400;
const MOST_KEYS_KEPT = 10_000;
const [NEWLINE, SPACE, HASH, DASH] = [...'\n #-'].map((char) => char.charCodeAt(0));
const UNUSUAL = Symbol('unusual');

/**
 * Reads one map in the block style that generators write, several times sooner than the general parser, and gives the
 * offset at which it starts. Anything else, and any fault, gives undefined: the general parser then decides.
 */
export function readGenerated(text: string, known?: SchemaFields): { value: JsonObject; offset: number } | undefined {
  if (!text.endsWith('\n')) return undefined;
  try {
    return new BlockReader(text, known).document();
  } catch (error) {
    // A pattern may run out of stack on a huge value.
    if (error === UNUSUAL || (error as Error).name === 'RangeError') return undefined;
    throw error;
  }
}

class BlockReader {
  /** Where the next entry starts, and its column, which is -1 at the end of the text. */
  private at = 0;
  private column = 0;

  private root?: JsonObject;
  private isInSchema = false;
  /** The characters before this offset are known to be usual. */
  private vetted = 0;

  constructor(
    private readonly text: string,
    private readonly known?: SchemaFields,
  ) {}

  public document(): { value: JsonObject; offset: number } {
    this.seek(Math.max(this.endOf(DOCUMENT_START, 0), 0));
    const offset = this.at;
    if (this.column !== 0) throw UNUSUAL;
    const value = this.map(0);
    this.vetUpTo(this.text.length);
    return { value, offset };
  }

  private vetUpTo(end: number): void {
    if (UNUSUAL_CHARACTER.test(this.text.slice(this.vetted, end))) throw UNUSUAL;
    this.vetted = end;
  }

  private endOf(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.test(this.text) ? pattern.lastIndex : -1;
  }

  private afterSpaces(start: number): number {
    SPACES.lastIndex = start;
    SPACES.test(this.text);
    return SPACES.lastIndex;
  }

  /** Goes to the first entry from this start of a line, past blank lines and comments. */
  private seek(start: number): void {
    const { text } = this;
    for (let line = start; line < text.length; line = text.indexOf('\n', line) + 1) {
      this.at = this.afterSpaces(line);
      this.column = this.at - line;
      const char = text.charCodeAt(this.at);
      if (char !== NEWLINE && char !== HASH) return;
    }
    this.column = -1;
  }

  private isAtDash(): boolean {
    return this.text.charCodeAt(this.at) === DASH && this.text.charCodeAt(this.at + 1) <= SPACE;
  }

  /** `outer` is the column of the map or list that holds the value. */
  private node(outer: number, depth: number, holdsFields = false): Json {
    if (depth > DEEPEST) throw UNUSUAL;
    if (this.endOf(KEY, this.at) >= 0) return this.map(depth, holdsFields);
    return this.isAtDash() ? this.list(depth) : this.scalar(this.at, outer);
  }

  private map(depth: number, holdsFields = false): JsonObject {
    const { text, column } = this;
    const map: JsonObject = {};
    this.root ??= map;
    while (this.column === column) {
      SIMPLE_ENTRY.lastIndex = this.at;
      const simple = SIMPLE_ENTRY.exec(text);
      const written = simple ? simple[1] : this.writtenKey();
      const key = keys.get(written) ?? keyOf(written);
      if (Object.hasOwn(map, key)) throw UNUSUAL;
      let line: number;
      if (simple && (simple[2] === undefined || simple[3].length <= column)) {
        this.at = SIMPLE_ENTRY.lastIndex;
        this.column = simple[3].length;
        if (simple[2] !== undefined) {
          map[key] = isWord(simple[2]) ? resolvePlainScalar(simple[2]) : simple[2];
          continue;
        }
        line = this.at - this.column;
      } else {
        const start = this.afterSpaces(this.at + written.length + 1);
        if (text.charCodeAt(start) !== NEWLINE) {
          map[key] = this.scalar(start, column);
          continue;
        }
        this.seek((line = start + 1));
      }
      map[key] = holdsFields ? this.schemaField(key, line, column, depth) : this.below(key, column, depth);
    }
    if (this.column > column) throw UNUSUAL;
    return map;
  }

  private writtenKey(): string {
    const end = this.endOf(KEY, this.at);
    if (end < 0) throw UNUSUAL;
    return this.text.slice(this.at, end - 2);
  }

  /** The value of a key at `column` that ends its line. */
  private below(key: string, column: number, depth: number): Json {
    if (!this.isBelow(column)) return null;
    const { isInSchema } = this;
    this.isInSchema ||= key === 'openAPIV3Schema' && !!this.known && this.root!.apiVersion === CRD_API;
    const value = this.node(column, depth + 1, isInSchema && key === 'properties');
    this.isInSchema = isInSchema;
    return value;
  }

  private isBelow(column: number): boolean {
    return this.column > column || (this.column === column && this.isAtDash());
  }

  /** As `below`, for a value that starts at `line`, but a text that was read before gives the same value. */
  private schemaField(key: string, line: number, column: number, depth: number): Json {
    const place = `${depth} ${column} ${key}`;
    for (const { text, schema } of this.known!.find(place, this.text, line)) {
      this.seek(line + text.length);
      // A line that `seek` passes over might be more of a block of text.
      if (this.nextLine() === line + text.length && !this.isBelow(column)) {
        this.vetUpTo(line);
        this.vetted += text.length;
        return schema;
      }
      this.seek(line);
    }
    const schema = this.below(key, column, depth);
    const end = this.nextLine();
    if (end - line >= SHORTEST_KEPT && isRecord(schema)) {
      this.vetUpTo(end);
      this.known!.add(place, this.text.slice(line, end), schema);
    }
    return schema;
  }

  private nextLine(): number {
    return this.column < 0 ? this.text.length : this.at - this.column;
  }

  private list(depth: number): Json[] {
    const { column } = this;
    const items: Json[] = [];
    while (this.column === column && this.isAtDash()) {
      const start = this.afterSpaces(this.at + 1);
      if (this.text.charCodeAt(start) === NEWLINE) throw UNUSUAL;
      this.column += start - this.at;
      this.at = start;
      items.push(this.node(column, depth + 1));
    }
    if (this.column > column) throw UNUSUAL;
    return items;
  }

  private scalar(start: number, outer: number): Json {
    if (this.endOf(STARTS_PLAIN, start) >= 0) return this.plain(start, outer);
    const first = this.text[start];
    if (first === '|' || first === '>') return this.block(start, outer);
    const isQuoted = first === '"' || first === "'";
    const end = this.endOf(isQuoted ? QUOTED : EMPTY, start);
    if (end < 0) throw UNUSUAL;
    this.seek(end);
    return isQuoted ? this.quoted(start, end - 2, outer) : first === '{' ? {} : [];
  }

  private plain(start: number, outer: number): Json {
    const { text } = this;
    let written = '';
    for (let from = start; ; from = this.at) {
      const end = text.indexOf('\n', from);
      const line = text.slice(from, end);
      if (ENDS_PLAIN.test(line)) throw UNUSUAL;
      written += line;
      this.seek(end + 1);
      if (this.column <= outer) break;
      const gap = text.slice(end, this.at);
      if (gap.includes('#')) throw UNUSUAL;
      written += folded(gap);
    }
    const value = resolvePlainScalar(written);
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) throw UNUSUAL;
    return value;
  }

  private quoted(open: number, close: number, outer: number): string {
    const body = this.text.slice(open + 1, close);
    const spaced = (gap: string): string => {
      if (gap.length - gap.lastIndexOf('\n') - 1 <= outer) throw UNUSUAL;
      return gap[0] === '\\' ? '' : folded(gap);
    };
    if (this.text[open] === "'") return body.replace(IN_SINGLE_QUOTES, (part) => (part === "''" ? "'" : spaced(part)));
    return body.replace(IN_DOUBLE_QUOTES, (part) => {
      if (part[0] !== '\\' || part[1] === '\n') return spaced(part);
      if (part.length > 2) return String.fromCharCode(parseInt(part.slice(2), 16));
      if (!ESCAPES[part[1]]) throw UNUSUAL;
      return ESCAPES[part[1]];
    });
  }

  private block(start: number, outer: number): string {
    const { text } = this;
    const first = this.endOf(BLOCK_HEADER, start);
    const end = first < 0 ? -1 : this.endOf(BLOCK_LINES, first);
    if (end < 0) throw UNUSUAL;
    const margin = this.afterSpaces(first) - first;
    if (margin <= outer) throw UNUSUAL;
    this.seek(end);
    const lines = text.slice(first + margin, end).replace(indentationUpTo(margin), '\n');
    let length = lines.length;
    while (lines.charCodeAt(length - 1) === NEWLINE) length--;
    let body = lines.slice(0, length);
    if (text[start] === '>') {
      if (body.includes('\n ')) throw UNUSUAL;
      body = body.replace(/\n+/g, folded);
    }
    return text[start + 1] === '-' ? body : `${body}\n`;
  }
}

const indentationUpTo = remembering((margin) => new RegExp(`\\n {1,${margin}}`, 'g'));

/** By how it is written. V8 stores a field sooner under a string that it has had as a key before. */
const keys = new Map<string, string>();

function keyOf(written: string): string {
  const isQuoted = written[0] === '"' || written[0] === "'";
  const key = isQuoted ? written.slice(1, -1) : written;
  if (key === '__proto__' || (!isQuoted && resolvePlainScalar(key) !== key)) throw UNUSUAL;
  if (keys.size < MOST_KEYS_KEPT) keys.set(written, key);
  return key;
}

/** Between two lines of text, one line break is a space, and each further one stays. */
function folded(gap: string): string {
  return gap.indexOf('\n') === gap.lastIndexOf('\n') ? ' ' : gap.replaceAll(' ', '').slice(1);
}
