import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Testing } from 'cdk8s';
import { Bundle, Operator, OperatorDefinition } from '../../../src';
import { readBundle } from '../../../src/core/olm/bundle/read';
import { readObjects } from '../../../src/core/yaml/read';
import { WIDGET, widgetCrd } from '../../support/bundles';
import { reference, tempFile, tempFolder } from '../../support/files';
import { captureWarnings, newChart, only } from '../../support/synth';

const warnings = captureWarnings();

/** An operator whose webhook reads its certificate from a path of its own, and whose one Service also has metrics. */
const kiln = (): any[] =>
  readObjects(reference('faults/publishing/own-certificate-path.yaml')).map(({ object }) => object);
const podOf = (objects: any[]) => only(objects, 'Deployment').spec.template.spec;

const SCORECARD = {
  apiVersion: 'scorecard.operatorframework.io/v1alpha3',
  kind: 'Configuration',
  metadata: { name: 'config' },
  stages: [],
};

const base = (spec = {}) => ({
  apiVersion: 'operators.coreos.com/v1alpha1',
  kind: 'ClusterServiceVersion',
  metadata: {
    name: 'pottery.v0.0.0',
    namespace: 'placeholder',
    labels: { 'operatorframework.io/arch.arm64': 'supported' },
    annotations: { 'alm-examples': '[]', capabilities: 'Deep Insights', containerImage: '' },
  },
  spec: {
    displayName: 'Pottery',
    version: '0.0.0',
    minKubeVersion: '1.29.0',
    icon: [{ base64data: '', mediatype: '' }],
    install: { spec: { deployments: null }, strategy: '' },
    installModes: ['OwnNamespace', 'AllNamespaces'].map((type) => ({ type, supported: true })),
    customresourcedefinitions: {
      owned: [{ name: 'widgets.corp.example', kind: 'Widget', version: 'v1', specDescriptors: [{ path: 'size' }] }],
    },
    ...spec,
  },
});
const project = (spec = {}) => [...kiln(), widgetCrd(), base(spec), WIDGET, SCORECARD];

function bundleOf(objects: object[], options = {}) {
  const dir = tempFolder();
  const definition = OperatorDefinition.fromManifests(tempFile(objects), options);
  new Bundle(new App(), 'bundle', { definition }).write(dir);
  const bundle = readBundle(dir);
  const csv: any = bundle.csv.object;
  const extras = bundle.objects.map(({ object }) => object);
  return { ...bundle, dir, csv, extras, pod: csv.spec.install.spec.deployments[0].spec.template.spec };
}

function plainInstallOf(objects: object[]) {
  const chart = newChart();
  new Operator(chart, 'operator', { definition: OperatorDefinition.fromManifests(tempFile(objects)) });
  return Testing.synth(chart);
}

