// What the adapter takes for granted of cdk8s. Nothing of the library is loaded here, so cdk8s is unpatched.
import * as path from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Testing, Yaml, YamlOutputType } from 'cdk8s';
import { readTree, tempFolder } from '../../support/files';

const { FILE_PER_APP, FILE_PER_CHART, FILE_PER_RESOURCE, FOLDER_PER_CHART_FILE_PER_RESOURCE } = YamlOutputType;
const PROPS = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };

afterEach(() => jest.restoreAllMocks());

function observed(yamlOutputType = FILE_PER_CHART) {
  const app = new App({ outdir: tempFolder(), yamlOutputType });
  const chart = new Chart(app, 'c');
  const object = new ApiObject(chart, 'o', PROPS);
  const events: string[] = [];
  app.node.addValidation({ validate: () => (events.push('validate'), []) });
  chart.toJson = () => (events.push('chart'), Chart.prototype.toJson.call(chart));
  object.toJson = () => (events.push('object'), PROPS);
  return { app, chart, events };
}

test('cdk8s is the copy under test', () => {
  const { version } = require('cdk8s/package.json');
  const lowest = require('../../../package.json').peerDependencies.cdk8s.slice(1);
  expect(version).toBe(process.env.EXPECTED_CDK8S ?? lowest);
});

test.each([FILE_PER_APP, FILE_PER_CHART, FILE_PER_RESOURCE])(
  'synth validates, asks the chart, validates again and asks the object (output type %d)',
  (type) => {
    const { app, events } = observed(type);
    app.synth();
    expect(events).toEqual(['validate', 'chart', 'validate', 'object']);
  },
);

test('with a folder for each chart, synth does not ask the chart, and synthYaml does', () => {
  const { app, events } = observed(FOLDER_PER_CHART_FILE_PER_RESOURCE);
  app.synth();
  expect(events.splice(0)).toEqual(['validate', 'object']);
  app.synthYaml();
  expect(events).toEqual(['validate', 'chart', 'validate', 'object']);
});

test('Testing.synth asks the chart, which validates the root', () => {
  const { chart, events } = observed();
  Testing.synth(chart);
  expect(events).toEqual(['chart', 'validate', 'object']);
});

test.each([FILE_PER_APP, FILE_PER_CHART, FILE_PER_RESOURCE, FOLDER_PER_CHART_FILE_PER_RESOURCE])(
  'synth writes through Yaml.save alone, under the outdir of that moment (output type %d)',
  (type) => {
    const save = jest.spyOn(Yaml, 'save').mockImplementation(() => {});
    const app = Object.assign(observed(type).app, { outdir: tempFolder() });
    app.synth();
    expect(save.mock.calls).toEqual([[expect.stringMatching(/\.k8s\.yaml$/), [PROPS]]]);
    expect(save.mock.calls[0][0].startsWith(app.outdir + path.sep)).toBe(true);
    expect(readTree(app.outdir)).toEqual({});
  },
);

test('synthYaml returns what Yaml.stringify makes, which joins documents with a line of dashes', () => {
  expect(Yaml.stringify({ a: 1 }, { b: 2 })).toBe('a: 1\n---\nb: 2\n');
  jest.spyOn(Yaml, 'stringify').mockReturnValue('ours');
  expect(observed().app.synthYaml()).toBe('ours');
});

test("three resolvers follow the user's", () => {
  const own = { resolve() {} };
  expect(new App({ resolvers: [own] }).resolvers.map(({ constructor }) => constructor.name)).toEqual([
    'Object',
    'LazyResolver',
    'ImplicitTokenResolver',
    'NumberStringUnionResolver',
  ]);
});

test('an object and its metadata keep their content in these private fields', () => {
  const metadata = { name: 'a', namespace: 'b', labels: { c: 'd' }, annotations: { e: 'f' } };
  const object = new ApiObject(Testing.chart(), 'o', { ...PROPS, metadata });
  const patch = JsonPatch.add('/data', {});
  object.addJsonPatch(patch);
  object.metadata.add('uid', 'g');
  const { props, patches, metadata: held } = object as any;
  expect({ props, patches }).toEqual({ props: { ...PROPS, metadata }, patches: [patch] });
  const { apiObject: _, ...fields } = held;
  expect(fields).toEqual({
    ...metadata,
    finalizers: [],
    ownerReferences: [],
    _additionalAttributes: { ...metadata, uid: 'g' },
  });
});

test('a node lists its validations in _validations, and cdk8s adds none', () => {
  const { app, chart } = observed();
  expect(app.node.findAll().map(({ node }: any) => node._validations?.length ?? 0)).toEqual([1, 0, 0]);
  expect([Chart.isChart(chart), Chart.isChart(app.node.scope)]).toEqual([true, false]);
});
