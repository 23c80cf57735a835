import * as fs from 'node:fs';
import * as path from 'node:path';
import { BREAK_IDS } from '../../src/core/diff/breaks';
import { toYamlStream } from '../../src/core/yaml/write';
import { crd, crdVersion, csv, deployment, object, workloadSpec } from '../core/diff/fixtures';
import { cli, startCli } from '../support/cli';
import { reference, ROOT, tempFile, tempFolder } from '../support/files';

const diff = (before: any[], after: any[], ...flags: string[]) =>
  cli('diff', tempFile(before), tempFile(after), ...flags);
const bundle = (version: any) => tempFolder({ 'manifests/app.clusterserviceversion.yaml': [version] });

test('a safe change reads as a plan and exits 0', async () => {
  expect(await diff([deployment()], [deployment({ image: 'quay.example/app:2' })])).toEqual({
    code: 0,
    stderr: '',
    stdout: `Objects:
  ~ Deployment ops/app
      ~ spec.template.spec.containers[main].image: "quay.example/app:1" -> "quay.example/app:2"

Images:
  ~ quay.example/app:1 -> quay.example/app:2
      in Deployment ops/app

Restarts:
  ~ Deployment ops/app: Its pods change in containers[main].image.

Plan: 0 to add, 1 to change, 0 to remove. 1 to restart, 0 breaking.
`,
  });
});

test.each([[[]], [['--json']], [['--markdown']]])('a breaking change exits 1 with the flags %j', async (flags) => {
  const { code, stdout } = await diff([deployment()], [deployment({}, workloadSpec({}, { app: 'b' }))], ...flags);
  expect(code).toBe(1);
  expect(stdout).toContain('spec.selector is immutable');
});

test('a break shows its id, and a waiver makes a note of it', async () => {
  const sides = [[deployment()], [deployment({}, workloadSpec({}, { app: 'b' }))]] as [any[], any[]];
  expect((await diff(...sides)).stdout).toContain('[immutable-field]');
  expect((await diff(...sides, '--waive', 'crd-removed')).code).toBe(1);
  const { code, stdout } = await diff(...sides, '--waive', 'crd-removed', '--waive', 'immutable-field', '--json');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ breaking: [], notes: [{ id: 'immutable-field', waived: true }] });
  expect((await diff(...sides, '--waive', 'immutable-field', '--exit-code')).code).toBe(1);
});

test('the docs list each id', () => {
  const page = fs.readFileSync(path.join(ROOT, 'docs/diff.md'), 'utf8');
  expect(BREAK_IDS.filter((id) => !page.includes(`| \`${id}\` |`))).toEqual([]);
});

test('--exit-code exits 1 on any difference', async () => {
  expect((await diff([deployment()], [deployment({}, { replicas: 2 })], '--exit-code')).code).toBe(1);
  expect((await diff([deployment()], [deployment()], '--exit-code')).code).toBe(0);
});

test('a field that no longer fits and does not change is a note, and only --olm-v1 makes its CRD a break', async () => {
  const sides = ['v1', 'v2'].map((name) => reference(`faults/delivery/ratchet-${name}.yaml`));
  expect(await cli('diff', ...sides)).toMatchObject({ code: 0, stdout: expect.stringMatching(/\* Box b: spec.size/) });
  expect(await cli('diff', ...sides, '--olm-v1')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Only OLM v1 blocks this. [crd-olm-v1]'),
  });
});

test('what repeats is folded, unless --all is given', async () => {
  const side = (release: string, size: object) =>
    Array.from({ length: 60 }, (_, index) => [
      { ...crd([crdVersion('v1', { properties: { [`size${index}`]: size } })]), metadata: { name: `k${index}` } },
      object('apps/v1 Deployment', `d${index}`, { spec: workloadSpec({ image: `quay.example/app:${release}` }) }),
    ]).flat();
  const sides = [side('1', {}), side('2', { minimum: 1 })] as [any[], any[]];
  const { stdout } = await diff(...sides);
  expect(stdout.split('\n').length).toBeLessThan(30);
  expect(stdout).toContain('Deployment ops/d0, ops/d1, ops/d10 and 57 more: Its pods change');
  expect(stdout).toContain('56 more like these');
  expect((await diff(...sides, '--all')).stdout.match(/gains minimum 1/g)).toHaveLength(60);
});

