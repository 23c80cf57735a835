import * as fs from 'node:fs';
import * as path from 'node:path';
import { findBundles, isBundleFolder, readBundle } from '../../../../src/core/olm/bundle/read';
import { toYaml } from '../../../../src/core/yaml/write';
import { bundleAnnotations, sortedObjects, widgetBundle, widgetCrd, widgetCsv } from '../../../support/bundles';
import { readTree, tempFolder } from '../../../support/files';

const configMap = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const namesIn = (dir: string) => readBundle(dir).objects.map(({ object }) => object.metadata.name);

test('a bundle is its CSV, its other manifests and its annotations', () => {
  const bundle = readBundle(widgetBundle());
  expect(sortedObjects(bundle)).toEqual([widgetCsv(), widgetCrd()]);
  expect(bundle).toMatchObject({ annotations: bundleAnnotations(), metadataFiles: {}, warnings: [] });
});

test('every file in manifests/ is read, whatever its extension, bar hidden and empty ones', () => {
  const dir = widgetBundle({
    'manifests/a.yml': [configMap('a')],
    'manifests/b.json': JSON.stringify(configMap('b')),
    'manifests/c': [configMap('c')],
    'manifests/.d.yaml': [configMap('d')],
    'manifests/e.yaml': '# nothing\n---\n',
  });
  expect(namesIn(dir)).toEqual(['a', 'b', 'c', 'widgets.corp.example']);
});

test('several documents in a file are all read, with a warning that OLM reads one', () => {
  const dir = widgetBundle({ 'manifests/a.yaml': [configMap('a'), configMap('b')] });
  expect(namesIn(dir)).toEqual(['a', 'b', 'widgets.corp.example']);
  expect(readBundle(dir).warnings).toEqual([expect.stringMatching(/a\.yaml: this file holds 2 objects/)]);
});

test('what is not an object is kept aside, each with a warning', () => {
  const picture = Buffer.from([0x89, 0x50, 0xff, 0]);
  const { otherFiles, warnings, objects } = readBundle(
    widgetBundle({
      'manifests/README.md': '# Notes\n"read: me\n',
      'manifests/icon.png': picture,
      'manifests/mixed.yaml': [configMap('a'), { kind: 'Role' }],
      'manifests/old/a.yaml': 'kind: Old\n',
      'manifests/package.yaml': 'packageName: widget\n',
    }),
  );
  expect(objects).toHaveLength(2);
  expect(otherFiles).toEqual({
    'manifests/README.md': Buffer.from('# Notes\n"read: me\n'),
    'manifests/icon.png': picture,
    'manifests/mixed.2.yaml': 'kind: Role\n',
    'manifests/old/a.yaml': Buffer.from('kind: Old\n'),
    'manifests/package.yaml': Buffer.from('packageName: widget\n'),
  });
  expect(warnings).toHaveLength(5);
  expect(warnings.join('\n')).toMatch(/package\.yaml:1: this document has no kind/);
});

test.each([
  ['CRLF', Buffer.from('GET / HTTP/1.1\r\nHost: a\r\n\r\n')],
  ['the start of UTF-16', Buffer.from([0xff, 0xfe, 0x90, 0x64, 0x11, 0x22])],
  ['a UTF-8 mark', Buffer.from('\ufeffnotes')],
  ['control characters', Buffer.from([0x01, 0x0d, 0x0a, 0x02])],
])('a file with %s that is only copied keeps its bytes', (_, bytes) => {
  const names = ['tests/scorecard/data/sample', 'metadata/sample', 'manifests/old/sample'];
  const files = Object.fromEntries(names.map((name) => [name, bytes]));
  expect(readBundle(widgetBundle(files)).otherFiles).toEqual(files);
});

test('a CSV is known by its kind, whatever its apiVersion', () => {
  const read = (apiVersion?: string) => readBundle(widgetBundle({}, { ...widgetCsv(), apiVersion }));
  expect(read('v1alpha1').csv.object.apiVersion).toBe('v1alpha1');
  expect(read(undefined).warnings).toEqual([expect.stringContaining('the CSV has no apiVersion')]);
});

