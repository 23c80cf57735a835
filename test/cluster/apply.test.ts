import * as fs from 'node:fs';
import { identityOf } from '../../src/core/kube/object';
import { TestCluster } from '../support/cluster';
import { claim, configMap, Delivery, namespace, object, urlOf, widget, widgetCrd, workload } from '../support/delivery';
import { tempFile, tempFolder } from '../support/files';

jest.setTimeout(600_000);
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);

describe('applying', () => {
  test('a first install works from several files in the worst order, and says what it did', async () => {
    const resource = widget('first.test', 'first/w');
    const input = tempFolder({
      'a.yaml': [resource, workload('Deployment', 'first/app'), configMap('first/settings'), namespace('first')],
      'b/c.yaml': [namespace('first'), widgetCrd('first.test')],
    });
    const { stdout, stderr } = await delivery.applied(input, '--no-wait');
    expect(stderr.match(/^.*(?=: applying)/gm)).toEqual([
      'definitions',
      'prerequisites',
      'workloads',
      'custom resources',
    ]);
    expect(stdout).toContain('created   Widget first/w\n');
    expect(stdout).toContain('Done: 5 created.');
    expect((await delivery.get(resource)).metadata.managedFields).toMatchObject([
      { manager: 'cdk8s-operator-kit', operation: 'Apply' },
    ]);
  });

  test('a field that an operator wrote back is taken again', async () => {
    const settings = configMap('default/contested');
    await cluster.apply([{ ...settings, data: { a: 'theirs' } }]);
    await delivery.applied([settings]);
    expect((await delivery.get(settings)).data).toEqual({ a: '1' });
  });

  test("an object with no namespace goes to its context's, and a cluster-scoped one to none", async () => {
    await cluster.apply([namespace('team')]);
    const kubeconfig = tempFile(fs.readFileSync(cluster.kubeconfig), 'kubeconfig');
    const context = ['set-context', 'team', '--cluster=test', '--user=admin', '--namespace=team'];
    await cluster.kubectl(['config', `--kubeconfig=${kubeconfig}`, ...context]);
    const input = [configMap('bare'), object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'stray/role')];
    const { stdout } = await delivery.start(input, ['--context', 'team', '--json'], { KUBECONFIG: kubeconfig }).done;
    expect(JSON.parse(stdout).objects).toEqual([
      { action: 'created', apiVersion: 'v1', kind: 'ConfigMap', namespace: 'team', name: 'bare' },
      { action: 'created', apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', name: 'role' },
    ]);
    expect(await delivery.get(configMap('team/bare'))).toBeDefined();
  });

  test('a context that does not exist is an error in one line', async () => {
    const { code, stderr } = await delivery.apply([configMap('a')], '--context', 'nowhere');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/\nerror: preflight: .*nowhere.*\n$/)]);
  });

  test("a refusal names the phase, the object among its namesakes, its line and the server's reason", async () => {
    const bad = configMap('kube-public/twin', { data: { 'not a key': '' } });
    const later = workload('Deployment', 'default/later');
    const { code, stderr } = await delivery.apply([configMap('default/twin'), bad, configMap('team/twin'), later]);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /error: prerequisites: .*\n {2}ConfigMap kube-public\/twin \(.*yaml:\d+\): .*valid config key/,
    );
    expect(stderr).not.toMatch(/default\/twin|team\/twin/);
    expect(await delivery.get(later)).toBeUndefined();
  });

  test('a kind or version that nothing will serve stops the run before anything is changed', async () => {
    const old = { ...workload('Deployment', 'default/old'), apiVersion: 'apps/v1beta1' };
    const { code, stderr } = await delivery.apply([
      namespace('never'),
      object('cert-manager.io/v1', 'Issuer', 'a/b'),
      old,
    ]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Issuer a\/b .*Install its CRD first/);
    expect(stderr).toContain('Use apps/v1.');
    expect(await delivery.get(namespace('never'))).toBeUndefined();
  });

  test('a dry run changes nothing, and says what it could not check', async () => {
    await delivery.applied([configMap('default/dry-old')], '--prune', 'dry');
    const before = await delivery.inventory('dry');
    const input = [namespace('dry'), configMap('dry/a'), configMap('default/dry'), widgetCrd('dry.test')];
    const { stdout } = await delivery.applied(
      [...input, widget('dry.test', 'default/w')],
      '--dry-run',
      '--prune',
      'dry',
    );
    expect(stdout).toContain('ConfigMap dry/a: not checked, as its namespace does not exist yet');
    expect(stdout).toContain('Widget default/w: not checked, as its CRD does not exist yet');
    expect(stdout).toContain('Dry run, nothing was changed: 5 created, 1 pruned.');
    for (const each of input) expect(await delivery.get(each)).toBeUndefined();
    expect(await delivery.get(configMap('default/dry-old'))).toBeDefined();
    expect(await delivery.inventory('dry')).toEqual(before);
  });

  test('a dry run fails on what the server would refuse', async () => {
    const { code, stderr } = await delivery.apply([configMap('default/typo', { dta: {} })], '--dry-run');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/ConfigMap default\/typo .*dta/)]);
  });

  test('kubectl is called for phases and not for objects, on a first install and on a change to all', async () => {
    for (const image of ['example.com/app:1', 'example.com/app:2']) {
      const input = Array.from({ length: 500 }, (_, index) => [
        configMap(`many/c${index}`, { data: { image } }),
        workload('Deployment', `many/d${index}`, { image }),
      ]).flat();
      const spy = delivery.spyKubectl();
      const { code } = await delivery.start([namespace('many'), ...input], ['--no-wait', '--prune', 'many'], spy.env)
        .done;
      expect(code).toBe(0);
      // The lock is renewed by the clock.
      expect(spy.calls().filter((call) => !call.startsWith('patch')).length).toBeLessThan(20);
      expect(spy.calls().filter((call) => call.includes('--dry-run'))).toEqual([]);
    }
  });
});

