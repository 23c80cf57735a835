import * as fs from 'node:fs';
import * as path from 'node:path';
import { readObjects } from '../../src/core/yaml/read';
import { cli } from '../support/cli';
import {
  claim,
  configMap,
  database,
  namespace,
  object,
  widget,
  widgetCrd,
  widgetPolicy,
  workload,
} from '../support/delivery';
import { readTree, tempFile, tempFolder } from '../support/files';
import { only } from '../support/synth';

const WAVE = 'argocd.argoproj.io/sync-wave';
const OPTIONS = 'argocd.argoproj.io/sync-options';
const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const ALL = [widget('a.test', 'ops/w'), workload('Deployment', 'ops/d'), configMap('ops/c'), widgetCrd('a.test')];

const annotated = (plain, annotations) => ({ ...plain, metadata: { ...plain.metadata, annotations } });
const hook = (name, events) => annotated(object('batch/v1', 'Job', `ops/${name}`), { 'helm.sh/hook': events });
const objectsIn = (target) => readObjects(target).map((entry) => entry.object);

async function gitops(controller: string, input: object[], flags: string[] = [], out = tempFolder()) {
  const result = await cli('gitops', tempFile(input), '--for', controller, '--out', out, ...flags);
  const objects = result.code === 0 ? objectsIn(out) : [];
  return { ...result, out, objects, marks: (kind, name?) => only(objects, kind, name).metadata.annotations };
}

describe('for Argo CD', () => {
  test('each phase is a wave, and only data is spared', async () => {
    const { marks, stderr } = await gitops('argocd', ALL);
    expect(['CustomResourceDefinition', 'ConfigMap', 'Deployment', 'Widget'].map((kind) => marks(kind))).toEqual([
      { [WAVE]: '-3', [OPTIONS]: 'ServerSideApply=true,Prune=false,Delete=false' },
      { [WAVE]: '-2', [OPTIONS]: 'ServerSideApply=true' },
      { [WAVE]: '-1', [OPTIONS]: 'ServerSideApply=true' },
      { [WAVE]: '0', [OPTIONS]: 'ServerSideApply=true,SkipDryRunOnMissingResource=true' },
    ]);
    expect(stderr).toBe('');
  });

  test("a user's own wave and options win", async () => {
    const own = annotated(namespace('ops'), { [WAVE]: '7', [OPTIONS]: 'Prune=confirm, ServerSideApply=false' });
    expect((await gitops('argocd', [own])).marks('Namespace')).toEqual({
      [WAVE]: '7',
      [OPTIONS]: 'Prune=confirm,ServerSideApply=false,Delete=false',
    });
    const prunable = annotated(configMap('c'), { [OPTIONS]: 'Delete=false' });
    expect((await gitops('argocd', [prunable])).marks('ConfigMap')[OPTIONS]).toBe('Delete=false,ServerSideApply=true');
  });

  test('nothing is awaited before what makes it healthy', async () => {
    const certificate = object('cert-manager.io/v1', 'Certificate', 'ops/c');
    const crd = widgetCrd('cert-manager.io');
    crd.spec.names = { kind: 'Certificate', plural: 'certificates' };
    const balancer = object('v1', 'Service', 'ops/s', { spec: { type: 'LoadBalancer' } });
    const { marks } = await gitops('argocd', [crd, certificate, claim('ops/data'), balancer]);
    expect(['Certificate', 'PersistentVolumeClaim', 'Service'].map((kind) => marks(kind)[WAVE])).toEqual([
      '-1',
      '-1',
      '0',
    ]);
    expect((await gitops('argocd', [certificate])).marks('Certificate')[WAVE]).toBe('-2');
  });

  test('hooks stay as they are, even under the name of an ordinary object', async () => {
    const hooks = [hook('a', 'pre-install'), hook('a', 'pre-delete')];
    const { objects, stderr } = await gitops('argocd', [...hooks, object('batch/v1', 'Job', 'ops/a')]);
    expect(objects).toHaveLength(3);
    expect(objects).toEqual(expect.arrayContaining(hooks));
    expect(stderr).toMatch(/installs none of these Helm hooks.*Job ops\/a/);
  });
});

