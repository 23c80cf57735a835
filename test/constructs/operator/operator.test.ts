import { ApiObject, App, Chart, JsonPatch, Testing } from 'cdk8s';
import { Checks } from '../../../src/constructs/app/checks';
import { NodeTarget } from '../../../src/constructs/app/node-target';
import { Certificates, InstallMethod, InstallMode, Operator, Watch } from '../../../src/constructs/operator';
import { captureWarnings, newChart, only } from '../../support/synth';
import {
  CA_PEM,
  CERTS_PATH,
  containerIn,
  CONVERSION,
  define,
  install,
  MUTATING,
  namesOf,
  READ_NODES,
  READ_PODS,
  templateIn,
  VALIDATING,
  widgetCrdFile,
} from './fixtures';

const warnings = captureWarnings();
const withRules = () => define({ permissions: [READ_PODS], clusterPermissions: [READ_NODES], crds: [widgetCrdFile()] });

test('a plain install is named after the definition, in an order that can be applied', () => {
  const objects = install(withRules());
  expect(namesOf(objects)).toEqual([
    'Namespace search-system',
    'CustomResourceDefinition widgets.corp.example',
    'ServiceAccount search-system/search',
    'Role search-system/search',
    'RoleBinding search-system/search',
    'ClusterRole search.search-system',
    'ClusterRoleBinding search.search-system',
    'Deployment search-system/search',
  ]);
  expect(only(objects, 'Deployment').spec.selector).toEqual({ matchLabels: { 'app.kubernetes.io/name': 'search' } });
  expect(only(objects, 'RoleBinding').subjects).toEqual([
    { kind: 'ServiceAccount', name: 'search', namespace: 'search-system' },
  ]);
  expect(templateIn(objects).spec).toMatchObject({ serviceAccountName: 'search', automountServiceAccountToken: true });
  expect(warnings).toEqual([]);
});

test('a new version changes only the image', () => {
  const text = (version: string) =>
    JSON.stringify(install(define({ version, permissions: [READ_PODS], webhooks: [VALIDATING] })));
  expect(text('2.1.0').replace('search:2.1.0', 'search:3.0.0')).toBe(text('3.0.0'));
});

test.each([
  [{ namespace: 'ops' }, { namespace: 'apps' }, 'ops', []],
  [{}, { namespace: 'apps' }, 'apps', []],
  [{ namespace: 'ops', createNamespace: true }, {}, 'ops', ['Namespace ops']],
  [{ createNamespace: false }, {}, 'search-system', []],
])('with %j in a chart with %j it runs in %s and creates %j', (options, chart, namespace, created) => {
  const objects = install(withRules(), options, chart);
  expect(only(objects, 'Deployment').metadata.namespace).toBe(namespace);
  expect(namesOf(objects, /^Namespace/)).toEqual(created);
  expect(only(objects, 'ClusterRole').metadata).not.toHaveProperty('namespace');
});

test.each([
  [undefined, 'ops', ['Role ops/search']],
  [Watch.namespaces('y', 'x', 'y'), 'x,y', ['Role ops/search', 'Role x/search.ops', 'Role y/search.ops']],
  [Watch.namespaces('ops', 'x'), 'ops,x', ['Role ops/search', 'Role x/search.ops']],
  [Watch.allNamespaces(), '', ['Role ops/search', 'ClusterRole search.ops.all-namespaces']],
])('watch %# tells the operator "%s" and grants there and at home', (watch, value, roles) => {
  const objects = install(define({ permissions: [READ_PODS] }), { namespace: 'ops', watch });
  expect(containerIn(objects).env).toEqual([{ name: 'WATCH_NAMESPACE', value }]);
  expect(namesOf(objects, /Role$/)).toEqual(roles);
});

test('an operator that cannot watch its own namespace watches all', () => {
  expect(containerIn(install(define({ installModes: [InstallMode.ALL_NAMESPACES] }))).env[0].value).toBe('');
});

test.each([
  [[InstallMode.SINGLE_NAMESPACE], Watch.ownNamespace(), 'OwnNamespace'],
  [[InstallMode.MULTI_NAMESPACE], Watch.namespaces('x'), 'SingleNamespace'],
  [[InstallMode.MULTI_NAMESPACE], Watch.namespaces('x', 'ops'), 'OwnNamespace'],
  [[InstallMode.OWN_NAMESPACE], Watch.allNamespaces(), 'AllNamespaces'],
])('with only %j, watch %j is refused for want of %s', (installModes, watch, mode) => {
  const refusal = new RegExp(`^test/op: watch is .*needs the install mode ${mode},`);
  expect(() => install(define({ installModes }), { namespace: 'ops', watch })).toThrow(refusal);
});

