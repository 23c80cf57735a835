/** Each verdict comes from a new copy of the module, since it works otherwise once it has loaded RE2. */
function judge(pattern, text) {
  let verdict;
  let loadsRe2 = false;
  jest.isolateModules(() => {
    jest.doMock('re2js', () => ((loadsRe2 = true), jest.requireActual('re2js')));
    verdict = require('../../../src/core/check/schema/pattern').matchesPattern(pattern, text);
    jest.dontMock('re2js');
  });
  return { verdict, loadsRe2 };
}

const DOMAIN = String.raw`^[a-z]+(\.[a-z]+)*$`;

test.each([
  [DOMAIN, 'a.name.that.is.longer.than.sixteen'],
  [String.raw`^[^\0]+$`, 'text'],
  [String.raw`^\x41$`, 'A'],
])('%s takes %s without RE2', (pattern, text) => {
  expect(judge(pattern, text)).toEqual({ verdict: true, loadsRe2: false });
});

test.each([
  [DOMAIN, 'a.name.that.is.longer.than.Sixteen', false],
  [String.raw`^\101$`, 'A', true],
  [String.raw`^\x{41}$`, 'A', true],
  ['^(a+)+$', `${'a'.repeat(200)}!`, false],
  ['^(a+)+$|!$', `${'a'.repeat(200)}!`, true],
])('RE2 judges %s on %s', (pattern, text, verdict) => {
  expect(judge(pattern, text)).toEqual({ verdict, loadsRe2: true });
});