test('a fold of entries that were merged counts their objects', async () => {
  const side = (size: object) =>
    Array.from({ length: 21 }, (_, index) => ({
      ...crd([crdVersion('v1', { properties: { [`size${Math.floor(index / 3)}`]: size } })]),
      metadata: { name: `k${index + 10}` },
    }));
  expect((await diff(side({}), side({ minimum: 1 }))).stdout).toContain(
    'k22, k23, k24 and 6 more: … 3 more like these',
  );
});

test('the same objects as JSON, split over files, are no change', async () => {
  const configMap = object('v1 ConfigMap', 'c');
  const after = tempFolder({ 'a.json': JSON.stringify(configMap), 'b/c.yml': [deployment()] });
  expect(await cli('diff', tempFile([deployment(), configMap]), after)).toEqual({
    code: 0,
    stdout: 'No changes.\n',
    stderr: '',
  });
});

test('one side may come from standard input', async () => {
  const { code, stdout } = await startCli(['diff', tempFile([deployment()]), '-'], {
    input: toYamlStream([deployment()]),
  }).done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'No changes.\n' });
}, 60_000);

test('two bundles are compared whatever namespace their CSVs name', async () => {
  const next = csv('2.0.0', {}, { 'olm.skipRange': '<2.0.0' });
  next.metadata.namespace = 'placeholder';
  const { code, stdout } = await cli('diff', bundle(csv('1.0.0')), bundle(next), '--json');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ added: [], removed: [], changed: [{ previousName: 'app.v1.0.0' }] });
});

test.each([
  ['a missing path', () => [tempFile([deployment()]), 'absent'], /absent: no such file/],
  [
    'a bundle beside plain objects',
    () => [tempFile([deployment()]), bundle(csv('1.0.0'))],
    /is a bundle and .*objects.yaml is not/,
  ],
  ['a waiver of no known id', () => ['a', 'b', '--waive', 'immutable'], /Use one of immutable-field, /],
  ['a flag of --live without it', () => ['a', 'b', '--prune', 'x'], /--prune has no effect without --live/],
  ['two paths with --live', () => ['--live', 'a', 'b'], /"b" is one argument too many/],
  ['two formats', () => ['a', 'b', '--json', '--markdown'], /Keep one/],
])('%s exits 2 and prints no plan', async (_, argv, message) => {
  expect(await cli('diff', ...argv())).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('an empty side and an object that is defined twice are warned of', async () => {
  const { stderr } = await diff([deployment(), deployment()], []);
  expect(stderr).toMatch(/Deployment ops\/app is also defined at[^]*holds no objects/);
});

test('a file in a ConfigMap shows its changed lines, and a long value its changed part', async () => {
  const configMap = (word: string) => [
    object('v1 ConfigMap', 'c', { data: { file: `a\n${word}\nc`, long: `${'x'.repeat(500)}${word}` } }),
  ];
  expect((await diff(configMap('old'), configMap('new'))).stdout).toMatch(
    /~ data.file:\n +- +old\n +\+ +new\n +~ data.long: …x+old" -> …x+new"/,
  );
});

test("a CRD's new field shows its type, and its wording only under --all", async () => {
  const side = (properties: object) => [crd([crdVersion('v1', { properties: { a: {}, ...properties } })])];
  const [before, after] = [side({}), side({ size: { description: 'How big.', type: 'integer' } })];
  expect((await diff(before, after)).stdout).toContain('+ spec.versions[v1].schema.spec.size: {"type":"integer"}');
  expect((await diff(before, after, '--all')).stdout).toContain('How big.');
});

test('a long list of fields is cut, unless --all is given', async () => {
  const data = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`key${index + 10}`, 'v']));
  const sides = [[object('v1 ConfigMap', 'c')], [object('v1 ConfigMap', 'c', { data })]] as [any[], any[]];
  expect((await diff(...sides)).stdout).toContain('… 10 more lines, which --all shows');
  expect((await diff(...sides, '--all')).stdout).toContain('data.key39');
});

