import * as fs from 'node:fs';
import * as path from 'node:path';
import { cli, startScript } from '../support/cli';
import { reference, ROOT, tempFolder } from '../support/files';

const CASES = JSON.parse(fs.readFileSync(reference('reports/commands.json'), 'utf8')).filter(
  ({ kind }: any) => kind === 'refused-built-in',
);

test.each<any>(CASES)(
  'the report $id is found, and its mended form is clean',
  async ({ files, mended, args, expect: wanted }) => {
    const run = (inputs: Record<string, string>, ...more: string[]) => {
      const folder = tempFolder(inputs);
      return cli(...args.map((arg: string) => (arg in inputs ? path.join(folder, arg) : arg)), ...more);
    };
    const { code, stdout } = await run(files);
    expect(wanted.exit).toContain(code);
    for (const word of wanted.mentions) expect(stdout).toContain(word);
    expect((await run(files, '--strict')).code).toBe(1);
    expect((await run(mended, '--strict')).code).toBe(0);
  },
);

test('ordinary cdk8s-plus code that the server refuses gets warnings, and errors under a target', async () => {
  const source = fs.readFileSync(reference('faults/cdk8s/plus-refused.js'), 'utf8');
  const folder = tempFolder({
    'main.js': source.replace("'cdk8s-operator-kit'", JSON.stringify(path.join(ROOT, 'src'))),
  });
  const env = { NODE_PATH: path.join(ROOT, 'node_modules') };
  const { code, stderr } = await startScript(path.join(folder, 'main.js'), [path.join(folder, 'dist')], { env }).done;
  const kindsIn = (text: string, severity: string) =>
    Array.from(
      text.matchAll(new RegExp(`^${severity}: \\[built-in-value\\] \\S+ (\\w+)`, 'gm')),
      ([, kind]) => kind,
    ).sort();
  expect(code).toBe(0);
  expect(kindsIn(stderr, 'warning')).toEqual(['Deployment', 'Deployment', 'Service']);
  const { stdout } = await cli('check', path.join(folder, 'dist'), '--kubernetes', '1.34');
  expect(kindsIn(stdout, 'error')).toEqual(kindsIn(stderr, 'warning'));
}, 120_000);

test('no published bundle gets an error for what its objects hold', async () => {
  const { stdout } = await cli('check', reference('bundles'), '--kubernetes', '1.34', '--json');
  const errors = JSON.parse(stdout).filter(
    ({ severity, ruleId }: any) => severity === 'error' && /^built-in-(value|field)/.test(ruleId),
  );
  expect(errors).toEqual([]);
}, 300_000);

test('check refuses a version that is none', async () => {
  expect(await cli('check', '.', '--kubernetes', 'latest')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--kubernetes is "latest"'),
  });
});
