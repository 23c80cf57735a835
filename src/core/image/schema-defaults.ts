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

/** The defaults that could hold an image: a number or a boolean cannot. */
export function defaultsOf(root: JsonObject): readonly SchemaDefault[] {
  return known.of(root, '', () => {
    const found: SchemaDefault[] = [];
    const path: string[] = [];
    const walk = (schema: Json, name: string): void => {
      if (!isRecord(schema)) return;
      const type = typeof schema.default;
      if (type === 'string' || type === 'object') found.push({ schema, name, path: [...path] });
      const inner = schema.items ? 'items' : 'additionalProperties';
      path.push(inner);
      walk(schema[inner], name);
      path.pop();
      if (!isRecord(schema.properties)) return;
      path.push('properties');
      for (const property of Object.keys(schema.properties)) {
        path.push(property);
        walk(schema.properties[property], property);
        path.pop();
      }
      path.pop();
    };
    walk(root, '');
    return found;
  });
}
