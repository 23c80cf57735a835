import { crd, crdVersion, lines, object, planOf } from './fixtures';

const withSize = (size: object | undefined, spec: object = {}) =>
  crd([crdVersion('v1', { properties: size && { size }, ...spec })]);
const breaks = (before: any, after: any) =>
  planOf([before].flat(), [after].flat()).breaking.map(({ message }) => message);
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
])('it breaks when a field %s', (fault, before, after) => {
  expect(breaks(withSize(before), withSize(after))).toEqual([expect.stringMatching(/^In v1, spec\.size/)]);
  expect(breaks(withSize(before), withSize(after))[0]).toContain(fault);
});

test.each([
  ['is new, with a default', undefined, { ...integer, default: 1 }],
  ['gains an enum value', { ...text, enum: ['a'] }, { ...text, enum: ['b', 'a'] }],
  ['has looser bounds', { ...integer, minimum: 2, maximum: 3 }, { ...integer, minimum: 1 }],
  ['is reworded', { ...text, description: 'a' }, { ...text, description: 'b' }],
  ['spells out a flag that is off', text, { ...text, nullable: false }],
])('it is safe when a field %s', (_, before, after) => {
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

describe('a custom resource', () => {
  const kiln = (size: unknown, spec = {}) => object('example.com/v1 Kiln', 'k', { spec: { size, ...spec } });

  test('that the new CRD refuses breaks, though it has not changed', () => {
    const plan = planOf([withSize(integer), kiln(9)], [withSize({ ...integer, maximum: 5 }), kiln(9)]);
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
