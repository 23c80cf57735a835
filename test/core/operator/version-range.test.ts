import * as fc from 'fast-check';
import * as semver from 'semver';
import { compareVersions, isVersion, parseRange } from '../../../src/core/operator/version-range';

// The expected values follow range.go and semver.go of blang/semver v4.
test.each([
  ['>=1.0.0 <3.0.0', ['1.0.0', '2.5.0-rc.1', '3.0.0-rc.1'], ['0.9.0', '1.0.0-rc.1', '3.0.0']],
  ['>= 1.0.0  <  2.0.0 ', ['1.5.0'], ['2.0.0']],
  ['<1.0.0 || >=2.0.0 !2.1.0', ['0.1.0', '2.0.0'], ['1.0.0', '2.1.0']],
  ['1.2.3', ['1.2.3', '1.2.3+build'], ['1.2.4']],
  ['==1.2.3', ['1.2.3'], ['1.2.3-1']],
  ['!=1.2.3', ['1.2.4'], ['1.2.3']],
  ['1.2.x', ['1.2.0', '1.2.9'], ['1.3.0', '1.1.9']],
  ['1.x', ['1.9.0'], ['2.0.0']],
  ['>1.2.x', ['1.3.0'], ['1.2.9']],
  ['<=1.x', ['1.9.9'], ['2.0.0']],
  ['>=1.0.x <3.0.0', ['1.0.0'], ['3.0.0']],
  ['>=1.0.0-next', ['1.0.0'], ['1.0.0-alpha']],
  // blang's own surprises.
  ['1.x.x', ['1.0.5'], ['1.1.0']],
  ['!=1.x', [], ['0.1.0', '1.1.0', '2.1.0']],
  ['^1.x', ['1.0.0'], ['1.1.0']],
  ['1.0.0 - 2.0.0', [], ['1.0.0', '1.5.0']],
  ['* >=1.0.0', ['1.0.0'], ['0.1.0']],
])('the range "%s" holds %j and not %j', (text, inside, outside) => {
  expect([...inside, ...outside, 'v1'].filter(parseRange(text)!)).toEqual(inside);
});

test.each([
  ...['', ' ', '*', 'x', '^1.0.0', '~1.0.0', '>=1.0 <3', '>=v1.0.0', '>=1.0.0, <2.0.0', '>=1.0.0<2.0.0', '=>1.0.0'],
  ...['|| 1.0.0', '1.0.0 ||', '1.0.0||2.0.0', '1.0.0 || || 2.0.0', '>=01.0.0', '1.X', '>1.0.0-next', '>=1.0.0\t<2.0.0'],
  7,
  undefined,
])('%j is not a range', (text) => {
  expect(parseRange(text)).toBeUndefined();
});

test('a version is strict semver whose numbers fit 64 bits', () => {
  const good = ['0.0.0', '1.2.3-rc.1+007', '1.2.3--', '18446744073709551615.0.0'];
  const bad = [
    'v1.2.3',
    '1.2',
    '1.2.3.4',
    '1.02.3',
    '1.2.3-01',
    '1.2.3-a..b',
    '1.2.3+',
    '1.2.3\n',
    '18446744073709551616.0.0',
  ];
  expect([...good, ...bad, 1.2].filter(isVersion)).toEqual(good);
});

const number = fc.nat(12);
const preRelease = fc.array(fc.oneof(number.map(String), fc.constantFrom('alpha', 'rc', 'A', '1a', '-')), {
  maxLength: 3,
});
const version = fc
  .tuple(fc.nat(2), fc.nat(1), number, preRelease)
  .map(([major, minor, patch, tags]) => `${major}.${minor}.${patch}${tags.length ? `-${tags.join('.')}` : ''}`);

test('versions order as in npm, with which blang shares the specification', () => {
  fc.assert(
    fc.property(version, version, (left, right) => compareVersions(left, right) === semver.compare(left, right)),
    { seed: 4, numRuns: 2000 },
  );
});

test('a range holds a version when all the comparisons of one alternative do', () => {
  const comparison = fc.tuple(fc.constantFrom<semver.Operator>('<', '<=', '>', '>=', '=', '==', '!='), version);
  const alternatives = fc.array(fc.array(comparison, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(alternatives, fc.constantFrom('', ' '), version, (range, gap, candidate) => {
      const text = range.map((all) => all.map((pair) => pair.join(gap)).join(' ')).join(' || ');
      const expected = range.some((all) => all.every(([operator, bound]) => semver.cmp(candidate, operator, bound)));
      return parseRange(text)!(candidate) === expected;
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test('any text is refused or gives a range that answers', () => {
  const pieces = fc.constantFrom(...'<>=!|x.-+ 019v^~*é'.split(''), '||', '1.0.0', '.x', '99999999999999999999');
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
      expect([true, false, undefined]).toContain(parseRange(parts.join(''))?.('1.0.0'));
    }),
    { seed: 4, numRuns: 5000 },
  );
});
