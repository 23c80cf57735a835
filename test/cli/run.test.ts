import { COMMANDS } from '../../src/cli/commands';
import { cli, startCli } from '../support/cli';
import { tempFile } from '../support/files';

const pod = (index: number) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: `p${index}` },
  spec: { containers: [{ name: 'a', image: `quay.io/a/b:${index}` }] },
});

test('--version prints the version of the package', async () => {
  expect(await cli('--version')).toEqual({ code: 0, stdout: `${require('../../package.json').version}\n`, stderr: '' });
});

test('--help lists every command, and no command at all is a failure', async () => {
  const { code, stdout } = await cli('--help');
  expect(code).toBe(0);
  for (const name of Object.keys(COMMANDS)) expect(stdout).toContain(`  ${name} `);
  expect(await cli()).toEqual({ code: 2, stdout: '', stderr: stdout });
});

test.each(Object.keys(COMMANDS))('%s --help shows examples', async (name) => {
  expect(await cli(name, '--help')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Examples:\n  cdk8s-operator-kit ${name}`),
  });
});

test.each([
  ['constructor', 'there is no command "constructor". Use one of add,'],
  ['images', 'PATH is missing. See "cdk8s-operator-kit images --help".'],
  ['images a --jsno', 'there is no flag --jsno. The nearest is --json.'],
  ['images a --json=yes', '--json takes no value'],
  ['terraform a --out', '--out needs a value. Write --out DIR.'],
  ['terraform a --out b --out c', '--out is given twice'],
  ['diff a b c', '"c" is one argument too many'],
  ['diff - -', 'standard input can be read only once'],
  ['images absent.yaml', 'absent.yaml: no such file or folder'],
])('"%s" fails in one line', async (line, message) => {
  const { code, stdout, stderr } = await cli(...line.split(' '));
  expect({ code, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringContaining(message)],
  });
});

test('- reads standard input', async () => {
  const { code, stdout } = await startCli(['images', '-'], { input: JSON.stringify(pod(1)) }).done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('quay.io/a/b:1') });
});

test('a closed pipe gives one line', async () => {
  const { child, done } = startCli(['images', tempFile([pod(1), pod(2)])]);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 2, stderr: 'error: not all results were written: the pipe was closed.\n' });
});
