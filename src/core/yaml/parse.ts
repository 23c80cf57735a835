import { Sourced } from '../kube/object';
import { Json, JsonPath } from '../util/json';
import { locatedOrigin } from '../util/origin';
import { Composer, FileContext, offsetOf } from './compose';
import { readGenerated } from './generated';
import { LineIndex } from './lines';
import type { SchemaFields } from './schema-fields';
import { Chunk, lineAt, splitDocuments } from './split';
import { parseChunk } from './syntax';

export interface ParseOptions {
  /** Makes a repeated key a warning, passed here; the last value wins. Without it, a repeated key is an error. */
  readonly onRepeatedKey?: (message: string) => void;
  /** With this, parts of a CRD's schema are shared values. */
  readonly schemaFields?: SchemaFields;
}

const FIRST_ROOT_EVENT = 1;

/** The documents of a YAML or JSON stream, without the empty ones. `file` names the text in errors and origins. */
export function parseDocuments(text: string, file: string, options: ParseOptions = {}): Sourced<Json>[] {
  const context: FileContext = { file, onRepeatedKey: options.onRepeatedKey, aliasValues: 0, aliasCharacters: 0 };
  // Files that Windows saved keep their byte-order marks when they are joined.
  const joined = text.includes('\ufeff') ? text.replace(/(^|\n)(---[ \t\r]*\n)?\ufeff/g, '$1$2') : text;
  return splitDocuments(joined).flatMap((written) => {
    const generated = readGenerated(written.text, options.schemaFields);
    if (generated) {
      const finder = lineFinder(written, file, FIRST_ROOT_EVENT);
      return { object: generated.value, origin: locatedOrigin(file, lineAt(written, generated.offset), finder) };
    }
    const { chunk, events } = parseChunk(written, file);
    lastParsed = new LineIndex(chunk, events);
    return new Composer(events, chunk, context)
      .documents()
      .filter(({ value }) => value !== null)
      .map(({ value, rootEvent }) => ({
        object: value,
        origin: locatedOrigin(file, lineAt(chunk, offsetOf(events[rootEvent])), lineFinder(chunk, file, rootEvent)),
      }));
  });
}

// Events outweigh the text many times, so only one document keeps them. Another is parsed again when a line is asked for.
let lastParsed: LineIndex | undefined;

function lineFinder(chunk: Chunk, file: string, rootEvent: number): (path: JsonPath) => number {
  return (path) => {
    if (lastParsed?.chunk !== chunk) lastParsed = new LineIndex(chunk, parseChunk(chunk, file).events);
    return lastParsed.lineOf(rootEvent, path);
  };
}
