import { NO_TARGET } from '../../../src/core/check/target';
import { findingsIn } from '../../support/check';
import { csv, deployment, grant, namespace, object } from './objects';
import { widget, widgetCrd } from './schema-cases';

const RULES = ['broken-reference', 'missing-object', 'missing-dependency'];
const RBAC = 'rbac.authorization.k8s.io/v1';
const complete = (provides = ['cert-manager.io', 'operators.coreos.com']) => ({
  ...NO_TARGET,
  complete: true,
  provides,
});

function references(objects: any[], target = NO_TARGET) {
  const all = [namespace('ops'), namespace('other'), ...objects];
  return findingsIn(all, { targetOf: () => target }).filter(({ ruleId }) => RULES.includes(ruleId));
}

const core = (kind: string, rest = {}, inNamespace = 'ops') =>
  object('v1', kind, { name: 'x', namespace: inNamespace }, rest);
const container = (fields: any) => deployment({ containers: [{ name: 'main', image: 'a', ...fields }] });
const volume = (source: any) => deployment({ volumes: [{ name: 'v', ...source }] });
const service = (spec: any, name = 'x') => object('v1', 'Service', { name, namespace: 'ops' }, { spec });
const binding = (roleRef: any, subjects: any[] = []) =>
  object(RBAC, 'RoleBinding', { name: 'b', namespace: 'ops' }, { roleRef, subjects });
const VIEW = { kind: 'ClusterRole', name: 'view' };
const webhook = (clientConfig: any = {}, annotations = {}) =>
  object(
    'admissionregistration.k8s.io/v1',
    'ValidatingWebhookConfiguration',
    { name: 'hook', annotations },
    {
      webhooks: ['a', 'b'].map((name) => ({
        name,
        clientConfig: { service: { name: 'x', namespace: 'ops' }, caBundle: 'YQ==', ...clientConfig },
      })),
    },
  );
const certificate = (spec: any) =>
  object(
    'cert-manager.io/v1',
    'Certificate',
    { name: 'x', namespace: 'ops' },
    { spec: { dnsNames: ['x.ops.svc'], ...spec } },
  );
const INJECTED = { 'cert-manager.io/inject-ca-from': 'ops/x' };
const HTTPS = service({ ports: [{ port: 443 }] });
const ingress = (port: any) =>
  object(
    'networking.k8s.io/v1',
    'Ingress',
    { name: 'i', namespace: 'ops' },
    {
      spec: {
        rules: [{ http: { paths: ['/a', '/b'].map((path) => ({ path, backend: { service: { name: 'x', port } } })) } }],
      },
    },
  );
const autoscaler = (kind: string) =>
  object(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    { name: 'h', namespace: 'ops' },
    { spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind, name: 'app' } } },
  );
const probed = (probe: string, port: string) =>
  container({ ports: [{ name: 'http' }], [probe]: { httpGet: { port } } });

describe.each<[string, any[], any]>([
  ["a pod's account", [deployment({ serviceAccountName: 'x' })], core('ServiceAccount')],
  ['a pull secret', [deployment({ imagePullSecrets: [{ name: 'x' }] })], core('Secret')],
  ['a mounted Secret', [volume({ secret: { secretName: 'x' } })], core('Secret')],
  ['a projected ConfigMap', [volume({ projected: { sources: [{ configMap: { name: 'x' } }] } })], core('ConfigMap')],
  ['a claim', [volume({ persistentVolumeClaim: { claimName: 'x' } })], core('PersistentVolumeClaim')],
  [
    'a variable',
    [container({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'x', key: 'k' } } }] })],
    core('Secret'),
  ],
  ['all variables', [container({ envFrom: [{ configMapRef: { name: 'x' } }] })], core('ConfigMap')],
  ["a binding's role", [binding({ kind: 'Role', name: 'x' })], object(RBAC, 'Role', { name: 'x', namespace: 'ops' })],
  ["a binding's subject", [binding(VIEW, [{ kind: 'ServiceAccount', name: 'x' }])], core('ServiceAccount')],
  ["a Service's pods", [service({ selector: { app: 'a' } })], deployment()],
  ["an Ingress's Service", [ingress({ number: 443 })], HTTPS],
  ["an autoscaler's workload", [autoscaler('Deployment')], deployment()],
  ["a webhook's Service", [webhook()], HTTPS],
  ["a webhook's Certificate", [webhook({}, INJECTED), HTTPS], certificate({})],
  [
    "a Certificate's Issuer",
    [certificate({ issuerRef: { name: 'x' } })],
    object('cert-manager.io/v1', 'Issuer', { name: 'x', namespace: 'ops' }),
  ],
])('%s', (_title, users, referent) => {
  const moved = (to?: string) => ({ ...referent, metadata: { ...referent.metadata, namespace: to } });

  test('gives no finding when it is there, or may turn out to be', () => {
    for (const to of ['ops', undefined]) expect(references([...users, moved(to)], complete())).toEqual([]);
  });

  test('is silent when merely absent, and an error under a complete target', () => {
    expect(references(users)).toEqual([]);
    expect(references(users, complete())).toMatchObject([{ ruleId: 'missing-object', severity: 'error' }]);
  });

  test('warns when it is in another namespace, and names it', () => {
    const text = expect.stringContaining(`${referent.kind} other/`);
    expect(references([...users, moved('other')])).toMatchObject([
      { ruleId: 'broken-reference', severity: 'warning', text },
    ]);
    expect(references([...users, moved('other')], complete())).toMatchObject([{ severity: 'error' }]);
  });
});

