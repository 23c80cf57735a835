import { Event, EVENT_ID, getScalarValue, SCALAR_STYLE, ScalarEvent } from 'js-yaml';
import { InputError } from '../util/errors';
import { Json, JsonObject, setOwn } from '../util/json';
import { resolvePlainScalar } from '../yaml/scalars';
import { lineAt, splitDocuments } from '../yaml/split';
import { parseChunk } from '../yaml/syntax';
import { applyEdits, Edit } from './edits';

interface Scalar {
  readonly value: string;
  /** Where the scalar is spelt in the whole text, without its quotes. */
  readonly start: number;
  readonly spelling: string;
  readonly style: ScalarEvent['style'];
}

/** The events of one document. Their offsets are those of `indented`, which is `source` with some lines moved right. */
interface Parsed {
  readonly source: string;
  readonly indented: string;
  readonly events: readonly Event[];
  offsetInSource(offset: number): number;
}

/** YAML or JSON held in a string: readable as data, and changed in such a way that every other byte stays. */
export class EmbeddedText {
  /** The documents that parse. Text that is not YAML has none. */
  public readonly documents: Json[] = [];
  /** Whether every document parses. */
  public isWhole = true;
  /** Whether a quoted string or a bracketed list continues further left than YAML allows, as kubectl lets it. */
  public hasLooseLines = false;
  private readonly scalars = new Map<object, Map<string | number, Scalar>>();
  private readonly changes = new Map<Scalar, Edit[]>();

  constructor(private readonly text: string) {
    let offset = 0;
    for (const chunk of splitDocuments(text)) {
      const source = chunk.text.includes('{{') ? maskTemplates(chunk.text) : chunk.text;
      const parsed = parse(source);
      if (parsed) this.compose(parsed, offset);
      this.isWhole &&= parsed !== undefined;
      this.hasLooseLines ||= parsed !== undefined && parsed.indented !== source;
      offset += chunk.text.length;
    }
  }

  /** The changes so far, as edits of the whole text. */
  public get edits(): Edit[] {
    return [...this.changes.values()].flat();
  }

  /** Where each value starts in the whole text. */
  public get startsOfScalars(): number[] {
    return [...this.scalars.values()].flatMap((scalars) => [...scalars.values()].map(({ start }) => start));
  }

  public lineOf(holder: object, key: string | number): number | undefined {
    const scalar = this.scalars.get(holder)?.get(key);
    return scalar && lineAt({ text: this.text, firstLine: 1 }, scalar.start);
  }

  /** Changes a value by edits of that value. False if the text does not spell such a value. */
  public edit(holder: object, key: string | number, edits: readonly Edit[]): boolean {
    const scalar = this.scalars.get(holder)?.get(key);
    if (scalar) this.changes.set(scalar, this.editsInText(scalar, edits));
    return scalar !== undefined;
  }

  private editsInText({ value, start, spelling, style }: Scalar, edits: readonly Edit[]): Edit[] {
    const end = start + spelling.length;
    const changed = applyEdits(value, edits);
    if (style === SCALAR_STYLE.PLAIN && (changed.startsWith('[') || resolvePlainScalar(changed) !== changed)) {
      return [{ start, end, text: JSON.stringify(changed) }];
    }
    const spell = (text: string): string => (style === SCALAR_STYLE.DOUBLE_QUOTED ? escaped(text) : text);
    const moved = spelling === value ? edits : edits.map((edit) => moveEdit(edit, value, spelling));
    if (moved.every((edit) => edit !== undefined)) {
      return moved.map((edit) => ({ start: start + edit.start, end: start + edit.end, text: spell(edit.text) }));
    }
    // Only an escape, such as "\/", hides a reference, and only double quotes have escapes.
    return [{ start, end, text: escaped(changed) }];
  }

