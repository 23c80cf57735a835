import { compileFault } from '../../../src/core/check/cel';
import { validateCrd } from '../../../src/core/check/crd';
import { validateCustomResource } from '../../../src/core/check/schema';
import { CEL_CASES, crdWithRule } from './cel-cases';
import { widget } from './schema-cases';

// test/cluster/check-crds.test.ts holds the same cases to the server.
const faultsOfDefault = (rule: string) => validateCustomResource(crdWithRule(rule, true), widget(undefined));

test.each(CEL_CASES.holds)('%s compiles and holds', (rule) => {
  expect([validateCrd(crdWithRule(rule, false), 34), faultsOfDefault(rule)]).toEqual([[], []]);
});

test.each(CEL_CASES.fails)('%s compiles and fails', (rule) => {
  expect(validateCrd(crdWithRule(rule, false), 34)).toEqual([]);
  expect(faultsOfDefault(rule)).toMatchObject([{ kind: 'rule' }]);
});

test.each(CEL_CASES.isRefused)('%s is refused in a CRD', (rule) => {
  expect(validateCrd(crdWithRule(rule, false), 34)).toMatchObject([{ value: rule }]);
});

test.each([
  ['self.name != ‘sour’', '‘ at character 14 is not part of CEL'],
  ["self.nmae == 'a'", 'no field "nmae" there, and the nearest is "name"'],
  ["self.name.startswith('a')", 'the nearest is startsWith()'],
  ["self.count == '3'", '== does not take int and string'],
  ['isIP(self.name)', 'isIP() needs Kubernetes 1.31'],
  ["self.many.all(item, item.contains('a'))", 'could cost over 100 times what the server allows'],
])('the fault of %s is named', (rule, reason) => {
  expect(validateCrd(crdWithRule(rule, false), 30)[0].message).toContain(reason);
});

test('an unknown function is no fault on a Kubernetes that is newer than we know', () => {
  expect(validateCrd(crdWithRule('isShiny(self.name)', false), 40)).toEqual([]);
});

test('a long chain of alternatives compiles, and endless nesting is refused', () => {
  const options = { variables: { a: 'bool' } };
  expect(compileFault(Array(20_000).fill('a').join(' || '), options)).toBeUndefined();
  expect(compileFault('('.repeat(20_000), options)?.reason).toBe('it nests too deeply');
});

test('outside a CRD, a dynamic result is refused, and one of a type that we do not model is not', () => {
  const options = { variables: { object: 'dyn', request: 'any' }, results: ['bool'] };
  expect(compileFault('object.spec.paused', options)?.reason).toBe('it must give bool, and gives dyn');
  expect(compileFault('request.dryRun', options)).toBeUndefined();
  expect(compileFault('cel.bind(a, request.b, a > 1)', { ...options, isForDevices: true })).toBeUndefined();
});
