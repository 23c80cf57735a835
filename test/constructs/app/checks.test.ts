import { ApiObject, App, Chart, JsonPatch, Testing } from 'cdk8s';
import { Construct } from 'constructs';
import {
  Bundle,
  Checks,
  DevicePlugin,
  Manifests,
  NodeTarget,
  Operator,
  OperatorDefinition,
  OperatorGroup,
} from '../../../src';
import { csv, deployment, plugin } from '../../core/check/objects';
import { widget, widgetCrd } from '../../core/check/schema-cases';
import { cli } from '../../support/cli';
import { readTree, tempFile, tempFolder } from '../../support/files';
import { captureWarnings, newChart, only } from '../../support/synth';

const warnings = captureWarnings();
const badToleration = { tolerations: [{ key: 'a', effect: 'Never' }] };
const WAIVER = 'waive.cdk8s-operator-kit/toleration';

function raw(scope: Construct, id: string, object: any) {
  return new ApiObject(scope, id, object);
}

describe('at synth', () => {
  test('raw and included objects are checked, and all errors come together with their places', () => {
    const chart = newChart();
    new Manifests(chart, 'files', { path: tempFile([widgetCrd({ type: 'object' }), widget({ size: 1 })]) });
    raw(chart, 'app', deployment(badToleration));
    expect(() => Testing.synth(chart)).toThrow(
      /\[toleration\] test\/app: .* is "Never"[^]*\[unknown-field\] test\/files\/Widget-default-w \(.*objects.yaml:\d+\)/,
    );
  });

  test('the checks see the final JSON, patches included', () => {
    const chart = newChart();
    Checks.of(chart);
    const object = raw(chart, 'app', deployment());
    expect(Testing.synth(chart)).toHaveLength(1);
    object.addJsonPatch(JsonPatch.replace('/spec/template/metadata/labels/app', 'b'));
    expect(() => Testing.synth(chart)).toThrow('[selector-mismatch]');
  });

  test('a warning is printed once, and does not fail the synth', () => {
    const chart = newChart();
    Checks.of(chart);
    for (const name of ['a', 'b']) raw(chart, name, plugin(name));
    Testing.synth(chart);
    expect(Testing.synth(chart)).toHaveLength(2);
    expect(warnings).toEqual([expect.stringContaining('warning: [device-plugin-overlap] test/b')]);
  });

  test('a raw plugin is held to the taints of a NodeTarget in its own cluster, and in no other', () => {
    const app = new App();
    const [a, b] = ['a', 'b'].map((id) => new Chart(app, id));
    const nodes = new NodeTarget({ labels: { pool: 'accel' }, taints: ['accelerator:NoSchedule'] });
    new DevicePlugin(a, 'gpu', { image: 'quay.io/corp/gpu-plugin:1', namespace: 'ops', nodes });
    raw(b, 'fpga', plugin('fpga', { nodeSelector: nodes.nodeSelector }));
    expect(() => app.synthYaml()).toThrow('[device-plugin-taints] b/fpga');
    Checks.of(b).markCluster();
    expect(app.synthYaml()).toContain('fpga-plugin');
  });

  test('OperatorGroup.fromExisting answers the warning about a missing group', () => {
    const chart = newChart();
    raw(chart, 'csv', csv());
    OperatorGroup.fromExisting(chart, 'group', { namespace: 'ops' });
    Testing.synth(chart);
    expect(warnings).toEqual([]);
  });

  test('a custom resource outside what its Operator watches warns', () => {
    const chart = newChart();
    const crds = [tempFile([widgetCrd({ type: 'object' })])];
    const definition = new OperatorDefinition({ name: 'op', version: '1.0.0', image: 'quay.io/corp/op', crds });
    new Operator(chart, 'op', { definition, namespace: 'ops' });
    for (const namespace of ['ops', 'x']) raw(chart, `in-${namespace}`, widget({}, { namespace }));
    Testing.synth(chart);
    expect(warnings).toEqual([expect.stringContaining('[unwatched-resource] test/in-x')]);
  });
});

