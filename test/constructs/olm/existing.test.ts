import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { Bundle, BundleProps, Catalog, CatalogProps, OperatorDefinition } from '../../../src';
import { readCatalog } from '../../../src/core/olm/catalog/read';
import { widgetBundle, widgetCsv } from '../../support/bundles';
import { readTree, reference, tempFolder } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();

let app: App;
let count = 0;
beforeEach(() => void (app = new App()));

function release(version: string, changes: any = {}, props: Partial<BundleProps> = {}) {
  const { name = 'dock' } = changes;
  const basics = { name, version, image: `quay.example/${name}`, minKubeVersion: '1.25.0' };
  const definition = new OperatorDefinition({ ...basics, ...changes });
  return new Bundle(app, `b${++count}`, { definition, image: `quay.example/${name}-bundle:${version}`, ...props });
}

function write(props: CatalogProps, dir = tempFolder()) {
  new Catalog(app, `c${++count}`, props).write(dir);
  return dir;
}

const documentsIn = (dir: string) => readCatalog(dir).documents.map(({ object }) => object);
const find = (dir: string, schema: string) => documentsIn(dir).find((document) => document.schema === schema);
const first = () => write({ bundles: [release('1.0.0')] });
const second = () => release('1.1.0', { replaces: 'dock.v1.0.0' });

