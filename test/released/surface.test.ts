import * as fs from 'node:fs';
import * as path from 'node:path';
import { start } from '../support/cli';
import { configMap } from '../support/delivery';
import { ROOT, tempFile, tempFolder } from '../support/files';
import { Kit } from './kit';
import { RELEASES } from './releases';

function jsiiDiff(original: string, updated: string) {
  return start(path.join(ROOT, 'node_modules/.bin/jsii-diff'), [original, updated, '--error-on=all', '--keys']).done;
}

/** The first column of a section of a help text. A flag that takes a value is given as `--flag VALUE`. */
async function listed(kit: Kit, section: 'Commands' | 'Flags', ...command: string[]) {
  const { code, stdout, stderr } = await kit.cli([...command, '--help']);
  if (code !== 0) throw new Error(stderr);
  const lines = new RegExp(`^${section}:\\n((?: .*\\n)+)`, 'm').exec(stdout)![1];
  return [...lines.matchAll(/^ {2}(\S+)( \S)?/gm)].map(([, name, value]) => (value ? `${name} VALUE` : name));
}

const ruleIds = (kit: Kit) => [...kit.read('docs/rules.md').matchAll(/^\| `([^`]+)` \|/gm)].map(([, id]) => id);

const lost = (was: string[], now: string[]) => was.filter((name) => !now.includes(name));

describe.each(RELEASES)('the release %s', (commit) => {
  const release = Kit.released(commit);

  test('jsii-diff finds no break', async () => {
    const { code, stdout, stderr } = await jsiiDiff(release.folder, Kit.today.folder);
    expect(code === 0 ? '' : `Exit code ${code}:\n${stdout}${stderr}`).toBe('');
  });

  test('jsii-diff does fail on a lost class and on a prop that has become required', async () => {
    const assembly = JSON.parse(Kit.today.read('.jsii'));
    delete assembly.types['cdk8s-operator-kit.FastApp'];
    const { properties } = assembly.types['cdk8s-operator-kit.ImagePolicyProps'];
    delete properties.find(({ name }: any) => name === 'lockFile').optional;
    const broken = tempFolder({ '.jsii': JSON.stringify(assembly), 'package.json': Kit.today.read('package.json') });
    fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(broken, 'node_modules'));
    const { code, stderr } = await jsiiDiff(release.folder, broken);
    expect(stderr).toMatch(/FastApp.*has been removed/);
    expect(stderr).toMatch(/lockFile.*(required|optional)/);
    expect(code).toBe(1);
  });

  test('every command and flag is still there, and takes a value if it did', async () => {
    const surfaceOf = async (kit: Kit) => {
      const surface = await listed(kit, 'Flags');
      for (const command of await listed(kit, 'Commands')) {
        surface.push(command, ...(await listed(kit, 'Flags', command)).map((flag) => `${command} ${flag}`));
      }
      return surface;
    };
    const [was, now] = await Promise.all([release, Kit.today].map(surfaceOf));
    expect(was).toEqual(expect.arrayContaining(['--version', 'apply', 'apply --prune VALUE', 'lock --check']));
    expect(lost(was, now)).toEqual([]);
  });

  test('every rule id is still documented, and can be waived', async () => {
    const ids = ruleIds(release);
    expect(ids.length).toBeGreaterThan(100);
    expect(lost(ids, ruleIds(Kit.today))).toEqual([]);

    const input = tempFile([configMap('default/a')]);
    const waive = (rules: string[]) => Kit.today.cli(['check', input, ...rules.flatMap((id) => ['--waive', id])]);
    expect(await waive(ids)).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/^(error|warning):/m) });
    expect(await waive([...ids, 'no-such-rule'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no-such-rule'),
    });
  });
});
