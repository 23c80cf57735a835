import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { App, Chart, JsonPatch, Testing } from 'cdk8s';
import { Checks, FastApp, ImagePolicy, Manifests } from '../../../src';
import { documentsIn } from '../../../src/core/yaml/read';
import { readFileOnce } from '../../../src/core/yaml/read-once';
import { toYaml } from '../../../src/core/yaml/write';

const IMAGE = 'quay.io/corp/widget:1.0';
const SCHEMA = '/spec/versions/0/schema/openAPIV3Schema';
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'shared-schemas-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function crdFile(name, extra = {}) {
  const properties = {
    image: { type: 'string', default: IMAGE },
    sidecar: {
      type: 'object',
      'x-kubernetes-preserve-unknown-fields': true,
      default: { image: IMAGE, images: [IMAGE, IMAGE] },
    },
  };
  const openAPIV3Schema = { type: 'object', properties, ...extra };
  const spec = {
    group: 'example.com',
    names: { kind: 'Widget', plural: 'widgets' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
  };
  const type = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
  const file = path.join(folder, name);
  fs.writeFileSync(file, toYaml({ ...type, metadata: { name: 'widgets.example.com' }, spec }));
  return file;
}

function cluster(app, name, file) {
  const chart = new Chart(app, name);
  Checks.of(chart).markCluster();
  return { chart, crd: new Manifests(chart, 'crd', { path: file }).apiObjects[0] };
}

const schemaOf = (crd) => crd.spec.versions[0].schema.openAPIV3Schema;
const schemasOf = (app) => documentsIn(app.synthYaml(), 'output').map(({ object }) => schemaOf(object));
const imagesIn = (schema) => JSON.stringify(schema).match(/[\w./]+widget:1\.0/g);

describe.each([
  ['App', App],
  ['FastApp', FastApp],
])('clusters of one %s that read the same CRD', (_, AppClass) => {
  test('each keep their own patch and policy', () => {
    const app = new AppClass();
    const file = crdFile('crd.yaml');
    const [, east, patched, west] = ['first', 'east', 'patched', 'west', 'last'].map((id) => cluster(app, id, file));
    new ImagePolicy(east.chart, 'images', { mirrors: { 'quay.io': 'east.example' } });
    new ImagePolicy(west.chart, 'images', { mirrors: { 'quay.io': 'west.example' } });
    patched.crd.addJsonPatch(JsonPatch.add(`${SCHEMA}/properties/image/description`, 'Patched.'));

    const schemas = schemasOf(app);
    const hosts = ['quay.io', 'east.example', 'quay.io', 'west.example', 'quay.io'];
    expect(schemas.map(imagesIn)).toEqual(hosts.map((host) => Array(4).fill(`${host}/corp/widget:1.0`)));
    expect(schemas.map(({ properties }) => 'description' in properties.image)).toEqual([
      false,
      false,
      true,
      false,
      false,
    ]);
    expect(schemasOf(app)).toEqual(schemas);
  });

  test('each keep what a validation changes in its JSON', () => {
    const app = new AppClass();
    const [, edited] = ['first', 'edited', 'last'].map((id) => cluster(app, id, crdFile('crd.yaml')));
    const validate = () => {
      schemaOf(edited.crd.toJson()).description = 'Edited.';
      return [];
    };
    edited.chart.node.addValidation({ validate });
    expect(schemasOf(app).map(({ description }) => description)).toEqual([undefined, 'Edited.', undefined]);
  });

  test('each hear of its faults, at their own file', () => {
    const app = new AppClass();
    for (const id of ['east', 'west']) {
      const { chart } = cluster(app, id, crdFile(`${id}.yaml`, { uniqueItems: true, colour: 'red' }));
      Checks.of(chart).target({ kubernetes: '1.34' });
    }
    for (const id of ['east', 'west']) {
      for (const field of ['uniqueItems', 'colour']) {
        expect(() => app.synthYaml()).toThrow(new RegExp(`${id}/crd.*${id}\\.yaml:\\d+.*${field}`));
      }
    }
  });
});

test('the JSON that a test gets is its own to change', () => {
  const synthesised = () => schemaOf(Testing.synth(cluster(new App(), 'only', crdFile('crd.yaml')).chart)[0]);
  synthesised().properties.image.default = 'changed';
  expect(synthesised().properties.image.default).toBe(IMAGE);
});

test('equal files are parsed once, and a changed one again', () => {
  const read = (name, description) => schemaOf(readFileOnce(crdFile(name, { description }))[0].object);
  expect(read('one.yaml', 'old')).toBe(read('other.yaml', 'old'));
  expect(read('one.yaml', 'new').description).toBe('new');
});
