import { Event, parseEvents, YAMLException } from 'js-yaml';
import { InputError } from './errors';
import { JsonPath } from './json';
import { MAX_NESTING } from './limits';
import { locatedOrigin } from './lines';
import { Json, Sourced } from './object';
import { Composer, FileContext, offsetOf, offsetOfPath, TEMPLATE_FAULT } from './yaml-compose';
import { Chunk, lineAt, splitDocuments } from './yaml-split';

export interface ParseOptions {
  /** Makes a repeated key a warning, passed here; the last value wins. Without it, a repeated key is an error. */
  readonly onRepeatedKey?: (message: string) => void;
}

/** The documents of a YAML or JSON stream, without the empty ones. `file` names the text in errors and origins. */
export function parseDocuments(text: string, file: string, options: ParseOptions = {}): Sourced<Json>[] {
  const context: FileContext = { file, onRepeatedKey: options.onRepeatedKey, aliasValues: 0, aliasCharacters: 0 };
  return splitDocuments(text).flatMap((chunk) => {
    const events = eventsOf(chunk, file);
    return new Composer(events, chunk, context)
      .documents()
      .filter(({ value }) => value !== null)
      .map(({ value, rootEvent }) => ({
        object: value,
        origin: locatedOrigin(file, lineAt(chunk, offsetOf(events[rootEvent])), lineFinder(chunk, file, rootEvent)),
      }));
  });
}

// Events outweigh the text many times, so a document is parsed again when a line is asked for.
let lastSearched: { chunk: Chunk; events: Event[] } | undefined;

function lineFinder(chunk: Chunk, file: string, rootEvent: number): (path: JsonPath) => number {
  return (path) => {
    if (lastSearched?.chunk !== chunk) lastSearched = { chunk, events: eventsOf(chunk, file) };
    return lineAt(chunk, offsetOfPath(lastSearched.events, chunk.text, rootEvent, path));
  };
}

function eventsOf(chunk: Chunk, file: string): Event[] {
  try {
    return parseEvents(chunk.text, { maxDepth: MAX_NESTING });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const [index, fault] = diagnose(chunk.text.split('\n'), error.mark?.line ?? 0, error.reason);
    throw new InputError(`${file}:${chunk.firstLine + index}: ${fault}`);
  }
}

const LEAD = String.raw`^\s*(?:- +)*(?:[\w./"'-]+: +)?`;
const TEMPLATE = new RegExp(String.raw`${LEAD}\{\{`);
const OPEN_QUOTE = new RegExp(String.raw`${LEAD}(?:"(?:[^"\\]|\\.)*|'(?:[^']|'')*)$`);

/** The parser stops where it can go no further, which is often below the cause. */
function diagnose(lines: readonly string[], stop: number, reason: string): [index: number, fault: string] {
  if (reason.includes('maxDepth')) return [stop, `values nest past the limit of ${MAX_NESTING} levels. Flatten them.`];
  if (/^ *\t/.test(lines[stop] ?? '')) return [stop, 'this line is indented with a tab. Use spaces.'];
  for (let index = stop; index >= Math.max(0, stop - 1); index--) {
    if (TEMPLATE.test(lines[index] ?? '')) return [index, TEMPLATE_FAULT];
  }
  if (/quoted scalar|deficient indentation/.test(reason)) {
    for (let index = Math.min(stop, lines.length - 1); index >= 0; index--) {
      if (OPEN_QUOTE.test(lines[index])) return [index, 'a quote opens here and is not closed. Close it.'];
    }
  }
  return [stop, `this is not valid YAML or JSON: ${reason}. Check the indentation, quotes and brackets here.`];
}
