import { Event, parseEvents, YAMLException } from 'js-yaml';
import { InputError } from '../util/errors';
import { MAX_NESTING } from '../util/limits';
import { parseWithQuotedLinesIndented } from './continuations';
import { Chunk } from './split';

export const TEMPLATE_FAULT = 'this is an unrendered template ({{ … }}). Render it first, as `helm template` does.';

const UNDER_INDENTED = 'deficient indentation';
const TIGHT_COMMENT = /^\S#$/;
/** Bounds the time spent on parsing one document again and again. */
const MOST_CHARACTERS_RETRIED = 30_000_000;

const LEAD = String.raw`^\s*(?:- +)*(?:[\w./"'-]+: +)?`;
const TEMPLATE = new RegExp(String.raw`${LEAD}\{\{`);
const OPEN_QUOTE = new RegExp(String.raw`${LEAD}(?:"(?:[^"\\]|\\.)*|'(?:[^']|'')*)$`);
const OPEN_BRACKET = new RegExp(String.raw`${LEAD}(?:\[[^\]]*|\{[^}]*)$`);
const BLOCK_ENTRY = /^\s*(?:- |[\w./-]+:(?:\s|$))/;
const LONGEST_DIAGNOSED_LINE = 10_000;

/** What a file picks up on its way through a web page, a chat or a merge. */
const STRAY_TEXT: readonly [pattern: RegExp, fault: string][] = [
  [/\0/, 'this holds NUL bytes, as UTF-16 without a byte-order mark does. Save the file as UTF-8.'],
  [/^ *\t/, 'this line is indented with a tab. Use spaces.'],
  [/^\s*```/, 'this is a Markdown code fence. Remove it.'],
  [/^\s*\/[/*]/, 'neither YAML nor JSON has this kind of comment. Remove it, or start it with "#".'],
  [/^ *\u00a0|[:-]\u00a0/, 'this line has a no-break space where a plain one belongs. Replace it.'],
  [/^(<{7}|={7}|>{7})/, 'this is a marker of a merge conflict. Resolve the conflict.'],
];
const LINES_SEARCHED_ABOVE = 2;

/**
 * The parser's events, with the chunk that their offsets refer to. kubectl lets a quoted string or a bracketed list
 * continue at any indentation, and the parser does not; so such lines are indented, which changes no value.
 * Likewise, a comment that touches a closing quote or bracket gets a space before it.
 */
export function parseChunk(written: Chunk, file: string): { chunk: Chunk; events: Event[] } {
  let { text } = written;
  let lines: string[] | undefined;
  let padding: string | undefined;
  let cause: YAMLException | undefined;
  for (let retried = 0; ; retried += text.length) {
    try {
      return { chunk: { ...written, text }, events: parseEvents(text, { maxDepth: MAX_NESTING }) };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      lines ??= text.split('\n');
      const stop = Math.min(error.mark?.line ?? 0, lines.length - 1);
      const column = error.mark?.column ?? 0;
      if (TIGHT_COMMENT.test(lines[stop].slice(column - 1, column + 1)) && retried < MOST_CHARACTERS_RETRIED) {
        lines[stop] = `${lines[stop].slice(0, column)} ${lines[stop].slice(column)}`;
        text = lines.join('\n');
        continue;
      }
      const canRetry = error.reason === UNDER_INDENTED && retried < MOST_CHARACTERS_RETRIED;
      // If a line that looks like an entry was taken for a continuation, what is wrong is above it.
      if (!canRetry || BLOCK_ENTRY.test(lines[stop])) cause ??= error;
      padding ??= ' '.repeat(deepestIndentation(lines) + 2);
      const atOnce = canRetry && retried === 0 && parseWithQuotedLinesIndented(lines, padding);
      if (atOnce) return { chunk: { ...written, text: atOnce.text }, events: atOnce.events };
      if (!canRetry || lines[stop].startsWith(padding)) throw syntaxError(written, file, cause ?? error);
      lines[stop] = padding + lines[stop];
      text = lines.join('\n');
    }
  }
}

/** Whether a fault in a document must be told without its values. Its kind is not known until it has been read. */
export function mayHoldSecret(text: string): boolean {
  return /\b(Secret|stringData)\b/.test(text);
}

function deepestIndentation(lines: readonly string[]): number {
  return lines.reduce((deepest, line) => Math.max(deepest, line.search(/[^ ?:-]/)), 0);
}

function syntaxError({ text, firstLine }: Chunk, file: string, { mark, reason }: YAMLException): InputError {
  const lines = text.trimEnd().split('\n');
  // The parser quotes a tag that it cannot read, which may be a password that starts with "!".
  const said = mayHoldSecret(text) ? reason.split(/: | ["!]/)[0] : reason;
  const [index, fault] = diagnose(lines, Math.min(mark?.line ?? 0, lines.length - 1), said);
  return new InputError(`${file}:${firstLine + index}: ${fault}`);
}

/** The parser stops where it can go no further, which is often below the cause. */
function diagnose(lines: readonly string[], stop: number, reason: string): [index: number, fault: string] {
  if (reason.includes('maxDepth')) return [stop, `values nest past the limit of ${MAX_NESTING} levels. Flatten them.`];
  for (let index = Math.max(0, stop - LINES_SEARCHED_ABOVE); index <= stop; index++) {
    const stray = STRAY_TEXT.find(([pattern]) => pattern.test(lines[index]));
    if (stray) return [index, stray[1]];
  }
  const isUnclosed = reason === UNDER_INDENTED || reason.startsWith('unexpected end');
  for (let index = stop; index >= (isUnclosed ? 0 : Math.max(0, stop - 1)); index--) {
    const line = lines[index];
    if (line.length > LONGEST_DIAGNOSED_LINE) continue;
    if (index >= stop - 1 && TEMPLATE.test(line)) return [index, TEMPLATE_FAULT];
    if (OPEN_QUOTE.test(line)) return [index, 'a quote opens here and is not closed. Close it.'];
    if (isUnclosed && OPEN_BRACKET.test(line)) return [index, 'a bracket opens here and is not closed. Close it.'];
  }
  return [stop, `this is not valid YAML or JSON: ${reason}. Check the indentation, quotes and brackets here.`];
}
