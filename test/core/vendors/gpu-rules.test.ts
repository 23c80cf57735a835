import { Duration } from 'cdk8s';
import { Checks } from '../../../src/constructs/app/checks';
import { NodeTarget } from '../../../src/constructs/app/node-target';
import { AmdGpuDevicePlugin } from '../../../src/constructs/vendors/amd/device-plugin';
import { NvidiaDevicePlugin, NvidiaDevicePluginConfig } from '../../../src/constructs/vendors/nvidia';
import { clusterPolicy, deviceConfig, recorded, resource } from '../../support/accelerators';
import { findingsIn } from '../../support/check';
import { cli } from '../../support/cli';
import { tempFile } from '../../support/files';
import { configMap } from '../../support/images';
import { captureWarnings, newChart, only } from '../../support/synth';

const warnings = captureWarnings();

function made(construct: any, props: object) {
  const chart = newChart();
  new construct(chart, 'gpu', props);
  return chart.toJson();
}
const nvidia = (props: object = {}) => made(NvidiaDevicePlugin, { version: '0.20.0', ...props });
const amd = (props: object = {}) => made(AmdGpuDevicePlugin, { version: '0.21.0', ...props });
const driver = (spec: object, name?: string) => resource('nvidia.com/v1alpha1', 'NVIDIADriver', spec, name);
const nfd = (name: string) => recorded(`node-feature-discovery/0.19.0/${name}`);
const otherNfd = (flag: string) =>
  JSON.parse(
    JSON.stringify(nfd('default'))
      .replaceAll('nfd-node-feature', 'other-node-feature')
      .replace('["nfd-master"]', `["nfd-master","${flag}"]`),
  );
const nodes = (labels: Record<string, string>) => new NodeTarget({ labels });
const withConfig = (text: string, byDefault = 'a') => [
  clusterPolicy({ devicePlugin: { config: { name: 'settings', default: byDefault } } }),
  configMap({ a: text }),
];
const AMD_LABEL = { 'feature.node.kubernetes.io/pci-0300_1002.present': 'true' };
const IMAGE = { repository: 'nvcr.io/nvidia', image: 'driver', version: '580' };

describe('the rules', () => {
  const findings = (objects: any[]) =>
    findingsIn(objects).filter(({ ruleId }) => /^(nvidia|amd|nfd|device-plugin)-/.test(ruleId));

  test.each<[string, string, () => any[]]>([
    [
      'nvidia-config-refused',
      'replicas is 1',
      () => withConfig('sharing: {mps: {resources: [{name: gpu, replicas: 1}]}}'),
    ],
    ['nvidia-config-refused', 'cannot read', () => withConfig('a: [')],
    ['nvidia-config-refused', 'default config is "b"', () => withConfig('', 'b')],
    ['nvidia-config-ignored', 'Move it to sharing.timeSlicing', () => withConfig('flags: {renameByDefault: true}')],
    [
      'nvidia-config-ignored',
      'MIG_STRATEGY is "single"',
      () => nvidia({ migStrategy: 'single', configs: { a: { migStrategy: 'none' } } }),
    ],
    ['nvidia-mps', 'mps.capable', () => nvidia({ mps: { replicas: 2 } })],
    ['nvidia-cdi-driver-root', 'nvidiaDriverRoot', () => nvidia({ deviceListStrategy: ['cdi-cri'] })],
    ['nvidia-node-labels', 'by class and vendor', () => [...nvidia(), ...nfd('default')]],
    ['nvidia-plugin-conflict', 'devicePlugin.enabled', () => [...nvidia(), clusterPolicy({})]],
    ['nvidia-plugin-conflict', 'DRA driver', () => [...nvidia(), ...recorded('nvidia-dra-driver/0.4.1/default')]],
    [
      'nvidia-dra-gates',
      'DynamicMIG',
      () =>
        JSON.parse(
          JSON.stringify(recorded('nvidia-dra-driver/0.4.1/sharing-gates-webhook')).replaceAll(
            'TimeSlicingSettings',
            'DynamicMIG',
          ),
        ),
    ],
    [
      'nvidia-operator-refused',
      'gds with a precompiled',
      () => [clusterPolicy({ driver: { ...IMAGE, usePrecompiled: true }, gds: { enabled: true } })],
    ],
    ['nvidia-operator-refused', 'NRI', () => [clusterPolicy({ cdi: { enabled: false, nriPluginEnabled: true } })]],
    ['nvidia-operator-refused', 'no repository or image', () => [clusterPolicy({ toolkit: { version: 'v1' } })]],
    ['nvidia-operator-refused', 'ignores any other', () => [clusterPolicy({}), clusterPolicy({}, 'other')]],
    ['nvidia-operator-refused', 'same node', () => [driver(IMAGE), driver(IMAGE, 'other')]],
    ['amd-operator-refused', 'DRA driver beside', () => [deviceConfig({ draDriver: { enable: true } })]],
    [
      'amd-operator-refused',
      'this argument',
      () => [deviceConfig({ devicePlugin: { devicePluginArguments: { pulse: '5' } } })],
    ],
    ['amd-operator-refused', 'no config', () => [deviceConfig({ remediationWorkflow: { enable: true } })]],
    ['amd-operator-refused', 'same node', () => [deviceConfig({}), deviceConfig({}, 'other')]],
    ['amd-plugin-conflict', 'same GPUs', () => [...amd(), deviceConfig({})]],
    ['amd-node-labels', 'by vendor', () => [...amd({ nodes: nodes(AMD_LABEL) }), ...nfd('gpu-nodes')]],
    ['nfd-twice', 'omit', () => [...nfd('default'), ...otherNfd('-v=1')]],
  ])('%s warns: %s', (ruleId, text, objects) => {
    expect(findings(objects())).toEqual([
      expect.objectContaining({ ruleId, severity: 'warning', text: expect.stringContaining(text) }),
    ]);
  });

  test.each<[string, () => any[]]>([
    ["both vendors' plugins on any node", () => [...nvidia({ gfd: true, mps: { replicas: 2 } }), ...amd()]],
    ['NFD that labels by vendor', () => [...nvidia(), ...nfd('gpu-nodes')]],
    ["NFD as it comes, with AMD's label", () => [...amd({ nodes: nodes(AMD_LABEL) }), ...nfd('default')]],
    ['a second NFD with its own instance', () => [...nfd('default'), ...otherNfd('-instance=gpu')]],
    ['a ClusterPolicy without its plugin', () => [...nvidia(), clusterPolicy({ devicePlugin: { enabled: false } })]],
    [
      'a DRA driver for compute domains alone',
      () => [...nvidia(), ...recorded('nvidia-dra-driver/0.4.1/compute-domains-only')],
    ],
    ['pools that differ', () => [...amd({ nodes: nodes({ pool: 'a' }) }), deviceConfig({ selector: { pool: 'b' } })]],
    ['malformed resources', () => [clusterPolicy(7), resource('amd.com/v1alpha1', 'DeviceConfig', null)]],
  ])('%s is fine', (_, objects) => expect(findings(objects())).toEqual([]));

  test.each([
    [[], 1],
    [['nfd.k8s-sigs.io'], 0],
  ])("feature discovery needs NFD's CRD in a complete cluster that provides %j", (provides, count) => {
    const chart = newChart();
    Checks.of(chart).target({ complete: true, provides });
    new NvidiaDevicePlugin(chart, 'gpu', { version: '0.20.0', gfd: true, nodes: nodes({ pool: 'gpu' }) });
    chart.toJson();
    expect(warnings.filter((text) => text.includes('NodeFeature objects'))).toHaveLength(count);
  });
});

