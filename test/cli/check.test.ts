import * as path from 'node:path';
import { toYamlStream } from '../../src/core/yaml/write';
import { csv, deployment, object, plugin } from '../core/check/objects';
import { widget, widgetCrd } from '../core/check/schema-cases';
import { cli, startCli } from '../support/cli';
import { tempFile, tempFolder } from '../support/files';

const crd = widgetCrd({ type: 'object', properties: { size: { type: 'integer' } } });
const BAD_WIDGET = 'apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n  size: big\n';
const PREFIX = 'operators.operatorframework.io.bundle';

function bundleFiles(folder: string, spec: any = {}) {
  const installModes = [{ type: 'AllNamespaces', supported: true }];
  const annotations = {
    'mediatype.v1': 'registry+v1',
    'manifests.v1': 'manifests/',
    'metadata.v1': 'metadata/',
    'package.v1': 'op',
    'channels.v1': 'stable',
  };
  return {
    [`${folder}/manifests/op.clusterserviceversion.yaml`]: [
      csv({ displayName: 'Op', version: '1.0.0', minKubeVersion: '1.30.0', installModes, ...spec }),
    ],
    [`${folder}/metadata/annotations.yaml`]: [
      {
        annotations: Object.fromEntries(Object.entries(annotations).map(([key, value]) => [`${PREFIX}.${key}`, value])),
      },
    ],
  };
}

function catalogFiles(folder: string, defaultChannel = 'stable') {
  const properties = [{ type: 'olm.package', value: { packageName: 'op', version: '1.0.0' } }];
  return {
    [`${folder}/package.yaml`]: [{ schema: 'olm.package', name: 'op', defaultChannel }],
    [`${folder}/channels/stable.yaml`]: [
      { schema: 'olm.channel', package: 'op', name: 'stable', entries: [{ name: 'op.v1.0.0' }] },
    ],
    [`${folder}/bundles/1.json`]: JSON.stringify({
      schema: 'olm.bundle',
      package: 'op',
      name: 'op.v1.0.0',
      image: 'quay.io/corp/op-bundle:1',
      properties,
    }),
  };
}

test('good objects exit 0 with a summary', async () => {
  expect(await cli('check', tempFile([crd, widget({ size: 1 })]))).toEqual({
    code: 0,
    stdout: 'Checked 2 objects: 0 errors, 0 warnings.\n',
    stderr: '',
  });
});

test('warnings alone exit 0', async () => {
  const { code, stdout } = await cli('check', tempFile([plugin('a'), plugin('b')]));
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^warning: \[device-plugin-overlap\].*\n.*0 errors, 1 warning\.\n$/),
  ]);
});

test("an error exits 1 and names the field's own line, against the CRDs of --crds", async () => {
  const file = tempFile(BAD_WIDGET);
  expect((await cli('check', file)).code).toBe(0);
  const { code, stdout } = await cli('check', file, '--crds', tempFolder({ 'crd.yaml': [crd], 'values.yaml': 'a: 1' }));
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining(`error: [schema-violation] ${file}:6: Widget w /spec/size is "big"`),
  ]);
});

test('--json prints only a list of the findings', async () => {
  const file = tempFile(BAD_WIDGET);
  const { code, stdout } = await cli('check', file, tempFile([crd]), '--json');
  const finding = {
    ruleId: 'schema-violation',
    severity: 'error',
    file,
    line: 6,
    object: 'Widget w',
    path: '/spec/size',
    value: 'big',
  };
  expect([code, JSON.parse(stdout)]).toEqual([
    1,
    [{ ...finding, message: expect.any(String), fix: expect.any(String) }],
  ]);
  expect(JSON.parse((await cli('check', file, '--json')).stdout)).toEqual([]);
});

test('standard input is read for -', async () => {
  const { code, stdout } = await startCli(['check', '-'], { input: toYamlStream([crd, widget({ sise: 1 })]) }).done;
  expect([code, stdout]).toEqual([1, expect.stringContaining('[unknown-field] (standard input):')]);
}, 60_000);

