import { celEnv, CelInput, isCelError, parse, plan } from '@bufbuild/cel';
import { compareText, getOwn, isRecord, Json, JsonObject } from '../../util/json';
import { fieldSchema, itemIdentity, itemSchema, LIST_TYPE, Schema } from './structure';

const ESCAPES: Readonly<Record<string, string>> = {
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
};
const RESERVED_WORDS = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);
const CONVERSIONS = new Map(
  Object.entries({
    duration: 'duration(text)',
    'date-time': 'timestamp(text)',
    date: 'timestamp(text + "T00:00:00Z")',
  }).map(([format, expression]) => [format, plan(celEnv(), parse(expression))]),
);

/** Turns JSON into the typed values that the server hands to a CEL rule. */
export class CelValues {
  /** A duration or time was met that only the server can read. */
  public isInexact = false;
  /** A list was met that the server compares without regard to order, and joins as a union. */
  public hasUnorderedList = false;

  constructor(private readonly sortsUnorderedLists: boolean) {}

  public convert(schema: Schema, value: Json): CelInput {
    if (typeof value === 'number') return schema.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
    if (typeof value === 'string') return this.convertString(schema.format, value);
    if (Array.isArray(value)) return this.convertList(schema, value);
    return isRecord(value) ? this.convertMap(schema, value) : (value ?? null);
  }

  private convertString(format: string, text: string): CelInput {
    if (format === 'byte') return new Uint8Array(Buffer.from(text, 'base64'));
    const converted = CONVERSIONS.get(format)?.({ text }) ?? text;
    if (!isCelError(converted)) return converted;
    this.isInexact = true;
    return text;
  }

  private convertList(schema: Schema, list: Json[]): CelInput {
    const isUnordered = ['set', 'map'].includes(schema[LIST_TYPE]);
    this.hasUnorderedList ||= isUnordered;
    const byIdentity = (a: Json, b: Json): number => compareText(itemIdentity(schema, a), itemIdentity(schema, b));
    const items = isUnordered && this.sortsUnorderedLists ? [...list].sort(byIdentity) : list;
    return items.map((item) => this.convert(itemSchema(schema) ?? {}, item));
  }

  private convertMap(schema: Schema, map: JsonObject): CelInput {
    const converted = new Map<string, CelInput>();
    for (const [key, value] of Object.entries(map)) {
      const isProperty = getOwn(schema.properties, key) !== undefined;
      if (isProperty && value === null) continue;
      const field = this.convert(fieldSchema(schema, key) ?? {}, value);
      converted.set(isProperty ? key.replace(/__|[./-]/g, (part) => ESCAPES[part]) : key, field);
      if (isProperty && RESERVED_WORDS.has(key)) converted.set(`__${key}__`, field);
    }
    return converted;
  }
}
