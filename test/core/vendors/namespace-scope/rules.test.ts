import * as fc from 'fast-check';
import { namespaceScope } from '../../../../src/core/vendors/namespace-scope';
import { markerCsv } from '../../../../src/core/vendors/namespace-scope/injector';
import { smallestGrant, WORKLOAD_WATCH_RULES } from '../../../../src/core/vendors/namespace-scope/projection';
import { watchOf, widgetRule } from '../../../constructs/vendors/namespace-scope/fixtures';
import { findingsIn } from '../../../support/check';
import { binding, boundRole, csv, grant, object, scope, subscription, workload } from './fixtures';

const IBM = 'ibm-namespace-scope-operator';
const one = scope('one');
const steered = [one, workload('a')];
const ibmOperator = workload(IBM, { labels: {}, container: {} });
const injector = scope('one', { csvInjector: { enable: true } });
const moved = (each: any, namespace: string) => ({ ...each, metadata: { ...each.metadata, namespace } });
const labelled = (each: any, labels: object) => ({ ...each, metadata: { ...each.metadata, labels } });
const group = (...targetNamespaces: string[]) =>
  object('operators.coreos.com/v1 OperatorGroup', 'g', { spec: { targetNamespaces } });
const reading = (reference: object) => ({
  container: {
    env: [
      { name: 'WATCH_NAMESPACE', valueFrom: { configMapKeyRef: { name: 'one', key: 'namespaces', ...reference } } },
    ],
  },
});
const literal = { container: { env: [{ name: 'WATCH_NAMESPACE', value: 'ops' }] } };
const fromCatalog = { labels: { 'operators.coreos.com/a.ops': '' } };
const use = { apiGroups: ['policy'], resources: ['podsecuritypolicies'], verbs: ['use'] };
const configMap = (fields: object) => object('v1 ConfigMap', 'one', fields);
const adopted = { 'managedby-namespace-scope': 'true' };
const copying = smallestGrant([]);

type Rejection = [severity: string, text: RegExp, objects: any[]];

