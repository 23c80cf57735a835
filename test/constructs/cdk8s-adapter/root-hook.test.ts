import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Lazy, Testing, Yaml, YamlOutputType } from 'cdk8s';
import * as fc from 'fast-check';
import { Checks, FastApp, ImagePolicy } from '../../../src';
import { documentsIn } from '../../../src/core/yaml/read';
import { deployment } from '../../core/check/objects';
import { readTree, tempFolder } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();
const APPS = [
  ['App', App],
  ['FastApp', FastApp],
] as [string, typeof App][];
const mirrors = { 'q.example': 'm.example' };

const parse = (text: string) => documentsIn(text, 'out').map(({ object }) => object);
const addPod = (chart: Chart, name: string, image: any = 'q.example/a:1', Class = ApiObject) =>
  new Class(chart, name, {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${chart.node.id}-${name}` },
    spec: { containers: [{ name: 'c', image, args: ['token'] }] },
  });

/** A chart that runs `before` ahead of cdk8s's `toJson`, and `after` on its result. */
function chartWith(app: App, id: string, before: (chart: Chart) => unknown, after = (json: any[], _: Chart) => json) {
  return new (class extends Chart {
    toJson() {
      before(this);
      return after(super.toJson(), this);
    }
  })(app, id);
}

describe('random apps', () => {
  class Annotated extends ApiObject {
    toJson() {
      const json = super.toJson();
      return {
        ...json,
        metadata: { ...json.metadata, annotations: { labels: JSON.stringify(json.metadata.labels ?? 0) } },
      };
    }
  }
  const label = (chart: Chart, value: string) => chart.apiObjects.forEach((one) => one.metadata.addLabel('by', value));
  const chartsOf = (chart: Chart) => chart.node.root.node.children.filter(Chart.isChart);
  const BEFORE: Record<string, (chart: Chart, state: any) => unknown> = {
    label: (chart) => label(chart, 'self'),
    labelAll: (chart) => chartsOf(chart).forEach((other) => label(other, chart.node.id)),
    patch: (chart) =>
      chart.apiObjects.forEach((one) => one.addJsonPatch(JsonPatch.add('/spec/containers/0/args/-', 'more'))),
    add: (chart, state) => addPod(chart, `late${state.count++}`),
    addToLast: (chart, state) => addPod(chartsOf(chart).at(-1)!, `gift${state.count++}`),
    remove: (chart) => chart.node.tryRemoveChild('o0'),
    moveTag: (_, state) => state.tag++,
    peek: (chart) => chart.apiObjects.forEach((one) => (one.toJson().spec.spoilt = true)),
    sideFile: (chart, state) => {
      const file = path.join(App.of(chart).outdir, 'side.k8s.yaml');
      for (const count of [0, state.tag]) Yaml.save(file, [{ apiVersion: 'v1', kind: 'Side', count }]);
      label(chart, String(fs.readFileSync(file).length));
    },
  };
  const AFTER: Record<string, (json: any[], chart: Chart) => any[]> = {
    keep: (json) => json,
    reverse: (json) => json.reverse(),
    copy: (json) => json.map((one) => ({ ...one, copied: true })),
    edit: (json) => (json.forEach((one) => one.spec.containers[0].args.push('edited')), json),
    again: (json, chart) => (json.forEach((one) => delete one.spec), Chart.prototype.toJson.call(chart)),
  };
  const shapes = fc.record({
    charts: fc.array(
      fc.record({
        override: fc.option(
          fc.tuple(fc.subarray(Object.keys(BEFORE), { maxLength: 3 }), fc.constantFrom(...Object.keys(AFTER))),
          { freq: 3 },
        ),
        objects: fc.array(fc.subarray(['lazy', 'patch', 'override']), { maxLength: 3 }),
      }),
      { minLength: 1, maxLength: 3 },
    ),
    yamlOutputType: fc.constantFrom(0, 1, 2, 3),
    resolves: fc.boolean(),
    way: fc.constantFrom('synth', 'resave', 'twice', 'synthYaml', 'Testing'),
  });

  function outcome(Base: typeof App, { charts, yamlOutputType, resolves, way }: any, addLibrary = (_: App) => {}) {
    class Own extends Base {
      synth(stage?: string) {
        super.synth();
        if (way === 'twice') {
          label(made[0], 'second');
          super.synth();
        }
        if (way !== 'resave') return;
        for (const [name, text] of Object.entries(readTree(this.outdir))) {
          Yaml.save(
            path.join(this.outdir, name),
            parse(text).map((one) => ({ ...one, stage })),
          );
        }
      }
    }
    const resolver = { resolve: (context: any) => context.value === 'token' && context.replaceValue('real') };
    const app = new Own({ outdir: tempFolder(), yamlOutputType, resolvers: resolves ? [resolver] : [] });
    addLibrary(app);
    const state = { count: 0, tag: 1 };
    const made: Chart[] = charts.map(({ override, objects }: any, index: number) => {
      const before = (chart: Chart) => override[0].forEach((name: string) => BEFORE[name](chart, state));
      const chart = override ? chartWith(app, `c${index}`, before, AFTER[override[1]]) : new Chart(app, `c${index}`);
      objects.forEach((traits: string[], at: number) => {
        const image = traits.includes('lazy') ? Lazy.any({ produce: () => `q.example/a:${state.tag}` }) : undefined;
        const pod = addPod(chart, `o${at}`, image, traits.includes('override') ? Annotated : ApiObject);
        if (traits.includes('patch')) pod.addJsonPatch(JsonPatch.replace('/spec/containers/0/image', 'q.example/b:1'));
      });
      return chart;
    });
    if (way === 'Testing') return JSON.stringify(made.map((chart) => Testing.synth(chart)));
    if (way === 'synthYaml') return JSON.stringify(parse(app.synthYaml()));
    app.synth('prod');
    return JSON.stringify(Object.entries(readTree(app.outdir)).map(([name, text]) => [name, parse(text)]));
  }

  test('give the same objects with the library as without, and a policy reaches every image', () => {
    const addPolicy = (app: App) => void new ImagePolicy(app, 'images', { mirrors, allowUnusedRules: true });
    fc.assert(
      fc.property(shapes, (shape) => {
        const stock = outcome(App, shape);
        expect(outcome(FastApp, shape)).toBe(stock);
        for (const [, Base] of APPS) {
          expect(outcome(Base, shape, (app) => void Checks.of(app))).toBe(stock);
          expect(outcome(Base, shape, addPolicy)).toBe(stock.replaceAll('q.example', 'm.example'));
        }
      }),
      { seed: 12, numRuns: 250 },
    );
  });
});

describe.each(APPS)('under %s', (_name, Base) => {
  const newApp = (props = {}) => {
    const app = new Base({ outdir: tempFolder(), ...props });
    Checks.of(app);
    return app;
  };
  const selecting = (app: string) => JsonPatch.replace('/spec/template/metadata/labels/app', app);

  test('what a later chart mends or adds in toJson is no error', () => {
    const app = newApp();
    new ImagePolicy(app, 'images', { mirrors, ignore: ['quay.io/corp/app'] });
    new Chart(app, 'first');
    const chart = chartWith(app, 'second', () => {
      object.addJsonPatch(selecting(deployment().spec.selector.matchLabels.app));
      addPod(chart, 'late');
    });
    const object = new ApiObject(chart, 'd', deployment());
    object.addJsonPatch(selecting('other'));
    expect(app.synthYaml()).toContain('m.example/a:1');
    expect(warnings).toEqual([]);
  });

  test('what a later chart breaks in toJson is an error, and no file is written', () => {
    const app = newApp();
    addPod(new Chart(app, 'first'), 'a');
    const chart = chartWith(app, 'second', () => object.addJsonPatch(selecting('other')));
    const object = new ApiObject(chart, 'd', deployment());
    expect(() => app.synth()).toThrow(/^Validation failed[^]*\[selector-mismatch\] second\/d/);
    expect(readTree(app.outdir)).toEqual({});
  });

  test('an object that renders only after its chart has run is no error, and a waiver still annotates', () => {
    const app = newApp();
    addPod(new Chart(app, 'first'), 'a');
    let late: any;
    const chart = chartWith(app, 'second', () => (late = { tolerations: [{ key: 'a', effect: 'Never' }] }));
    new ApiObject(chart, 'd', deployment({ tolerations: Lazy.any({ produce: () => late.tolerations }) }));
    Checks.of(chart).waive('toleration', 'known');
    expect(app.synthYaml()).toContain('waive.cdk8s-operator-kit/toleration: known');
  });

  test.each<[string, (app: App, charts: Chart[]) => unknown, boolean]>([
    ['synth', (app) => app.synth(), false],
    ['synth with overrides', (app) => app.synth(), true],
    ['Testing.synth', (_, charts) => Testing.synth(charts[0]), false],
    ['toJson of each object', (app, charts) => [app.synth(), charts[0].apiObjects.map((one) => one.toJson())], false],
  ])('a lazy value that differs on each read is read a few times by %s', (_, synth, overrides) => {
    const app = newApp();
    let calls = 0;
    const charts = Array.from({ length: 10 }, (__, index) =>
      overrides ? chartWith(app, `c${index}`, () => {}) : new Chart(app, `c${index}`),
    );
    for (let at = 0; at < 100; at++) addPod(charts[at % 10], `o${at}`, Lazy.any({ produce: () => `a:${calls++}` }));
    synth(app, charts);
    expect(calls).toBeGreaterThanOrEqual(100);
    expect(calls).toBeLessThanOrEqual(300);
  });

  test("YAML that a lazy value makes is cdk8s's own", () => {
    const app = newApp();
    const produce = () => ({ file: Yaml.stringify({ mode: '0o17' }) });
    new ApiObject(new Chart(app, 'c'), 'o', { apiVersion: 'v1', kind: 'ConfigMap', data: Lazy.any({ produce }) });
    expect(parse(app.synthYaml())[0].data).toEqual(produce());
  });
});

test('a stock App writes a file that many objects share once', () => {
  const app = new App({ outdir: tempFolder(), yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
  const chart = new Chart(app, 'c');
  Checks.of(app);
  for (const namespace of ['x', 'y', 'z']) {
    new ApiObject(chart, namespace, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace } });
  }
  const write = jest.spyOn(require('node:fs'), 'writeFileSync');
  app.synth();
  const texts = write.mock.calls.map(([, text]) => text as string);
  write.mockRestore();
  expect(texts.map((text) => parse(text).length)).toEqual([3]);
});
