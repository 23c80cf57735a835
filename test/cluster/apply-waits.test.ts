import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as https from 'node:https';
import * as path from 'node:path';
import { freePort, TestCluster } from '../support/cluster';
import {
  configMap,
  Delivery,
  eventually,
  namespace,
  object,
  widget,
  widgetCrd,
  widgetWebhook,
  workload,
} from '../support/delivery';
import { tempFolder } from '../support/files';
import { thirdPartyCrds } from '../support/third-party-crds';

jest.setTimeout(120_000);
const cluster = TestCluster.forSuite({ webhooks: true });
const delivery = new Delivery(cluster);

const servers: https.Server[] = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** A TLS webhook on loopback that is down until `listen`. It denies a size over 9. */
async function webhookServer() {
  const [key, cert] = ['key', 'cert'].map((name) => path.join(tempFolder(), name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=webhook'.split(' ');
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...request, ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const reviewed: string[] = [];
  const server = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, async (from, to) => {
    const review = JSON.parse(Buffer.concat(await from.toArray()).toString());
    reviewed.push(review.request.name);
    const allowed = review.request.object.spec.size <= 9;
    const response = { uid: review.request.uid, allowed, status: { message: 'that is too large' } };
    to.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  servers.push(server);
  const port = await freePort();
  const clientConfig = { url: `https://127.0.0.1:${port}/`, caBundle: fs.readFileSync(cert, 'base64') };
  return { clientConfig, reviewed, listen: () => server.listen(port, '127.0.0.1') };
}

describe('webhooks', () => {
  test.each([
    ['late', []],
    ['hasty', ['--no-wait']],
  ])('a webhook that comes up late is tried until it answers: %s %j', async (name, flags) => {
    const group = `${name}.test`;
    const hook = await webhookServer();
    const input = [widget(group, 'default/w'), widgetWebhook(name, group, hook.clientConfig), widgetCrd(group)];
    const run = delivery.start(input, flags);
    await run.said(/custom resources: waiting for Widget default\/w: .*failed calling webhook/);
    hook.listen();
    expect((await run.done).code).toBe(0);
    expect(hook.reviewed).toContain('w');
  });

  test('a webhook that never answers fails at the timeout, with the phase, the object and the reason', async () => {
    const hook = await webhookServer();
    const input = [widget('dead.test', 'default/w'), widgetWebhook('dead', 'dead.test', hook.clientConfig)];
    await cluster.apply([widgetCrd('dead.test')]);
    const { code, stderr } = await delivery.apply(input, '--timeout', '1s');
    expect(code).toBe(2);
    expect(stderr).toMatch(
      /error: custom resources: timed out after 1s.*\n {2}Widget default\/w .*failed calling webhook/,
    );
  });

  test('a denial is not tried again, and is tied to its object', async () => {
    const hook = await webhookServer();
    hook.listen();
    const widgets = [1, 10, 2].map((size) => widget('strict.test', `default/w${size}`, size));
    const input = [...widgets, widgetWebhook('strict', 'strict.test', hook.clientConfig), widgetCrd('strict.test')];
    const { code, stderr } = await delivery.apply(input);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/:\n {2}Widget default\/w10 .*that is too large\n$/)]);
    expect(hook.reviewed).toEqual(['w1', 'w10', 'w2']);
  });

  test('a resource waits for the workload behind its webhook, others do not, and the rest is awaited last', async () => {
    const [backend, other] = ['backend', 'other'].map((app) => workload('Deployment', `default/${app}`, { app }));
    const spec = { selector: { app: 'backend' }, ports: [{ port: 443 }] };
    const hook = widgetWebhook('gate', 'gated.test', { service: { namespace: 'default', name: 'hook' } });
    // No Service can be reached here, so the server must never make the call.
    hook.webhooks[0].matchConditions = [{ name: 'never', expression: 'false' }];
    const [gated, free] = [widget('gated.test', 'default/gated'), widget('free.test', 'default/free')];
    const crds = [widgetCrd('gated.test'), widgetCrd('free.test')];
    const run = delivery.start([
      gated,
      free,
      hook,
      object('v1', 'Service', 'default/hook', { spec }),
      backend,
      other,
      ...crds,
    ]);

    await run.said(/waiting for Widget default\/gated: its webhook is served by Deployment default\/backend/);
    expect([await delivery.get(gated), await delivery.get(free)]).toEqual([undefined, expect.anything()]);
    await delivery.finishRollout(backend);
    await run.said(/readiness: waiting for Deployment default\/other/);
    expect(await delivery.get(gated)).toBeDefined();
    await delivery.finishRollout(other);
    expect((await run.done).code).toBe(0);
  });

  test("a renamed operator's old webhook is pruned before it can refuse the resources", async () => {
    const [old, current] = [await webhookServer(), await webhookServer()];
    const crd = widgetCrd('renamed.test');
    await delivery.applied([crd, widgetWebhook('old', 'renamed.test', old.clientConfig)], '--prune', 'renamed');
    current.listen();
    const input = [
      crd,
      widgetWebhook('new', 'renamed.test', current.clientConfig),
      widget('renamed.test', 'default/w'),
    ];
    expect((await delivery.applied(input, '--prune', 'renamed', '--timeout', '30')).stdout).toContain('1 pruned');
    expect(current.reviewed).toContain('w');
  });
});

