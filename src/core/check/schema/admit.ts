import { nearest } from '../../util/errors';
import { isRecord, Json, JsonObject, JsonPath, setOwn } from '../../util/json';
import { SchemaFault } from './fault';
import {
  EMBEDDED_RESOURCE,
  fieldSchema,
  itemSchema,
  PRESERVE_UNKNOWN,
  propertiesOf,
  RESOURCE_FIELDS,
  Schema,
} from './structure';

const METADATA_FIELDS = (
  'name generateName namespace labels annotations finalizers ownerReferences uid resourceVersion generation ' +
  'creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink'
).split(' ');

/** A copy of a resource as the server holds it before validating: unknown fields and nulls gone, defaults filled in. */
export function admit(schema: Schema, resource: JsonObject, faults: SchemaFault[]): JsonObject {
  return admitValue({ ...schema, [EMBEDDED_RESOURCE]: true }, resource, [], faults, false);
}

function admitValue(schema: Schema, value: Json, path: JsonPath, faults: SchemaFault[], inOpenList: boolean): Json {
  if (value === null && !schema.nullable && schema.default != null) return defaultOf(schema);
  const keepsUnknown = inOpenList || schema[PRESERVE_UNKNOWN] === true;
  if (Array.isArray(value)) {
    const items = itemSchema(schema) ?? {};
    return value.map((item, index) => admitValue(items, item ?? null, [...path, index], faults, keepsUnknown));
  }
  return isRecord(value) ? admitMap(schema, value, path, faults, keepsUnknown) : value;
}

function admitMap(schema: Schema, map: JsonObject, path: JsonPath, faults: SchemaFault[], open: boolean): JsonObject {
  const admitted: JsonObject = {};
  for (const key of Object.keys(map)) {
    const value = map[key];
    if (value === undefined) continue;
    const field = fieldSchema(schema, key);
    if (schema[EMBEDDED_RESOURCE] && RESOURCE_FIELDS.has(key)) {
      if (value !== null) admitted[key] = key === 'metadata' ? admitMetadata(value, [...path, key], faults) : value;
    } else if (field) {
      const isDropped = value === null && !field.nullable && field.default == null;
      if (!isDropped) setOwn(admitted, key, admitValue(field, value, [...path, key], faults, false));
    } else if (schema.additionalProperties === true) {
      // Any key may stand here, but nothing describes what lies below it.
      setOwn(admitted, key, admitValue({}, value, [...path, key], faults, false));
    } else if (open) {
      setOwn(admitted, key, value);
    } else {
      faults.push(pruned(path, key, Object.keys(propertiesOf(schema))));
    }
  }
  for (const [key, field] of Object.entries(propertiesOf(schema))) {
    if (field?.default != null && !Object.hasOwn(admitted, key)) setOwn(admitted, key, defaultOf(field));
  }
  return admitted;
}

/** A default takes the defaults of its own fields. */
function defaultOf(schema: Schema): Json {
  return admitValue(schema, schema.default, [], [], false);
}

function admitMetadata(metadata: Json, path: JsonPath, faults: SchemaFault[]): Json {
  if (!isRecord(metadata)) return metadata;
  const admitted: JsonObject = {};
  for (const [key, value] of Object.entries(metadata)) {
    if (value === undefined) continue;
    if (!METADATA_FIELDS.includes(key)) faults.push(pruned(path, key, METADATA_FIELDS));
    else if (value !== null) admitted[key] = value;
  }
  return admitted;
}

function pruned(path: JsonPath, key: string, known: readonly string[]): SchemaFault {
  const name = nearest(key, known);
  return {
    kind: 'pruned',
    path: [...path, key],
    message: 'The CRD has no such field, so the server would drop it, or refuse it under strict validation.',
    fix: name === undefined ? 'Remove it.' : `The nearest field is "${name}". Rename it, or remove it.`,
  };
}
