import { isRecord, Json, JsonObject } from '../util/json';
import { holdsDefault, isShared, SharedResults } from '../util/shared';

/** A part of a CRD's schema that has a default. */
export interface SchemaDefault {
  readonly schema: JsonObject;
  /** That of the field which it describes, or empty for the root. */
  readonly name: string;
  readonly path: readonly string[];
}

const known = new SharedResults<SchemaDefault[]>();

/** The defaults that could hold an image: a number, a boolean or an empty text cannot. */
export function defaultsOf(root: JsonObject): readonly SchemaDefault[] {
  const isRootShared = isShared(root);
  const found: SchemaDefault[] = [];
  const path: string[] = [];
  const leadsToDefault = (value: Json): boolean => isRecord(value) && (!isRootShared || holdsDefault(value));
  const visit = (schema: JsonObject, name: string): void => {
    const { default: value, properties } = schema;
    if (value && (typeof value === 'string' || typeof value === 'object')) {
      found.push({ schema, name, path: [...path] });
    }
    below(schema, schema.items ? 'items' : 'additionalProperties', name);
    if (!leadsToDefault(properties)) return;
    path.push('properties');
    for (const field in properties) below(properties, field, field);
    path.pop();
  };
  const below = (holder: JsonObject, key: string, name: string): void => {
    if (!leadsToDefault(holder[key])) return;
    path.push(key);
    visit(holder[key], name);
    path.pop();
  };
  return known.of(root, '', () => (visit(root, ''), found));
}
