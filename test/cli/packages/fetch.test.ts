import * as fs from 'node:fs';
import * as path from 'node:path';
import { startCli } from '../../support/cli';
import { eventually } from '../../support/delivery';
import { tempFile } from '../../support/files';
import { naming, newProject, refused, treeOf } from '../../support/packages';
import { mockRegistry } from '../../support/registry';

const CSV = 'operators/kiln/1.0.0/manifests/csv.yaml';

async function kilnProject() {
  const tree = treeOf({
    'kiln/1.0.0': { needs: { clay: '1.0.0' } },
    'kiln/1.1.0': { needs: { clay: '2.0.0' } },
    'clay/1.0.0': {},
    'clay/2.0.0': {},
  });
  const project = await newProject();
  await project.add('kiln@1.0.0', `dir:${tree}`);
  return { ...project, tree };
}

test('a bump fetches the release and its dependencies, and --prune drops the old ones', async () => {
  const project = await kilnProject();
  const app = naming('kiln/1.1.0');
  const before = project.files();
  const check = await project.run('fetch', '--check', ...app);
  expect(check).toMatchObject({ code: 1, stderr: expect.stringMatching(/kiln 1.1.0 is not fetched. Run ".* fetch"/) });
  expect(project.files()).toEqual(before);

  expect(await project.run('fetch', ...app)).toMatchObject({ stdout: 'fetched kiln 1.1.0\nfetched clay 2.0.0\n' });
  expect(await project.run('fetch', '--check', ...app)).toMatchObject({ code: 0 });
  expect(await project.run('fetch', '--check', '--prune', ...app)).toMatchObject({ code: 1 });
  await project.run('fetch', '--prune', ...app);
  expect(project.releases()).toEqual(['clay/2.0.0', 'kiln/1.1.0']);
  expect(fs.readdirSync(project.file('operators/kiln'))).toEqual(['1.1.0', 'index.ts']);

  await project.run('fetch', '--prune', ...naming('clay/2.0.0'));
  expect(fs.readdirSync(project.file('operators'))).toEqual(['clay']);
});

test('pruning the highest release generates the classes from the one that is left', async () => {
  const project = await kilnProject();
  const before = project.files();
  await project.run('fetch', ...naming('kiln/1.1.0'));
  await project.run('fetch', '--prune', ...naming('kiln/1.0.0'));
  expect(project.files()).toEqual(before);
});

test('an app that fails prunes nothing', async () => {
  const project = await kilnProject();
  expect(await project.run('fetch', '--prune', '--app', 'echo oh >&2; exit 3')).toMatchObject(refused(/oh\n.*code 3/));
  expect(project.releases()).toHaveLength(2);
});

test('with only the lock file, all is restored, though the app cannot start without it', async () => {
  const project = await kilnProject();
  const before = project.files();
  fs.rmSync(project.file('operators'), { recursive: true });
  const app = ['--app', `test -f operators/kiln/index.ts && ${naming('kiln/1.0.0')[1]}`];
  expect(await project.run('fetch', '--check', ...app)).toMatchObject({ code: 1 });
  expect(await project.run('fetch', ...app)).toMatchObject({ code: 0 });
  expect(project.files()).toEqual(before);
});

test('an edited release fails the check, and is restored with the edit kept aside', async () => {
  const project = await kilnProject();
  const before = project.files();
  fs.appendFileSync(project.file(CSV), '# mine\n');
  const check = await project.run('fetch', '--check', ...naming('kiln/1.0.0'));
  expect(check).toMatchObject({ code: 1, stderr: expect.stringContaining('operators/kiln/1.0.0 was edited') });
  const { stderr } = await project.run('fetch', ...naming('kiln/1.0.0'));
  expect(project.files()).toEqual(before);
  const copy = /The edited files are in (.*)\.$/m.exec(stderr)![1];
  expect(fs.readFileSync(path.join(copy, 'manifests/csv.yaml'), 'utf8')).toContain('# mine');
});

test('a release that changed at its source is refused, until it is added again', async () => {
  const project = await kilnProject();
  fs.rmSync(project.file('operators/kiln/1.0.0'), { recursive: true });
  fs.appendFileSync(path.join(project.tree, CSV), '# changed\n');
  expect(await project.run('fetch', ...naming('kiln/1.0.0'))).toMatchObject(refused(/differs from the hash/));
  expect(await project.add('kiln@1.0.0', `dir:${project.tree}`)).toMatchObject({ code: 0 });
});

