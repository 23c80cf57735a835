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
  ['an unknown function', withRule('isURL(self)'), 'isURL() is not supported'],
  ['an unknown function behind a false operand', withRule("self == 'b' || isCIDR(self)"), 'isCIDR() is not supported'],
  ['optional syntax', withRule("self.?a.orValue('') == ''"), 'its syntax is not supported'],
  ['an optional earlier self', withRule('oldSelf.hasValue()', { optionalOldSelf: true }), 'optional values'],
  ['a duration in days', { ...withRule("self == duration('24h')"), format: 'duration' }, 'only the server reads'],
])('a rule with %s is reported as skipped', (_title, schema, reason) => {
  expect(faultsFor(schema, '1d')).toMatchObject([{ kind: 'skipped', message: expect.stringContaining(reason) }]);
});

test('a rule that fails after joining two sets is skipped, since the server takes their union', () => {
  const set = { type: 'array', 'x-kubernetes-list-type': 'set', items: { type: 'string' } };
  const schema = { ...withRule('size(self.a + self.b) == 1'), type: 'object', properties: { a: set, b: set } };
  expect(faultsFor(schema, { a: ['x'], b: ['x'] })).toMatchObject([{ kind: 'skipped' }]);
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
    for (const name of ['@bufbuild/cel', 're2js']) jest.doMock(name, () => loaded.push(name));
    const crd = widgetCrd({
      type: 'object',
      properties: { unset: withRule('true'), name: { type: 'string', pattern: '^[a-z]+$' } },
    });
    const faults = require('../../../src/core/check/schema').validateCustomResource(crd, widget({ name: 'abc' }));
    for (const name of ['@bufbuild/cel', 're2js']) jest.dontMock(name);
    expect([faults, loaded]).toEqual([[], []]);
  });
});
