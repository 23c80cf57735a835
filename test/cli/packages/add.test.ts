import * as fs from 'node:fs';
import * as path from 'node:path';
import { tempFile } from '../../support/files';
import { below, bundleOf, newProject, objectsOf, refused, treeOf } from '../../support/packages';

const KILNS = {
  'kiln/1.0.0': { defaultChannel: 'stable' },
  'kiln/1.1.0': { spec: { replaces: 'kiln.v1.0.0' } },
  'kiln/2.0.0': { channels: 'fast' },
};

describe('choosing a release', () => {
  const source = `dir:${treeOf(KILNS)}`;

  test('with no version it is the head of the default channel, and the lines to paste are printed', async () => {
    const project = await newProject();
    expect(await project.add('kiln', source)).toMatchObject({
      code: 0,
      stdout: `import { KilnOperator } from './operators/kiln';\n\nnew KilnOperator(chart, 'kiln', { version: '1.1.0' });\n`,
    });
    expect(project.files()).toEqual({
      ...below('operators/kiln/1.1.0', bundleOf('kiln', '1.1.0', KILNS['kiln/1.1.0'])),
      'operators/kiln/index.ts': expect.stringContaining('class KilnOperator'),
      'operators.lock.json': expect.any(String),
    });
    const release = { form: 'bundle', hash: expect.stringMatching(/^sha256:/), dependencies: [] };
    expect(project.lock()).toEqual({ kiln: { source, releases: { '1.1.0': release } } });
  });

  test('a channel is remembered, and the classes come from the highest release', async () => {
    const project = await newProject();
    await project.add('kiln', source, '--channel', 'fast');
    await project.add('kiln@v1.0.0', source);
    expect(project.releases()).toEqual(['kiln/1.0.0', 'kiln/2.0.0']);
    expect(project.lock().kiln.channel).toBe('fast');
    expect(project.files()['operators/kiln/index.ts']).toContain('kiln 2.0.0');
  });

  test.each([
    [['klin'], /no package "klin". The nearest is kiln/],
    [['kiln@1.0.1'], /no version 1.0.1. The nearest are 1.0.0, 1.1.0, 2.0.0/],
    [['kiln', '--channel', 'stabel'], /no channel "stabel". The nearest are stable, fast/],
    [['kiln@2.0.0', '--channel', 'stable'], /no version 2.0.0 in the channel stable/],
    [['kiln@^1'], /is not a version/],
    [['../kiln'], /is not a package's name/],
  ])('%j is refused, and nothing is written', async ([release, ...flags], reason) => {
    const project = await newProject();
    expect(await project.add(release, source, ...flags)).toMatchObject(refused(reason));
    expect(fs.readdirSync(project.folder)).toEqual([]);
  });

  test('a broken head is reported, and no older release is taken in its place', async () => {
    const tree = treeOf({ ...KILNS, 'kiln/1.2.0': { files: { 'manifests/csv.yaml': 'kind: [' } } });
    const result = await (await newProject()).add('kiln', `dir:${tree}`);
    expect(result).toMatchObject(refused(/kiln\/1.2.0\/manifests\/csv.yaml:\d/));
  });

  test("a package is found though its folder has another name, and a release by its CSV's version", async () => {
    const project = await newProject();
    await project.add('kiln@1.0.0', `dir:${treeOf({}, below('operators/oven/1.0.0-1', bundleOf('kiln', '1.0.0')))}`);
    expect(project.releases()).toEqual(['kiln/1.0.0']);
  });

  test.each([
    ['quay.example/corp/catalog:1', /not a source. Give catalog:IMAGE/],
    ['oci://127.0.0.1:1/charts', /Write "helm:oci:/],
    ['.', /Write "dir:\."/],
    ['http://127.0.0.1:1/charts', /chart repository write "helm:"/],
    ['dir:absent', /absent: no such file or folder/],
    ['http://127.0.0.1:1/install.yaml', /has no \{version\}/],
    ['helm:http://me:secret@127.0.0.1:1', /^error: a source may hold no login(?![^]*secret)/],
  ])('the source %s is refused', async (wrong, reason) => {
    expect(await (await newProject()).add('kiln@1.0.0', wrong)).toMatchObject(refused(reason));
  });
});

describe('dependencies', () => {
  const kiln = { 'kiln/1.0.0': { needs: { clay: '>=1.0.0' } } };

  test('they are fetched all the way down, recorded, and listed first', async () => {
    const project = await newProject();
    const tree = treeOf({ ...kiln, 'clay/1.0.0': { needs: { mud: '1.0.0' } }, 'mud/1.0.0': {}, 'mud/2.0.0': {} });
    const { stdout } = await project.add('kiln', `dir:${tree}`);
    expect(stdout.match(/new \w+/g)).toEqual(['new MudOperator', 'new ClayOperator', 'new KilnOperator']);
    expect(project.releases()).toEqual(['clay/1.0.0', 'kiln/1.0.0', 'mud/1.0.0']);
    const { dependencies } = project.lock().kiln.releases['1.0.0'];
    expect(dependencies).toEqual([{ name: 'clay', version: '1.0.0', versionRange: '>=1.0.0' }]);
  });

  test('a release that the project has is preferred, whatever its source', async () => {
    const project = await newProject();
    await project.add('clay', `dir:${treeOf({ 'clay/1.0.0': {} })}`);
    await project.add('kiln', `dir:${treeOf({ ...kiln, 'clay/2.0.0': {} })}`);
    expect(project.releases()).toEqual(['clay/1.0.0', 'kiln/1.0.0']);
  });

  const [crd, comment] = [bundleOf('clay', '1.0.0')['manifests/crd.yaml'], '# A long licence.\n'.repeat(500)];
  test.each([
    ['first', crd + comment],
    ['last', comment + crd],
  ])('a required CRD finds its provider in the tree, with the group %s in a long file', async (_, text) => {
    const required = [{ name: 'widgets.clay.example', version: 'v1', kind: 'Widget' }];
    const tree = treeOf({
      'kiln/1.0.0': { spec: { customresourcedefinitions: { required } } },
      'clay/1.0.0': { files: { 'manifests/crd.yaml': text } },
    });
    const project = await newProject();
    await project.add('kiln', `dir:${tree}`);
    expect(project.lock().kiln.releases['1.0.0'].dependencies).toEqual([
      { name: 'clay', version: '1.0.0', apis: [{ group: 'clay.example', version: 'v1', kind: 'Widget' }] },
    ]);
  });

  test('a missing one is named, and --no-dependencies goes on without it', async () => {
    const [project, source] = [await newProject(), `dir:${treeOf({ ...kiln, 'clay/0.9.0': {} })}`];
    const reason = /kiln 1.0.0 needs the package clay >=1.0.0.*The nearest is 0.9.0.*--no-dependencies/;
    expect(await project.add('kiln', source)).toMatchObject(refused(reason));
    expect(fs.readdirSync(project.folder)).toEqual([]);
    await project.add('kiln', source, '--no-dependencies');
    expect(project.releases()).toEqual(['kiln/1.0.0']);
  });
});

test.each([
  [
    'manifests/crd.yaml',
    [{ ...objectsOf('kiln', '1.0.0').crd, apiVersion: 'apiextensions.k8s.io/v1beta1' }],
    /warning: .*cannot be installed.*operators\/kiln\/1.0.0\/manifests\/crd.yaml.*v1beta1/,
  ],
  ['metadata/dependencies.yaml', 'dependencies: [', /warning: .*dependencies that cannot be read/],
])('a release with a faulty %s is fetched, with a warning', async (name, content, warning) => {
  const tree = treeOf({ 'kiln/1.0.0': { files: { [name]: content } } });
  const result = await (await newProject()).add('kiln', `dir:${tree}`);
  expect(result).toMatchObject({ code: 0, stderr: expect.stringMatching(warning) });
});

test('a link that leads out of the tree is refused', async () => {
  const tree = treeOf({ 'kiln/1.0.0': {} });
  fs.symlinkSync(tempFile('private'), path.join(tree, 'operators/kiln/1.0.0/metadata/notes'));
  expect(await (await newProject()).add('kiln', `dir:${tree}`)).toMatchObject(refused(/"metadata\/notes" is a link/));
});

describe("the user's own files", () => {
  const source = `dir:${treeOf(KILNS)}`;

  test.each(['operators/kiln/index.ts', 'operators/kiln/1.1.0/notes.txt'])('%s is never replaced', async (name) => {
    const project = await newProject({ [name]: 'mine' });
    expect(await project.add('kiln', source)).toMatchObject(refused(/this is in the way/));
    expect(project.files()).toEqual({ [name]: 'mine' });
  });

  test('a disk that fills at the lock file leaves no change', async () => {
    const project = await newProject();
    await project.add('kiln@1.0.0', source);
    const before = project.files();
    const { writeFileSync } = fs;
    const spy = jest.spyOn(require('node:fs'), 'writeFileSync').mockImplementation((file: any, text: any) => {
      if (String(text).includes('"packages"')) throw Object.assign(new Error('no space left'), { code: 'ENOSPC' });
      writeFileSync(file, text);
    });
    const result = await project.add('kiln@1.1.0', source).finally(() => spy.mockRestore());
    expect(result).toMatchObject(refused(/no space left/));
    expect(project.files()).toEqual(before);
    expect(fs.readdirSync(project.file('operators'))).toEqual(['kiln']);
  });

  test('the empty folders that a kill left are not in the way', async () => {
    const project = await newProject();
    fs.mkdirSync(project.file('operators/kiln/1.0.0/manifests'), { recursive: true });
    expect(await project.add('kiln@1.0.0', source)).toMatchObject({ code: 0 });
  });
});
