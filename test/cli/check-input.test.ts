import * as path from 'node:path';
import { originAt } from '../../src/core/util/origin';
import { documentsIn } from '../../src/core/yaml/read';
import { cli } from '../support/cli';
import { tempFolder } from '../support/files';

const GOOD = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'quill' } };

test.each([
  ['/metadata/namespace', { metadata: { name: 'quill', namespace: 2024 } }, 'reads as 2024'],
  ['/metadata/name', { metadata: { name: ['a'] } }, 'not text'],
  ['/metadata', { metadata: 'quill' }, 'is "quill"'],
  ['/apiVersion', { apiVersion: undefined }, 'is missing'],
  ['/apiVersion', { apiVersion: 'a/b/c' }, 'is "a/b/c"'],
  ['/kind', { kind: { a: 1 } }, 'is a map'],
])('a malformed %s is one finding, and the other objects are still checked', async (pointer, change, text) => {
  const folder = tempFolder({ 'a.json': JSON.stringify({ ...GOOD, ...change }), 'b.yaml': [GOOD, GOOD] });
  const { code, stdout } = await cli('check', folder, '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      ruleId: 'malformed-object',
      file: path.join(folder, 'a.json'),
      path: pointer,
      message: expect.stringContaining(text),
    },
    { ruleId: 'duplicate-object' },
  ]);
  expect((await cli('check', path.join(folder, 'a.json'))).stdout).toContain('Checked 1 object: 1 error');
});

test.each([
  ['a: "x"#c\nb: \'y\'#d\n', { a: 'x', b: 'y' }],
  ['a: [1]#c\nb: {c: 1}#d\n', { a: [1], b: { c: 1 } }],
  ['a: ["x"#c\n  ]\n', { a: ['x'] }],
  ['- a: "x"#c\r\n', { a: 'x' }],
  ['a: "x"#c\nb: y#d\nc: "z\\"#e"\n', { a: 'x', b: 'y#d', c: 'z"#e' }],
])('as by kubectl, a comment may touch a quote or bracket in %j', (text, object) => {
  expect(documentsIn(text, 'a.yaml')).toMatchObject([{ object }]);
});

test('the items of a List have their own lines, and finding them reads the document once', () => {
  const parseChunk = jest.spyOn(require('../../src/core/yaml/syntax'), 'parseChunk');
  const item = (index: number) => `- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: c${index}\n`;
  const items = documentsIn(
    `apiVersion: v1\nkind: List\nitems:\n${Array.from({ length: 500 }, (_, index) => item(index)).join('')}`,
    'a.yaml',
  );
  expect(items.map(({ origin }) => originAt(origin, ['metadata', 'name']).line)).toEqual(
    items.map((_, index) => 7 + 4 * index),
  );
  expect(parseChunk).toHaveBeenCalledTimes(1);
  parseChunk.mockRestore();
});
