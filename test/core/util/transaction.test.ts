import * as fs from 'node:fs';
import * as path from 'node:path';
import { replaceFiles } from '../../../src/core/util/transaction';
import { SOURCE_ENV, start, startScript, TSX } from '../../support/cli';
import { configMap, eventually, namespace, workload } from '../../support/delivery';
import { readTree, ROOT, tempFile, tempFolder } from '../../support/files';

const visible = (folder) => Object.entries(readTree(folder)).filter(([name]) => !name.startsWith('.'));

const APP = `
  const { ApiObject, Chart } = require(${JSON.stringify(require.resolve('cdk8s'))});
  const { FastApp } = require(${JSON.stringify(path.join(ROOT, 'src/constructs/app/fast-app'))});
  const [outdir, text] = process.argv.slice(2);
  const app = new FastApp({ outdir });
  for (const id of ['a', 'b', 'c']) {
    const data = { text: text.repeat(id === 'c' ? 200000 : 1) };
    new ApiObject(new Chart(app, id), 'map', { apiVersion: 'v1', kind: 'ConfigMap', data });
  }
  app.synth();`;

const input = (text) => [
  { ...namespace('ops'), metadata: { name: 'ops', labels: { text } } },
  configMap('ops/c', { data: { text: text.repeat(200000) } }),
  workload('Deployment', 'ops/d', { image: text }),
];

describe.each<[string, (out: string, text: string) => string[]]>([
  ['FastApp', (out, text) => [tempFile(APP, 'app.js'), out, text]],
  ['terraform', (out, text) => [path.join(ROOT, 'src/cli/main.ts'), 'terraform', tempFile(input(text)), '--out', out]],
])('what %s writes', (_, argvOf) => {
  const write = ([script, ...argv]: string[], env = {}) => startScript(script, argv, { env }).done;
  const [old, fresh] = [tempFolder(), tempFolder()];
  const copyOfOld = () => {
    const out = tempFolder();
    fs.cpSync(old, out, { recursive: true });
    return out;
  };
  beforeAll(async () => void (await Promise.all([write(argvOf(old, 'old')), write(argvOf(fresh, 'new'))])));

  test('stays old when the disk fills', async () => {
    const out = copyOfOld();
    const line = [
      '-c',
      'trap "" XFSZ; ulimit -f 400; exec "$@"',
      'sh',
      process.execPath,
      ...TSX,
      ...argvOf(out, 'new'),
    ];
    const { code, stderr } = await start('sh', line, { env: SOURCE_ENV }).done;
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining('file too large')]);
    expect(readTree(out)).toEqual(readTree(old));
  });

  test('stays old when it is killed while writing, and the next run cleans up', async () => {
    const out = copyOfOld();
    const killer = tempFile(
      `const fs = require('fs'), { openSync } = fs;
       fs.openSync = (file, ...rest) => (/new-2$/.test(file) ? process.kill(process.pid, 'SIGKILL') : openSync(file, ...rest));`,
      'kill.js',
    );
    expect((await write(argvOf(out, 'new'), { NODE_OPTIONS: `--require ${killer}` })).code).toBeNull();
    expect(visible(out)).toEqual(visible(old));
    await write(argvOf(out, 'new'));
    expect(readTree(out)).toEqual(readTree(fresh));
  });
});

test('the renames are finished though the writer is killed with its whole group at the first', async () => {
  const names = Array.from({ length: 3000 }, (_, index) => `f${index}`);
  const out = tempFolder(Object.fromEntries(names.map((name) => [name, 'old'])));
  const script = `require(${JSON.stringify(path.join(ROOT, 'src/core/util/transaction'))}).replaceFiles(
    ${JSON.stringify(out)}, new Map(${JSON.stringify(names)}.map((name) => [name, 'new'])), { outlivesKill: true });
    setInterval(() => {}, 1000);`;
  const { child, done } = startScript(tempFile(script, 'write.js'), [], { detached: true });
  const isNew = (name) =>
    fs.existsSync(path.join(out, name)) && fs.readFileSync(path.join(out, name), 'utf8') === 'new';
  await eventually(() => isNew('f0'));
  process.kill(-child.pid!, 'SIGKILL');
  await done;
  await eventually(() => isNew('f2999'));
  expect(names.filter((name) => !isNew(name))).toEqual([]);
});

test('a rename that fails in the other process takes the earlier ones back', () => {
  const out = tempFolder({ a: 'old', 'b/mine': '1' });
  const before = readTree(out);
  const changes = new Map(Object.entries({ a: 'new', b: 'new' }));
  expect(() => replaceFiles(out, changes, { outlivesKill: true })).toThrow(/directory.*\/b/);
  expect(readTree(out)).toEqual(before);
});
