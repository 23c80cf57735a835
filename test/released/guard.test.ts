import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { tempFolder } from '../support/files';
import { requireCommit } from './build';
import { differences, reconcile } from './differences';

const map = (name: string, value = '"on"') => `kind: ConfigMap\nmetadata: {name: ${name}}\ndata: {a: ${value}}\n`;
const file = (...objects: string[]) => ({ 'a.yaml': objects.join('---\n') });
const AT = 'a.yaml > ConfigMap x > data > a';

describe('comparing what two versions wrote', () => {
  test('the layout of YAML is no difference', () => {
    const reworded = "# A comment.\ndata:\n  a: 'on'\nmetadata:\n  name: x\nkind: ConfigMap\n";
    expect(differences(file(map('x')), file(reworded))).toEqual([]);
  });

  test.each([
    ['a value', file(map('x')), file(map('x', 'b')), AT],
    ['a value as Kubernetes reads it', file(map('x')), file(map('x', 'on')), AT],
    ['an empty list for an empty map', file(map('x', '{}')), file(map('x', '[]')), AT],
    ['a lost object', file(map('x'), map('y')), file(map('y')), 'a.yaml > ConfigMap x'],
    ['a repeated object', file(map('x')), file(map('x'), map('x')), 'a.yaml > ConfigMap x again'],
    ['the order of objects', file(map('x'), map('y')), file(map('y'), map('x')), 'a.yaml > order'],
    ['a lost file', file(map('x')), {}, 'a.yaml'],
    ['a new file', {}, file(map('x')), 'a.yaml'],
    ['other text', { Dockerfile: 'FROM a' }, { Dockerfile: 'FROM b' }, 'Dockerfile'],
  ])('%s is a difference', (_, was, now, at) => {
    expect(differences(was, now).map((difference) => difference.at)).toEqual([at]);
  });
});

describe('a correction', () => {
  const found = differences(file(map('x', '[1]')), file(map('x', '{b: 2}')));
  const entry = { releases: ['abc'], example: 'e', at: AT, was: [1], now: { b: 2 }, reason: 'A list is refused.' };

  test('accounts for its own difference, and for no other', () => {
    const other = { at: 'Dockerfile', now: 'FROM a' };
    expect(reconcile([...found, other], [entry])).toEqual({ unexplained: [other], stale: [] });
  });

  test('is stale once nothing differs', () => {
    expect(reconcile([], [entry])).toEqual({ unexplained: [], stale: [entry] });
  });

  test.each([{ at: 'a.yaml' }, { was: [2] }, { now: undefined }, { reason: ' ' }])('with %p is stale', (change) => {
    const wrong = { ...entry, ...change };
    expect(reconcile(found, [wrong])).toEqual({ unexplained: found, stale: [wrong] });
  });
});

test('a shallow clone is told how to get the release', () => {
  const [whole, shallow] = [tempFolder(), tempFolder()];
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((s) => ['-c', s]);
  const git = (...argv: string[]) => execFileSync('git', [...settings, ...argv], { cwd: whole, stdio: 'pipe' });
  git('init');
  for (const message of ['release', 'later']) git('commit', '--allow-empty', '-m', message);
  git('clone', '--depth=1', pathToFileURL(whole).href, shallow);
  const commit = git('rev-parse', 'HEAD~').toString().trim();
  expect(() => requireCommit(commit, whole)).not.toThrow();
  expect(() => requireCommit(commit, shallow)).toThrow('git fetch --unshallow');
});
