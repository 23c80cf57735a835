import { ApiObject, Testing } from 'cdk8s';
import * as kit from '../../../../src';
import { allFieldsOf, deviceNamed } from '../../../../src/core/vendors/intel/devices';
import {
  digest,
  imageVariablesOf,
  INTEL_PLUGINS,
  INTEL_VERSIONS,
  intelObjects,
  operandsIn,
  runningImages,
} from '../../../support/intel';
import { captureWarnings, newChart, only } from '../../../support/synth';

const warnings = captureWarnings();
const version = '0.36.0';
const pool = (name: string) => new kit.NodeTarget({ labels: { pool: name } });

/** An operator with plugins, each given as its device and props. */
function withOperator(operatorProps: string | object, ...plugins: [string, object?][]) {
  return intelObjects(operatorProps, (chart, operator) =>
    plugins.forEach(([device, props], index) => new INTEL_PLUGINS[device](chart, `p${index}`, { operator, ...props })),
  );
}

function alone(device: string, props: object, chart = newChart()) {
  new INTEL_PLUGINS[device](chart, 'p0', { version, ...props });
  return Testing.synth(chart);
}

describe('the two forms', () => {
  test.each(INTEL_VERSIONS)('in %s, version gives the very DaemonSet that operator leads to', (known) => {
    const devices = Object.keys(INTEL_PLUGINS).filter((device) => device !== 'npu' || known >= '0.34');
    const plugins = devices.map((device): [string, object] => [
      device,
      { name: 'a', nodes: pool('a'), logLevel: 2, ...(device !== 'npu' && { initContainer: true }) },
    ]);
    const daemonSets = plugins.map(([device, props]) => only(alone(device, { ...props, version: known }), 'DaemonSet'));
    expect(operandsIn(withOperator(known, ...plugins))).toEqual(daemonSets);
    expect(
      runningImages(daemonSets).filter((image) => !image.endsWith(`:${known}`) || image.includes('initimage')),
    ).toEqual([]);
    expect(warnings).toEqual([]);
  });

  test('a custom resource is named after its id, has no namespace, and writes out its image', () => {
    const chart = newChart({ namespace: 'ops' });
    const operator = new kit.IntelOperator(chart, 'intel', { version });
    const plugin = new kit.IntelGpuDevicePlugin(chart, 'gpu', {
      operator,
      sharedDevNum: 4,
      allowIDs: ['0x56a0', '0x56c0'],
    });
    expect(ApiObject.of(plugin).toJson()).toEqual({
      apiVersion: 'deviceplugin.intel.com/v1',
      kind: 'GpuDevicePlugin',
      metadata: { name: 'gpu' },
      spec: { image: 'intel/intel-gpu-plugin:0.36.0', sharedDevNum: 4, allowIDs: '0x56a0,0x56c0' },
    });
    expect([plugin.namespace, plugin.daemonSetName]).toEqual(['ops', 'intel-gpu-plugin-gpu']);
  });

  test("DaemonSets with no namespace share Intel's, which is written once", () => {
    const chart = newChart();
    new kit.IntelSgxDevicePlugin(chart, 'sgx', { version });
    new kit.IntelOperator(chart, 'intel', { version });
    expect(only(alone('qat', {}, chart), 'Namespace').metadata.name).toBe('inteldeviceplugins-system');
    expect(alone('qat', { namespace: 'hw' }).map(({ kind }) => kind)).toEqual(['DaemonSet']);
  });

  test.each(INTEL_VERSIONS)('in %s, neither form of QAT has an annotation that was not asked for', (known) => {
    expect(only(withOperator(known, ['qat']), 'QatDevicePlugin').metadata).toEqual({ name: 'p0' });
    expect(JSON.stringify(alone('qat', { version: known }))).not.toContain('annotations');
  });

  test('an empty list of ids is the same as none', () => {
    expect(alone('gpu', { allowIDs: [], denyIDs: [] })).toEqual(alone('gpu', {}));
  });

  test('a DaemonSet takes pull secrets', () => {
    expect(only(alone('npu', { imagePullSecrets: ['pull'] }), 'DaemonSet').spec.template.spec.imagePullSecrets).toEqual(
      [{ name: 'pull' }],
    );
  });

  test.each([
    [{ version }, 'version is "0.36.0". With operator, a plugin has that of test/intel.'],
    [{ namespace: 'other' }, 'namespace is "other". With operator'],
    [{ operator: undefined }, 'operator and version are both missing.'],
    [{ operator: { version } }, 'operator is {"version":"0.36.0"}. Give an IntelOperator.'],
  ])('%j beside an operator is refused', (props, message) => {
    expect(() => withOperator(version, ['gpu', props])).toThrow(`test/p0: ${message}`);
  });
});

