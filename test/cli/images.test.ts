import * as path from 'node:path';
import { toYamlStream } from '../../src/core/yaml/write';
import { cli, startCli } from '../support/cli';
import { tempFile, tempFolder } from '../support/files';
import { configMap, podWith } from '../support/images';

test('each image is listed once, in order, with the file, line and path of each place', async () => {
  const file = tempFile([podWith('b:1', 'a:1'), configMap({ x: 'image: b:1\n' })]);
  expect(await cli('images', file)).toEqual({
    code: 0,
    stderr: '',
    stdout: [
      'a:1',
      `  ${file}:10 /spec/containers/1/image`,
      'b:1',
      `  ${file}:8 /spec/containers/0/image`,
      `  ${file}:17 /data/x (line 1 of that text)\n`,
    ].join('\n'),
  });
});

test('--json covers folders, catalogs and documents that are no Kubernetes objects', async () => {
  const folder = tempFolder({
    'catalog/index.json': '{"schema": "olm.package"}\n{"schema": "olm.bundle", "image": "a:1"}',
    'values.yml': 'image: a:1\n',
  });
  const locations = ['catalog/index.json', 'values.yml'].map((name) => ({
    file: path.join(folder, name),
    path: '/image',
  }));
  expect(JSON.parse((await cli('images', '--json', folder)).stdout)).toEqual([{ image: 'a:1', locations }]);
});

test('--quiet prints only the images, here from standard input', async () => {
  const { code, stdout } = await startCli(['images', '--quiet', '-'], { input: toYamlStream([podWith('b', 'a')]) })
    .done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'a\nb\n' });
}, 60_000);

test('no images is an empty result, and a repeated key only a warning', async () => {
  const result = await cli('images', '--json', tempFile('a: 1\na: 2\n'));
  expect(result).toEqual({ code: 0, stdout: '[]\n', stderr: expect.stringMatching(/^warning: .*:2: the key "a"/) });
});

test('a file that cannot be read gives exit code 2 and no list', async () => {
  const result = await cli('images', tempFile([podWith('a')]), tempFile('a: "open\n'));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/^error: .*:1: a quote opens/) });
});
