import { IntelGpuDevicePlugin, IntelOperator } from '../../src';
import { RELEASES } from '../../src/core/vendors/intel/releases';
import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { Delivery, object } from '../support/delivery';
import { reference } from '../support/files';
import { newChart } from '../support/synth';
import { thirdPartyCrdsFor } from '../support/third-party-crds';

jest.setTimeout(600_000);
const plugin = object('deviceplugin.intel.com/v1', 'GpuDevicePlugin', 'gpu', { spec: { sharedDevNum: 4 } });

function app(version: string) {
  const chart = newChart();
  const operator = new IntelOperator(chart, 'intel', { version });
  new IntelGpuDevicePlugin(chart, 'gpu', { operator, sharedDevNum: 4 });
  return chart.toJson();
}

function upstream(version: string) {
  return [...readObjects(reference('intel/operator', `v${version}.yaml`)).map((entry) => entry.object), plugin];
}

async function requireOneOperator(cluster: TestCluster, version: string) {
  const list = async (url: string) => (await cluster.request('GET', url)).body.items;
  const deployments = await list('/apis/apps/v1/deployments');
  expect(deployments).toHaveLength(1);
  expect(JSON.stringify(deployments[0].spec)).toContain(`intel-deviceplugin-operator:${version}"`);
  expect(await list('/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations')).toHaveLength(1);
  expect(await list('/apis/cert-manager.io/v1/certificates')).toHaveLength(1);
}

describe.each([
  ['an app through every release', app, RELEASES.map(({ version }) => version)],
  ["Intel's own manifests past the changed selector and the rename", upstream, ['0.29.0', '0.30.0', '0.36.0']],
])('apply takes %s', (_, objectsFor, versions) => {
  const cluster = TestCluster.forSuite();
  const delivery = new Delivery(cluster);

  test('after each there is one operator, and the custom resource keeps its uid', async () => {
    await cluster.apply(thirdPartyCrdsFor(objectsFor(versions[0])));
    const uids = [];
    const recreated = [];
    for (const version of versions) {
      const { stdout } = await delivery.applied(objectsFor(version), '--prune', 'intel', '--recreate', '--no-wait');
      await requireOneOperator(cluster, version);
      uids.push((await delivery.get(plugin)).metadata.uid);
      recreated.push(...(stdout.match(/^recreated \w+/gm) ?? []).map((line) => `${version} ${line}`));
    }
    expect(uids).toEqual(versions.map(() => uids[0]));
    expect(recreated).toEqual(['0.30.0 recreated Deployment']);
  });
});
