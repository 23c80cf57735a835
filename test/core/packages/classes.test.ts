import * as path from 'node:path';
import { Testing } from 'cdk8s';
import * as ts from 'typescript';
import * as kit from '../../../src';
import { generateClasses, linesToPaste } from '../../../src/core/packages/classes';
import { toYaml } from '../../../src/core/yaml/write';
import { widgetCrd } from '../../support/bundles';
import { ROOT, tempFile } from '../../support/files';
import { archiveOf, millChart, useHelm } from '../../support/import-fixtures';
import { newChart } from '../../support/synth';

useHelm();

const text = { type: 'string' };
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });

function crd(
  kind: string,
  schema?: object,
  { group = 'corp.example', versions = [{ name: 'v1', storage: true }] as any[] } = {},
) {
  const spec = {
    group,
    names: { kind },
    versions: versions.map((version) => ({ served: true, schema: schema && { openAPIV3Schema: schema }, ...version })),
  };
  return { ...widgetCrd(), metadata: { name: `${kind}.${group}` }, spec };
}

const classesOf = (crds: object[], name = 'mill') =>
  generateClasses({ name, version: '1.0.0', form: 'manifests', path: tempFile(crds), dependencies: [] });
const chartClassesOf = (files: object) =>
  generateClasses({
    name: 'mill',
    version: '0.3.0',
    form: 'chart',
    path: archiveOf(millChart(files)),
    dependencies: [],
  });

const HOSTILE = '*/ throw 1; /* `${x}` \\ \' " \u2028 \0\n@ts-expect-error';
const WIDGET = crd(
  'Widget',
  object(
    {
      spec: object(
        {
          baseURL: { ...text, description: 'Where it lives.' },
          max_age: { type: 'integer' },
          maxAge: { type: 'integer', default: 1 },
          'x-trace': { ...text, nullable: true },
          port: { 'x-kubernetes-int-or-string': true },
          since: { ...text, format: 'date-time' },
          ops: { type: 'array', items: { ...text, enum: ['>', '<', 'drop', 'Drop'] } },
          extra: object({ known: text }, { 'x-kubernetes-preserve-unknown-fields': true }),
          byName: { type: 'object', additionalProperties: object({ size: { type: 'number' } }) },
          embedded: object({ data: text }, { 'x-kubernetes-embedded-resource': true }),
          constructor: text,
          toString: { type: 'boolean' },
          [HOSTILE]: { ...text, enum: [HOSTILE], description: HOSTILE },
          '': object({ '€': object({ a: text }) }, { description: '@ts-expect-error' }),
        },
        { required: ['baseURL', 'maxAge'] },
      ),
    },
    { required: ['spec'], description: HOSTILE },
  ),
);
const ODD_KINDS = ['Object', 'Array', 'Promise', 'Construct', 'WidgetProps', 'WidgetSpec', 'MillOperator', 'my-kind'];
const VALUES_SCHEMA = {
  $ref: '#/$defs/all',
  $defs: {
    all: object(
      {
        replicas: { type: ['integer', 'string'] },
        mode: { anyOf: [{ const: 'fast' }, { type: 'boolean' }] },
        tree: { $ref: '#/$defs/tree' },
        open: object({ known: text }, { required: ['known'] }),
      },
      { additionalProperties: false },
    ),
    tree: object({ label: text, child: { $ref: '#/$defs/tree' } }, { additionalProperties: false }),
  },
};

/** The options of a project from `cdk8s init` that bear on generated code. */
const OPTIONS: ts.CompilerOptions = {
  module: ts.ModuleKind.CommonJS,
  target: ts.ScriptTarget.ES2017,
  strict: true,
  declaration: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  skipLibCheck: true,
  types: [],
  paths: { 'cdk8s-operator-kit': [path.join(ROOT, 'src/index.ts')] },
};