test("users' text stays text in Markdown", async () => {
  const configMap = (text: string) => object('v1 ConfigMap', 'c', { data: { file: `a\n${text}` } });
  const workload = object('apps/v1 Deployment', 'a`b', { spec: workloadSpec({ name: '<b>*x*' }) });
  const changed = object('apps/v1 Deployment', 'a`b', { spec: workloadSpec({ name: '<b>*x*', args: ['a'] }) });
  const { stdout } = await diff([configMap('b'), workload], [configMap('```'), changed], '--markdown');
  expect(stdout).toContain('- `` Deployment ops/a`b ``: Its pods change in containers\\[\\<b\\>\\*x\\*\\].args.');
  expect(stdout).toMatch(/\n````diff\n[^]*\n````\n\n<\/details>\n$/);
});

describe.each([[[]], [['--all']], [['--json']], [['--markdown']]])(
  "a Secret's values are never printed with the flags %j",
  (flags) => {
    const base64 = (text: string) => Buffer.from(text).toString('base64');
    const secret = (fields: object) => object('v1 Secret', 's', fields);
    const forms: Record<string, (value: string) => any> = {
      data: (value) => secret({ data: { key: base64(value) } }),
      stringData: (value) => secret({ stringData: { key: value } }),
      'an immutable Secret': (value) => secret({ immutable: true, stringData: { key: value } }),
      'a value that is an image': (value) => secret({ stringData: { image: `quay.example/${value}:1` } }),
      'malformed data': (value) => secret({ data: [value], stringData: value, datta: { key: value } }),
      'data that is indented too far': (value) =>
        secret({ metadata: { name: 's', namespace: 'ops', stringData: { key: value } } }),
      'data that is indented under the labels': (value) =>
        secret({ metadata: { name: 's', namespace: 'ops', labels: { stringData: { key: value } } } }),
      'data that is indented under the type': (value) => secret({ type: { stringData: { key: value } } }),
      "kubectl's annotation": (value) =>
        secret({
          metadata: {
            name: 's',
            namespace: 'ops',
            annotations: { 'kubectl.kubernetes.io/last-applied-configuration': value },
          },
        }),
      'a Secret inside another object': (value) =>
        object('example.com/v1 Kiln', 'k', { spec: { objects: [secret({ stringData: { key: value } })] } }),
      "a Secret among a CSV's examples": (value) =>
        csv('1.0.0', {}, { 'alm-examples': JSON.stringify([secret({ stringData: { key: value } })]) }),
    };

    test.each(Object.entries(forms))('from %s', async (_, form) => {
      const [before, after] = [form('hunter-one'), form('hunter-two')];
      const bare = {
        apiVersion: before.apiVersion,
        kind: before.kind,
        metadata: { name: before.metadata.name, namespace: 'ops' },
      };
      for (const [from, to] of [
        [[before], [after]],
        [[bare], [after]],
        [[before], [bare]],
        [[], [after]],
        [[before], []],
      ]) {
        const { stdout, stderr } = await diff(from, to, ...flags);
        expect(stdout).toContain(before.metadata.name);
        expect(stdout + stderr).not.toMatch(new RegExp(`hunter|${base64('hunter')}`));
      }
    });
  },
);

test.each(['long-number', 'misindented', 'number'])('the values of secret-%s.yaml are never printed', async (name) => {
  const sides = ['ok', name].map((each) => reference(`faults/input/secret-${each}.yaml`));
  for (const flag of ['--all', '--json', '--markdown']) {
    for (const argv of [sides, [...sides].reverse()]) {
      const { stdout, stderr } = await cli('diff', ...argv, flag);
      expect(stdout + stderr).toMatch(/Secret default\/s|secret-long-number.yaml/);
      expect(stdout + stderr).not.toMatch(/7\.?741992|MARKER1|OLDVALUE/);
    }
  }
});

test("a Secret's changed keys are named, and stringData equals the data that it becomes", async () => {
  const secret = (fields: object) => [object('v1 Secret', 's', fields)];
  const { stdout } = await diff(
    secret({ data: { same: 'YQ==', moved: 'YQ==' } }),
    secret({ stringData: { same: 'a', moved: 'b' } }),
    '--json',
  );
  expect(JSON.parse(stdout).changed[0].fields).toEqual([{ change: 'changed', path: 'data.moved', hidden: true }]);
});
