import { ApiObject } from 'cdk8s';
import { NodeTarget } from '../../../../src/constructs/app/node-target';
import { InstallMethod, InstallMode, Watch, WebhookType } from '../../../../src/constructs/operator';
import { NamespaceScope, NamespaceScopeOperator } from '../../../../src/constructs/vendors/namespace-scope';
import { podTemplatesOf } from '../../../../src/core/kube/pods';
import { readObjects } from '../../../../src/core/yaml/read';
import { synthExample } from '../../../support/examples';
import { captureWarnings, newChart, only } from '../../../support/synth';
import { grantIn, scopeChart, watchOf, widgetRule } from './fixtures';

const warnings = captureWarnings();
const INSTALLS = [InstallMethod.MANIFESTS, InstallMethod.CSV];
const COPYING = {
  apiGroups: ['rbac.authorization.k8s.io'],
  resources: ['rolebindings', 'roles'],
  verbs: ['create', 'deletecollection', 'get', 'list', 'update'],
};
const podOf = (objects: any[], name: string) =>
  objects.flatMap(podTemplatesOf).find((pod) => pod.name === name)!.template;
const rulesIn = (objects: any[], member: string) => only(grantIn(objects, member), 'Role').rules;

test('the example steers three operators by two scopes, and leaves the fourth alone', async () => {
  const { dist, stderr } = await synthExample('namespace-scope');
  const objects = readObjects(dist).map(({ object }) => object);
  const steering = (name: string) => [
    podOf(objects, name).metadata.labels.operator,
    podOf(objects, name).spec.containers[0].env.find((each: any) => each.name === 'WATCH_NAMESPACE'),
  ];
  expect(['operator1', 'operator2', 'operator3', 'operator4'].map(steering)).toEqual([
    ['cp4d', watchOf('cp4d-scope')],
    ['cp4d', watchOf('cp4d-scope')],
    ['cp4d1', watchOf('cp4d-scope1')],
    [undefined, { name: 'WATCH_NAMESPACE', value: 'cp4d-operators' }],
  ]);
  expect(stderr).toBe('');
}, 60_000);

describe.each(INSTALLS)('installed as %s', (install) => {
  test("IBM's operator takes an image and nodes, and may watch workloads", () => {
    const objects = scopeChart('ops', {
      install,
      image: 'corp.example/nss:1',
      nodes: new NodeTarget({ labels: { pool: 'a' } }),
    }).synth();
    expect(podOf(objects, 'ibm-namespace-scope-operator').spec).toMatchObject({
      nodeSelector: { pool: 'a' },
      containers: [{ image: 'corp.example/nss:1' }],
    });
    expect(only(objects, 'Role', 'nss-workload-watch').rules[0]).toMatchObject({ verbs: ['list', 'watch'] });
    expect(warnings).toEqual([]);
  });

  test('a scope takes its names from its id, adds its own namespace and writes the injector as off', () => {
    const { scope, operator, synth } = scopeChart('ops', { install });
    scope('team', { namespaceMembers: ['x'], managedOperators: [operator('a', { install })] });
    const objects = synth();
    expect(only(objects, 'NamespaceScope', 'team').spec).toEqual({
      namespaceMembers: ['ops', 'x'],
      configmapName: 'team',
      restartLabels: { 'namespace-scope': 'team' },
      serviceAccountMembers: ['a'],
      csvInjector: { enable: false },
    });
    expect(podOf(objects, 'a').metadata.labels['namespace-scope']).toBe('team');
    expect(objects.filter(({ kind }) => kind === 'ConfigMap')).toEqual([]);
    expect(warnings).toEqual([]);
  });

  test('a literal WATCH_NAMESPACE is replaced, never doubled', () => {
    const { scope, operator, synth } = scopeChart();
    scope('team', { managedOperators: [operator('a', { install, env: [{ name: 'WATCH_NAMESPACE', value: 'ops' }] })] });
    expect(podOf(synth(), 'a').spec.containers[0].env.filter(({ name }: any) => name === 'WATCH_NAMESPACE')).toEqual([
      watchOf('team'),
    ]);
  });

  test('an operator in no scope has the objects that it would have without any', () => {
    const [scoped, plain] = [true, false].map((hasScope) => {
      const { scope, operator, synth } = scopeChart();
      const [steered, bystander] = [operator('a', { install }), operator('b', { install })];
      if (hasScope) scope('team', { namespaceMembers: ['x'], managedOperators: [steered] });
      synth();
      return bystander.apiObjects.map((object) => object.toJson());
    });
    expect(scoped).toEqual(plain);
  });

  test("the grant lets a webhook's certificate be read only where OLM makes that Role", () => {
    const { scope, operator, synth } = scopeChart();
    const webhooks = [
      {
        name: 'v.example.com',
        type: WebhookType.VALIDATING,
        path: '/v',
        rules: [{ apiGroups: ['a.example.com'], apiVersions: ['v1'], resources: ['widgets'], operations: ['CREATE'] }],
      },
    ];
    scope('team', { namespaceMembers: ['x'], managedOperators: [operator('a', { install }, { webhooks })] });
    const secretRules = rulesIn(synth(), 'x').filter(({ resources }: any) => resources.includes('secrets'));
    const expected = { apiGroups: [''], resources: ['secrets'], resourceNames: ['a-service-cert'], verbs: ['get'] };
    expect(secretRules).toEqual(install === InstallMethod.CSV ? [expected] : []);
  });
});

