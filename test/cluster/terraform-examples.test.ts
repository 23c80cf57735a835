import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { Delivery, namespace } from '../support/delivery';
import { EXAMPLES, OLM_NAMESPACES, synthExample } from '../support/examples';
import { tempFile } from '../support/files';
import { thirdPartyCrdsFor } from '../support/third-party-crds';
import { Tofu } from '../support/tofu';

jest.setTimeout(900_000);

describe.each(EXAMPLES)('%s', (name) => {
  const cluster = TestCluster.forSuite();
  let dist: string;
  let objects: any[];
  const countLive = async () => {
    const { stdout } = await cluster.kubectl(['get', '--ignore-not-found', '-o', 'name', '-f', tempFile(objects)]);
    return stdout.split('\n').length - 1;
  };

  beforeAll(async () => {
    ({ dist } = await synthExample(name));
    objects = readObjects(dist).map(({ object }) => object);
    await cluster.apply([...thirdPartyCrdsFor(objects), ...OLM_NAMESPACES.map((it) => namespace(it))]);
  });

  test('applies with OpenTofu, plans nothing a second time and is destroyed whole', async () => {
    const tofu = new Tofu(cluster);
    await tofu.write(dist);
    await tofu.apply();
    expect(await countLive()).toBe(objects.length);
    await tofu.requireEmptyPlan();
    await tofu.destroy();
    expect(await countLive()).toBe(0);
  });

  test('installs with apply', async () => {
    await new Delivery(cluster).applied(dist, '--no-wait', '--timeout', '2');
    expect(await countLive()).toBe(objects.length);
  });
});
