import * as fs from 'node:fs';
import { k8s } from 'cdk8s-plus-27';
import { Certificates, InstallMethod, OperatorDefinition, Watch } from '../../src/constructs/operator';
import { toYamlStream } from '../../src/core/yaml/write';
import {
  CA_PEM,
  CONVERSION,
  csvOf,
  define,
  install,
  kubebuilderObjects,
  MUTATING,
  READ_NODES,
  READ_PODS,
  templateIn,
  VALIDATING,
  widgetCrdFile,
} from '../constructs/operator/fixtures';
import { widgetCrd } from '../support/bundles';
import { TestCluster } from '../support/cluster';
import { reference, tempFile } from '../support/files';
import { captureWarnings } from '../support/synth';
import { thirdPartyCrds } from '../support/third-party-crds';

const cluster = TestCluster.forSuite();
const METHODS = Object.values(InstallMethod);
const BUNDLES = fs
  .readdirSync(reference('bundles'))
  .filter((name) => fs.statSync(reference('bundles', name)).isDirectory());
captureWarnings();

beforeAll(async () => {
  const monitoring = ['ServiceMonitor', 'PrometheusRule'].map((kind) => {
    const [plural, group] = [`${kind.toLowerCase()}s`, 'monitoring.coreos.com'];
    const crd = widgetCrd();
    return { ...crd, metadata: { name: `${plural}.${group}` }, spec: { ...crd.spec, group, names: { kind, plural } } };
  });
  const needed = ['ClusterServiceVersion', 'OperatorGroup', 'Certificate', 'Issuer'];
  await cluster.apply([...monitoring, ...thirdPartyCrds().filter(({ spec }) => needed.includes(spec.names.kind))]);
}, 180_000);

/** Server-side and strict, and without force, so that a conflict shows. */
function apply(objects: any[], ...flags: string[]) {
  return cluster.kubectl(['apply', '--server-side', '--validate=strict', ...flags, '-f', '-'], toYamlStream(objects));
}

/** Stores nothing, since published operators own CRDs of the same names. */
async function expectAccepted(objects: any[]) {
  await cluster.createNamespacesOf(objects);
  const { code, stderr } = await apply(objects, '--dry-run=server', '--force-conflicts');
  expect(code === 0 ? 'accepted' : stderr).toBe('accepted');
}

describe('published bundles', () => {
  test('there are 26', () => expect(BUNDLES).toHaveLength(26));

  test.each(BUNDLES.filter((name) => name !== 'soteria'))('%s installs both ways', async (name) => {
    const definition = OperatorDefinition.fromBundle(reference('bundles', name));
    const objects = METHODS.flatMap((method) => install(definition, { install: method }));
    await expectAccepted([...new Map(objects.map((object) => [JSON.stringify(object), object])).values()]);
  });

  test('soteria installs as a CSV, and is refused as manifests for its APIServices', async () => {
    const definition = OperatorDefinition.fromBundle(reference('bundles/soteria'));
    await expectAccepted(install(definition, { install: InstallMethod.CSV }));
    expect(() => install(definition)).toThrow(/APIServices/);
  });
});

test('webhooks are accepted with each source of certificates, from props and from manifests', async () => {
  const definitions = [
    define({ crds: [widgetCrdFile()], webhooks: [VALIDATING, MUTATING, CONVERSION] }),
    OperatorDefinition.fromManifests(tempFile(kubebuilderObjects())),
  ];
  const sources = [
    Certificates.certManager(),
    Certificates.openShiftServiceCa(),
    Certificates.fromSecret('tls', CA_PEM),
  ];
  const options = [...sources.map((certificates) => ({ certificates })), { install: InstallMethod.CSV }];
  await expectAccepted(definitions.flatMap((definition) => options.flatMap((each) => install(definition, each))));
});

test('the default pod passes the restricted Pod Security level, which a root one does not', async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: 'restricted', labels } });
  const statusOf = async (definition: OperatorDefinition) => {
    const pod = { metadata: { name: 'operator' }, spec: templateIn(install(definition)).spec };
    return (await cluster.request('POST', '/api/v1/namespaces/restricted/pods?dryRun=All', pod)).status;
  };
  expect(await statusOf(define({ webhooks: [VALIDATING] }))).toBe(201);
  expect(await statusOf(define({ securityContext: { runAsUser: 0 } }))).toBe(403);
});

