import { widgetBundle, widgetCrd } from '../support/bundles';
import { cli } from '../support/cli';
import { reference, tempFile, tempFolder } from '../support/files';

const fault = (name: string) => reference('faults/publishing', name);

async function findings(target: string) {
  const { stdout } = await cli('check', target, '--json');
  return JSON.parse(stdout).map(({ ruleId, severity }: any) => `${severity} ${ruleId}`);
}

const template = (...bundles: object[]) => ({
  schema: 'olm.template.basic',
  entries: [
    { schema: 'olm.package', name: 'kiln', defaultChannel: 'stable' },
    { schema: 'olm.channel', package: 'kiln', name: 'stable', entries: [{ name: 'kiln.v1' }] },
    ...bundles.map((bundle) => ({ schema: 'olm.bundle', ...bundle })),
  ],
});

test('a file that .indexignore names is not read', async () => {
  expect(await findings(fault('indexignore'))).toEqual([]);
  const files = { 'a/.indexignore': 'drafts/\r\n', 'a/drafts/broken.yaml': '"', 'a/basic.yaml': [template()] };
  expect(await findings(tempFolder(files))).toEqual([]);
});

test("a basic template's packages and channels are checked", async () => {
  expect((await findings(fault('two-heads-template.yaml'))).sort()).toEqual([
    'error catalog-channel-head',
    'error catalog-default-channel',
    'error catalog-skips',
  ]);
});

test("a basic template's bundles need only an image", async () => {
  expect(await findings(tempFile([template({ image: 'quay.example/kiln:1' })]))).toEqual([]);
  expect(await findings(tempFile([template({ image: 'not an image' })]))).toEqual(['error catalog-bundle-image']);
});

test('templates side by side are checked apart', async () => {
  expect(await findings(tempFolder({ 'v4.16.yaml': [template()], 'v4.17.yaml': [template()] }))).toEqual([]);
});

test.each([
  ['refused-keywords', 'bundle-field-value'],
  ['refused-quantity', 'bundle-field-value'],
  ['refused-crd-column', 'bundle-invalid-crd'],
  ['refused-owned-twice', 'bundle-owned-twice'],
])('the bundle %s, which OLM refuses, is an error', async (name, ruleId) => {
  expect(await findings(fault(name))).toEqual([`error ${ruleId}`]);
});

test('in a bundled CRD, a value of the wrong type is an error and an unknown field is a warning', async () => {
  const crd = widgetCrd();
  Object.assign(crd.spec.versions[0], { served: 'yes please', serves: true });
  expect((await findings(widgetBundle({ 'manifests/crd.yaml': [crd] }))).sort()).toEqual([
    'error built-in-field',
    'warning built-in-field',
  ]);
});
