import { setTimeout as sleep } from 'node:timers/promises';
import { CloudPlatform } from '../../src';
import { toYamlStream } from '../../src/core/yaml/write';
import { synthManager } from '../constructs/vendors/cloud-controller/support';
import { TestCluster } from '../support/cluster';

const cluster = TestCluster.forSuite();
const proxy = { httpsProxy: 'http://proxy.example.com:3128', noProxy: ['.svc'] };

test.each(Object.values(CloudPlatform))('the server accepts %s', async (platform) => {
  await expect(cluster.apply(synthManager({ platform, proxy }))).resolves.toBeUndefined();
});

test.each(['AWS', 'Azure'])('the server accepts the bootstrap Pod of %s', async (platform) => {
  await expect(cluster.apply(synthManager({ platform, bootstrap: true }))).resolves.toBeUndefined();
});

test('in kube-system it goes in by client-side apply, whose annotation must hold the public roots', async () => {
  const objects = synthManager({ platform: 'OpenStack', namespace: 'kube-system' });
  expect(await cluster.kubectl(['apply', '-f', '-'], toYamlStream(objects))).toMatchObject({ code: 0 });
});

describe('the admission policies', () => {
  const SERVICES = '/api/v1/namespaces/default/services';
  const MERGE = { 'content-type': 'application/merge-patch+json' };
  const create = (annotations: object, query = '?dryRun=All') =>
    cluster.request('POST', SERVICES + query, {
      metadata: { name: 'web', annotations },
      spec: { ports: [{ port: 80 }] },
    });

  /** The server takes a moment to load a new policy. */
  async function refusalOf(send: () => Promise<{ status: number; body: any }>) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const { status, body } = await send();
      if (status === 422) return body.message;
      await sleep(200);
    }
    return 'accepted';
  }

  beforeAll(async () => {
    for (const platform of ['AWS', 'GCP']) await cluster.apply(synthManager({ platform }));
    await cluster.apply(synthManager({ platform: 'Azure', namespace: 'cloud', createNamespace: true }));
  });

  test.each([
    ['cloud.google.com/network-tier', 'Premium', 'Gold', /Standard or Premium/],
    ['service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout', '4', '3', /between 4 and 100/],
  ])('%s may be %s and not %s', async (key, good, bad, message) => {
    expect(await refusalOf(() => create({ [key]: bad }))).toMatch(message);
    expect((await create({ [key]: good })).status).toBe(201);
  });

  test("an AWS load balancer's type cannot change", async () => {
    const key = 'service.beta.kubernetes.io/aws-load-balancer-type';
    expect((await create({ [key]: 'nlb' }, '')).status).toBe(201);
    const patch = () =>
      cluster.request('PATCH', `${SERVICES}/web?dryRun=All`, { metadata: { annotations: { [key]: null } } }, MERGE);
    expect(await refusalOf(patch)).toMatch(/keeps its type/);
  });

  test("Azure's node manager, in the chosen namespace, may update its own node and no other", async () => {
    await cluster.request('POST', '/api/v1/nodes', { metadata: { name: 'a' } });
    const labelFrom = (node: string) =>
      cluster.request(
        'PATCH',
        '/api/v1/nodes/a?dryRun=All',
        { metadata: { labels: { zone: '1' } } },
        {
          ...MERGE,
          'impersonate-user': 'system:serviceaccount:cloud:cloud-node-manager',
          'impersonate-extra-authentication.kubernetes.io%2Fnode-name': node,
        },
      );
    expect(await refusalOf(() => labelFrom('b'))).toMatch(/does not run on a/);
    expect((await labelFrom('a')).status).toBe(200);
  });
});
