import { VENDORS } from '../../../../src/core/vendors';
import { copyName } from '../../../../src/core/vendors/namespace-scope/names';
import { watchOf } from '../../../constructs/vendors/namespace-scope/fixtures';
import { lines, NO_CHANGES, planOf } from '../../diff/fixtures';
import { boundRole, csv, grant, scope, subscription, workload } from './fixtures';

const plan = (before: any[], after: any[]) => planOf(before, after, { vendors: VENDORS });
const commands = (before: any[], after: any[]) => plan(before, after).notes.flatMap(({ command }) => command ?? []);
const members = (...names: string[]) => scope('one', { namespaceMembers: ['ops', ...names] });
const revokeAllIn = (member: string) =>
  `kubectl delete role,rolebinding -n ${member} -l namespace-scope-configmap=one-ops`;
const operator = [workload('a'), ...boundRole('a')];

test('a change of members restarts the operators of that scope, in each form, and no other', () => {
  const other = workload('d', { labels: { scope: 'two' }, container: { env: [watchOf('two')] } });
  const rest = [workload('a'), csv('b'), subscription('c'), scope('two'), other];
  expect(lines(plan([members('x', 'y'), ...rest], [members('x', 'w'), ...rest]).restarts)).toEqual([
    'Deployment ops/a: NamespaceScope ops/one gains w and loses y.',
    'Deployment ops/b: NamespaceScope ops/one gains w and loses y.',
    expect.stringMatching(/^Subscription ops\/c: NamespaceScope ops\/one gains w/),
  ]);
});

test('the order of members is no change', () => {
  expect(plan([members('x', 'y'), ...operator], [members('y', 'x'), ...operator])).toEqual(NO_CHANGES);
});

test('a reader that the operator will not restart gets a note', () => {
  const daemonSet = workload('a', {}, 'DaemonSet');
  expect(plan([members('x'), daemonSet], [members('x', 'y'), daemonSet])).toMatchObject({
    restarts: [],
    notes: [{ subject: 'DaemonSet ops/a', message: expect.stringContaining('keeps the old list') }],
  });
});

test('a removed member keeps its access if its grant goes with it, and not if the grant stays', () => {
  const before = [members('x', 'y'), ...operator, ...grant('y')];
  expect(commands(before, [members('x'), ...operator])).toEqual([revokeAllIn('y')]);
  expect(commands(before, [members('x'), ...operator, ...grant('y')])).toEqual([]);
  expect(commands(before, operator)).toEqual([revokeAllIn('y')]);
});

test('an operator that leaves a scope keeps its copies, which the command names', () => {
  const left = [members('x'), workload('a', { labels: {}, container: {} }), ...boundRole('a')];
  expect(commands([members('x'), ...operator], left)).toEqual([
    `kubectl delete role,rolebinding ${copyName('a', 'a', 'ops')} -n x --ignore-not-found`,
  ]);
});

test("where a leaver's Roles are not known, the command takes all of the scope's copies", () => {
  expect(commands([scope('one', { serviceAccountMembers: ['c'] })], [scope('one')])).toEqual([revokeAllIn('x')]);
});

test('a renamed ConfigMap stays behind, and so do the copies in a member that is removed with it', () => {
  const renamed = scope('one', { configmapName: 'next', namespaceMembers: ['ops', 'x'] });
  expect(commands([members('x', 'y'), ...operator], [renamed, ...operator])).toEqual([
    revokeAllIn('y'),
    'kubectl delete configmap one -n ops',
  ]);
});

test('a scope that goes with its operator must be deleted first', () => {
  const ibm = workload('ibm-namespace-scope-operator', { labels: {}, container: {} });
  expect(commands([members(), ibm], [])).toEqual(['kubectl delete namespacescope one -n ops']);
});

test('a name from the input stays one word in a command', () => {
  expect(commands([members("a'; b"), ...operator, ...grant("a'; b")], [members(), ...operator])).toEqual([
    revokeAllIn("'a'\\''; b'"),
  ]);
});
