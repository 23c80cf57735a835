import { InstallMethod, Operator, OperatorDefinition } from '../../src';
import { startCli } from '../support/cli';
import { TestCluster } from '../support/cluster';
import { Delivery, eventually, widgetCrd } from '../support/delivery';
import { tempFile } from '../support/files';
import { Olm } from '../support/olm';
import { captureWarnings, newChart } from '../support/synth';

jest.setTimeout(600_000);
captureWarnings();
const cluster = TestCluster.forSuite();
Olm.forSuite(cluster);
const delivery = new Delivery(cluster);

/** A release that names no predecessor. */
function release(version: string, install = InstallMethod.CSV) {
  const definition = new OperatorDefinition({
    name: 'op',
    version,
    image: 'example.com/op',
    crds: [tempFile([widgetCrd('olm.test')])],
    permissions: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
  });
  const chart = newChart();
  new Operator(chart, 'op', { definition, namespace: 'ops', createNamespace: true, install });
  return chart.toJson();
}

async function planOf(input: object[]) {
  const argv = ['diff', '--live', tempFile(input), '--prune', 'ops', '--json', '--exit-code'];
  const { code, stdout, stderr } = await startCli(argv, { env: cluster.env }).done;
  if (code === 2) throw new Error(stderr);
  return { code, ...JSON.parse(stdout) };
}

test('a CSV is compared with the installed one, without what OLM and apply wrote into it', async () => {
  await delivery.applied(release('1.0.0'), '--prune', 'ops');
  const bump = await planOf(release('2.0.0'));
  expect(bump).toMatchObject({
    breaking: [],
    added: [],
    removed: [],
    changed: [{ name: 'op.v2.0.0', previousName: 'op.v1.0.0' }],
    images: [{ from: 'example.com/op:1.0.0', to: 'example.com/op:2.0.0' }],
  });
  expect(bump.changed[0].fields.filter(({ change }: any) => change === 'removed')).toEqual([]);

  await delivery.applied(release('2.0.0'), '--prune', 'ops');
  const first = release('1.0.0').find(({ kind }) => kind === 'ClusterServiceVersion');
  await eventually(async () => !(await delivery.get(first)));
  expect(await planOf(release('2.0.0'))).toMatchObject({ code: 0, changed: [], edits: [], notes: [] });

  const stop = (subject: string) => [{ id: 'operator-stopped', subject }];
  expect((await planOf(release('1.0.0'))).breaking).toMatchObject(stop('ClusterServiceVersion ops/op.v1.0.0'));
  expect((await planOf(release('2.0.0', InstallMethod.MANIFESTS))).breaking).toMatchObject(stop('Deployment ops/op'));
});