describe('nodes', () => {
  const specOf = (props: object) => only(withOperator(version, ['gpu', props]), 'GpuDevicePlugin').spec;

  test('nodes keeps the default architecture, and a raw selector replaces it', () => {
    expect(specOf({ nodes: pool('a') }).nodeSelector).toEqual({ 'kubernetes.io/arch': 'amd64', pool: 'a' });
    expect(specOf({ nodes: pool('a'), nodeSelector: { zone: 'z' } }).nodeSelector).toEqual({ zone: 'z', pool: 'a' });
  });

  test('taints are tolerated besides the given tolerations', () => {
    const nodes = new kit.NodeTarget({ taints: ['a=b:NoSchedule'] });
    expect(
      specOf({ nodes, tolerations: [{ key: 'spot', operator: 'Exists' }] }).tolerations.map(({ key }: any) => key),
    ).toEqual(['spot', 'a']);
  });
});

describe('what a release lacks or refuses throws at the call, in both forms', () => {
  const tainted = new kit.NodeTarget({ taints: ['a:NoSchedule'] });
  test.each<[string, string, object, string]>([
    ['npu', '0.32.1', {}, 'release 0.32.1 has no NpuDevicePlugin. Use release 0.34.1 or later.'],
    [
      'gpu',
      '0.35.0',
      { monitoringMode: 'split' },
      'monitoringMode is "split". GpuDevicePlugin has no such field in 0.35.0. Remove it, or use release 0.36.0 or later.',
    ],
    ['gpu', '0.34.1', { resourceManager: true }, 'use release 0.32.1 or earlier'],
    [
      'sgx',
      '0.29.0',
      { nodes: tainted },
      'nodes has taints, and plugins have no tolerations in 0.29.0. Use release 0.30.0 or later',
    ],
    [
      'qat',
      '0.28.0',
      { kernelVfDrivers: ['4xxxvf', '420xxvf'] },
      'kernelVfDrivers[1] is "420xxvf". Release 0.28.0 has no such value. Use one of dh895xccvf, c6xxvf, c3xxxvf, d15xxvf, 4xxxvf, c4xxxvf, or release 0.30.0 or later.',
    ],
    ['qat', version, { preferredAllocationPolicy: 'none' }, 'Use one of balanced, packed.'],
    ['qat', version, { provisioningConfig: 'c', initContainer: true }, 'List 4xxxvf or 420xxvf in kernelVfDrivers.'],
    ['dsa', version, { provisioningConfig: 'c' }, 'initContainer: true'],
    [
      'gpu',
      version,
      { sharedDevNum: 0 },
      'sharedDevNum is 0. The CRD refuses this value. Use a whole number of 1 or more.',
    ],
    ['gpu', version, { sharedDevnum: 2 }, 'there is no prop sharedDevnum. Did you mean sharedDevNum?'],
    ['gpu', version, { preferredAllocationPolicy: 'packed' }, 'Set sharedDevNum to 2 or more'],
    ['gpu', '0.34.1', { sharedDevNum: 1 }, 'Remove sharedDevNum, since 1 is the default'],
    [
      'gpu',
      version,
      { allowIDs: ['0x56A0'] },
      'allowIDs is ["0x56A0"]. The webhook of 0.36.0 refuses the id "0x56A0".',
    ],
    ['gpu', version, { allowIDs: '0x56a0' }, 'allowIDs is "0x56a0". Give a list'],
    ['gpu', version, { image: `intel/intel-gpu-plugin:0.36.0@${digest('a')}` }, 'refuses a tag together with a digest'],
    ['gpu', version, { image: 'intel/intel-gpu-plugin:0.35.0' }, 'refuses a version before 0.36.0'],
    ['gpu', version, { image: 'corp/gpu:1.0.0' }, "overrides: { 'intel/intel-gpu-plugin': 'corp/gpu:1.0.0' }"],
    [
      'gpu',
      version,
      { nodes: pool('a'), nodeSelector: { pool: 'b' } },
      'nodeSelector.pool is "b". nodes gives this label the value "a".',
    ],
    ['gpu', version, { tolerations: [{ operator: 'exists' }] }, 'tolerations[0].operator is "exists"'],
    ['gpu', version, { name: 'GPU' }, 'name is "GPU"'],
    ['fpga', version, { initContainer: false }, 'FpgaDevicePlugin always has its init container'],
    ['npu', version, { initContainer: true }, 'there is no prop initContainer'],
  ])('%s in %s with %j', (device, known, props, message) => {
    const chart = newChart();
    const operator = new kit.IntelOperator(chart, 'intel', { version: known });
    expect(() => new INTEL_PLUGINS[device](chart, 'a', { ...props, operator })).toThrow(message);
    expect(() => new INTEL_PLUGINS[device](chart, 'a', { ...props, version: known })).toThrow(message);
  });

  test('a refused image is offered as an override only where that works', () => {
    const image = 'corp/gpu:dev';
    expect(() => withOperator('0.27.1', ['gpu', { image }])).toThrow(/from any registry\.$/);
    expect(() => alone('gpu', { version: '0.27.1', image })).toThrow(/what the custom resource takes.*overrides/);
    const chart = newChart();
    new kit.ImagePolicy(chart, 'images', { overrides: { 'intel/intel-gpu-plugin': image } });
    expect(runningImages(alone('gpu', { version: '0.27.1' }, chart))).toEqual([image]);
  });

  test('the webhook of 0.34.1 still takes the images of 0.34.0', () => {
    const image = 'intel/intel-gpu-plugin:0.34.0';
    expect(runningImages(withOperator('0.34.1', ['gpu', { image }]))).toEqual([image]);
  });
});

