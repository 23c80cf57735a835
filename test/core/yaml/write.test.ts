import { share } from '../../../src/core/util/shared';
import { encodeYamlStream, toYaml, toYamlStream } from '../../../src/core/yaml/write';

test.each([
  [{ a: {}, b: [], c: undefined }, 'a: {}\nb: []\n'],
  [{ a: { b: undefined } }, 'a: {}\n'],
  [[{ a: undefined, b: 1, c: [[2, 3], {}] }], '- b: 1\n  c:\n    - - 2\n      - 3\n    - {}\n'],
  [{ at: new Date(0) }, 'at: "1970-01-01T00:00:00.000Z"\n'],
  [{ on: 'no', size: '1Gi', count: '1' }, '"on": "no"\nsize: 1Gi\ncount: "1"\n'],
  [{ a: 'one\n\ntwo\n', b: 'one\ntwo' }, 'a: |\n  one\n\n  two\nb: |-\n  one\n  two\n'],
  [Object.assign(Object.create({ inherited: 1 }), { own: Object.create({ inherited: 1 }) }), 'own: {}\n'],
  ['one\ntwo', '"one\\ntwo"\n'],
])('writes %j', (value, text) => {
  expect(toYaml(value)).toBe(text);
});

test('a long stream has the same bytes in buffers as in one text', () => {
  const part = share({ type: 'string', description: 'Größe 😀\nin bytes' });
  const schemas = [share({ properties: { a: part, b: { items: part } } }), share({})];
  const documents = Array.from({ length: 3000 }, (_, index) =>
    index % 500 === 0 ? { index, versions: schemas.map((openAPIV3Schema) => ({ openAPIV3Schema })) } : { index, part },
  );
  const buffers = encodeYamlStream(documents);
  expect(buffers.length).toBeGreaterThan(2);
  expect(Buffer.concat(buffers).toString()).toBe(toYamlStream(documents));
});

test('a stream of no documents is empty', () => {
  expect(Buffer.concat(encodeYamlStream([]))).toHaveLength(0);
});
