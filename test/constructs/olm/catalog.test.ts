import * as path from 'node:path';
import { App } from 'cdk8s';
import { Construct } from 'constructs';
import { Bundle, BundleProps, Catalog, CatalogProps, ImagePolicy, OperatorDefinition } from '../../../src';
import { readBundle } from '../../../src/core/olm/bundle/read';
import { readDocuments } from '../../../src/core/yaml/read';
import { widgetBundle, widgetCrd, widgetCsv } from '../../support/bundles';
import { cli } from '../../support/cli';
import { synthExample } from '../../support/examples';
import { readTree, tempFile, tempFolder } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();
const DIGEST = `sha256:${'a'.repeat(64)}`;

let app: App;
let count = 0;
beforeEach(() => void (app = new App()));

function release(version: string, changes: any = {}, props: Partial<BundleProps> = {}, scope: Construct = app) {
  const { name = 'dock' } = changes;
  const basics = { name, version, image: `quay.example/${name}`, minKubeVersion: '1.25.0' };
  const definition = new OperatorDefinition({ ...basics, ...changes });
  return new Bundle(scope, `b${++count}`, { definition, image: `quay.example/${name}-bundle:${version}`, ...props });
}

function write(props: CatalogProps, dir = tempFolder()) {
  new Catalog(app, `c${++count}`, props).write(dir);
  return dir;
}

function documentsIn(dir: string, schema: string) {
  const documents = readDocuments(path.join(dir, 'configs')).map(({ object }) => object);
  return documents.filter((document) => document.schema === schema);
}

function channelsIn(dir: string) {
  return Object.fromEntries(documentsIn(dir, 'olm.channel').map(({ name, entries }) => [name, entries]));
}

test("a catalog's channels hold the edges of each CSV, and it passes check", async () => {
  const edges = { replaces: 'dock.v1.0.0', skips: ['dock.v1.0.1'], skipRange: '>=0.9.0 <1.10.0' };
  const dir = write({ bundles: [release('1.10.0', edges, { channels: ['stable', 'fast'] }), release('1.0.0')] });
  const head = { name: 'dock.v1.10.0', ...edges };
  expect(channelsIn(dir)).toEqual({ fast: [head], stable: [{ name: 'dock.v1.0.0' }, head] });
  expect(documentsIn(dir, 'olm.package')).toEqual([{ schema: 'olm.package', name: 'dock', defaultChannel: 'stable' }]);
  expect(readTree(dir).Dockerfile).toMatch(/COPY configs \/configs\n[^]*index\.configs\.v1=\/configs\n/);
  expect(warnings).toEqual([]);
  expect(await cli('check', dir)).toMatchObject({ code: 0, stdout: expect.not.stringContaining('[catalog-') });
});

test("a bundle's entry has its APIs, dependencies, listing and every image", () => {
  const csv = widgetCsv();
  csv.spec.customresourcedefinitions.required = [{ name: 'issuers.cert-manager.io', version: 'v1', kind: 'Issuer' }];
  csv.spec.relatedImages = [{ name: 'tool', image: 'quay.example/tool:1' }];
  csv.metadata.annotations['olm.properties'] = '[{"type": "olm.maxOpenShiftVersion", "value": "4.20"}]';
  const dependencies = [{ type: 'olm.package', value: { packageName: 'etcd', version: '>0.9.0' } }];
  const definition = OperatorDefinition.fromBundle(
    widgetBundle({ 'metadata/dependencies.yaml': [{ dependencies }] }, csv),
  );
  const dir = write({ bundles: [new Bundle(app, 'widget', { definition, image: 'quay.example/bundle:1' })] });
  expect(documentsIn(dir, 'olm.bundle')).toEqual([
    {
      schema: 'olm.bundle',
      package: 'widget',
      name: 'widget.v1.0.0',
      image: 'quay.example/bundle:1',
      properties: [
        { type: 'olm.gvk', value: { group: 'corp.example', kind: 'Widget', version: 'v1' } },
        { type: 'olm.gvk.required', value: { group: 'cert-manager.io', kind: 'Issuer', version: 'v1' } },
        { type: 'olm.maxOpenShiftVersion', value: '4.20' },
        { type: 'olm.package', value: { packageName: 'widget', version: '1.0.0' } },
        { type: 'olm.package.required', value: { packageName: 'etcd', versionRange: '>0.9.0' } },
        { type: 'olm.csv.metadata', value: expect.objectContaining({ displayName: 'Widget' }) },
      ],
      relatedImages: [
        { name: 'tool', image: 'quay.example/tool:1' },
        { name: '', image: 'quay.example/bundle:1' },
        { name: '', image: 'quay.example/corp/widget:1.0.0' },
      ],
    },
  ]);
});

