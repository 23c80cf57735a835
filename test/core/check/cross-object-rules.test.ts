import { runRules } from '../../../src/core/check/finding';
import { CLUSTER_RULES } from '../../../src/core/check/rules';
import { NO_TARGET } from '../../../src/core/check/target';
import { ObjectSet } from '../../../src/core/kube/object-set';
import { deepCopy } from '../../../src/core/util/json';
import { findingsIn } from '../../support/check';
import { csv, deployment, found, grant, namespace, object, operatorGroup, plugin, SOCKETS } from './objects';
import { widget, widgetCrd } from './schema-cases';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const crd = widgetCrd({ type: 'object' });
const pool = { labels: { pool: 'accel' }, taints: [{ key: 'accelerator', effect: 'NoSchedule' }] };
const tolerations = [{ key: 'accelerator', operator: 'Exists' }];
const onNodes = (nodeSelector: any) => ({ nodeSelector });
const affinity = (...terms: any[]) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: terms.map((term) => ({ matchExpressions: [term] })),
      },
    },
  },
});

describe('duplicate-object', () => {
  test('one name in two namespaces, kinds or groups is no duplicate, nor is a generated name', () => {
    const generated = object('v1', 'ConfigMap', { generateName: 'a-' });
    const objects = [widget({}), widget({}, { namespace: 'b' }), widget({}, {}, 'example.org'), generated, generated];
    expect(findingsIn(objects)).toEqual([]);
  });

  test('an object defined twice is an error that names both places, whatever its version', () => {
    const [finding, ...others] = findingsIn([widget({}), { ...widget({}), apiVersion: 'example.com/v2' }]);
    expect([finding.ruleId, finding.severity, others]).toEqual(['duplicate-object', 'error', []]);
    expect(finding.text).toMatch(/objects.yaml:2.*objects.yaml:1/);
  });

  test('a namespace does not tell cluster-scoped objects apart', () => {
    const roles = ['a', 'b'].map((name) =>
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', { name: 'r', namespace: name }),
    );
    expect(found('duplicate-object', roles)).toHaveLength(1);
  });

  test('equal copies of a Namespace only warn, and differing ones are an error', () => {
    expect(
      findingsIn([namespace('a'), namespace('a'), namespace('a', { b: 'c' })]).map(({ severity }) => severity),
    ).toEqual(['warning', 'error']);
  });
});

describe('selectors', () => {
  const withSelector = (selector: any, labels: any = { app: 'a' }) => {
    const workload = deployment();
    workload.spec.selector = selector;
    workload.spec.template.metadata.labels = labels;
    return workload;
  };

  test('a selector by expression is accepted, and a Job needs none', () => {
    const job = { ...withSelector(undefined), apiVersion: 'batch/v1', kind: 'Job' };
    job.spec.template.spec.restartPolicy = 'Never';
    expect(findingsIn([withSelector({ matchExpressions: [{ key: 'app', operator: 'Exists' }] }), job])).toEqual([]);
  });

  test.each([[{ matchLabels: { app: 'b' } }], [{}], [undefined], [{ app: 'a' }]])(
    'the selector %j is an error',
    (selector) => {
      expect(findingsIn([withSelector(selector)])).toMatchObject([
        { ruleId: 'selector-mismatch', severity: 'error', path: '/spec/selector' },
      ]);
    },
  );

  test("a CSV's deployments are held to their selectors too", () => {
    const deployments = [{ name: 'a', spec: withSelector({ matchLabels: { app: 'b' } }).spec }];
    expect(found('selector-mismatch', [csv({}, { deployments })])).toMatchObject([
      { path: '/spec/install/spec/deployments/0/spec/selector' },
    ]);
  });

  test.each([
    [{ 'app.kubernetes.io/version': '2' }],
    [{ version: '1.2' }],
    [{ 'helm.sh/chart': 'app-1.2.3' }],
    [{ app: 'app-v1.2.3' }],
  ])('a version in a selector warns: %j', (labels) =>
    expect(findingsIn([withSelector({ matchLabels: labels }, labels)])).toMatchObject([
      { ruleId: 'selector-version', severity: 'warning' },
    ]),
  );

  test('a track such as v1 in a selector, or a version on the template alone, is accepted', () => {
    const labels = { version: 'v1', 'app.kubernetes.io/version': '1.2.3' };
    expect(findingsIn([withSelector({ matchLabels: { version: 'v1' } }, labels)])).toEqual([]);
  });
});

