import * as fc from 'fast-check';
import { crd, crdVersion, csv, deployment, lines, NO_CHANGES, object, planOf, workloadSpec } from './fixtures';

const env = (...names: string[]) => names.map((name) => ({ name, value: name }));
const fieldsOf = (before: any, after: any) => planOf([before], [after]).changed[0]?.fields ?? [];

describe('objects', () => {
  test('each is added, removed or changed, by its identity', () => {
    const [kept, gone, come] = ['kept', 'gone', 'come'].map((name) => object('v1 ConfigMap', name));
    const plan = planOf([kept, gone, deployment()], [deployment({}, { replicas: 2 }), come, kept]);
    expect(plan).toMatchObject({
      added: [{ kind: 'ConfigMap', namespace: 'ops', name: 'come' }],
      removed: [{ name: 'gone' }],
      changed: [{ name: 'app', fields: [{ change: 'added', path: 'spec.replicas', after: 2 }] }],
      restarts: [],
      breaking: [],
    });
  });

  test('the order of objects and of list items is no change', () => {
    const role = (verbs: string[], groups: string[]) =>
      object('rbac.authorization.k8s.io/v1 Role', 'r', {
        rules: groups.map((group) => ({ apiGroups: [group], resources: ['a'], verbs })),
      });
    const before = [deployment({ env: env('A', 'B') }), role(['get', 'list'], ['x', 'y'])];
    expect(planOf(before, [role(['list', 'get'], ['y', 'x']), deployment({ env: env('B', 'A') })])).toEqual(NO_CHANGES);
  });

  test('the order of arguments and of init containers is a change', () => {
    expect(fieldsOf(deployment({ args: ['-a', '-b'] }), deployment({ args: ['-b', '-a'] }))).toMatchObject([
      { after: ['-b', '-a'] },
    ]);
    const pod = (...names: string[]) =>
      object('v1 PodTemplate', 'p', { template: { spec: { initContainers: names.map((name) => ({ name })) } } });
    expect(fieldsOf(pod('a', 'b'), pod('b', 'a'))).toMatchObject([
      { path: 'template.spec.initContainers', after: ['b', 'a'] },
    ]);
  });

  test('a spelt-out default, an empty list, a null and a respelt quantity are no change', () => {
    const spelt = {
      imagePullPolicy: 'IfNotPresent',
      env: [],
      command: null,
      resources: { limits: { cpu: '1000m' }, requests: {} },
    };
    expect(planOf([deployment({ resources: { limits: { cpu: 1 } } })], [{ ...deployment(spelt), status: {} }])).toEqual(
      NO_CHANGES,
    );
  });

  test('an empty map that has a meaning is a change', () => {
    const resource = (spec: object) => object('example.com/v1 Kiln', 'k', { spec });
    expect(fieldsOf(resource({}), resource({ resources: {} }))).toMatchObject([
      { change: 'added', path: 'spec.resources' },
    ]);
  });

  test('list items are matched by name', () => {
    expect(
      fieldsOf(
        deployment({ env: env('A', 'B') }),
        deployment({ env: [...env('C'), { name: 'B', value: '2' }, ...env('A')] }),
      ),
    ).toEqual([
      { change: 'changed', path: 'spec.template.spec.containers[main].env[B].value', before: 'B', after: '2' },
      { change: 'added', path: 'spec.template.spec.containers[main].env[C]', after: env('C')[0] },
    ]);
  });

  test('keys such as constructor and __proto__ are only data', () => {
    const configMap = (data: string) => object('v1 ConfigMap', 'c', { data: JSON.parse(data) });
    expect(fieldsOf(configMap('{"a":"1"}'), configMap('{"a":"1","constructor":"x","__proto__":"y"}'))).toEqual([
      { change: 'added', path: 'data.__proto__', after: 'y' },
      { change: 'added', path: 'data.constructor', after: 'x' },
    ]);
  });

  test('a malformed object of any kind is compared without a failure', () => {
    const types = [
      ...['v1 Pod', 'v1 Service', 'v1 Secret', 'v1 PersistentVolume', 'apps/v1 Deployment', 'batch/v1 Job'],
      ...['RoleBinding', 'Role'].map((kind) => `rbac.authorization.k8s.io/v1 ${kind}`),
      ...['ClusterServiceVersion', 'Subscription', 'OperatorGroup'].map((kind) => `operators.coreos.com/v1 ${kind}`),
      'apiextensions.k8s.io/v1 CustomResourceDefinition',
    ];
    const key = fc.constantFrom(
      ...'spec template containers env name versions schema install deployments roleRef subjects rules data stringData replaces'.split(
        ' ',
      ),
    );
    const { map } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 5 },
        fc.constantFrom(null, 1, 'a', true),
        tie('map'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
      map: fc.dictionary(key, tie('value'), { maxKeys: 6, noNullPrototype: true }),
    }));
    fc.assert(
      fc.property(fc.constantFrom(...types), map, map, (type, before, after) => {
        expect(planOf([object(type, 'a', before)], [object(type, 'a', after)]).added).toEqual([]);
        expect(planOf([object(type, 'a', before)], [object(type, 'a', before)])).toEqual(NO_CHANGES);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

describe('restarts', () => {
  test('a workload restarts when its pod template changes', () => {
    expect(lines(planOf([deployment()], [deployment({ image: 'quay.example/app:2' })]).restarts)).toEqual([
      'Deployment ops/app: Its pods change in containers[main].image.',
    ]);
  });

  test.each([
    ['is paused', 'apps/v1 Deployment', { paused: true }],
    ['updates on delete', 'apps/v1 DaemonSet', { updateStrategy: { type: 'OnDelete' } }],
  ])('one that %s gets a note instead', (_, type, spec) => {
    const workload = (args: string[]) => object(type, 'w', { spec: { ...workloadSpec({ args }), ...spec } });
    expect(planOf([workload(['a'])], [workload(['b'])])).toMatchObject({
      restarts: [],
      notes: [{ message: expect.stringContaining('does not roll') }],
    });
  });

  test('a changed ConfigMap restarts nothing, and the plan says who keeps the old values', () => {
    const side = (a: string) => [
      deployment({ envFrom: [{ configMapRef: { name: 'c' } }] }),
      object('v1 ConfigMap', 'c', { data: { a } }),
    ];
    const plan = planOf(side('1'), side('2'));
    expect(plan.restarts).toEqual([]);
    expect(lines(plan.notes)).toEqual([expect.stringMatching(/^Deployment ops\/app: It reads ConfigMap ops\/c/)]);
  });

  test("a Subscription's config restarts its operator", () => {
    const subscription = (config?: object) =>
      object('operators.coreos.com/v1alpha1 Subscription', 's', { spec: { config } });
    expect(planOf([subscription()], [subscription({ env: env('A') })]).restarts).toMatchObject([
      { subject: 'Subscription ops/s' },
    ]);
  });

  test("an OperatorGroup's targets restart the CSVs beside it", () => {
    const side = (...targetNamespaces: string[]) => [
      csv('1.0.0'),
      object('operators.coreos.com/v1 OperatorGroup', 'g', { spec: { targetNamespaces } }),
    ];
    expect(planOf(side('a'), side('a', 'b')).restarts).toMatchObject([{ subject: 'Deployment ops/app' }]);
    expect(planOf(side('b', 'a'), side('a', 'b'))).toEqual(NO_CHANGES);
  });

  test("what an operator makes of a custom resource is compared too, with the vendor's own effects", () => {
    const vendor = {
      operands: (objects: any) =>
        objects.ofKind('Kiln.example.com').map((madeFrom: any) => ({
          madeFrom,
          workload: object('apps/v1 DaemonSet', `kiln-${madeFrom.object.spec.size}`, {
            spec: workloadSpec({ image: `quay.example/kiln:${madeFrom.object.spec.size}` }),
          }),
        })),
      upgradeEffects: () => [
        { kind: 'note' as const, subject: 'Kiln ops/k', message: 'Let it cool.', command: 'sleep 1' },
      ],
    };
    const kiln = (size: number) => [object('example.com/v1 Kiln', 'k', { spec: { size } })];
    expect(planOf(kiln(1), kiln(2), { vendors: [vendor] })).toMatchObject({
      restarts: [{ subject: 'DaemonSet ops/kiln-2', message: expect.stringContaining('from Kiln ops/k') }],
      images: [{ from: 'quay.example/kiln:1', to: 'quay.example/kiln:2' }],
      notes: [{ command: 'sleep 1' }],
    });
  });
});

describe('breaking changes', () => {
  test('a changed immutable field breaks', () => {
    expect(lines(planOf([deployment()], [deployment({}, workloadSpec({}, { app: 'b' }))]).breaking)).toEqual([
      expect.stringMatching(/^Deployment ops\/app: spec.selector is immutable/),
    ]);
  });

  test.each([
    [{}, ['immutable-field']],
    [{ 'helm.sh/hook': 'pre-upgrade' }, []],
    [{ 'helm.sh/hook': 'pre-delete', 'helm.sh/hook-delete-policy': 'hook-failed' }, []],
    [{ 'helm.sh/hook': 'pre-upgrade', 'helm.sh/hook-delete-policy': 'hook-failed' }, ['immutable-field']],
  ])('a changed Job with the annotations %j gives %j', (annotations, ids) => {
    const job = (image: string) =>
      object('batch/v1 Job', 'j', { metadata: { name: 'j', annotations }, spec: workloadSpec({ image }) });
    expect(planOf([job('a:1')], [job('a:2')]).breaking.map(({ id }) => id)).toEqual(ids);
  });

  test("a move to Recreate is noted, since the server's default stands in the way of a server-side apply", () => {
    const plan = planOf([deployment()], [deployment({}, { strategy: { type: 'Recreate' } })]);
    expect(plan).toMatchObject({
      breaking: [],
      notes: [{ message: expect.stringContaining('spec.strategy.rollingUpdate') }],
    });
  });
});

describe('a CSV', () => {
  test('under a new name is one operator upgraded', () => {
    expect(planOf([csv('1.0.0')], [csv('1.1.0', { replaces: 'app.v1.0.0' })])).toMatchObject({
      added: [],
      removed: [],
      changed: [{ name: 'app.v1.1.0', previousName: 'app.v1.0.0' }],
      restarts: [{ subject: 'Deployment ops/app' }],
      breaking: [],
    });
  });

  test.each([
    ['nothing', csv('1.2.0'), 'a note', 'a note'],
    ['replaces of another release', csv('1.2.0', { replaces: 'app.v1.1.0' }), 'a note', 'upgrade-edge'],
    ['a range that misses it', csv('1.2.0', {}, { 'olm.skipRange': '>=1.1.0 <1.2.0' }), 'a note', 'a note'],
    ['skips', csv('1.2.0', { skips: ['app.v1.0.0'] }), 'a note', 'nothing'],
    ['a range', csv('1.2.0', {}, { 'olm.skipRange': '>=1.0.x <1.2.0' }), 'a note', 'nothing'],
    ['replaces', csv('1.2.0', { replaces: 'app.v1.0.0' }), 'nothing', 'nothing'],
    ['a rollback', csv('0.9.0'), 'operator-stopped', 'a note'],
  ])('that leads from the installed one by %s is judged as apply and OLM would', (_, next, applied, inBundle) => {
    const verdicts = [false, true].map((areBundles) => {
      const { breaking, notes } = planOf([csv('1.0.0')], [next], { areBundles });
      return breaking[0]?.id ?? (notes.length > 0 ? 'a note' : 'nothing');
    });
    expect(verdicts).toEqual([applied, inBundle]);
  });

  test('stops its operator when it takes over a plain Deployment, or gives way to one', () => {
    const stop = [{ id: 'operator-stopped', subject: 'Deployment ops/app' }];
    expect(planOf([deployment()], [csv('1.0.0')]).breaking).toMatchObject(stop);
    expect(planOf([csv('1.0.0')], [deployment()]).breaking).toMatchObject(stop);
  });

  test('cannot take over from one whose version of a CRD is no longer served', () => {
    const owned = [{ name: 'kilns.example.com', version: 'v1beta1' }];
    const kilns = (served: boolean) => crd([crdVersion('v1', {}), crdVersion('v1beta1', {}, { served })]);
    const before = [csv('1.0.0', { customresourcedefinitions: { owned } }), kilns(true)];
    const next = csv('1.1.0', { replaces: 'app.v1.0.0' });
    expect(planOf(before, [next, kilns(true)]).breaking).toEqual([]);
    expect(planOf(before, [next, kilns(false)]).breaking).toMatchObject([{ id: 'operator-stopped' }]);
  });

  test('that stays beside its successor counts as gone, since OLM deletes it', () => {
    const next = csv('1.1.0', { replaces: 'app.v1.0.0' });
    expect(planOf([csv('1.0.0')], [csv('1.0.0'), next])).toEqual(planOf([csv('1.0.0')], [next]));
  });

  test('of another operator is an addition', () => {
    const other = { ...csv('1.0.0', { install: {} }), metadata: { name: 'other.v1.0.0', namespace: 'ops' } };
    expect(planOf([csv('1.0.0')], [other])).toMatchObject({
      added: [{ name: 'other.v1.0.0' }],
      removed: [{ name: 'app.v1.0.0' }],
      breaking: [],
    });
  });

  test('that drops an install mode gets a note', () => {
    const modes = (supported: boolean) => ({ installModes: [{ type: 'OwnNamespace', supported }] });
    expect(lines(planOf([csv('1.0.0', modes(true))], [csv('1.0.0', modes(false))]).notes)).toEqual([
      expect.stringContaining('OwnNamespace'),
    ]);
  });
});

describe('images', () => {
  test('one that takes the place of another is a move, in a container or a variable', () => {
    const side = (image: string, value: string) => [deployment({ image, env: [{ name: 'RELATED_IMAGE_DB', value }] })];
    expect(planOf(side('a.example/app:1', 'a.example/db:1'), side('b.example/app:1', 'a.example/db:2')).images).toEqual(
      [
        { from: 'a.example/db:1', to: 'a.example/db:2', subjects: ['Deployment ops/app'] },
        { from: 'a.example/app:1', to: 'b.example/app:1', subjects: ['Deployment ops/app'] },
      ],
    );
  });

  test('one is new only if nothing used it before', () => {
    const second = (image: string) => object('apps/v1 Deployment', 'second', { spec: workloadSpec({ image }) });
    expect(planOf([deployment()], [deployment(), second('quay.example/app:1')]).images).toEqual([]);
    expect(planOf([deployment()], [deployment(), second('quay.example/new:1')]).images).toMatchObject([
      { from: undefined, to: 'quay.example/new:1' },
    ]);
  });
});

describe('permissions', () => {
  const rule = (resource: string, ...verbs: string[]) => ({ apiGroups: ['apps'], resources: [resource], verbs });
  const binding = (kind: string, roleKind: string, name: string) =>
    object(`rbac.authorization.k8s.io/v1 ${kind}`, name, {
      roleRef: { kind: roleKind, name },
      subjects: [{ kind: 'ServiceAccount', name: 'app', namespace: 'ops' }],
    });
  const bound = (name: string, ...rules: object[]) => [
    object('rbac.authorization.k8s.io/v1 Role', name, { rules }),
    binding('RoleBinding', 'Role', name),
  ];

  test('only what a subject could not do before is new, whichever role carries it', () => {
    expect(
      planOf(bound('a', rule('deployments', 'get')), bound('b', rule('deployments', 'get', 'delete'))).permissions,
    ).toEqual([
      { subject: 'ServiceAccount ops/app', scope: 'in namespace ops', grants: ['delete on deployments.apps'] },
    ]);
  });

  test('what a wildcard covered is not new, and a wildcard is', () => {
    const [wide, narrow] = [bound('a', rule('*', '*')), bound('a', rule('deployments', 'get'))];
    expect(planOf(wide, narrow).permissions).toEqual([]);
    expect(planOf(narrow, wide).permissions[0].grants).toEqual(['* on *.apps']);
  });

  test('a binding to a role that is not among the objects names the role', () => {
    expect(planOf([], [binding('ClusterRoleBinding', 'ClusterRole', 'cluster-admin')]).permissions).toEqual([
      {
        subject: 'ServiceAccount ops/app',
        scope: 'cluster-wide',
        grants: ['all that ClusterRole cluster-admin allows'],
      },
    ]);
  });

  test("a CSV's permission that becomes cluster-wide is new, and not the other way round", () => {
    const side = (list: string) => [
      csv('1.0.0', {
        install: { spec: { [list]: [{ serviceAccountName: 'app', rules: [rule('deployments', 'get')] }] } },
      }),
    ];
    expect(planOf(side('permissions'), side('clusterPermissions')).permissions).toMatchObject([
      { scope: 'cluster-wide' },
    ]);
    expect(planOf(side('clusterPermissions'), side('permissions')).permissions).toEqual([]);
  });
});
