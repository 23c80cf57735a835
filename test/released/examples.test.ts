import * as fs from 'node:fs';
import * as path from 'node:path';
import { readTree } from '../support/files';
import { differences, reconcile } from './differences';
import { APP, Kit } from './kit';
import { CORRECTIONS, RELEASES } from './releases';

const LOCK_FILE = 'images.lock.json';

test('each correction names a release and one of its examples', () => {
  const isKnown = (start: string, example: string) =>
    RELEASES.some((commit) => commit.startsWith(start) && Kit.released(commit).examples.includes(example));
  const strays = CORRECTIONS.filter(
    ({ releases, example }) => releases.length === 0 || !releases.every((start) => isKnown(start, example)),
  );
  expect(strays).toEqual([]);
});

describe.each(RELEASES)('the release %s', (commit) => {
  const release = Kit.released(commit);

  test("an example loads the version that it is given, and not its own commit's", async () => {
    for (const kit of [release, Kit.today]) {
      const cwd = kit.install(release.example(release.examples[0]));
      const { stdout } = await kit.run([process.execPath, '--print', "require.resolve('cdk8s-operator-kit')"], { cwd });
      expect(stdout.trim()).toBe(fs.realpathSync(path.join(kit.folder, 'lib/index.js')));
    }
  });

  test.each(release.examples)('its example %s writes today what it wrote then', async (name) => {
    const folders = await Promise.all([release, Kit.today].map((kit) => kit.synth(release.example(name))));
    const [was, now] = folders.map(readTree);
    expect(Object.keys(was)).toContainEqual(expect.stringMatching(/^dist\//));
    const corrections = CORRECTIONS.filter(
      ({ releases, example }) => example === name && releases.some((start) => commit.startsWith(start)),
    );
    expect(reconcile(differences(was, now), corrections)).toEqual({ unexplained: [], stale: [] });
  });

  describe('its image lock file', () => {
    const example = release.example('air-gap');
    const text = fs.readFileSync(path.join(example, LOCK_FILE), 'utf8');
    const pins = Object.entries<string>(JSON.parse(text).images);
    const check = (cwd: string) =>
      Kit.today.cli(['lock', '--check', '--json', '--app', APP.map((word) => `"${word}"`).join(' ')], { cwd });

    test("pins each image in today's synth", async () => {
      const written = Object.values(readTree(path.join(await Kit.today.synth(example), 'dist'))).join('\n');
      expect(pins).not.toEqual([]);
      for (const [, digest] of pins) expect(written).toContain(`@${digest}`);
    });

    test("passes today's lock --check, and is left as it is", async () => {
      const cwd = Kit.today.install(example);
      const { code, stdout, stderr } = await check(cwd);
      expect({ code, stderr }).toMatchObject({ code: 0 });
      expect(JSON.parse(stdout)).toMatchObject({ changes: [], failures: [] });
      expect(fs.readFileSync(path.join(cwd, LOCK_FILE), 'utf8')).toBe(text);
    });

    test("fails today's lock --check for just the pin that is taken out", async () => {
      const cwd = Kit.today.install(example);
      const [[image], ...rest] = pins;
      const shorter = { ...JSON.parse(text), images: Object.fromEntries(rest) };
      fs.writeFileSync(path.join(cwd, LOCK_FILE), JSON.stringify(shorter));
      const { code, stdout } = await check(cwd);
      expect([code, JSON.parse(stdout).changes]).toMatchObject([1, [{ image, change: 'added' }]]);
    });
  });
});