test('the classes compile whatever a schema holds, take what it allows and refuse the rest', () => {
  const uses = `
    import { Chart } from 'cdk8s';
    import * as kinds from './kinds';
    import { MillOperator } from './chart';
    declare const chart: Chart;
    const widget = (spec: ConstructorParameters<typeof kinds.Widget>[2]['spec']) => new kinds.Widget(chart, 'a', { spec });
    const mill = (values: ConstructorParameters<typeof MillOperator>[2]['values']) =>
      new MillOperator(chart, 'a', { version: '9.9.9', releaseName: 'a', values });
    widget({ baseURL: 'a', max_age: 1, maxAge: 2, 'x-trace': null, port: 80, since: 'now', ops: ['>', '<', 'Drop'] });
    widget({ baseURL: 'a', port: 'http', extra: { other: 1 }, byName: { a: { size: 1 } }, constructor: 'a' });
    widget({ baseURL: 'a', embedded: { kind: 'A', metadata: { name: 'a' } } });
    new kinds.Object(chart, 'a', { spec: { anything: 1 } }).addJsonPatch();
    new kinds.MyKind(chart, 'a');
    new kinds.MillOperatorInstall(chart, 'a', { version: '9.9.9', namespace: 'a', omit: [{ kind: 'A' }] });
    mill({ replicas: '1', mode: 'fast', tree: { label: null, child: { child: {} } }, open: { other: 1 } });
    ${[
      "widget({ baseURL: 'a', maxage: 1 })",
      'widget({})',
      "widget({ baseURL: 'a', ops: ['='] })",
      "widget({ baseURL: 'a', extra: { known: 1 } })",
      "widget({ baseURL: 'a', byName: { a: { sise: 1 } } })",
      "new kinds.Widget(chart, 'a')",
      "new kinds.Widget(chart, 'a', { metadata: { lables: {} }, spec: { baseURL: 'a' } })",
      "new kinds.MillOperatorInstall(chart, 'a', { version: '1.0.0', values: {} })",
      'mill({ replica: 1 })',
      "mill({ mode: 'slow' })",
      'mill({ tree: { label: 1 } })',
    ]
      .map((line) => `// @ts-expect-error\n${line};`)
      .join('\n')}`;
  const files = {
    kinds: classesOf([WIDGET, ...ODD_KINDS.map((kind) => crd(kind))]).text,
    chart: chartClassesOf({ 'values.schema.json': JSON.stringify(VALUES_SCHEMA) }).text,
    uses,
  };
  const sources = new Map(Object.entries(files).map(([name, code]) => [path.join(__dirname, `${name}.ts`), code]));
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => sources.has(file) || ts.sys.fileExists(file);
  const program = ts.createProgram([...sources.keys()], OPTIONS, host);
  const diagnostics = [...sources.keys()].flatMap((file) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
  );
  expect(ts.formatDiagnostics(diagnostics, host)).toBe('');
});

test('a class writes its props unchanged', () => {
  const { outputText } = ts.transpileModule(classesOf([WIDGET, crd('Object')]).text, { compilerOptions: OPTIONS });
  const classes: any = {};
  new Function('exports', 'require', outputText)(classes, () => kit);
  const chart = newChart();
  const spec = { baseURL: 'a', max_age: 1, maxAge: 2, port: 80, extra: { other: null }, [HOSTILE]: HOSTILE };
  new classes.Widget(chart, 'blue', { spec });
  new classes.Object(chart, 'thing');
  expect(Testing.synth(chart)).toEqual([
    { apiVersion: 'corp.example/v1', kind: 'Widget', metadata: { name: 'blue' }, spec },
    { apiVersion: 'corp.example/v1', kind: 'Object', metadata: { name: 'thing' } },
  ]);
});

test('descriptions become doc comments, and equal shapes are declared once', () => {
  const shape = object({ host: { ...text, description: 'The host.' } });
  const generated = classesOf([crd('A', object({ from: shape, to: shape })), crd('B', object({ via: shape }))]).text;
  expect(generated.split('  /** The host. */\n  host?: string;')).toHaveLength(2);
});

test('the storage version has the bare name, and the order of the files decides none', () => {
  const versions = [{ name: 'v1alpha1', served: false }, { name: 'v1beta1' }, { name: 'v1', storage: true }];
  const crds = [crd('Backup', undefined, { group: 'internal.corp.example' }), crd('Backup', undefined, { versions })];
  expect(classesOf(crds).kindClasses).toEqual(['Backup', 'BackupV1Beta1', 'InternalBackup']);
  expect(classesOf([...crds].reverse()).text).toBe(classesOf(crds).text);
});

test.each([
  ['cert-manager', 'CertManagerOperator'],
  ['kuadrant-operator', 'KuadrantOperator'],
  ['3scale.io', 'Package3scaleIoOperator'],
  ['mill-operator', 'MillOperatorInstall'],
])('the class of %s is %s', (name, expected) => {
  expect(linesToPaste({ name, version: '1.0.0' }, classesOf([crd('MillOperator')], name))).toEqual({
    import: `import { ${expected} } from './operators/${name}';`,
    construct: `new ${expected}(chart, '${name}', { version: '1.0.0' });`,
  });
});

test('a chart has classes for the CRDs that it holds back', () => {
  const template = `{{ if .Values.installCRDs }}\n${toYaml(widgetCrd())}{{ end }}`;
  const classes = chartClassesOf({ 'values.yaml': 'installCRDs: false', 'templates/crd.yaml': template });
  expect(linesToPaste({ name: 'mill', version: '0.3.0' }, classes).construct).toBe(
    "new MillOperator(chart, 'mill', { version: '0.3.0', values: { installCRDs: true } });",
  );
  expect(classes).toMatchObject({
    kindClasses: ['Widget'],
    warnings: ['mill 0.3.0 installs its CRDs only with values: { installCRDs: true }.'],
  });
});

test('a chart that needs values still has classes for its crds/ folder', () => {
  const files = { 'templates/a.yaml': '{{ required "give a token" .Values.token }}', 'crds/a.yaml': [widgetCrd()] };
  expect(chartClassesOf(files)).toMatchObject({
    kindClasses: ['Widget'],
    warnings: [expect.stringMatching(/only for the CRDs in its crds\/ folder: .*give a token/)],
  });
});
