import * as fs from 'node:fs';
import { Duration } from 'cdk8s';
import { NodeTarget } from '../../src/constructs/app/node-target';
import { InstallMethod } from '../../src/constructs/operator';
import { CodeFlareOperator, InstaScale, Mcad } from '../../src/constructs/vendors/codeflare';
import { mcad } from '../core/vendors/codeflare/support';
import { TestCluster } from '../support/cluster';
import { reference } from '../support/files';
import { captureWarnings, newChart, only } from '../support/synth';
import { thirdPartyCrdsFor } from '../support/third-party-crds';

const cluster = TestCluster.forSuite();
captureWarnings();
const bundleOf = (version: string) => reference('codeflare', `v${version}`, 'bundle');
const RECORDED = reference('codeflare/v0.2.3/operands');
const APP_WRAPPER_CRD = 'appwrappers.workload.codeflare.dev';

function install(props: any) {
  const chart = newChart();
  const nodes = new NodeTarget({ labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] });
  return { chart, operator: new CodeFlareOperator(chart, 'codeflare', { nodes, ...props }) };
}

async function apply(objects: any[]) {
  await cluster.createNamespacesOf(objects);
  await cluster.apply([...thirdPartyCrdsFor(objects), ...objects]);
}

describe('0.2.3', () => {
  test.each([
    ['a Subscription', { version: '0.2.3' }],
    ['manifests', { bundle: bundleOf('0.2.3') }],
    ['a CSV', { bundle: bundleOf('0.2.3'), install: InstallMethod.CSV }],
  ])('the server accepts it as %s', async (_, props) => {
    await expect(apply(install(props).chart.toJson())).resolves.toBeUndefined();
  });

  test.each(fs.readdirSync(RECORDED).filter((name) => name.endsWith('.json')))(
    "upstream's CRD takes and defaults %s as recorded",
    async (file) => {
      const { submitted, specAfterDefaulting } = JSON.parse(fs.readFileSync(`${RECORDED}/${file}`, 'utf8'));
      const { chart, operator } = install({ version: '0.2.3' });
      const props = { operator, ...submitted.spec, agentConfigs: submitted.spec.agentConfigs?.split(',') };
      const name = file.split('.')[0];
      new (submitted.kind === 'MCAD' ? Mcad : InstaScale)(chart, name, props);
      const written = only(chart.toJson(), submitted.kind);
      await apply([written]);
      const url = `/apis/${written.apiVersion}/namespaces/${operator.namespace}/${written.kind.toLowerCase()}s/${name}`;
      const { body } = await cluster.request('GET', url);
      expect(body.spec).toEqual({ controllerImage: written.spec.controllerImage, ...specAfterDefaulting });
    },
  );

  test("upstream's CRD does refuse node targeting", async () => {
    await expect(apply([mcad({ nodeSelector: { a: 'b' } })])).rejects.toThrow(/nodeSelector/);
  });
});

describe('1.16.0', () => {
  const config = { appwrapper: { enabled: true, faultTolerance: { resetPause: Duration.minutes(2) } } };
  const crdOf = (version: string) =>
    only(install({ bundle: bundleOf(version) }).chart.toJson(), 'CustomResourceDefinition', APP_WRAPPER_CRD);

  test("its AppWrapper CRD cannot replace 0.2.3's until that is deleted, as diff says", async () => {
    await apply([crdOf('0.2.3')]);
    await expect(apply([crdOf('1.16.0')])).rejects.toThrow(/storedVersions/);
    expect(await cluster.kubectl(['delete', 'crd', APP_WRAPPER_CRD])).toMatchObject({ code: 0 });
  });

  test.each([
    ['a Subscription', { version: '1.16.0' }],
    ['manifests', { bundle: bundleOf('1.16.0'), namespace: 'plain' }],
    ['a CSV', { bundle: bundleOf('1.16.0'), install: InstallMethod.CSV, namespace: 'olm' }],
  ])('the server accepts it as %s', async (_, props) => {
    await expect(apply(install({ ...props, config }).chart.toJson())).resolves.toBeUndefined();
  });
});
