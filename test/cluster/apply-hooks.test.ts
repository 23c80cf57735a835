import { TestCluster } from '../support/cluster';
import { claim, configMap, Delivery, eventually, namespace, object, workload } from '../support/delivery';

jest.setTimeout(300_000);
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);

function hook(wanted: any, events: string, { weight = 0, policy = '' } = {}) {
  const annotations = {
    'helm.sh/hook': events,
    'helm.sh/hook-weight': `${weight}`,
    'helm.sh/hook-delete-policy': policy,
  };
  return { ...wanted, metadata: { ...wanted.metadata, annotations } };
}

function job(id: string, image = 'example.com/task:1') {
  return object('batch/v1', 'Job', id, {
    spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } } },
  });
}

/** Plays the Job controller, once the run has said that it waits for the Job. */
async function end(run: ReturnType<Delivery['start']>, task: any, outcome: 'Complete' | 'Failed') {
  await run.said(RegExp(`waiting for Job \\w+/${task.metadata.name}: it has not finished`));
  const time = '2026-01-01T00:00:00Z';
  const types = [outcome === 'Complete' ? 'SuccessCriteriaMet' : 'FailureTarget', outcome];
  const conditions = types.map((type) => ({ type, status: 'True', message: 'it ran out of tries' }));
  await delivery.setStatus(task, {
    conditions,
    startTime: time,
    ...(outcome === 'Complete' && { completionTime: time }),
  });
}

const areThere = (...objects: object[]) => Promise.all(objects.map(async (each) => Boolean(await delivery.get(each))));

test('hooks for deletions, rollbacks and tests are passed over, by name', async () => {
  const hooks = ['pre-delete', 'post-delete,post-rollback', 'test'].map((events, at) =>
    hook(job(`default/j${at}`), events),
  );
  const { stdout } = await delivery.applied([configMap('default/settings'), ...hooks]);
  expect(stdout).toContain('skipped   Job default/j0: it is a Helm hook for pre-delete, which is never installed.');
  expect(stdout).toContain('Done: 1 created, 3 skipped.');
  expect(await areThere(...hooks)).toEqual([false, false, false]);
});

test('hooks run by event and weight, are cleaned up by policy, and run again on a bump', async () => {
  const account = hook(object('v1', 'ServiceAccount', 'run/z'), 'pre-install,pre-upgrade', {
    policy: 'hook-succeeded',
  });
  const first = hook(job('run/y'), 'pre-install', { policy: 'hook-succeeded' });
  const migrate = (version: number) =>
    hook(job('run/a', `example.com/task:${version}`), 'pre-install, pre-upgrade', { weight: 5 });
  const after = hook(job('run/after'), 'post-upgrade');
  const volume = hook(claim('run/data'), 'pre-install,pre-upgrade');
  const app = (version: number) => workload('Deployment', 'run/app', { image: `example.com/app:${version}` });
  const release = (version: number) => [
    after,
    migrate(version),
    first,
    account,
    volume,
    app(version),
    namespace('run'),
  ];

  const install = delivery.start(release(1), ['--prune', 'run', '--no-wait']);
  await eventually(() => delivery.get(first));
  expect(await areThere(account, migrate(1))).toEqual([true, false]);
  await end(install, first, 'Complete');
  await eventually(() => delivery.get(migrate(1)));
  expect(await areThere(account, app(1))).toEqual([true, false]);
  await end(install, migrate(1), 'Complete');
  expect(await install.done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/skipped +Job run\/after.*an install/),
  });
  expect(await areThere(account, first, migrate(1), after, app(1))).toEqual([false, false, true, false, true]);
  const { uid } = (await delivery.get(volume)).metadata;

  expect((await delivery.applied(release(2), '--dry-run')).stdout).toContain('Job run/a: a pre-upgrade hook');
  const bump = delivery.start(release(2), ['--prune', 'run']);
  await end(bump, migrate(2), 'Complete');
  await bump.said(/readiness: waiting for Deployment run\/app/);
  expect(await areThere(first, after)).toEqual([false, false]);
  await delivery.finishRollout(app(2));
  await end(bump, after, 'Complete');
  expect((await bump.done).code).toBe(0);
  expect(JSON.stringify((await delivery.get(migrate(2))).spec)).toContain('task:2');
  expect((await delivery.get(volume)).metadata).toMatchObject({ uid });

  await delivery.applied([app(2), namespace('run')], '--prune', 'run', '--no-wait');
  expect(await areThere(migrate(2), after, volume)).toEqual([false, false, true]);
});

test('a workload that needs a post-install hook does not keep it from running', async () => {
  const [app, certify] = [workload('Deployment', 'default/needy'), hook(job('default/certify'), 'post-install')];
  const run = delivery.start([app, certify], ['--timeout', '30']);
  await end(run, certify, 'Complete');
  await delivery.finishRollout(app);
  expect((await run.done).code).toBe(0);
});

test('a hook that fails ends the run before anything after it, and the next run tries it again', async () => {
  const [check, seed] = [
    hook(job('default/check'), 'pre-install', { policy: 'hook-failed' }),
    hook(job('default/seed'), 'post-install'),
  ];
  const app = workload('Deployment', 'default/guarded');
  const start = () => delivery.start([check, seed, app], ['--no-wait']);
  const failed = { code: 2, stderr: expect.stringMatching(/hooks: a hook failed:\n {2}Job .*it ran out of tries/) };
  let run = start();
  await end(run, check, 'Failed');
  expect(await run.done).toMatchObject(failed);
  expect(await areThere(check, app)).toEqual([false, false]);

  run = start();
  await end(run, check, 'Complete');
  await end(run, seed, 'Failed');
  expect(await run.done).toMatchObject(failed);
  run = start();
  await end(run, seed, 'Complete');
  expect((await run.done).code).toBe(0);
});