describe('for Flux', () => {
  test('each phase has a folder, and a Kustomization that waits for the one before', async () => {
    const root = tempFolder({ '.git/HEAD': '' });
    const { out, marks, stderr } = await gitops('flux', ALL, [], path.join(root, 'clusters/prod'));
    const phases = ['definitions', 'prerequisites', 'workloads', 'custom-resources'];
    expect(objectsIn(path.join(out, 'kustomization.yaml'))[0].resources).toEqual(phases.map((name) => `${name}.yaml`));
    phases.forEach((phase, index) => {
      const [{ metadata, spec }] = objectsIn(path.join(out, `${phase}.yaml`));
      expect(metadata).toEqual({ name: `cdk8s-${phase}`, namespace: 'flux-system' });
      expect(spec).toMatchObject({ path: `./clusters/prod/${phase}`, prune: true, wait: true });
      expect(spec.dependsOn).toEqual(index === 0 ? undefined : [{ name: `cdk8s-${phases[index - 1]}` }]);
    });
    expect([marks('CustomResourceDefinition'), marks('Widget'), stderr]).toEqual([
      { [PRUNE]: 'disabled' },
      undefined,
      '',
    ]);
  });

  test('flags give the source, the path and the names, and an empty phase is bridged', async () => {
    const flags = ['--source', 'OCIRepository/all', '--path', './a/b/', '--name', 'gpu', '--flux-namespace', 'cd'];
    const { objects } = await gitops('flux', [namespace('ops'), ALL[1]], flags);
    expect(only(objects, 'Kustomization', 'gpu-workloads')).toMatchObject({
      metadata: { namespace: 'cd' },
      spec: {
        sourceRef: { kind: 'OCIRepository', name: 'all' },
        path: './a/b/workloads',
        dependsOn: [{ name: 'gpu-definitions' }],
      },
    });
  });

  test('hooks that Helm never installs are left out, and the rest can run again', async () => {
    const { marks, objects, stderr } = await gitops('flux', [
      hook('wipe', 'pre-delete,test'),
      hook('move', 'pre-upgrade'),
    ]);
    expect(objects.filter(({ kind }) => kind === 'Job')).toHaveLength(1);
    expect(marks('Job', 'move')).toMatchObject({ 'kustomize.toolkit.fluxcd.io/force': 'enabled' });
    expect(stderr).toMatch(/left out: Job ops\/wipe\.\n.*ordinary objects.*Job ops\/move/);
  });

  test('a hook Job does not expire, as it would run again, and any other that does gets a warning', async () => {
    const spec = { ttlSecondsAfterFinished: 0, backoffLimit: 1 };
    const input = [{ ...hook('move', 'pre-upgrade'), spec }, object('batch/v1', 'Job', 'ops/own', { spec })];
    const { objects, stderr } = await gitops('flux', input);
    expect(['move', 'own'].map((name) => only(objects, 'Job', name).spec)).toEqual([{ backoffLimit: 1 }, spec]);
    expect(stderr).toContain('Leave that field out of these: Job ops/own.');
  });

  test.each([
    ['flux', []],
    ['flux', ['--name', 'gpu', '--flux-namespace', 'cd']],
    ['argocd', []],
  ])('--for %s %j may not remove the Kustomizations that a folder has', async (controller, flags) => {
    const { out } = await gitops('flux', ALL, ['--name', 'gpu']);
    const before = readTree(out);
    const { code, stderr } = await gitops(controller, ALL, flags, out);
    expect([code, readTree(out)]).toEqual([2, before]);
    expect(stderr).toContain('was written with --for flux --name gpu --flux-namespace flux-system');
    expect((await gitops('flux', [ALL[0]], ['--name', 'gpu'], out)).code).toBe(0);
  });

  test("Helm's keep mark is honoured, and a user's own mark wins", async () => {
    const input = [
      annotated(configMap('c'), { 'helm.sh/resource-policy': 'keep' }),
      annotated(namespace('n'), { [PRUNE]: 'enabled' }),
    ];
    const { marks } = await gitops('flux', input);
    expect([marks('ConfigMap')[PRUNE], marks('Namespace')[PRUNE]]).toEqual(['disabled', 'enabled']);
  });
});