describe('plugins of one operator', () => {
  test('a device that the operator leaves out is refused', () => {
    expect(() => withOperator({ version, devices: ['qat'] }, ['gpu'])).toThrow(
      'test/p0: the operator test/intel serves only the devices qat. Add "gpu"',
    );
  });

  test('a second of one kind is refused up to 0.28.0', () => {
    const two: [string, object][] = [
      ['sgx', { nodes: pool('a') }],
      ['sgx', { nodes: pool('b') }],
    ];
    expect(() => withOperator('0.28.0', ...two)).toThrow(
      'test/p1: release 0.28.0 takes one SgxDevicePlugin, and test/p0 is that one.',
    );
    expect(operandsIn(withOperator('0.29.0', ...two))).toHaveLength(2);
  });

  test('GPU plugins must agree on resourceManager', () => {
    expect(() => withOperator('0.30.0', ['gpu', { resourceManager: true }], ['gpu'])).toThrow(
      'Set it on both or on neither.',
    );
  });

  test.each(['0.31.1', '0.32.1'])('with resourceManager, the role that the operator of %s binds exists', (known) => {
    const managed = (name: string): [string, object] => ['gpu', { resourceManager: true, nodes: pool(name) }];
    expect(
      only(withOperator(known, managed('a'), managed('b')), 'ClusterRole', 'inteldeviceplugins-gpu-manager-role').rules,
    ).toHaveLength(2);
  });
});