  /** An alias of a map or list reads as null: its images are met once, at the anchor, and nothing can expand. */
  private compose(parsed: Parsed, offset: number): void {
    const { events, indented } = parsed;
    const anchors = new Map<string, Scalar>();
    const open: { holder: JsonObject; key?: string }[] = [];
    for (const event of events) {
      if (event.type === EVENT_ID.POP) {
        open.pop();
        continue;
      }
      if (event.type === EVENT_ID.DOCUMENT) {
        open.push({ holder: this.documents });
        continue;
      }
      const anchor = event.anchorStart < 0 ? '' : indented.slice(event.anchorStart, event.anchorEnd);
      const parent = open[open.length - 1];
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
        const holder = event.type === EVENT_ID.MAPPING ? {} : [];
        this.add(parent, holder);
        open.push({ holder });
      } else {
        const scalar = event.type === EVENT_ID.ALIAS ? anchors.get(anchor) : scalarOf(event, parsed, offset);
        if (scalar && anchor !== '') anchors.set(anchor, scalar);
        this.add(parent, scalar ? valueOf(scalar) : null, scalar);
      }
    }
  }

  private add(parent: { holder: JsonObject; key?: string }, value: Json, scalar?: Scalar): void {
    const { holder } = parent;
    let key: string | number;
    if (Array.isArray(holder)) {
      key = holder.push(value) - 1;
    } else if (parent.key === undefined) {
      parent.key = scalar?.value ?? '';
      return;
    } else {
      // The branches of a template repeat keys, and each branch may hold an image.
      key = Object.hasOwn(holder, parent.key) ? `${scalar?.start ?? ''}/${parent.key}` : parent.key;
      setOwn(holder, key, value);
      parent.key = undefined;
    }
    if (!scalar) return;
    if (!this.scalars.has(holder)) this.scalars.set(holder, new Map());
    this.scalars.get(holder)!.set(key, scalar);
  }
}

/** Takes what the reader of files takes. Undefined for anything else. */
function parse(source: string): Parsed | undefined {
  try {
    const { chunk, events } = parseChunk({ text: source, firstLine: 1 }, '');
    const offsetInSource = chunk.text === source ? (offset: number): number => offset : unindenter(source, chunk.text);
    return { source, indented: chunk.text, events, offsetInSource };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Only the starts of lines differ, so a character is as far from the end of its line in both texts. */
function unindenter(source: string, indented: string): (offset: number) => number {
  const [sourceEnds, ends] = [source, indented].map((text) => [...occurrences(text, '\n'), text.length]);
  let line = 0;
  // Events come in the order of the text.
  return (offset) => {
    while (ends[line] < offset) line++;
    return Math.max(sourceEnds[line] - (ends[line] - offset), line > 0 ? sourceEnds[line - 1] + 1 : 0);
  };
}

/** Blanks out Go template actions, keeping every offset, so that the YAML around them can be read. */
function maskTemplates(text: string): string {
  return text
    .replace(/^[ \t]*\{\{[^{}\n]*\}\}[ \t]*$/gm, (line) => ' '.repeat(line.length))
    .replace(/\{\{[^{}\n]*\}\}/g, (action) => '$'.repeat(action.length));
}

function scalarOf(event: ScalarEvent, parsed: Parsed, offset: number): Scalar | undefined {
  if (event.valueStart < 0) return undefined;
  const [start, end] = [parsed.offsetInSource(event.valueStart), parsed.offsetInSource(event.valueEnd)];
  const spelling = parsed.source.slice(start, end);
  return { value: getScalarValue(parsed.indented, event), start: offset + start, spelling, style: event.style };
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function valueOf({ value, style }: Scalar): Json {
  return style === SCALAR_STYLE.PLAIN ? resolvePlainScalar(value) : value;
}

/** Indentation and escapes shift offsets, but the nth occurrence in a value is the nth in its spelling. */
function moveEdit({ start, end, text }: Edit, value: string, spelling: string): Edit | undefined {
  const old = value.slice(start, end);
  const [inValue, inSpelling] = [occurrences(value, old), occurrences(spelling, old)];
  if (inValue.length !== inSpelling.length) return undefined;
  const at = inSpelling[inValue.indexOf(start)];
  return { start: at, end: at + old.length, text };
}

function occurrences(text: string, part: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && at < text.length; at = text.indexOf(part, at + 1)) offsets.push(at);
  return offsets;
}
