import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject, Testing } from 'cdk8s';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { ImagePolicy, ImagePolicyProps, InstallMethod, IntelOperator, Manifests, NodeTarget } from '../../../../src';
import { tempFile, tempFolder } from '../../../support/files';
import {
  digest,
  imageVariablesOf,
  INTEL_PLUGINS,
  INTEL_VERSIONS,
  intelObjects,
  resource,
  runningImages,
} from '../../../support/intel';
import { captureWarnings, newChart, only } from '../../../support/synth';

const warnings = captureWarnings();
const GPU = 'intel/intel-gpu-plugin';
const FPGA_INIT = 'intel/intel-fpga-initcontainer';
const PIN = digest('a');

interface Setup {
  version?: string;
  device?: string;
  install?: InstallMethod;
  /** The policies over everything, over the operator alone, and over the plugin alone. */
  all?: ImagePolicyProps;
  operator?: ImagePolicyProps;
  plugin?: ImagePolicyProps;
  /** Adds a second plugin, outside the first one's policy. */
  second?: boolean;
  /** Writes the plugin as a DaemonSet. */
  alone?: boolean;
}

function synth({ version = '0.36.0', device = 'gpu', install, second, alone, ...policies }: Setup) {
  const chart = newChart();
  const scopes = { all: chart, operator: new Construct(chart, 'operator'), plugin: new Construct(chart, 'plugin') };
  for (const [name, props] of Object.entries(policies)) {
    if (props) new ImagePolicy(scopes[name as keyof typeof scopes], 'images', props);
  }
  const form = alone ? { version } : { operator: new IntelOperator(scopes.operator, 'intel', { version, install }) };
  const add = (scope: Construct, id: string) =>
    new INTEL_PLUGINS[device](scope, id, { ...form, nodes: new NodeTarget({ labels: { pool: id } }) });
  add(scopes.plugin, 'a');
  if (second) add(chart, 'b');
  return Testing.synth(chart);
}

// A resource that the webhook refuses fails the synth, and one that a variable overrides warns. The proxy of
// older releases comes from registries that these policies do not mirror.
afterEach(() => expect(warnings.filter((text) => !/no mirror covers \S+kube-rbac-proxy/.test(text))).toEqual([]));

const POLICIES: [string, ImagePolicyProps, string][] = [
  ['a mirror', { mirrors: { 'docker.io': 'mirror.example/hub' } }, `mirror.example/hub/${GPU}:0.36.0`],
  ['a mirror with a port', { mirrors: { 'docker.io': 'mirror.example:5000' } }, `mirror.example:5000/${GPU}:0.36.0`],
  ['a pin', { digests: { [`${GPU}:0.36.0`]: PIN } }, `${GPU}@${PIN}`],
  [
    'a pin and a port',
    { digests: { [`${GPU}:0.36.0`]: PIN }, mirrors: { 'docker.io': 'localhost:5000' } },
    `localhost:5000/${GPU}@${PIN}`,
  ],
  [
    'an override',
    { overrides: { [GPU]: 'corp.example/intel-gpu-plugin:0.37.0' } },
    'corp.example/intel-gpu-plugin:0.37.0',
  ],
  [
    'an override with tag and digest',
    { overrides: { [GPU]: `corp.example/intel-gpu-plugin:0.37.0@${PIN}` } },
    `corp.example/intel-gpu-plugin@${PIN}`,
  ],
];

describe.each(['all', 'operator', 'plugin'])('with the policy over %s', (scope) => {
  test.each(POLICIES)('%s gives the resource and the variable one image', (_, policy, image) => {
    const objects = synth({ [scope]: policy });
    expect(only(objects, 'GpuDevicePlugin').spec.image).toBe(image);
    expect(imageVariablesOf(objects).INTEL_GPU_PLUGIN_SHA).toBe(image);
    expect(runningImages(objects)).toEqual([image]);
  });

  test.each(['corp.example/gpu:dev', 'corp.example:5000/gpu:dev', `${GPU}:0.30.0`, `${GPU}:0.36.0-patched`])(
    '%s, which the webhook refuses, runs by way of the variable',
    (image) => expect(runningImages(synth({ [scope]: { overrides: { [GPU]: image } } }))).toEqual([image]),
  );

  test.each([
    ['mirror.example', 'mirror.example/intel/intel-fpga-initimage:0.36.0'],
    ['mirror.example:5000', 'intel/intel-fpga-initimage:0.36.0'],
  ])('mirrored to %s, the FPGA init image runs, behind the stand-in %s', (host, standIn) => {
    const objects = synth({ device: 'fpga', [scope]: { mirrors: { 'docker.io': host } } });
    expect(only(objects, 'FpgaDevicePlugin').spec.initImage).toBe(standIn);
    expect(runningImages(objects)[0]).toBe(`${host}/${FPGA_INIT}:0.36.0`);
  });

  test("a CSV's relatedImages follow", () => {
    const [, policy, image] = POLICIES[3];
    const { relatedImages } = only(
      synth({ install: InstallMethod.CSV, [scope]: policy }),
      'ClusterServiceVersion',
    ).spec;
    expect(relatedImages.filter(({ name }: any) => name === 'intel-gpu-plugin')).toEqual([
      { name: 'intel-gpu-plugin', image },
    ]);
  });
});

