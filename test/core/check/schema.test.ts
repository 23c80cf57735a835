import { validateCustomResource } from '../../../src/core/check/schema';
import { deepCopy } from '../../../src/core/util/json';
import { SCHEMA_CASES, widget, widgetCrd } from './schema-cases';

const crdFor = (field: any) => widgetCrd({ type: 'object', properties: { field } });
const faultsFor = (field: any, value: any) => validateCustomResource(crdFor(field), widget({ field: value }));
const withRule = (rule: string, more = {}) => ({ type: 'string', 'x-kubernetes-validations': [{ rule, ...more }] });

test.each(SCHEMA_CASES)("the verdicts are the server's for %s", (_feature, schema, takes, refuses) => {
  const isRefused = (value: any) => faultsFor(schema, value).some(({ kind }) => kind !== 'skipped');
  expect(takes.flatMap((value) => faultsFor(schema, value))).toEqual([]);
  expect(refuses.filter((value) => !isRefused(value))).toEqual([]);
});

test('a pruned field is named with the nearest one, and its value is not shown', () => {
  const schema = { type: 'object', properties: { replicas: { type: 'integer' }, image: { type: 'string' } } };
  const [fault, ...others] = faultsFor(schema, { replcas: 2 });
  expect(fault).toMatchObject({
    kind: 'pruned',
    path: ['spec', 'field', 'replcas'],
    fix: expect.stringContaining('"replicas"'),
  });
  expect([fault.value, others]).toEqual([undefined, []]);
});

test('a map in place of a string is one fault, and its content is not shown', () => {
  expect(faultsFor({ type: 'string' }, { password: 'hunter2' })).toEqual([
    expect.objectContaining({ kind: 'type', value: undefined }),
  ]);
});

test('a value in the format "password" is not shown', () => {
  const faults = [1234, 'hunter2'].flatMap((value) =>
    faultsFor({ type: 'string', format: 'password', pattern: '^x' }, value),
  );
  expect(faults.map(({ value }) => value)).toEqual([undefined, undefined]);
});

test('neither the resource nor the CRD is changed', () => {
  const inputs = [
    crdFor({ type: 'object', default: {}, properties: { a: { type: 'string', default: 'x' } } }),
    widget({ b: null }),
  ] as const;
  const before = deepCopy(inputs);
  validateCustomResource(...inputs);
  expect(inputs).toEqual(before);
});

test('a field named __proto__ is only data', () => {
  const value = JSON.parse('{"__proto__": {"a": 1}}');
  expect(faultsFor({ type: 'object', additionalProperties: { type: 'string' } }, value)).toMatchObject([
    { path: ['spec', 'field', '__proto__'] },
  ]);
});

test('a status with its own endpoint is not validated, since the server drops it', () => {
  const schema = {
    openAPIV3Schema: { type: 'object', properties: { status: { type: 'object', required: ['phase'] } } },
  };
  const resource = { ...widget(undefined), status: {} };
  expect(validateCustomResource(widgetCrd({}, 'example.com', { schema }), resource)).toHaveLength(1);
  expect(
    validateCustomResource(widgetCrd({}, 'example.com', { schema, subresources: { status: {} } }), resource),
  ).toEqual([]);
});

test("a broken rule gives the CRD's message and the rule", () => {
  expect(faultsFor(withRule("self != 'a'", { message: 'a is reserved' }), 'a')).toMatchObject([
    {
      kind: 'rule',
      value: 'a',
      message: 'A rule of the CRD refuses it: a is reserved.',
      fix: "Make it satisfy `self != 'a'`.",
    },
  ]);
});

test.each([
  ['an unknown function', withRule("self == 'b' || isShiny(self)"), 'there is no isShiny()'],
  ['a syntax error', withRule('self =='), 'it ends too early'],
  ['a clause of format() that we lack', withRule("'%x'.format([self]) == ''"), 'format() with %x'],
])('a rule with %s is reported as skipped', (_title, schema, reason) => {
  expect(faultsFor(schema, '1d')).toMatchObject([{ kind: 'skipped', message: expect.stringContaining(reason) }]);
});

const SET = { type: 'array', 'x-kubernetes-list-type': 'set', items: { type: 'string' } };

test.each([
  ['standard CEL', withRule("self.lowerAscii() == 'b'"), 'a', false],
  [
    'an absent field',
    { ...withRule("self.a == ''"), type: 'object', properties: { a: { type: 'string' } } },
    {},
    false,
  ],
  ['a library of Kubernetes', withRule('isURL(self)'), 'a', true],
  ['a library in a branch that does not run', withRule("self == 'b' && isURL(self)"), 'a', true],
  ['an optional earlier self', withRule('oldSelf.hasValue()', { optionalOldSelf: true }), 'a', true],
  ['an error as it runs', withRule('int(self) > 0'), 'a', true],
  ['a duration in days', { ...withRule("self < duration('24h')"), format: 'duration' }, '1d', true],
  ['a join of sets', { ...withRule('size(self + self) == 2'), ...SET }, ['x'], true],
])('whether a rule that fails on %s needs a target to be an error', (_title, schema, value, needsTarget) => {
  expect(faultsFor(schema, value)).toMatchObject([{ kind: 'rule', needsTarget }]);
});

test('a rule on the earlier self runs when the earlier object is given, matching list items by key', () => {
  const crd = crdFor({
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
    items: { type: 'object', properties: { name: { type: 'string' }, disk: withRule('self == oldSelf') } },
  });
  const before = widget({ field: [{ name: 'a', disk: 'ssd' }] });
  const after = widget({
    field: [
      { name: 'b', disk: 'hdd' },
      { name: 'a', disk: 'hdd' },
    ],
  });
  expect(validateCustomResource(crd, after)).toEqual([]);
  expect(validateCustomResource(crd, after, before)).toMatchObject([
    { kind: 'rule', path: ['spec', 'field', 1, 'disk'] },
  ]);
});

test('CEL and RE2 are not loaded for a resource that needs neither', () => {
  jest.isolateModules(() => {
    const loaded: string[] = [];
    for (const name of ['../../../src/core/check/cel', 're2js']) jest.doMock(name, () => loaded.push(name));
    const crd = widgetCrd({
      type: 'object',
      properties: { unset: withRule('true'), name: { type: 'string', pattern: '^[a-z]+$' } },
    });
    const faults = require('../../../src/core/check/schema').validateCustomResource(crd, widget({ name: 'abc' }));
    for (const name of ['../../../src/core/check/cel', 're2js']) jest.dontMock(name);
    expect([faults, loaded]).toEqual([[], []]);
  });
});
