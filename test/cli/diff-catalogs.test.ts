import { widgetBundle } from '../support/bundles';
import { cli } from '../support/cli';
import { reference, tempFolder } from '../support/files';

type Channels = Record<string, Record<string, object>>;

/** Each channel holds the edges of its entries, by version. */
function documents(channels: Channels, defaultChannel = 'stable'): any[] {
  const versions = new Set(Object.values(channels).flatMap(Object.keys));
  return [
    { schema: 'olm.package', name: 'dock', defaultChannel },
    ...Object.entries(channels).map(([name, edges]) => ({
      schema: 'olm.channel',
      package: 'dock',
      name,
      entries: Object.entries(edges).map(([version, edge]) => ({ name: `dock.v${version}`, ...edge })),
    })),
    ...[...versions].map((version) => ({
      schema: 'olm.bundle',
      package: 'dock',
      name: `dock.v${version}`,
      image: `quay.example/dock:${version}`,
      properties: [{ type: 'olm.package', value: { packageName: 'dock', version } }],
    })),
  ];
}

const folder = (list: object[]) => tempFolder({ 'configs/dock/catalog.yaml': list });
const after = (version: string) => ({ replaces: `dock.v${version}` });
const CHAIN = { '1.0.0': {}, '1.1.0': after('1.0.0'), '1.2.0': after('1.1.0') };

async function plan(before: object[], next: object[], ...flags: string[]) {
  const { code, stdout } = await cli('diff', folder(before), folder(next), '--json', ...flags);
  return { code, ...JSON.parse(stdout) };
}

test('a new release shows with its edge and the move of the head', async () => {
  const next = documents({ stable: { ...CHAIN, '1.3.0': after('1.2.0') } });
  const { code, stdout } = await cli('diff', folder(documents({ stable: CHAIN })), folder(next));
  expect(code).toBe(0);
  expect(stdout).toContain('+ olm.bundle dock/dock.v1.3.0');
  expect(stdout).toMatch(/\+ entries\[.*dock.v1.3.0.*"replaces":"dock.v1.2.0"/);
  expect(stdout).toContain('olm.channel dock/stable: Its head moves from dock.v1.2.0 to dock.v1.3.0.');
});

test('order and layout are no change', async () => {
  const list = documents({ stable: CHAIN });
  const other = tempFolder({
    'a.json': list
      .map((each) => JSON.stringify(each))
      .reverse()
      .join(''),
  });
  expect(await cli('diff', folder(list), other, '--exit-code')).toMatchObject({ code: 0, stdout: 'No changes.\n' });
});

test.each<[string, Channels['stable'], string[]]>([
  ['an old release is dropped, and its edge stays', { '1.1.0': after('1.0.0'), '1.2.0': after('1.1.0') }, []],
  ['a range covers what is dropped', { '1.2.0': { skipRange: '<1.2.0' } }, []],
  ['skips cover what is dropped', { '1.2.0': { skips: ['dock.v1.0.0', 'dock.v1.1.0'] } }, []],
  ['an edge goes with its release', { '1.2.0': after('1.1.0') }, ['1.0.0']],
  ['a range is too narrow', { '1.2.0': { skipRange: '>=1.1.0 <1.2.0' } }, ['1.0.0']],
  ['the head is withdrawn', { '1.0.0': {}, '1.1.0': after('1.0.0') }, ['1.2.0']],
  ['the only next step is skipped', { '1.1.0': after('1.0.0'), '1.2.0': { skips: ['dock.v1.1.0'] } }, ['1.0.0']],
])('when %s', async (_, stable, stranded) => {
  const { code, breaking } = await plan(documents({ stable: CHAIN }), documents({ stable }));
  expect(breaking.map(({ id, message }: any) => `${id} ${/run dock.v(\S+)/.exec(message)![1]}`)).toEqual(
    stranded.map((version) => `upgrade-edge ${version}`),
  );
  expect(code).toBe(stranded.length > 0 ? 1 : 0);
});

test('a release that only an edge names may be installed', async () => {
  const [before, next] = [{ '1.1.0': after('1.0.0') }, { '1.1.0': {} }].map((stable) => documents({ stable }));
  expect((await plan(before, next)).breaking[0].message).toContain('Those who run dock.v1.0.0');
});

test('a second head breaks the channel', async () => {
  const { breaking } = await plan(documents({ stable: CHAIN }), documents({ stable: { ...CHAIN, '2.0.0': {} } }));
  expect(breaking).toEqual([expect.objectContaining({ message: expect.stringContaining('It has 2 heads') })]);
});

test('a channel that goes is a break that can be waived, and the new default is a note', async () => {
  const [before, next] = [documents({ stable: CHAIN, fast: CHAIN }), documents({ fast: CHAIN }, 'fast')];
  const { breaking, notes } = await plan(before, next);
  expect(breaking).toMatchObject([{ id: 'channel-removed', subject: 'olm.channel dock/stable' }]);
  expect(notes[0].message).toContain('The default channel moves from stable to fast');
  expect((await plan(before, next, '--waive', 'channel-removed')).code).toBe(0);
});

test('a published release that changes is told of, and an inline Secret is not shown', async () => {
  const [before, next] = ['b2xk', 'bmV3'].map((password) => {
    const list = documents({ stable: CHAIN });
    const data = btoa(JSON.stringify({ kind: 'Secret', metadata: { name: 'login' }, data: { password } }));
    list[2].properties.push({ type: 'olm.bundle.object', value: { data } });
    return list;
  });
  const { changed, notes } = await plan(before, next);
  expect(changed[0].fields).toMatchObject([{ before: expect.stringMatching(/^sha256:/) }]);
  expect(notes[0].message).toContain('This release is published');
});

test("opm's two forms of one catalog strand nobody", async () => {
  const [older, newer] = ['v4.16', 'v4.17'].map((name) => reference('packages/catalogs', name, 'kube-green'));
  expect(JSON.parse((await cli('diff', older, newer, '--json')).stdout)).toMatchObject({ breaking: [], removed: [] });
});

test('a catalog is compared with an empty folder, and not with a bundle', async () => {
  const catalog = folder(documents({ stable: CHAIN }));
  expect((await cli('diff', tempFolder(), catalog)).stdout).toContain('5 to add');
  expect(await cli('diff', widgetBundle(), catalog)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a catalog'),
  });
});
