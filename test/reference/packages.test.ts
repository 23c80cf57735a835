import * as fs from 'node:fs';
import { readTree, reference } from '../support/files';
import { below, CONFIGS_LABEL, imageServer, newProject, refused, treeOf } from '../support/packages';

const { cases } = JSON.parse(fs.readFileSync(reference('packages/dependencies.json'), 'utf8'));

test.each<any>(cases)(
  "$package resolves as OLM's own resolver did",
  async ({ package: name, version, ...expected }) => {
    const project = await newProject();
    const result = await project.add(`${name}@${version}`, `dir:${reference('packages')}`);
    if (expected.missing) return expect(result).toMatchObject(refused(new RegExp(expected.missing)));
    const releases = Object.entries({ [name]: version, ...expected.resolves }).map((release) => release.join('/'));
    expect(project.releases()).toEqual(releases.sort());
  },
);

test('dependencies are found in a file of any name', async () => {
  const kiln = below('operators/kiln/1.0.0', readTree(reference('faults/imports/dependencies-in-another-file')));
  const project = await newProject();
  await project.add('kiln', `dir:${treeOf({ 'clay/1.2.0': {} }, kiln)}`);
  expect(project.releases()).toEqual(['clay/1.2.0', 'kiln/1.0.0']);
});

test('a published catalog with inline manifests needs no bundle image', async () => {
  const [server, project] = [await imageServer(), await newProject()];
  const layer = below('configs', readTree(reference('packages/catalogs/v4.16')));
  const image = server.put('catalog:1', [layer], { [CONFIGS_LABEL]: '/configs' });
  expect(await project.add('kube-green', `catalog:${image}`)).toMatchObject({ code: 0 });
  expect(project.files()['operators/kube-green/index.ts']).toContain('class SleepInfo ');
});
