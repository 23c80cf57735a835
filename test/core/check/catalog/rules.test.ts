import * as fc from 'fast-check';
import { CATALOG_RULES } from '../../../../src/core/check/catalog';
import { formatFinding, runRules } from '../../../../src/core/check/finding';
import { mutations } from '../../../support/mutations';

function bundle(major: number): any {
  const properties = [{ type: 'olm.package', value: { packageName: 'dock', version: `${major}.0.0` } }];
  return { schema: 'olm.bundle', package: 'dock', name: `v${major}`, image: `quay.example/dock:${major}`, properties };
}

function draft() {
  const definition: any = { schema: 'olm.package', name: 'dock', defaultChannel: 'stable' };
  const entries = [{ name: 'v1' }, { name: 'v2', replaces: 'v1' }, { name: 'v3', replaces: 'v2' }] as any[];
  const channel: any = { schema: 'olm.channel', package: 'dock', name: 'stable', entries };
  const [first, ...rest] = [1, 2, 3].map(bundle);
  return { definition, channel, entries, first, all: [definition, channel, first, ...rest] };
}

type Edit = (catalog: ReturnType<typeof draft>) => unknown;

function documentsAfter(edit: Edit) {
  const catalog = draft();
  edit(catalog);
  return catalog.all;
}

function findingsIn(documents: any[]) {
  const sourced = documents.map((object, line) => ({ object, origin: { file: 'catalog.yaml', line } }));
  return runRules(CATALOG_RULES, sourced);
}

const add =
  (document: object): Edit =>
  ({ all }) =>
    all.push(document);
const edges =
  (...changes: object[]): Edit =>
  ({ entries }) =>
    changes.forEach((change, index) => Object.assign(entries[index], change));
const property =
  (type: string, value?: unknown): Edit =>
  ({ first }) =>
    first.properties.push({ type, value });
const identity =
  (value: object): Edit =>
  ({ first }) =>
    Object.assign(first.properties[0].value, value);
const deprecate = (...references: object[]) =>
  add({
    schema: 'olm.deprecations',
    package: 'dock',
    entries: references.map((reference) => ({ reference, message: 'Move on.' })),
  });
const NONE = { replaces: undefined };

