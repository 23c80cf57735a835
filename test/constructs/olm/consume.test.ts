import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import { CatalogSource, ClusterCatalog, ClusterExtension, ImagePolicy, NodeTarget, Subscription } from '../../../src';
import { captureWarnings, newChart, only } from '../../support/synth';

captureWarnings();

const IMAGE = 'quay.example/corp/catalog:1';
const SOURCE = { packageName: 'dock', source: 'community', sourceNamespace: 'olm' };
const nodes = new NodeTarget({ labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] });
const placement = { nodeSelector: nodes.nodeSelector, tolerations: nodes.tolerations };

function synth(Type: any, props: object) {
  const chart = newChart({ namespace: 'ops' });
  new Type(chart, 'it', props);
  return only(Testing.synth(chart), Type.name);
}

describe('a Subscription', () => {
  test('follows its channel, and makes no OperatorGroup', () => {
    const chart = newChart({ namespace: 'ops' });
    new Subscription(chart, 'it', { ...SOURCE, channel: 'fast' });
    expect(Testing.synth(chart)).toEqual([
      {
        apiVersion: 'operators.coreos.com/v1alpha1',
        kind: 'Subscription',
        metadata: { name: 'dock', namespace: 'ops' },
        spec: {
          name: 'dock',
          channel: 'fast',
          source: 'community',
          sourceNamespace: 'olm',
          installPlanApproval: 'Automatic',
        },
      },
    ]);
  });

  test('held at a version is manual, and starts at that CSV', () => {
    const specOf = (props: object) => synth(Subscription, { ...SOURCE, version: '1.2.0', ...props }).spec;
    expect(specOf({})).toMatchObject({ installPlanApproval: 'Manual', startingCSV: 'dock.v1.2.0' });
    expect(specOf({ startingCsv: 'd.1.2.0' })).toMatchObject({ installPlanApproval: 'Manual', startingCSV: 'd.1.2.0' });
  });

  test('carries env, resources and nodes in spec.config, and not what only describes the CSV', () => {
    const config = { env: [{ name: 'A', value: '1' }], resources: { limits: { memory: '1Gi' } } };
    const described = { serviceAccountNames: ['dock'], podLabels: { app: 'dock' } };
    expect(synth(Subscription, { ...SOURCE, ...config, ...described, nodes }).spec.config).toEqual({
      ...config,
      ...placement,
    });
  });

  test('takes a variable added later in place of one of that name, and a patch', () => {
    const chart = newChart({ namespace: 'ops' });
    const subscription = new Subscription(chart, 'it', { ...SOURCE, env: [{ name: 'A', value: '1' }] });
    subscription._addEnv({ name: 'A', value: '2' });
    ApiObject.of(subscription).addJsonPatch(JsonPatch.add('/spec/channel', 'patched'));
    expect(Testing.synth(chart)[0].spec).toMatchObject({
      channel: 'patched',
      config: { env: [{ name: 'A', value: '2' }] },
    });
  });

  test('looks for a catalog that it only names where that catalog can be', () => {
    const sourceNamespaceOf = (props: object) => {
      const chart = newChart();
      new Subscription(chart, 'it', { packageName: 'dock', ...props });
      return only(Testing.synth(chart), 'Subscription').spec.sourceNamespace;
    };
    expect(sourceNamespaceOf({ source: 'community-operators', namespace: 'ops' })).toBe('openshift-marketplace');
    expect(sourceNamespaceOf({ source: 'operatorhubio-catalog', namespace: 'ops' })).toBe('olm');
    expect(sourceNamespaceOf({ source: 'community-operators', sourceNamespace: 'mine' })).toBe('mine');
    expect(sourceNamespaceOf({ source: 'corp', namespace: 'ops' })).toBe('ops');
    expect(sourceNamespaceOf({ source: 'corp' })).toBe('olm');
  });

  test("finds a CatalogSource of the same app, which is in OLM's global namespace unless told otherwise", () => {
    const chart = newChart();
    const catalogSource = new CatalogSource(chart, 'corp', { image: IMAGE });
    new Subscription(chart, 'it', { packageName: 'dock', namespace: 'ops', catalogSource });
    expect(only(Testing.synth(chart), 'Subscription').spec).toMatchObject({ source: 'corp', sourceNamespace: 'olm' });
  });
});

test('a namespace is created only when the construct chose it or is asked to, and then once', () => {
  const chart = newChart();
  const chosen = new ClusterExtension(chart, 'a', { packageName: 'dock' });
  new Subscription(chart, 'b', { ...SOURCE, namespace: 'theirs' });
  new Subscription(chart, 'c', { ...SOURCE, namespace: 'asked', createNamespace: true });
  new CatalogSource(chart, 'd', { image: IMAGE, namespace: 'asked', createNamespace: true });
  const namespaces = Testing.synth(chart).filter(({ kind }) => kind === 'Namespace');
  expect(namespaces.map(({ metadata }) => metadata.name)).toEqual(['dock-system', 'asked']);
  expect(chosen.apiObjects.map(({ kind }) => kind)).toEqual(['Namespace', 'ClusterExtension']);
});

