import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { HelmChart, ImagePolicy, OperatorDefinition } from '../../../src';
import { readDocuments } from '../../../src/core/yaml/read';
import { WIDGET, widgetCrd } from '../../support/bundles';
import { readTree, tempFile } from '../../support/files';
import { writeChart } from '../../support/helm-chart';
import { captureWarnings } from '../../support/synth';
import { define, kubebuilderObjects, VALIDATING, widgetCrdFile } from '../operator/fixtures';

const warnings = captureWarnings();
const fileIn = (dir, name) => readDocuments(path.join(dir, name))[0].object;

test('a chart takes its name and versions from the definition, unless the props give its own', () => {
  const definition = define({ minKubeVersion: '1.29.0' });
  expect(fileIn(writeChart({ definition }), 'Chart.yaml')).toMatchObject({
    name: 'search',
    version: '2.1.0',
    appVersion: '2.1.0',
    kubeVersion: '>=1.29.0-0',
  });
  const named = writeChart({ definition, name: 'search-operator', version: '0.4.1' });
  expect(fileIn(named, 'Chart.yaml')).toMatchObject({ name: 'search-operator', version: '0.4.1', appVersion: '2.1.0' });
  expect(warnings).toEqual([]);
});

test("the same input gives the same bytes, and a write removes its own stale files and no one else's", () => {
  const dir = writeChart({ definition: define({ crds: [widgetCrdFile()], webhooks: [VALIDATING] }) });
  fs.writeFileSync(path.join(dir, 'templates/mine.yaml'), '# mine');
  writeChart({ definition: define() }, new App(), dir);
  expect(readTree(dir)).toEqual({ ...readTree(writeChart({ definition: define() })), 'templates/mine.yaml': '# mine' });
});

test('a policy above the chart sets the defaults of every image', () => {
  const app = new App();
  const digest = `sha256:${'a'.repeat(64)}`;
  new ImagePolicy(app, 'images', {
    mirrors: { 'quay.example': 'mirror.example' },
    digests: { 'quay.example/corp/mill:v1.4.0': digest },
  });
  const dir = writeChart({ definition: OperatorDefinition.fromManifests(tempFile(kubebuilderObjects())) }, app);
  expect(fileIn(dir, 'values.yaml')).toMatchObject({
    image: { repository: 'mirror.example/corp/mill', tag: 'v1.4.0', digest },
    images: { proxy: { repository: 'mirror.example/tools/proxy', tag: 'v0.15.0', digest: '' } },
  });
  expect(JSON.stringify(readTree(dir))).not.toContain('quay.example');
});

test('a placeholder, a resource beside its own CRD, and a release too large for Helm each get a warning', () => {
  const crd = widgetCrd();
  crd.spec.versions[0].schema.openAPIV3Schema.description = randomBytes(400_000).toString('base64');
  const objects = [...kubebuilderObjects().filter(({ kind }) => kind !== crd.kind), crd, WIDGET];
  const definition = OperatorDefinition.fromManifests(tempFile(objects)).withChanges({ image: 'controller:latest' });
  writeChart({ definition });
  expect(warnings.join('\n')).toMatch(
    /"controller:latest" is a placeholder[^]*cannot install Widget sample[^]*Helm can store 1 MiB/,
  );
});

test.each([
  [{ values: { image: { flag: '--image' } } }, /"image". Use a name in camel case/],
  [{ values: { level: {} } }, /values.level is {}. Give either flag or env/],
  [{ values: { level: { flag: '--level=1' } } }, /values.level.flag is "--level=1"/],
  [{ values: { a: { env: 'A' }, b: { env: 'A' } } }, /values.a sets that too/],
  [{ version: 'v1' }, /version is "v1"/],
])('%j is refused at the call', (props, message) => {
  expect(() => new HelmChart(new App(), 'chart', { definition: define(), ...props } as any)).toThrow(message);
});