describe('the input of operator-sdk generate bundle', () => {
  test('the base gives the package, listing, modes and descriptors, and the samples give the examples', () => {
    const { csv, extras } = bundleOf(project());
    expect(csv.metadata).toEqual({
      name: 'pottery.v1.0.0',
      labels: base().metadata.labels,
      annotations: {
        'alm-examples': JSON.stringify([WIDGET], undefined, 2),
        capabilities: 'Deep Insights',
        containerImage: 'registry.example/kiln:1.0.0',
      },
    });
    const { displayName, installModes, customresourcedefinitions } = base().spec;
    expect(csv.spec).toMatchObject({ version: '1.0.0', displayName, installModes, customresourcedefinitions });
    expect(csv.spec.icon).toBeUndefined();
    expect(extras.map(({ kind }) => kind).sort()).toEqual(['CustomResourceDefinition', 'Service']);
    expect(warnings).toEqual([]);
  });

  test('the scorecard configuration goes where the scorecard looks', () => {
    const { dir, annotations } = bundleOf(project());
    expect(readObjects(path.join(dir, 'tests/scorecard/config.yaml'))[0].object).toEqual(SCORECARD);
    expect(annotations['operators.operatorframework.io.test.config.v1']).toBe('tests/scorecard/');
    expect(fs.readFileSync(path.join(dir, 'Dockerfile'), 'utf8')).toContain('COPY tests/scorecard');
  });

  test('options win over the base', () => {
    const { csv } = bundleOf(project(), { name: 'glaze', version: '2.0.0', displayName: 'Glaze' });
    expect([csv.metadata.name, csv.spec.displayName, csv.spec.replaces]).toEqual(['glaze.v2.0.0', 'Glaze', undefined]);
  });

  test('a plain install has none of it', () => {
    expect(plainInstallOf(project())).toEqual(plainInstallOf([...kiln(), widgetCrd()]));
  });

  test('without a base or a scorecard, a custom resource is installed', () => {
    expect(only(plainInstallOf([...kiln(), widgetCrd(), WIDGET]), 'Widget').metadata.name).toBe('sample');
  });

  test('samples may share a name', () => {
    const { csv } = bundleOf([...project(), { ...WIDGET, spec: { size: 2 } }]);
    expect(JSON.parse(csv.metadata.annotations['alm-examples'])).toHaveLength(2);
  });

  test('a Deployment that an overlay left in another namespace joins the CSV', () => {
    const second = only(kiln(), 'Deployment');
    second.metadata = { name: 'kiln-helper', namespace: 'system' };
    const { deployments } = bundleOf([...project(), second]).csv.spec.install.spec;
    expect(deployments.map(({ name }: any) => name)).toEqual(['kiln-controller-manager', 'kiln-helper']);
  });

  test('a kind that OLM does not install, and a described API with no CRD, are left out with a warning', () => {
    const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'pots' } };
    const owned = [{ name: 'pots.corp.example', kind: 'Pot', version: 'v1' }];
    bundleOf([...project({ customresourcedefinitions: { owned } }), quota]);
    expect(warnings).toEqual([
      expect.stringContaining("the CSV's entry for Pot v1 is left out"),
      expect.stringContaining('ResourceQuota pots is left out of the bundle'),
    ]);
  });

  test('a Certificate whose Secret the pod mounts is refused', () => {
    const objects = project();
    const certificate = { ...only(objects, 'Certificate'), metadata: { name: 'own' }, spec: { secretName: 'own' } };
    podOf(objects).volumes.push({ name: 'own', secret: { secretName: 'own' } });
    podOf(objects).containers[0].volumeMounts.push({ name: 'own', mountPath: '/own' });
    expect(() => bundleOf([...objects, certificate])).toThrow(
      /bundle-unsupported-kind.*Certificate own.*mounts its Secret own.*omit/,
    );
  });

  test('two bases are refused', () => {
    expect(() => bundleOf([...project(), base()])).toThrow("Keep only this operator's base.");
  });
});

describe("a webhook's certificate at a path of its own", () => {
  test("is read from OLM's Secret, and the Service stays for its other port", () => {
    const { pod, extras } = bundleOf(kiln());
    expect(pod.volumes).toEqual([{ name: 'tls', secret: { secretName: 'kiln-controller-manager-service-cert' } }]);
    expect(pod.containers[0].volumeMounts).toEqual([{ name: 'tls', mountPath: '/etc/kiln/tls' }]);
    expect(only(extras, 'Service').spec.ports).toContainEqual({ name: 'metrics', port: 8080 });
  });

  test('does not stop the pod for want of ca.crt', () => {
    const objects = kiln();
    const items = ['ca.crt', 'tls.crt'].map((key) => ({ key, path: key }));
    podOf(objects).volumes = [{ name: 'tls', projected: { sources: [{ secret: { name: 'kiln-tls', items } }] } }];
    const [{ secret }] = bundleOf(objects).pod.volumes[0].projected.sources;
    expect(secret).toEqual({ name: 'kiln-controller-manager-service-cert', items, optional: true });
    expect(warnings).toContainEqual(expect.stringContaining('the pod reads ca.crt'));
  });

  test.each([
    [{}, 1],
    [{ 'tls.crt': 'YQ==' }, 0],
  ])(
    'with no Certificate and a Secret that holds %j, warns %d times that the operator makes its own',
    (data, count) => {
      const objects = kiln().filter(({ apiVersion }) => !apiVersion.startsWith('cert-manager.io'));
      podOf(objects).containers[0].volumeMounts[0].mountPath = '/tmp/k8s-webhook-server/serving-certs';
      const metadata = { name: 'kiln-tls', namespace: 'kiln-system' };
      bundleOf([...objects, { apiVersion: 'v1', kind: 'Secret', metadata, data }]);
      expect(warnings.filter((text) => text.includes('its own certificate to Secret'))).toHaveLength(count);
    },
  );

  test('warns when OLM replaces the Service that has the other port', () => {
    const objects = kiln();
    only(objects, 'Service').metadata.name = 'kiln-controller-manager-service';
    only(objects, 'ValidatingWebhookConfiguration').webhooks[0].clientConfig.service.name =
      'kiln-controller-manager-service';
    only(objects, 'Certificate').spec.dnsNames = ['kiln-controller-manager-service.kiln-system.svc'];
    expect(bundleOf(objects).extras).toEqual([]);
    expect(warnings).toContainEqual(expect.stringContaining('which lacks the port 8080'));
  });
});
