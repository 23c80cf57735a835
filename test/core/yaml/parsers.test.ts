import * as fc from 'fast-check';
import { formatQuantity, parseQuantity } from '../../../src/core/kube/quantity';
import { formatTaint, parseTaint, tolerates, tolerationFor } from '../../../src/core/kube/taints';
import { InputError } from '../../../src/core/util/errors';
import { deepEqual } from '../../../src/core/util/json';
import { parseDocuments } from '../../../src/core/yaml/parse';
import { toYaml } from '../../../src/core/yaml/write';

const SEEDED = { seed: 1, numRuns: 5000 };
const textOf = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((chosen) => chosen.join(''));

test.each([
  ['1000m', '1'],
  ['1024Mi', '1Gi'],
  [0.5, '500m'],
  ['1.5Gi', '1536Mi'],
  ['0.5Ki', '512'],
  ['12e6', '12e6'],
  ['-2000', '-2k'],
  ['0Gi', '0'],
])('the quantity %p is stored as %p', (written, stored) => {
  expect(formatQuantity(parseQuantity(written)!)).toBe(stored);
});

test.each(['', '1GB', '1gi', 'Mi', '1 Gi', '1K', '1.2.3', '1e', true, null])('%p is no quantity', (value) => {
  expect(parseQuantity(value)).toBeUndefined();
});

test('any text is either no quantity, or one whose canonical form has the same amount', () => {
  fc.assert(
    fc.property(textOf(...'0012459.+-eEmkKMi ', 'Gi', '000'), (text) => {
      const quantity = parseQuantity(text);
      return !quantity || parseQuantity(formatQuantity(quantity))?.nanos === quantity.nanos;
    }),
    SEEDED,
  );
});

test('any text is either no taint, or one that prints back and that its toleration tolerates', () => {
  const effect = fc.constantFrom(':NoSchedule', ':NoExecute', ':noschedule', '');
  fc.assert(
    fc.property(textOf(...'aab1=:/.-_ \n', 'example.com/'), effect, (start, end) => {
      const taint = parseTaint(start + end);
      return !taint || (deepEqual(parseTaint(formatTaint(taint)), taint) && tolerates(tolerationFor(taint), taint));
    }),
    SEEDED,
  );
});

test('any text either parses as YAML, or is refused with a line', () => {
  fc.assert(
    fc.property(
      textOf(...'[]{}"\',:-?&*!|>#%\t\n\n ', 'a: ', '- ', '---\n', '<<: ', '&a ', '*a', '1', '...'),
      (text) => {
        try {
          return Array.isArray(parseDocuments(text, 'f'));
        } catch (error: any) {
          return error instanceof InputError && /^f:\d+: /.test(error.message);
        }
      },
    ),
    SEEDED,
  );
});

test('any JSON value reads back from the YAML that we write', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) =>
      deepEqual(parseDocuments(toYaml({ value }), 'f')[0].object, { value }),
    ),
    { ...SEEDED, numRuns: 2000 },
  );
});
