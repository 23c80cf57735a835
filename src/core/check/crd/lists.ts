import { getOwn, isRecord, JsonPath, stringsIn } from '../../util/json';
import { itemSchema, LIST_KEYS, LIST_TYPE, MAP_TYPE, propertiesOf, Schema } from '../schema/structure';
import { CrdFaults } from './faults';

/** A list of type `set` or `map` is merged item by item, so its items must be ones that the server can tell apart. */
export function checkListType(schema: Schema, path: JsonPath, faults: CrdFaults): void {
  const listType = schema[LIST_TYPE];
  faults.oneOf([...path, LIST_TYPE], listType, ['atomic', 'set', 'map']);
  const items = itemSchema(schema);
  if (!items || (listType !== 'set' && listType !== 'map')) return;
  const at = (keyword: string): JsonPath => [...path, 'items', keyword];
  if (items.nullable) faults.add(at('nullable'), true, `An item of a ${listType} cannot be null.`, 'Remove it.');
  if (listType === 'set') {
    const [keyword, unstated] = items.type === 'object' ? [MAP_TYPE, 'granular'] : [LIST_TYPE, 'atomic'];
    if ((items[keyword] ?? unstated) === 'atomic') return;
    faults.add(at(keyword), items[keyword], 'The items of a set must be atomic.', 'Write "atomic".');
  } else if (items.type === 'object') {
    checkKeys(stringsIn(schema[LIST_KEYS]), items, [...path, LIST_KEYS], faults);
  } else {
    faults.add(at('type'), items.type, 'A list of type map holds objects.', 'Write "object".');
  }
}

function checkKeys(keys: readonly string[], items: Schema, path: JsonPath, faults: CrdFaults): void {
  if (keys.length === 0) faults.missing(path, 'Name the fields that identify an item.');
  keys.forEach((key, index) => {
    const field = getOwn(propertiesOf(items), key);
    const report = (message: string, fix: string): void => faults.add([...path, index], key, message, fix);
    if (keys.indexOf(key) < index) {
      report('It is repeated.', 'Keep one of them.');
    } else if (!isRecord(field)) {
      report('The items have no such property.', 'Name one that they have.');
    } else if (field.type === 'object' || field.type === 'array' || field.nullable) {
      report('A key cannot be an object, a list or nullable.', 'Name a plain field.');
    } else if (field.default == null && !stringsIn(items.required).includes(key)) {
      report('An item may lack this key.', 'Make it required, or give it a default.');
    }
  });
}
