import { isRecord, Json, JsonObject } from '../util/json';
import { isShared, keysLeadingToDefault, SharedResults } from '../util/shared';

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
  return known.of(root, '', () => {
    const found: SchemaDefault[] = [];
    const keysOf = isShared(root) ? keysLeadingToDefault : Object.keys;
    const visit = (schema: Json, name: string, path: readonly string[]): void => {
      if (!isRecord(schema) || keysOf(schema).length === 0) return;
      const { default: value, properties } = schema;
      if (value && (typeof value === 'string' || typeof value === 'object')) found.push({ schema, name, path });
      const inner = schema.items ? 'items' : 'additionalProperties';
      if (schema[inner]) visit(schema[inner], name, [...path, inner]);
      if (!isRecord(properties)) return;
      for (const field of keysOf(properties)) visit(properties[field], field, [...path, 'properties', field]);
    };
    visit(root, '', []);
    return found;
  });
}
