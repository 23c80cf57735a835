import { compareText, getOwn, isRecord, Json, JsonObject } from '../../util/json';

/** One node of a CRD's `openAPIV3Schema`. It may be malformed. */
export type Schema = JsonObject;

export const EMBEDDED_RESOURCE = 'x-kubernetes-embedded-resource';
export const INT_OR_STRING = 'x-kubernetes-int-or-string';
export const LIST_KEYS = 'x-kubernetes-list-map-keys';
export const LIST_TYPE = 'x-kubernetes-list-type';
export const MAP_TYPE = 'x-kubernetes-map-type';
export const PRESERVE_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
export const VALIDATIONS = 'x-kubernetes-validations';

/** The fields that every resource has, whatever its schema says. */
export const RESOURCE_FIELDS: ReadonlySet<string> = new Set(['apiVersion', 'kind', 'metadata']);

export function propertiesOf(schema: Schema): JsonObject {
  return isRecord(schema.properties) ? schema.properties : {};
}

export function fieldSchema(schema: Schema, key: string): Schema | undefined {
  const field = getOwn<Json>(schema.properties, key) ?? schema.additionalProperties;
  return isRecord(field) ? field : undefined;
}

export function itemSchema(schema: Schema): Schema | undefined {
  return isRecord(schema.items) ? schema.items : undefined;
}

/** The fields that identify an item of a list of type `map`. Empty for other lists. */
export function listKeysOf(schema: Schema): string[] {
  const keys = schema[LIST_KEYS];
  return schema[LIST_TYPE] === 'map' && Array.isArray(keys) ? keys : [];
}

/** Equal for two items exactly when a list of type `set` or `map` takes them for one. */
export function itemIdentity(listSchema: Schema, item: Json): string {
  const keys = listKeysOf(listSchema);
  const identity = keys.length > 0 && isRecord(item) ? keys.map((key) => getOwn(item, key)) : item;
  return JSON.stringify(identity, (_key, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value,
  );
}