describe.each(Object.values(InstallMethod))('installed as %s', (method) => {
  test('the options reach the pod', () => {
    const objects = install(define({ env: [{ name: 'A', value: '1' }] }), {
      install: method,
      image: 'mirror.example/search',
      env: [{ name: 'A', value: '2' }],
      resources: { limits: { memory: '1Gi' as any } },
      nodes: new NodeTarget({ labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] }),
      imagePullSecrets: ['pull'],
    });
    expect(templateIn(objects).spec).toMatchObject({
      nodeSelector: { pool: 'infra' },
      tolerations: [{ key: 'infra', operator: 'Exists', effect: 'NoSchedule' }],
      imagePullSecrets: [{ name: 'pull' }],
    });
    const { image, env, resources } = containerIn(objects);
    expect([image, env.slice(1), resources]).toEqual([
      'mirror.example/search:2.1.0',
      [{ name: 'A', value: '2' }],
      { limits: { memory: '1Gi' } },
    ]);
  });

  test('a variable added after a first synth still counts, once', () => {
    const chart = newChart();
    const operator = new Operator(chart, 'op', { definition: define(), install: method });
    Testing.synth(chart);
    operator.addEnv({ name: 'WATCH_NAMESPACE', value: 'late' });
    expect(containerIn(Testing.synth(chart)).env).toEqual([{ name: 'WATCH_NAMESPACE', value: 'late' }]);
  });

  test('the workload is the default child, for a JsonPatch', () => {
    const chart = newChart();
    const operator = new Operator(chart, 'op', { definition: define(), install: method });
    ApiObject.of(operator).addJsonPatch(JsonPatch.add('/metadata/labels', { patched: 'yes' }));
    expect(Testing.synth(chart).at(-1).metadata.labels).toEqual({ patched: 'yes' });
    expect(operator.apiObjects.map(({ kind }) => kind)).toEqual(Testing.synth(chart).map(({ kind }) => kind));
  });

  test('one definition in two namespaces shares its CRDs and nothing else', () => {
    const chart = newChart();
    const definition = withRules().withChanges({ webhooks: [VALIDATING] });
    for (const namespace of ['a', 'b']) {
      new Operator(chart, namespace, { definition, namespace, install: method, watch: Watch.namespaces('x') });
    }
    const names = namesOf(Testing.synth(chart));
    expect(names).toEqual([...new Set(names)]);
    expect(names).toEqual(expect.arrayContaining(['Role x/search.a', 'Role x/search.b', 'ClusterRole search.b']));
  });
});

test('two operators with different forms of one CRD are an error, unless one skips it', () => {
  const synth = (skipCrds: boolean) => {
    const chart = newChart();
    new Operator(chart, 'a', { definition: define({ crds: [widgetCrdFile()], webhooks: [CONVERSION] }) });
    new Operator(chart, 'b', { definition: define({ name: 'other', crds: [widgetCrdFile()] }), skipCrds });
    return Testing.synth(chart);
  };
  expect(() => synth(false)).toThrow(/widgets\.corp\.example/);
  expect(namesOf(synth(true), /Custom/)).toHaveLength(1);
});

test.each(['before', 'after'])('charts marked as clusters %s they are filled each get what operators share', (when) => {
  const app = new App();
  const charts = ['east', 'west'].map((id) => new Chart(app, id));
  const mark = () => charts.forEach((chart) => Checks.of(chart).markCluster());
  if (when === 'before') mark();
  for (const chart of charts) new Operator(chart, 'op', { definition: withRules(), install: InstallMethod.CSV });
  if (when === 'after') mark();
  const [east, west] = charts.map((chart) => namesOf(Testing.synth(chart)));
  expect(west).toEqual(east);
  expect(west).toContain('CustomResourceDefinition widgets.corp.example');
});