test('of a repeated key the last wins, with a warning that gives the line', () => {
  const text = `${toYaml(configMap('a'))}data: {a: first}\ndata: {a: last}\n`;
  const { objects, warnings } = readBundle(widgetBundle({ 'manifests/a.yaml': text }));
  expect(objects[0].object.data).toEqual({ a: 'last' });
  expect(warnings).toEqual([expect.stringMatching(/a\.yaml:6: the key "data" is repeated/)]);
});

test('annotations keep their types, the lists of metadata/ their text, and its other files their bytes', () => {
  const files = { 'dependencies.yaml': '# none\ndependencies: []\n', 'notes.txt': '"stray' };
  const dir = widgetBundle({
    'metadata/annotations.yaml': 'annotations:\n  bare: true\n  quoted: "true"\nother: 1\n',
    'metadata/dependencies.yaml': files['dependencies.yaml'],
    'metadata/notes.txt': files['notes.txt'],
  });
  const { annotations, metadataFiles, otherFiles, warnings } = readBundle(dir);
  expect(annotations).toEqual({ bare: true, quoted: 'true' });
  expect(metadataFiles).toEqual({ 'dependencies.yaml': files['dependencies.yaml'] });
  expect(otherFiles).toEqual({ 'metadata/notes.txt': Buffer.from(files['notes.txt']) });
  expect(warnings).toEqual([expect.stringContaining('"other" is left out')]);
});

test.each<[string, (text: string) => string | Buffer]>([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('a bundle saved with %s reads the same', (_, save) => {
  const csv = widgetCsv();
  csv.spec.description = 'Two lines,\nwith é.\n';
  const dir = widgetBundle({ 'metadata/properties.yaml': 'properties: []\n' }, csv);
  const saved = tempFolder(Object.fromEntries(Object.entries(readTree(dir)).map(([name, text]) => [name, save(text)])));
  const [before, after] = [dir, saved].map(readBundle);
  expect(sortedObjects(after)).toEqual(sortedObjects(before));
  expect(after).toMatchObject({ annotations: before.annotations, metadataFiles: before.metadataFiles, warnings: [] });
});

test('a folder that is not a bundle is named, with a bundle nearby if there is one', () => {
  const empty = tempFolder();
  const bundle = widgetBundle();
  expect(() => readBundle(empty)).toThrow(`${empty}: this is not a bundle, as it has no manifests/ folder`);
  expect(() => readBundle(path.join(bundle, 'manifests'))).toThrow(`such as ${bundle}.`);
  expect(() => readBundle(path.join(bundle, 'manifests/crd.yaml'))).toThrow('it is a file');
  expect(() => readBundle(path.join(empty, 'absent'))).toThrow('absent: no such file or folder');
  expect(() => readBundle(tempFolder({ 'manifests/a.yaml': [configMap('a')] }))).toThrow('no ClusterServiceVersion');
});

test('two CSVs are refused, with the name and file of each', () => {
  expect(() => readBundle(widgetBundle({ 'manifests/next.yaml': [widgetCsv('2.0.0')] }))).toThrow(
    /widget\.v2\.0\.0 at .*next\.yaml:1 and .*widget\.v1\.0\.0 at .*widget\.clusterserviceversion\.yaml:1/,
  );
});

test('a manifest that is not YAML is refused with its line', () => {
  expect(() => readBundle(widgetBundle({ 'manifests/a.yaml': 'a: 1\nb: "open\n' }))).toThrow(/a\.yaml:2: /);
});

test('bundles are found at any depth, even without annotations, and other manifests/ folders are not', () => {
  const root = tempFolder({ 'app/manifests/a.yaml': [configMap('a')] });
  for (const name of ['a/1.0', 'a/2.0', '.git/b']) {
    fs.cpSync(widgetBundle(), path.join(root, name), { recursive: true });
  }
  fs.rmSync(path.join(root, 'a/2.0/metadata'), { recursive: true });
  fs.symlinkSync(root, path.join(root, 'loop'));
  expect(findBundles(root)).toEqual([path.join(root, 'a/1.0'), path.join(root, 'a/2.0')]);
  expect([isBundleFolder(root), findBundles('-'), findBundles(path.join(root, 'app/manifests/a.yaml'))]).toEqual([
    false,
    [],
    [],
  ]);
});