describe('the constructs', () => {
  test.each<[object, string]>([
    [{ timeSlicing: { replicas: 1 } }, 'timeSlicing.replicas is 1. Use a whole number of 2 or more'],
    [{ timeSlicing: {} }, 'timeSlicing.replicas is missing.'],
    [{ timeSlicing: { resources: [] } }, 'timeSlicing.resources is [].'],
    [
      { configs: { a: { timeSlicing: { resources: [{ name: 'mig-1g.10gb+me', replicas: 2 }] } } } },
      'configs.a.timeSlicing.resources[0].name is "mig-1g.10gb+me". Give a name',
    ],
    [{ mps: { replicas: 49 } }, 'mps.replicas is 49. MPS serves at most 48'],
    [{ mps: { replicas: 2 }, migStrategy: 'mixed' }, 'mps is {"replicas":2}. MPS does not work with migStrategy mixed'],
    [{ mps: { replicas: 2 }, timeSlicing: { replicas: 2 } }, 'timeSlicing is {"replicas":2}. The plugin ignores it'],
    [{ configs: { a: {}, b: {} } }, 'defaultConfig is missing.'],
    [{ configs: { a: {} }, configMapName: 'own' }, 'configs is {"a":{}}. configMapName is given too'],
    [{ version: '0.17.4', gdrcopyEnabled: true }, 'gdrcopyEnabled is true. 0.17.4 has no such setting'],
    [{ version: '0.21.0' }, 'version is "0.21.0". The known releases'],
  ])('%j is refused at the call', (props, message) => expect(() => nvidia(props)).toThrow(`test/gpu: ${message}`));

  test('a newer release keeps its own tag, and diff gives the notes of those that it passes', async () => {
    const newer = nvidia({ version: '0.21.0', basedOn: '0.20.0' });
    expect(only(newer, 'DaemonSet').spec.template.spec.containers[0].image).toBe(
      'nvcr.io/nvidia/k8s-device-plugin:v0.21.0',
    );
    const { stdout } = await cli('diff', tempFile(nvidia({ version: '0.18.2' })), tempFile(newer));
    expect(stdout).toMatch(/plugin 0\.19\.0: feature discovery[^]*plugin 0\.20\.0: a MIG profile/);
    expect(stdout).not.toContain('plugin 0.18.0');
  });

  test('a config alone holds only the keys that were given', () => {
    const [{ metadata, data }] = made(NvidiaDevicePluginConfig, { configs: { whole: {} } });
    expect([metadata, data]).toEqual([{ name: 'gpu', namespace: 'gpu-operator' }, { whole: 'version: v1' }]);
  });

  test("AMD's flags come with the command, and only where the release has them", () => {
    const [container] = amd({ pulse: Duration.minutes(1), resourceNamingStrategy: 'mixed' })[0].spec.template.spec
      .containers;
    expect(container).toMatchObject({ command: ['./k8s-device-plugin'], securityContext: { privileged: true } });
    expect(container.args.slice(-2)).toEqual(['-pulse=60', '-resource_naming_strategy=mixed']);
    expect(() => amd({ pulse: Duration.millis(500) })).toThrow('pulse is "0.5 seconds"');
    expect(() => amd({ version: '0.19.0', resourceNamingStrategy: 'mixed' })).toThrow('has no such flag');
  });
});
