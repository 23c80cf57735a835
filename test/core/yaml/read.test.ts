import * as fs from 'node:fs';
import * as path from 'node:path';
import { originAt } from '../../../src/core/util/origin';
import { documentsIn, readObjects } from '../../../src/core/yaml/read';
import { toYaml } from '../../../src/core/yaml/write';
import { tempFile, tempFolder } from '../../support/files';

const A = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { text: 'é\ntwo\n' } };
const B = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'b' } };
const YAML = `${toYaml(A)}---\n${toYaml(B)}`;
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
const dumped = (object: any) => ({
  ...object,
  metadata: {
    ...object.metadata,
    uid: '1',
    resourceVersion: '2',
    creationTimestamp: '2026-01-01T00:00:00Z',
    managedFields: [{}],
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
  },
  status: { ready: true },
});

const read = (target: string) => readObjects(target).map(({ object }) => object);
const parse = (text: string) => documentsIn(text, 'f.yaml').map(({ object }) => object);

test.each<[string, string | Buffer]>([
  ['CRLF', YAML.replaceAll('\n', '\r\n')],
  ['a byte-order mark', `\ufeff${YAML}`],
  ['two files with byte-order marks, joined', `\ufeff${toYaml(A)}\ufeff---\n${toYaml(B)}`],
  ['the same with a marker between', `\ufeff${toYaml(A)}---\r\n\ufeff${toYaml(B)}`],
  ['UTF-16 from PowerShell', utf16(YAML.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', utf16(YAML).swap16()],
  ['a JSON stream', `${JSON.stringify(A, null, '\t')}\n${JSON.stringify(B)}`],
  ['JSON values with nothing between', JSON.stringify(A) + JSON.stringify(B)],
  ['JSON documents between markers', `${JSON.stringify(A)}\n---\n${JSON.stringify(B)}\n`],
  ['a JSON array', JSON.stringify([A, B])],
  ['empty and comment-only documents', `---\n# one\n---\n\n---\n{}\n---\n${YAML}--- # two\n...\n`],
  ['a directive', `%YAML 1.1\n---\n${YAML}`],
  ['a List', toYaml({ apiVersion: 'v1', kind: 'List', items: [A, { kind: 'List', items: [B] }] })],
  ['a typed list', toYaml({ apiVersion: 'v1', kind: 'ConfigMapList', items: [A, { metadata: B.metadata }] })],
  ['a kubectl dump', toYaml({ apiVersion: 'v1', kind: 'List', metadata: {}, items: [dumped(A), dumped(B)] })],
  [
    'anchors and merge keys',
    `kind: List\nitems:\n- &a ${JSON.stringify(A)}\n- <<: {apiVersion: v1, kind: X}\n  kind: ConfigMap\n  metadata: {name: b}`,
  ],
])('%s gives the same objects', (_, content) => {
  expect(read(tempFile(content))).toEqual([A, B]);
});

test('a folder is read at any depth in name order, without hidden and unrelated files', () => {
  const folder = tempFolder({ 'b/x.yml': [B], 'a.JSON': JSON.stringify(A), '.git/c.yaml': '{', 'README.md': '{' });
  fs.symlinkSync('nowhere', path.join(folder, 'NOTES'));
  expect(read(folder)).toEqual([A, B]);
});

test('scalars follow kubectl', () => {
  expect(parse('a: [0440, on, 1e3, 2024-01-02, 11:45, 0o17, 1_000, ., E1, "on"]')).toEqual([
    { a: [288, true, 1000, '2024-01-02', '11:45', 15, 1000, '.', 'E1', 'on'] },
  ]);
});

test('thousands of quoted strings may continue at the indentation of their keys, beside text that only looks so', () => {
  const entry = (index: number) =>
    `k${index}:\n  a: 'it''s\n  long'\n  b: |\n    c: "open\n    d\n  e: "x\\"\n\n  y"\n`;
  const [parsed] = parse(Array.from({ length: 3000 }, (_, index) => entry(index)).join(''));
  expect(Object.values(parsed)).toEqual(Array(3000).fill({ a: "it's long", b: 'c: "open\nd\n', e: 'x"\ny' }));
});

test('a wrong guess at which lines are quoted changes no value', () => {
  expect(parse(`a: 'one\ntwo'\nb:\n- |\n  c: "open\n  d"\n`)).toEqual([{ a: 'one two', b: ['c: "open\nd"\n'] }]);
});

test('constructor and __proto__ are only data', () => {
  const [object] = parse('a: &a {__proto__: {polluted: 1}, constructor: 2}\nb: {<<: *a}');
  expect(JSON.stringify(object.b)).toBe('{"__proto__":{"polluted":1},"constructor":2}');
  expect(object.b.polluted).toBeUndefined();
  expect(parse(toYaml(object)).map((copy) => JSON.stringify(copy))).toEqual([JSON.stringify(object)]);
});

test('an alias is a copy, so that changing one place leaves the other', () => {
  const [{ a, b }] = parse('a: &a {k: [1]}\nb: *a');
  a.k.push(2);
  expect(b).toEqual({ k: [1] });
});

test('a large integer is kept when it prints back exactly, or bounds a schema', () => {
  expect(toYaml(parse('a: 1000000000000000000')[0])).toBe('a: 1000000000000000000\n');
  expect(parse('maximum: 9223372036854775807')).toEqual([{ maximum: 2 ** 63 }]);
});

test.each([
  ['a tab', 'a: 1\n---\nb:\n\tc: 1', /^f.yaml:4: .*tab/],
  ['an open quote', 'a: 1\nb: "open\nc: "next"\nd: 1', /^f.yaml:2: a quote opens/],
  ['an open quote on the last line', "a: 1\nb: 'open\n", /^f.yaml:2: a quote opens/],
  ['an open bracket', 'a: [1, 2\nb: 3\nc: 4', /^f.yaml:1: a bracket opens/],
  ['UTF-16 with no byte-order mark', 'a\0:\0 \x001\0', /^f.yaml:1: .*UTF-16/],
  ['a code fence', '```yaml\na: 1\n```', /^f.yaml:1: .*Markdown code fence/],
  ['a no-break space', 'a:\u00a01\nb: 2', /^f.yaml:1: .*no-break space/],
  ['a comment in JSON', '// note\n{\n"a": 1\n}', /^f.yaml:1: .*kind of comment/],
  ['a merge conflict', 'a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3', /^f.yaml:2: .*merge conflict/],
  ['a bad indent', 'a:\n    b: 1\n  c: 2', /^f.yaml:3: .*indentation/],
  ['a repeated key', 'a: 1\nb: 2\na: 3', /^f.yaml:3: the key "a" is repeated/],
  ['a repeated key in JSON', '{}\n{"a": 1,\n"a": 2}', /^f.yaml:3: the key "a" is repeated/],
  ['JSON cut short', '{"a": [1,\n2', /^f.yaml:\d: /],
  ['a template as a value', 'a: 1\nb: {{ .Values.name }}', /^f.yaml:2: .*unrendered template/],
  ['a template with a suffix', 'a: 1\nb: {{ .Values.name }}-x:1\nc: 1', /^f.yaml:2: .*unrendered template/],
  ['a template with a pipe', 'a: 1\nb: {{ include "x" . | quote }}', /^f.yaml:2: .*unrendered template/],
  ['a template as a line', '{{- if .Values.on }}\na: 1\n{{- end }}', /^f.yaml:1: .*unrendered template/],
  [
    'a template below a key',
    'a:\n  b: 1\n  {{- toYaml .Values.x | nindent 2 }}\nc: 1',
    /^f.yaml:3: .*unrendered template/,
  ],
  ['an integer that would be rounded', 'a: 1\nb: 9007199254740993', /^f.yaml:2: .*9007199254740993 is too large/],
  ['infinity', 'a: .inf', /^f.yaml:1: .inf is not a number/],
  ['an unknown alias', 'a: 1\nb: *x', /^f.yaml:2: .*no finished anchor above/],
  ['an alias inside its own anchor', 'a: &a [*a]', /^f.yaml:1: .*no finished anchor above/],
])('%s is reported with its file, line and cause', (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a repeated key can be made a warning, and the last wins', () => {
  const warnings: string[] = [];
  const [{ object }] = documentsIn('a: 1\na: 2', 'f.yaml', { onRepeatedKey: (message) => warnings.push(message) });
  expect(object).toEqual({ a: 2 });
  expect(warnings).toEqual(['f.yaml:2: the key "a" is repeated; the last one wins.']);
});

test.each([
  ['text', ':1: "text" is not a Kubernetes object'],
  ['apiVersion: v1\nmetadata: {}', ':1: kind is missing'],
  ['kind: A\napiVersion: a/b/c', ':2: apiVersion is "a/b/c"'],
  [
    'kind: A\napiVersion: v1\nmetadata:\n  name: a\n  namespace: y',
    ':5: metadata.namespace reads as true, which is not text. Quote it.',
  ],
])('%j is no object', (text, message) => {
  expect(() => read(tempFile(text))).toThrow(`objects.yaml${message}`);
});

test('a field is traced to its line, through lists', () => {
  const [, second] = documentsIn('kind: List\nitems:\n- kind: A\n- kind: B\n  spec:\n    list:\n    - x\n    - y', 'f');
  expect(second.origin.line).toBe(4);
  expect(originAt(second.origin, ['spec', 'list', 1]).line).toBe(8);
  expect(originAt(second.origin, ['spec', 'absent']).line).toBe(5);
});

test('a missing file, bytes that are not text, and loops of links each give one line', () => {
  const folder = tempFolder({ 'latin1/a.yaml': Buffer.from('a: 1\nb: caf\xe9', 'latin1'), 'up/a.yaml': [A] });
  fs.symlinkSync('.', path.join(folder, 'up/again'));
  fs.symlinkSync('self.yaml', path.join(folder, 'self.yaml'));
  expect(() => read(path.join(folder, 'none'))).toThrow(/none: no such file or folder.*$/);
  expect(() => read(path.join(folder, 'latin1'))).toThrow(/a.yaml:2: this is not UTF-8 text.*$/);
  expect(() => read(path.join(folder, 'up'))).toThrow(/again: .*loop.*$/);
  expect(() => read(path.join(folder, 'self.yaml'))).toThrow(/self.yaml: .*loop.*$/);
});
