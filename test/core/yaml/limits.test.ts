import * as fs from 'node:fs';
import { MAX_FILE_BYTES } from '../../../src/core/util/limits';
import { startCli } from '../../support/cli';
import { tempFile } from '../../support/files';

/** Node dies at the cap on its heap, and the test kills it at the deadline; either way the exit code is not ours. */
async function imagesUnderCap(file: string, heapMiB = 256) {
  const { child, done } = startCli(['images', file], { env: { NODE_OPTIONS: `--max-old-space-size=${heapMiB}` } });
  const deadline = setTimeout(() => child.kill('SIGKILL'), 120_000);
  return done.finally(() => clearTimeout(deadline));
}

const doubling = (leaf: string, levels: number) =>
  [`a0: &a0 ${leaf}`, ...Array.from({ length: levels }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join('\n');
const aliasChain = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join('\n');

test.each([
  ['aliases that multiply values', doubling('x', 60), 'aliases expand past the limit'],
  ['aliases that multiply a long string', doubling('x'.repeat(1_000_000), 12), 'aliases expand past the limit'],
  ['aliases that nest', `a0: &a0 x\n${aliasChain}`, 'aliases nest past the limit of 200'],
  ['deep brackets', '['.repeat(1_000_000), 'nest past the limit of 200'],
  ['deep blocks', `${'- '.repeat(100_000)}x`, 'nest past the limit of 200'],
  ['an open quote above many lines', `a: "open\n${'b: 1\n'.repeat(500_000)}`, ':1: a quote opens here'],
])('%s are refused in one line', async (_, text, message) => {
  const { code, stderr } = await imagesUnderCap(tempFile(text));
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(message)]);
  expect(code).toBe(2);
});

test('a file past the size limit is refused without being read', async () => {
  const file = tempFile('');
  fs.truncateSync(file, MAX_FILE_BYTES + 1);
  expect(await imagesUnderCap(file)).toMatchObject({ code: 2, stderr: expect.stringContaining('limit of 128 MiB') });
});

test('a catalog of 50 MB is read', async () => {
  const properties = Array.from({ length: 100 }, (_, n) => ({
    type: 'olm.gvk',
    value: { kind: `K${n}`, note: 'x'.repeat(200) },
  }));
  const entry = JSON.stringify({ schema: 'olm.bundle', name: 'a.v1', image: 'quay.io/a/b:1', properties }, null, 2);
  const file = tempFile(`${entry}\n`.repeat(Math.ceil(50e6 / entry.length)), 'catalog.json');
  expect(await imagesUnderCap(file, 512)).toMatchObject({ code: 0, stdout: expect.stringContaining('quay.io/a/b:1') });
});
