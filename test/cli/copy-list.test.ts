import { documentsIn } from '../../src/core/yaml/read';
import { cli } from '../support/cli';
import { tempFile } from '../support/files';
import { digestOf, lockText, podWith, underPolicy, widget } from '../support/images';
import { replayOf } from '../support/registry';

const [A, B] = [digestOf('a'), digestOf('b')];
const mirrors = { 'docker.io': 'm.example/hub' };
const copyList = async (props: object, objects: any[], ...flags: string[]) =>
  cli('copy-list', ...(await replayOf(() => underPolicy(props, ...objects))), ...flags);
const copies = async (props: object, ...objects: any[]) =>
  JSON.parse((await copyList(props, objects, '--json')).stdout);

test('an image is pulled by digest where it has one, and always pushed to a tag', async () => {
  const pod = podWith('corp/a:1', 'corp/a:1', `corp/a@${A}`, `corp/b@${B}`, 'corp/c');
  expect(await copies({ mirrors, digests: { 'corp/a:1': A } }, pod)).toEqual([
    { source: `docker.io/corp/a@${A}`, destination: 'm.example/hub/corp/a:1' },
    { source: `docker.io/corp/b@${B}`, destination: `m.example/hub/corp/b:digest-${B.slice(7)}` },
    { source: 'docker.io/corp/c:latest', destination: 'm.example/hub/corp/c:latest' },
  ]);
});

test('the list comes in the forms that skopeo, oc image mirror and oc-mirror read', async () => {
  const list = async (...flags: string[]) => (await copyList({ mirrors }, [podWith(`corp/a:1@${A}`)], ...flags)).stdout;
  expect(await list()).toBe(`docker://docker.io/corp/a@${A} docker://m.example/hub/corp/a:1\n`);
  expect(await list('--format', 'mapping')).toBe(`docker.io/corp/a@${A}=m.example/hub/corp/a:1\n`);
  expect(documentsIn(await list('--format', 'oc-mirror'), 'list')[0].object).toEqual({
    apiVersion: 'mirror.openshift.io/v2alpha1',
    kind: 'ImageSetConfiguration',
    mirror: { additionalImages: [{ name: `docker.io/corp/a:1@${A}` }] },
  });
  expect(await cli('copy-list', '--format', 'csv')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"csv"'),
  });
});

test('a tag at the mirror goes to the image that is pulled by it', async () => {
  expect(await copies({ mirrors }, podWith(`corp/a:1@${A}`, 'corp/a:1'))).toEqual([
    { source: 'docker.io/corp/a:1', destination: 'm.example/hub/corp/a:1' },
    { source: `docker.io/corp/a@${A}`, destination: `m.example/hub/corp/a:digest-${A.slice(7)}` },
  ]);
});

test('each locked tag is pushed with its own digest, so that lock can ask the mirror', async () => {
  const lockFile = tempFile(lockText({ 'corp/a:1': A, 'corp/a:1.0': A }));
  expect(await copies({ mirrors, lockFile }, podWith(`corp/a:1@${B}`, 'corp/a:1', 'corp/a:1.0'))).toEqual([
    { source: `docker.io/corp/a@${B}`, destination: `m.example/hub/corp/a:digest-${B.slice(7)}` },
    { source: `docker.io/corp/a@${A}`, destination: 'm.example/hub/corp/a:1.0' },
    { source: `docker.io/corp/a@${A}`, destination: 'm.example/hub/corp/a:1' },
  ]);
});

test('two unpinned images that would overwrite each other are an error', async () => {
  const props = { mirrors: { 'a.example': 'm.example', 'b.example': 'm.example' } };
  expect(await copyList(props, [podWith('a.example/x:1', 'b.example/x:1')])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('a.example/x:1 and b.example/x:1 would both be copied to m.example/x:1'),
  });
});

test('a repository, an image with no mirror and a missing pin are each a warning', async () => {
  const objects = [podWith('corp/a:1', `q.example/b@${B}`), widget({ image: 'docker.io/corp/c' })];
  const { code, stdout, stderr } = await copyList({ mirrors, lockFile: tempFile(lockText({})) }, objects);
  expect([code, stdout]).toEqual([0, 'docker://docker.io/corp/a:1 docker://m.example/hub/corp/a:1\n']);
  expect(stderr.match(/^warning: .*/gm)).toEqual([
    expect.stringContaining('docker.io/corp/a:1 is not in the lock file'),
    expect.stringContaining('docker.io/corp/c is named with no tag'),
    expect.stringContaining(`no mirror covers q.example/b@${B}`),
  ]);
});

describe('images that an operator starts', () => {
  const operator = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'intel-deviceplugins-controller-manager', namespace: 'devices' },
    spec: {
      template: { spec: { containers: [{ name: 'manager', image: 'intel/intel-deviceplugin-operator:0.36.0' }] } },
    },
  };
  const plugin = (kind: string, spec: object) => ({
    apiVersion: 'deviceplugin.intel.com/v1',
    kind,
    metadata: { name: 'a' },
    spec,
  });

  test('a default that no manifest holds is listed, with a warning', async () => {
    const mcad = { apiVersion: 'codeflare.codeflare.dev/v1alpha1', kind: 'MCAD', metadata: { name: 'a' }, spec: {} };
    const { stdout, stderr } = await copyList({ mirrors: { 'quay.io': 'm.example' } }, [mcad]);
    expect(stdout).toMatch(/^docker:..quay.io(.project-codeflare.mcad-controller:\S+) docker:..m.example\1\n$/);
    expect(stderr).toMatch(/an operator starts quay.io.project-codeflare.mcad-controller:\S+ by default/);
  });

  test('one that a resource names is listed once, and a stand-in never', async () => {
    const spec = { image: 'intel/intel-dlb-plugin:0.36.0', initImage: 'intel/intel-dlb-initimage:0.36.0' };
    const listed = await copies({ mirrors, digests: { [spec.image]: A } }, operator, plugin('DlbDevicePlugin', spec));
    expect(listed.map(({ source }: any) => source)).toEqual([
      'docker.io/intel/intel-deviceplugin-operator:0.36.0',
      `docker.io/intel/intel-dlb-plugin@${A}`,
    ]);
  });
});