describe('webhooks', () => {
  const definition = () => define({ crds: [widgetCrdFile()], webhooks: [VALIDATING, MUTATING, CONVERSION] });
  const callers = (objects: any[]) => objects.filter(({ kind }) => /WebhookConfiguration|CustomResource/.test(kind));
  const clientConfigs = (objects: any[]) =>
    callers(objects).map((object) => (object.webhooks?.[0] ?? object.spec.conversion.webhook).clientConfig);
  const mountedSecret = (objects: any[]) => {
    const { name } = containerIn(objects).volumeMounts.find(({ mountPath }: any) => mountPath === CERTS_PATH);
    return templateIn(objects).spec.volumes.find((volume: any) => volume.name === name).secret.secretName;
  };

  test('reach the pod through a Service, with a certificate from cert-manager', () => {
    const objects = install(definition(), { namespace: 'ops' });
    const certificate = only(objects, 'Certificate');
    expect(only(objects, 'Service', 'search-service').spec).toMatchObject({
      selector: templateIn(objects).metadata.labels,
      ports: [{ port: 443, targetPort: 9443 }],
    });
    expect(clientConfigs(objects)).toEqual(
      ['/convert', '/mutate', '/validate'].map((path) => ({
        service: { name: 'search-service', namespace: 'ops', path, port: 443 },
      })),
    );
    expect(certificate.spec).toMatchObject({
      secretName: mountedSecret(objects),
      dnsNames: expect.arrayContaining(['search-service.ops.svc']),
      issuerRef: { name: only(objects, 'Issuer').metadata.name },
    });
    for (const { metadata } of callers(objects)) {
      expect(metadata.annotations).toEqual({ 'cert-manager.io/inject-ca-from': `ops/${certificate.metadata.name}` });
    }
  });

  test("take OpenShift's service CA by annotations alone", () => {
    const objects = install(definition(), { certificates: Certificates.openShiftServiceCa() });
    expect(JSON.stringify(objects)).not.toContain('cert-manager');
    expect(only(objects, 'Service').metadata.annotations).toEqual({
      'service.beta.openshift.io/serving-cert-secret-name': mountedSecret(objects),
    });
    for (const { metadata } of callers(objects)) {
      expect(metadata.annotations).toEqual({ 'service.beta.openshift.io/inject-cabundle': 'true' });
    }
  });

  test.each([CA_PEM, btoa(CA_PEM)])("take the user's Secret, with its CA in either form (%#)", (ca) => {
    const objects = install(definition(), { certificates: Certificates.fromSecret('mine', ca) });
    expect(mountedSecret(objects)).toBe('mine');
    expect(clientConfigs(objects).map(({ caBundle }) => caBundle)).toEqual(Array(3).fill(btoa(CA_PEM)));
    expect(JSON.stringify(objects)).not.toContain('cert-manager');
  });

  test('see only the namespaces that are watched', () => {
    const selector = (watch: Watch) =>
      only(install(define({ webhooks: [VALIDATING] }), { watch }), 'ValidatingWebhookConfiguration').webhooks[0]
        .namespaceSelector;
    expect(selector(Watch.namespaces('x')).matchExpressions).toEqual([
      { key: 'kubernetes.io/metadata.name', operator: 'In', values: ['x'] },
    ]);
    expect(selector(Watch.allNamespaces())).toBeUndefined();
  });

  test('on two ports each have a port of the Service', () => {
    const objects = install(define({ webhooks: [VALIDATING, { ...MUTATING, port: 8443 }] }));
    expect(only(objects, 'Service').spec.ports).toMatchObject([
      { port: 443, targetPort: 9443 },
      { port: 8443, targetPort: 8443 },
    ]);
    expect(only(objects, 'MutatingWebhookConfiguration').webhooks[0].clientConfig.service.port).toBe(8443);
  });
});

test.each<[any, RegExp]>([
  [{ definition: undefined }, /^test\/op: definition is missing\. Give an OperatorDefinition/],
  [{ namespaces: 'ops' }, /no prop namespaces\. Did you mean namespace\?/],
  [{ definition: define({ name: 'a'.repeat(57) }) }, /namespace is missing\. Give it, since the default, "a+-system"/],
  [{ namespace: 'Ops' }, /^test\/op: namespace is "Ops"/],
  [{ watch: ['x'] }, /watch is \["x"\]\. Use Watch\./],
  [{ nodes: { pool: 'a' } }, /nodes is .*Give a NodeTarget/],
  [{ install: 'helm' }, /install is "helm"\. Use one of/],
  [{ imagePullSecrets: 'pull' }, /imagePullSecrets is "pull"\. Give a list/],
  [{ replaces: '2.0.0' }, /replaces is "2.0.0"\. Give the name of the installed CSV/],
])('the bad option %j throws, and leaves nothing in the chart', (options, message) => {
  const chart = newChart();
  expect(() => new Operator(chart, 'op', { definition: define(), ...options })).toThrow(message);
  expect(chart.node.children).toEqual([]);
});

test('an option that the install has no use for warns', () => {
  install(define(), { replaces: 'search.v1.0.0' });
  install(define(), { install: InstallMethod.CSV, certificates: Certificates.certManager() });
  expect(warnings).toEqual([
    expect.stringMatching(/replaces has no effect/),
    expect.stringMatching(/certificates has no effect/),
  ]);
});

test('a WATCH_NAMESPACE that undoes the given watch warns, and one that agrees does not', () => {
  const fixed = (value: string) => define({ env: [{ name: 'WATCH_NAMESPACE', value }] });
  install(fixed('y, x'), { watch: Watch.namespaces('x', 'y') });
  install(fixed('x'));
  expect(warnings).toEqual([]);
  install(fixed(''), { watch: Watch.namespaces('x') });
  expect(warnings).toEqual([expect.stringMatching(/watch is x, but WATCH_NAMESPACE .* all namespaces/)]);
});

test("a webhook's Service starts with a letter, which OLM does not see to", () => {
  const definition = define({ name: '3d', webhooks: [VALIDATING] });
  const objects = install(definition);
  expect(only(objects, 'Service').metadata.name).toBe('webhook-3d-service');
  expect(objects.at(-1).webhooks[0].clientConfig.service.name).toBe('webhook-3d-service');
  install(definition, { install: InstallMethod.CSV });
  expect(warnings).toEqual([expect.stringMatching(/starts with a digit\. Set deploymentName/)]);
});