describe('immutable fields', () => {
  const uidOf = async (wanted: object) => (await delivery.get(wanted)).metadata.uid;
  const job = (image: string) => {
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } };
    return object('batch/v1', 'Job', 'default/job', { spec: { template } });
  };
  const binding = (name: string) =>
    object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'default/binding', {
      roleRef: { kind: 'ClusterRole', name },
    });
  const fixedCrd = widgetCrd('fixed.test', { size: { 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] } });
  const release = (version: number) => [
    workload('Deployment', 'default/fixed', { app: `v${version}` }),
    job(`example.com/app:${version}`),
    binding(`v${version}`),
    configMap('default/frozen', { immutable: true, data: { version: `${version}` } }),
    widget('fixed.test', 'default/w', version),
  ];

  test('a change stops the run before anything is changed, and --recreate replaces just those objects', async () => {
    const namesake = workload('Deployment', 'kube-public/fixed');
    await delivery.applied([fixedCrd, namesake, ...release(1)], '--no-wait');
    const before = await Promise.all([namesake, ...release(1)].map(uidOf));
    const input = [namespace('untouched'), fixedCrd, namesake, ...release(2)];

    const { code, stderr } = await delivery.apply(input, '--no-wait');
    expect(code).toBe(1);
    expect(stderr).toMatch(/Deployment default\/fixed .*field is immutable\n *Pass --recreate/);
    for (const { kind, metadata } of release(2)) expect(stderr).toContain(`${kind} default/${metadata.name}`);
    expect(await delivery.get(namespace('untouched'))).toBeUndefined();

    expect((await delivery.applied(input, '--no-wait', '--recreate')).stdout).toContain('5 recreated');
    const after = await Promise.all([namesake, ...release(2)].map(uidOf));
    expect(after.filter((uid) => before.includes(uid))).toEqual([before[0]]);
  });

  test('--recreate spares a kind that holds data', async () => {
    await delivery.applied([claim('default/data')]);
    const { code, stderr } = await delivery.apply([claim('default/data', 'other')], '--recreate');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/PersistentVolumeClaim default\/data[^]*holds data/)]);
    expect((await delivery.get(claim('default/data'))).metadata.deletionTimestamp).toBeUndefined();
  });

  test('--recreate deletes nothing whose replacement the server would refuse', async () => {
    const good = workload('Deployment', 'default/kept');
    await delivery.applied([good], '--no-wait');
    const bad = { ...good, spec: { ...good.spec, selector: { matchLabels: { app: 'misses-its-template' } } } };
    const { code, stderr } = await delivery.apply([bad], '--recreate', '--no-wait');
    expect([code, stderr]).toEqual([1, expect.stringContaining('does not match template')]);
    expect(await delivery.get(good)).toBeDefined();
  });
});

