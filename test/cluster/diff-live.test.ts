import * as fs from 'node:fs';
import { Testing } from 'cdk8s';
import { IntelGpuDevicePlugin, IntelOperator } from '../../src';
import { readObjects } from '../../src/core/yaml/read';
import { lines } from '../core/diff/fixtures';
import { startCli } from '../support/cli';
import { TestCluster } from '../support/cluster';
import { claim, configMap, Delivery, namespace, object, urlOf, widget, widgetCrd, workload } from '../support/delivery';
import { reference, tempFile } from '../support/files';
import { captureWarnings, newChart } from '../support/synth';

jest.setTimeout(180_000);
captureWarnings();
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);

function diff(input: object[], flags: string[] = [], env: object = {}) {
  return startCli(['diff', '--live', tempFile(input), ...flags], { env: { ...cluster.env, ...env } }).done;
}

async function planOf(input: object[], flags: string[] = [], env: object = {}) {
  const { code, stdout, stderr } = await diff(input, ['--json', ...flags], env);
  if (code === 2) throw new Error(stderr);
  return { code, ...JSON.parse(stdout) };
}

async function writeAs(manager: string, target: object, edit: (live: any) => unknown) {
  const live = await delivery.get(target);
  edit(live);
  const { status, body } = await cluster.request('PUT', `${urlOf(target)}?fieldManager=${manager}`, live);
  if (status !== 200) throw new Error(body.message);
}

/** The environment of a user who may read these resources, and do nothing else. */
async function readerOf(name: string, rules: object[]) {
  const rbac = 'rbac.authorization.k8s.io';
  await cluster.apply([
    object(`${rbac}/v1`, 'ClusterRole', name, { rules: rules.map((rule) => ({ verbs: ['get', 'list'], ...rule })) }),
    object(`${rbac}/v1`, 'ClusterRoleBinding', name, {
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
      subjects: [{ kind: 'User', name }],
    }),
  ]);
  const file = `${cluster.kubeconfig}-${name}`;
  fs.writeFileSync(file, fs.readFileSync(cluster.kubeconfig, 'utf8').replace(/^( +)token:/m, `$1as: ${name}\n$&`));
  return { KUBECONFIG: file };
}

const secret = (id: string, fields: object) => object('v1', 'Secret', id, fields);
const containerOf = (deployment: any) => deployment.spec.template.spec.containers[0];
const NO_CHANGES = { code: 0, stdout: 'No changes.\n' };

describe('right after an apply', () => {
  const chart = newChart();
  const operator = new IntelOperator(chart, 'intel', { version: '0.36.0' });
  new IntelGpuDevicePlugin(chart, 'gpu', { operator });
  const intel = Testing.synth(chart).filter(({ apiVersion }) => !apiVersion.startsWith('cert-manager.io'));
  const hooks = intel.find(({ kind }) => kind === 'ValidatingWebhookConfiguration');
  hooks.webhooks[0].clientConfig.caBundle = 'Cg==';
  const app = workload('Deployment', 'calm/app');
  Object.assign(containerOf(app), {
    resources: { limits: { cpu: 0.5, memory: '1024Mi' } },
    ports: [{ containerPort: 80 }],
    env: [{ name: 'EMPTY', value: '' }],
  });
  Object.assign(app.spec, { strategy: {}, paused: false });
  const aggregated = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'calm', {
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { to: 'calm' } }] },
    rules: [],
  });
  const scaler = object('autoscaling/v1', 'HorizontalPodAutoscaler', 'calm/app', {
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'app', apiVersion: 'apps/v1' }, maxReplicas: 3 },
  });
  const timed = object('calm.example/v1', 'Widget', 'calm/w', { spec: { note: '1h' } });
  const certificate = secret('calm/tls', { data: { 'tls.crt': '' }, stringData: { a: 'b' } });
  const input = [
    ...[...intel, namespace('calm'), app, aggregated, scaler, widgetCrd('calm.example'), timed, certificate],
    claim('calm/data'),
    object('v1', 'Service', 'calm/app', { spec: { type: 'NodePort', ports: [{ port: 80 }] } }),
  ];

  beforeAll(async () => {
    await delivery.applied(input, '--no-wait', '--prune', 'calm');
    await writeAs('cainjector', hooks, ({ webhooks }) =>
      webhooks.forEach((each: any) => (each.clientConfig.caBundle = btoa('-----BEGIN CERTIFICATE-----'))),
    );
    await writeAs('clusterrole-aggregation-controller', aggregated, (live) => {
      live.rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }];
    });
    await writeAs('main', timed, ({ metadata, spec }) => {
      Object.assign(metadata, { finalizers: ['calm.example/x'], labels: { seen: 'yes' } });
      Object.assign(spec, { note: '1h0m0s', size: 3 });
    });
    await writeAs('main', certificate, ({ data }) => (data['tls.crt'] = 'YQ=='));
    await writeAs('kube-controller-manager', app, ({ spec }) => (spec.replicas = 3));
    await delivery.finishRollout(app);
  });

  test('there is no difference, whatever was defaulted or written back', async () => {
    expect(await diff(input, ['--prune', 'calm', '--exit-code'])).toMatchObject(NO_CHANGES);
  });

  test('nor is there for a user who may not ask for a dry run', async () => {
    const env = await readerOf('viewer', [{ apiGroups: ['*'], resources: ['*'] }]);
    expect(await diff(input, ['--prune', 'calm', '--exit-code'], env)).toMatchObject(NO_CHANGES);
  });
});

