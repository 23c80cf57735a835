import { ImagePolicy, IntelFpgaDevicePlugin, IntelGpuDevicePlugin } from '../../../../src';
import { cli } from '../../../support/cli';
import { tempFile } from '../../../support/files';
import { intelObjects, resource } from '../../../support/intel';

function cluster(version: string, policy?: object, options?: object) {
  return intelObjects({ version, devices: ['fpga', 'gpu'], ...options }, (chart, operator) => {
    new IntelFpgaDevicePlugin(chart, 'fpga', { operator });
    new IntelGpuDevicePlugin(chart, 'gpu', { operator });
    if (policy) new ImagePolicy(chart, 'images', policy);
  });
}

async function listed(objects: any[]) {
  const { stdout } = await cli('images', '--quiet', tempFile(objects));
  return stdout.split('\n').filter((image) => /fpga-init|gpu-plugin|gpu:/.test(image));
}

const built = (prefix: string) =>
  ['fpga-initcontainer', 'gpu-plugin'].map((name) => `${prefix}intel/intel-${name}:0.36.0`);

test.each([
  [undefined, built('')],
  [{ mirrors: { 'docker.io': 'mirror.example/hub' } }, built('mirror.example/hub/')],
  [{ mirrors: { 'docker.io': 'mirror.example:5000' } }, built('mirror.example:5000/')],
  [{ overrides: { 'intel/intel-gpu-plugin': 'corp.example/gpu:dev' } }, ['corp.example/gpu:dev', built('')[0]]],
])('under the policy %j, images lists what is pulled and no stand-in', async (policy, images) => {
  expect(await listed(cluster('0.36.0', policy))).toEqual(images);
});

test("images passes over the stand-in in a CSV's examples", async () => {
  const objects = cluster('0.36.0', undefined, { install: 'csv' });
  expect(await listed(objects)).toEqual(built(''));
});

test('a name with no variable behind it is pulled, and so is listed', async () => {
  const initImage = 'mirror.example/intel-fpga-initimage:0.36.0';
  expect(await listed([resource('fpga', { initImage })])).toEqual([initImage]);
});

test('diff shows the move of the real init image, and none of its stand-in', async () => {
  const { stdout } = await cli('diff', tempFile(cluster('0.35.0')), tempFile(cluster('0.36.0')));
  const moves = stdout.split('\n').filter((line) => line.startsWith('  ~ intel/intel-fpga-init'));
  expect(moves).toEqual(['  ~ intel/intel-fpga-initcontainer:0.35.0 -> intel/intel-fpga-initcontainer:0.36.0']);
});
