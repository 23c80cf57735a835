import * as path from 'node:path';
import { Lazy, Testing } from 'cdk8s';
import { Checks, Operator, OperatorDefinition } from '../../../src';
import { toYaml } from '../../../src/core/yaml/write';
import { widgetCrd } from '../../support/bundles';
import { tempFile, tempFolder, tool } from '../../support/files';
import { archiveOf, configMap, hook, millChart, useHelm, workload } from '../../support/import-fixtures';
import { captureWarnings, newChart, only } from '../../support/synth';
import { install } from './fixtures';

useHelm();
const warnings = captureWarnings();
const { fromHelm } = OperatorDefinition;

const FACTS = `apiVersion: v1
kind: ConfigMap
metadata: { name: facts }
data:
  place: "in {{ .Release.Namespace }}"
  kubernetes: "{{ .Capabilities.KubeVersion.Version }}"
  values: {{ toJson .Values | quote }}
`;
const factsChart = () => millChart({ 'templates/facts.yaml': FACTS, 'crds/widget.yaml': [widgetCrd()] });
const factsIn = (objects: any[]) => only(objects, 'ConfigMap', 'facts').data;

test("the name and version are the chart's, and a folder and its archive give the same objects", () => {
  const chart = factsChart();
  const definition = fromHelm(chart);
  expect(definition).toMatchObject({ name: 'mill', version: '0.3.0', deploymentName: 'mill' });
  const objects = install(definition);
  expect(objects.map(({ kind }) => kind)).toEqual(['Namespace', 'CustomResourceDefinition', 'ConfigMap', 'Deployment']);
  expect(factsIn(objects)).toMatchObject({ place: 'in mill-system', kubernetes: 'v1.34.0' });
  expect(install(fromHelm(archiveOf(chart)))).toEqual(objects);
  expect(warnings).toEqual([]);
});

test('Helm 3 gives the same objects as Helm 4', () => {
  const chart = factsChart();
  const objects = install(fromHelm(chart, { kubeVersion: '1.30' }));
  process.env.PATH = path.dirname(tool('../helm-3/bin/helm'));
  expect(install(fromHelm(chart, { kubeVersion: '1.30' }))).toEqual(objects);
});

test("an install renders for its own namespace and target, and keeps the definition's changes", () => {
  const definition = fromHelm(factsChart(), { namespace: 'first', releaseName: 'east' }).withChanges({ replicas: 3 });
  expect(factsIn(install(definition)).place).toBe('in first');
  const chart = newChart({ namespace: 'ops' });
  Checks.of(chart).target({ kubernetes: '1.31' });
  new Operator(chart, 'mill', { definition });
  const objects = Testing.synth(chart);
  expect(factsIn(objects)).toMatchObject({ place: 'in ops', kubernetes: 'v1.31.0' });
  expect(only(objects, 'Deployment', 'east')).toMatchObject({ metadata: { namespace: 'ops' }, spec: { replicas: 3 } });
});

test('a target that comes after the install is an error only where the chart depends on it', () => {
  const synth = (definition: OperatorDefinition) => {
    const chart = newChart();
    new Operator(chart, 'mill', { definition });
    Checks.of(chart).target({ kubernetes: '1.31' });
    return Testing.synth(chart);
  };
  expect(() => synth(fromHelm(factsChart()))).toThrow('test/mill: its chart was rendered before the target was set');
  expect(factsIn(synth(fromHelm(factsChart(), { kubeVersion: '1.29.3' }))).kubernetes).toBe('v1.29.3');
  expect(synth(fromHelm(millChart()))).toHaveLength(2);
});

test("a chart that fixes its operator's namespace is rendered for that one", () => {
  const operator = workload('DaemonSet', 'agent', undefined, { namespace: 'kube-system' });
  const objects = install(
    fromHelm(millChart({ 'templates/operator.yaml': [operator], 'templates/facts.yaml': FACTS })),
  );
  expect(factsIn(objects).place).toBe('in kube-system');
});

test('values reach the chart as they are', () => {
  const values = { 'a.b': 'x,y={{ z }}', on: 'no', tag: '1.10', lines: 'a\n---\nb\u2028', list: [1, { n: false }] };
  expect(JSON.parse(factsIn(install(fromHelm(factsChart(), { values }))).values)).toEqual(values);
  const lazy = { values: { a: { b: Lazy.any({ produce: () => 1 }) } } };
  expect(() => fromHelm(factsChart(), lazy)).toThrow('OperatorDefinition.fromHelm: values.a.b is');
});

test('a value that is nearly one of the chart and changes nothing gets a warning', () => {
  const chart = millChart({
    'values.yaml': 'driver: {enabled: true, label: a, env: {}}\ntoolkit: {}',
    'templates/a.yaml': FACTS.replace('toJson .Values', '.Values.driver.labels'),
  });
  const driver = { enable: false, labels: 'read by a template', env: { ANY: 1 }, nodeSelector: {} };
  install(fromHelm(chart, { values: { Toolkit: {}, driver } }));
  expect(warnings).toEqual([
    expect.stringContaining('values.Toolkit changes nothing in the chart mill. Did you mean toolkit?'),
    expect.stringContaining('values.driver.enable changes nothing in the chart mill. Did you mean enabled?'),
  ]);
});

