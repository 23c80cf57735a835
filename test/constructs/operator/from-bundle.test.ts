import { Testing } from 'cdk8s';
import { NodeTarget } from '../../../src/constructs/app/node-target';
import { InstallMethod, Operator, OperatorDefinition, Watch } from '../../../src/constructs/operator';
import { readBundle } from '../../../src/core/olm/bundle/read';
import { widgetBundle, widgetCrd, widgetCsv } from '../../support/bundles';
import { captureWarnings, newChart, only } from '../../support/synth';
import { CERTS_PATH, containerIn, csvOf, install, namesOf, READ_PODS, templateIn, WIDGET_RULE } from './fixtures';

const warnings = captureWarnings();
const CSV = { install: InstallMethod.CSV, namespace: 'ops' };
const RBAC = 'rbac.authorization.k8s.io';
const fromAnnotation = (name: string, key: string) => ({
  name,
  valueFrom: { fieldRef: { fieldPath: `metadata.annotations['${key}']` } },
});

function folder(edit: (csv: any) => unknown = () => {}, extras: object[] = []) {
  const csv = widgetCsv();
  csv.spec.installModes.push({ type: 'SingleNamespace', supported: true });
  edit(csv);
  return widgetBundle(Object.fromEntries(extras.map((object, index) => [`manifests/${index}.yaml`, [object]])), csv);
}
const imported = (...args: Parameters<typeof folder>) => OperatorDefinition.fromBundle(folder(...args));

function addWebhookServer(csv: any) {
  const server = JSON.parse(
    JSON.stringify(csv.spec.install.spec.deployments[0]).replaceAll('"app":"widget"', '"app":"hook"'),
  );
  server.name = 'widget-webhook';
  server.spec.template.spec.volumes = [{ name: 'cert', secret: { secretName: 'never-made' } }];
  server.spec.template.spec.containers[0].volumeMounts = [{ name: 'cert', mountPath: CERTS_PATH }];
  csv.spec.install.spec.deployments.unshift(server);
  const webhook = {
    type: 'ValidatingAdmissionWebhook',
    generateName: 'vwidget.kb.io',
    deploymentName: 'widget-webhook',
    targetPort: 'https',
    webhookPath: '/validate',
    rules: [WIDGET_RULE],
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  csv.spec.webhookdefinitions = [webhook, { ...webhook, webhookPath: '/again' }];
}

test('an unchanged import comes back whole, even after it has been installed', () => {
  const dir = folder((csv) => {
    addWebhookServer(csv);
    csv.apiVersion = 'v1alpha1';
    csv.spec.unheardOf = { a: null };
  });
  const definition = OperatorDefinition.fromBundle(dir);
  for (const method of Object.values(InstallMethod)) install(definition, { install: method, image: 'corp/fork:1' });
  expect(definition.withChanges({})._toBundleContents()).toEqual(readBundle(dir));
});

test('a new version moves the image wherever the CSV repeats it, and keeps entries written by hand', () => {
  const old = 'quay.example/corp/widget:1.0.0';
  const definition = imported((csv) => {
    addWebhookServer(csv);
    csv.metadata.annotations.containerImage = old;
    csv.spec.relatedImages = [
      { name: 'operator', image: old },
      { name: 'tools', image: 'corp/tools:1.0.0' },
    ];
    containerIn([csv]).env = [
      { name: 'OWN_IMAGE', value: old },
      { name: 'RELATED_IMAGE_DB', value: 'corp/db:1' },
    ];
  });
  const csv = csvOf(definition.withChanges({ version: '1.1.0' }));
  expect(JSON.stringify(csv)).not.toContain(old);
  expect(csv.spec.replaces).toBe('widget.v1.0.0');
  expect(csv.spec.relatedImages).toEqual([
    { name: 'operator', image: 'quay.example/corp/widget:1.1.0' },
    { name: 'tools', image: 'corp/tools:1.0.0' },
    { name: 'db', image: 'corp/db:1' },
  ]);
});

test("of several deployments, env goes to the operator's and nodes to all", () => {
  const options = { env: [{ name: 'A', value: 'b' }], nodes: new NodeTarget({ labels: { pool: 'infra' } }) };
  const objects = install(imported(addWebhookServer), options);
  const pods = ['widget', 'widget-webhook'].map((name) => only(objects, 'Deployment', name).spec.template.spec);
  expect(pods.map(({ containers }) => containers[0].env)).toEqual([options.env, undefined]);
  expect(pods.map(({ nodeSelector }) => nodeSelector)).toEqual([{ pool: 'infra' }, { pool: 'infra' }]);
});

test('the suggested namespace is the default, with the labels of its template', () => {
  const metadata = { name: 'widgets', labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } };
  const definition = imported((csv) => {
    csv.metadata.annotations['operatorframework.io/suggested-namespace-template'] = JSON.stringify({ metadata });
  });
  expect(only(install(definition), 'Namespace').metadata).toEqual(metadata);
});

