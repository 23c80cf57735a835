import { show } from '../../util/errors';
import {
  deepEqual,
  formatPointer,
  getOwn,
  isRecord,
  Json,
  JsonObject,
  JsonPath,
  recordsIn,
  stringsIn,
} from '../../util/json';
import { invalid, SchemaFault } from './fault';
import { stringFormat } from './formats';
import { matchesPattern } from './pattern';
import {
  EMBEDDED_RESOURCE,
  fieldSchema,
  INT_OR_STRING,
  itemIdentity,
  itemSchema,
  LIST_TYPE,
  listKeysOf,
  Schema,
} from './structure';

const TYPES = new Map<string, { readonly noun: string; accepts(value: Json): boolean }>([
  ['object', { noun: 'a map', accepts: isRecord }],
  ['array', { noun: 'a list', accepts: Array.isArray }],
  ['string', { noun: 'a string', accepts: (value) => typeof value === 'string' }],
  ['boolean', { noun: 'true or false', accepts: (value) => typeof value === 'boolean' }],
  ['number', { noun: 'a number', accepts: (value) => typeof value === 'number' }],
  ['integer', { noun: 'a whole number', accepts: Number.isInteger }],
  [
    INT_OR_STRING,
    { noun: 'a whole number or a string', accepts: (value) => typeof value === 'string' || Number.isInteger(value) },
  ],
]);

const NAME = { type: 'string', minLength: 1 };
const STRING_MAP = { type: 'object', nullable: true, additionalProperties: { type: 'string', nullable: true } };
/** What the server asks of an embedded resource, whatever its schema says. */
const RESOURCE: Schema = {
  required: ['apiVersion', 'kind'],
  properties: {
    apiVersion: NAME,
    kind: NAME,
    metadata: { type: 'object', properties: { name: { type: 'string' }, labels: STRING_MAP, annotations: STRING_MAP } },
  },
};

/** Holds a value that has been through `admit` to everything in its schema but the CEL rules. */
export function validateValue(schema: Schema, value: Json, path: JsonPath, faults: SchemaFault[]): void {
  const type = TYPES.get(schema[INT_OR_STRING] ? INT_OR_STRING : schema.type);
  const shown = schema.format === 'password' ? undefined : value;
  if (type && !type.accepts(value) && !(value === null && schema.nullable) && !isListForText(schema, value)) {
    faults.push({
      ...invalid(path, shown, `The CRD wants ${type.noun} here.`, typeFix(schema, value, type.noun)),
      kind: 'type',
    });
    return;
  }
  if (Array.isArray(schema.enum) && schema.enum.length > 0 && !schema.enum.some((item) => deepEqual(item, value))) {
    faults.push(invalid(path, shown, 'The CRD does not list it.', `Use one of ${schema.enum.map(show).join(', ')}.`));
  }
  if (value === null) return;
  if (typeof value === 'string') validateString(schema, value, path, faults);
  else if (typeof value === 'number') validateNumber(schema, value, path, faults);
  else if (Array.isArray(value)) validateList(schema, value, path, faults);
  else if (isRecord(value)) validateMap(schema, value, path, faults);
  if (schema.allOf || schema.anyOf || schema.oneOf || schema.not) validateAlternatives(schema, value, path, faults);
}

/** The server takes a list for any string with a format that it knows. Go reads `[1, 2]` as bytes, and users rely on it. */
function isListForText({ type, format }: Schema, value: Json): boolean {
  return Array.isArray(value) && type === 'string' && (format === 'password' || stringFormat(format) !== undefined);
}

function typeFix(schema: Schema, value: Json, noun: string): string {
  if (value === null) return 'Remove it, or give it a value.';
  const takesText = schema.type === 'string' || schema[INT_OR_STRING];
  return takesText && typeof value !== 'object' ? 'Quote it.' : `Make it ${noun}.`;
}

function validateMap(schema: Schema, map: JsonObject, path: JsonPath, faults: SchemaFault[]): void {
  const keys = Object.keys(map);
  validateSize(schema.minProperties, schema.maxProperties, keys.length, 'fields', path, faults);
  if (schema[EMBEDDED_RESOURCE]) validateMap(RESOURCE, map, path, faults);
  for (const key of stringsIn(schema.required)) {
    if (!Object.hasOwn(map, key)) faults.push(invalid([...path, key], undefined, 'The CRD requires it.', 'Set it.'));
  }
  for (const key of keys) {
    const field = fieldSchema(schema, key);
    if (field) validateValue(field, map[key], [...path, key], faults);
  }
}