test('hooks for deletions, rollbacks and tests are left out, and the others stay', () => {
  const events = ['pre-delete', 'post-rollback,test', 'pre-upgrade,post-delete', 'post-install'];
  const hooks = events.map((event, index) => configMap(`hook-${index}`, {}, hook(event)));
  const names = install(fromHelm(millChart({ 'templates/hooks.yaml': hooks }))).map(({ metadata }) => metadata.name);
  expect(names.filter((name) => name.startsWith('hook'))).toEqual(['hook-2', 'hook-3']);
});

test("an image with no tag keeps the operator's tag, which is not the chart's version", () => {
  const { spec } = only(install(fromHelm(millChart()), { image: 'mirror.example/mill' }), 'Deployment');
  expect(spec.template.spec.containers[0].image).toBe('mirror.example/mill:v1.9.0');
});

test("a subchart's Deployment is not taken for an operator that is a DaemonSet", () => {
  const chart = millChart({
    'templates/operator.yaml': [workload('DaemonSet', 'mill-agent')],
    'charts/nfd/Chart.yaml': [{ apiVersion: 'v2', name: 'nfd', version: '1.0.0' }],
    'charts/nfd/templates/master.yaml': [workload('Deployment', 'nfd-controller')],
  });
  const objects = install(fromHelm(chart), { image: 'mirror.example/agent:2' });
  expect(only(objects, 'DaemonSet').spec.template.spec.containers[0].image).toBe('mirror.example/agent:2');
  expect(only(objects, 'Deployment').spec).toEqual(workload('Deployment', 'nfd-controller').spec);
});

test('a chart of CRDs alone is installed', () => {
  const definition = fromHelm(
    millChart({ 'templates/operator.yaml': [widgetCrd()], 'crds/again.yaml': [widgetCrd()] }),
  );
  expect(definition.image).toBeUndefined();
  expect(install(definition, { namespace: 'ops' })).toEqual([widgetCrd()]);
  expect(warnings).toEqual([]);
});

test('a chart whose renders differ gets one warning, which names the fields and not their values', () => {
  const secret =
    'apiVersion: v1\nkind: Secret\nmetadata: { name: keys }\nstringData: { same: a, key: k{{ randAlpha 20 }} }';
  const objects = install(fromHelm(millChart({ 'templates/secret.yaml': secret })), { namespace: 'ops' });
  expect(warnings).toEqual([expect.stringContaining('differently each time: stringData.key of Secret keys.')]);
  expect(warnings[0]).not.toContain(only(objects, 'Secret').stringData.key);
});

describe('a chart that holds back its CRDs', () => {
  const holding = (condition: string, values: object) =>
    millChart({
      'values.yaml': [values],
      'templates/crd.yaml': `{{ if ${condition} }}\n${toYaml(widgetCrd())}{{ end }}`,
    });
  const switched = () => holding('.Values.crds.enabled', { crds: { enabled: false } });

  test('gets a warning with the value that gives them', () => {
    install(fromHelm(switched()));
    const fix = 'holds back its CRDs (widgets.corp.example). Set values: { crds: { enabled: true } }';
    expect(warnings).toEqual([expect.stringContaining(fix)]);
  });

  test('gets a warning with the template, where no switch is found', () => {
    install(fromHelm(holding('.Values.everything', { everything: false })));
    expect(warnings).toEqual([expect.stringContaining('holds back its CRDs, which are in templates/crd.yaml')]);
  });

  test('gets none once the user has decided', () => {
    only(install(fromHelm(switched(), { values: { crds: { enabled: true } } })), 'CustomResourceDefinition');
    install(fromHelm(switched(), { values: { crds: { enabled: false } } }));
    install(fromHelm(switched()), { skipCrds: true });
    expect(warnings).toEqual([]);
  });
});

test('a missing helm is one clear error', () => {
  const chart = millChart();
  process.env.PATH = tempFolder();
  expect(() => fromHelm(chart)).toThrow(
    `${chart}: a chart is rendered by helm, which is not on the PATH. Install Helm`,
  );
});

test.each([
  [
    () => millChart({ 'templates/a.yaml': '{{ required "give a token" .Values.token }}' }),
    /^[^\n]*a\.yaml:1.*give a token\. Check values[^\n]*$/,
  ],
  [
    () => millChart({ 'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\nkubeVersion: ">=1.99"' }),
    /Set kubeVersion/,
  ],
  [() => millChart({ 'Chart.yaml': 'name: a' }), /Chart\.yaml: version is missing/],
  [() => millChart({ 'templates/operator.yaml': '' }), /it renders no objects/],
  [() => tempFolder(), /this is not a chart, as it has no Chart\.yaml/],
  [() => tempFile('not an archive', 'mill.tgz'), /cannot be read as a chart's archive/],
  [() => 'corp/mill', /corp\/mill: no such file or folder/],
])('a chart that does not render is one clear error: %#', (chart, message) => {
  expect(() => fromHelm(chart())).toThrow(message);
});
