import { InstallMethod, IntelOperator, Operator, OperatorDefinition } from '../../src';
import { TestCluster } from '../support/cluster';
import { configMap, Delivery, eventually, namespace, object, widgetCrd } from '../support/delivery';
import { tempFile } from '../support/files';
import { Bundle, Olm } from '../support/olm';
import { captureWarnings, newChart, only } from '../support/synth';
import { thirdPartyCrdsFor } from '../support/third-party-crds';

jest.setTimeout(1_200_000);
captureWarnings();
const cluster = TestCluster.forSuite();
const olm = Olm.forSuite(cluster);
const delivery = new Delivery(cluster);
const API = 'operators.coreos.com/v1alpha1';

const list = async (api: string, home: string, plural: string): Promise<any[]> =>
  (await cluster.request('GET', `/apis/${api}/namespaces/${home}/${plural}`)).body.items;
const csvsIn = async (home: string) =>
  (await list(API, home, 'clusterserviceversions')).filter(({ status }) => status?.reason !== 'Copied');
const phasesIn = async (home: string) =>
  (await csvsIn(home)).map(({ metadata, status }) => `${metadata.name} ${status?.phase}`);

/** Requires that one operator runs, with this image, and returns the uid of its Deployment. */
async function onlyOperator(home: string, image: string, csv?: string) {
  await eventually(async () => (await csvsIn(home)).length <= 1);
  expect(await phasesIn(home)).toEqual(csv ? [`${csv} Succeeded`] : []);
  const deployments = await list('apps/v1', home, 'deployments');
  expect(deployments).toMatchObject([{ status: { replicas: 1, updatedReplicas: 1, availableReplicas: 1 } }]);
  expect(JSON.stringify(deployments[0].spec.template.spec)).toContain(`${image}"`);
  expect(deployments[0].metadata.ownerReferences?.[0].name).toBe(csv);
  return deployments[0].metadata.uid;
}

/** The release `N.0.0` of an operator, which replaces the one before it. */
function release(home: string, major: number, { verbs = ['get', 'list'], ...options }: any = {}) {
  const definition = new OperatorDefinition({
    name: 'op',
    version: `${major}.0.0`,
    image: 'example.com/op',
    replaces: major > 1 ? `op.v${major - 1}.0.0` : undefined,
    crds: [tempFile([widgetCrd(`${home}.test`)])],
    permissions: [{ apiGroups: [''], resources: ['configmaps'], verbs }],
  });
  const chart = newChart();
  new Operator(chart, 'op', {
    definition,
    namespace: home,
    createNamespace: true,
    install: InstallMethod.CSV,
    ...options,
  });
  return chart.toJson();
}

function story(home: string) {
  const flags = ['--prune', home, '--timeout', '3m'];
  return {
    runs: (major: number) => onlyOperator(home, `op:${major}.0.0`, `op.v${major}.0.0`),
    step: (input: object[], ...more: string[]) => delivery.applied(input, ...flags, ...more),
    /** The run must stop with nothing changed, and then pass with --recreate. */
    async stepWithRecreate(input: object[], why: RegExp) {
      const before = await phasesIn(home);
      const { code, stderr } = await delivery.apply([...input, configMap(`${home}/untouched`)], ...flags);
      expect([code, stderr]).toEqual([
        1,
        expect.stringMatching(/preflight: this step must delete the running operator/),
      ]);
      expect(stderr).toMatch(why);
      expect([await phasesIn(home), await delivery.get(configMap(`${home}/untouched`))]).toEqual([before, undefined]);
      return delivery.applied(input, ...flags, '--recreate');
    },
    /** Applies a release whose pod never starts, which must not end in success. */
    async fail(input: object[]) {
      const run = delivery.start(input, flags);
      for (const phase of ['definitions', 'prerequisites', 'workloads']) await run.said(RegExp(`${phase}: applying`));
      await run.said(/waiting for ClusterServiceVersion.*Installing/);
      run.child.kill('SIGKILL');
      expect((await run.done).code).toBeNull();
    },
  };
}

const BROKEN = { image: 'example.com/broken:1' };