function validateList(schema: Schema, list: Json[], path: JsonPath, faults: SchemaFault[]): void {
  validateSize(schema.minItems, schema.maxItems, list.length, 'items', path, faults);
  const items = itemSchema(schema);
  if (items) list.forEach((item, index) => validateValue(items, item, [...path, index], faults));
  if (schema[LIST_TYPE] === 'set' || listKeysOf(schema).length > 0) validateUnique(schema, list, path, faults);
}

export function validateUnique(schema: Schema, list: Json[], path: JsonPath, faults: SchemaFault[]): void {
  const firstIndexes = new Map<string, number>();
  list.forEach((item, index) => {
    const identity = itemIdentity(schema, item);
    const first = firstIndexes.get(identity);
    if (first === undefined) {
      firstIndexes.set(identity, index);
      return;
    }
    const keys = listKeysOf(schema).map((key) => `${key} ${show(getOwn(item, key))}`);
    const message = `It repeats item ${first}${keys.length > 0 ? ` (${keys.join(', ')})` : ''}.`;
    faults.push({ ...invalid([...path, index], item, message, 'Keep one of them.'), isRepeat: true });
  });
}

function validateAlternatives(schema: Schema, value: Json, path: JsonPath, faults: SchemaFault[]): void {
  const faultsUnder = (branch: Schema): SchemaFault[] => {
    const found: SchemaFault[] = [];
    validateValue(branch, value, path, found);
    return found;
  };
  faults.push(...recordsIn(schema.allOf).flatMap(faultsUnder));
  for (const keyword of ['anyOf', 'oneOf']) {
    const results = recordsIn(schema[keyword]).map(faultsUnder);
    const fitting = results.filter((found) => found.length === 0).length;
    if (results.length > 0 && fitting === 0) {
      const reasons = results.map(([first]) => `${formatPointer(first.path)}: ${first.message}`).join(' ');
      faults.push(invalid(path, value, `It fits none of the CRD's ${keyword} forms.`, `Mend one of these: ${reasons}`));
    } else if (keyword === 'oneOf' && fitting > 1) {
      faults.push(invalid(path, value, `It fits ${fitting} of the CRD's oneOf forms.`, 'Keep the fields of only one.'));
    }
  }
  if (isRecord(schema.not) && faultsUnder(schema.not).length === 0) {
    faults.push(
      invalid(path, value, `The CRD rules out ${show(schema.not)}.`, 'Change it so that it does not fit that.'),
    );
  }
}

function validateString(schema: Schema, text: string, path: JsonPath, faults: SchemaFault[]): void {
  const shown = schema.format === 'password' ? undefined : text;
  if (schema.minLength !== undefined || schema.maxLength !== undefined) {
    validateSize(schema.minLength, schema.maxLength, [...text].length, 'characters', path, faults);
  }
  if (typeof schema.pattern === 'string' && !matchesPattern(schema.pattern, text)) {
    faults.push(invalid(path, shown, "It does not match the CRD's pattern.", `Make it match ${schema.pattern}`));
  }
  const format = stringFormat(schema.format);
  if (format && !format.accepts(text)) {
    faults.push(invalid(path, shown, `It is not in the format ${schema.format}.`, format.fix));
  }
}

function validateNumber(schema: Schema, value: number, path: JsonPath, faults: SchemaFault[]): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (typeof minimum === 'number' && (exclusiveMinimum ? value <= minimum : value < minimum)) {
    const fix = exclusiveMinimum ? `Use more than ${minimum}.` : `Use ${minimum} or more.`;
    faults.push(invalid(path, value, 'It is too small for the CRD.', fix));
  }
  if (typeof maximum === 'number' && (exclusiveMaximum ? value >= maximum : value > maximum)) {
    const fix = exclusiveMaximum ? `Use less than ${maximum}.` : `Use ${maximum} or less.`;
    faults.push(invalid(path, value, 'It is too large for the CRD.', fix));
  }
  if (multipleOf > 0 && !isNearlyWhole(value / multipleOf)) {
    faults.push(invalid(path, value, 'It falls between two steps.', `Use a multiple of ${multipleOf}.`));
  }
}

function validateSize(
  least: unknown,
  most: unknown,
  size: number,
  unit: string,
  path: JsonPath,
  faults: SchemaFault[],
): void {
  const report = (fix: string): void =>
    void faults.push(invalid(path, undefined, `Its count of ${unit} is ${size}.`, fix));
  if (typeof least === 'number' && size < least) report(`The CRD needs at least ${least}.`);
  if (typeof most === 'number' && size > most) report(`The CRD allows at most ${most}.`);
}

/** 0.3 / 0.1 is not quite 3 in floating point, and the server allows for that. */
function isNearlyWhole(ratio: number): boolean {
  return Math.abs(ratio - Math.round(ratio)) <= 1e-8 * Math.max(1, Math.abs(ratio));
}
