import { ApiObject, App, Chart, JsonPatch, Lazy, Size, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import * as fc from 'fast-check';
import { FastApp } from '../../../src/constructs/app/fast-app';
import { parseDocuments } from '../../../src/core/yaml/parse';
import { readTree, tempFolder } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();

type Build = (app: App) => void;

const OUTPUT_TYPES = [
  YamlOutputType.FILE_PER_APP,
  YamlOutputType.FILE_PER_CHART,
  YamlOutputType.FILE_PER_RESOURCE,
  YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE,
];

const configMap = (scope: Construct, id: string, fields = {}) =>
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', ...fields });

// As text, so that the order of keys counts too.
const objectsIn = (text: string) => parseDocuments(text, 'out').map(({ object }) => JSON.stringify(object));

function outcome(AppClass: typeof App, build: Build, props = {}) {
  const outdir = tempFolder();
  const app = new AppClass({ outdir, recordConstructMetadata: true, ...props });
  build(app);
  try {
    app.synth();
  } catch (error: any) {
    return error.message.replace(/(cycle detected).*/, '$1');
  }
  return Object.entries(readTree(outdir)).map(([name, text]) => [name, objectsIn(text)]);
}

function expectSameAsStock(build: Build, props = {}) {
  const stock = outcome(App, build, props);
  expect(outcome(FastApp, build, props)).toEqual(stock);
  return stock;
}

const tree = fc.record({
  nodes: fc.array(
    fc.record({
      kind: fc.constantFrom('chart', 'group', 'object', 'object', 'object'),
      parent: fc.nat(),
      numeric: fc.boolean(),
    }),
    { minLength: 3, maxLength: 22, size: 'max' },
  ),
  dependencies: fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 5 }),
});

function grow(app: App, { nodes, dependencies }: any) {
  const made: Construct[] = [new Chart(app, 'first')];
  nodes.forEach(({ kind, parent, numeric }: any, index: number) => {
    const id = numeric ? String(100 - index) : `n${index}`;
    const scope = kind === 'chart' && parent % 2 ? app : made[parent % made.length];
    made.push(
      kind === 'chart' ? new Chart(scope, id) : kind === 'group' ? new Construct(scope, id) : configMap(scope, id),
    );
  });
  for (const [from, to] of dependencies) {
    const [source, target] = [made[from % made.length], made[to % made.length]];
    if (source !== target) source.node.addDependency(target);
  }
}