describe('existing', () => {
  test('adding a release gives what writing both at once does, in place too, and again', () => {
    const whole = readTree(write({ bundles: [release('1.0.0'), second()] }));
    const existing = first();
    expect(readTree(write({ existing, bundles: [second()] }))).toEqual(whole);
    expect(readTree(write({ existing, bundles: [second()] }, existing))).toEqual(whole);
    expect(readTree(write({ existing, bundles: [second()] }, existing))).toEqual(whole);
    expect(warnings).toEqual([]);
  });

  test.each(['v4.16', 'v4.17'])("of opm's catalog for %s, only the channel that gains an entry changes", (name) => {
    const existing = reference('packages/catalogs', name);
    const before = documentsIn(existing);
    const channel = before.find((each) => each.schema === 'olm.channel' && each.package === 'kube-green');
    const bundles = [release('9.0.0', { name: 'kube-green' }, { channels: [channel.name] })];
    const dir = write({ existing, bundles, linkByVersion: true });

    const entry = { name: 'kube-green.v9.0.0', replaces: channel.entries.at(-1).name };
    expect(documentsIn(dir).filter((each) => each.name !== entry.name)).toEqual(
      before.map((each) => (each === channel ? { ...channel, entries: [...channel.entries, entry] } : each)),
    );
    const untouched = 'shipwright-operator/catalog.yaml';
    expect(readTree(dir)[`configs/${untouched}`]).toBe(readTree(existing)[untouched]);
  });

  test('JSON, other schemas and unknown fields are kept, and ignored files are not read', () => {
    const others = [
      { schema: 'corp.notes', text: 'no' },
      { schema: 'corp.owner', package: 'dock', team: '1.10' },
    ];
    const given = documentsIn(first()).map((document) => ({ ...document, extra: true }));
    const existing = tempFolder({
      index: [...given, ...others].map((document) => JSON.stringify(document, undefined, 2)).join('\n'),
      'README.md': '# "notes\n"a": b: c',
      '.indexignore': '*.md',
    });
    const after = documentsIn(write({ existing, bundles: [second()] }));
    expect(after).toEqual(expect.arrayContaining([given[0], given[2], ...others]));
    expect(after.find(({ schema }) => schema === 'olm.channel').extra).toBe(true);
    expect(after).toHaveLength(6);
  });

  test.each([
    [
      'another operator image',
      () => release('1.0.0', { image: 'quay.example/other:1' }),
      /other content \(.*relatedImages/,
    ],
    ['another bundle image', () => release('1.0.0', {}, { image: 'quay.example/b:1' }), /other content \(image/],
    ['another listing', () => release('1.0.0', { displayName: 'Dock' }), /other content \(olm.csv.metadata\)/],
    [
      "a published release's image",
      () => release('1.1.0', {}, { image: 'quay.example/dock-bundle:1.0.0' }),
      /an image of its own/,
    ],
  ])('a bundle with %s is refused, and nothing is written', (_, bundle, message) => {
    const existing = first();
    const before = readTree(existing);
    expect(() => write({ existing, bundles: [bundle()] }, existing)).toThrow(message);
    expect(readTree(existing)).toEqual(before);
  });

  test('a release as another tool spelt it is the same release, and can join a channel', () => {
    const documents = documentsIn(first());
    const published = documents.find(({ schema }) => schema === 'olm.bundle');
    published.properties.reverse()[0].value.apiServiceDefinitions = {};
    const existing = tempFolder({ 'catalog.yaml': documents });
    const after = documentsIn(write({ existing, bundles: [release('1.0.0', {}, { channels: ['fast'] })] }));
    const fast = { schema: 'olm.channel', package: 'dock', name: 'fast', entries: [{ name: 'dock.v1.0.0' }] };
    expect(after).toEqual([documents[0], documents[1], fast, published]);
  });

  test('a release with no edge from the head is refused', () => {
    expect(() => write({ existing: first(), bundles: [release('1.1.0')] })).toThrow('has 2 heads');
  });

  test('linkByVersion puts a late patch between its neighbours', () => {
    const existing = write({ bundles: [release('1.0.0'), second()] });
    const dir = write({ existing, bundles: [release('1.2.0'), release('1.0.1')], linkByVersion: true });
    expect(find(dir, 'olm.channel').entries).toEqual([
      { name: 'dock.v1.0.0' },
      { name: 'dock.v1.1.0', replaces: 'dock.v1.0.1' },
      { name: 'dock.v1.0.1', replaces: 'dock.v1.0.0' },
      { name: 'dock.v1.2.0', replaces: 'dock.v1.1.0' },
    ]);
  });

  test('upgrades changes the edges of a published entry', () => {
    const bundle = release('1.0.0');
    const dir = write({ existing: first(), bundles: [bundle], upgrades: [{ bundle, skipRange: '<1.0.0' }] });
    expect(find(dir, 'olm.channel').entries).toEqual([{ name: 'dock.v1.0.0', skipRange: '<1.0.0' }]);
  });

  test('the default channel moves only when the props or the newest bundle say so', () => {
    const defaultAfter = (bundle: Bundle, defaultChannel?: string) =>
      find(write({ existing: first(), bundles: [bundle], defaultChannel }), 'olm.package').defaultChannel;
    const [fast, chosen] = [{ channels: ['fast'] }, { channels: ['fast'], defaultChannel: 'fast' }];
    expect(defaultAfter(release('2.0.0', {}, fast))).toBe('stable');
    expect(defaultAfter(release('2.0.0', {}, fast), 'fast')).toBe('fast');
    expect(defaultAfter(release('2.0.0', {}, chosen))).toBe('fast');
    expect(defaultAfter(release('2.0.0', {}, chosen), 'stable')).toBe('stable');
    expect(defaultAfter(release('0.9.0', {}, chosen))).toBe('stable');
  });

  test('deprecations join those that are there, and may name a published channel', () => {
    const old = release('1.0.0');
    const existing = write({ bundles: [old], deprecations: [{ bundle: old, message: 'Old.' }] });
    const bundles = [release('2.0.0', {}, { channels: ['fast'] })];
    const dir = write({ existing, bundles, deprecations: [{ channel: 'stable', message: 'Use fast.' }] });
    expect(find(dir, 'olm.deprecations').entries.map(({ message }: any) => message)).toEqual(['Old.', 'Use fast.']);
  });

  test('a write that would leave documents there twice is refused', () => {
    const foreign = tempFolder({ 'dock/index.yaml': documentsIn(first()) });
    expect(() => write({ existing: foreign, bundles: [second()] }, foreign)).toThrow('there twice');
    const mixed = first();
    fs.writeFileSync(path.join(mixed, 'configs/notes.json'), '{"schema": "corp.notes"}');
    expect(() => write({ existing: mixed, bundles: [second()] }, mixed)).toThrow('notes.json there twice');
  });

  test('what is not a catalog is refused with the prop', () => {
    const refusal = (existing: string) => () => write({ existing, bundles: [second()] });
    expect(refusal(path.join(tempFolder(), 'absent'))).toThrow(/existing: .*absent/);
    expect(refusal(widgetBundle())).toThrow('this is not a catalog');
    expect(refusal(reference('faults/publishing/two-heads-template.yaml'))).toThrow('this is a template');
  });
});

describe('what opm could not load', () => {
  const catalogOf = (bundle: string) => {
    const definition = OperatorDefinition.fromBundle(bundle);
    return write({ bundles: [new Bundle(app, `b${++count}`, { definition, image: 'quay.example/b:1' })] });
  };

  test.each(['aGk= ', 'aGk', 'aG k=', 'data:image/png;base64,aGk='])(
    'the icon "%s" becomes clean base64',
    (base64data) => {
      const csv = widgetCsv();
      csv.spec.icon = [{ base64data, mediatype: 'image/png' }];
      expect(find(catalogOf(widgetBundle({}, csv)), 'olm.package').icon.base64data).toBe('aGk=');
    },
  );

  test('an icon that is not base64 is left out with a warning', () => {
    const csv = widgetCsv();
    csv.spec.icon = [{ base64data: '<svg/>', mediatype: 'image/svg+xml' }];
    expect(find(catalogOf(widgetBundle({}, csv)), 'olm.package').icon).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining('is not base64, so the catalog leaves it out')]);
  });

  test('a bare scalar in a CSV becomes text', () => {
    const csv = widgetCsv();
    csv.spec.keywords = [5, 'a'];
    const { properties } = find(catalogOf(widgetBundle({}, csv)), 'olm.bundle');
    expect(properties.at(-1).value.keywords).toEqual(['5', 'a']);
  });
});

test('a catalog on scratch has a Dockerfile that runs nothing', () => {
  const { Dockerfile } = readTree(write({ bundles: [release('1.0.0')], baseImage: 'scratch' }));
  expect(Dockerfile.match(/^[A-Z]+/gm)).toEqual(['FROM', 'COPY', 'LABEL']);
});
