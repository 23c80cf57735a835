import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { namespace } from '../support/delivery';
import { EXAMPLES, OLM_NAMESPACES, synthExample } from '../support/examples';
import { thirdPartyCrdsFor } from '../support/third-party-crds';

// Each example is written for a cluster of its own.
describe.each(EXAMPLES)('%s', (name) => {
  const cluster = TestCluster.forSuite();

  test('is accepted by server-side apply with strict validation', async () => {
    const objects = readObjects((await synthExample(name)).dist).map(({ object }) => object);
    expect(objects).not.toEqual([]);
    await cluster.apply([...thirdPartyCrdsFor(objects), ...OLM_NAMESPACES.map((it) => namespace(it)), ...objects]);
  });
});
