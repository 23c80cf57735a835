import { NO_TARGET } from '../../../src/core/check/target';
import { deepCopy } from '../../../src/core/util/json';
import { findingsIn } from '../../support/check';
import { APPLY_CASES, APPLY_CRD } from './apply-cases';
import { found } from './objects';
import { widget, widgetCrd } from './schema-cases';

// test/cluster/check-crds.test.ts compares many more verdicts with the server's.
const targeted = { targetOf: () => ({ ...NO_TARGET, kubernetes: { text: '1.34', minor: 34 } }) };
const SPEC = '/spec/versions/0/schema/openAPIV3Schema/properties/spec';
const OBJECT = { type: 'object' };
const changed = (change: (crd: any) => void) => {
  const crd = widgetCrd(OBJECT);
  change(crd);
  return crd;
};

test.each<[string, any, string]>([
  ['/metadata/name', changed((crd) => (crd.metadata.name = 'widget')), 'Write "widgets.example.com"'],
  ['/spec/versions', changed((crd) => (crd.spec.versions[0].storage = false)), 'exactly one'],
  [
    '/spec/conversion/webhook',
    changed((crd) => (crd.spec.conversion = { strategy: 'None', webhook: { clientConfig: {} } })),
    'Webhook',
  ],
  [
    '/spec/versions/0/additionalPrinterColumns/0/type',
    widgetCrd(OBJECT, 'example.com', { additionalPrinterColumns: [{ name: 'A', type: 'int', jsonPath: '.a' }] }),
    'integer',
  ],
  [`${SPEC}/properties/a/type`, widgetCrd({ ...OBJECT, properties: { a: {} } }), 'needs a type'],
  [`${SPEC}/pattern`, widgetCrd({ type: 'string', pattern: '^(?!a)' }), 'lookaround'],
  [`${SPEC}/oneOf/0/type`, widgetCrd({ ...OBJECT, oneOf: [OBJECT] }), 'Move it out'],
  [`${SPEC}/default`, widgetCrd({ type: 'integer', minimum: 1, default: 0 }), 'Use 1 or more'],
  [`${SPEC}/default/a`, widgetCrd({ ...OBJECT, default: { a: 1 } }), 'no such field'],
])('a fault at %s warns, and is an error under a target', (path, crd, text) => {
  expect(found('invalid-crd', [crd])).toMatchObject([
    { path, severity: 'warning', text: expect.stringContaining(text) },
  ]);
  expect(found('invalid-crd', [crd], targeted)).toMatchObject([{ severity: 'error' }]);
});

test('no value in any place of a CRD makes a rule throw', () => {
  const whole: any = deepCopy(APPLY_CRD);
  const validations = [
    { rule: 'self.text == oldSelf.text', message: 'a', messageExpression: "'a'", fieldPath: '.text' },
  ];
  Object.assign(whole.spec.versions[0].schema.openAPIV3Schema.properties.spec, {
    'x-kubernetes-validations': validations,
    default: { text: 'a' },
    anyOf: [{}],
  });
  whole.spec.conversion = {
    strategy: 'Webhook',
    webhook: { clientConfig: { service: { name: 'a', path: '/' } }, conversionReviewVersions: ['v1'] },
  };
  const damage = (holder: any) => {
    for (const [key, value] of Object.entries(holder)) {
      for (const odd of [null, 1, 'a', [null], { a: 1 }]) {
        holder[key] = odd;
        expect(() => findingsIn([whole, widget({ text: 'a', keyed: [{ name: 'a' }] })], targeted)).not.toThrow();
      }
      holder[key] = value;
      if (typeof value === 'object' && key !== 'status') damage(value);
    }
  };
  damage(whole.spec);
});

test('a CRD loads neither CEL nor RE2 unless it needs them', () => {
  jest.isolateModules(() => {
    const loaded: string[] = [];
    const heavy = ['../../../src/core/check/cel', 're2js'];
    for (const name of heavy) jest.doMock(name, () => loaded.push(name));
    const crd = widgetCrd({ type: 'string', default: 'a', pattern: '^[a-z]([-a-z0-9]{0,61}\\.)*$' });
    const faults = require('../../../src/core/check/crd').validateCrd(crd);
    for (const name of heavy) jest.dontMock(name);
    expect([faults, loaded]).toEqual([[], []]);
  });
});

test('what only a server-side apply refuses is one warning, and an error under a target', () => {
  const severities = (resource: any) =>
    [{}, targeted]
      .flatMap((known) => found('server-side-apply', [APPLY_CRD, resource], known))
      .map(({ severity }) => severity);
  expect(APPLY_CASES.taken.flatMap(severities)).toEqual([]);
  expect(APPLY_CASES.refused.map(severities)).toEqual(APPLY_CASES.refused.map(() => ['warning', 'error']));
});

test('what a create refuses too is not reported again for an apply', () => {
  const resource = widget({ text: 1, set: ['a', 'a'], keyed: [{ value: 'a' }] });
  expect(found('schema-violation', [APPLY_CRD, resource])).toHaveLength(3);
  expect(found('server-side-apply', [APPLY_CRD, resource])).toEqual([]);
});
