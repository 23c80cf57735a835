import { setTimeout as sleep } from 'node:timers/promises';
import { ObjectSet } from '../../src/core/kube/object-set';
import { upgradeEffects } from '../../src/core/vendors/namespace-scope/upgrade';
import { readObjects } from '../../src/core/yaml/read';
import { scopeChart } from '../constructs/vendors/namespace-scope/fixtures';
import { FORMS, synthForm } from '../constructs/vendors/namespace-scope/forms';
import { TestCluster } from '../support/cluster';
import { reference } from '../support/files';

const cluster = TestCluster.forSuite();
const read = (...path: string[]) => readObjects(reference(...path)).map(({ object }) => object);
const urlOf = (kind: string, namespace: string) =>
  `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;
const isRbac = ({ kind }: any) => kind === 'Role' || kind === 'RoleBinding';
const asOperatorOf = (home: string) => ({
  'impersonate-user': `system:serviceaccount:${home}:ibm-namespace-scope-operator`,
});

/** The server's authoriser learns of a new binding a moment after it is stored. */
async function awaitGrant(home: string, member: string) {
  while ((await cluster.request('GET', urlOf('Role', member), undefined, asOperatorOf(home))).status !== 200) {
    await sleep(50);
  }
}

beforeAll(async () => {
  const olmCrds = read('olm/olm-crds').filter(({ spec }) =>
    ['ClusterServiceVersion', 'Subscription', 'OperatorGroup'].includes(spec.names.kind),
  );
  await cluster.apply([...olmCrds, ...read('namespace-scope/crd')]);
  await cluster.createNamespacesOf([{ metadata: { namespace: 'outside' } }]);
}, 120_000);

describe.each(Object.keys(FORMS))('the form %s', (form) => {
  const captured = read(`namespace-scope/captures/targeting-${form}.after.yaml`);
  const home = captured.find(({ kind }) => kind === 'NamespaceScope')!.metadata.namespace!;
  const copies = captured.filter(isRbac);
  const create = async (copy: any, namespace = copy.metadata.namespace) =>
    (
      await cluster.request(
        'POST',
        urlOf(copy.kind, namespace),
        { ...copy, metadata: { ...copy.metadata, namespace } },
        asOperatorOf(home),
      )
    ).status;

  test("is accepted against upstream's CRD", async () => {
    const objects = synthForm(form, home).filter(({ kind }) => kind !== 'CustomResourceDefinition');
    await cluster.createNamespacesOf(objects);
    await cluster.apply(objects);
    for (const { metadata, spec } of objects.filter(({ kind }) => kind === 'NamespaceScope')) {
      const stored = await cluster.request(
        'GET',
        `/apis/operator.ibm.com/v1/namespaces/${home}/namespacescopes/${metadata.name}`,
      );
      expect(stored.body.spec).toEqual(spec);
    }
    for (const { metadata } of copies) await awaitGrant(home, metadata.namespace!);
  }, 120_000);

  test("lets IBM's operator make, in each member, the Roles and bindings that it made in the capture", async () => {
    expect(copies).toHaveLength(10);
    for (const copy of copies) expect(await create(copy)).toBe(201);
  }, 60_000);

  test("forbids them in any other namespace, and forbids one scope's rules in the other's member", async () => {
    for (const copy of copies) expect(await create(copy, 'outside')).toBe(403);
    for (const role of copies.filter(({ kind }) => kind === 'Role')) {
      expect(await create(role, role.metadata.namespace === 'namespace-z' ? 'namespace-x' : 'namespace-z')).toBe(403);
    }
  }, 60_000);

  test('lets it update its copies and remove them', async () => {
    const role = copies.find(({ kind, metadata }) => kind === 'Role' && metadata.namespace === 'namespace-z')!;
    const as = asOperatorOf(home);
    expect(
      (await cluster.request('PUT', `${urlOf('Role', 'namespace-z')}/${role.metadata.name}`, role, as)).status,
    ).toBe(200);
    const selector = `?labelSelector=namespace-scope-configmap%3D${role.metadata.labels!['namespace-scope-configmap']}`;
    for (const kind of ['RoleBinding', 'Role']) {
      expect(
        (await cluster.request('DELETE', urlOf(kind, 'namespace-z') + selector, undefined, as)).body.items,
      ).toHaveLength(1);
    }
  }, 60_000);
});

test("diff's commands revoke what a removed member and a dropped operator keep, and nothing else", async () => {
  const home = 'ops-deploy';
  const { scope, operator, synth } = scopeChart(home);
  scope('common-service', {
    configmapName: 'cp4d-scope',
    namespaceMembers: ['namespace-x'],
    managedOperators: [operator('operator1')],
  });
  const [before, after] = [synthForm('deployment', home), synth()].map(
    (objects) => new ObjectSet(objects.map((object) => ({ object, origin: {} }))),
  );
  for (const { command } of upgradeEffects(before, after).filter((effect) => effect.command)) {
    expect((await cluster.kubectl(command!.split(' ').slice(1))).code).toBe(0);
  }
  const { body } = await cluster.request(
    'GET',
    `/apis/rbac.authorization.k8s.io/v1/rolebindings?labelSelector=namespace-scope-configmap%3Dcp4d-scope-${home}`,
  );
  expect(body.items.map(({ metadata, subjects }: any) => [metadata.namespace, subjects[0].name])).toEqual([
    ['namespace-x', 'operator1'],
  ]);
}, 120_000);
