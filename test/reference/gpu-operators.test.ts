import * as fs from 'node:fs';
import * as path from 'node:path';
import { planCopies } from '../../src/cli/mirroring/copies';
import { COLLECT_VARIABLE, readCollected } from '../../src/core/image/collected';
import { readObjects } from '../../src/core/yaml/read';
import { recorded } from '../support/accelerators';
import { findingsIn } from '../support/check';
import { reference, tempFolder } from '../support/files';
import { underPolicy } from '../support/images';
import { withEnv } from '../support/registry';
import { captureWarnings } from '../support/synth';

captureWarnings();

const HOSTS = ['nvcr.io', 'docker.io', 'quay.io', 'gcr.io', 'registry.k8s.io'];
const POLICY = {
  mirrors: Object.fromEntries(HOSTS.map((host) => [host, `m.example/${host.replaceAll('.', '-')}`])),
  nodeOperatingSystems: ['ubuntu24.04'],
  allowUnusedRules: true,
  strict: true,
};

async function sourcesFor(objects: any[], policy: object = POLICY) {
  const file = path.join(tempFolder(), 'collected');
  fs.writeFileSync(file, '');
  await withEnv({ [COLLECT_VARIABLE]: file }, () => underPolicy(policy, ...objects));
  return planCopies(readCollected(file).flatMap(({ images }) => images)).copies.map(({ source }) => source);
}

/** What the list has beyond the images of the render's own workloads, by the last part of each name. */
async function operandsIn(objects: any[], policy?: object) {
  const own = await sourcesFor(
    objects.filter(({ kind }) => /^(Deployment|DaemonSet|Job)$/.test(kind)).map(withoutNvidiaVariables),
    policy,
  );
  return (await sourcesFor(objects, policy))
    .filter((source) => !own.includes(source))
    .map((source) => source.split('/').at(-1)!)
    .sort();
}

const withoutNvidiaVariables = (object: any) =>
  JSON.parse(JSON.stringify(object).replace(/"DRIVER_MANAGER_IMAGE","value":"[^"]*"/, '"UNSET"'));

// Each is read from the operator's source: the states that it enables, and the images that those start.
const USUAL = ['container-toolkit', 'dcgm-exporter', 'k8s-device-plugin', 'k8s-mig-manager'];
const DRIVER = ['driver', 'k8s-driver-manager'];
const AMD = ['busybox', 'device-metrics-exporter', 'k8s-device-plugin', 'k8s-device-plugin'];
const STARTED: [string, string[]][] = [
  ['nvidia-gpu-operator/25.10.1/default', [...USUAL, ...DRIVER, 'cuda']],
  ['nvidia-gpu-operator/26.3.3/default', [...USUAL, ...DRIVER]],
  ['nvidia-gpu-operator/26.7.0/default', [...USUAL, ...DRIVER]],
  ['nvidia-gpu-operator/26.7.0/time-slicing', [...USUAL, ...DRIVER]],
  ['nvidia-gpu-operator/26.7.0/host-driver', USUAL.slice(1)],
  ['nvidia-gpu-operator/26.7.0/driver-crd-gds', [...USUAL, ...DRIVER, 'gdrdrv', 'nvidia-fs']],
  ['nvidia-gpu-operator/26.7.0/dra', [...DRIVER, 'dcgm-exporter', 'dra-driver-nvidia-gpu']],
  ['amd-gpu-operator/1.4.1/default', AMD],
  ['amd-gpu-operator/1.5.0/default', AMD],
  ['amd-gpu-operator/1.5.1/default', AMD],
  ['amd-gpu-operator/1.5.1/inbox-driver', AMD],
  ['amd-gpu-operator/1.5.1/built-driver', [...AMD, 'ubuntu']],
  ['amd-gpu-operator/1.5.1/partitions', [...AMD, 'device-config-manager']],
  ['amd-gpu-operator/1.5.1/dra', [...AMD.slice(0, 3), 'k8s-gpu-dra-driver']],
];

describe.each(STARTED)('%s', (name, started) => {
  const objects = recorded(name);

  test('under a strict mirror, no source host is left where it could be pulled', () => {
    const output = underPolicy(POLICY, ...objects).filter(({ kind }) => kind !== 'CustomResourceDefinition');
    const left = JSON.stringify(output).match(/"(?:nvcr|docker|quay|gcr|registry\.k8s)\.io[^"]*/g) ?? [];
    expect(left.filter((text) => text !== '"docker.io/myUserName/driverImage')).toEqual([]);
    expect(underPolicy(POLICY, ...output)).toEqual(output);
  });

  test('the copies are the images that the operator starts, and no rule of its vendor objects', async () => {
    expect((await operandsIn(objects)).map((image) => image.split(':')[0]).sort()).toEqual([...started].sort());
    expect(findingsIn(objects).filter(({ ruleId }) => /^(nvidia|amd)-/.test(ruleId))).toEqual([]);
  });
});