test.each<[string, any[], string]>([
  [
    'a key that a ConfigMap lacks',
    [volume({ configMap: { name: 'x', items: [{ key: 'conf' }] } }), core('ConfigMap', { data: { config: '' } })],
    'nearest key is "config"',
  ],
  [
    'a Role that is a ClusterRole',
    [binding({ kind: 'Role', name: 'x' }), object(RBAC, 'ClusterRole', { name: 'x' })],
    'Name the ClusterRole',
  ],
  [
    "a selector that misses its namesake's pods",
    [service({ selector: { app: 'b' } }, 'app'), deployment()],
    '{"app":"a"}',
  ],
  [
    'a port name that no pod has',
    [
      service({ selector: { app: 'a' }, ports: [{ port: 80, targetPort: 'web' }] }),
      container({ ports: [{ name: 'http' }] }),
    ],
    'Use http or a number',
  ],
  ["an Ingress's port", [ingress({ number: 80 }), HTTPS], 'Use the number 443'],
  ["the name of an Ingress's port", [ingress({ name: 'web' }), HTTPS], '/port/name is "web"'],
  ['an autoscaler for another kind', [autoscaler('StatefulSet'), deployment()], 'Name the Deployment'],
  ["a probe's port", [probed('readinessProbe', 'web')], 'never ready. Use http or a number'],
  ["a webhook's port", [webhook(), service({ ports: [{ port: 9443 }] })], 'has no port 443'],
  [
    'a certificate for another host',
    [webhook({}, INJECTED), certificate({ dnsNames: ['x.system.svc'] })],
    'Add x.ops.svc',
  ],
  ['an injection with no namespace', [webhook({}, { 'cert-manager.io/inject-ca-from': 'x' })], 'namespace/name'],
])('%s is a contradiction', (_title, objects, text) => {
  expect(references(objects)).toMatchObject([{ ruleId: 'broken-reference', text: expect.stringContaining(text) }]);
});

const mounter = volume({ secret: { secretName: 'tls' } });
const maker = (fields: any) =>
  deployment(
    { serviceAccountName: 'operator', containers: [{ name: 'main', image: 'a', ...fields }] },
    { name: 'maker' },
  );
const allowedTo = (verb: string) => [
  object('v1', 'ServiceAccount', { name: 'operator', namespace: 'ops' }),
  ...grant([{ apiGroups: [''], resources: ['secrets'], verbs: [verb] }], 'ops'),
];
const converted = (...versions: string[]) => {
  const crd: any = widgetCrd({});
  crd.spec.versions = versions.map((name) => ({ ...crd.spec.versions[0], name }));
  crd.spec.conversion = { webhook: { clientConfig: { service: { name: 'x', namespace: 'ops' }, caBundle: 'YQ==' } } };
  return crd;
};
const claims = { volumeClaimTemplates: [{ metadata: { name: 'data' } }] };

test.each<[string, any[]]>([
  ['an optional Secret', [volume({ secret: { secretName: 'x', optional: true } })]],
  [
    "Kubernetes's own objects",
    [
      binding(VIEW, [{ kind: 'ServiceAccount', name: 'default', namespace: 'kube-system' }]),
      volume({ configMap: { name: 'kube-root-ca.crt' } }),
    ],
  ],
  ['the Secret of a Certificate', [mounter, certificate({ secretName: 'tls' })]],
  [
    'a Secret that a custom resource names',
    [mounter, widgetCrd({}), widget({ target: { name: 'tls' } }, { namespace: 'ops' })],
  ],
  [
    'a Secret that a Job is told of',
    [mounter, { ...container({ args: ['--secret-name=tls'] }), apiVersion: 'batch/v1', kind: 'Job' }],
  ],
  [
    'a Secret that a server is told of and may create',
    [mounter, maker({ args: ['--ca=tls'] }), ...allowedTo('create')],
  ],
  [
    'the Secret that OLM makes for a CSV',
    [csv({}, {}, { volumes: [{ name: 'v', secret: { secretName: 'operator-service-cert' } }] })],
  ],
  [
    "a Secret in such a server's variable",
    [mounter, maker({ env: [{ name: 'CA', value: 'tls' }] }), ...allowedTo('*')],
  ],
  ['the conversion webhook of a CRD with one version', [converted('v1')]],
  ['an action in place of a backend', [ingress({ name: 'use-annotation' })]],
  ['a named port of a probe', [probed('readinessProbe', 'http')]],
  ["Kubernetes's own priority", [deployment({ priorityClassName: 'system-node-critical' })]],
  [
    "a StatefulSet's claim",
    [
      volume({ persistentVolumeClaim: { claimName: 'data-db-0' } }),
      object('apps/v1', 'StatefulSet', { name: 'db' }, { spec: claims }),
    ],
  ],
  [
    'a key of a Secret that is still empty',
    [volume({ secret: { secretName: 'x', items: [{ key: 'k' }] } }), core('Secret')],
  ],
  [
    'a label that a controller adds',
    [service({ selector: { app: 'a', 'statefulset.kubernetes.io/pod-name': 'a-0' } }), deployment()],
  ],
  [
    'a port number that no pod declares',
    [service({ selector: { app: 'a' }, ports: [{ port: 80, targetPort: 81 }] }), deployment()],
  ],
  ['a namespace on a cluster-scoped object', [object(RBAC, 'ClusterRole', { name: 'x', namespace: 'none' })]],
])('%s is no fault, even under a complete target', (_title, objects) => {
  expect(references(objects, complete())).toEqual([]);
});

