import { cli } from '../support/cli';
import { tempFile } from '../support/files';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  namespace: default\n';
const GOOD = `${HEAD}stringData:\n  p: OLDVALUE\n`;

test.each([
  ['a long number', `${HEAD}stringData:\n  p: 77419927741992774199277\n`],
  ['a number', `${HEAD}stringData:\n  p: 7741992\n`],
  ['data inside metadata', `${HEAD}  stringData:\n    p: x7741992\n`],
  ['a misspelt field', `${HEAD}stringdata:\n  p: x7741992\n`],
  ['a list', `${HEAD}stringData:\n- p: x7741992\n`],
  ['text for a map', `${HEAD}stringData: p=x7741992\n`],
  ['bad base64', `${HEAD}data:\n  p: x7741992!\n`],
  ['braces', `${HEAD}stringData:\n  p: {[x7741992]: 1}\n`],
  ['a tag', `${HEAD}stringData:\n  p: !x7741992!a b\n`],
  ['a tag with odd characters', `${HEAD}stringData:\n  p: !x7741992^"\n`],
  ['metadata as a list', 'apiVersion: v1\nkind: Secret\nmetadata:\n- stringData: {p: x7741992}\n'],
])('a Secret with %s is not printed', async (_, text) => {
  const [good, bad] = [tempFile(GOOD), tempFile(text)];
  for (const argv of [
    ['check', bad],
    ['check', bad, '--json'],
    ['diff', good, bad],
    ['diff', bad, good, '--json'],
    ['images', bad],
  ]) {
    const { stdout, stderr } = await cli(...argv);
    expect(stdout + stderr).not.toMatch(/7741992|OLDVALUE|unexpected failure/);
  }
});

test('no command lets input steer the terminal, and JSON keeps its meaning', async () => {
  const odd = 'a\u001b[2J\u009b\u202e\u2066\r\nb';
  const pod = (image) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: odd, labels: { [odd]: image } },
    spec: { containers: [{ name: odd, image }], [odd]: { image } },
  });
  const [before, after] = ['r.example/a:1', 'r.example/a:2'].map((image) => tempFile(JSON.stringify(pod(image))));
  for (const argv of [['check', after], ['images', after], ['diff', before, after], [odd]]) {
    const { stdout, stderr } = await cli(...argv);
    expect(stdout + stderr).toContain('\\u001b');
    expect(stdout + stderr).not.toMatch(/[\u001b\u009b\u202e\u2066\r]|^b/m);
  }
  const { stdout } = await cli('images', after, '--json');
  expect(stdout).not.toContain('\u202e');
  expect(JSON.stringify(JSON.parse(stdout))).toContain('\u202e');
});