test('members and operators that are added later count, also after a synth, and repeats do not', () => {
  const [early, late] = [scopeChart(), scopeChart()];
  early.scope('team', { namespaceMembers: ['x', 'y'], managedOperators: [early.operator('a')] });
  const operator = late.operator('a');
  const scope = late.scope('team', { namespaceMembers: ['x'] });
  late.synth();
  scope.addOperators(operator, operator);
  scope.addMembers('y', 'x', 'ops');
  expect(late.synth()).toEqual(early.synth());
});

describe('the grant', () => {
  test('is written once in a shared member, with the rules of each scope that has it', () => {
    const { scope, operator, synth } = scopeChart();
    scope('one', { namespaceMembers: ['x', 'shared'], managedOperators: [operator('a')] });
    scope('two', { namespaceMembers: ['shared'], managedOperators: [operator('b')] });
    const objects = synth();
    expect(grantIn(objects, 'shared').map(({ kind }) => kind)).toEqual(['Role', 'RoleBinding']);
    expect(rulesIn(objects, 'shared')).toEqual([widgetRule('a'), widgetRule('b'), COPYING]);
    expect(rulesIn(objects, 'x')).toEqual([widgetRule('a'), COPYING]);
    expect(grantIn(objects, 'ops')).toEqual([]);
  });

  test('holds only the verbs that the operator copies', () => {
    const { scope, operator, synth } = scopeChart();
    const permissions = [
      { ...widgetRule('a'), verbs: ['*'] },
      { apiGroups: ['policy'], resources: ['podsecuritypolicies'], verbs: ['use'] },
    ];
    scope('team', { namespaceMembers: ['x'], managedOperators: [operator('a', {}, { permissions })] });
    const verbs = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];
    expect(rulesIn(synth(), 'x')).toEqual([{ ...widgetRule('a'), verbs }, COPYING]);
    expect(warnings).toEqual([expect.stringContaining('drops use')]);
  });

  test('holds a wildcard rule, with a warning that it is widened', () => {
    const { scope, operator, synth } = scopeChart();
    const permissions = [{ apiGroups: ['apps'], resources: ['*'], verbs: ['get'] }];
    scope('team', { namespaceMembers: ['x'], managedOperators: [operator('a', {}, { permissions })] });
    expect(rulesIn(synth(), 'x')).toEqual([...permissions, COPYING]);
    expect(warnings).toEqual([expect.stringMatching(/namespace-scope-wildcard.*test\/a\/.*get on \*\.apps/)]);
  });

  test("is IBM's full one on request", () => {
    const { scope, subscription, synth } = scopeChart();
    scope('team', { namespaceMembers: ['x'], managedOperators: [subscription('a')], fullGrant: true });
    expect(rulesIn(synth(), 'x')).toMatchObject([{ apiGroups: ['*'], resources: ['*'] }]);
  });
});

describe('a Subscription', () => {
  test('follows the ConfigMap, and gives the scope the labels that its pods share', () => {
    const { scope, subscription, synth } = scopeChart();
    const managedOperators = ['a', 'b'].map((app) =>
      subscription(app, { podLabels: { app, vendor: 'v' }, env: [{ name: 'WATCH_NAMESPACE', value: '' }] }),
    );
    scope('team', { namespaceMembers: ['x'], managedOperators, projectedRules: [widgetRule('a')] });
    const objects = synth();
    expect(only(objects, 'Subscription', 'a').spec.config.env).toEqual([watchOf('team')]);
    expect(only(objects, 'NamespaceScope').spec).toMatchObject({
      restartLabels: { vendor: 'v' },
      serviceAccountMembers: ['a', 'b'],
    });
    expect(rulesIn(objects, 'x')).toEqual([widgetRule('a'), COPYING]);
  });

  test('needs no labels under the injector, which finds it on a marker CSV', () => {
    const { scope, subscription, synth } = scopeChart();
    scope('team', {
      csvInjector: true,
      fullGrant: true,
      managedOperators: ['b', 'a'].map((name) => subscription(name, { podLabels: undefined })),
    });
    expect(only(synth(), 'ClusterServiceVersion').metadata.annotations).toEqual({
      'nss.operator.ibm.com/managed-operators': 'a,b',
    });
  });
});