describe.each(['argocd', 'flux'])('for %s', (controller) => {
  test('the same objects give the same bytes, in any order', async () => {
    const [first, second] = [await gitops(controller, ALL), await gitops(controller, [...ALL].reverse())];
    expect(readTree(second.out)).toEqual(readTree(first.out));
  });

  test("a file that is no longer needed goes, and the user's stays", async () => {
    const { out } = await gitops(controller, [...ALL, configMap(`ops/${'long.'.repeat(50)}name`)]);
    fs.writeFileSync(path.join(out, 'README.md'), 'mine');
    await gitops(controller, [ALL[2]], [], out);
    expect(readTree(out)).toEqual({ ...readTree((await gitops(controller, [ALL[2]])).out), 'README.md': 'mine' });
  });

  test("the other controller's keep mark is honoured, and a StatefulSet that takes its claims is kept", async () => {
    const [own, kept, other] =
      controller === 'flux'
        ? [PRUNE, 'disabled', { [OPTIONS]: 'Prune=false' }]
        : [OPTIONS, 'ServerSideApply=true,Prune=false,Delete=false', { [PRUNE]: 'disabled' }];
    const { marks } = await gitops(controller, [annotated(configMap('ops/c'), other), database('ops/db')]);
    expect([marks('ConfigMap')[own], marks('StatefulSet')[own]]).toEqual([kept, kept]);
  });

  test("a policy's parameter comes with the policy, or a warning says that it cannot", async () => {
    const widgets = [widget('a.test', 'ops/w'), widget('a.test', 'ops/other')];
    const early = async (input: object[]) => {
      const { out, objects, stderr } = await gitops(controller, [...widgets, ...input]);
      const found = controller === 'flux' ? objectsIn(path.join(out, 'prerequisites')) : objects;
      const parameters = found.filter(
        ({ kind, metadata }) => kind === 'Widget' && metadata.annotations?.[WAVE] !== '0',
      );
      return { parameters: parameters.map(({ metadata }) => metadata), stderr };
    };
    const annotations = controller === 'flux' ? { [PRUNE]: 'disabled' } : { [WAVE]: '-2' };
    expect(await early([ALL[3], ...widgetPolicy('a.test', 'w')])).toMatchObject({
      parameters: [{ name: 'w', annotations }],
    });
    expect((await early([ALL[3], ...widgetPolicy('a.test', 'w', 'Allow')])).parameters).toEqual([]);
    expect(await early(widgetPolicy('a.test', 'w'))).toEqual({
      parameters: [],
      stderr: expect.stringContaining('pass --crds: Widget ops/w.'),
    });
  });

  test('Secrets and held Subscriptions get a warning', async () => {
    const spec = { name: 'a', installPlanApproval: 'Manual', startingCSV: 'a.v1.0.0' };
    const { stderr } = await gitops(controller, [
      object('v1', 'Secret', 'ops/s', { stringData: { a: 'hunter2' } }),
      object('v1', 'Secret', 'ops/t', { metadata: { stringData: { a: 'hunter2' } } }),
      object('operators.coreos.com/v1alpha1', 'Subscription', 'ops/a', { spec }),
    ]);
    expect(stderr).toMatch(/approve by hand.*Subscription ops\/a\.\n.*land in git.*Secret ops\/s, Secret ops\/t/);
    expect(stderr).not.toContain('hunter2');
  });
});

test.each([
  ['argo', [], '--for is "argo"'],
  ['argocd', ['--path', 'a'], '--path is only for Flux'],
  ['flux', ['--source', 'Git/a'], '--source is "Git/a"'],
  ['flux', ['--path', '../a'], '--path is "../a"'],
  ['flux', ['--name', 'A'], '--name is "A"'],
])('--for %s %j is refused, and nothing is written', async (controller, flags, message) => {
  const { code, stderr, out } = await gitops(controller, ALL, flags);
  expect([code, stderr, fs.readdirSync(out)]).toEqual([2, expect.stringContaining(message), []]);
});