describe('markCluster', () => {
  test('an app is one cluster until its scopes are marked', () => {
    const app = new App();
    const charts = ['eu', 'us'].map((id) => new Chart(app, id));
    for (const chart of charts) raw(chart, 'app', deployment());
    Checks.of(app);
    expect(() => app.synthYaml()).toThrow(/\[duplicate-object\] us\/app.*eu\/app.*markCluster/);
    for (const chart of charts) Checks.of(chart).markCluster();
    expect(charts.map((chart) => Testing.synth(chart))).toEqual([[deployment()], [deployment()]]);
  });

  test('a scope marked after it was filled gets its own copy of a shared CRD', () => {
    const app = new App();
    const crds = [tempFile([widgetCrd({ type: 'object' })])];
    const definition = new OperatorDefinition({ name: 'op', version: '1.0.0', image: 'quay.io/corp/op', crds });
    const charts = ['eu', 'us'].map((id) => new Chart(app, id));
    for (const chart of charts) new Operator(chart, 'op', { definition, namespace: 'ops' });
    for (const chart of charts) Checks.of(chart).markCluster();
    expect(charts.map((chart) => only(Testing.synth(chart), 'CustomResourceDefinition').spec.group)).toEqual([
      'example.com',
      'example.com',
    ]);
  });
});

describe('waive', () => {
  test('a waiver holds below its construct only, and for its rule only', () => {
    const chart = newChart();
    const legacy = new Construct(chart, 'legacy');
    Checks.of(legacy).waive('toleration', 'a webhook rewrites it');
    raw(legacy, 'a', deployment({ ...badToleration, nodeSelector: { a: '-' } }));
    raw(chart, 'b', deployment(badToleration, { name: 'b' }));
    expect(
      chart.node.root.node
        .validate()
        .join()
        .match(/\[[a-z-]+\] [^:]+/g),
    ).toEqual(['[toleration] test/b', '[label-syntax] test/legacy/a']);
  });

  test.each(['toleration', '*'])(
    'a waiver of %s annotates only the object that it silences, and check honours that',
    async (ruleId) => {
      const outdir = tempFolder();
      const app = new App({ outdir });
      const chart = new Chart(app, 'test');
      Checks.of(app).waive(ruleId, 'a webhook rewrites it');
      raw(chart, 'a', deployment(badToleration, { annotations: { own: 'kept' } }));
      raw(chart, 'b', deployment({}, { name: 'b' }));
      app.synth();
      expect(Testing.synth(chart).map(({ metadata }) => metadata.annotations)).toEqual([
        { own: 'kept', [WAIVER]: 'a webhook rewrites it' },
        undefined,
      ]);
      expect(await cli('check', outdir)).toMatchObject({
        code: 0,
        stdout: 'Checked 2 objects: 0 errors, 0 warnings, 1 waived.\n',
      });
    },
  );

  test.each(['a', 'b'])('a fault between two objects is waived on either: %s', (waived) => {
    const chart = newChart();
    for (const name of ['a', 'b']) raw(chart, name, plugin(name));
    Checks.of(chart.node.findChild(waived)).waive('device-plugin-overlap', 'they serve other devices');
    const annotated = Testing.synth(chart).filter(({ metadata }) => metadata.annotations);
    expect([annotated.map(({ metadata }) => metadata.name), warnings]).toEqual([[waived], []]);
  });

  test('an annotation in an included file is a waiver at synth too', () => {
    const chart = newChart();
    new Manifests(chart, 'files', {
      path: tempFile([deployment(badToleration, { annotations: { [WAIVER]: 'known' } })]),
    });
    expect(Testing.synth(chart)).toHaveLength(1);
  });

  test("a waiver above a bundle silences the bundle's finding, and annotates no file", () => {
    const app = new App();
    const definition = new OperatorDefinition({ name: 'op', version: '1.0.0', image: 'quay.io/corp/op' });
    const [loud, quiet] = [new Bundle(new App(), 'bundle', { definition }), new Bundle(app, 'bundle', { definition })];
    const folders = [tempFolder(), tempFolder()];
    loud.write(folders[0]);
    const [, ruleId] = /\[([\w-]+)\]/.exec(warnings.splice(0)[0])!;
    Checks.of(app).waive(ruleId, 'any release will do');
    quiet.write(folders[1]);
    expect(warnings.join()).not.toContain(ruleId);
    expect(readTree(folders[1])).toEqual(readTree(folders[0]));
  });

  test('an unknown rule is refused with the nearest one', () => {
    expect(() => Checks.of(newChart()).waive('tolerations', 'why')).toThrow(
      'test: Checks.waive: ruleId is "tolerations". The nearest rule is "toleration".',
    );
  });

  test.each([' ', undefined])('the reason %j is refused', (reason) => {
    expect(() => Checks.of(newChart()).waive('toleration', reason!)).toThrow(/reason is .* Say why/);
  });

  test('Checks.of refuses what is not a construct', () => {
    expect(() => Checks.of(undefined!)).toThrow('not a construct');
  });
});
