import * as fs from 'node:fs';
import * as path from 'node:path';
import { cli } from '../support/cli';
import {
  configMap,
  database,
  namespace,
  object,
  widget,
  widgetCrd,
  widgetPolicy,
  widgetWebhook,
  workload,
} from '../support/delivery';
import { readTree, tempFile, tempFolder } from '../support/files';

async function terraform(objects: object[], flags: string[] = [], out = tempFolder()) {
  const result = await cli('terraform', tempFile(objects), '--out', out, ...flags);
  const modules = Object.entries(readTree(out)).filter(([name]) => name.endsWith('main.tf.json'));
  const resources = Object.assign({}, ...modules.map(([, text]) => JSON.parse(text).resource?.kubernetes_manifest));
  return { ...result, out, resources };
}

const ALL_PHASES = [widget('a.test', 'ops/w'), workload('DaemonSet', 'ops/d'), configMap('ops/c'), widgetCrd('a.test')];

test('the modules sort in the order to apply, and are printed in it', async () => {
  const { out, stdout } = await terraform(ALL_PHASES);
  const folders = ['10-definitions', '20-prerequisites', '30-workloads', '40-custom-resources'];
  expect(fs.readdirSync(out).sort()).toEqual(folders);
  expect(stdout.trim().split('\n')).toEqual(folders.map((folder) => path.join(out, folder)));
});

test('a module names the provider, leaves its configuration to the environment and forces conflicts', async () => {
  const { out } = await terraform([configMap('ops/c')]);
  expect(JSON.parse(readTree(out)['20-prerequisites/main.tf.json'])).toEqual({
    '//': expect.any(String),
    terraform: { required_providers: { kubernetes: { source: 'registry.terraform.io/hashicorp/kubernetes' } } },
    resource: {
      kubernetes_manifest: {
        configmap_ops_c: {
          manifest: configMap('ops/c'),
          field_manager: { name: 'cdk8s-operator-kit', force_conflicts: true },
        },
      },
    },
  });
});

test('addresses are these for good, since a new one would destroy the object', async () => {
  const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'system:a');
  const { resources } = await terraform([
    configMap('ops/a-b'),
    configMap('ops/a.b'),
    role,
    workload('DaemonSet', 'ops/d'),
  ]);
  expect(Object.keys(resources)).toEqual([
    'clusterrole-rbac-authorization-k8s-io_system-a__67d1a6f14d',
    'configmap_ops_a-b',
    'configmap_ops_a-b__b484456447',
    'daemonset-apps_ops_d',
  ]);
});

test('only CRDs are awaited, and with --wait rollouts too', async () => {
  const waits = async (...flags: string[]) =>
    Object.values((await terraform(ALL_PHASES, flags)).resources).flatMap(({ wait }: any) => wait ?? []);
  const established = { condition: [{ type: 'Established', status: 'True' }] };
  expect(await waits()).toEqual([established]);
  expect(await waits('--wait')).toEqual([established, { rollout: true }]);
});

test('a binding follows its role, and a webhook the workloads', async () => {
  const rbac = 'rbac.authorization.k8s.io/v1';
  const { resources } = await terraform([
    object(rbac, 'Role', 'ops/r'),
    object(rbac, 'RoleBinding', 'ops/r', { roleRef: { kind: 'Role', name: 'r' } }),
    workload('Deployment', 'ops/d'),
    widgetWebhook('w', 'a.test', { service: { namespace: 'ops', name: 's' } }),
  ]);
  expect(Object.values(resources).flatMap((resource: any) => resource.depends_on ?? [])).toEqual([
    'kubernetes_manifest.role-rbac-authorization-k8s-io_ops_r',
    'kubernetes_manifest.deployment-apps_ops_d',
  ]);
});

test("running again leaves state and the user's files alone, and empties a module that lost its objects", async () => {
  const theirs = { '40-custom-resources/terraform.tfstate': 'state', '20-prerequisites/backend.tf': 'backend' };
  const { out } = await terraform(ALL_PHASES, [], tempFolder(theirs));
  const { resources } = await terraform([configMap('ops/c')], [], out);
  expect(Object.keys(resources)).toEqual(['configmap_ops_c']);
  expect(readTree(out)).toMatchObject({ ...theirs, '40-custom-resources/main.tf.json': expect.any(String) });
});

test('the order of the input changes no byte', async () => {
  const objects = [...ALL_PHASES, configMap('ops/a')];
  expect(readTree((await terraform(objects)).out)).toEqual(readTree((await terraform(objects.reverse())).out));
});

test("a main.tf.json of the user's is not replaced, and nothing else is written", async () => {
  const theirs = { '30-workloads/main.tf.json': '{}' };
  const { code, stderr, out } = await terraform(ALL_PHASES, [], tempFolder(theirs));
  expect([code, stderr]).toEqual([2, expect.stringContaining('was not written by this command')]);
  expect(readTree(out)).toEqual(theirs);
});

test('each object has a namespace exactly when its kind has one, and a guess is a warning', async () => {
  const objects = [
    configMap('c'),
    { ...namespace('n'), metadata: { name: 'n', namespace: 'x' } },
    widget('a.test', 'w'),
  ];
  const namespacesIn = ({ resources }: any) =>
    Object.values(resources).map((it: any) => it.manifest.metadata.namespace);
  const guessed = await terraform(objects);
  expect(namespacesIn(guessed)).toEqual([undefined, 'default', undefined]);
  expect(guessed.stderr).toMatch(/warning: .*cluster-scoped: Widget w\..*--crds/);
  const told = await terraform(objects, ['--namespace', 'ops', '--crds', tempFile([widgetCrd('a.test')])]);
  expect([namespacesIn(told), told.stderr]).toEqual([[undefined, 'ops', 'ops'], '']);
});