test('random trees give the same files, objects and order as a stock App, or the same error', () => {
  let accepted = 0;
  fc.assert(
    fc.property(tree, fc.constantFrom(...OUTPUT_TYPES), (shape, yamlOutputType) => {
      if (Array.isArray(expectSameAsStock((app) => grow(app, shape), { yamlOutputType }))) accepted++;
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(accepted).toBeGreaterThan(300);
});

test('random values render as under a stock App', () => {
  const key = fc.constantFrom('a', 'B', 'value', 'name', '10', '2', 'x.y/z', 'resolve');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, undefined, '', 'text', 'on', '0755', 'two\nlines\n', 0, 1.5, true, false),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { noNullPrototype: true }),
      tie('value').map((inner) => Lazy.any({ produce: () => inner })),
      tie('value').map((inner) => ({ resolve: () => inner })),
      fc.constantFrom(kplus.k8s.Quantity.fromString('1Gi'), kplus.k8s.IntOrString.fromNumber(3)),
    ),
  }));
  fc.assert(
    fc.property(value, value, (spec, data) => {
      expectSameAsStock((app) => configMap(new Chart(app, 'c'), 'o', { spec, data, aaa: 1 }));
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('random metadata renders as under a stock App', () => {
  const text = fc.constantFrom('a', '', undefined, Lazy.any({ produce: () => 'late' }));
  const map = fc.dictionary(fc.constantFrom('z', 'a', '1', 'constructor'), text, { noNullPrototype: true });
  const fields = { name: text, namespace: text, labels: map, annotations: map, generateName: text };
  const metadata = fc.record({ ...fields, finalizers: fc.array(text, { maxLength: 1 }) }, { requiredKeys: [] });
  fc.assert(
    fc.property(metadata, (given) => {
      const build: Build = (app) => configMap(new Chart(app, 'c'), 'o', { metadata: { ...given } });
      expectSameAsStock(build, { recordConstructMetadata: false });
    }),
    { seed: 3, numRuns: 400 },
  );
});

test('cdk8s-plus objects, patches and chart defaults come out as under a stock App', () => {
  const files = expectSameAsStock((app) => {
    const chart = new Chart(app, 'c', { namespace: 'ops', labels: { team: 'a' } });
    const containers = [{ image: 'web:1', portNumber: 80, resources: { memory: { limit: Size.gibibytes(1) } } }];
    const web = new kplus.Deployment(chart, 'web', { containers });
    web.exposeViaService();
    ApiObject.of(web).addJsonPatch(JsonPatch.replace('/spec/replicas', 7));
    configMap(chart, 'patched').addJsonPatch(JsonPatch.add('/data', { z: '1', a: '2' }));
  });
  expect(files[0][1].join()).toContain('"replicas":7');
});

test("the user's resolvers see every value", () => {
  const resolvers = [
    { resolve: (context: any) => context.value === 'token' && context.replaceValue(context.key.join('.')) },
  ];
  const files = expectSameAsStock((app) => configMap(new Chart(app, 'c'), 'o', { data: { a: 'token' } }), {
    resolvers,
  });
  expect(files[0][1][0]).toContain('"a":"data.a"');
});

test('a failed validation, and a value that cannot be written, give the same errors', () => {
  expect(expectSameAsStock((app) => new Chart(app, 'c').node.addValidation({ validate: () => ['bad'] }))).toContain(
    '[c] bad',
  );
  expect(expectSameAsStock((app) => configMap(new Chart(app, 'c'), 'o', { data: new Date(0) }))).toContain("'Date'");
});

test.each(OUTPUT_TYPES)(
  'a chart that overrides toJson is honoured as by a stock App (output type %d)',
  (yamlOutputType) => {
    class Reversed extends Chart {
      toJson() {
        return super.toJson().reverse().slice(1);
      }
    }
    const build: Build = (app) => {
      const chart = new Reversed(app, 'c');
      for (const id of ['a', 'b', 'c']) configMap(chart, id);
    };
    expectSameAsStock(build, { yamlOutputType, outputFileExtension: '.yml' });
  },
);

test('objects that share a file name overwrite each other as under a stock App, with a warning', () => {
  const build: Build = (app) => {
    for (const namespace of ['x', 'y']) {
      configMap(new Chart(app, namespace), 'o', { metadata: { name: 'a', namespace } });
    }
  };
  expectSameAsStock(build, { yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
  expect(warnings).toEqual([expect.stringContaining('ConfigMap.a.k8s.yaml: objects of one kind and name')]);
});

test('synthYaml gives the same stream', () => {
  const [stock, fast] = [new App(), new FastApp()].map((app) => {
    configMap(new Chart(app, 'a'), 'o').addDependency(configMap(new Chart(app, 'b'), 'o'));
    return objectsIn(app.synthYaml());
  });
  expect(fast).toEqual(stock);
  expect(fast).toHaveLength(2);
});

test('a long chain of groups comes out in the order of its dependencies', () => {
  const app = new FastApp();
  const chart = new Chart(app, 'c');
  const groups = Array.from({ length: 3000 }, (_, index) => new Construct(chart, `g${index}`));
  groups.forEach((group, index) => {
    for (const id of ['a', 'b']) configMap(group, id, { metadata: { name: `${id}${index}` } });
    if (index > 0) groups[index - 1].node.addDependency(group);
  });
  const names = parseDocuments(app.synthYaml(), 'out').map(({ object }) => object.metadata.name);
  expect([...names.slice(0, 3), names.at(-1)]).toEqual(['a2999', 'b2999', 'a2998', 'b0']);
});

test('nothing is written when a later chart fails, and cdk8s is left as it was', () => {
  const stock = ApiObject.prototype.toJson;
  const outdir = tempFolder();
  const app = new FastApp({ outdir });
  configMap(new Chart(app, 'good'), 'o');
  configMap(new Chart(app, 'bad'), 'o', { data: new Date(0) });
  expect(() => app.synth()).toThrow('bad/o');
  expect(readTree(outdir)).toEqual({});
  expect(ApiObject.prototype.toJson).toBe(stock);
});