test('a bundle with no image is held inline', () => {
  const dir = write({
    bundles: [new Bundle(app, 'widget', { definition: OperatorDefinition.fromBundle(widgetBundle()) })],
  });
  const inline = documentsIn(dir, 'olm.bundle')[0].properties.filter(({ type }: any) => type === 'olm.bundle.object');
  expect(inline.map(({ value }: any) => JSON.parse(atob(value.data)))).toEqual([widgetCsv(), widgetCrd()]);
});

test('the bytes do not depend on the order of the bundles', () => {
  const bundles = [release('1.0.0'), release('2.0.0', { replaces: 'dock.v1.0.0' }), release('1.0.0', { name: 'quay' })];
  expect(readTree(write({ bundles }))).toEqual(readTree(write({ bundles: [...bundles].reverse() })));
});

test('a package that is gone loses its folder', () => {
  const dock = release('1.0.0');
  const dir = write({ bundles: [dock, release('1.0.0', { name: 'quay' })] });
  write({ bundles: [dock] }, dir);
  expect(Object.keys(readTree(dir))).toEqual(['.cdk8s-operator-kit', 'Dockerfile', 'configs/dock/catalog.yaml']);
});

test('the default channel is the one given, else the newest that a bundle chose, else stable', () => {
  const defaultOf = (props: CatalogProps) => documentsIn(write(props), 'olm.package')[0].defaultChannel;
  const candidate = release('3.0.0', {}, { channels: ['candidate'] });
  const bundles = [release('1.0.0'), candidate];
  const choosing = release('2.0.0', {}, { channels: ['v2'], defaultChannel: 'v2' });
  expect(defaultOf({ bundles: [candidate] })).toBe('candidate');
  expect(defaultOf({ bundles })).toBe('stable');
  expect(defaultOf({ bundles: [...bundles, choosing] })).toBe('v2');
  expect(defaultOf({ bundles: [...bundles, choosing], defaultChannel: 'candidate' })).toBe('candidate');
});

describe('the upgrade graph', () => {
  test('two heads are refused by name, and the folder stays as it was', () => {
    const first = release('1.0.0');
    const dir = write({ bundles: [first] });
    const before = readTree(dir);
    expect(() => write({ bundles: [first, release('1.1.0', { skipRange: '<1.1.0' })] }, dir)).toThrow(
      'Channel stable of dock has 2 heads, dock.v1.0.0 and dock.v1.1.0',
    );
    expect(readTree(dir)).toEqual(before);
  });

  test('a stranded entry is refused by name', () => {
    const bundles = [
      release('1.0.0'),
      release('1.1.0', { replaces: 'dock.v1.0.0' }),
      release('1.2.0', { skips: ['dock.v1.1.0'] }),
    ];
    expect(() => write({ bundles })).toThrow('dock.v1.0.0 is stranded');
  });

  test('upgrades supply or remove an edge, in one channel or in all', () => {
    const both = { channels: ['stable', 'fast'] };
    const bundle = release('3.0.0', { skipRange: '<3.0.0' }, both);
    const bundles = [release('1.0.0'), release('2.0.0', {}, { channels: ['fast'] }), bundle];
    const upgrades = [
      { bundle, replaces: 'dock.v1.0.0' },
      { bundle, channel: 'fast', replaces: 'dock.v2.0.0', skipRange: '' },
    ];
    const { stable, fast } = channelsIn(write({ bundles, upgrades }));
    expect(stable[1]).toEqual({ name: 'dock.v3.0.0', replaces: 'dock.v1.0.0', skipRange: '<3.0.0' });
    expect(fast[1]).toEqual({ name: 'dock.v3.0.0', replaces: 'dock.v2.0.0' });
  });

  test('linkByVersion chains each channel, past what is skipped, and keeps an edge from outside it', () => {
    const bundles = [
      release('1.10.0', { skips: ['dock.v1.9.0'] }),
      release('1.2.0'),
      release('1.9.0'),
      release('2.0.0', { replaces: 'dock.v1.11.0' }),
    ];
    expect(channelsIn(write({ bundles, linkByVersion: true })).stable).toEqual([
      { name: 'dock.v1.2.0' },
      { name: 'dock.v1.9.0', replaces: 'dock.v1.2.0' },
      { name: 'dock.v1.10.0', replaces: 'dock.v1.2.0', skips: ['dock.v1.9.0'] },
      { name: 'dock.v2.0.0', replaces: 'dock.v1.10.0', skips: ['dock.v1.11.0'] },
    ]);
  });

  test('linkByVersion joins a patch release that the next minor passed over, and yields to upgrades', () => {
    const fork = { replaces: 'dock.v1.0.0' };
    const bundles = [release('1.0.0'), release('1.0.1', fork), release('1.1.0', fork)];
    const headOf = (props = {}) => channelsIn(write({ bundles, linkByVersion: true, ...props })).stable[2];
    expect(headOf()).toEqual({ name: 'dock.v1.1.0', replaces: 'dock.v1.0.1' });
    expect(() => headOf({ upgrades: [{ bundle: bundles[2], ...fork }] })).toThrow('2 heads');
  });
});

