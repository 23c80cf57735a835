import * as path from 'node:path';
import { readObjects } from '../src/core/yaml/read';
import { cli } from './support/cli';
import { EXAMPLES, synthExample } from './support/examples';
import { readTree } from './support/files';
import { only } from './support/synth';

test.each(EXAMPLES)('%s gives no warning, passes check, and writes the same bytes each time', async (name) => {
  const [first, second] = await Promise.all([synthExample(name), synthExample(name)]);
  expect(first.stderr).toBe('');
  expect(readTree(second.folder)).toEqual(readTree(first.folder));
  expect(await cli('check', first.dist)).toMatchObject({ code: 0 });
});

test('the main example has both forms of plugin and two operators, and says what it wrote and how to apply it', async () => {
  const { folder, stdout } = await synthExample('accelerator-cluster');
  const file = /^Wrote (\d+) objects to (.*):$/m.exec(stdout)!;
  const objects = readObjects(path.join(folder, file[2])).map(({ object }) => object);
  expect(objects).toHaveLength(Number(file[1]));
  expect(only(objects, 'GpuDevicePlugin').spec).toMatchObject({ sharedDevNum: 4, nodeSelector: { pool: 'accel' } });
  expect(only(objects, 'SgxDevicePlugin').spec.enclaveLimit).toBe(110);
  expect(only(objects, 'DaemonSet').spec.template.spec.containers[0].image).toMatch(/intel-qat-plugin:0.36.0$/);
  expect(objects.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name)).toEqual([
    'intel-deviceplugins-controller-manager',
    'search-operator',
  ]);
  expect(stdout).toContain('npx cdk8s-operator-kit apply dist');
});