test.each([
  ['kiln/9.0.0', /no version 9.0.0/],
  ['klin/1.0.0', /has no package "klin".*The nearest is "kiln"/],
])('when %s cannot be fetched, nor is any other', async (release, reason) => {
  const project = await kilnProject();
  const before = project.files();
  expect(await project.run('fetch', ...naming('clay/2.0.0', release))).toMatchObject(refused(reason));
  expect(project.files()).toEqual(before);
});

test('lock fetches first, except with --check', async () => {
  const project = await kilnProject();
  expect(await project.run('lock', '--check', ...naming('kiln/1.1.0'))).toMatchObject({ code: 1 });
  expect(project.releases()).not.toContain('kiln/1.1.0');
  expect(await project.run('lock', ...naming('kiln/1.1.0'))).toMatchObject({ code: 0, stdout: '' });
  expect(project.releases()).toContain('kiln/1.1.0');
});

test('a dependency is pruned once the app names another release that will do', async () => {
  const project = await newProject();
  const tree = treeOf({
    'kiln/1.0.0': { needs: { clay: '<3.0.0' } },
    'clay/1.0.0': {},
    'clay/2.0.0': {},
    'clay/3.0.0': {},
  });
  await project.add('clay@1.0.0', `dir:${tree}`);
  await project.add('kiln', `dir:${tree}`);
  await project.run('fetch', '--prune', ...naming('kiln/1.0.0', 'clay/3.0.0'));
  expect(project.releases()).toEqual(['clay/1.0.0', 'clay/3.0.0', 'kiln/1.0.0']);
  await project.run('fetch', '--prune', ...naming('kiln/1.0.0', 'clay/2.0.0'));
  expect(project.releases()).toEqual(['clay/2.0.0', 'kiln/1.0.0']);
  expect(project.lock().kiln.releases['1.0.0'].dependencies).toMatchObject([{ name: 'clay', version: '2.0.0' }]);
});

test('outdated lists what it could check, and fails if a source is gone', async () => {
  const project = await kilnProject();
  expect(await project.run('outdated')).toMatchObject({
    code: 0,
    stdout: 'clay  1.0.0 -> 2.0.0\nkiln  1.0.0 -> 1.1.0\n',
    stderr: 'warning: kiln 1.0.0 needs clay 1.0.0, so 2.0.0 will not do for it.\n',
  });
  fs.rmSync(path.join(project.tree, 'operators/clay'), { recursive: true });
  const { code, stdout, stderr } = await project.run('outdated', '--json');
  expect([code, JSON.parse(stdout)]).toEqual([2, [{ name: 'kiln', current: '1.0.0', latest: '1.1.0' }]]);
  expect(stderr).toContain('error: clay was not checked');
});

test('a kill during a download leaves the project as it was', async () => {
  const project = await kilnProject();
  const before = project.files();
  const { host } = await mockRegistry((_, response) => response.write('kind: ', () => child.kill('SIGKILL')));
  const argv = ['add', 'mill@1.0.0', '--from', `http://${host}/{version}.yaml`];
  const { child, done } = startCli(argv, { cwd: project.folder, env: { ...project.env, TMPDIR: project.tree } });
  expect(await done).toMatchObject({ code: null });
  expect(project.files()).toEqual(before);
});

test('a kill once the first file is in place still leaves the whole release and its lock', async () => {
  const project = await kilnProject();
  const killer = tempFile(
    `const fs = require('fs'), children = require('child_process');
     const fatal = (call) => (...given) => (call(...given), process.kill(process.pid, 'SIGKILL'));
     const { renameSync } = fs;
     fs.renameSync = (from, to) => (to.includes('operators') ? fatal(renameSync) : renameSync)(from, to);
     children.spawnSync = fatal(children.spawn);`,
    'kill.js',
  );
  const env = { ...project.env, TMPDIR: project.tree, NODE_OPTIONS: `--require ${killer}` };
  expect(await startCli(['add', 'kiln@1.1.0'], { cwd: project.folder, env }).done).toMatchObject({ code: null });
  await eventually(() => fs.existsSync(project.file('operators.lock.json')) && project.releases().length === 4);
  expect(await project.run('fetch', '--check', ...naming('kiln/1.1.0'))).toMatchObject({ code: 0 });
});

test('a restored release loses the files and folders that were put into it', async () => {
  const project = await kilnProject();
  const before = project.files();
  fs.rmSync(project.file(CSV));
  for (const name of [`${CSV}/inner.yaml`, 'operators/kiln/1.0.0/mine/patch.yaml']) {
    fs.mkdirSync(path.dirname(project.file(name)));
    fs.writeFileSync(project.file(name), 'mine');
  }
  expect(await project.run('fetch', ...naming('kiln/1.0.0'))).toMatchObject({ code: 0 });
  expect(project.files()).toEqual(before);
});