describe('unwatched-resource', () => {
  const rules = [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['watch'] }];
  const watching = (variable?: any) => ({
    serviceAccountName: 'operator',
    containers: [{ name: 'main', image: 'app', env: variable && [{ name: 'WATCH_NAMESPACE', ...variable }] }],
  });
  const field = (fieldPath: string) => ({ valueFrom: { fieldRef: { fieldPath } } });
  const owner = (variable?: any, install = {}) =>
    csv({ customresourcedefinitions: { owned: [{ name: crd.metadata.name }] } }, install, watching(variable));
  const targets = field("metadata.annotations['olm.targetNamespaces']");
  const fromConfigMap = { valueFrom: { configMapKeyRef: { name: 'scope', key: 'namespaces' } } };
  const ownGroup = operatorGroup({ targetNamespaces: ['ops'] });
  const unwatched = (operator: any[]) =>
    found('unwatched-resource', [
      crd,
      ...operator,
      ...['ops', 'x'].map((name) => widget({}, { name, namespace: name })),
    ]).map(({ name }) => name);

  test.each([
    ['a literal list', [deployment(watching({ value: 'a,ops' })), ...grant(rules)]],
    ['its own namespace', [deployment(watching(field('metadata.namespace'))), ...grant(rules)]],
    ['its Roles', [deployment(watching()), ...grant(rules, 'ops')]],
    ['a variable, when no role names the kind', [deployment(watching({ value: 'ops' }))]],
    ['its OperatorGroup', [owner(targets), ownGroup]],
  ])('an operator limited by %s leaves a resource elsewhere unwatched', (_title, operator) => {
    expect(unwatched(operator)).toEqual(['x']);
  });

  test.each([
    ['no operator', []],
    ['an empty variable', [deployment(watching({ value: '' })), ...grant(rules)]],
    ['a ClusterRole', [deployment(watching()), ...grant(rules)]],
    ['a variable from a ConfigMap', [owner(fromConfigMap), ownGroup]],
    ['a group for all namespaces', [owner(targets), operatorGroup()]],
    ['a CSV that ignores its group', [owner(undefined, { clusterPermissions: [{ rules }] }), ownGroup]],
    [
      'a second operator',
      [deployment(watching({ value: 'ops' })), deployment(watching({ value: 'x' }), { name: 'b' }), ...grant(rules)],
    ],
  ])('with %s, nothing is reported', (_title, operator) => {
    expect(unwatched(operator)).toEqual([]);
  });
});

