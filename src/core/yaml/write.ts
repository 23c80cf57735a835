import { Json, JsonObject, unicodeEscape } from '../util/json';
import { isShared, SharedResults } from '../util/shared';
import { isWord } from './scalars';

// Only text that every YAML reader takes for a string is left unquoted. That rules out "1e3", "0o17", dates and "=".
const PLAIN = /^(?:[A-Za-z/]|--?[A-Za-z]|\d+(?:[KMGTP]i?|[mk])$)[\w./@=,+-]*(?:(?::| )[\w./@=,+-]+)*$/;
// JSON leaves these raw, and YAML refuses them or reads them as line breaks.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const UNFIT_FOR_BLOCK = /^\s|[ \t](?:\n|$)|\n\n$|[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const LONGEST_SIMPLE_KEY = 1000;
const LONGEST_PLAIN_TEXT = 4096;
const MOST_CACHED_KEYS = 1000;
const TEXTS_PER_BUFFER = 4096;
const SEPARATOR = '---\n';

/** One YAML document that kubectl reads back as `value`. Keys keep their order; undefined fields are left out. */
export function toYaml(value: Json): string {
  const writer = new Writer();
  writer.document(value);
  return writer.texts.join('');
}

export function toYamlStream(documents: readonly Json[]): string {
  return documents.map(toYaml).join(SEPARATOR);
}

/** The bytes of `toYamlStream`, in which a shared schema, and each shared part of one, is written only once. */
export function encodeYamlStream(documents: Iterable<Json>): Buffer[] {
  const buffers: Buffer[] = [];
  const writer = new Writer(buffers);
  let separator = '';
  for (const document of documents) {
    writer.texts.push(separator);
    separator = SEPARATOR;
    writer.document(document);
    // Text that has left the heap spares the garbage collector most of its work.
    if (writer.texts.length >= TEXTS_PER_BUFFER) buffers.push(writer.takeBytes());
  }
  return [...buffers, writer.takeBytes()];
}

/** Where a shared part of a schema was first written. Its text is joined only if it comes again. */
interface WrittenPart {
  readonly texts: readonly string[];
  readonly start: number;
  readonly end: number;
  readonly level: Level;
  joined?: string;
}

const writtenSchemas = new SharedResults<Buffer>();
const writtenParts = new WeakMap<JsonObject, WrittenPart>();

class Writer {
  public texts = [''];
  private isInSchema = false;

  constructor(private readonly buffers?: Buffer[]) {}

  public document(value: Json): void {
    if (isBlock(value)) this.block(value, TOP);
    else this.texts.push(emitInLine(value, TOP.lineStart));
    this.texts.push('\n');
  }

  public takeBytes(): Buffer {
    const bytes = Buffer.from(this.texts.join(''));
    // A list that starts with a text has the same shape as a full one, so V8 keeps its compiled code.
    this.texts = [''];
    return bytes;
  }

  private block(block: Json, level: Level): void {
    const inner = level.inner ?? deepen(level);
    if (Array.isArray(block)) {
      for (let index = 0; index < block.length; index++) {
        this.texts.push(index === 0 ? '- ' : level.nextItem);
        if (isBlock(block[index])) this.block(block[index], inner);
        else this.texts.push(emitInLine(block[index], inner.lineStart));
      }
      return;
    }
    let position = FIRST;
    for (const key in block) {
      const value = block[key];
      if (value === undefined || !hasOwnProperty.call(block, key)) continue;
      const isBelow = typeof value === 'object' && isBlock(value);
      const form = isBelow ? position + BELOW : position;
      this.texts.push(level.leads[form].get(key) ?? makeLead(key, level, form));
      position = LATER;
      if (!isBelow) this.texts.push(emitInLine(value, inner.lineStart));
      else if (this.isInSchema && isShared(value)) this.sharedPart(value, inner);
      else if (key === 'openAPIV3Schema' && this.buffers && isShared(value)) this.sharedSchema(value, inner);
      else this.block(value, inner);
    }
  }

  private sharedSchema(schema: JsonObject, level: Level): void {
    this.buffers!.push(this.takeBytes());
    const bytes = writtenSchemas.of(schema, level.lineStart, () => {
      this.isInSchema = true;
      this.block(schema, level);
      this.isInSchema = false;
      return this.takeBytes();
    });
    this.buffers!.push(bytes);
  }

  private sharedPart(part: JsonObject, level: Level): void {
    const { texts } = this;
    const known = writtenParts.get(part);
    if (known?.level === level) {
      texts.push((known.joined ??= known.texts.slice(known.start, known.end).join('')));
      return;
    }
    const start = texts.length;
    this.block(part, level);
    writtenParts.set(part, { texts, start, end: texts.length, level, joined: undefined });
  }
}

const { hasOwnProperty } = Object.prototype;

/** Whether a value is a list or a map with something in it. */
function isBlock(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.length > 0;
  for (const key in value) if (value[key] !== undefined && hasOwnProperty.call(value, key)) return true;
  return false;
}

/** The texts that recur at one indentation. Fewer and longer pieces are quicker to join. */
interface Level {
  /** A line break and the indentation. */
  readonly lineStart: string;
  readonly nextItem: string;
  /** By form and key, all that comes before a value. */
  readonly leads: readonly Map<string, string>[];
  inner?: Level;
}

/** The forms of an entry: the first of its map or a later one, to which `BELOW` is added unless the value is in line. */
const [FIRST, BELOW, LATER] = [0, 1, 2];
const TOP = levelOf('\n');

function levelOf(lineStart: string): Level {
  const leads = [new Map(), new Map(), new Map(), new Map()];
  return { lineStart, nextItem: [lineStart, '- '].join(''), leads, inner: undefined };
}

function deepen(level: Level): Level {
  return (level.inner = levelOf([level.lineStart, '  '].join('')));
}

function makeLead(key: string, { lineStart, leads, inner }: Level, form: number): string {
  const after = form % LATER === BELOW ? inner!.lineStart : ' ';
  const lead = [form < LATER ? '' : lineStart, emitKey(key, lineStart), after].join('');
  if (leads[form].size < MOST_CACHED_KEYS) leads[form].set(key, lead);
  return lead;
}

function emitKey(key: string, lineStart: string): string {
  const text = `${needsNoQuotes(key) ? key : quoted(key)}:`;
  return text.length > LONGEST_SIMPLE_KEY ? `? ${quoted(key)}${lineStart}:` : text;
}

/** Any value but a block. `lineStart` is a line break and the indentation at which its further lines begin. */
function emitInLine(value: Json, lineStart: string): string {
  if (typeof value === 'string') return needsNoQuotes(value) ? value : emitText(value, lineStart);
  if (typeof value !== 'object' || value === null) return emitScalar(value);
  return value instanceof Date ? quoted(value.toISOString()) : Array.isArray(value) ? '[]' : '{}';
}

function emitText(text: string, lineStart: string): string {
  if (lineStart === '\n' || !text.includes('\n') || UNFIT_FOR_BLOCK.test(text)) return quoted(text);
  const endsLine = text.endsWith('\n');
  return (endsLine ? '|' : '|-') + lineStart + (endsLine ? text.slice(0, -1) : text).replace(/\n(?!\n)/g, lineStart);
}

function needsNoQuotes(text: string): boolean {
  return text.length <= LONGEST_PLAIN_TEXT && PLAIN.test(text) && !isWord(text);
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(NEEDS_ESCAPE, unicodeEscape);
}

function emitScalar(value: number | bigint | boolean | null | undefined): string {
  if (typeof value !== 'number' || Number.isFinite(value)) return String(value ?? null);
  return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
}
