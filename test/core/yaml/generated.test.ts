import { Composer } from '../../../src/core/yaml/compose';
import { readGenerated } from '../../../src/core/yaml/generated';
import { SchemaFields } from '../../../src/core/yaml/schema-fields';
import { parseChunk } from '../../../src/core/yaml/syntax';

function byGeneralParser(text) {
  const { chunk, events } = parseChunk({ text, firstLine: 1 }, 'file');
  const documents = new Composer(events, chunk, { file: 'file', aliasValues: 0, aliasCharacters: 0 }).documents();
  return documents.map(({ value }) => value);
}

test.each([
  '# notice\n---\na:\n  b: 1\n  c:\n  - x\n  - - y1\n  - d: true\n    e: {}\nf:\n',
  'address: :8443\nports:\n- ::1\n',
  'a: one\n  two\n\n  - three\n"200": []\n',
  "a: 'it''s  \n  long\n\n  text'\n",
  'a: "one\\n \\u00e9 \\\n  \\ two\n  three"\n',
  'a: |\n  one\n\n    # two\n\nb: >-\n  one\n  two\n\n  three\n',
  'a: |-\n  one\n     \n  \n\nb: |\n    deep\n      deeper\n',
  'a:\n  b: yes\n  c: Null\n  d: word\n    goes on\n# note\n  e: nothing\nf: last\n',
  'a:\n\n  # note\n  b:\n  c:\n  - d:\n    e: x\n',
])('reads %j as the general parser does', (text) => {
  expect([readGenerated(text)?.value]).toEqual(byGeneralParser(text));
});

test.each([
  'a: 1\na: 2\n',
  '__proto__: {}\n',
  'on: 1\n',
  'a: &x 1\nb: *x\n',
  'a: 1 # note\n',
  'a: b: c\n',
  'a: word\n  b: 1\n',
  'a:\n  b: |\n  c: 1\n',
  'a: >\n  one\n    two\n',
  'a: 1\r\n',
  'a: 9007199254740993\n',
  'a:\n    b: 1\n  c: 2\n',
  `a:\n${'- '.repeat(300)}x\n`,
])('leaves %j to the general parser', (text) => {
  expect(readGenerated(text)).toBeUndefined();
});

test('agrees with the general parser on whatever it reads of random text', () => {
  const starts = ['a: ', 'a:\n', 'a:\n  ', 'a: "', "a: '", 'a: |\n  ', 'a: >\n  ', 'a:\n- '];
  const spacing = ['\n', '\n', '\n ', '\n  ', '\n  ', '\n    ', '\n\n', ' ', '  ', 'a: ', 'b: ', '- ', '"k": ', ' # c'];
  const words = String.raw`c: x y 1 " ' '' \ \n \x41 | |- > # : - {} [] --- ... ~ ? , & * ! % <<`.split(' ');
  const pieces = [...spacing, ...spacing, ...words];
  let seed = 1;
  const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
  let read = 0;
  for (let round = 0; round < 10_000; round++) {
    const start = starts[below(starts.length)];
    const middle = Array.from({ length: below(10) + 1 }, () => pieces[below(pieces.length)]).join('');
    const text = `${start}${middle}${/["']/.exec(start)?.[0] ?? ''}\n`;
    const generated = readGenerated(text);
    if (!generated) continue;
    read++;
    expect([text, generated.value]).toEqual([text, ...byGeneralParser(text)]);
  }
  expect(read).toBeGreaterThan(1000);
});

describe('a field of a schema that was read before', () => {
  const field = `      type: string\n      description: |\n        ${'long '.repeat(100)}text\n`;
  const crd = (rest, apiVersion = 'apiextensions.k8s.io/v1') =>
    `apiVersion: ${apiVersion}\nopenAPIV3Schema:\n  properties:\n    name:\n${field}${rest}`;
  const nameIn = (value) => value.openAPIV3Schema.properties.name;

  test.each([
    ['', true],
    ['    other: {}\n', true],
    ['status: {}\n', true],
    ['      default: x\n', false],
    ['        more text\n', false],
    ['        # more text\n', false],
    ['\n        more text\nstatus: {}\n', false],
  ])('is the same value before %j: %s', (rest, isSame) => {
    const known = new SchemaFields();
    const [first, second] = [crd(''), crd(rest)].map((text) => readGenerated(text, known)!.value);
    expect([second]).toEqual(byGeneralParser(crd(rest)));
    expect(nameIn(first) === nameIn(second)).toBe(isSame);
  });

  test.each(['# \t\n', 'b: "\u0085"\n'])('does not hide the unusual character of %j beside it', (line) => {
    const known = new SchemaFields();
    readGenerated(crd(''), known);
    expect([line + crd(''), crd(`z: 1\n${line}`)].map((text) => readGenerated(text, known))).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('is left free to change in any other kind', () => {
    expect(Object.isFrozen(nameIn(readGenerated(crd('', 'example.com/v1'), new SchemaFields())!.value))).toBe(false);
  });
});
