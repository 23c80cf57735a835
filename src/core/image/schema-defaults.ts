import { isRecord, Json, JsonObject } from '../util/json';
import { SharedResults } from '../util/shared';

/** A part of a CRD's schema that has a default. */
export interface SchemaDefault {
  readonly schema: JsonObject;
  /** That of the field which it describes. */
  readonly name: string;
  readonly path: readonly string[];
}

const known = new SharedResults<SchemaDefault[]>();

/** The defaults that could hold an image: a number or a boolean cannot. An empty name means the root's own. */
export function defaultsOf(schema: Json): readonly SchemaDefault[] {
  if (!isRecord(schema)) return [];
  return known.of(schema, '', () => {
    const type = typeof schema.default;
    const found: SchemaDefault[] = type === 'string' || type === 'object' ? [{ schema, name: '', path: [] }] : [];
    const inner = schema.items ? 'items' : 'additionalProperties';
    for (const it of defaultsOf(schema[inner])) found.push({ ...it, path: [inner, ...it.path] });
    for (const name of isRecord(schema.properties) ? Object.keys(schema.properties) : []) {
      for (const it of defaultsOf(schema.properties[name])) {
        found.push({ ...it, name: it.name || name, path: ['properties', name, ...it.path] });
      }
    }
    return found;
  });
}
