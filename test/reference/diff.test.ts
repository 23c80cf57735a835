import * as fs from 'node:fs';
import { Testing } from 'cdk8s';
import { IntelGpuDevicePlugin, IntelOperator } from '../../src/constructs/vendors/intel';
import { findBundles } from '../../src/core/olm/bundle/read';
import { lines } from '../core/diff/fixtures';
import { cli } from '../support/cli';
import { reference, tempFile } from '../support/files';
import { newChart } from '../support/synth';

async function diff(before: string, after: string) {
  const { code, stdout } = await cli('diff', before, after, '--json');
  return { code, ...JSON.parse(stdout) };
}

describe('the upgrade cases from public reports', () => {
  /** Each release starts with its CSV. */
  function releasesOf(id: string) {
    const cases = JSON.parse(fs.readFileSync(reference('reports/cases.json'), 'utf8'));
    const releases: any[][] = [];
    for (const object of cases.find((each: any) => each.id === id).manifests) {
      if (object.kind === 'ClusterServiceVersion') releases.push([]);
      releases.at(-1)!.push(object);
    }
    return releases;
  }
  const breaking = async (before: any[], after: any[]) =>
    lines((await diff(tempFile(before), tempFile(after))).breaking);

  test('a changed selector breaks, and is safe if the Deployment is renamed or only its pods are labelled', async () => {
    const variant = (edit: (deployment: any) => void) => {
      const [before, after] = releasesOf('selector-changes-on-upgrade');
      edit(after[0].spec.install.spec.deployments[0]);
      return breaking(before, after);
    };
    expect(await variant(() => {})).toEqual([
      expect.stringMatching(/^Deployment anvil-operator: spec.selector is immutable/),
    ]);
    expect(await variant((deployment) => (deployment.name = 'anvil-controller'))).toEqual([]);
    expect(await variant((deployment) => delete deployment.spec.selector.matchLabels.tier)).toEqual([]);
  });

  test('removing a version breaks, whether it is the storage version or once was', async () => {
    const [first, second, third] = releasesOf('stored-version-removed');
    const removal = expect.stringMatching(/kilns.tools.example.com: The (storage )?version v1alpha1 is removed/);
    expect(await breaking(first, second)).toEqual([]);
    expect(await breaking(first, third)).toContainEqual(removal);
    expect(await breaking(second, third)).toEqual([removal]);
  });
});

describe('published bundles', () => {
  const upgradeOf = (name: string) => diff(reference('bundles', `${name}-previous`), reference('bundles', name));

  test("NVIDIA's upgrade is linked, adds three CRDs and tightens two", async () => {
    const plan = await upgradeOf('nvidia-gpu-operator');
    expect(plan.added.map(({ kind }: any) => kind)).toEqual(Array(3).fill('CustomResourceDefinition'));
    expect(plan).toMatchObject({ removed: [], restarts: [{ subject: 'Deployment gpu-operator' }] });
    expect(lines(plan.breaking)).toEqual([
      expect.stringMatching(/clusterpolicies.*modulus gains minimum 0/),
      expect.stringMatching(/nvidiadrivers.*spec now requires default/),
      expect.stringMatching(/nvidiadrivers.*spec gains x-kubernetes-validations/),
    ]);
  });

  test("Cryostat's upgrade has no edge of its own, and keeps its selector", async () => {
    const plan = await upgradeOf('cryostat-operator');
    expect(lines(plan.notes)).toContainEqual(expect.stringContaining('the edge from cryostat-operator.v4.1.1'));
    expect(lines(plan.breaking)).toEqual([
      expect.stringMatching(/cryostats.*secretName gains minLength 1/),
      expect.stringMatching(/cryostats.*gains x-kubernetes-validations/),
    ]);
    expect(plan.images).toContainEqual(
      expect.objectContaining({ from: 'quay.io/cryostat/cryostat:4.1.1', to: 'quay.io/cryostat/cryostat:4.2.0' }),
    );
  });

  test('each of the 26 equals itself', async () => {
    const bundles = findBundles(reference('bundles'));
    expect(bundles).toHaveLength(26);
    for (const bundle of bundles) {
      expect(await cli('diff', bundle, bundle)).toMatchObject({ code: 0, stdout: 'No changes.\n' });
    }
  }, 120_000);
});

describe("Intel's releases", () => {
  const versions = ['0.27.1', '0.28.0', '0.29.0', '0.30.0', '0.31.1', '0.32.1', '0.34.1', '0.35.0', '0.36.0'];
  const steps = versions.slice(1).map((to, index) => [versions[index], to]);
  const breaks: Record<string, unknown[]> = {
    '0.30.0': [expect.stringMatching(/^Deployment .*spec.selector is immutable/)],
    '0.34.1': [expect.stringMatching(/gpudeviceplugins.*spec.resourceManager is removed/)],
  };
  const operatorMove = (from: string, to: string) =>
    expect.objectContaining({
      from: `docker.io/intel/intel-deviceplugin-operator:${from}`,
      to: `docker.io/intel/intel-deviceplugin-operator:${to}`,
    });

  test.each(steps)("upstream's manifests, from %s to %s, break only where upstream did", async (from, to) => {
    const plan = await diff(reference(`intel/operator/v${from}.yaml`), reference(`intel/operator/v${to}.yaml`));
    expect(lines(plan.breaking)).toEqual(breaks[to] ?? []);
    expect(plan.code).toBe(breaks[to] ? 1 : 0);
    expect(plan.images).toContainEqual(operatorMove(from, to));
  });

  function ours(version: string, gpu: object = {}) {
    const chart = newChart();
    const operator = new IntelOperator(chart, 'intel', { version });
    new IntelGpuDevicePlugin(chart, 'gpu', { operator, ...gpu });
    return tempFile(Testing.synth(chart));
  }

  test.each(steps)('IntelOperator, from %s to %s, breaks in the same places and rolls the plugin', async (from, to) => {
    const plan = await diff(ours(from), ours(to));
    expect(lines(plan.breaking)).toEqual(breaks[to] ?? []);
    expect(plan.images).toContainEqual(operatorMove(from, to));
    expect(lines(plan.restarts)).toContainEqual(expect.stringMatching(/^DaemonSet .*intel-gpu-plugin.*image/));
  });

  test('the step to 0.36 notes the renamed monitoring resources', async () => {
    const plan = await diff(ours('0.35.0', { enableMonitoring: true }), ours('0.36.0', { enableMonitoring: true }));
    expect(lines(plan.notes)).toContainEqual(expect.stringContaining('i915_monitoring'));
  });
});