describe.each([
  ['own', Watch.ownNamespace(), ['home']],
  ['two', Watch.namespaces('x', 'y'), ['home', 'x', 'y']],
  ['all', Watch.allNamespaces(), ['home', 'x', 'y', 'other', 'cluster']],
])('watching %s', (label, watch, expected) => {
  test.each(METHODS)('an install as %s has its permissions there and at home, and nowhere else', async (method) => {
    const home = `${label}-${method}`;
    const definition = define({ permissions: [READ_PODS], clusterPermissions: [READ_NODES] });
    const objects = install(definition, { namespace: home, install: method, watch });
    await cluster.createNamespacesOf(objects);
    await cluster.apply(objects);
    const can = async (verb: string, resource: string, namespace = '') => {
      const spec = { user: `system:serviceaccount:${home}:search`, resourceAttributes: { verb, resource, namespace } };
      const { body } = await cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      return body.status.allowed;
    };
    const places = Object.entries({ home, x: 'x', y: 'y', other: 'other', cluster: '' });
    const whereCan = async (verb: string, resource: string) => {
      const answers = await Promise.all(places.map(([, namespace]) => can(verb, resource, namespace)));
      return places.filter((_, index) => answers[index]).map(([place]) => place);
    };
    expect(await whereCan('list', 'pods')).toEqual(expected);
    expect(await whereCan('delete', 'pods')).toEqual([]);
    expect(await whereCan('get', 'secrets')).toEqual([]);
    expect(await can('get', 'nodes')).toBe(true);
  });
});

describe('after OLM has written a CSV back', () => {
  const definition = define({
    permissions: [{ ...READ_PODS, resourceNames: [] }],
    env: [
      { name: 'EMPTY', value: '' },
      { name: 'CPUS', valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } } },
    ],
    resources: { limits: { cpu: k8s.Quantity.fromString('1000m') } },
    volumes: [{ name: 'scratch', emptyDir: {} }],
    volumeMounts: [{ name: 'scratch', mountPath: '/tmp', readOnly: false }],
    webhooks: [VALIDATING],
  });

  /** OLM reads the CSV into Go structs and writes all of it again: empty structs appear, and zero values go. */
  async function writeBackAsOlm(namespace: string) {
    const url = `/apis/operators.coreos.com/v1alpha1/namespaces/${namespace}/clusterserviceversions/search.v2.1.0`;
    const { body: csv } = await cluster.request('GET', url);
    const { deployments, permissions } = csv.spec.install.spec;
    const [container] = deployments[0].spec.template.spec.containers;
    Object.assign(csv.metadata.annotations, { 'olm.operatorGroup': namespace, 'olm.targetNamespaces': namespace });
    csv.spec = {
      cleanup: { enabled: false },
      apiservicedefinitions: {},
      customresourcedefinitions: {},
      provider: {},
      ...csv.spec,
    };
    deployments[0].spec.strategy ??= {};
    container.resources.limits.cpu = '1';
    container.env[2].valueFrom.resourceFieldRef.divisor ??= '0';
    delete container.env[1].value;
    delete container.volumeMounts[0].readOnly;
    delete permissions[0].rules[0].resourceNames;
    expect((await cluster.request('PUT', `${url}?fieldManager=olm`, csv)).status).toBe(200);
  }

  test('it can be applied again server-side, unchanged or changed', async () => {
    const options = { namespace: 'again', createNamespace: true, install: InstallMethod.CSV };
    await cluster.apply(install(definition, options));
    await writeBackAsOlm('again');
    expect(await apply(install(definition, options))).toMatchObject({ code: 0 });
    expect(await apply(install(definition, { ...options, image: 'corp/fork:1' }))).toMatchObject({ code: 0 });
  });

  test('the same CSV as its author spelt it conflicts, so the test above means something', async () => {
    const csv = csvOf(definition);
    csv.metadata.namespace = 'default';
    await cluster.apply([csv]);
    await writeBackAsOlm('default');
    expect((await apply([csv])).stderr).toMatch(/conflict/);
  });
});
