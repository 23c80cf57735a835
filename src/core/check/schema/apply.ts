// A server-side apply reads a custom resource by other code than a create does, and refuses more.
import { KubeObject } from '../../kube/object';
import { CrdVersion } from '../../kube/types';
import { getOwn, isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { invalid, SchemaFault } from './fault';
import {
  EMBEDDED_RESOURCE,
  fieldSchema,
  INT_OR_STRING,
  itemSchema,
  LIST_KEYS,
  LIST_TYPE,
  listKeysOf,
  propertiesOf,
  RESOURCE_FIELDS,
  Schema,
} from './structure';
import { validateUnique } from './validate';

const METADATA: Schema = {
  properties: {
    finalizers: { [LIST_TYPE]: 'set' },
    ownerReferences: { [LIST_TYPE]: 'map', [LIST_KEYS]: ['uid'] },
  },
};
const SHAPES = new Map<unknown, [noun: string, fits: (value: Json) => boolean]>([
  ['object', ['a map', isRecord]],
  ['array', ['a list', Array.isArray]],
  ['string', ['a string', (value) => typeof value === 'string']],
  ['boolean', ['true or false', (value) => typeof value === 'boolean']],
  ['integer', ['a number', (value) => typeof value === 'number']],
  ['number', ['a number', (value) => typeof value === 'number']],
]);

/** What an apply refuses for its shape alone. A create refuses some of the same. */
export function applyFaults(version: CrdVersion, schema: Schema, object: KubeObject): SchemaFault[] {
  const faults: SchemaFault[] = [];
  if (object.metadata.managedFields != null) {
    faults.push(invalid(['metadata', 'managedFields'], undefined, 'A server-side apply refuses it.', 'Remove it.'));
  }
  const visit = (node: Schema, value: Json, path: JsonPath): void => {
    if (value === null) {
      // A status with its own endpoint is read, and then dropped before it is validated.
      const isKept = !(version.subresources?.status && path[0] === 'status');
      if (isKept && (node.type || node[INT_OR_STRING]) && !node.nullable && node.default == null) {
        const empty = node.type === 'array' ? ', or write []' : node.type === 'object' ? ', or write {}' : '';
        faults.push(
          invalid(
            path,
            null,
            'A server-side apply refuses a null here, though a create drops it.',
            `Remove it${empty}.`,
          ),
        );
      }
      return;
    }
    const [noun, fits] = (!node[INT_OR_STRING] && SHAPES.get(node.type)) || [];
    if (fits && !fits(value)) {
      faults.push(invalid(path, undefined, `A server-side apply takes only ${noun} here.`, `Make it ${noun}.`));
    } else if (Array.isArray(value)) {
      requireIdentities(node, value, path, faults);
      value.forEach((item, index) => visit(itemSchema(node) ?? {}, item, [...path, index]));
    } else if (isRecord(value)) {
      const isResource = path.length === 0 || node[EMBEDDED_RESOURCE];
      for (const [key, field] of Object.entries(value)) {
        const inner = isResource && RESOURCE_FIELDS.has(key) ? METADATA : fieldSchema(node, key);
        if (inner && field !== undefined) visit(inner, field, [...path, key]);
      }
    }
  };
  visit(schema, object, []);
  return faults;
}

/** An apply merges a set or a map item by item, so it must be able to tell them apart. */
function requireIdentities(schema: Schema, list: Json[], path: JsonPath, faults: SchemaFault[]): void {
  const keys = listKeysOf(schema);
  if (schema[LIST_TYPE] !== 'set' && keys.length === 0) return;
  const properties = propertiesOf(itemSchema(schema) ?? {});
  const hasKey = (item: JsonObject, key: string): boolean =>
    item[key] !== undefined || getOwn(properties, key)?.default != null;
  const nameless = list.findIndex(
    (item) => item === null || (keys.length > 0 && !keys.some((key) => hasKey(item, key))),
  );
  if (nameless < 0) return validateUnique(schema, list, path, faults);
  const fix = keys.length > 0 ? `Give it ${keys.join(' and ')}, or remove it.` : 'Remove it.';
  faults.push(invalid([...path, nameless], undefined, 'A server-side apply cannot identify this item.', fix));
}
