import * as fs from 'node:fs';
import { InputError } from '../../util/errors';
import { JsonObject, recordsIn } from '../../util/json';
import { MAX_FILE_BYTES } from '../../util/limits';
import { documentsIn } from '../../yaml/read';

const FIRST_WINDOW = 4 * 2 ** 20;
const LONGEST_HEADING = 512;
const HEADINGS = ['schema', 'package', 'name'] as const;
const [QUOTE, BACKSLASH, COLON, COMMA, NEWLINE] = Buffer.from('"\\:,\n');
const [OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = Buffer.from('{}[]');

type Heading = Partial<Record<(typeof HEADINGS)[number], string>>;

/** Where one document of a catalog lies, and what it is about. */
export interface Located extends Heading {
  readonly start: number;
  readonly length: number;
}

interface Found {
  readonly end: number;
  readonly heading: Heading;
}

/**
 * Finds the documents of a catalog's file, which is YAML or a run of JSON objects. A file may hold gigabytes, so it
 * passes through a window, and a document is parsed only if its top fields cannot be picked out of the text.
 */
export class CatalogScanner {
  private window = Buffer.allocUnsafe(FIRST_WINDOW);

  /** `name` is the file's name in messages. */
  public scan(file: string, name: string): Located[] {
    const documents: Located[] = [];
    const descriptor = fs.openSync(file, 'r');
    try {
      let isJson: boolean | undefined;
      for (let offset = 0; ;) {
        const bytes = this.window.subarray(0, fs.readSync(descriptor, this.window, 0, this.window.length, offset));
        const isLast = bytes.length < this.window.length;
        isJson ??= /^\s*\{\s*"/.test(bytes.toString('utf8', 0, 4096));
        let start = 0;
        while (start < bytes.length) {
          const found = isJson ? nextJson(bytes, start) : nextYaml(bytes, start);
          if (!found && !isLast) break;
          const text = bytes.subarray(start, found?.end);
          const quick = found?.heading ?? (isJson ? {} : yamlHeading(text));
          for (const heading of isComplete(quick) ? [quick] : parseCatalogText(text, name).map(headingOf)) {
            documents.push({ ...heading, start: offset + start, length: text.length });
          }
          start += text.length;
        }
        if (isLast) return documents;
        if (start === 0) this.widen(name);
        offset += start;
      }
    } finally {
      fs.closeSync(descriptor);
    }
  }

  private widen(name: string): void {
    if (this.window.length >= MAX_FILE_BYTES) {
      throw new InputError(`${name}: a document is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
    }
    this.window = Buffer.allocUnsafe(this.window.length * 2);
  }
}

export function parseCatalogText(text: Buffer, name: string): JsonObject[] {
  const source = text.toString();
  if (source.trim() === '') return [];
  try {
    return recordsIn([JSON.parse(source)]);
  } catch {
    return recordsIn(documentsIn(source, name, { onRepeatedKey: () => {} }).map(({ object }) => object));
  }
}

function headingOf(document: JsonObject): Heading {
  return Object.fromEntries(HEADINGS.map((key) => [key, document[key]?.toString()]));
}

function isComplete(heading: Heading): boolean {
  return Boolean(heading.schema && heading.name && (heading.package || heading.schema === 'olm.package'));
}

/** Undefined when the bytes end before the object does. */
function nextJson(bytes: Buffer, start: number): Found | undefined {
  const heading: Record<string, string> = {};
  let [depth, key, isValue] = [0, '', false];
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      const end = endOfString(bytes, at + 1);
      if (end < 0) return undefined;
      if (depth === 1) {
        const text = end - at < LONGEST_HEADING ? bytes.toString('utf8', at + 1, end) : '';
        if (!isValue) key = text;
        else if (HEADINGS.some((each) => each === key) && !text.includes('\\')) heading[key] = text;
      }
      at = end;
    } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
      depth++;
    } else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
      if (--depth <= 0) return { end: at + 1, heading };
    } else if (byte === COLON || byte === COMMA) {
      isValue = byte === COLON;
    }
  }
  return undefined;
}

/** Most strings are too short to repay a call of `indexOf`, and most bytes are in the few long ones. */
function endOfString(bytes: Buffer, start: number): number {
  for (let at = start; at < bytes.length; at++) {
    if (bytes[at] === QUOTE) return at;
    if (bytes[at] === BACKSLASH) {
      at++;
    } else if (at - start > 64) {
      const quote = bytes.indexOf(QUOTE, at);
      if (quote < 0) return -1;
      let escapes = 0;
      while (bytes[quote - 1 - escapes] === BACKSLASH) escapes++;
      if (escapes % 2 === 0) return quote;
      at = quote;
    }
  }
  return -1;
}

function nextYaml(bytes: Buffer, start: number): Found | undefined {
  for (let at = bytes.indexOf('\n---', start); at >= 0; at = bytes.indexOf('\n---', at + 1)) {
    if (bytes[at + 4] <= 0x20) return { end: at + 1, heading: yamlHeading(bytes.subarray(start, at + 1)) };
  }
  return undefined;
}

function yamlHeading(text: Buffer): Heading {
  const heading: Record<string, string> = {};
  for (let at = 0; at < text.length; at = text.indexOf(NEWLINE, at) + 1 || text.length) {
    // Only a top field starts its line with a letter.
    if (text[at] < 0x61) continue;
    const line = text.toString('utf8', at, at + LONGEST_HEADING);
    const [, key, , value] = /^(schema|package|name): +(["']?)([A-Za-z][\w.+-]*)\2 *\r?\n/.exec(line) ?? [];
    if (key) heading[key] = value;
  }
  return heading;
}
