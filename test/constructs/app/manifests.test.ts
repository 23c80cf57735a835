import { ApiObject, App, Chart, JsonPatch, Lazy, Testing, YamlOutputType } from 'cdk8s';
import { FastApp } from '../../../src/constructs/app/fast-app';
import { addObject } from '../../../src/constructs/app/manifest-object';
import { Manifests } from '../../../src/constructs/app/manifests';
import { installRootHook } from '../../../src/constructs/app/stages';
import { documentsIn, readObjects } from '../../../src/core/yaml/read';
import { readTree, tempFile, tempFolder } from '../../support/files';
import { newChart, only } from '../../support/synth';

const object = (apiVersion: string, kind: string, fields = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'a' },
  ...fields,
});
const CLUSTER_WIDGETS = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Cluster',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

describe('Manifests', () => {
  test('writes what a stock Include would drop, rename or refuse', () => {
    const objects = [
      object('v1', 'ConfigMap', { data: JSON.parse('{"constructor": "a", "__proto__": "b"}') }),
      object('one.example/v1', 'Thing', { spec: { unset: null, empty: {} } }),
      object('two.example/v1', 'Thing', { metadata: { name: 'a', labels: { constructor: 'c' } } }),
      object('two.example/v1', 'Thing', { metadata: { generateName: 'thing-' } }),
    ];
    const chart = newChart();
    new Manifests(chart, 'm', { path: tempFile(objects) });
    expect(documentsIn((chart.node.root as App).synthYaml(), 'out').map((entry) => entry.object)).toEqual(objects);
  });

  test("takes the chart's namespace and labels as defaults, and later changes as overrides", () => {
    const chart = newChart({ namespace: 'ops', labels: { team: 'chart', tier: 'chart' } });
    const metadata = { name: 'a', labels: { team: 'own', size: 'own' } };
    const { apiObjects } = new Manifests(chart, 'm', { path: tempFile([object('v1', 'ConfigMap', { metadata })]) });
    apiObjects[0].metadata.addLabel('size', 'added');
    apiObjects[0].addJsonPatch(JsonPatch.add('/data', { k: 'v' }));
    expect(Testing.synth(chart)).toEqual([
      object('v1', 'ConfigMap', {
        metadata: { name: 'a', namespace: 'ops', labels: { team: 'own', tier: 'chart', size: 'added' } },
        data: { k: 'v' },
      }),
    ]);
  });

  test.each([
    ['a: "open', /^test\/m: .*objects.yaml:1: a quote opens/],
    ['# nothing', /^test\/m: path is .* It holds no objects/],
    ['apiVersion: v1\nkind: ConfigMap', /^test\/m: .*objects.yaml:1: this ConfigMap has no metadata.name/],
  ])('refuses %j with the construct path', (text, message) => {
    expect(() => new Manifests(newChart(), 'm', { path: tempFile(text) })).toThrow(message);
  });

  test('a patch that does not fit names the object', () => {
    const chart = newChart();
    addObject(chart, object('v1', 'ConfigMap')).addJsonPatch(JsonPatch.test('/data', 1));
    expect(() => chart.toJson()).toThrow('test/ConfigMap-a: a JsonPatch does not fit');
  });

  test("lazy values and the app's resolvers apply", () => {
    const app = new App({
      resolvers: [{ resolve: (context) => context.value === 'token' && context.replaceValue('real') }],
    });
    const chart = new Chart(app, 'c');
    addObject(chart, object('v1', 'ConfigMap', { data: { a: 'token', b: Lazy.any({ produce: () => 'token' }) } }));
    expect(chart.toJson()[0].data).toEqual({ a: 'real', b: 'real' });
  });
});

