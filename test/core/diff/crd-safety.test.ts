import { crd, crdVersion, lines, object, planOf } from './fixtures';

const withSize = (size: object | undefined, spec: object = {}) =>
  crd([crdVersion('v1', { properties: size && { size }, ...spec })]);
const breaks = (before: any, after: any) =>
  planOf([before].flat(), [after].flat(), { olmV1: true }).breaking.map(({ message }) => message);
const ruled = (...rules: string[]) => ({ ...text, 'x-kubernetes-validations': rules.map((rule) => ({ rule })) });
const [text, integer] = [{ type: 'string' }, { type: 'integer' }];

test.each([
  ['is removed', text, undefined],
  ['changes type from "string" to "integer"', text, integer],
  ['gains default 0', integer, { ...integer, default: 0 }],
  ['changes default from 1 to 2', { ...integer, default: 1 }, { ...integer, default: 2 }],
  ['loses default false', { type: 'boolean', default: false }, { type: 'boolean' }],
  ['is now limited to ["a"]', text, { ...text, enum: ['a'] }],
  ['no longer allows "b"', { ...text, enum: ['a', 'b'] }, { ...text, enum: ['a'] }],
  ['gains minimum 0', integer, { ...integer, minimum: 0 }],
  ['changes maxLength from 9 to 8', { ...text, maxLength: 9 }, { ...text, maxLength: 8 }],
  ['gains pattern "^a", a change that is not known to be safe', text, { ...text, pattern: '^a' }],
  ['gains x-kubernetes-validations rule "b" and 1 more, a change that is not', ruled('a'), ruled('a', 'b', 'c')],
  ['gains x-kubernetes-validations rule "b", and loses x-kubernetes-validations rule "a"', ruled('a'), ruled('b')],
  ['changes the message', ruled('a'), { ...text, 'x-kubernetes-validations': [{ rule: 'a', message: 'm' }] }],
  ['changes type', { type: 'array', items: text }, { type: 'array', items: integer }],
  ['changes type', { type: 'object', additionalProperties: text }, { type: 'object', additionalProperties: integer }],
])('OLM v1 blocks a field that %s', (fault, before, after) => {
  expect(breaks(withSize(before), withSize(after))).toEqual([expect.stringMatching(/^In v1, spec\.size/)]);
  expect(breaks(withSize(before), withSize(after))[0]).toContain(fault);
});

test.each([
  ['is new, with a default', undefined, { ...integer, default: 1 }],
  ['gains an enum value', { ...text, enum: ['a'] }, { ...text, enum: ['b', 'a'] }],
  ['has looser bounds', { ...integer, minimum: 2, maximum: 3 }, { ...integer, minimum: 1 }],
  ['is reworded', { ...text, description: 'a' }, { ...text, description: 'b' }],
  ['spells out a flag that is off', text, { ...text, nullable: false }],
])('OLM v1 allows a field that %s', (_, before, after) => {
  expect(breaks(withSize(before), withSize(after))).toEqual([]);
});

test('a field may become optional, and not required', () => {
  const [optional, required] = [withSize(text), withSize(text, { required: ['size'] })];
  expect(breaks(required, optional)).toEqual([]);
  expect(breaks(optional, required)).toEqual([expect.stringContaining('spec now requires size')]);
});

test('a field that is named description is a field', () => {
  const side = (properties: object) => crd([crdVersion('v1', { properties })]);
  expect(breaks(side({ description: text }), side({}))).toEqual([
    expect.stringContaining('spec.description is removed'),
  ]);
});

test('a change of scope breaks, and so does the removal of a version or of the CRD', () => {
  const [v1, v2] = [crdVersion('v1', {}), crdVersion('v2', {})];
  expect(breaks(crd([v1]), crd([v1], { scope: 'Cluster' }))).toEqual([
    expect.stringContaining('spec.scope is immutable'),
  ]);
  expect(breaks(crd([v1, v2]), crd([v1]))).toEqual([expect.stringContaining('version v2 is removed')]);
  expect(breaks(crd([v1]), [])).toEqual([expect.stringContaining('deletes every Kiln')]);
  expect(breaks(crd([v1]), crd([v1, v2]))).toEqual([]);
});

test('served versions are compared with each other, unless a webhook converts them or they differed before', () => {
  const versions = [crdVersion('v1', {}), crdVersion('v1beta1', { properties: { size: text } })];
  const before = crd([versions[1]]);
  expect(breaks(before, crd(versions))).toEqual([expect.stringMatching(/From v1beta1 to v1.*spec.size is removed/)]);
  expect(breaks(before, crd(versions, { conversion: { strategy: 'Webhook' } }))).toEqual([]);
  expect(
    breaks(crd(versions), crd(versions, { names: { kind: 'Kiln', plural: 'kilns', shortNames: ['kl'] } })),
  ).toEqual([]);
});