test('a hand edit is shown with who made it, and apply undoes just those that the plan says', async () => {
  const [app, settings, gone] = [workload('Deployment', 'edit/app'), configMap('edit/c'), configMap('edit/gone')];
  const token = secret('edit/s', { stringData: { key: 'hunter-one' } });
  const input = [namespace('edit'), app, settings, gone, token];
  await delivery.applied(input, '--no-wait', '--prune', 'edit');
  await cluster.kubectl(['set', 'env', '-n', 'edit', 'deployment/app', 'DEBUG=1']);
  await writeAs('alice', app, (live) => (containerOf(live).image = 'example.com/app:hot'));
  await writeAs('kubectl-edit', settings, ({ data }) => Object.assign(data, { a: '2', b: '3' }));
  await writeAs('kubectl-edit', token, ({ data }) =>
    Object.assign(data, { key: btoa('hunter-two'), more: btoa('hunter') }),
  );
  await cluster.request('DELETE', urlOf(gone));
  const revisions = () => Promise.all(input.map(async (each) => (await delivery.get(each))?.metadata.resourceVersion));
  const before = await revisions();

  const plan = await planOf(input, ['--prune', 'edit', '--exit-code']);
  const container = 'spec.template.spec.containers[main]';
  const lasting = [
    { subject: 'Deployment edit/app', path: `${container}.env`, manager: 'kubectl-set', value: [{ name: 'DEBUG' }] },
    { subject: 'ConfigMap edit/c', path: 'data.b', manager: 'kubectl-edit', value: '3' },
    { subject: 'Secret edit/s', path: 'data.more', manager: 'kubectl-edit', hidden: true },
  ];
  expect(plan.edits.filter(({ undone }: any) => !undone)).toMatchObject(lasting);
  expect(plan.edits.filter(({ undone }: any) => undone)).toMatchObject([
    { path: `${container}.image`, manager: 'alice', value: 'example.com/app:hot' },
    { path: 'data.a', manager: 'kubectl-edit', value: '2' },
    { path: 'data.key', hidden: true },
  ]);
  expect(plan).toMatchObject({ code: 1, added: [{ name: 'gone' }], restarts: [{ subject: 'Deployment edit/app' }] });
  expect(lines(plan.notes)).toEqual([expect.stringMatching(/^ConfigMap edit\/gone: .*deleted since/)]);
  const asViewer = await planOf(input, [], await readerOf('watcher', [{ apiGroups: ['*'], resources: ['*'] }]));
  expect([asViewer.edits, asViewer.changed]).toEqual([plan.edits, plan.changed]);

  const { code, stdout } = await diff(input, ['--markdown', '--all']);
  expect(code).toBe(0);
  expect(stdout).toContain('kubectl-edit set data.a to "2". apply would undo it.');
  expect(stdout + JSON.stringify(plan)).not.toMatch(new RegExp(`hunter|${btoa('hunter')}`));
  expect(await revisions()).toEqual(before);

  await delivery.applied(input, '--no-wait', '--prune', 'edit');
  expect(await planOf(input)).toMatchObject({ edits: lasting, changed: [], added: [] });
});

test('what the input changes or drops is a change, and --prune shows what would be deleted and what is spared', async () => {
  const app = workload('Deployment', 'app');
  containerOf(app).env = [{ name: 'OLD', value: '1' }];
  await cluster.createNamespacesOf([configMap('tidy/a')]);
  const flags = ['--namespace', 'tidy', '--context', 'test', '--prune', 'tidy'];
  await delivery.applied(
    [app, workload('Deployment', 'moved'), configMap('old'), claim('data')],
    '--no-wait',
    ...flags,
  );
  const input = [workload('Deployment', 'app'), workload('Deployment', 'moved', { app: 'b' })];

  const plan = await planOf(input, flags);
  expect(plan).toMatchObject({
    code: 1,
    edits: [],
    removed: [{ subject: 'ConfigMap tidy/old' }],
    changed: [{ fields: [{ change: 'removed', path: 'spec.template.spec.containers[main].env' }] }, { name: 'moved' }],
    breaking: [{ id: 'immutable-field', subject: 'Deployment tidy/moved' }],
    notes: [{ subject: 'PersistentVolumeClaim tidy/data', message: expect.stringContaining('is not pruned') }],
  });
  expect((await planOf(input, [...flags, '--prune-data', '--waive', 'immutable-field'])).breaking).toMatchObject([
    { id: 'data-deleted' },
  ]);
  expect(await delivery.get(configMap('tidy/old'))).toBeDefined();
});