test('a Secret stays absent when its server may only read it, or cannot start without it', () => {
  const server = maker({ args: ['--ca=tls'] });
  expect(references([mounter, server, ...allowedTo('get')], complete())).toMatchObject([{ severity: 'error' }]);
  server.spec.template.spec.volumes = mounter.spec.template.spec.volumes;
  expect(references([server, ...allowedTo('create')], complete())).toMatchObject([{ severity: 'error' }]);
});

test('the conversion webhook of a CRD with two versions is followed', () => {
  expect(references([converted('v1', 'v2')], complete())).toMatchObject([{ ruleId: 'missing-object' }]);
});

test.each([
  ['db-app', 'ops', 'warning'],
  ['tls-db', 'ops', 'warning'],
  ['dba-app', 'ops', 'error'],
  ['db-app', 'other', 'error'],
])('the absent Secret %s, with a custom resource db in %s, is a %s', (secretName, inNamespace, severity) => {
  const objects = [
    volume({ secret: { secretName } }),
    widgetCrd({}),
    widget({}, { name: 'db', namespace: inNamespace }),
  ];
  expect(references(objects, complete())).toMatchObject([{ severity }]);
});

test.each<[string, any[]]>([
  ['an absent PriorityClass', [deployment({ priorityClassName: 'high' })]],
  ["a liveness probe's port", [probed('livenessProbe', 'web')]],
  ["an Ingress to the pods' port", [ingress({ number: 81 }), service({ ports: [{ port: 80, targetPort: 81 }] })]],
])('%s only warns under a complete target', (_title, objects) => {
  expect(references(objects, complete())).toMatchObject([{ severity: 'warning' }]);
});

test('an absent namespace or CRD is one error under a complete target, however many objects need it', () => {
  const objects = ['a', 'b'].map((name) => widget({}, { name, namespace: 'none' }));
  expect(references(objects)).toEqual([]);
  expect(references(objects, complete()).map(({ path, severity }) => [path, severity])).toEqual([
    ['/metadata/namespace', 'error'],
    ['/kind', 'error'],
  ]);
  expect(references([widget({})], complete(['example.com']))).toEqual([]);
  expect(references([certificate({})], complete([]))[0].text).toContain('add cert-manager');
});

test('a CRD that a Subscription may bring only warns', () => {
  const subscription = object('operators.coreos.com/v1alpha1', 'Subscription', { name: 's' });
  expect(references([widget({}), subscription], complete())).toMatchObject([{ severity: 'warning' }]);
});

test('under a complete target, a webhook needs something that gives it a certificate authority', () => {
  const objects = [webhook({ caBundle: undefined }), HTTPS];
  const rules = [{ apiGroups: ['*'], resources: ['validatingwebhookconfigurations'], verbs: ['patch'] }];
  const writer = [
    object(RBAC, 'ClusterRole', { name: 'w' }, { rules }),
    object(RBAC, 'ClusterRoleBinding', { name: 'w' }, { roleRef: { kind: 'ClusterRole', name: 'w' } }),
  ];
  expect(references(objects, complete())).toMatchObject([{ path: '/webhooks/0/clientConfig/caBundle' }]);
  expect([references(objects), references([...objects, ...writer], complete())]).toEqual([[], []]);
});

test("a CSV's required API warns until a CRD serves it or the target provides its group", () => {
  const needs = (version: string) =>
    csv({ customresourcedefinitions: { required: [{ name: 'widgets.example.com', kind: 'Widget', version }] } });
  const text = expect.stringContaining('op needs widgets.example.com v1');
  expect(references([needs('v1')])).toMatchObject([{ ruleId: 'missing-dependency', severity: 'warning', text }]);
  expect(references([needs('v1')], complete())).toMatchObject([{ severity: 'error' }]);
  expect(references([needs('v2'), widgetCrd({})])).toHaveLength(1);
  expect(references([needs('v1'), widgetCrd({})])).toEqual([]);
  expect(references([needs('v1')], { ...NO_TARGET, provides: ['example.com'] })).toEqual([]);
});