describe("a user's image", () => {
  const forms = (name: string, tag: string) => [
    `registry.example/${name}:${tag}`,
    `registry.example/${name}@${digest('a')}`,
    `registry.example:5000/hub/${name}:${tag}`,
    `registry.example:5000/hub/${name}@${digest('a')}`,
    `registry.example/mirror-${name}@${digest('a')}`,
  ];

  test.each(INTEL_VERSIONS)('is what runs under the operator of %s, in every form that the webhook takes', (known) => {
    const initImages = forms('intel-fpga-initcontainer', known);
    for (const [index, image] of forms('intel-fpga-plugin', known).entries()) {
      const initImage = initImages[index];
      expect(runningImages(withOperator(known, ['fpga', { image, initImage }]))).toEqual([initImage, image]);
    }
    expect(warnings).toEqual([]);
  });

  test('an init image that was copied under the demanded name is used as it is', () => {
    const initImage = 'registry.example/intel-dlb-initimage:0.36.0';
    const objects = withOperator(version, ['dlb', { initImage }]);
    expect([only(objects, 'DlbDevicePlugin').spec.initImage, runningImages(objects)[0]]).toEqual([
      initImage,
      initImage,
    ]);
  });

  test.each(['registry.example/anything:latest', 'intel/intel-gpu-initcontainer:0.20.0'])(
    'the GPU init image %s, which no webhook checks, runs',
    (initImage) => {
      expect(runningImages(withOperator(version, ['gpu', { initImage }]))[0]).toBe(initImage);
      expect(warnings).toEqual([]);
    },
  );

  test.each([
    ['0.27.1', 'intel/intel-gpu-initcontainer:0.20.0', 'The operator would raise this tag to 0.27.1.'],
    [version, 'corp/intel-sgx-initcontainer:9.0.0', 'with its INTEL_SGX_INITCONTAINER_SHA'],
  ])('in %s the GPU init image %s, which could not survive, is refused', (known, initImage, message) => {
    expect(() => withOperator(known, ['gpu', { initImage }])).toThrow(message);
  });

  const image = 'registry.example/intel-gpu-plugin:0.37.0';
  const canary: [string, object][] = [
    ['gpu', { nodes: pool('a') }],
    ['gpu', { nodes: pool('b'), image }],
  ];

  test('two that one variable would make the same are refused, with both ends and the way out', () => {
    expect(() => withOperator(version, ...canary)).toThrow(
      `test/p1: image is "${image}". test/p0 runs intel/intel-gpu-plugin:0.36.0, and the operator gives both the one image in INTEL_GPU_PLUGIN_SHA.`,
    );
    const initImage = 'registry.example/intel-idxd-config-initcontainer:0.36.0';
    expect(() => withOperator(version, ['dsa', { initImage }], ['iaa', { initContainer: true }])).toThrow(
      'INTEL_IDXD_CONFIG_INITCONTAINER_SHA',
    );
  });

  test('with that variable emptied, each plugin keeps its own', () => {
    const objects = withOperator({ version, env: [{ name: 'INTEL_GPU_PLUGIN_SHA', value: '' }] }, ...canary);
    expect(runningImages(objects)).toEqual(['intel/intel-gpu-plugin:0.36.0', image]);
  });

  test('one behind a port, which the operator never replaces, can differ from the rest', () => {
    const ported = 'registry.example:5000/intel-gpu-plugin:0.37.0';
    const objects = withOperator(version, ['gpu', { nodes: pool('b'), image: ported }], canary[0]);
    expect(runningImages(objects)).toEqual([ported, 'intel/intel-gpu-plugin:0.36.0']);
  });

  test("a variable that the user sets is the plugin's default, and refuses another image", () => {
    const operator = { version, env: [{ name: 'INTEL_GPU_PLUGIN_SHA', value: image }] };
    expect(only(withOperator(operator, ['gpu']), 'GpuDevicePlugin').spec.image).toBe(image);
    expect(() => withOperator(operator, ['gpu', { image: 'intel/intel-gpu-plugin:0.38.0' }])).toThrow(
      'which env on test/intel sets',
    );
  });

  test('a variable that is added later counts for later plugins, and is refused over an earlier one', () => {
    const variable = { name: 'INTEL_GPU_PLUGIN_SHA', value: image };
    const objects = intelObjects(version, (chart, operator) => {
      operator.addEnv(variable);
      new kit.IntelGpuDevicePlugin(chart, 'gpu', { operator });
      expect(() => operator.addEnv({ ...variable, value: 'corp/gpu:1' })).toThrow('It governs the image of test/gpu');
    });
    expect(runningImages(objects)).toEqual([image]);
  });

  test('moves no variable but its own', () => {
    expect(imageVariablesOf(withOperator(version, ['gpu', { image }]))).toEqual({
      ...imageVariablesOf(intelObjects(version)),
      INTEL_GPU_PLUGIN_SHA: image,
    });
  });
});

test.each<[string, object, string]>([
  ['gpu', { monitoringMode: 'split' }, 'It has no effect without enableMonitoring.'],
  ['iaa', { nodeSelector: { 'kubernetes.io/arch': 'arm64' } }, 'always select kubernetes.io/arch=amd64'],
  [
    'qat',
    { annotations: { 'container.apparmor.security.beta.kubernetes.io/intel-qat-plugin': 'unconfined' } },
    'annotations',
  ],
])('%s with %j warns once in each form', (device, props, message) => {
  withOperator(version, [device, props]);
  alone(device, props);
  expect(warnings).toEqual([expect.stringContaining(message), expect.stringContaining(message)]);
});

test.each([
  ['gpu', 'preferredAllocationPolicy', kit.IntelGpuAllocationPolicy],
  ['gpu', 'monitoringMode', kit.IntelGpuMonitoringMode],
  ['gpu', 'bypathMode', kit.IntelGpuBypathMode],
  ['qat', 'preferredAllocationPolicy', kit.IntelQatAllocationPolicy],
  ['qat', 'dpdkDriver', kit.IntelQatDpdkDriver],
  ['qat', 'kernelVfDrivers', kit.IntelQatKernelVfDriver],
  ['dsa', 'driver', kit.IntelDsaDriver],
  ['fpga', 'mode', kit.IntelFpgaMode],
])("the enum of %s's %s has the values of the field table", (device, field, members) => {
  const { choices } = allFieldsOf(deviceNamed(device)!).find(({ name }) => name === field)!;
  expect(Object.values(members).sort()).toEqual(choices!.map(({ value }) => value).sort());
});