test("what the server refuses breaks, unless the run's earlier phases mend it, and no Secret is quoted", async () => {
  const { code, stdout, stderr } = await diff([
    namespace('fresh'),
    configMap('fresh/fine'),
    widgetCrd('fresh.example'),
    widget('fresh.example', 'fresh/fine'),
    configMap('absent/a'),
    configMap('default/b', { data: { 'no spaces': '' } }),
    widget('unknown.example', 'default/c'),
    secret('default/d', { stringData: { key: 7741992 } }),
  ]);
  expect(code).toBe(1);
  expect(stdout.match(/(?<=! )\S+ \S+(?=: .*\[server-refused\])/g)!.sort()).toEqual([
    'ConfigMap absent/a',
    'ConfigMap default/b',
    'Secret default/d',
    'Widget default/c',
  ]);
  expect(stdout + stderr).not.toContain('7741992');
});

test('what may not be read is listed as not compared, and is never called unchanged or new', async () => {
  const input = [configMap('default/open'), secret('default/shut', { stringData: { a: 'b' } })];
  await delivery.applied(input, '--prune', 'half');
  const env = await readerOf('half', [{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['open'] }]);
  expect(await planOf(input, ['--prune', 'half'], env)).toMatchObject({
    code: 0,
    added: [],
    notCompared: [{ subject: 'Secret default/shut' }, { subject: 'Inventory half' }],
  });
  expect(await diff(input, ['--exit-code'], env)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Not compared:\n +\? Secret default\/shut: .*cannot get[^]*1 not compared/),
  });
});

test("Helm's hooks that are gone, or are never installed, are no difference", async () => {
  const hook = (id: string, event: string) =>
    configMap(id, {
      metadata: { annotations: { 'helm.sh/hook': event, 'helm.sh/hook-delete-policy': 'hook-succeeded' } },
    });
  const hooks = [hook('default/before', 'pre-install,pre-upgrade'), hook('default/last', 'pre-delete')];
  await delivery.applied([configMap('default/hooked'), ...hooks]);
  expect(await diff([configMap('default/hooked'), ...hooks], ['--exit-code'])).toMatchObject(NO_CHANGES);
  expect(await planOf([configMap('default/hooked', { data: { a: '2' } }), ...hooks])).toMatchObject({
    added: [],
    notes: [{ subject: 'ConfigMap default/before', message: 'apply runs this Helm hook.' }],
  });
});

test('a move to the Recreate strategy does not break, since apply makes it', async () => {
  const app = workload('Deployment', 'default/strategy');
  await delivery.applied([app], '--no-wait');
  app.spec.strategy = { type: 'Recreate' };
  expect(await planOf([app])).toMatchObject({ code: 0, changed: [{ name: 'strategy' }], notCompared: [] });
});

describe('a CRD', () => {
  const withSpare = (crd: any) => {
    crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v1alpha1', storage: false });
    return crd;
  };
  const specOf = (crd: any) => crd.spec.versions[0].schema.openAPIV3Schema.properties.spec;

  test('may lose a version and a field that nothing is stored in, and not ones that are', async () => {
    const group = 'stored.example';
    await delivery.applied([withSpare(widgetCrd(group))]);
    await cluster.apply([widget(group, 'default/theirs', 9)]);
    const next = widgetCrd(group, { size: { maximum: 5 } });
    delete specOf(next).properties.note;
    const plan = await planOf([next]);
    expect(plan).toMatchObject({ code: 0, breaking: [] });
    expect(lines(plan.notes)).toContainEqual(
      expect.stringMatching(/^Widget default\/theirs: spec.size \(9\) no longer/),
    );

    const crd = widgetCrd(group);
    await delivery.setStatus(crd, { storedVersions: ['v1alpha1', 'v1'] });
    await delivery.patch(widget(group, 'default/theirs'), { spec: { note: 'kept' } });
    await cluster.apply([object(`${group}/v1`, 'Widget', 'default/bare', { spec: {} })]);
    specOf(next).required = ['size'];
    expect((await planOf([next])).breaking).toMatchObject([
      { id: 'crd-version-removed' },
      { id: 'resource-refused', subject: 'Widget default/bare' },
      { id: 'resource-pruned', subject: 'Widget default/theirs', message: expect.stringContaining('spec.note') },
    ]);
  });

  test('that tightens around an unchanged field passes, as it does in apply', async () => {
    const [first, second] = ['v1', 'v2'].map((name) =>
      readObjects(reference(`faults/delivery/ratchet-${name}.yaml`)).map((entry) => entry.object),
    );
    await delivery.applied(first);
    expect(await planOf(second)).toMatchObject({
      code: 0,
      changed: [{ kind: 'Box' }, { name: 'boxes.r.example.com' }],
    });
    await delivery.applied(second);
    expect(await diff(second)).toMatchObject(NO_CHANGES);
  });
});