/** For each rule, objects that it accepts, and then those that it does not. */
const CASES: Record<string, [any[], ...Rejection[]]> = {
  'outside-home': [
    [one, ibmOperator],
    ['error', /handles only the scopes in its own/, [moved(one, 'far'), ibmOperator]],
  ],
  'operator-elsewhere': [steered, ['warning', /keeps only in ops/, [one, moved(workload('a'), 'far')]]],
  'operator-group': [
    [one, subscription('a'), group('ops')],
    ['error', /watch all namespaces/, [one, subscription('a'), group()]],
    ['error', /watch ops, x/, [one, csv('a'), group('ops', 'x')]],
  ],
  'member-name': [
    [one],
    ['error', /namespaceMembers\/1 is "x,y"/, [scope('one', { namespaceMembers: ['ops', 'x,y'] })]],
  ],
  'home-missing': [
    [one],
    ['error', /every namespace/, [scope('one', { namespaceMembers: [] })]],
    ['warning', /Add ops/, [scope('one', { namespaceMembers: ['x'] })]],
  ],
  'implicit-default': [
    [one],
    ['warning', /turns the injector on/, [scope('one', { csvInjector: {} })]],
    ['warning', /conflicts/, [scope('one', { csvInjector: undefined })]],
    ['warning', /every pod/, [scope('one', { restartLabels: undefined })]],
  ],
  'ignored-field': [
    [one],
    ['error', /managed-operators/, [scope('one', { csvInjector: { enable: true, 'managed-operators': 'a' } })]],
    ['error', /Move it under spec/, [{ ...one, csvInjector: {} }]],
    ['warning', /nearest field is configmapName/, [scope('one', { configMapName: 'a' })]],
    ['warning', /manualManagement/, [scope('one', { manualManagement: true })]],
  ],
  'no-clean-up': [[one], ['warning', /leaves its access/, [labelled(one, { 'cpfs.helm/install': 'true' })]]],
  'configmap-name': [[scope('a'.repeat(63))], ['error', /shorter name/, [scope('a'.repeat(62))]]],
  'shared-configmap': [
    [one, scope('two'), moved(one, 'far')],
    ['error', /NamespaceScope ops\/one.*only one scope's pods/, [one, scope('two', { configmapName: 'one' })]],
    ['warning', /members of both/, [one, scope('two', one.spec)]],
  ],
  'configmap-written': [
    [one, moved(configMap({}), 'far')],
    ['error', /never updated/, [one, configMap({ data: { namespaces: 'x' } })]],
    ['error', /crashes/, [one, labelled(configMap({}), adopted)]],
    ['error', /hides a change/, [one, labelled(configMap({ data: { namespaces: 'x' } }), adopted)]],
  ],
  'label-overlap': [
    [...steered, scope('two')],
    ['error', /ops\/two.*Deployment ops\/a/, [...steered, scope('two', { restartLabels: { app: 'a' } })]],
    ['error', /ops\/one.*its pods/, [one, scope('two', { restartLabels: { scope: 'one', more: 'm' } })]],
  ],
  'shared-account': [
    [...steered, scope('two', { serviceAccountMembers: ['b'] })],
    [
      'error',
      /ServiceAccount a also serves NamespaceScope ops\/one/,
      [...steered, scope('two', { serviceAccountMembers: ['a'] })],
    ],
  ],
  'not-steered': [steered, ['warning', /do not read the list/, [one, workload('a', literal)]]],
  'not-restarted': [
    [...steered, csv('b')],
    ['warning', /lack the restart labels/, [one, workload('a', { labels: {} })]],
    ['warning', /envFrom/, [one, workload('a', { container: { envFrom: [{ configMapRef: { name: 'one' } }] } })]],
    ['warning', /never restarts a DaemonSet/, [one, workload('a', {}, 'DaemonSet')]],
  ],
  'watch-variable': [
    [...steered, subscription('b')],
    ['warning', /is optional/, [one, workload('a', reading({ optional: true }))]],
    ['warning', /key members/, [one, workload('a', reading({ key: 'members' }))]],
    ['warning', /set twice/, [one, workload('a', { container: { env: [watchOf('one'), ...literal.container.env] } })]],
  ],
  'cluster-role': [
    [...steered, binding('other', { kind: 'ClusterRole', name: 'view' })],
    ['error', /binds a to a ClusterRole.*ops\/one/, [...steered, binding('a', { kind: 'ClusterRole', name: 'view' })]],
  ],
  'subject-namespace': [
    [...steered, ...boundRole('a')],
    ['warning', /Add namespace: ops/, [...steered, binding('a', { kind: 'Role', name: 'a' }, {})]],
  ],
  'unusual-verbs': [
    [...steered, ...boundRole('a', [{ ...use, verbs: ['*'] }])],
    ['error', /whole pass fails/, [...steered, ...boundRole('a', [use])]],
    ['warning', /drops use/, [...steered, ...boundRole('a', [use, widgetRule('a')])]],
  ],
  wildcard: [
    [...steered, ...boundRole('a')],
    ['warning', /widens a wildcard/, [...steered, ...boundRole('a', [{ ...widgetRule('a'), apiGroups: ['*'] }])]],
  ],
  grant: [
    [...steered, ...boundRole('a'), ...grant('x', [...copying, widgetRule('a')])],
    ['warning', /x has no Role nss-managed-role-from-ops/, steered],
    [
      'error',
      /lacks get, list, watch on widgets.a.example.com/,
      [...steered, ...boundRole('a'), ...grant('x', copying)],
    ],
    ['error', /bound to ops\/ibm/, [...steered, grant('x')[0]]],
    [
      'error',
      /secrets named a-service-cert/,
      [one, csv('a', {}, {}, { webhookdefinitions: [{ deploymentName: 'a' }] }), ...grant('x', copying)],
    ],
  ],
  'workload-watch': [
    [...steered, ibmOperator, ...boundRole(IBM, WORKLOAD_WATCH_RULES)],
    ['error', /hangs when it first restarts Deployment ops\/a/, [...steered, ibmOperator]],
  ],
  'two-injectors': [
    [injector, scope('two')],
    ['error', /ops\/one.*injector on too/, [injector, scope('two', { csvInjector: {} })]],
  ],
  'injected-csv': [
    [injector, markerCsv('ops', ['a']), csv('a', {}, fromCatalog), csv('b', literal)],
    ['error', /crashes/, [injector, markerCsv('ops', ['a']), csv('a', literal, fromCatalog)]],
    ['warning', /conflicts/, [injector, markerCsv('ops', ['a']), csv('a', { container: {} }, fromCatalog)]],
  ],
  'injector-list': [
    [injector, markerCsv('ops', ['a']), subscription('a')],
    ['warning', /keeps the space/, [injector, markerCsv('ops', ['a', 'b '])]],
    ['warning', /no Subscription installs/, [injector, markerCsv('ops', ['a']), csv('a')]],
    [
      'warning',
      /follows NamespaceScope ops\/two/,
      [injector, scope('two'), markerCsv('ops', ['a']), subscription('a', 'two')],
    ],
  ],
};

test('every rule has cases', () => {
  expect(Object.keys(CASES).map((id) => `namespace-scope-${id}`)).toEqual(namespaceScope.rules!.map(({ id }) => id));
});

describe.each(Object.entries(CASES))('namespace-scope-%s', (id, [accepted, ...rejected]) => {
  const found = (objects: any[]) => findingsIn(objects).filter(({ ruleId }) => ruleId === `namespace-scope-${id}`);

  test('accepts what works', () => {
    expect(found(accepted)).toEqual([]);
  });

  test.each(rejected)('gives one %s that says %s', (severity, text, objects) => {
    expect(found(objects)).toMatchObject([{ severity, text: expect.stringMatching(text) }]);
  });
});

test('no rule fails on a malformed field', () => {
  const objects = Object.values(CASES).flatMap(([accepted, ...rejected]) => [
    accepted,
    ...rejected.map((each) => each[2]),
  ]);
  const places = (value: any): [any, string][] =>
    Object.keys(typeof value === 'object' && value ? value : {}).flatMap((key): [any, string][] => [
      [value, key],
      ...places(value[key]),
    ]);
  fc.assert(
    fc.property(
      fc.constantFrom(...objects),
      fc.nat(),
      fc.constantFrom<unknown>(null, 1, 'a', [], [null], {}),
      (original, pick, junk) => {
        const copy = JSON.parse(JSON.stringify(original));
        const below = copy.flatMap(({ apiVersion, kind, metadata, ...rest }: any, index: number) => [
          ...Object.keys(rest).map((key) => [copy[index], key]),
          ...Object.values(rest).flatMap(places),
        ]);
        const [holder, key] = below[pick % below.length];
        holder[key] = junk;
        expect(findingsIn(copy)).toBeInstanceOf(Array);
      },
    ),
    { seed: 5, numRuns: 2000 },
  );
});
