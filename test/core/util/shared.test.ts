import { defaultsOf } from '../../../src/core/image/schema-defaults';
import { deepCopy } from '../../../src/core/util/json';
import { hasKeysInOrder, share } from '../../../src/core/util/shared';
import { encodeYamlStream, toYaml } from '../../../src/core/yaml/write';

function randomSchemas(count: number) {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const parts: any[] = [];
  const schema = (depth) => {
    if (parts.length > 0 && below(5) === 0) return parts[below(parts.length)];
    const entries: any[] = [
      below(6) === 0 && ['default', ['quay.io/a/b:1', '', 3, { image: 'c' }][below(4)]],
      below(2) === 0 && ['description', 'One line.\nAnother.'],
      depth > 0 && below(3) === 0 && ['items', schema(depth - 1)],
      depth > 0 && below(2) === 0 && ['properties', { a: schema(depth - 1), default: schema(depth - 1) }],
    ].filter(Boolean);
    const made = Object.fromEntries(below(12) === 0 ? entries.reverse() : entries);
    if (depth < 3 && below(3) === 0 && JSON.stringify(made).length < 500) parts.push(share(made));
    return made;
  };
  return Array.from({ length: count }, () => share(schema(3)));
}

const isSorted = (value) =>
  typeof value !== 'object' ||
  (Object.keys(value).join() === Object.keys(value).sort().join() && Object.values(value).every(isSorted));

test('a schema with shared parts has the order, the defaults and the text of a plain copy', () => {
  const schemas = randomSchemas(500);
  for (const schema of schemas) {
    const copy = deepCopy(schema);
    expect(hasKeysInOrder(schema)).toBe(isSorted(copy));
    expect(defaultsOf(schema)).toEqual(defaultsOf(copy));
    expect(encodeYamlStream([[{ openAPIV3Schema: schema }]]).join('')).toBe(toYaml([{ openAPIV3Schema: copy }]));
  }
  expect(schemas.filter((schema) => !hasKeysInOrder(schema)).length).toBeGreaterThan(20);
  expect(schemas.filter((schema) => defaultsOf(schema).length > 0).length).toBeGreaterThan(20);
});