test('a bundle, a channel and a package can each be deprecated', () => {
  const bundle = release('1.0.0');
  const deprecations = [{ bundle, message: 'a' }, { channel: 'stable', message: 'b' }, { message: 'c' }];
  expect(documentsIn(write({ bundles: [bundle], deprecations }), 'olm.deprecations')[0].entries).toEqual([
    { reference: { schema: 'olm.bundle', name: 'dock.v1.0.0' }, message: 'a' },
    { reference: { schema: 'olm.channel', name: 'stable' }, message: 'b' },
    { reference: { schema: 'olm.package' }, message: 'c' },
  ]);
});

test('the faults of all its bundles stop a catalog, in one error', () => {
  const bundles = ['1.0.0', '2.0.0'].map((version) => release(version, { annotations: { 'olm.skiprange': '<1.0.0' } }));
  expect(() => write({ bundles })).toThrow(/bundle-annotation-case.*dock\.v1\.0\.0.*\n.*dock\.v2\.0\.0/);
});

describe('a fault that an import already had', () => {
  function importWith(edit: (csv: any) => unknown, version = '1.0.0') {
    const csv = widgetCsv(version);
    edit(csv);
    return OperatorDefinition.fromBundle(widgetBundle({}, csv));
  }
  const bundleOf = (definition: OperatorDefinition) => new Bundle(app, `b${++count}`, { definition });
  const badRange = (csv: any) => (csv.metadata.annotations['olm.skipRange'] = '^0.9.0');

  test.each<[string, (csv: any) => unknown]>([
    ['catalog-skips', badRange],
    ['catalog-bundle-version', (csv) => (csv.spec.version = 'v1.0.0')],
    ['catalog-bundle-version', (csv) => delete csv.spec.version],
    ['catalog-channel-head', (csv) => (csv.spec.replaces = csv.metadata.name)],
  ])('is a warning that says what it costs, and check still fails: %s', async (ruleId, edit) => {
    const dir = write({ bundles: [bundleOf(importWith(edit))] });
    expect(warnings).toContainEqual(expect.stringMatching(`\\[${ruleId}\\].*opm will not serve`));
    expect(await cli('check', dir)).toMatchObject({ code: 1, stdout: expect.stringContaining(ruleId) });
  });

  test('is written unchanged, also after a bump', () => {
    const first = importWith(badRange);
    const dir = write({ bundles: [first, first.withChanges({ version: '1.1.0' })].map(bundleOf) });
    expect(channelsIn(dir).stable.map(({ skipRange }: any) => skipRange)).toEqual(['^0.9.0', '^0.9.0']);
  });

  test('does not excuse a fault between two imports', () => {
    const bundles = [importWith(badRange), importWith(badRange, '1.1.0')].map(bundleOf);
    expect(() => write({ bundles })).toThrow(/^\[catalog-channel-head\].*2 heads[^\n]*$/);
  });
});