test('a CatalogSource serves its image, and can poll and choose nodes', () => {
  const props = { image: IMAGE, priority: -5, pollIntervalMinutes: 30, imagePullSecrets: ['pull'], nodes };
  expect(synth(CatalogSource, props).spec).toEqual({
    sourceType: 'grpc',
    image: IMAGE,
    priority: -5,
    secrets: ['pull'],
    updateStrategy: { registryPoll: { interval: '30m' } },
    grpcPodConfig: placement,
  });
});

test("a ClusterExtension selects its catalog by name, and neither takes the chart's namespace", () => {
  const chart = newChart({ namespace: 'ops' });
  const catalog = new ClusterCatalog(chart, 'corp', { image: IMAGE });
  new ClusterExtension(chart, 'it', { packageName: 'dock', version: '~1.2', catalog, serviceAccountName: 'installer' });
  const selector = { matchLabels: { 'olm.operatorframework.io/metadata.name': 'corp' } };
  expect(Testing.synth(chart).map(({ metadata, spec }) => [metadata, spec])).toEqual([
    [{ name: 'corp' }, { source: { type: 'Image', image: { ref: IMAGE } } }],
    [
      { name: 'dock' },
      {
        namespace: 'ops',
        serviceAccount: { name: 'installer' },
        source: { sourceType: 'Catalog', catalog: { packageName: 'dock', version: '~1.2', selector } },
      },
    ],
  ]);
});

test('a policy reaches the image of either kind of catalog', () => {
  const chart = newChart();
  new ImagePolicy(chart, 'images', { mirrors: { 'quay.example': 'mirror.example' } });
  new CatalogSource(chart, 'v0', { image: IMAGE });
  new ClusterCatalog(chart, 'v1', { image: IMAGE });
  expect(JSON.stringify(Testing.synth(chart)).match(/\w+\.example/g)).toEqual(['mirror.example', 'mirror.example']);
});

test.each<[string, any, object]>([
  ['packageName is missing', Subscription, {}],
  ['source is missing', Subscription, { packageName: 'dock' }],
  ['version is "v1.2.0"', Subscription, { ...SOURCE, version: 'v1.2.0' }],
  ['version is "1.2.0+7"', Subscription, { ...SOURCE, version: '1.2.0+7' }],
  [
    'installPlanApproval is "Automatic"',
    Subscription,
    { ...SOURCE, version: '1.2.0', installPlanApproval: 'Automatic' },
  ],
  ['env[0].value is 1', Subscription, { ...SOURCE, env: [{ name: 'A', value: 1 }] }],
  ['resources.limits.cpu is "lots"', Subscription, { ...SOURCE, resources: { limits: { cpu: 'lots' } } }],
  ['nodes is {"pool":"a"}', Subscription, { ...SOURCE, nodes: { pool: 'a' } }],
  ['image is missing', CatalogSource, {}],
  ['name is "corp.v1"', CatalogSource, { image: IMAGE, name: 'corp.v1' }],
  ['pollIntervalMinutes is 0', CatalogSource, { image: IMAGE, pollIntervalMinutes: 0 }],
  ['image is "corp/catalog:1"', ClusterCatalog, { image: 'corp/catalog:1' }],
  ['image is "quay.example:5000/catalog"', ClusterCatalog, { image: 'quay.example:5000/catalog' }],
  ['pollIntervalMinutes is 5', ClusterCatalog, { image: `${IMAGE}@sha256:${'a'.repeat(64)}`, pollIntervalMinutes: 5 }],
  ['version is "latest"', ClusterExtension, { packageName: 'dock', version: 'latest' }],
  ['channels[0] is "Fast"', ClusterExtension, { packageName: 'dock', channels: ['Fast'] }],
])('a bad prop is refused at the call: %s', (message, Type, props) => {
  expect(() => new Type(newChart(), 'it', props)).toThrow(`test/it: ${message}`);
});

test.each([CatalogSource, ClusterCatalog])('an id that cannot be a name is blamed as such: %p', (Type) => {
  expect(() => new Type(newChart(), 'Corp', { image: IMAGE })).toThrow('name, which defaults to the id, is "Corp"');
});

test('a construct given where a name belongs is refused like any other value', () => {
  const chart = newChart();
  const source: any = new CatalogSource(chart, 'corp', { image: IMAGE });
  expect(() => new Subscription(chart, 'it', { packageName: 'dock', source })).toThrow('test/it: source is ');
});

test('extractContent has OLM serve an image of data alone', () => {
  const chart = newChart();
  new CatalogSource(chart, 'corp', { image: 'quay.example/corp/catalog:1', extractContent: true });
  expect(Testing.synth(chart)[0].spec.grpcPodConfig).toEqual({ extractContent: { catalogDir: '/configs' } });
});
