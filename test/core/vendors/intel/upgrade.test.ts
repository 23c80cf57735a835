import { Testing } from 'cdk8s';
import { upgradeEffects } from '../../../../src/core/vendors/intel/upgrade';
import { digest, INTEL_PLUGINS, INTEL_VERSIONS, intelObjects, objectSetOf, resource } from '../../../support/intel';
import { newChart } from '../../../support/synth';

const effectsOf = (before: any[], after: any[]) => upgradeEffects(objectSetOf(before), objectSetOf(after));
const textOf = (before: any[], after: any[]) =>
  effectsOf(before, after)
    .map(({ message }) => message)
    .join('\n');
const releasesIn = (text: string) => [...new Set(text.match(/Intel 0\.\d+\.\d/g))];

function withPlugin(operator: string | object, device: string, props: object = {}) {
  return intelObjects(operator, (chart, intel) => new INTEL_PLUGINS[device](chart, 'a', { operator: intel, ...props }));
}

describe('release notes', () => {
  test.each(INTEL_VERSIONS.slice(1))('the step to %s has its own notes, and no others', (version) => {
    const before = INTEL_VERSIONS[INTEL_VERSIONS.indexOf(version) - 1];
    expect(releasesIn(textOf(intelObjects(before), intelObjects(version)))).toEqual([`Intel ${version}`]);
  });

  test('a leap has those of each release crossed', () => {
    const text = textOf(intelObjects('0.32.1'), intelObjects('0.36.0'));
    expect(releasesIn(text)).toEqual(['Intel 0.34.1', 'Intel 0.35.0', 'Intel 0.36.0']);
    expect(text).toMatch(/resourceManager is removed.*i915_monitoring/s);
  });

  test('a step back says what it undoes', () => {
    expect(textOf(intelObjects('0.36.0'), intelObjects('0.35.0'))).toMatch(/^Going back from Intel 0.36.0 undoes this/);
  });

  test('no change, a first install and a device that is not served have none', () => {
    const qatOnly = (version: string) => intelObjects({ version, devices: ['qat'] });
    expect(effectsOf(withPlugin('0.36.0', 'gpu'), withPlugin('0.36.0', 'gpu'))).toEqual([]);
    expect(effectsOf([], withPlugin('0.36.0', 'gpu'))).toEqual([]);
    expect(effectsOf(qatOnly('0.35.0'), qatOnly('0.36.0'))).toEqual([]);
  });

  test('a plugin with no operator gets those about itself', () => {
    const alone = (version: string) => {
      const chart = newChart();
      new INTEL_PLUGINS.gpu(chart, 'a', { version });
      return Testing.synth(chart);
    };
    expect(effectsOf(alone('0.34.1'), alone('0.36.0'))).toEqual([
      {
        kind: 'note',
        subject: 'DaemonSet inteldeviceplugins-system/intel-gpu-plugin-a',
        message: expect.stringContaining('gpu.intel.com/monitoring'),
      },
    ]);
  });
});

describe('what an existing DaemonSet will not pick up', () => {
  const missed = (before: any[], after: any[]) =>
    effectsOf(before, after).filter(({ subject }) => subject.includes('DevicePlugin'));
  const init = { initContainer: true };
  const qat = { ...init, kernelVfDrivers: ['4xxxvf'] };

  test("a release's new name, volumes and resources, with the command that renews it", () => {
    expect(missed(withPlugin('0.28.0', 'gpu'), withPlugin('0.36.0', 'gpu'))).toEqual([
      {
        kind: 'note',
        subject: 'GpuDevicePlugin a',
        message: expect.stringContaining("its name, the plugin's volumes, requests and limits, the security context."),
        command: 'kubectl delete daemonset intel-gpu-plugin --namespace inteldeviceplugins-system',
      },
    ]);
  });

  test.each<[string, string, object, object, string]>([
    ['0.36.0', 'dsa', init, { ...init, provisioningConfig: 'c' }, 'the mount of provisioningConfig'],
    ['0.35.0', 'qat', qat, { ...qat, provisioningConfig: 'c' }, 'the mount of provisioningConfig'],
    ['0.36.0', 'qat', qat, { ...init, kernelVfDrivers: ['420xxvf'] }, 'PCI ids'],
  ])('in %s, %s from %j to %j', (version, device, before, after, text) => {
    expect(missed(withPlugin(version, device, before), withPlugin(version, device, after))).toEqual([
      expect.objectContaining({ message: expect.stringContaining(text) }),
    ]);
  });

  test.each<[string, string, object, object]>([
    ['0.36.0', 'gpu', {}, { sharedDevNum: 2, nodeSelector: { a: 'b' }, ...init }],
    ['0.36.0', 'dsa', {}, { ...init, provisioningConfig: 'c' }],
    ['0.36.0', 'dsa', { ...init, provisioningConfig: 'c' }, { ...init, provisioningConfig: 'd' }],
    ['0.36.0', 'qat', qat, { ...qat, provisioningConfig: 'c' }],
    ['0.28.0', 'qat', qat, { ...init, kernelVfDrivers: ['c6xxvf'] }],
  ])('nothing in %s, for %s from %j to %j', (version, device, before, after) => {
    expect(missed(withPlugin(version, device, before), withPlugin(version, device, after))).toEqual([]);
  });

  test('a new pull secret', () => {
    const after = withPlugin({ version: '0.36.0', imagePullSecrets: ['pull'] }, 'sgx');
    expect(textOf(withPlugin('0.36.0', 'sgx'), after)).toContain('the pull secret');
  });

  test('a new *_SHA value, once the operator has stored an image that no longer leads to it', () => {
    const pinned = (host: string, digit: string) => [
      ...intelObjects({
        version: '0.36.0',
        env: [{ name: 'INTEL_NPU_PLUGIN_SHA', value: `${host}/intel-npu-plugin@${digest(digit)}` }],
      }),
      resource('npu'),
    ];
    expect(textOf(pinned('corp.example', 'a'), pinned('corp.example', 'b'))).toBe('');
    expect(textOf(pinned('corp.example:5000', 'a'), pinned('corp.example:5000', 'b'))).toMatch(
      /will run \S+a{64} and not \S+b{64}\. Set image\./,
    );
  });
});
