import { Testing } from 'cdk8s';
import {
  CatalogSecurityContext,
  CatalogSource,
  ClusterCatalog,
  ClusterExtension,
  NodeTarget,
  OperatorGroup,
  Subscription,
  UpgradeConstraintPolicy,
} from '../../src';
import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { reference } from '../support/files';
import { newChart } from '../support/synth';

const cluster = TestCluster.forSuite();
const IMAGE = 'quay.example/corp/catalog:1';
const nodes = new NodeTarget({ labels: { pool: 'infra' }, taints: ['infra=yes:NoSchedule'] });

beforeAll(async () => {
  const crds = readObjects(reference('olm/olm-crds')).map(({ object }) => object);
  await cluster.apply(crds.filter(({ spec }) => spec.names.kind !== 'ClusterServiceVersion'));
}, 180_000);

test('the server takes the objects of OLM v0, with the fewest props and with all of them', async () => {
  const chart = newChart({ namespace: 'ops' });
  new CatalogSource(chart, 'least', { image: IMAGE, createNamespace: true });
  const catalogSource = new CatalogSource(chart, 'most', {
    image: IMAGE,
    displayName: 'Corp',
    publisher: 'Corp',
    priority: -10,
    pollIntervalMinutes: 30,
    imagePullSecrets: ['pull'],
    nodes,
    securityContextConfig: CatalogSecurityContext.RESTRICTED,
  });
  new OperatorGroup(chart, 'group');
  new Subscription(chart, 'dock', { packageName: 'dock', source: 'least' });
  const quantity = (value: string | number): any => value;
  new Subscription(chart, 'quay', {
    packageName: 'quay',
    catalogSource,
    channel: 'stable',
    version: '1.2.0',
    env: [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
    envFrom: [{ configMapRef: { name: 'settings' } }],
    resources: { requests: { cpu: quantity(0.5), memory: quantity('1Gi') } },
    nodes,
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } },
    volumes: [{ name: 'info', downwardApi: { items: [{ path: 'a', fieldRef: { fieldPath: 'metadata.name' } }] } }],
    volumeMounts: [{ name: 'info', mountPath: '/info' }],
    annotations: { 'corp.example/team': 'search' },
  });
  await cluster.apply(Testing.synth(chart));
  const { body } = await cluster.request(
    'GET',
    '/apis/operators.coreos.com/v1alpha1/namespaces/ops/subscriptions/quay',
  );
  expect(body.spec).toMatchObject({ startingCSV: 'quay.v1.2.0', config: { nodeSelector: { pool: 'infra' } } });
});

test('the server takes the objects of OLM v1, with the fewest props and with all of them', async () => {
  const chart = newChart();
  new ClusterCatalog(chart, 'least', { image: `localhost:5000/catalog:1@sha256:${'a'.repeat(64)}` });
  const options = { labels: { tier: 'corp' }, priority: 5, pollIntervalMinutes: 10 };
  const catalog = new ClusterCatalog(chart, 'most', { image: IMAGE, ...options });
  new ClusterExtension(chart, 'dock', { packageName: 'dock' });
  new ClusterExtension(chart, 'quay', {
    packageName: 'quay',
    version: '>=1.2.0, <2',
    channels: ['stable'],
    catalog,
    catalogLabels: { tier: 'corp' },
    serviceAccountName: 'installer',
    upgradeConstraintPolicy: UpgradeConstraintPolicy.SELF_CERTIFIED,
    crdUpgradeSafety: false,
  });
  await cluster.apply(Testing.synth(chart));
  expect((await cluster.request('GET', '/apis/olm.operatorframework.io/v1/clusterextensions')).body.items).toHaveLength(
    2,
  );
});

test("a ClusterExtension's version is refused exactly where the server refuses it", async () => {
  const versions = [
    ...[
      '1.2.0',
      'v1.2',
      '1',
      '*',
      '1.x',
      '1.2.*',
      '1.*',
      '~1.2',
      '~> 1.2',
      '^1.2.3-rc.1+7',
      '!=1.2.0',
      '= 1.2.0',
      '==1.2.0',
    ],
    ...[
      '>=1.2.0, <2',
      '>=1.2.0 <2.0.0',
      '>=1 , <2',
      '1.2 || 2.*',
      '1.2 || 2.0.*',
      '1.2 || *',
      ' 1.2.0 ',
      '1.0.0 - 2.0.0',
    ],
    ...['latest', '01.2.0', '1.2.3.4', '>=', '1.2.0,', '1.2.0-', `1.0.0-${'a'.repeat(60)}`],
  ];
  const ours = versions.filter((version) => {
    try {
      return new ClusterExtension(newChart(), 'it', { packageName: 'dock', version });
    } catch {
      return false;
    }
  });
  const theirs = [];
  for (const version of versions) {
    const { status } = await cluster.request('POST', '/apis/olm.operatorframework.io/v1/clusterextensions?dryRun=All', {
      apiVersion: 'olm.operatorframework.io/v1',
      kind: 'ClusterExtension',
      metadata: { name: 'probe' },
      spec: { namespace: 'ops', source: { sourceType: 'Catalog', catalog: { packageName: 'dock', version } } },
    });
    if (status === 201) theirs.push(version);
  }
  expect(ours).toEqual(theirs);
});