// prettier-ignore
const CASES: Record<string, { accepts: Edit[]; rejects: [text: string, Edit, severity?: string][] }> = {
  'catalog-schema': {
    accepts: [add({ schema: 'corp.notes' })],
    rejects: [['needs a schema', add({ name: 'stray' })]],
  },
  'catalog-package': {
    accepts: [() => {}],
    rejects: [
      ['"dock.io"', ({ definition }) => (definition.name = 'dock.io')],
      ['does not define', ({ all }) => all.shift()],
    ],
  },
  'catalog-name': {
    accepts: [({ all, channel }) => all.push({ ...channel, name: 'v1' })],
    rejects: [
      ['also defined at catalog.yaml:1', ({ all, channel }) => all.push(channel)],
      ['also defined at catalog.yaml:2', add(bundle(1))],
      ['in quotes', ({ channel }) => (channel.name = 4.1)],
    ],
  },
  'catalog-field-type': {
    accepts: [({ definition }) => (definition.icon = { base64data: 'aG\nk=' }), property('olm.csv.metadata', { keywords: null })],
    rejects: [
      ['/icon/base64data', ({ definition }) => (definition.icon = { base64data: 'aGk= ' })],
      ['/icon/base64data', ({ definition }) => (definition.icon = { base64data: 'aGk' })],
      ['/entries/0/replaces', edges({ replaces: 0.9 })],
      ['/value/annotations/certified', property('olm.csv.metadata', { annotations: { certified: false } })],
      ['/value/data', property('olm.bundle.object', { data: '{}' })],
      ['/relatedImages', ({ first }) => (first.relatedImages = 'a')],
    ],
  },
  'catalog-default-channel': {
    accepts: [({ definition, channel }) => (definition.defaultChannel = channel.name = 'fast')],
    rejects: [
      ['["stable"]', ({ definition }) => (definition.defaultChannel = 'fast')],
      ['/defaultChannel', ({ definition }) => delete definition.defaultChannel],
    ],
  },
  'catalog-channel-entries': {
    accepts: [edges({ replaces: 'v0' })],
    rejects: [
      ['no such bundle', ({ entries }) => entries.push({ name: 'v4', replaces: 'v3' })],
      ['twice', ({ entries }) => entries.push({ name: 'v1' })],
      ['empty', add({ schema: 'olm.channel', package: 'dock', name: 'fast' })],
    ],
  },
  'catalog-channel-head': {
    accepts: [edges({}, NONE, { ...NONE, skips: ['v1', 'v2'] })],
    rejects: [
      ['2 heads, v2 and v3', edges({}, {}, NONE)],
      ['A skipRange does not count', edges({}, {}, { ...NONE, skipRange: '<3.0.0' })],
      ['write "v2"', edges({}, {}, { replaces: '2' })],
      ['cycle among v1, v2 and v3', edges({ replaces: 'v3' })],
    ],
  },
  'catalog-replaces-chain': {
    accepts: [edges({}, {}, { replaces: 'v1', skips: ['v2'] }), edges({}, {}, { skips: ['v1', 'v2'] })],
    rejects: [
      ['v1 is stranded, with no upgrade to v3. The chain ends at v2', edges({}, {}, { skips: ['v2'] })],
      ['v1 is stranded', edges({}, {}, { ...NONE, skips: ['v2'] })],
      ['v3 -> v2 -> v1 -> v2', edges({ replaces: 'v2' })],
    ],
  },
  'catalog-skips': {
    accepts: [edges({}, {}, { skipRange: '>=1.0.x <3.0.0' })],
    rejects: [
      ['"~1.0.0"', edges({}, {}, { skipRange: '~1.0.0' })],
      ['[""]', edges({}, {}, { skips: [''] })],
    ],
  },
  'catalog-downgrade': {
    accepts: [identity({ version: '2.0.0-rc.1' })],
    rejects: [['10.0.0 down to 2.0.0', identity({ version: '10.0.0' }), 'warning']],
  },
  'catalog-bundle-channel': {
    accepts: [add({ schema: 'olm.channel', package: 'dock', name: 'old', entries: [{ name: 'v1' }] })],
    rejects: [['olm.bundle v4', add(bundle(4))]],
  },
  'catalog-bundle-version': {
    accepts: [identity({ version: '2.0.0+1' })],
    rejects: [
      ['0 olm.package', ({ first }) => (first.properties = [])],
      ['2 olm.package', property('olm.package', {})],
      ['"v1.0.0"', identity({ version: 'v1.0.0' })],
      ['names "other"', identity({ packageName: 'other' })],
      ['v1 has the same version', identity({ version: '2.0.0' })],
      ['"dock-v1.0.0-2"', identity({ release: '2' })],
    ],
  },
  'catalog-bundle-image': {
    accepts: [(catalog) => [(catalog.first.image = ''), property('olm.bundle.object', { data: 'e30=' })(catalog)]],
    rejects: [
      ['cannot pull', ({ first }) => delete first.image],
      ['scheme', ({ first }) => (first.image = 'https://quay.example/dock')],
    ],
  },
  'catalog-related-image': {
    accepts: [({ first }) => (first.relatedImages = [{ name: '', image: 'nginx:1' }])],
    rejects: [['"a b"', ({ first }) => (first.relatedImages = [{ image: 'a b' }]), 'warning']],
  },
  'catalog-properties': {
    accepts: [property('olm.maxOpenShiftVersion', 4.18)],
    rejects: [
      ['cannot read this property', property('olm.gvk', 'text')],
      ['cannot read this property', property('corp.flag')],
      ['"^1.0.0"', property('olm.package.required', { packageName: 'a', versionRange: '^1.0.0' }), 'warning'],
    ],
  },
  'catalog-deprecations': {
    accepts: [deprecate({ schema: 'olm.package' }, { schema: 'olm.channel', name: 'stable' }, { schema: 'olm.bundle', name: 'v1' })],
    rejects: [
      ['nearest name is "stable"', deprecate({ schema: 'olm.channel', name: 'stabel' })],
      ['no such thing', deprecate({ schema: 'olm.bundle', name: 'v9' })],
      ['give no name', deprecate({ schema: 'olm.package', name: 'dock' })],
      ['twice', deprecate({ schema: 'olm.package' }, { schema: 'olm.package' })],
      ['no message', add({ schema: 'olm.deprecations', package: 'dock', entries: [{ reference: { schema: 'olm.package' } }] })],
    ],
  },
};

test('every catalog rule has cases here', () => {
  expect(Object.keys(CASES)).toEqual(CATALOG_RULES.map(({ id }) => id));
});

describe.each(Object.entries(CASES))('%s', (id, { accepts, rejects }) => {
  test('accepts what is sound', () => {
    for (const edit of accepts) expect(findingsIn(documentsAfter(edit)).map(formatFinding)).toEqual([]);
  });

  test.each(rejects.map(([text, edit, severity = 'error']) => ({ text, edit, severity })))(
    'finds a fault, and says $text',
    ({ text, edit, severity }) => {
      const findings = findingsIn(documentsAfter(edit)).filter(({ ruleId }) => ruleId === id);
      expect(findings.map((finding) => [finding.severity, formatFinding(finding)])).toContainEqual([
        severity,
        expect.stringContaining(text),
      ]);
    },
  );
});

test('no rule throws on a malformed catalog', () => {
  const documents = documentsAfter((catalog) => {
    edges({}, {}, { skips: ['v0'], skipRange: '<3.0.0' })(catalog);
    deprecate({ schema: 'olm.bundle', name: 'v1' })(catalog);
    property('olm.package.required', { versionRange: '>1.0.0' })(catalog);
    catalog.first.relatedImages = [{ image: 'nginx' }];
  });
  fc.assert(
    fc.property(mutations(documents), (mutated) => void findingsIn([...mutated, 'text', 7]).forEach(formatFinding)),
    { seed: 4, numRuns: 1500 },
  );
});