describe('a CSV that is applied directly', () => {
  test.concurrent('a bump, one that narrows a Role and one that skips releases all keep the Deployment', async () => {
    const { step, runs } = story('bump');
    await step(release('bump', 1));
    const uid = await runs(1);
    await step(release('bump', 2));
    expect(await runs(2)).toBe(uid);
    await step(release('bump', 3, { verbs: ['get', 'watch'] }));
    expect(await runs(3)).toBe(uid);
    const role = await delivery.get(object('rbac.authorization.k8s.io/v1', 'Role', 'bump/op'));
    expect(role.rules.flatMap(({ verbs }: any) => verbs)).toEqual(['get', 'watch']);
    expect((await step(release('bump', 7))).stdout).toContain('op.v7.0.0: it replaces op.v3.0.0');
    expect(await runs(7)).toBe(uid);
    await step(release('bump', 7));
    expect(await runs(7)).toBe(uid);
  });

  test.concurrent('a rollback, a rollback from a failed bump, and a fix on top of a failed bump', async () => {
    const { step, stepWithRecreate, fail, runs } = story('back');
    await step(release('back', 2));
    await stepWithRecreate(release('back', 1), /rollback from op.v2.0.0/);
    await runs(1);
    await fail(release('back', 2, BROKEN));
    await stepWithRecreate(release('back', 1), /rollback from op.v2.0.0/);
    await runs(1);
    await fail(release('back', 2, BROKEN));
    await stepWithRecreate(release('back', 3), /unfinished/);
    await runs(3);
  });

  test.concurrent('an edit is awaited until its pod runs, and a bad one can be undone', async () => {
    const { step, stepWithRecreate, fail, runs } = story('edit');
    await step(release('edit', 1));
    await step(release('edit', 1, { env: [{ name: 'A', value: '1' }] }));
    expect(JSON.stringify(await list('apps/v1', 'edit', 'deployments'))).toContain('"name":"A"');
    await step(release('edit', 1));
    expect(JSON.stringify((await list('apps/v1', 'edit', 'deployments'))[0].spec)).not.toContain('"name":"A"');
    await fail(release('edit', 1, BROKEN));
    await stepWithRecreate(release('edit', 1), /does not look at an edit/);
    await runs(1);
  });

  test.concurrent('a switch to plain manifests, and back', async () => {
    const { step, stepWithRecreate, runs } = story('switch');
    await step(release('switch', 1));
    await stepWithRecreate(
      release('switch', 1, { install: InstallMethod.MANIFESTS }),
      /belongs to ClusterServiceVersion/,
    );
    await onlyOperator('switch', 'op:1.0.0');
    await stepWithRecreate(release('switch', 1), /plain manifest/);
    await runs(1);
  });

  test.concurrent("Intel's operator gets past its changed selector", async () => {
    const intel = (version: string) => {
      const chart = newChart();
      new IntelOperator(chart, 'intel', {
        version,
        namespace: 'intel',
        createNamespace: true,
        install: InstallMethod.CSV,
      });
      return chart.toJson();
    };
    const { step, stepWithRecreate } = story('intel');
    await cluster.apply(thirdPartyCrdsFor(intel('0.29.0')));
    await step(intel('0.29.0'));
    await stepWithRecreate(intel('0.30.0'), /the selector of Deployment/);
    await onlyOperator('intel', 'operator:0.30.0', only(intel('0.30.0'), 'ClusterServiceVersion').metadata.name);
  });
});

describe('a Subscription', () => {
  async function subscribed(home: string, bundles: Bundle[]) {
    const group = object('operators.coreos.com/v1', 'OperatorGroup', `${home}/op`, {
      spec: { targetNamespaces: [home] },
    });
    await cluster.apply([namespace(home), group]);
    await olm.addCatalog(home, bundles);
    return (major: number | undefined, more = {}) => {
      const hold = major
        ? { installPlanApproval: 'Manual', startingCSV: `op.v${major}.0.0` }
        : { installPlanApproval: 'Automatic' };
      const spec = { name: 'op', channel: 'stable', source: 'catalog', sourceNamespace: home, ...hold, ...more };
      return delivery.apply([object(API, 'Subscription', `${home}/op`, { spec })], '--timeout', '3m');
    };
  }
  function bundle(major: number, edges = {}, ...others: object[]): Bundle {
    const csv = only(release('unused', major), 'ClusterServiceVersion');
    return [{ ...csv, spec: { ...csv.spec, customresourcedefinitions: undefined, ...edges } }, ...others];
  }
  const passes = { code: 0, stdout: expect.any(String), stderr: expect.any(String) };

  test.concurrent('it is walked to a raised version and no further, and to the head once it is automatic', async () => {
    const hold = await subscribed(
      'walk',
      [1, 2, 3, 4].map((major) => bundle(major)),
    );
    expect(await hold(1)).toEqual(passes);
    expect(await hold(3)).toEqual(passes);
    await onlyOperator('walk', 'op:3.0.0', 'op.v3.0.0');
    const unapproved = async () => (await list(API, 'walk', 'installplans')).filter(({ spec }) => !spec.approved);
    await eventually(async () => (await unapproved()).length > 0);
    expect(await unapproved()).toMatchObject([{ spec: { clusterServiceVersionNames: ['op.v4.0.0'] } }]);
    expect(await hold(undefined)).toEqual(passes);
    await onlyOperator('walk', 'op:4.0.0', 'op.v4.0.0');
  });

  test.concurrent(
    'a failed resolution, a failed plan, or an edge that leads past the version ends the run with the reason',
    async () => {
      const fails = (reason: RegExp) => ({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(RegExp(`OLM cannot install:\\n.*${reason.source}`)),
      });
      const unresolved = await subscribed('unresolved', [bundle(1)]);
      const refused = await subscribed('refused', [bundle(1, {}, configMap('bad', { data: { 'not a key': '' } }))]);
      const past = await subscribed('past', [
        bundle(1),
        bundle(2),
        bundle(3, { replaces: 'op.v1.0.0', skips: ['op.v2.0.0'] }),
      ]);
      expect(await past(1)).toEqual(passes);
      expect(await Promise.all([unresolved(undefined, { channel: 'nope' }), refused(1), past(2)])).toEqual([
        fails(/no operators found in channel nope/),
        fails(/InstallPlan .* has failed: .*valid config key/),
        fails(/leads to op.v3.0.0, past op.v2.0.0/),
      ]);
      await onlyOperator('past', 'op:1.0.0', 'op.v1.0.0');
    },
  );
});