describe('the root hook', () => {
  const written = (app: App) => (app.synth(), readObjects(app.outdir).map((entry) => entry.object));

  test.each<[string, YamlOutputType, (app: App, chart: Chart) => any[]]>([
    ['Chart.toJson', YamlOutputType.FILE_PER_CHART, (_, chart) => chart.toJson()],
    ['Testing.synth', YamlOutputType.FILE_PER_CHART, (_, chart) => Testing.synth(chart)],
    [
      'synthYaml',
      YamlOutputType.FILE_PER_CHART,
      (app) => documentsIn(app.synthYaml(), 'f').map((entry) => entry.object),
    ],
    ['a file per chart', YamlOutputType.FILE_PER_CHART, written],
    ['a folder per chart', YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE, written],
  ])(
    "keeps a chart's namespace off cluster-scoped objects, whoever made them, under %s",
    (_, yamlOutputType, synth) => {
      const app = new App({ outdir: tempFolder(), yamlOutputType });
      const chart = new Chart(app, 'c', { namespace: 'ops' });
      new Manifests(chart, 'm', { path: tempFile([CLUSTER_WIDGETS, object('v1', 'ConfigMap')]) });
      new ApiObject(chart, 'widget', object('example.com/v1', 'Widget'));
      new ApiObject(chart, 'role', object('rbac.authorization.k8s.io/v1', 'ClusterRole'));
      const namespaces = Object.fromEntries(synth(app, chart).map(({ kind, metadata }) => [kind, metadata.namespace]));
      expect(namespaces).toEqual({ ConfigMap: 'ops' });
    },
  );

  test('a change after one synth shows in the next, and in the object itself', () => {
    const chart = newChart({ namespace: 'ops' });
    installRootHook(chart);
    const namespace = new ApiObject(chart, 'n', object('v1', 'Namespace'));
    (chart.node.root as App).synthYaml();
    namespace.metadata.addLabel('a', '1');
    expect(namespace.toJson().metadata).toEqual({ name: 'a', labels: { a: '1' } });
    namespace.metadata.addLabel('a', '2');
    expect(chart.toJson()[0].metadata).toEqual({ name: 'a', labels: { a: '2' } });
  });

  test('what another validation adds or changes is not lost', () => {
    const chart = newChart({ namespace: 'ops' });
    const map = addObject(chart, object('v1', 'ConfigMap'));
    chart.node.addValidation({
      validate() {
        map.metadata.addLabel('late', 'yes');
        if (!chart.node.tryFindChild('late')) new ApiObject(chart, 'late', object('v1', 'Namespace'));
        return [];
      },
    });
    const objects = documentsIn((chart.node.root as App).synthYaml(), 'f').map((entry) => entry.object);
    expect(only(objects, 'ConfigMap').metadata.labels).toEqual({ late: 'yes' });
    expect(only(objects, 'Namespace').metadata).toEqual({ name: 'a' });
  });

  test.each([YamlOutputType.FILE_PER_RESOURCE, YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE])(
    'objects that differ only in namespace are all written, in the same bytes by either app (output type %d)',
    (yamlOutputType) => {
      const objects = ['x', 'y', 'z'].map((namespace) =>
        object('v1', 'ConfigMap', { metadata: { name: 'a', namespace } }),
      );
      const [stock, fast] = [App, FastApp].map((AppClass) => {
        const app = new AppClass({ outdir: tempFolder(), yamlOutputType });
        new Manifests(new Chart(app, 'c'), 'm', { path: tempFile(objects) });
        expect(written(app)).toEqual(objects);
        return readTree(app.outdir);
      });
      expect(fast).toEqual(stock);
    },
  );

  test('a lazy value may read another object', () => {
    const chart = newChart();
    const source = addObject(chart, object('v1', 'ConfigMap', { data: { k: 'v' } }));
    const data = Lazy.any({ produce: () => source.toJson().data });
    new ApiObject(chart, 'copy', object('v1', 'ConfigMap', { metadata: { name: 'copy' }, data }));
    expect(only(chart.toJson(), 'ConfigMap', 'copy').data).toEqual({ k: 'v' });
  });

  test('each object is rendered once in an app synth, however many charts there are', () => {
    const app = new App({ outdir: tempFolder() });
    const produce = jest.fn(() => object('v1', 'ConfigMap'));
    addObject(new Chart(app, 'first'), object('v1', 'ConfigMap'), { produce });
    for (const id of ['b', 'c', 'd']) new Chart(app, id);
    app.synth();
    expect(produce).toHaveBeenCalledTimes(1);
  });
});
