import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { EXAMPLES, synthExample } from '../support/examples';
import { thirdPartyCrdsFor } from '../support/third-party-crds';

// Each example is written for a cluster of its own.
describe.each(EXAMPLES)('%s', (name) => {
  const cluster = TestCluster.forSuite();

  test('is accepted by server-side apply with strict validation', async () => {
    const objects = readObjects((await synthExample(name)).dist).map(({ object }) => object);
    expect(objects).not.toEqual([]);
    // Every OpenShift cluster has this namespace.
    await cluster.createNamespacesOf([{ metadata: { namespace: 'openshift-operators' } }]);
    await cluster.apply([...thirdPartyCrdsFor(objects), ...objects]);
  });
});
