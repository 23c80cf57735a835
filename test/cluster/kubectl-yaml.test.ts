import { ApiObject, App, Chart } from 'cdk8s';
import * as fc from 'fast-check';
import { FastApp } from '../../src/constructs/app/fast-app';
import { installRootHook } from '../../src/constructs/app/stages';
import { formatQuantity, parseQuantity } from '../../src/core/kube/quantity';
import { documentsIn } from '../../src/core/yaml/read';
import { toYaml, toYamlStream } from '../../src/core/yaml/write';
import { TestCluster } from '../support/cluster';

const cluster = TestCluster.forSuite();

const HEADER = { apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'sample' } };
const yamlWith = (spec: string) => `${toYaml(HEADER)}spec:\n${spec}\n`;

/** The spec of each document, as kubectl reads it. */
async function readByKubectl(text: string) {
  const { code, stdout, stderr } = await cluster.kubectl(['annotate', '--local', '-f', '-', 'a=b', '-o', 'json'], text);
  if (code !== 0) throw new Error(stderr);
  return stdout.split(/^(?=\{)/m).map((json) => JSON.parse(json).spec);
}

const readByUs = (text: string) => documentsIn(text, 'sample').map(({ object }) => object.spec);

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));

const NAMED =
  '0440 on Off y N ~ null 1e3 2024-01-02 2024-01-02T03:04:05Z 11:45 0o17 0O17 0X1F 0B1 -_1 1_000 . E1 = 19e2 08 1e999'.split(
    ' ',
  );
const numberLike = joined([...'0017 9+-._eExXoObB:aF'.replace(' ', '')], 6);
const anyText = fc.oneof(
  numberLike,
  joined(
    [
      ...' \t\n\n\r:#-?,[]{}&*!|>\'"%@`\\<=~ab1/',
      '---',
      '<<',
      'yes',
      '\x7f',
      '\x85',
      '\xa0',
      '\u2028',
      '\ufeff',
      '\0',
      'é',
      '😀',
    ],
    7,
  ),
  joined(['a', 'b c', ' ', '\n', '\n', '\t', '# ', '- ', ': ', '---', '...'], 7),
  fc.string({ unit: 'binary', maxLength: 4 }),
);

test('unquoted scalars read as kubectl reads them', async () => {
  const scalars = [...NAMED, ...fc.sample(numberLike, { seed: 1, numRuns: 20_000 })].filter(
    (text) => !/^-$|:$/.test(text) && !(Math.abs(Number(text.replaceAll('_', ''))) > 2 ** 53 && text !== '1e999'),
  );
  const text = yamlWith(scalars.map((scalar) => `- ${scalar}`).join('\n'));
  const pairs = (values: any[]) => values.map((value, index) => `${scalars[index]} is ${JSON.stringify(value)}`);
  const theirs = new Set(pairs((await readByKubectl(text))[0]));
  expect(pairs(readByUs(text)[0]).filter((pair) => !theirs.has(pair))).toEqual([]);
});

test.each([
  ['keys that are not strings', '  y: 1\n  12: 2\n  0x10: 3\n  1.5: 4\n  constructor: 5'],
  ['a merge before and after a key', '  a: &a {k: 1, j: 1}\n  b: {<<: *a, k: 2}\n  c: {k: 2, <<: *a}'],
  ['a list of merges', '  a: &a {k: 1}\n  b: &b {k: 2, j: 2}\n  c: {<<: [*a, *b]}'],
  ['explicit tags', '- !!str 12\n- !!int "12"\n- !!float 1\n- !!binary aGk=\n- !custom 12'],
  ['a bracket that closes at the indentation of its key', '  a: [\n  1,\n\t2\n  ]\n  b: {\n    k: 1\n}'],
  ['a quoted string that continues at the margin', '  a: \'one\ntwo\n\n  three\'\n  b: "four\\\nfive"'],
  ['block scalars with CRLF', '  a: |\r\n    one\r\n    two\r\n  b: >-\r\n    three\r\n    four\r'],
])('%s reads as kubectl reads it', async (_, spec) => {
  expect(readByUs(yamlWith(spec))).toEqual(await readByKubectl(yamlWith(spec)));
});

describe('generated strings read back the same in kubectl', () => {
  const strings = [...NAMED, 'k'.repeat(2000), ...fc.sample(anyText, { seed: 2, numRuns: 6000 })];
  const specs = strings.map((text) => ({ [text]: text, nested: [[text], { text }] }));
  const objects = specs.map((spec, index) => ({ ...HEADER, metadata: { name: `s${index}` }, spec }));

  test('from our writer, and in our reader', async () => {
    const text = toYamlStream(objects);
    expect(await readByKubectl(text)).toEqual(specs);
    expect(readByUs(text)).toEqual(specs);
  });

  test.each([App, FastApp])('from a synth by %p', async (AppClass) => {
    const app = new AppClass();
    const chart = new Chart(app, 'c');
    installRootHook(app);
    for (const object of objects) new ApiObject(chart, object.metadata.name, object);
    expect(await readByKubectl(app.synthYaml())).toEqual(specs);
  });
});

test('a Job dumped by kubectl can be created again', async () => {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a:1' }] } };
  await cluster.apply([
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'j', namespace: 'default' }, spec: { template } },
  ]);
  const { stdout } = await cluster.kubectl(['get', 'jobs', '-o', 'yaml', '--show-managed-fields']);
  const [{ object }] = documentsIn(stdout, 'dump');
  expect(object.metadata).toEqual({ name: 'j', namespace: 'default' });
  await cluster.apply([{ ...object, metadata: { name: 'again', namespace: 'default' } }]);
});

test('quantities take the spelling that the server stores', async () => {
  const written = fc.tuple(
    fc.constantFrom('0', '1', '0.5', '1.5', '1000', '1024', '1536', '0.001', '12000', '007', '+3', '.25', '2048.0'),
    fc.constantFrom('', 'm', 'k', 'M', 'G', 'Ki', 'Mi', 'Gi', 'e3', 'e-2', 'E2'),
  );
  const quantities = [...new Set(fc.sample(written, { seed: 3, numRuns: 600 }).map((parts) => parts.join('')))]
    // In a list of resources the server rounds up to thousandths.
    .filter((text) => parseQuantity(text)!.nanos % 1_000_000n === 0n);
  const store = async (values: string[]) => {
    const hard = Object.fromEntries(values.map((value, index) => [`hugepages-${index}`, value]));
    const url = '/api/v1/namespaces/default/resourcequotas?dryRun=All';
    const { body } = await cluster.request('POST', url, { metadata: { name: 'q' }, spec: { hard } });
    return values.map((_, index) => body.spec.hard[`hugepages-${index}`]);
  };
  const canonical = quantities.map((text) => formatQuantity(parseQuantity(text)!));
  expect(await store(canonical)).toEqual(canonical);
  const amounts = (values: string[]) => values.map((text) => String(parseQuantity(text)!.nanos));
  expect(amounts(await store(quantities))).toEqual(amounts(quantities));
});