describe('OLM', () => {
  const supporting = (...types: string[]) => csv({ installModes: types.map((type) => ({ type, supported: true })) });

  test.each([
    [[], ['AllNamespaces'], ['MultiNamespace']],
    [['ops'], ['OwnNamespace'], ['SingleNamespace']],
    [['x'], ['SingleNamespace'], ['MultiNamespace']],
    [['x', 'y'], ['MultiNamespace'], ['AllNamespaces']],
    [['ops', 'x'], ['MultiNamespace', 'OwnNamespace'], ['MultiNamespace']],
  ])('the targets %j need %j', (targetNamespaces, needed, notEnough) => {
    const group = operatorGroup({ targetNamespaces });
    expect(findingsIn([group, supporting(...needed)])).toEqual([]);
    expect(findingsIn([group, supporting(...notEnough)])).toMatchObject([
      { ruleId: 'install-mode', severity: 'error' },
    ]);
  });

  test('targets that a selector picks are not judged', () => {
    expect(findingsIn([operatorGroup({ selector: { matchLabels: { a: 'b' } } }), supporting('OwnNamespace')])).toEqual(
      [],
    );
  });

  test('two OperatorGroups are an error in one namespace, and not in two', () => {
    expect(findingsIn([operatorGroup(), operatorGroup({}, { name: 'b' })])).toMatchObject([
      { ruleId: 'operator-group-conflict', severity: 'error' },
    ]);
    expect(findingsIn([operatorGroup(), operatorGroup({}, { namespace: 'b' })])).toEqual([]);
  });

  test('a missing OperatorGroup warns for a CSV, and for a Subscription only in a new namespace', () => {
    const subscription = object('operators.coreos.com/v1alpha1', 'Subscription', { name: 'a', namespace: 'ops' });
    const warning = [{ ruleId: 'operator-group-missing', severity: 'warning' }];
    expect(findingsIn([csv()])).toMatchObject(warning);
    expect(findingsIn([subscription, namespace('ops')])).toMatchObject(warning);
    expect(findingsIn([subscription])).toEqual([]);
  });

  describe('csv-requirements', () => {
    const rules = [{ apiGroups: [''], resources: ['pods', 'pods/log'], verbs: ['get'] }];
    const account = object('v1', 'ServiceAccount', { name: 'operator', namespace: 'ops' });
    const needing = (field: string) =>
      csv(
        { customresourcedefinitions: { owned: [{ name: crd.metadata.name }] } },
        { [field]: [{ serviceAccountName: 'operator', rules }] },
      );

    test.each([
      ['a Role', grant(rules, 'ops')],
      ['a wider ClusterRole', grant([{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }])],
      ['a role that is not among the objects', grant([]).slice(1)],
    ])('permissions are met by %s', (_title, roles) => {
      expect(found('csv-requirements', [needing('permissions'), crd, account, ...roles])).toEqual([]);
    });

    describe('a version that the CRD does not serve', () => {
      const entries = (...versions: string[]) => versions.map((version) => ({ name: crd.metadata.name, version }));
      const listing = (customresourcedefinitions: object) => csv({ customresourcedefinitions });

      test.each(['owned', 'required'])('is an error among the %s, since the objects tell for sure', (list) => {
        expect(found('csv-requirements', [listing({ [list]: entries('v9') }), crd])).toMatchObject([
          { severity: 'error', path: `/spec/customresourcedefinitions/${list}/0/version` },
        ]);
      });

      test('counts only in the entry that OLM reads', () => {
        expect(found('csv-requirements', [listing({ owned: entries('v9', 'v1') }), crd])).toEqual([]);
        expect(found('csv-requirements', [listing({ owned: entries('v1'), required: entries('v9') }), crd])).toEqual(
          [],
        );
      });

      test('does not count in a CSV that another replaces', () => {
        const next = { ...csv({ replaces: 'op.v1.0.0' }), metadata: { name: 'op.v2.0.0', namespace: 'ops' } };
        expect(found('csv-requirements', [listing({ owned: entries('v9') }), next, crd])).toEqual([]);
      });
    });

    test.each([
      ['widgets.example.com', [needing('permissions'), account, ...grant(rules)]],
      ['The ServiceAccount operator', [needing('permissions'), crd, ...grant(rules)]],
      [
        'get on pods/log',
        [needing('permissions'), crd, account, ...grant([{ ...rules[0], resources: ['pods'] }], 'ops')],
      ],
      ['Add a Role', [needing('permissions'), crd, account, ...grant(rules, 'other')]],
      ['Add a ClusterRole', [needing('clusterPermissions'), crd, account, ...grant(rules, 'ops')]],
    ])('what is absent only warns: %s', (text, objects) => {
      expect(found('csv-requirements', objects)).toMatchObject([
        { severity: 'warning', text: expect.stringContaining(text) },
      ]);
    });
  });
});