test('a folder is one cluster, and with --each, one for each file or folder in it', async () => {
  const dist = tempFolder({ 'eu.k8s.yaml': [deployment()], 'us/a.yaml': [deployment()], 'us/b.yaml': [widget({})] });
  expect(await cli('check', dist)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/\[duplicate-object\].*--each/),
  });
  expect(await cli('check', dist, '--each')).toMatchObject({
    code: 0,
    stdout: 'Checked 3 objects in 2 clusters: 0 errors, 0 warnings.\n',
  });
});

test('a file that two paths lead to is read once', async () => {
  const file = tempFile([deployment()]);
  expect((await cli('check', file, path.dirname(file))).stdout).toBe('Checked 1 object: 0 errors, 0 warnings.\n');
});

test('files that are not Kubernetes objects are passed over with a note', async () => {
  const folder = tempFolder({
    'a.yaml': [deployment()],
    'Chart.yaml': 'apiVersion: v2\nname: a',
    'lock.json': '{"version": 1}',
    'notes.txt': ':',
  });
  const { code, stderr } = await cli('check', folder);
  expect([code, stderr.match(/\w+\.\w+(?=:1: this is not a Kubernetes object)/g)]).toEqual([
    0,
    ['Chart.yaml', 'lock.json'],
  ]);
});

test('each bundle under a path is checked by itself, and not as objects to apply', async () => {
  const folder = tempFolder({ ...bundleFiles('a'), ...bundleFiles('old/b'), 'app.yaml': [deployment()] });
  expect((await cli('check', folder)).stdout).toBe('Checked 1 object and 2 bundles: 0 errors, 0 warnings.\n');
});

test('a bundle with two CSVs is an error, and the other bundles are still checked', async () => {
  const folder = tempFolder({
    ...bundleFiles('a'),
    'a/manifests/second.yaml': [csv()],
    ...bundleFiles('b', { displayName: undefined }),
  });
  const { code, stdout } = await cli('check', folder, '--json');
  expect([code, JSON.parse(stdout).slice(0, 2)]).toMatchObject([
    1,
    [
      { ruleId: 'bundle-layout', file: path.join(folder, 'a'), fix: 'Keep one of them.' },
      { path: '/spec/displayName' },
    ],
  ]);
});

test('a catalog is checked across its files', async () => {
  expect((await cli('check', tempFolder(catalogFiles('op')))).stdout).toBe(
    'Checked 1 catalog: 0 errors, 0 warnings.\n',
  );
  expect(await cli('check', tempFolder(catalogFiles('op', 'fast')))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"fast"'),
  });
});

test('catalogs side by side that hold one package are checked apart', async () => {
  const folder = tempFolder({ ...catalogFiles('v4.18/op'), ...catalogFiles('v4.19/op') });
  expect((await cli('check', folder)).stdout).toBe('Checked 2 catalogs: 0 errors, 0 warnings.\n');
});

test('--waive silences a rule', async () => {
  const file = tempFile([crd, widget({ sise: 1 })]);
  expect(await cli('check', file, '--waive', 'unknown-field')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 waived'),
  });
});

test("no output shows a Secret's values", async () => {
  const secret = (pin: any) =>
    object('v1', 'Secret', { name: 'A', annotations: { copy: pin } }, { stringData: { pin } });
  const file = tempFile([secret(8675309), secret('8675309x')]);
  for (const flags of [[], ['--json']]) {
    const { code, stdout, stderr } = await cli('check', file, ...flags);
    expect([code, stdout + stderr]).toEqual([1, expect.not.stringContaining('8675309')]);
  }
});

test.each([
  ['a missing path', () => ['nowhere'], 'nowhere: no such file'],
  ['broken YAML', () => [tempFile('a: "b\n')], 'objects.yaml:'],
  ['nothing to check', () => [tempFolder()], 'no object, bundle or catalog'],
  [
    '--crds without a CRD',
    () => [tempFile([crd]), '--crds', tempFile([deployment()])],
    'finds no CustomResourceDefinition',
  ],
  ['standard input twice', () => ['-', '--crds', '-'], 'only once'],
  [
    'an unknown rule to waive',
    () => [tempFile([crd]), '--waive', 'unknown-fields'],
    'The nearest rule is "unknown-field"',
  ],
])('%s exits 2 with the reason, and prints no result', async (_title, argv, reason) => {
  expect(await cli('check', ...argv())).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(reason) });
});
