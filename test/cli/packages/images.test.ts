import * as fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { toYamlStream } from '../../../src/core/yaml/write';
import {
  bundleOf,
  catalogOf,
  CONFIGS_LABEL,
  imageServer,
  naming,
  newProject,
  refused,
  tarOf,
} from '../../support/packages';

const LABELS = { [CONFIGS_LABEL]: '/configs' };
const yaml = (name: string, ...versions: string[]) => toYamlStream(catalogOf(name, versions));
const json = (documents: object[]) => documents.map((document) => JSON.stringify(document, null, 4)).join('\n');
const KILN = { 'configs/kiln/catalog.yaml': yaml('kiln', '1.0.0') };

async function catalog(layers: any[], labels: object = LABELS) {
  const server = await imageServer();
  return { server, source: `catalog:${server.put('catalog:1', layers, labels)}`, ...(await newProject()) };
}

describe('a catalog', () => {
  test('a second add, even in another project, downloads no blob', async () => {
    const { server, source, add, env } = await catalog([
      { ...KILN, 'configs/all': json(catalogOf('clay', ['2.0.0'])) },
    ]);
    expect(await add('kiln', source)).toMatchObject({ code: 0 });
    server.requests.length = 0;
    const other = await newProject();
    other.env.XDG_CACHE_HOME = env.XDG_CACHE_HOME;
    await other.add('clay', source);
    expect(other.releases()).toEqual(['clay/2.0.0']);
    expect(server.requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['HEAD /v2/catalog/manifests/1']);
  });

  const old = { 'configs/old/catalog.yaml': yaml('old', '1.0.0') };
  test.each<[string, any[], string]>([
    ['a whiteout of a file', [old, { ...KILN, 'configs/old/.wh.catalog.yaml': '' }], 'is kiln'],
    ['a whiteout of a folder', [old, { ...KILN, 'configs/.wh.old': '' }], 'is kiln'],
    ['a late opaque whiteout', [old, { ...KILN, 'configs/.wh..wh..opq': '' }], 'is kiln'],
    ['a whiteout above the catalog', [old, { ...KILN, '.wh.configs': '' }], 'is kiln'],
    ['a file in place of a folder', [old, { ...KILN, 'configs/old': '' }], 'is kiln'],
    ['a whiteout in its own layer', [{ ...old, ...KILN, 'configs/.wh.old': '' }], 'are kiln, old'],
    ['an .indexignore', [{ ...old, ...KILN, 'configs/.indexignore': 'old\n*.md', 'configs/a.md': ': [' }], 'is kiln'],
    ["opm's cache", [{ ...KILN, 'tmp/cache/old.json': yaml('old', '1.0.0') }], 'is kiln'],
    ['an empty and a plain layer', [{}, tarOf({ './configs/kiln': yaml('kiln', '1.0.0') })], 'is kiln'],
  ])('with %s, the packages are as OLM sees them', async (_, layers, names) => {
    const { source, add } = await catalog(layers);
    expect((await add('kilm', source)).stderr).toContain(`The nearest ${names}.`);
  });

  test('a dependency is found by its API, and a bundle that is not inline is pulled', async () => {
    const server = await imageServer();
    const kiln = catalogOf('kiln', ['1.0.0']);
    kiln[2].properties.push({
      type: 'olm.gvk.required',
      value: { group: 'clay.example', version: 'v1', kind: 'Widget' },
    });
    const clay = catalogOf('clay', ['1.0.0', '1.1.0'], (v) => server.put(`clay:${v}`, [bundleOf('clay', v)]));
    const project = await newProject();
    await project.add(
      'kiln',
      `catalog:${server.put('catalog:1', [{ 'configs/a': json([...kiln, ...clay]) }], LABELS)}`,
    );
    expect(project.releases()).toEqual(['clay/1.1.0', 'kiln/1.0.0']);
    expect(project.lock().clay.releases['1.1.0']).toMatchObject({ image: `${server.host}/clay` });
    expect(project.files()['operators/kiln/1.0.0/metadata/properties.yaml']).toContain('clay.example');

    // The tag moves to a catalog that has neither, so only the locked digests lead to them.
    const before = project.files();
    server.put('catalog:1', [{ 'configs/a': yaml('other', '1.0.0') }], LABELS);
    for (const folder of [project.file('operators'), project.env.XDG_CACHE_HOME]) {
      fs.rmSync(folder, { recursive: true });
    }
    await project.run('fetch', ...naming('kiln/1.0.0'));
    expect(project.files()).toEqual(before);
  });

  test('what it says against a release is passed on', async () => {
    const entries = [{ reference: { schema: 'olm.bundle', name: 'kiln.v1.0.0' }, message: 'It cracks.\n' }];
    const notes = json([{ schema: 'olm.deprecations', package: 'kiln', entries }]);
    const { source, add } = await catalog([{ ...KILN, 'configs/notes.json': notes }]);
    expect((await add('kiln', source)).stderr).toContain('warning: kiln 1.0.0 is deprecated: It cracks.');
  });

  test.each<[string, any[], object, RegExp]>([
    ['is SQLite', [{}], { 'operators.operatorframework.io.index.database.v1': '/database/index.db' }, /SQLite/],
    ['has no label', [KILN], {}, /not a catalog/],
    ['has a broken file', [{ ...KILN, 'configs/notes': 'a: [' }], LABELS, /\/configs\/notes:\d/],
    ['has a layer that is no tar', [gzipSync('x'.repeat(2000))], LABELS, /damaged, or is not a tar/],
    ['has a layer cut short', [gzipSync(tarOf(KILN).subarray(0, 1024))], LABELS, /damaged, or is not a tar/],
    ['claims a huge file', [{ 'configs/a': { size: 2 ** 35 } }], LABELS, /larger than the limit of 16384 MiB/],
  ])('one that %s is refused, and is not cached', async (_, layers, labels, reason) => {
    const { source, add, env, files } = await catalog(layers, labels);
    expect(await add('kiln', source)).toMatchObject(refused(reason));
    expect([files(), fs.readdirSync(`${env.XDG_CACHE_HOME}/cdk8s-operator-kit`)]).toEqual([{}, []]);
  });

  test.each([gzipSync, (tar: Buffer) => tar])('a layer with another digest is refused', async (pack) => {
    const [real, forged] = ['1.0.0', '1.0.1'].map((version) => pack(tarOf({ 'configs/a': yaml('kiln', version) })));
    const { server, source, add } = await catalog([real]);
    for (const [url, body] of server.served) if (body === real) server.served.set(url, forged);
    expect(await add('kiln', source)).toMatchObject(refused(/does not have the digest|damaged/));
  });
});