test.each(['operator', 'plugin'])('a nearer policy over the %s beats the one over both', (scope) => {
  const objects = synth({
    all: { mirrors: { 'docker.io': 'mirror.example' } },
    [scope]: { overrides: { [GPU]: `${GPU}:0.37.0` } },
  });
  expect(runningImages(objects)).toEqual([`mirror.example/${GPU}:0.37.0`]);
});

test('a policy over one of two plugins that share a variable is an error that names both', () => {
  expect(() => synth({ second: true, plugin: POLICIES[0][1] })).toThrow(
    /GpuDevicePlugin a .*GpuDevicePlugin b .*INTEL_GPU_PLUGIN_SHA/,
  );
  expect(warnings.splice(0)).toEqual([expect.stringContaining('[intel-image-overridden]')]);
});

test('a policy that puts one of two plugins behind a port leaves the other as it was', () => {
  expect(runningImages(synth({ second: true, plugin: POLICIES[1][1] }))).toEqual([POLICIES[1][2], `${GPU}:0.36.0`]);
});

test('0.27.1 has no variable to carry a renamed image, so that is an error', () => {
  expect(() => synth({ version: '0.27.1', all: { overrides: { [GPU]: 'corp.example/gpu:1.0.0' } } })).toThrow(
    '[intel-webhook]',
  );
});

test('a lock file needs no entry for a stand-in', () => {
  const images = [
    ...Object.values(imageVariablesOf(intelObjects('0.36.0'))),
    'intel/intel-deviceplugin-operator:0.36.0',
  ];
  const lockFile = path.join(tempFolder(), 'images.lock.json');
  fs.writeFileSync(
    lockFile,
    JSON.stringify({ version: 1, images: Object.fromEntries(images.map((image) => [`docker.io/${image}`, PIN])) }),
  );
  expect(runningImages(synth({ device: 'fpga', all: { lockFile } }))).toEqual([
    `${FPGA_INIT}@${PIN}`,
    `intel/intel-fpga-plugin@${PIN}`,
  ]);
});

describe('a raw resource', () => {
  const synthRaw = (version: string, spec: object, mirror: string) =>
    intelObjects(version, (chart) => {
      new ImagePolicy(chart, 'images', { mirrors: { 'docker.io': mirror } });
      new ApiObject(chart, 'raw', resource('gpu', spec));
    });

  test('with no image stays so, while the variable reaches it', () => {
    const objects = synthRaw('0.36.0', {}, 'mirror.example');
    expect([only(objects, 'GpuDevicePlugin').spec, runningImages(objects)]).toEqual([
      {},
      [`mirror.example/${GPU}:0.36.0`],
    ]);
  });

  test.each([
    ['0.27.1', 'mirror.example'],
    ['0.36.0', 'mirror.example:5000'],
  ])('with no image gets one where no variable of %s would keep it on %s', (version, mirror) => {
    expect(only(synthRaw(version, {}, mirror), 'GpuDevicePlugin').spec.image).toBe(`${mirror}/${GPU}:${version}`);
  });

  test('that was out of step before the policy is left for the check to report', () => {
    const objects = synthRaw('0.36.0', { image: `${GPU}:0.37.0` }, 'mirror.example');
    expect(imageVariablesOf(objects).INTEL_GPU_PLUGIN_SHA).toBe(`mirror.example/${GPU}:0.36.0`);
    expect(warnings.splice(0)).toEqual([expect.stringContaining('[intel-image-overridden]')]);
  });
});

test('under any policy the operator runs what a DaemonSet would, and the policy leaves its own output alone', () => {
  const setups = fc.record({
    version: fc.constantFrom(...INTEL_VERSIONS.slice(1)),
    scope: fc.constantFrom('all', 'operator', 'plugin'),
    renamed: fc.constantFrom(undefined, FPGA_INIT, 'intel/intel-fpga-plugin'),
    pinned: fc.boolean(),
    mirror: fc.constantFrom('mirror.example/hub', 'mirror.example:5000'),
  });
  const property = fc.property(setups, ({ version, scope, renamed, pinned, mirror }) => {
    const policy = {
      overrides: renamed ? { [renamed]: 'corp/fork:dev' } : {},
      digests: pinned ? { [`${FPGA_INIT}:${version}`]: PIN, 'corp/fork:dev': PIN } : {},
      mirrors: { 'docker.io': mirror },
      allowUnusedRules: true,
    };
    const objects = synth({ version, device: 'fpga', [scope]: policy });
    const ofDaemonSet = runningImages(synth({ version, device: 'fpga', alone: true, all: policy }));
    expect(runningImages(objects)).toEqual(ofDaemonSet.map((image) => image.replace(/:[^:/]+@/, '@')));
    if (scope !== 'all') return;
    const chart = newChart();
    new ImagePolicy(chart, 'images', policy);
    new Manifests(chart, 'again', { path: tempFile(objects) });
    expect(Testing.synth(chart)).toEqual(objects);
  });
  fc.assert(property, { seed: 36, numRuns: 60 });
});