describe('without OLM', () => {
  test('the pod has the annotations that OLM would give it to read', () => {
    const definition = imported((csv) => {
      csv.metadata.annotations.tier = 'gold';
      containerIn([csv]).env = [
        fromAnnotation('WATCH_NAMESPACE', 'olm.targetNamespaces'),
        fromAnnotation('TIER', 'tier'),
      ];
    });
    expect(
      templateIn(install(definition, { namespace: 'ops', watch: Watch.namespaces('x') })).metadata.annotations,
    ).toEqual({
      'olm.operatorNamespace': 'ops',
      'olm.targetNamespaces': 'x',
      tier: 'gold',
    });
  });

  test("webhooks get OLM's Service and both of its mounts, in place of the bundle's", () => {
    const ports = [
      { port: 443, targetPort: 1 },
      { name: 'metrics', port: 8080 },
    ];
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'widget-webhook-service' },
      spec: { ports },
    };
    const objects = install(imported(addWebhookServer, [service]));
    const { volumes, containers } = only(objects, 'Deployment', 'widget-webhook').spec.template.spec;
    expect(only(objects, 'Service').spec).toMatchObject({
      selector: { app: 'hook' },
      ports: [{ port: 443, targetPort: 'https' }, ports[1]],
    });
    expect(containers[0].volumeMounts.map(({ mountPath }: any) => mountPath)).toEqual([
      CERTS_PATH,
      '/apiserver.local.config/certificates',
    ]);
    expect(volumes.map(({ secret }: any) => secret.secretName)).toEqual(
      Array(2).fill(only(objects, 'Certificate').spec.secretName),
    );
    const names = only(objects, 'ValidatingWebhookConfiguration').webhooks.map(({ name }: any) => name);
    expect(names).toEqual(['vwidget.kb.io', '2.vwidget.kb.io']);
  });

  test('owned APIServices are refused by name', () => {
    const definition = imported((csv) => {
      csv.spec.apiservicedefinitions = {
        owned: [{ group: 'metrics.corp.example', version: 'v1', kind: 'Load', name: 'loads' }],
      };
    });
    expect(() => install(definition)).toThrow(/owns APIServices \(v1.metrics.corp.example.*InstallMethod.CSV/);
  });

  test('a required API warns, since nothing will install it', () => {
    install(
      imported(
        (csv) =>
          (csv.spec.customresourcedefinitions.required = [{ name: 'dbs.corp.example', version: 'v1', kind: 'Db' }]),
      ),
    );
    expect(warnings).toEqual([expect.stringMatching(/widget needs dbs.corp.example/)]);
  });
});

describe('as a CSV', () => {
  test('it gets the right apiVersion, and loses with a warning what the CRD lacks', () => {
    const definition = imported((csv) => {
      csv.apiVersion = 'binding.operators.coreos.com/v1alpha1';
      csv.metadata.namespace = 'placeholder';
      csv.metadata.annotations.certified = false;
      csv.spec.support = 'us';
      csv.status = { phase: 'Pending' };
    });
    const csv = install(definition, CSV).at(-1);
    expect(csv).toMatchObject({
      apiVersion: 'operators.coreos.com/v1alpha1',
      metadata: { namespace: 'ops', annotations: { certified: 'false' } },
    });
    expect([csv.spec.support, csv.status]).toEqual([undefined, undefined]);
    expect(warnings).toEqual([
      expect.stringMatching(/annotations\.certified is false, and is written as text/),
      expect.stringMatching(/clusterserviceversion\.yaml:\d+: spec\.support is left out/),
    ]);
  });

  test("a listed resource's misspelt kind is blank, as OLM would leave it", () => {
    const definition = imported((csv) => (csv.spec.customresourcedefinitions.owned[0].resources = [{ Kind: 'Job' }]));
    const [api] = install(definition, CSV).at(-1).spec.customresourcedefinitions.owned;
    expect(api.resources).toEqual([{ kind: '', name: '', version: '' }]);
    expect(warnings).toEqual([expect.stringMatching(/resources\[0\]\.Kind is left out/)]);
  });

  test('what the CRD refuses is an error with its file, line and field', () => {
    const definition = imported((csv) => (csv.spec.keywords = 'a, b'));
    expect(() => install(definition, CSV)).toThrow(/^test\/op: .*\.yaml:\d+: spec\.keywords is "a, b", .*Give a list/);
  });
});

