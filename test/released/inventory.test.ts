import { TestCluster } from '../support/cluster';
import { configMap, Delivery, namespace, object, urlOf, widget, widgetCrd, workload } from '../support/delivery';
import { tempFile } from '../support/files';
import { Kit } from './kit';
import { RELEASES } from './releases';

const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);

async function survivors(objects: Record<string, object>) {
  const names = [];
  for (const [name, wanted] of Object.entries(objects)) {
    const live = await delivery.get(wanted);
    if (live && !live.metadata.deletionTimestamp) names.push(name);
  }
  return names;
}

test.each(RELEASES)("today's apply --prune honours the inventory that the release %s wrote", async (commit) => {
  const name = `r${commit.slice(0, 7)}`;
  const apply = async (kit: Kit, input: object[], inventory: string, ...flags: string[]) => {
    const argv = ['apply', tempFile(input), '--no-wait', '--prune', inventory, ...flags];
    const { code, stderr } = await kit.cli(argv, { env: cluster.env });
    if (code !== 0) throw new Error(stderr);
  };
  const objects = {
    kept: configMap(`default/${name}-kept`),
    droppedLater: configMap(`default/${name}-later`),
    deployment: workload('Deployment', `default/${name}`),
    clusterRole: object('rbac.authorization.k8s.io/v1', 'ClusterRole', `${name}:reader`),
    resource: widget(`${name}.test`, 'default/w'),
    crd: widgetCrd(`${name}.test`),
    namespace: namespace(name),
    theirs: configMap(`default/${name}-theirs`),
    remade: configMap(`default/${name}-remade`),
    shared: configMap(`default/${name}-shared`),
  };
  const { kept, droppedLater, theirs, remade, shared } = objects;
  const notOurs = ['theirs', 'remade', 'shared'];

  const release = Kit.released(commit);
  await cluster.apply([theirs]);
  await apply(release, Object.values(objects), name);
  await apply(release, [shared], `${name}-other`);
  await cluster.request('DELETE', urlOf(remade));
  await cluster.apply([remade]);
  expect(await survivors(objects)).toEqual(Object.keys(objects));
  const { uid } = (await delivery.get(kept)).metadata;

  await apply(Kit.today, [kept, droppedLater, theirs], name);
  expect(await survivors(objects)).toEqual(['kept', 'droppedLater', 'crd', 'namespace', ...notOurs]);

  // Today's version has now rewritten the inventory, which must still know what the release made and what it found.
  await apply(Kit.today, [kept], name, '--prune-data');
  expect(await survivors(objects)).toEqual(['kept', ...notOurs]);
  expect((await delivery.get(kept)).metadata.uid).toBe(uid);
});