test('pruning waits for a finalizer while the operator still runs, then takes the webhook before its backend', async () => {
  const [resource, operator] = [widget('order.test', 'default/w'), workload('Deployment', 'default/operator')];
  const hook = widgetWebhook('order', 'unused.test', (await webhookServer()).clientConfig);
  const flags = ['--prune', 'order', '--no-wait'];
  await delivery.applied([widgetCrd('order.test'), resource, operator, hook], ...flags);
  for (const each of [resource, operator, hook]) {
    await delivery.patch(each, { metadata: { finalizers: ['order.test/hold'] } });
  }

  const run = delivery.start([configMap('default/rest')], flags);
  await run.said(/prune: waiting for Widget default\/w: .*held by order.test\/hold/);
  for (const each of [operator, hook]) expect((await delivery.get(each)).metadata.deletionTimestamp).toBeUndefined();
  await delivery.patch(resource, { metadata: { finalizers: null } });
  expect(await run.done).toMatchObject({ code: 0, stdout: expect.stringContaining('1 pruned, 2 deleting') });
  const [first, second] = await Promise.all([hook, operator].map(async (each) => (await delivery.get(each)).metadata));
  expect([first.deletionTimestamp, second.deletionTimestamp]).not.toContain(undefined);
  expect(Number(first.resourceVersion)).toBeLessThan(Number(second.resourceVersion));
});

test('a rollout is awaited for this change, and not for the one before', async () => {
  const before = workload('Deployment', 'default/rolling');
  await delivery.applied([before], '--no-wait');
  await delivery.finishRollout(before);
  const run = delivery.start([workload('Deployment', 'default/rolling', { image: 'example.com/app:2' })]);
  await run.said(/has not seen this change/);
  const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', message: 'stuck' }];
  await delivery.setStatus(before, { observedGeneration: 2, conditions });
  expect(await run.done).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/default\/rolling .*deadline: stuck/),
  });
});

describe('OLM', () => {
  const olm = (kind: string, id: string, spec: object) => object('operators.coreos.com/v1alpha1', kind, id, { spec });
  const csv = (id: string, more = {}) =>
    olm('ClusterServiceVersion', id, { displayName: 'x', install: { strategy: 'deployment' }, ...more });
  const plan = (id: string, ...clusterServiceVersionNames: string[]) =>
    olm('InstallPlan', id, { approval: 'Manual', approved: false, clusterServiceVersionNames });
  const held = (home: string) =>
    olm('Subscription', `${home}/op`, {
      name: 'op',
      source: 'catalog',
      sourceNamespace: 'olm',
      installPlanApproval: 'Manual',
      startingCSV: 'op.v1',
    });
  const isApproved = async (wanted: object) => (await delivery.get(wanted)).spec.approved;
  beforeAll(() => cluster.apply(thirdPartyCrds().filter(({ spec }) => spec.group === 'operators.coreos.com')));

  test('a CSV is awaited, and the one that it replaces is pruned only after it has succeeded', async () => {
    const [first, second] = [csv('default/op.v1'), csv('default/op.v2', { replaces: 'op.v1' })];
    await delivery.applied([first], '--prune', 'csv', '--no-wait');
    const run = delivery.start([second], ['--prune', 'csv']);
    await run.said(/waiting for ClusterServiceVersion default\/op.v2/);
    await delivery.setStatus(second, { phase: 'Pending', reason: 'RequirementsNotMet' });
    await run.said(/RequirementsNotMet/);
    expect(await delivery.get(first)).toBeDefined();
    await delivery.setStatus(second, { phase: 'Succeeded' });
    expect((await run.done).code).toBe(0);
    expect(await delivery.get(first)).toBeUndefined();
  });

  test('a held Subscription gets its own plan approved and no other, and its resources wait for their CRD', async () => {
    const others = [plan('held/upgrade', 'op.v2'), plan('held/mixed', 'op.v1', 'other.v9'), plan('default/p', 'op.v1')];
    await cluster.apply([namespace('held'), ...others]);
    const resource = widget('late-crd.test', 'w');
    const run = delivery.start([held('held'), resource], ['--prune', 'held']);
    await run.said(/no CRD for Widget.late-crd.test yet.*would also install other.v9/);

    const own = plan('held/own', 'op.v1');
    await cluster.apply([own]);
    await eventually(() => isApproved(own));
    await cluster.apply([csv('held/op.v1'), widgetCrd('late-crd.test', { scope: 'Cluster' })]);
    await run.said(/readiness: waiting for Subscription held\/op: ClusterServiceVersion held\/op.v1/);
    await delivery.setStatus(csv('held/op.v1'), { phase: 'Succeeded' });
    expect((await run.done).code).toBe(0);
    expect(await Promise.all(others.map(isApproved))).toEqual([false, false, false]);
    const { uid } = (await delivery.get(resource)).metadata;
    expect((await delivery.inventory('held')).made['Widget.late-crd.test//w']).toBe(uid);
  });

  test('--no-wait approves a plan that is there, and warns when none comes', async () => {
    await cluster.apply([namespace('quick'), namespace('slow'), plan('quick/p', 'op.v1')]);
    const { stderr } = await delivery.applied([held('quick'), held('slow')], '--no-wait', '--timeout', '1');
    expect(await isApproved(plan('quick/p'))).toBe(true);
    expect(stderr).toMatch(/warning: no InstallPlan was approved.*\n {2}Subscription slow\/op [^\n]*\n$/);
  });
});
