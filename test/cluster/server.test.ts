import { TestCluster } from '../support/cluster';

const cluster = TestCluster.forSuite();
const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'default' } };

test('the test cluster stores a valid object', async () => {
  await cluster.apply([configMap]);
  expect((await cluster.request('GET', '/api/v1/namespaces/default/configmaps/a')).status).toBe(200);
});

test('the test cluster refuses an unknown field, so that acceptance means something', async () => {
  await expect(cluster.apply([{ ...configMap, dta: {} }])).rejects.toThrow(/dta/);
});
