import { crd, crdVersion, object, planOf } from '../core/diff/fixtures';
import { TestCluster } from '../support/cluster';
import { eventually, urlOf } from '../support/delivery';
import { upgradeOnServer } from '../support/upgrades';

jest.setTimeout(120_000);
const cluster = TestCluster.forSuite();

const [text, integer] = [{ type: 'string' }, { type: 'integer' }];
const small = { ...integer, maximum: 3 };
const map = (properties: object, rest: object = {}) => ({ type: 'object', properties, ...rest });
const list = (size: object, rest: object = {}) => ({
  type: 'array',
  items: map({ name: text, size }, { required: ['name'] }),
  ...rest,
});
const keyed = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };
const ruled = (schema: object, rule: string) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const [one, two] = [
  { name: 'a', size: 5 },
  { name: 'b', size: 1 },
];
const pair = { a: integer, b: integer };

const apply = (wanted: any) =>
  cluster.request('PATCH', `${urlOf(wanted)}?fieldManager=test&force=true`, wanted, {
    'content-type': 'application/apply-patch+yaml',
  });

let count = 0;

/** Each row: the schema of a field before and after, its value before and after, and whether the update is refused. */
test.each([
  ['an unchanged value above a new maximum', integer, small, 5, 5, false],
  ['a changed value above it', integer, small, 5, 4, true],
  ['an unchanged value against a new rule', integer, ruled(integer, 'self < 3'), 5, 5, false],
  ['an unchanged value against a rule on oldSelf', integer, ruled(integer, 'self > oldSelf'), 5, 5, true],
  [
    'an unchanged map that lacks a required field',
    map(pair),
    map(pair, { required: ['b'] }),
    { a: 1 },
    { a: 1 },
    false,
  ],
  ['a changed map that lacks it', map(pair), map(pair, { required: ['b'] }), { a: 1 }, { a: 2 }, true],
  ['an unchanged plain list', list(integer), list(small), [one], [one], false],
  ['an unchanged item of a changed plain list', list(integer), list(small), [one], [one, two], true],
  ['an unchanged item of a list with keys', list(integer, keyed), list(small, keyed), [one], [two, one], false],
  ['an unchanged value of a type that is gone', integer, text, 5, 5, true],
  ['a value that moves to the new type', integer, text, 5, '5', true],
  ['an unchanged field that is gone', map(pair), map({ a: integer }), { b: 1 }, { b: 1 }, true],
  ['a field that leaves the resource and the CRD', map(pair), map({ a: integer }), { b: 1 }, { a: 1 }, false],
])('diff and the server agree on %s', async (_, oldSchema, newSchema, oldValue, newValue, isRefused) => {
  const group = `g${count++}.example.com`;
  const side = (field: object, value: unknown, run: number) => [
    {
      ...crd([crdVersion('v1', { properties: { field, [`run${run}`]: integer } })], { group }),
      metadata: { name: `kilns.${group}` },
    },
    object(`${group}/v1 Kiln`, 'k', {
      metadata: { name: 'k', namespace: 'default' },
      spec: { field: value, [`run${run}`]: 1 },
    }),
  ];
  const [before, after] = [side(oldSchema, oldValue, 1), side(newSchema, newValue, 2)];
  await apply(before[0]);
  await eventually(async () => (await apply(before[1])).status === 201);
  expect((await apply(after[0])).status).toBe(200);
  // Only the new schema has this field.
  const probe = { ...after[1], metadata: { name: 'probe', namespace: 'default' }, spec: { run2: 1 } };
  await eventually(async () => (await apply(probe)).status === 201);

  const breaks = planOf(before, after).breaking.filter(({ subject }) => subject.startsWith('Kiln '));
  expect({ server: (await apply(after[1])).status !== 200, diff: breaks.length > 0 }).toEqual({
    server: isRefused,
    diff: isRefused,
  });
});

test('a field that the new storage version lacks is lost at the next write, though its old version still has it', async () => {
  const side = (storage: string) =>
    crd([
      crdVersion('v1beta1', { properties: pair }, { storage: storage === 'v1beta1' }),
      crdVersion('v1', { properties: { a: integer } }, { storage: storage === 'v1' }),
    ]);
  const [before, after] = [side('v1beta1'), side('v1')];
  expect(planOf([before], [after]).breaking).toMatchObject([{ id: 'crd-field-removed' }]);
  expect(await upgradeOnServer(cluster, [before], [after])).toEqual({ dropped: ['Kiln v1 spec.b'] });

  const kiln = (a: number) =>
    object('example.com/v1beta1 Kiln', 'k', { metadata: { name: 'k', namespace: 'default' }, spec: { a, b: 1 } });
  await cluster.apply([before]);
  await eventually(async () => (await apply(kiln(0))).body.spec?.b === 1);
  await cluster.apply([after]);
  let writes = 0;
  await eventually(
    async () =>
      (await apply(kiln(++writes))).status === 200 && !(await cluster.request('GET', urlOf(kiln(0)))).body.spec.b,
  );
});
