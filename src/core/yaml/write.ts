import { Json, JsonObject, unicodeEscape } from '../util/json';
import { isShared, SharedResults } from '../util/shared';
import { resolvePlainScalar } from './scalars';

// Only text that every YAML reader takes for a string is left unquoted. That rules out "1e3", "0o17", dates and "=".
const PLAIN = /^(?:[A-Za-z/]|--?[A-Za-z]|\d+(?:[KMGTP]i?|[mk])$)[\w./@=,+-]*(?:(?::| )[\w./@=,+-]+)*$/;
// JSON leaves these raw, and YAML refuses them or reads them as line breaks.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const UNFIT_FOR_BLOCK = /^\s|[ \t](?:\n|$)|\n\n$|[^\t\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const LONGEST_SIMPLE_KEY = 1000;
const LONGEST_PLAIN_TEXT = 4096;
const MOST_CACHED_KEYS = 1000;

/** One YAML document that kubectl reads back as `value`. Keys keep their order; undefined fields are left out. */
export function toYaml(value: Json): string {
  return `${emit(value, '\n')}\n`;
}

type Piece = string | Buffer;

/** Holds the place of a shared value's text. The writer escapes it anywhere else. */
const GAP = '\0';
const sharedTexts = new SharedResults<Piece[]>();
/** While `toYamlPieces` runs, what belongs in each gap of the text in hand. */
let gapTexts: Piece[][] | undefined;
/** The shared parts of a shared schema, which are looked for only inside one. */
const partTexts = new SharedResults<Piece[]>();
let isInSchema = false;

/** The text of `toYaml` in pieces, among which that of a shared value is made only once. */
export function toYamlPieces(value: Json): Piece[] {
  try {
    return fillingGaps(() => toYaml(value));
  } finally {
    gapTexts = undefined;
    isInSchema = false;
  }
}

function fillingGaps(write: () => string): Piece[] {
  const outer = gapTexts;
  const texts: Piece[][] = (gapTexts = []);
  const text = write();
  gapTexts = outer;
  if (texts.length === 0 && !isInSchema) return [text];
  const [first, ...rest] = text.split(GAP);
  const pieces: Piece[] = [first];
  rest.forEach((after, index) => {
    for (const piece of texts[index]) pieces.push(piece);
    pieces.push(after);
  });
  return pieces;
}

export function toYamlStream(documents: readonly Json[]): string {
  return documents.map(toYaml).join('---\n');
}

/** `lineStart` is a line break and the indentation at which this value's further lines begin. */
function emit(value: Json, lineStart: string): string {
  if (typeof value === 'string') return emitText(value, lineStart);
  if (typeof value !== 'object' || value === null) return emitScalar(value);
  if (value instanceof Date) return quoted(value.toISOString());
  if (Array.isArray(value)) return emitList(value, lineStart);
  if (!isInSchema || !leavesGap(value)) return emitMap(value, lineStart);
  gapTexts!.push(partTexts.of(value, lineStart, () => fillingGaps(() => emitMap(value, lineStart))));
  return GAP;
}

function leavesGap(value: Json): boolean {
  return isShared(value) && Object.keys(value).length > 0;
}

function emitList(items: readonly Json[], lineStart: string): string {
  const { inner, nextItem } = levelOf(lineStart);
  let text = '';
  for (const item of items) text += (text === '' ? '- ' : nextItem) + emit(item, inner);
  return text === '' ? '[]' : text;
}

function emitMap(record: JsonObject, lineStart: string): string {
  const { inner, leads } = levelOf(lineStart);
  let text = '';
  for (const key of Object.keys(record)) {
    const value = record[key];
    if (value === undefined) continue;
    const body = key === 'openAPIV3Schema' ? emitSchema(value, inner) : emit(value, inner);
    const isBlock = typeof value === 'object' && value !== null && body !== '{}' && body !== '[]';
    const known = leads[(text === '' ? 0 : 2) + (isBlock ? 1 : 0)];
    let lead = known.get(key);
    if (lead === undefined) {
      lead = [text === '' ? '' : lineStart, emitKey(key, lineStart), isBlock ? inner : ' '].join('');
      if (known.size < MOST_CACHED_KEYS) known.set(key, lead);
    }
    text += lead + body;
  }
  return text === '' ? '{}' : text;
}

function emitSchema(schema: Json, lineStart: string): string {
  if (!gapTexts || isInSchema || !leavesGap(schema)) return emit(schema, lineStart);
  isInSchema = true;
  const encode = (): Piece[] => [Buffer.from(fillingGaps(() => emit(schema, lineStart)).join(''))];
  gapTexts.push(sharedTexts.of(schema, lineStart, encode));
  isInSchema = false;
  return GAP;
}

/** The texts that recur at one indentation. Fewer and longer pieces are quicker to join. */
interface Level {
  readonly inner: string;
  readonly nextItem: string;
  /** By key, all that comes before a value: for a first entry or a later one, and for a value in line or below. */
  readonly leads: readonly Map<string, string>[];
}

const levels: Level[] = [];

function levelOf(lineStart: string): Level {
  return (levels[lineStart.length] ??= {
    inner: [lineStart, '  '].join(''),
    nextItem: [lineStart, '- '].join(''),
    leads: [new Map(), new Map(), new Map(), new Map()],
  });
}

function emitKey(key: string, lineStart: string): string {
  const text = `${needsNoQuotes(key) ? key : quoted(key)}:`;
  return text.length > LONGEST_SIMPLE_KEY ? `? ${quoted(key)}${lineStart}:` : text;
}

function emitText(text: string, lineStart: string): string {
  if (!text.includes('\n')) return needsNoQuotes(text) ? text : quoted(text);
  if (lineStart === '\n' || UNFIT_FOR_BLOCK.test(text)) return quoted(text);
  const [header, body] = text.endsWith('\n') ? ['|', text.slice(0, -1)] : ['|-', text];
  return header + lineStart + body.replace(/\n(?!\n)/g, lineStart);
}

function needsNoQuotes(text: string): boolean {
  return text.length <= LONGEST_PLAIN_TEXT && PLAIN.test(text) && resolvePlainScalar(text) === text;
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(NEEDS_ESCAPE, unicodeEscape);
}

function emitScalar(value: number | bigint | boolean | null | undefined): string {
  if (typeof value !== 'number' || Number.isFinite(value)) return String(value ?? null);
  return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
}