describe('a bundle image', () => {
  async function addBundle(files: object, release = 'kiln') {
    const [server, project] = [await imageServer(), await newProject()];
    const image = server.put('kiln:latest', [{ ...bundleOf('kiln', '1.0.0'), ...files }]);
    return { ...(await project.add(release, `bundle:${image}`)), files: project.files() };
  }

  test('a link within it becomes a copy, and what is not of the bundle is left out', async () => {
    const { files } = await addBundle({
      'metadata/notes': 'text',
      'metadata/soft': { type: 'SymbolicLink', linkpath: 'notes' },
      'metadata/hard': { type: 'Link', linkpath: 'metadata/notes' },
      'metadata/.gitignore': '*',
      'etc/motd': 'hello',
    });
    expect(Object.keys(files).filter((name) => files[name] === 'text')).toHaveLength(3);
    expect(Object.keys(files).join()).not.toMatch(/gitignore|motd/);
  });

  test.each<[object, string, RegExp]>([
    [{ 'manifests/../../escaped': 'x' }, 'kiln', /leads outside its folder/],
    [
      { 'manifests/out': { type: 'SymbolicLink', linkpath: '../../elsewhere' }, 'manifests/out/x': 'x' },
      'kiln',
      /a link/,
    ],
    [{ 'manifests/out': { type: 'Link', linkpath: '/elsewhere' } }, 'kiln', /is a link/],
    [{ 'manifests/huge': { size: 2 ** 30 } }, 'kiln', /limit of 256 MiB/],
    [{}, 'kiln@2.0.0', /holds version 1.0.0, not 2.0.0/],
    [{}, 'clay', /a bundle of "kiln", not of "clay"/],
  ])('with %j, %s is refused', async (files, release, reason) => {
    expect(await addBundle(files, release)).toMatchObject({ ...refused(reason), files: {} });
  });
});