test("a driver is copied under each system's tag, and never the bare one", async () => {
  const policy = { ...POLICY, nodeOperatingSystems: ['ubuntu24.04', 'rhel9'] };
  const drivers = (await operandsIn(recorded('nvidia-gpu-operator/26.7.0/default'), policy)).filter((image) =>
    image.startsWith('driver'),
  );
  expect(drivers).toEqual(['driver:595.91.07-rhel9', 'driver:595.91.07-ubuntu24.04']);
});

test('a precompiled driver fails strict until its mirror is accepted, since its tag holds the kernel', () => {
  const objects = recorded('nvidia-gpu-operator/26.7.0/precompiled-mig');
  expect(() => underPolicy(POLICY, ...objects)).toThrow(
    /\/spec\/driver\/repository: the tag of \S+-<kernel>-<os> cannot be known/,
  );
  const output = underPolicy({ ...POLICY, ignore: ['m.example/nvcr-io/nvidia/driver'] }, ...objects);
  expect(JSON.stringify(output)).not.toContain('nvcr.io');
});

test("the seven defaults of AMD's operator are written and copied, and the place that it pushes to stays", async () => {
  const [{ object }] = readObjects(reference('faults', 'images', 'deviceconfig-defaults.yaml'));
  expect(await operandsIn([object])).toEqual([
    'busybox:1.36',
    'device-config-manager:v1.5.1',
    'device-metrics-exporter:v1.5.1',
    'k8s-device-plugin:labeller-latest',
    'k8s-device-plugin:latest',
    'kube-rbac-proxy:v0.18.1',
    'test-runner:v1.5.1',
    'ubuntu:24.04',
  ]);
  const [{ spec }] = underPolicy(POLICY, object);
  expect(spec.commonConfig).toEqual({ initContainerImage: 'm.example/docker-io/library/busybox:1.36' });
  expect(spec.driver).toEqual({
    ...object.spec.driver,
    imageBuild: { baseImageRegistry: 'm.example/docker-io/library' },
  });
});

test.each([
  ['clusterpolicy-split-image.yaml', '"repository":"m.example/nvcr-io/nvidia","image":"k8s-device-plugin"'],
  ['oci-related-image.yaml', '"oci://m.example/quay-io/corp/filter:1"'],
  [
    'embedded-continuation.json',
    'note: \\"one\\n  two\\"\\nspec:\\n  containers:\\n  - name: a\\n    image: m.example/quay-io/corp/a:1\\n',
  ],
])('the image in %s is rewritten', (file, expected) => {
  const [{ object }] = readObjects(reference('faults', 'images', file));
  const [output] = underPolicy({ ...POLICY, strict: false }, object);
  const inOrder = JSON.stringify(
    output.spec?.devicePlugin ?? output,
    output.spec?.devicePlugin && ['repository', 'image'],
  );
  expect(inOrder).toContain(expected);
});