test.each([
  [object('v1', 'Secret', 'ops/s', { stringData: { a: 'hush' } }), /Secrets land .* state.*: Secret ops\/s\.\n$/],
  [configMap('ops/c', { data: { a: 'e\u0301' } }), /NFC.*ConfigMap ops\/c/],
  [
    object('operators.coreos.com/v1alpha1', 'Subscription', 'ops/s', {
      spec: { installPlanApproval: 'Manual', startingCSV: 'a.v1' },
    }),
    /approves no InstallPlan/,
  ],
])('what Terraform does badly is a warning: %#', async (each, warning) => {
  expect(await terraform([each])).toMatchObject({ code: 0, stderr: expect.stringMatching(warning) });
});

test('an empty input, a missing --out and an --out inside the input are errors', async () => {
  const dist = tempFolder({ 'a.yaml': [configMap('a')] });
  expect((await terraform([])).stderr).toContain('there are no objects here');
  expect((await cli('terraform', dist)).stderr).toContain('--out is missing');
  expect((await cli('terraform', dist, '--out', path.join(dist, 'tf'))).stderr).toContain('would read it as input');
});

describe('over the modules of an earlier run', () => {
  const rewrite = async (before: object[], after: object[], flags: string[] = []) => {
    const { out } = await terraform(before);
    const old = readTree(out);
    return {
      ...(await terraform(after, flags, out)),
      isUntouched: JSON.stringify(readTree(out)) === JSON.stringify(old),
    };
  };
  const schemaless = widgetCrd('a.test');
  schemaless.spec.versions[0].schema.openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const [small, large] = [widget('a.test', 'ops/w'), widget('a.test', 'ops/w', 2)];

  test.each([
    ['another apiVersion', [small], [{ ...small, apiVersion: 'a.test/v2' }], 'from a.test/v1 to a.test/v2'],
    ['any change under a CRD with no fields', [schemaless, small], [schemaless, large], 'declares no fields'],
  ])('%s is refused by name, unless --recreate allows it', async (_, before, after, reason) => {
    const stderr = expect.stringMatching(
      new RegExp(`Widget ops/w \\(kubernetes_manifest.widget-a-test_ops_w\\).*${reason}`),
    );
    expect(await rewrite(before, after)).toMatchObject({ code: 2, stderr, isUntouched: true });
    expect(await rewrite(before, after, ['--recreate'])).toMatchObject({ code: 0, stderr, isUntouched: false });
  });

  test.each([
    ['a change under a typed CRD', [widgetCrd('a.test'), small], [widgetCrd('a.test'), large], /^$/],
    ['no change under a CRD with no fields', [schemaless, small], [schemaless, small], /^$/],
    ['a change with no CRD at hand', [small], [large], /CRD is not at hand/],
    [
      'the loss of data',
      [namespace('ops'), configMap('ops/c'), small],
      [small],
      /^warning: Namespace ops .*destroy it.*\n$/,
    ],
    [
      'a new selector',
      [workload('Deployment', 'd')],
      [workload('Deployment', 'd', { app: 'b' })],
      /selector is immutable/,
    ],
  ])('%s is written, with the warning that it needs', async (_, before, after, warning) => {
    expect(await rewrite(before, after)).toMatchObject({ code: 0, stderr: expect.stringMatching(warning) });
  });
});

test('hooks that Helm never installs are left out, and the rest are named', async () => {
  const hook = (name, events) => configMap(name, { metadata: { annotations: { 'helm.sh/hook': events } } });
  const { resources, stderr } = await terraform([
    hook('wipe', 'pre-delete, test'),
    hook('seed', 'post-install,pre-delete'),
  ]);
  expect(Object.keys(resources)).toEqual(['configmap_default_seed']);
  expect(stderr).toMatch(/left out: ConfigMap wipe\.\n.*ordinary objects.*ConfigMap default\/seed/);
});

test('a StatefulSet that takes its claims, and what is marked to keep, do not leave in silence', async () => {
  const kept = configMap('ops/kept', { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } });
  const { out } = await terraform([database('ops/db'), kept, configMap('ops/plain')]);
  expect((await terraform([namespace('ops')], [], out)).stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/ConfigMap ops\/kept .* in spite of its mark helm.sh\/resource-policy: keep/),
    expect.stringMatching(/StatefulSet ops\/db .* and the data that it holds/),
  ]);
});

test("a policy's parameter stays in its module, and a warning says how to apply it first", async () => {
  const { stderr } = await terraform([...ALL_PHASES, ...widgetPolicy('a.test', 'w')]);
  expect(stderr).toContain('-target=kubernetes_manifest.widget-a-test_ops_w right after');
});

test('a bundle is refused as one', async () => {
  const bundle = tempFolder({ 'manifests/c.yaml': [configMap('c')], 'metadata/annotations.yaml': 'annotations: {}' });
  expect((await cli('terraform', bundle, '--out', tempFolder())).stderr).toContain('is a bundle');
});
