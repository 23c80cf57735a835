// How the server shows a CRD's schema, and a value that fits it, to a rule.
import { getOwn, isRecord, Json, JsonObject, stringsIn } from '../../util/json';
import {
  EMBEDDED_RESOURCE,
  fieldSchema,
  INT_OR_STRING,
  itemSchema,
  LIST_TYPE,
  listKeysOf,
  propertiesOf,
  Schema,
} from '../schema/structure';
import { parseGoDuration, parseTimestamp, parseWordyDuration } from './library/time';
import { RESERVED_WORDS } from './parse';
import { CelType, named } from './types';
import { fail, unorderedLists, Value } from './values';

export const LARGEST_REQUEST = 3 * 1024 * 1024;
/** All of a request but a pair of quotes or brackets. */
const LARGEST_CONTENT = LARGEST_REQUEST - 2;

const ESCAPES: Readonly<Record<string, string>> = {
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
};
const STRING = { type: 'string' };
const METADATA = { type: 'object', properties: { name: STRING, generateName: STRING } };
const SCALARS = new Map(Object.entries({ boolean: 'bool', integer: 'int', number: 'double' }));
/** The type, and the fewest and most bytes as JSON, of the strings that a format turns into something else. */
const TIME_FORMATS = new Map<unknown, [type: string, fewest: number, most: number]>([
  ['duration', ['duration', 3, 32]],
  ['date', ['timestamp', 12, 12]],
  ['date-time', ['timestamp', 21, 32]],
]);

function escape(property: string): string {
  return RESERVED_WORDS.has(property) ? `__${property}__` : property.replace(/__|[./-]/g, (part) => ESCAPES[part]);
}

/**
 * Undefined where rules cannot see the value. The fields of an object are typed only when a rule reads them.
 *
 * @param takesKeywords whether a field may go by a reserved word, as in `self.namespace`
 */
export function typeOfSchema(schema: Schema, takesKeywords: boolean): CelType | undefined {
  const longest = typeof schema.maxLength === 'number' ? schema.maxLength : undefined;
  if (schema[INT_OR_STRING]) return { ...named('dyn'), maxSize: longest === undefined ? LARGEST_CONTENT : longest * 4 };
  if (schema.type === 'string') {
    const time = TIME_FORMATS.get(schema.format);
    if (time) return { ...named(time[0]), maxSize: time[2] };
    if (schema.format === 'byte') return { ...named('bytes'), maxSize: longest ?? LARGEST_CONTENT };
    const choices = stringsIn(schema.enum);
    const unbounded =
      choices.length > 0 ? choices.reduce((most, { length }) => Math.max(most, length), 0) : LARGEST_CONTENT;
    return { ...named('string'), maxSize: longest === undefined ? unbounded : longest * 4 };
  }
  const isList = schema.type === 'array';
  if (!isList && schema.type !== 'object') {
    return SCALARS.has(schema.type) ? named(SCALARS.get(schema.type)!) : undefined;
  }
  const content = isList ? schema.items : schema.additionalProperties;
  if (!isRecord(content)) return isList ? undefined : objectType(schema, takesKeywords);
  const type = typeOfSchema(content, takesKeywords);
  const stated = isList ? schema.maxItems : schema.maxProperties;
  const maxSize = stated ?? Math.floor(LARGEST_CONTENT / (fewestBytesOf(content) + (isList ? 1 : 6)));
  return type && { ...(isList ? named('list', type) : named('map', named('string'), type)), maxSize };
}

function objectType(schema: Schema, takesKeywords: boolean): CelType {
  const properties = schema[EMBEDDED_RESOURCE] ? resourceProperties(propertiesOf(schema)) : propertiesOf(schema);
  const types = new Map<string, CelType | undefined>();
  const get = (field: string): CelType | undefined => {
    const isVerbatim =
      Object.hasOwn(properties, field) && (escape(field) === field || (takesKeywords && RESERVED_WORDS.has(field)));
    const property = isVerbatim ? field : Object.keys(properties).find((key) => escape(key) === field);
    if (property === undefined || !isRecord(properties[property])) return undefined;
    if (!types.has(property)) types.set(property, typeOfSchema(properties[property], takesKeywords));
    return types.get(property);
  };
  return { ...named('object'), fields: { get, names: () => Object.keys(properties).map(escape).filter(get) } };
}

/** A rule can read a resource's type and name, and no more of its metadata unless the schema spells all these out. */
function resourceProperties(properties: JsonObject): JsonObject {
  const { apiVersion, kind, metadata } = properties;
  const fields = [apiVersion, kind, metadata?.properties?.name, metadata?.properties?.generateName];
  if (fields.every((field) => field?.type === 'string')) return properties;
  return { ...properties, apiVersion: STRING, kind: STRING, metadata: METADATA };
}

/** The length as JSON of the shortest value. */
export function fewestBytesOf(schema: Schema): number {
  if (schema[INT_OR_STRING] || schema.type === 'integer' || schema.type === 'number') return 1;
  if (schema.type === 'boolean') return 4;
  if (schema.type === 'string') return TIME_FORMATS.get(schema.format)?.[1] ?? 2;
  let bytes = 2;
  for (const name of new Set(stringsIn(schema.required))) {
    const field = getOwn(propertiesOf(schema), name);
    if (isRecord(field) && field.default == null) bytes += name.length + fewestBytesOf(field) + 4;
  }
  return bytes;
}

/** Turns JSON into the typed values that the server hands to a rule. It throws a `Failure` on one that it cannot read. */
export class SchemaValues {
  /** Whether every duration was in Go's own spelling. */
  public isBasic = true;

  public convert(schema: Schema, value: Json): Value {
    if (typeof value === 'number') return schema.type !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
    if (typeof value === 'string') return this.convertString(schema.format, value);
    if (Array.isArray(value)) return this.convertList(schema, value);
    return isRecord(value) ? this.convertMap(schema, value) : (value ?? null);
  }

  private convertString(format: unknown, text: string): Value {
    if (format === 'byte') return Buffer.from(text, 'base64');
    if (format === 'duration') {
      const duration = parseGoDuration(text);
      this.isBasic &&= duration !== undefined;
      return duration ?? parseWordyDuration(text);
    }
    if (format !== 'date' && format !== 'date-time') return text;
    const time = parseTimestamp(format === 'date' ? `${text}T00:00:00Z` : text.toUpperCase());
    return time ?? fail('it meets a time in a form that only the server reads', 'unknown');
  }

  private convertList(schema: Schema, list: Json[]): Value {
    const items = list.map((item) => this.convert(itemSchema(schema) ?? {}, item));
    if (['set', 'map'].includes(schema[LIST_TYPE])) {
      unorderedLists.set(items, listKeysOf(schema).map(String).map(escape));
    }
    return items;
  }

  private convertMap(schema: Schema, map: JsonObject): Value {
    const converted = new Map<Value, Value>();
    for (const [key, value] of Object.entries(map)) {
      const isProperty = getOwn(schema.properties, key) !== undefined;
      if (isProperty && value === null) continue;
      const field = this.convert(fieldSchema(schema, key) ?? {}, value);
      converted.set(isProperty ? escape(key) : key, field);
      if (isProperty && RESERVED_WORDS.has(key)) converted.set(key, field);
    }
    return converted;
  }
}
