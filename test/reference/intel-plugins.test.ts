import * as fs from 'node:fs';
import { ApiObject, Testing } from 'cdk8s';
import { IntelOperator } from '../../src/constructs/vendors/intel';
import { reconciledImage } from '../../src/core/vendors/intel/image-variables';
import { knownRelease } from '../../src/core/vendors/intel/releases';
import { readObjects } from '../../src/core/yaml/read';
import { findingsIn } from '../support/check';
import { reference } from '../support/files';
import { INTEL_PLUGINS, intelObjects, managerOf, operandsIn, propsOf, resource } from '../support/intel';
import { captureWarnings, newChart, only } from '../support/synth';

captureWarnings();

const RECORDED = ['0.28.0', '0.36.0'];
const NAMESPACE = 'inteldeviceplugins-system';

const objectsIn = (...path: string[]): any[] => readObjects(reference('intel', ...path)).map(({ object }) => object);
const jsonIn = (...path: string[]) => JSON.parse(fs.readFileSync(reference('intel', ...path), 'utf8'));
const deviceOf = ({ kind }: any) => kind.replace('DevicePlugin', '').toLowerCase();
const withBuiltNames = (object: any) => JSON.parse(JSON.stringify(object).replaceAll('-initimage', '-initcontainer'));

function upstreamOperator(version: string, env: Record<string, string> = {}) {
  const objects = objectsIn('operator', `v${version}.yaml`);
  managerOf(objects).env.push(...Object.entries(env).map(([name, value]) => ({ name, value })));
  return objects;
}

describe.each(RECORDED)('the recordings of %s', (version) => {
  const folder = ['daemonsets', `v${version}`];
  const files = fs.readdirSync(reference('intel', ...folder));
  const pairs = files.filter((file) => file.endsWith('.cr.yaml')).map((file) => file.replace('.cr.yaml', ''));
  const hasEnv = (name: string) => files.includes(`${name}.env.json`);
  const pairOf = (name: string) => ['cr', 'daemonset'].map((part) => objectsIn(...folder, `${name}.${part}.yaml`)[0]);

  test.each(pairs.filter((name) => !hasEnv(name)))('%s gives the recorded DaemonSet in both forms', (name) => {
    const [submitted, recorded] = pairOf(name);
    const Plugin = INTEL_PLUGINS[deviceOf(submitted)];
    const chart = newChart();
    new Plugin(chart, 'plugin', { ...propsOf(submitted), version, namespace: NAMESPACE });
    expect(only(Testing.synth(chart), 'DaemonSet')).toEqual(withBuiltNames(recorded));

    const objects = intelObjects(
      version,
      (scope, operator) => new Plugin(scope, 'plugin', { ...propsOf(submitted), operator }),
    );
    expect(only(objects, submitted.kind)).toMatchObject(submitted);
    expect(operandsIn(objects)).toEqual([withBuiltNames(recorded)]);
  });

  test.each(pairs)("%s, raw beside upstream's operator, has the recorded DaemonSet as its operand", (name) => {
    const [submitted, recorded] = pairOf(name);
    const env = hasEnv(name) ? jsonIn(...folder, `${name}.env.json`) : {};
    expect(operandsIn([...upstreamOperator(version, env), submitted])).toEqual([recorded]);
  });

  test('every recorded call of the image upgrade gives the same images', () => {
    const calls = jsonIn('upgrade-images.json')[`v${version}`];
    expect(calls.length).toBeGreaterThan(20);
    for (const { case: name, image, initImage, env, outImage, outInitImage } of calls) {
      const upgrade = (given: string) => reconciledImage(given, knownRelease(version)!, new Map(Object.entries(env)));
      expect([name, upgrade(image), upgrade(initImage)]).toEqual([name, outImage, outInitImage]);
    }
  });
});

test('resourceManager with no operator comes with the account and binding that the operator makes', () => {
  const chart = newChart();
  new INTEL_PLUGINS.gpu(chart, 'gpu', {
    version: '0.28.0',
    namespace: NAMESPACE,
    sharedDevNum: 4,
    resourceManager: true,
  });
  const role = only(upstreamOperator('0.28.0'), 'ClusterRole', 'inteldeviceplugins-gpu-manager-role');
  const recorded = objectsIn('daemonsets', 'v0.28.0', 'gpu-resource-manager.rbac.yaml');
  expect(Testing.synth(chart)).toEqual(expect.arrayContaining([...recorded, role]));
});

describe('the verdicts of the real server', () => {
  const verdicts = jsonIn('rejected.json');
  const cases = RECORDED.flatMap((version) => verdicts[`v${version}`].map((entry: any) => ({ ...entry, version })));
  const withFirst = ({ case: name, cr }: any) =>
    name === 'sgx-second-instance' ? [resource('sgx', {}, 'first'), cr] : [cr];
  const passes = (run: () => unknown) => {
    try {
      run();
      return true;
    } catch (error) {
      expect((error as Error).message).toMatch(/test\/(plugin|raw)-\d/);
      return false;
    }
  };
  const disagreements = (accepts: (entry: any) => boolean) =>
    cases.filter((entry) => accepts(entry) !== entry.accepted).map((entry) => `${entry.version} ${entry.case}`);

  test('are 201', () => expect(cases).toHaveLength(201));

  test('synth of a raw object beside IntelOperator fails exactly where the server refused', () => {
    const synth = (entry: any) =>
      intelObjects(entry.version, (chart) =>
        withFirst(entry).map((object, index) => new ApiObject(chart, `raw-${index}`, object)),
      );
    expect(disagreements((entry) => passes(() => synth(entry)))).toEqual([]);
  });

  test.each([
    ['with their CRDs', () => true],
    ['without their CRDs', ({ kind }: any) => kind !== 'CustomResourceDefinition'],
  ])("the rules agree on upstream's own manifests, %s", (_, keeps) => {
    const operators = Object.fromEntries(RECORDED.map((version) => [version, upstreamOperator(version).filter(keeps)]));
    const accepts = (entry: any) =>
      findingsIn([...operators[entry.version], ...withFirst(entry)]).every(({ severity }) => severity === 'warning');
    expect(disagreements(accepts)).toEqual([]);
  });

  test('a construct throws at the call for each, but where it works around the DLB and FPGA names', () => {
    const construct = (entry: any) => {
      const chart = newChart();
      const operator = new IntelOperator(chart, 'intel', { version: entry.version });
      withFirst(entry).forEach(
        (object, index) =>
          new INTEL_PLUGINS[deviceOf(object)](chart, `plugin-${index}`, { ...propsOf(object), operator }),
      );
    };
    expect(disagreements((entry) => passes(() => construct(entry)))).toEqual([
      '0.36.0 dlb-upstream-sample',
      '0.36.0 fpga-empty-spec',
      '0.36.0 fpga-upstream-sample',
      '0.36.0 dlb-initcontainer-tag',
      '0.36.0 dlb-initcontainer-digest',
      '0.36.0 fpga-initcontainer-tag',
      '0.36.0 fpga-initcontainer-digest',
    ]);
  });
});
