import { isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { SharedResults } from '../../util/shared';
import { Schema } from '../schema/structure';
import { CrdFault, CrdFaults } from './faults';
import { schemaAtFieldPath } from './rules';
import { checkSchema } from './structural';

const COLUMN_TYPES = ['integer', 'number', 'string', 'boolean', 'date'];
const COLUMN_FORMATS = ['int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'];
const LONGEST_WARNING = 256;
const SELECTABLE_FIELDS = { since: 31, most: 8, types: ['string', 'boolean', 'integer'] };
/** The parts of a resource in which each path of the scale subresource may lie. */
const SCALE_PATHS = {
  specReplicasPath: ['.spec.'],
  statusReplicasPath: ['.status.'],
  labelSelectorPath: ['.spec.', '.status.'],
};

const schemaFaults = new SharedResults<CrdFault[]>();

export function checkVersion(version: JsonObject, path: JsonPath, faults: CrdFaults): void {
  const { subresources, additionalPrinterColumns: columns, selectableFields } = version;
  const schema = version.schema?.openAPIV3Schema;
  const schemaPath = [...path, 'schema', 'openAPIV3Schema'];
  if (isRecord(schema)) {
    const hasStatus = subresources?.status != null;
    const found = schemaFaults.of(schema, `${path} ${hasStatus} ${faults.minor}`, () => {
      const own = new CrdFaults(faults.minor);
      checkSchema(schema, schemaPath, hasStatus, own);
      return own.all;
    });
    for (const fault of found) faults.all.push(fault);
  } else {
    faults.missing(schemaPath, 'Give one. {type: object, x-kubernetes-preserve-unknown-fields: true} takes anything.');
  }

  checkWarning(version, [...path, 'deprecationWarning'], faults);
  if (isRecord(subresources?.scale)) checkScale(subresources.scale, [...path, 'subresources', 'scale'], faults);
  if (Array.isArray(columns)) {
    columns.forEach((column, index) => checkColumn(column ?? {}, [...path, 'additionalPrinterColumns', index], faults));
  }
  if (Array.isArray(selectableFields) && isRecord(schema) && faults.hasSince(SELECTABLE_FIELDS.since)) {
    checkSelectableFields(selectableFields, schema, [...path, 'selectableFields'], faults);
  }
}

function checkWarning({ deprecated, deprecationWarning: text }: JsonObject, path: JsonPath, faults: CrdFaults): void {
  if (typeof text !== 'string') return;
  if (!deprecated) {
    faults.add(path, text, 'The version is not deprecated.', 'Remove it, or set deprecated: true.');
  } else if (text === '' || Buffer.byteLength(text) > LONGEST_WARNING || /(?! )[\p{C}\p{Z}]/u.test(text)) {
    faults.add(
      path,
      text,
      'The server cannot send it.',
      `Use one line of 1 to ${LONGEST_WARNING} printable characters.`,
    );
  }
}

function checkScale(scale: JsonObject, path: JsonPath, faults: CrdFaults): void {
  for (const [field, starts] of Object.entries(SCALE_PATHS)) {
    const value = scale[field];
    if ((!value && field === 'labelSelectorPath') || starts.some((start) => String(value).startsWith(start))) continue;
    const message = value ? 'It points elsewhere.' : 'It is missing.';
    faults.add([...path, field], value, message, `Give a path that starts with ${starts.join(' or ')}`);
  }
}

function checkColumn({ name, type, format, jsonPath }: JsonObject, path: JsonPath, faults: CrdFaults): void {
  if (!name) faults.missing([...path, 'name'], 'Give the heading of the column.');
  faults.oneOf([...path, 'type'], type, COLUMN_TYPES);
  if (format) faults.oneOf([...path, 'format'], format, COLUMN_FORMATS);
  if (!String(jsonPath).startsWith('.')) {
    faults.add(
      [...path, 'jsonPath'],
      jsonPath,
      'A column needs a path that starts with a dot.',
      'Write it as in .spec.replicas.',
    );
  }
}

function checkSelectableFields(fields: Json[], schema: Schema, path: JsonPath, faults: CrdFaults): void {
  const { most, types } = SELECTABLE_FIELDS;
  if (fields.length > most) faults.add(path, undefined, `There are ${fields.length}.`, `Keep at most ${most}.`);
  const jsonPaths = fields.map((field) => String(field?.jsonPath ?? ''));
  jsonPaths.forEach((jsonPath, index) => {
    const at = [...path, index, 'jsonPath'];
    const field = /^\.metadata(\.|$)|\[/.test(jsonPath) ? undefined : schemaAtFieldPath(schema, jsonPath);
    if (!types.includes(field?.type)) {
      const fix = 'Name a string, boolean or integer of the schema, outside metadata and lists, as in .spec.colour.';
      faults.add(at, jsonPath, 'It is not a field that can be selected by.', fix);
    } else if (jsonPaths.indexOf(jsonPath) < index) {
      faults.add(at, jsonPath, 'It is repeated.', 'Keep one of them.');
    }
  });
}