describe('device-plugin-overlap', () => {
  const overlaps = (a: any, b: any, known = {}) =>
    found('device-plugin-overlap', [plugin('a', a), plugin('b', b)], known);

  test.each([
    [{}, {}],
    [onNodes({ pool: 'a' }), onNodes({ zone: 'b' })],
    [
      onNodes({ pool: 'a' }),
      affinity({ key: 'pool', operator: 'In', values: ['b'] }, { key: 'pool', operator: 'Exists' }),
    ],
  ])('%j and %j may meet', (a, b) => {
    expect(overlaps(a, b)).toMatchObject([
      { severity: 'warning', name: 'b', text: expect.stringContaining('DaemonSet ops/a at objects.yaml:1') },
    ]);
  });

  test.each([
    [onNodes({ pool: 'a', zone: 'z' }), onNodes({ pool: 'b', zone: 'z' })],
    [onNodes({ pool: 'a' }), affinity({ key: 'pool', operator: 'NotIn', values: ['a'] })],
    [onNodes({ pool: 'a' }), affinity({ key: 'pool', operator: 'DoesNotExist' })],
  ])('%j and %j never meet', (a, b) => expect(overlaps(a, b)).toEqual([]));

  test('among many pools, only the plugins that share one, or name none, are reported', () => {
    const pools = Array.from({ length: 100 }, (_, index) => plugin(`p${index}`, onNodes({ pool: `${index}` })));
    const reported = (extra: any) => found('device-plugin-overlap', [...pools, plugin('extra', extra)]);
    expect(reported(onNodes({ pool: 'other' }))).toEqual([]);
    expect(reported(onNodes({ pool: '7' }))).toMatchObject([
      { name: 'extra', text: expect.stringContaining('ops/p7 ') },
    ]);
    expect(reported(affinity({ key: 'pool', operator: 'In', values: ['7', '8'] })).map(({ name }) => name)).toEqual([
      'p7',
      'p8',
    ]);
  });

  test('a taint that only one tolerates keeps them apart', () => {
    expect(overlaps({}, { ...onNodes(pool.labels), tolerations }, { nodePools: [pool] })).toEqual([]);
  });

  test('the kind of a plugin is the name of its image, whatever the registry and version', () => {
    const second = (image: string) => found('device-plugin-overlap', [plugin('a'), plugin('b', {}, image)]);
    expect(second('localhost:5000/mirror/fpga-plugin:2')).toHaveLength(1);
    expect(second('quay.io/corp/gpu-plugin:1')).toEqual([]);
  });

  test('DaemonSets that do not mount the sockets are no plugins', () => {
    expect(overlaps({ volumes: [] }, { volumes: [] })).toEqual([]);
  });
});

describe('device-plugin-taints', () => {
  const severities = (pod: any, nodes: any = pool) =>
    findingsIn([plugin('a', pod)], { nodePools: [nodes] }).map(({ ruleId, severity }) => [ruleId, severity]);

  test('a plugin that can only land on a pool whose taint it does not tolerate is an error', () => {
    expect(severities(onNodes({ pool: 'accel', 'kubernetes.io/arch': 'amd64' }))).toEqual([
      ['device-plugin-taints', 'error'],
    ]);
  });

  test('one that selects the pool among other nodes is a warning', () => {
    expect(severities(onNodes(pool.labels), { ...pool, labels: { pool: 'accel', zone: 'a' } })).toEqual([
      ['device-plugin-taints', 'warning'],
    ]);
  });

  test.each([
    ['tolerates the taint', { ...onNodes(pool.labels), tolerations }, pool],
    ['selects other nodes', onNodes({ pool: 'web' }), pool],
    ['selects no pool', {}, pool],
    [
      'meets a taint that only prefers',
      onNodes(pool.labels),
      { ...pool, taints: [{ key: 'a', effect: 'PreferNoSchedule' }] },
    ],
    [
      'shares only the OS label',
      onNodes({ 'kubernetes.io/os': 'linux' }),
      { ...pool, labels: { 'kubernetes.io/os': 'linux' } },
    ],
  ])('one that %s is accepted', (_title, pod, nodes) => expect(severities(pod, nodes)).toEqual([]));
});

