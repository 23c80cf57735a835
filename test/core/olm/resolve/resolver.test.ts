import { CatalogScanner } from '../../../../src/core/olm/resolve/catalog-scan';
import { channelOrder } from '../../../../src/core/olm/resolve/package-index';
import { resolve } from '../../../../src/core/olm/resolve/resolver';
import { toYamlStream } from '../../../../src/core/yaml/write';
import { tempFile } from '../../../support/files';

const gvk = (kind: string) => ({ group: 'corp.example', version: 'v1', kind });
const has = (kind: string) => ({ type: 'olm.gvk', value: gvk(kind) });
const needsApi = (kind: string) => ({ type: 'olm.gvk.required', value: gvk(kind) });
const range = (packageName: string, versionRange = '>=0.0.0') => ({ packageName, versionRange });
const needs = (name: string, versions?: string) => ({ type: 'olm.package.required', value: range(name, versions) });
const constraint = (value: object) => ({ type: 'olm.constraint', value });

/** `release` is "NAME VERSION", and then a channel unless it is the default. */
function bundle(release: string, ...properties: any[]) {
  const [packageName, version, channel = 'stable'] = release.split(' ');
  const own = { type: 'olm.package', value: { packageName, version } };
  return { packageName, version, channel, name: `${packageName}.v${version}`, properties: [own, ...properties] };
}

/** Each channel is given from its head. */
function chosen(root: any[], ...bundles: ReturnType<typeof bundle>[]) {
  const of = (name: string) => bundles.filter(({ packageName }) => packageName === name);
  const entries = (name: string, channel: string) =>
    of(name)
      .filter((each) => each.channel === channel)
      .map((each, index, all) => ({ bundle: each, replaces: all[index + 1]?.name }));
  const listing = (name: string) => {
    const channels = new Map(of(name).map(({ channel }) => [channel, entries(name, channel)]));
    return channels.size > 0 ? { name, channels, defaultChannel: 'stable', bundles: of(name) } : undefined;
  };
  const index = { names: bundles.map(({ packageName }) => packageName), listing, bundlesNaming: of };
  const providers = resolve(bundle('root 1.0.0', ...root), [], index).map(({ provider }) => provider);
  return [...new Set(providers)].map(({ packageName, version }) => `${packageName} ${version}`);
}

test('the head of a channel wins, though its version is lower', () => {
  expect(chosen([needs('a')], bundle('a 1.0.0'), bundle('a 2.0.0'))).toEqual(['a 1.0.0']);
});

test('default channels come first, then packages by name, then channels by name', () => {
  const [a, b, c] = ['a 1.0.0 beta', 'b 1.0.0', 'c 1.0.0'].map((release) => bundle(release, has('X')));
  expect(chosen([needsApi('X')], c, a, b)).toEqual(['b 1.0.0']);
  expect(chosen([needsApi('X')], a, bundle('a 0.1.0 alpha', has('X')))).toEqual(['a 0.1.0']);
});

test('a skipped entry is no candidate, and a loop of replaces ends', () => {
  const [one, two, three] = ['a 1.0.0', 'a 2.0.0', 'a 3.0.0'].map((release) => bundle(release));
  const head = { bundle: three, replaces: two.name, skips: [two.name] };
  expect(channelOrder([{ bundle: one }, { bundle: two, replaces: one.name }, head])).toEqual([three, one]);
  const loop = [
    { bundle: one, replaces: two.name },
    { bundle: two, replaces: one.name },
  ];
  expect(channelOrder(loop)).toEqual([two, one]);
});

test('an earlier choice is given up for a later requirement, or for one that it cannot meet', () => {
  const all = [bundle('a 3.0.0', needs('absent')), bundle('a 2.0.0'), bundle('a 1.0.0')];
  expect(chosen([needs('a')], ...all)).toEqual(['a 2.0.0']);
  expect(chosen([needs('a'), needs('b')], ...all, bundle('b 1.0.0', needs('a', '<2.0.0')))).toEqual([
    'a 1.0.0',
    'b 1.0.0',
  ]);
});

test('a bundle meets its own requirement, and a cycle ends', () => {
  expect(chosen([has('X'), needsApi('X'), needs('a')], bundle('a 1.0.0', needs('root')))).toEqual([
    'root 1.0.0',
    'a 1.0.0',
  ]);
});

test.each<[any, string]>([
  [constraint({ any: { constraints: [{ package: range('absent') }, { package: range('b') }] } }), 'b 1.0.0'],
  [
    constraint({ all: { constraints: [{ gvk: gvk('X') }, { not: { constraints: [{ package: range('a') }] } }] } }),
    'b 1.0.0',
  ],
  [constraint({ cel: { rule: 'properties.exists(p, p.type == "olm.label")' } }), 'b 1.0.0'],
  [
    constraint({
      cel: { rule: 'properties.exists(p, p.type == "olm.package" && semver_compare(p.value.version, "1.5.0") > 0)' },
    }),
    'a 2.0.0',
  ],
  [{ type: 'olm.label.required', value: { label: 'hot' } }, 'b 1.0.0'],
])('%j chooses %s', (requirement, release) => {
  const label = { type: 'olm.label', value: { label: 'hot' } };
  expect(chosen([requirement], bundle('a 2.0.0', has('X')), bundle('b 1.0.0', has('X'), label))).toEqual([release]);
});

test.each<[any[], RegExp]>([
  [[needsApi('Y'), needs('absent')], /root 1.0.0 needs the API corp.example\/v1\/Y and the package absent/],
  [[needs('deep')], /deep 1.0.0 needs the API corp.example\/v1\/Z/],
  [[needs('a'), needs('b')], /b 1.0.0 and a 1.0.0 would both provide corp.example\/v1\/X/],
  [
    [constraint({ all: { constraints: [{ package: range('a') }, { package: range('b') }] } })],
    /one bundle with all of/,
  ],
  [[needs('a', 'latest')], /a dependency that OLM cannot read/],
])('%j fails, and says why', (root, reason) => {
  const all = [bundle('a 1.0.0', has('X')), bundle('b 1.0.0', has('X')), bundle('deep 1.0.0', needsApi('Z'))];
  expect(() => chosen(root, ...all)).toThrow(reason);
});

describe("finding a catalog's documents", () => {
  const documents = [
    { schema: 'olm.package', description: 'name: no\n---\n"}{\\', name: 'a', icon: { name: 'no' } },
    {
      properties: [{ package: 'no', data: `${'x'.repeat(5 * 2 ** 20)}\\"\\` }],
      name: 'a.v1',
      package: 'a',
      schema: 'olm.bundle',
    },
    { schema: 'olm.channel', package: '3scale', name: '4.10', entries: ['name', 'no'] },
  ];
  const json = documents.map((document) => JSON.stringify(document, null, 1));

  test.each([
    ['YAML', toYamlStream(documents)],
    ['YAML from Windows', `\ufeff${toYamlStream(documents).replaceAll('\n', '\r\n')}`],
    ['JSON', json.join('')],
    ['JSON with a mark', `\ufeff${json.join('\n')}\n`],
    ['JSON between markers', json.join('\n---\n')],
  ])('in %s, across the edge of the window', (_, text) => {
    const found = new CatalogScanner().scan(tempFile(text), 'catalog');
    expect(found.map((each) => [each.schema, each.package, each.name])).toEqual(
      documents.map((each) => [each.schema, each.package, each.name]),
    );
  });
});