describe('an error names both ends of', () => {
  type Kit = ReturnType<typeof scopeChart>;
  const known = { fullGrant: true };
  const cases: Record<string, [(kit: Kit) => unknown, RegExp]> = {
    'an operator in two scopes': [
      ({ scope, operator }) => {
        const managedOperators = [operator('a')];
        return ['one', 'two'].map((id) => scope(id, { managedOperators }));
      },
      /test\/two: managedOperators holds test\/a, which test\/one steers/,
    ],
    'an operator in another namespace': [
      ({ scope, operator }) => scope('one', { managedOperators: [operator('a', { namespace: 'far' })] }),
      /test\/one.*test\/a.*far.*test\/nss.*ops/,
    ],
    'a Subscription in another namespace': [
      ({ scope, subscription }) => scope('one', { managedOperators: [subscription('a', { namespace: 'far' })] }),
      /test\/one.*test\/a.*far/,
    ],
    'an operator that watches all namespaces': [
      ({ scope, operator }) => scope('one', { managedOperators: [operator('a', { watch: Watch.allNamespaces() })] }),
      /test\/one.*test\/a, which watches all namespaces. Give it watch: Watch.ownNamespace/,
    ],
    'an operator that watches several': [
      ({ scope, operator }) => scope('one').addOperators(operator('a', { watch: Watch.namespaces('ops', 'x') })),
      /test\/one.*test\/a, which watches ops, x/,
    ],
    'two scopes on one ConfigMap': [
      ({ scope }) => ['one', 'two'].map((id) => scope(id, { configmapName: 'same' })),
      /test\/two: configmapName is "same". test\/one/,
    ],
    'two scopes whose labels match one pod': [
      ({ scope, operator }) => [
        scope('one', { managedOperators: [operator('a')] }),
        scope('two', { restartLabels: { 'app.kubernetes.io/name': 'a' } }),
      ],
      /label-overlap\] test\/one.*test\/two.*test\/a\//,
    ],
    "two scopes whose labels match a Subscription's pods": [
      ({ scope, subscription }) => [
        scope('one', {
          ...known,
          restartLabels: { app: 'a' },
          managedOperators: [subscription('a', { podLabels: { app: 'a', tier: 't' } })],
        }),
        scope('two', { restartLabels: { tier: 't' } }),
      ],
      /test\/two: restartLabels.*test\/a, which test\/one steers/,
    ],
    'a ServiceAccount in two scopes': [
      ({ scope, operator }) =>
        ['a', 'b'].map((name) =>
          scope(`of-${name}`, { managedOperators: [operator(name, {}, { serviceAccountName: 'shared' })] }),
        ),
      /shared-account\] test\/of-b.*shared.*test\/of-a/,
    ],
    'a RoleBinding to a ClusterRole': [
      ({ chart, scope, operator }) => [
        scope('one', { namespaceMembers: ['x'], managedOperators: [operator('a')] }),
        new ApiObject(chart, 'view', {
          apiVersion: 'rbac.authorization.k8s.io/v1',
          kind: 'RoleBinding',
          roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
          subjects: [{ kind: 'ServiceAccount', name: 'a', namespace: 'ops' }],
        }),
      ],
      /cluster-role\] test\/view.*test\/one/,
    ],
    'two injectors': [
      ({ scope }) => ['one', 'two'].map((id) => scope(id, { csvInjector: true })),
      /test\/two: csvInjector is true. test\/one/,
    ],
    'a member that is no namespace name': [
      ({ scope }) => scope('one').addMembers('x', 'Team_Y'),
      /test\/one: namespaceMembers\[1\] is "Team_Y"/,
    ],
    'a Subscription with no accounts': [
      ({ scope, subscription }) =>
        scope('one', { ...known, managedOperators: [subscription('a', { serviceAccountNames: undefined })] }),
      /test\/a, which is a Subscription.*synth. Give it serviceAccountNames[^.]*.$/,
    ],
    'a Subscription with no labels': [
      ({ scope, subscription }) =>
        scope('one', { ...known, managedOperators: [subscription('a', { podLabels: undefined })] }),
      /test\/a, which is a Subscription.*synth. Give it podLabels[^.]*.$/,
    ],
    'a Subscription that lacks all three, at once': [
      ({ scope, subscription }) =>
        scope('one', {
          managedOperators: [subscription('a', { serviceAccountNames: undefined, podLabels: undefined })],
        }),
      /test\/one.*test\/a.*serviceAccountNames.*podLabels.*projectedRules/,
    ],
    'an operator that cannot watch only its own namespace': [
      ({ scope, operator }) =>
        scope('one', { managedOperators: [operator('a', {}, { installModes: [InstallMode.ALL_NAMESPACES] })] }),
      /test\/one.*test\/a, which watches all namespaces. It lacks the install mode OwnNamespace/,
    ],
    "a restart label that would take an operator's pods from its selector": [
      ({ scope, operator }) =>
        scope('one', { restartLabels: { 'app.kubernetes.io/name': 'z' }, managedOperators: [operator('a')] }),
      /test\/one: restartLabels is .* The Deployment a of test\/a selects/,
    ],
    'a Subscription with no rules': [
      ({ scope, subscription }) => scope('one', { managedOperators: [subscription('a')] }),
      /test\/a.*projectedRules, or set fullGrant/,
    ],
    'labels that a Subscription lacks': [
      ({ scope, subscription }) =>
        scope('one', { ...known, restartLabels: { team: 't' }, managedOperators: [subscription('a')] }),
      /test\/one: restartLabels.*test\/a/,
    ],
    'two Subscriptions with no label in common': [
      ({ scope, subscription }) => scope('one', { ...known, managedOperators: [subscription('a'), subscription('b')] }),
      /test\/b, which has no pod label in common with test\/a/,
    ],
    "an Operator that would take a Subscription's labels": [
      ({ scope, subscription, operator }) =>
        scope('one', { ...known, managedOperators: [operator('b'), subscription('a')] }),
      /test\/b would have to take the labels of the pods of test\/a/,
    ],
  };

  test.each(Object.entries(cases))('%s', (_, [build, message]) => {
    const kit = scopeChart();
    expect(() => [build(kit), kit.synth()]).toThrow(message);
  });
});