describe('pod-security', () => {
  const privileged = { containers: [{ name: 'main', image: 'app', securityContext: { privileged: true } }] };

  test.each([
    ['baseline', { volumes: [SOCKETS] }, '/volumes/0/hostPath/path'],
    ['restricted', { hostNetwork: true }, '/hostNetwork'],
    ['baseline', privileged, '/containers/0/securityContext/privileged'],
  ])('the level %s forbids %j', (level, pod, path) => {
    expect(findingsIn([namespace('ops', { [ENFORCE]: level }), deployment(pod)])).toMatchObject([
      { ruleId: 'pod-security', severity: 'error', path: `/spec/template/spec${path}` },
    ]);
  });

  test.each([[{ [ENFORCE]: 'privileged' }], [{ 'pod-security.kubernetes.io/warn': 'restricted' }], [undefined]])(
    'a namespace labelled %j allows host paths',
    (labels) => expect(findingsIn([namespace('ops', labels), plugin('a')])).toEqual([]),
  );
});

test('the pods that an operator will make are checked too, and reported at their custom resource', () => {
  const [a, b] = ['a', 'b'].map((name) => ({ object: widget({}, { name }), origin: {} }));
  const objects = new ObjectSet([{ object: namespace('ops', { [ENFORCE]: 'baseline' }), origin: {} }, a, b]);
  const operands = [a, b].map((madeFrom) => ({
    madeFrom,
    workload: plugin(madeFrom.object.metadata.name, onNodes({ zone: 'z' })),
  }));
  const reported = (nodePools: any[]) =>
    runRules(CLUSTER_RULES, { objects, operands, nodePools, targetOf: () => NO_TARGET }).map(
      ({ ruleId, at }) => `${ruleId} ${at.object.kind} ${at.object.metadata.name}`,
    );
  expect(reported([])).toEqual(['device-plugin-overlap Widget b', 'pod-security Widget a', 'pod-security Widget b']);
  expect(reported([{ ...pool, labels: { zone: 'z' } }])).toContain('device-plugin-taints Widget a');
});

test('no rule throws or changes an object, whichever field is malformed', () => {
  const rules = [{ apiGroups: ['example.com'], resources: ['widgets'], verbs: ['watch'] }];
  const pod = {
    ...onNodes(pool.labels),
    ...affinity({ key: 'a', operator: 'In', values: ['b'] }),
    tolerations,
    serviceAccountName: 'operator',
    containers: [
      { name: 'a', image: 'a', resources: { limits: { cpu: 1 } }, env: [{ name: 'WATCH_NAMESPACE', value: 'ops' }] },
    ],
  };
  const schema = {
    type: 'object',
    required: ['a'],
    oneOf: [{ required: ['a'] }],
    properties: { a: { type: 'array', items: { type: 'string', enum: ['x'], pattern: 'x' } } },
  };
  const owned = {
    customresourcedefinitions: { owned: [{ name: crd.metadata.name }] },
    installModes: [{ type: 'OwnNamespace', supported: true }],
  };
  const objects = deepCopy([
    widgetCrd(schema),
    widget({ a: ['x'], ...pod }),
    namespace('ops', { [ENFORCE]: 'baseline' }),
    deployment(pod),
    plugin('a', pod),
    plugin('b'),
    csv(owned, { permissions: [{ serviceAccountName: 'operator', rules }] }, pod),
    operatorGroup({ targetNamespaces: ['ops'], selector: { matchLabels: {} } }),
    ...grant(rules, 'ops'),
  ]);
  const guaranteed = (holder: any, key: string) =>
    objects.some(
      (each) =>
        (holder === each && ['apiVersion', 'kind', 'metadata'].includes(key)) ||
        (holder === each.metadata && key.startsWith('name')),
    );
  const damage = (holder: any) => {
    for (const [key, original] of Object.entries(holder)) {
      for (const value of guaranteed(holder, key) ? [] : [null, 7, 'text', [null], { a: null }]) {
        holder[key] = value;
        const before = JSON.stringify(objects);
        findingsIn(objects, { nodePools: [pool] });
        if (JSON.stringify(objects) !== before) {
          throw new Error(`An object changed when ${key} was ${JSON.stringify(value)}.`);
        }
      }
      holder[key] = original;
      if (typeof original === 'object' && original !== null) damage(original);
    }
  };
  expect(() => objects.forEach(damage)).not.toThrow();
});
