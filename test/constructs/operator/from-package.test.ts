import * as fs from 'node:fs';
import { JsonPatch, Testing } from 'cdk8s';
import { Checks, CustomResource, OperatorDefinition, PackagedOperator } from '../../../src';
import { widgetBundleFiles, widgetCsv } from '../../support/bundles';
import { archiveOf, configMap, inProject, millChart, useHelm, workload } from '../../support/import-fixtures';
import { captureWarnings, newChart, only } from '../../support/synth';

useHelm();
const warnings = captureWarnings();

const BUNDLES = { '1.0.0': widgetBundleFiles(), '1.1.0': widgetBundleFiles(widgetCsv('1.1.0')) };

function installPackage(name: string, props: any, kubernetes?: string) {
  const chart = newChart();
  if (kubernetes) Checks.of(chart).target({ kubernetes });
  new PackagedOperator(chart, 'op', name, props);
  return Testing.synth(chart);
}

const imageIn = (objects: any[]) => only(objects, 'Deployment').spec.template.spec.containers[0].image;

test('a bundle is bumped by one prop, with no warning', () => {
  inProject('widget', 'bundle', BUNDLES, () => {
    expect(OperatorDefinition.fromPackage('widget', '1.1.0')).toMatchObject({ name: 'widget', version: '1.1.0' });
    for (const version of Object.keys(BUNDLES)) {
      expect(imageIn(installPackage('widget', { version }))).toBe(`quay.example/corp/widget:${version}`);
    }
  });
  expect(warnings).toEqual([]);
});

test.each([
  [{ version: '2.0.0' }, 'test/op: widget 2.0.0 is not fetched. Run'],
  [undefined, 'test/op: version is missing'],
  [{ version: '1.0.0', namespce: 'a' }, 'test/op: there is no prop namespce. Did you mean namespace?'],
  [{ version: '1.0.0', values: {} }, 'test/op: values is {}. That is for a Helm chart, and widget is a bundle.'],
])('the props %j are refused at the construct', (props, message) => {
  inProject('widget', 'bundle', BUNDLES, () => expect(() => installPackage('widget', props)).toThrow(message));
});

test('manifests take the name and version of their package, and the real operator is found', () => {
  const names = ['vault-sync-cert-controller', 'vault-sync', 'vault-sync-webhook'];
  const manifests = names.map((name) => workload('Deployment', name, `quay.example/${name}:main`));
  inProject('secrets', 'manifests', { 'v2.1.0': { 'manifests.yaml': manifests } }, () => {
    const read = (options = {}) => OperatorDefinition.fromPackage('secrets', '2.1.0', options);
    expect(read()).toMatchObject({ name: 'secrets', version: '2.1.0', deploymentName: 'vault-sync' });
    expect(read({ containerName: 'main' }).deploymentName).toBe('vault-sync');
    expect(read({ deploymentName: names[2] }).image).toBe('quay.example/vault-sync-webhook:main');
  });
});

test('a chart takes values, and is rendered only for the namespace and target of its install', () => {
  const chart = millChart({
    'Chart.yaml': [{ apiVersion: 'v2', name: 'mill', version: '0.3.0', kubeVersion: '<1.31.0' }],
    'templates/facts.yaml': [configMap('facts', { text: '{{ .Values.word }} {{ .Release.Namespace }}' })],
  });
  inProject('mill', 'chart', { '0.3.0': { 'mill-0.3.0.tgz': fs.readFileSync(archiveOf(chart)) } }, () => {
    const props = { version: '0.3.0', namespace: 'ops', releaseName: 'east', values: { word: 'in' } };
    const objects = installPackage('mill', props, '1.30');
    expect(only(objects, 'ConfigMap').data.text).toBe('in ops');
    expect(only(objects, 'Deployment').metadata).toEqual({ name: 'east', namespace: 'ops' });
  });
});

describe('CustomResource', () => {
  const TYPE = { apiVersion: 'corp.example/v1', kind: 'Widget' };

  test('writes what a stock ApiObject drops or refuses, and takes patches and metadata', () => {
    const chart = newChart({ namespace: 'ops' });
    const fields = { spec: { empty: {}, nothing: null, constructor: 'x', list: [] }, data: 0 };
    const widget = new CustomResource(chart, 'blue', TYPE, { metadata: { labels: { a: 'b' } }, ...fields });
    widget.addJsonPatch(JsonPatch.add('/more', 1));
    widget.metadata.addLabel('c', 'd');
    const metadata = { name: 'blue', namespace: 'ops', labels: { a: 'b', c: 'd' } };
    expect(widget.name).toBe('blue');
    expect(Testing.synth(chart)).toEqual([{ ...TYPE, metadata, ...fields, more: 1 }]);
  });

  test("a cluster-scoped kind does not take the chart's namespace, even without its CRD", () => {
    const chart = newChart({ namespace: 'ops' });
    new CustomResource(chart, 'blue', { ...TYPE, clusterScoped: true });
    expect(Testing.synth(chart)).toEqual([{ ...TYPE, metadata: { name: 'blue' } }]);
  });

  test('a sample of another version is refused', () => {
    expect(() => new CustomResource(newChart(), 'blue', TYPE, { apiVersion: 'corp.example/v2' })).toThrow(
      'test/blue: apiVersion is "corp.example/v2". This class writes "corp.example/v1".',
    );
  });
});