describe('a bad prop is named at the call', () => {
  test.each([
    [{ operator: undefined }, /operator is missing. Give a NamespaceScopeOperator/],
    [{ namespaceMembers: 'x' }, /namespaceMembers is "x". Give a list/],
    [{ managedOperators: ['a'] }, /managedOperators\[0\] is "a"/],
    [{ restartLabels: {} }, /every pod would match/],
    [{ configMapName: 'a' }, /Did you mean configmapName/],
    [{ name: 'Team' }, /name is "Team"/],
    [{ projectedRules: [{ verbs: ['get'] }] }, /projectedRules\[0\].apiGroups is missing/],
  ])('%j', (props, message) => {
    const { chart, nss } = scopeChart();
    expect(() => new NamespaceScope(chart, 'one', { operator: nss, ...props } as any)).toThrow(message);
  });

  test("a scope's prop on the operator is not dropped", () => {
    const props = { version: '4.3.6', namespaceMembers: ['x'] };
    expect(() => new NamespaceScopeOperator(newChart(), 'nss', props)).toThrow(
      'test/nss: there is no prop namespaceMembers',
    );
  });

  test('an unknown release lists the known ones, and is taken with basedOn', () => {
    expect(() => new NamespaceScopeOperator(newChart(), 'nss', { version: '4.3.7' })).toThrow(
      /version is "4.3.7". The known releases are 4.3.6/,
    );
    const next = new NamespaceScopeOperator(newChart(), 'nss', { version: '4.3.7', basedOn: '4.3.6' });
    expect(next.definition.image).toBe('icr.io/cpopen/ibm-namespace-scope-operator:4.3.7');
  });
});

test('two installs in one cluster share only the CRD', () => {
  const { chart, synth } = scopeChart();
  new NamespaceScopeOperator(chart, 'second', { version: '4.3.6', namespace: 'other' });
  const kinds = synth().map(({ kind }) => kind);
  expect(
    ['CustomResourceDefinition', 'ClusterRoleBinding'].map((kind) => kinds.filter((each) => each === kind).length),
  ).toEqual([1, 2]);
});