test('bundles with only a definition make a stable channel, with no warning', async () => {
  const first = release('1.0.0').definition;
  const bundles = [first, first.withChanges({ version: '1.1.0' })].map(
    (definition) => new Bundle(app, definition.version, { definition }),
  );
  const dir = write({ bundles });
  expect(channelsIn(dir)).toEqual({
    stable: [{ name: 'dock.v1.0.0' }, { name: 'dock.v1.1.0', replaces: 'dock.v1.0.0' }],
  });
  expect(warnings).toEqual([]);
  expect((await cli('check', dir)).code).toBe(0);
});

test('a default channel that holds no bundle is passed over with a warning', () => {
  const dir = write({ bundles: [release('1.0.0', {}, { channels: ['beta'], defaultChannel: 'stabel' })] });
  expect(documentsIn(dir, 'olm.package')[0].defaultChannel).toBe('beta');
  expect(warnings).toEqual([expect.stringContaining('default channel "stabel"')]);
});

test("a bundle's own image is mirrored and needs no lock entry, and the rest are as in the bundle", () => {
  const lockFile = tempFile(JSON.stringify({ version: 1, images: { 'quay.example/dock:1.0.0': DIGEST } }), 'lock.json');
  new ImagePolicy(app, 'images', { lockFile, mirrors: { 'quay.example': 'mirror.example' } });
  const team = new Construct(app, 'team');
  new ImagePolicy(team, 'images', { mirrors: { 'quay.example': 'team.example' } });
  const [entry] = documentsIn(write({ bundles: [release('1.0.0', {}, {}, team)] }), 'olm.bundle');
  expect(entry.image).toBe('mirror.example/dock-bundle:1.0.0');
  expect(entry.relatedImages.map(({ image }: any) => image)).toEqual([
    `team.example/dock:1.0.0@${DIGEST}`,
    entry.image,
  ]);
});

test.each<[string | RegExp, (bundle: Bundle) => object]>([
  ['bundles is []', () => ({ bundles: [] })],
  ['bundles[0] is "dock"', () => ({ bundles: ['dock'] })],
  ['both have the CSV dock.v1.0.0', (bundle) => ({ bundles: [bundle, release('1.0.0')] })],
  ['both have the image', (bundle) => ({ bundles: [bundle, release('2.0.0', {}, { image: bundle.image })] })],
  ['defaultChannel is "fast"', () => ({ defaultChannel: 'fast' })],
  [/upgrades\[0\]\.bundle is "b\d+"/, () => ({ upgrades: [{ bundle: release('2.0.0') }] })],
  ['upgrades[0].channel is "fast"', (bundle) => ({ upgrades: [{ bundle, channel: 'fast' }] })],
  ['upgrades[0].skipRange is "^1.0.0"', (bundle) => ({ upgrades: [{ bundle, skipRange: '^1.0.0' }] })],
  ['deprecations[0].message is missing', (bundle) => ({ deprecations: [{ bundle }] })],
  ['deprecations[0].channel is "fast"', () => ({ deprecations: [{ channel: 'fast', message: 'a' }] })],
  [
    'deprecations[0].packageName is missing',
    (bundle) => ({ bundles: [bundle, release('1.0.0', { name: 'quay' })], deprecations: [{ message: 'a' }] }),
  ],
  ['baseImage is "opm\\nRUN x"', () => ({ baseImage: 'opm\nRUN x' })],
])('a bad prop is refused at the call: %s', (message, propsFor) => {
  const bundle = release('1.0.0');
  expect(() => new Catalog(app, 'catalog', { bundles: [bundle], ...propsFor(bundle) })).toThrow(message);
});

test("the example builds two of Intel's bundles and the catalog that upgrades one to the other", async () => {
  const { folder, stderr } = await synthExample('intel-catalog');
  const names = ['0.27.1', '0.28.0'].map(
    (version) => readBundle(`${folder}/out/bundle-${version}`).csv.object.metadata.name,
  );
  expect(names).toEqual(['intel-device-plugins-operator.v0.27.1', 'intel-device-plugins-operator.v0.28.0']);
  expect(channelsIn(`${folder}/out/catalog`).stable).toMatchObject([
    { name: names[0] },
    { name: names[1], replaces: names[0] },
  ]);
  expect(stderr).toBe('');
}, 120_000);