describe.each(Object.values(InstallMethod))('installed as %s', (method) => {
  const options = { install: method, namespace: 'ops' };
  const binding = (subjects: object[]) => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: 'widget-edit' },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'edit' },
    subjects: subjects.map((subject) => ({ kind: 'ServiceAccount', ...subject })),
  });

  test('a field that no pod has is left out, with a warning', () => {
    const objects = install(
      imported((csv) => (containerIn([csv]).imagePolicy = 'Always')),
      options,
    );
    expect(containerIn(objects)).not.toHaveProperty('imagePolicy');
    expect(warnings).toEqual([expect.stringMatching(/containers\[0\]\.imagePolicy is left out/)]);
  });

  test('every account is made once, and a bundled one is kept', () => {
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'widget' },
      imagePullSecrets: [{ name: 'a' }],
    };
    const agent = { serviceAccountName: 'agent', rules: [READ_PODS] };
    const objects = install(
      imported((csv) => csv.spec.install.spec.permissions.push(agent, agent), [account]),
      options,
    );
    expect(namesOf(objects, /Account|^Role$/)).toEqual([
      'ServiceAccount ops/widget',
      'ServiceAccount ops/agent',
      'Role ops/widget-agent',
    ]);
    expect(only(objects, 'ServiceAccount', 'widget').imagePullSecrets).toEqual([{ name: 'a' }]);
  });

  test("a bundled binding follows the operator's account into each namespace, and leaves other subjects alone", () => {
    const other = { name: 'prometheus', namespace: 'monitoring' };
    const definition = imported(undefined, [binding([{ name: 'widget', namespace: 'system' }, other])]);
    const chart = newChart();
    for (const namespace of ['a', 'b']) new Operator(chart, namespace, { definition, ...options, namespace });
    const expected = binding([{ name: 'widget', namespace: 'a' }, other, { name: 'widget', namespace: 'b' }]);
    expect(only(Testing.synth(chart), 'ClusterRoleBinding')).toEqual(expected);
  });

  test("a sample that got in by its kind's name is left out, with a warning", () => {
    const secrets = ['v1', 'corp.example/v1'].map((apiVersion) => ({
      apiVersion,
      kind: 'Secret',
      metadata: { name: 's' },
    }));
    expect(only(install(imported(undefined, secrets), options), 'Secret').apiVersion).toBe('v1');
    expect(warnings).toEqual([
      expect.stringMatching(/1\.yaml:1: Secret s is left out: it is a sample of corp\.example/),
    ]);
  });

  test('of an object that is there twice the last counts, with a warning', () => {
    const copies = ['1', '2'].map((a) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'c' },
      data: { a },
    }));
    expect(only(install(imported(undefined, copies), options), 'ConfigMap').data).toEqual({ a: '2' });
    expect(warnings).toEqual([expect.stringMatching(/ConfigMap c differs between .*0\.yaml:1 and .*1\.yaml:1/)]);
  });

  test('a v1beta1 CRD, and a webhook with no deployment, are refused by name', () => {
    const old = { ...widgetCrd(), apiVersion: 'apiextensions.k8s.io/v1beta1', metadata: { name: 'olds.corp.example' } };
    expect(() => install(imported(undefined, [old]), options)).toThrow(/olds.corp.example .*Kubernetes 1.22 removed/);
    const stray = imported((csv) => {
      addWebhookServer(csv);
      csv.spec.install.spec.deployments.shift();
    });
    expect(() => install(stray, options)).toThrow(
      /vwidget.kb.io is served by the deployment "widget-webhook", which the CSV lacks/,
    );
  });
});