describe('pruning', () => {
  const account = (id: string) => object('v1', 'ServiceAccount', id);
  const isThere = async (wanted: object) => {
    const live = await delivery.get(wanted);
    return live !== undefined && live.metadata.deletionTimestamp === undefined;
  };
  const stay = configMap('default/stay');

  test('it removes what it made, and nothing that someone else made', async () => {
    const [ours, theirs, remade] = [account('default/ours'), configMap('default/theirs'), account('default/remade')];
    const shared = configMap('default/shared');
    await cluster.apply([theirs]);
    const first = await delivery.applied([stay, ours, theirs, remade, shared], '--prune', 'one');
    expect(first.stderr).toMatch(/warning: 1 object existed before, such as ConfigMap default\/theirs.*--adopt/);
    await delivery.applied([shared], '--prune', 'two');
    await cluster.request('DELETE', urlOf(remade));
    await cluster.apply([remade]);

    const { stdout } = await delivery.applied([stay], '--prune', 'one');
    expect(await Promise.all([stay, ours, theirs, remade, shared].map(isThere))).toEqual([
      true,
      false,
      true,
      true,
      true,
    ]);
    expect(stdout).toContain('ConfigMap default/shared: the inventory cdk8s-operator-kit-two lists it too.');
    expect(Object.keys((await delivery.inventory('one')).made)).toEqual(['ConfigMap/default/stay']);

    await delivery.applied([stay], '--prune', 'two');
    expect(await isThere(shared)).toBe(false);
  });

  test('--adopt takes over what something else made, but only what is in the input of that run', async () => {
    const [adopted, dropped] = [configMap('default/adopted'), configMap('default/dropped')];
    await cluster.apply([adopted, dropped]);
    await delivery.applied([adopted, dropped], '--prune', 'adopt');
    await delivery.applied([adopted], '--prune', 'adopt', '--adopt');
    await delivery.applied([stay], '--prune', 'adopt');
    expect(await Promise.all([adopted, dropped].map(isThere))).toEqual([false, true]);
  });

  test('a name takes in what an apply without --prune made, but not a namesake that one made later', async () => {
    const [earlier, namesake] = [configMap('default/earlier'), configMap('default/namesake')];
    await delivery.applied([earlier]);
    await delivery.applied([earlier, namesake], '--prune', 'named');
    await cluster.request('DELETE', urlOf(namesake));
    await delivery.applied([namesake]);
    await delivery.applied([stay], '--prune', 'named');
    expect(await Promise.all([earlier, namesake].map(isThere))).toEqual([false, true]);
  });

  test("someone else's object becomes ours when --recreate has deleted it, and no sooner", async () => {
    const theirs = workload('Deployment', 'default/replaced');
    const changed = workload('Deployment', 'default/replaced', { app: 'b' });
    const flags = ['--prune', 'replace', '--recreate', '--no-wait'];
    await cluster.apply([theirs]);
    const failed = await delivery.apply([changed, configMap('absent/a')], ...flags);
    expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining('Create the namespace absent')]);
    expect((await delivery.inventory('replace')).found).toEqual([identityOf(theirs)]);
    await delivery.applied([changed], ...flags);
    const made = { [identityOf(changed)]: (await delivery.get(changed)).metadata.uid };
    expect(await delivery.inventory('replace')).toEqual({ version: 1, made, found: [] });
  });

  test('CRDs, Namespaces and claims stay until --prune-data, and a Namespace in use stays even then', async () => {
    const data = [widgetCrd('data.test'), namespace('data'), claim('default/pruned'), namespace('home')];
    const flags = ['--prune', 'data', '--inventory-namespace', 'home'];
    await delivery.applied(data, ...flags);
    expect((await delivery.applied([stay], ...flags)).stdout).toContain('4 spared');
    expect(await Promise.all(data.map(isThere))).toEqual([true, true, true, true]);
    await delivery.applied([stay], ...flags, '--prune-data');
    expect(await Promise.all(data.map(isThere))).toEqual([false, false, false, true]);
  });

  test('an inventory of a newer version stops the run, and is left as it is', async () => {
    const data = { 'inventory.json': '{"version":2}' };
    await cluster.apply([configMap('kube-system/cdk8s-operator-kit-future', { data })]);
    const { code, stderr } = await delivery.apply([configMap('default/future')], '--prune', 'future');
    expect([code, stderr]).toEqual([2, expect.stringContaining('has version 2')]);
    expect(await delivery.inventory('future')).toEqual({ version: 2 });
    expect(await isThere(configMap('default/future'))).toBe(false);
  });

  test('killed at any write, a run has entered all that it made, and a second run converges', async () => {
    const release = (n: number) => [
      widgetCrd(`kill${n}.test`),
      configMap(`default/kill-${n}`),
      account(`default/kill-${n}`),
      workload('Deployment', 'default/kill', { app: `v${n}` }),
      workload('DaemonSet', `default/kill-${n}`),
      widget(`kill${n}.test`, 'default/a'),
      widget(`kill${n}.test`, 'default/b'),
    ];
    const flags = ['--prune', 'kill', '--recreate', '--no-wait'];
    const phases = new Set();
    await delivery.applied(release(0), ...flags);
    for (let n = 1; ; n++) {
      const killed = await delivery.start(release(n), flags, delivery.spyKubectl(n).env).done;
      if (killed.code === 0) break;
      expect(killed.code).toBeNull();
      phases.add(killed.stderr.trim().split('\n').at(-1)!.split(':')[0]);
      const { made } = await delivery.inventory('kill');
      for (const each of [...release(n - 1), ...release(n)]) {
        if (await delivery.get(each)) expect(Object.keys(made)).toContain(identityOf(each));
      }

      await delivery.applied(release(n), ...flags);
      const inventory = await delivery.inventory('kill');
      for (const each of release(n)) {
        expect(inventory.made[identityOf(each)]).toBe((await delivery.get(each)).metadata.uid);
      }
      const survivors = await Promise.all(release(n - 1).map(isThere));
      expect(survivors).toEqual([true, false, false, true, false, false, false]);
    }
    expect([...phases]).toEqual([
      'preflight',
      'definitions',
      'prerequisites',
      'workloads',
      'custom resources',
      'prune',
    ]);
  });
});
