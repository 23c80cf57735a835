import { SecretValues } from '../../../src/cli/apply/secret-values';
import { object } from '../../support/delivery';

function hidden(fields: object, text: string) {
  const values = new SecretValues();
  values.collect([object('a.test/v1', 'Bundle', 'b', { spec: { items: [object('v1', 'Secret', 'login', fields)] } })]);
  return values.hide(text);
}

test.each([
  ['decoded', { data: { p: 'aHVudGVyMg==' } }, 'weak: hunter2!', 'weak: (hidden)!'],
  ['encoded', { stringData: { p: 'hunter2' } }, 'got "aHVudGVyMg=="', 'got "(hidden)"'],
  ['quoted by Go', { stringData: { p: 'a"b<c' } }, 'got "a\\"b\\u003cc"', 'got "(hidden)"'],
  ['one line of it', { stringData: { p: 'user=me\npass=hunter2' } }, 'bad line pass=hunter2', 'bad line (hidden)'],
  ['short', { stringData: { p: 'in' } }, 'login is invalid: "in"', 'login is invalid: "(hidden)"'],
  ['in a dump', { stringData: { p: 1e22 } }, '.p: got &value.valueUnstructured{Value:1e+22}', '.p: got (hidden)'],
])("an embedded Secret's value is hidden: %s", (_, fields, text, shown) => {
  expect(hidden(fields, text)).toBe(shown);
});