describe('for objects that are applied', () => {
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const map = (properties: object) => ({ type: 'object', properties });
  const verdict = (before: any, after: any) => {
    const { breaking, notes } = planOf([before], [after]);
    return breaking[0]?.id ?? (notes.length > 0 ? 'a note' : 'nothing');
  };

  test.each([
    ['is removed', 'crd-field-removed', text, undefined],
    ['no longer keeps unknown fields', 'crd-field-removed', open, map({ a: text })],
    ['no longer takes any key', 'crd-field-removed', { type: 'object', additionalProperties: text }, map({ a: text })],
    ['goes from a list of maps to a map', 'crd-field-removed', { type: 'array', items: map({ a: text }) }, map({})],
    ['changes its type', 'a note', text, integer],
    ['gains a default', 'a note', integer, { ...integer, default: 1 }],
    ['gains a pattern', 'a note', text, { ...text, pattern: '^a' }],
    ['gains a rule', 'a note', text, ruled('a')],
    ['loses an enum value', 'a note', { ...text, enum: ['a', 'b'] }, { ...text, enum: ['a'] }],
    ['is no longer nullable', 'a note', { ...text, nullable: true }, text],
    ['loses its pattern, format and enum', 'nothing', { ...text, pattern: 'a', format: 'uri', enum: ['a'] }, text],
    ['loses a rule', 'nothing', ruled('a', 'b'), ruled('a')],
    ['becomes nullable', 'nothing', text, { ...text, nullable: true }],
    ['takes fractions too', 'nothing', integer, { type: 'number' }],
    ['takes text too', 'nothing', integer, { 'x-kubernetes-int-or-string': true, anyOf: [integer, text] }],
    ['keeps any field in place of its own', 'nothing', map({ a: text }), open],
    ['takes any key in place of its own', 'nothing', map({ a: text }), { type: 'object', additionalProperties: text }],
    [
      'spells out how it is merged',
      'nothing',
      { type: 'array' },
      { type: 'array', 'x-kubernetes-list-type': 'atomic' },
    ],
  ])('a field that %s is %s', (_, expected, before, after) => {
    expect(verdict(withSize(before), withSize(after))).toBe(expected);
  });

  test('a field that another version lacks is lost only once that version is stored', () => {
    const old = (storage: boolean) => crdVersion('v1beta1', { properties: { size: text } }, { storage });
    const next = (storage: boolean) => crdVersion('v1', {}, { storage });
    expect(verdict(crd([old(true)]), crd([old(true), next(false)]))).toBe('a note');
    expect(verdict(crd([old(true)]), crd([old(false), next(true)]))).toBe('crd-field-removed');
    expect(verdict(crd([old(true), next(false)]), crd([old(false), next(true)]))).toBe('crd-field-removed');
  });

  test('many doubtful changes are one note', () => {
    const side = (field: object) => withSize(map(Object.fromEntries([...'abcde'].map((name) => [name, field]))));
    expect(lines(planOf([side(text)], [side({ ...text, maxLength: 1 })]).notes)).toEqual([
      expect.stringMatching(/spec.size.a gains maxLength 1.*3 more such changes/),
    ]);
  });
});

test('between bundles, a finding says whether only OLM v1 objects', () => {
  const found = (after: any) => planOf([withSize(text)], [withSize(after)], { areBundles: true }).breaking;
  expect(found(ruled('a'))).toMatchObject([{ id: 'crd-olm-v1', message: expect.stringContaining('Only OLM v1') }]);
  expect(found(undefined)).toMatchObject([{ id: 'crd-field-removed', message: expect.not.stringContaining('Only') }]);
});

describe('a custom resource', () => {
  const kiln = (size: unknown, spec = {}) => object('example.com/v1 Kiln', 'k', { spec: { size, ...spec } });

  test('that the new CRD refuses breaks', () => {
    const plan = planOf([withSize(integer), kiln(8)], [withSize({ ...integer, maximum: 5 }), kiln(9)]);
    expect(lines(plan.breaking)).toContainEqual(
      expect.stringMatching(/^Kiln ops\/k: The new CRD refuses spec.size \(9\)/),
    );
  });

  test('whose fault is as old as the CRD does not', () => {
    expect(breaks([withSize(integer), kiln(1, { odd: 1 })], [withSize(integer), kiln(2, { odd: 1 })])).toEqual([]);
  });

  test('breaks when it changes a field that its CRD holds immutable', () => {
    const frozen = withSize({
      ...integer,
      'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'size is fixed' }],
    });
    expect(breaks([frozen, kiln(1)], [frozen, kiln(2)])).toEqual([expect.stringContaining('size is fixed')]);
  });
});
