import { ApiObject, App, Chart } from 'cdk8s';
import { Checks } from '../../../src/constructs/app/checks';
import { WIDGET, widgetCrd } from '../../support/bundles';
import { tempFile } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();

/** Kubernetes 1.31 has no field `resources` on a pod. */
function chartWithNewField(app: App, name: string) {
  const chart = new Chart(app, name);
  const spec = { containers: [{ name: 'main', image: 'depot.example/web:1' }], resources: { limits: { cpu: 1 } } };
  new ApiObject(chart, 'pod', { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
  return chart;
}

test('the nearest target holds', () => {
  const app = new App();
  Checks.of(app).target({ kubernetes: '1.31' });
  chartWithNewField(app, 'old');
  Checks.of(chartWithNewField(app, 'new')).target({ kubernetes: 'v1.34.3-eks-1' });
  Checks.of(chartWithNewField(app, 'any')).target({});
  expect(() => app.synthYaml()).toThrow(/^(?![^]*Pod (new|any))[^]*\[built-in-field\] old\/pod: .* It came in 1.32/);
  expect(warnings).toEqual([]);
});

test('a waiver silences an error that a target makes', () => {
  const app = new App();
  Checks.of(chartWithNewField(app, 'old')).target({ kubernetes: '1.31' }).waive('built-in-field', 'a patched server');
  expect(app.synthYaml()).toContain('waive.cdk8s-operator-kit/built-in-field');
});

test("custom resources are checked against a target's CRDs, which a second call keeps", () => {
  const chart = new Chart(new App(), 'test');
  Checks.of(chart)
    .target({ crds: [tempFile([widgetCrd()])] })
    .target({ kubernetes: '1.34' });
  new ApiObject(chart, 'widget', { ...WIDGET, apiVersion: 'corp.example/v2' });
  expect(() => chart.toJson()).toThrow('[unserved-version]');
});

test.each([
  [{ kubernetes: 1.3 }, 'App: Checks.target: kubernetes is 1.3. Give a Kubernetes version as text'],
  [{ kubernetes: 'latest' }, 'kubernetes is "latest"'],
  [{ kubernetis: '1.34' }, 'Did you mean kubernetes?'],
  [{ provides: ['cert-manager.io/v1'] }, 'provides[0] is "cert-manager.io/v1"'],
  [{ crds: ['no-such-folder'] }, 'Checks.target: no-such-folder: no such file'],
  [undefined, 'Give a map'],
])('%j is refused at the call', (options, message) => {
  expect(() => Checks.of(new App()).target(options as any)).toThrow(message);
});
