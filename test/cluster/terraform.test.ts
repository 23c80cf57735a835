import * as fc from 'fast-check';
import { TestCluster } from '../support/cluster';
import { configMap, Delivery, eventually, namespace, object, widget, widgetCrd, workload } from '../support/delivery';
import { Tofu } from '../support/tofu';

jest.setTimeout(600_000);
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);

const pieces = fc.constantFrom('$', '%', '{', '}', '${', '%{', '~', '\\', '"', '\n', '\r', 'a', ' ', '$(A)', 'é', '😀');
const TEXTS = [
  ...['${HOME}', '%{if a}', '$${a}', '$$${a}', '%%{a}', '$%{a}', '$$', '$', '', '007', '\ufeffa', '\r${a}'],
  ...fc.sample(fc.string({ unit: pieces, maxLength: 8 }), { seed: 8, numRuns: 300 }),
];
const texts = configMap('tf/texts', { data: Object.fromEntries(TEXTS.map((text, index) => [`k${index}`, text])) });
const secret = object('v1', 'Secret', 'tf/secret', { stringData: { a: '${x}' }, data: { b: 'YW\nJj' } });

function daemonSet(image: string) {
  const result = workload('DaemonSet', 'tf/agent', { image });
  const { metadata, spec } = result.spec.template;
  Object.assign(result, { status: {} });
  Object.assign(result.metadata, { creationTimestamp: null, labels: {} });
  Object.assign(result.spec, { minReadySeconds: 0 });
  Object.assign(metadata, { creationTimestamp: null, annotations: { empty: '' } });
  Object.assign(spec, {
    hostNetwork: false,
    tolerations: [],
    nodeSelector: {},
    priorityClassName: '',
    automountServiceAccountToken: false,
    volumes: [
      { name: 'a', emptyDir: {} },
      { name: 'b', emptyDir: { sizeLimit: '2048Mi' } },
      { name: 'c', hostPath: { path: '/c', type: '' } },
    ],
  });
  Object.assign(spec.containers[0], {
    args: ['', '--home=${HOME}'],
    env: [{ name: 'EMPTY', value: '' }],
    ports: [{ containerPort: 80, hostPort: 0 }],
    readinessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds: 0, timeoutSeconds: 0 },
    resources: { limits: { cpu: '1000m', memory: '1024Mi', 'example.com/gpu': 1 }, requests: { cpu: 0.5 } },
    securityContext: { privileged: false, runAsUser: 0, capabilities: { add: [] } },
    volumeMounts: [{ name: 'a', mountPath: '/a', readOnly: false }],
  });
  return result;
}

function awkwardObjects(image: string) {
  const crd = widgetCrd('tf.test', { size: { nullable: false, default: 0, minimum: 0, description: '' } });
  crd.spec.versions[0].schema.openAPIV3Schema.description = image;
  Object.assign(crd.spec, { preserveUnknownFields: false });
  Object.assign(crd, { status: { storedVersions: [] } });
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.map = {
    type: 'object',
    additionalProperties: { type: 'string' },
  };
  const rbac = 'rbac.authorization.k8s.io';
  const rules = [{ apiGroups: [''], resources: ['pods'], resourceNames: [], verbs: ['get'] }];
  return [
    crd,
    namespace('tf'),
    texts,
    secret,
    configMap('homeless'),
    object(`${rbac}/v1`, 'ClusterRole', 'stray/system:tf.reader', { rules }),
    object(`${rbac}/v1`, 'ClusterRoleBinding', 'tf', {
      roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'system:tf.reader' },
      subjects: [{ apiGroup: '', kind: 'ServiceAccount', name: 'a', namespace: 'tf' }],
    }),
    object('v1', 'Service', 'tf/service', {
      spec: { selector: {}, externalIPs: [], ports: [{ port: 80, targetPort: 0 }] },
    }),
    object('v1', 'ResourceQuota', 'kube-public/quota', { spec: { hard: { pods: 1000, memory: '1.5Gi' } } }),
    object('networking.k8s.io/v1', 'NetworkPolicy', 'tf/policy', {
      spec: { podSelector: {}, ingress: [{}], egress: [] },
    }),
    daemonSet(image),
    { ...widget('tf.test', 'tf/bumped'), spec: { note: image } },
    { ...widget('tf.test', 'tf/w'), spec: { size: 0, note: '', map: { '${key}': '%{value}', '//': 'kept' } } },
  ];
}

test('what breaks the provider applies, plans empty, takes a bump in place and is destroyed', async () => {
  const tofu = new Tofu(cluster);
  await tofu.write(awkwardObjects('example.com/app:1'));
  await tofu.apply();
  await tofu.requireEmptyPlan();

  expect((await delivery.get(texts)).data).toEqual(texts.data);
  expect((await delivery.get(secret)).data).toEqual({ a: btoa('${x}'), b: 'YWJj' });
  expect((await delivery.get(widget('tf.test', 'tf/w'))).spec).toEqual(awkwardObjects('').at(-1).spec);
  const before = await delivery.get(daemonSet(''));
  expect(before.metadata.managedFields[0].manager).toBe('cdk8s-operator-kit');
  expect(before.spec.template.spec).toMatchObject({
    automountServiceAccountToken: false,
    containers: [{ args: ['', '--home=${HOME}'], securityContext: { privileged: false, runAsUser: 0 } }],
  });

  // Another manager owns the image now, so the bump has to force.
  const edit = ['set', 'image', '-n', 'tf', 'daemonset/agent', 'main=example.com/edited:1'];
  expect((await cluster.kubectl(edit)).code).toBe(0);
  await tofu.write(awkwardObjects('example.com/app:2').slice(0, -1));
  const changed = ['10-definitions', '30-workloads', '40-custom-resources'];
  expect(await tofu.apply(changed)).toEqual([
    '0 added, 1 changed, 0 destroyed',
    '0 added, 1 changed, 0 destroyed',
    '0 added, 1 changed, 1 destroyed',
  ]);
  await tofu.requireEmptyPlan(changed);
  const after = await delivery.get(daemonSet(''));
  expect([after.metadata.uid, after.spec.template.spec.containers[0].image]).toEqual([
    before.metadata.uid,
    'example.com/app:2',
  ]);

  await tofu.destroy();
  for (const each of [namespace('tf'), widgetCrd('tf.test'), texts, configMap('default/homeless'), daemonSet('')]) {
    expect(await delivery.get(each)).toBeUndefined();
  }
});

test('with --wait an apply lasts until the rollout ends, while the controller annotates the Deployment', async () => {
  const tofu = new Tofu(cluster);
  for (const revision of [1, 2]) {
    const deployment = workload('Deployment', 'default/awaited', { image: `example.com/app:${revision}` });
    await tofu.write([deployment], '--wait');
    let hasEnded = false;
    const applying = tofu.apply().finally(() => (hasEnded = true));
    await eventually(
      async () => hasEnded || JSON.stringify(await delivery.get(deployment))?.includes(`app:${revision}`),
    );
    await delivery.patch(deployment, {
      metadata: { annotations: { 'deployment.kubernetes.io/revision': `${revision}` } },
    });
    expect(hasEnded).toBe(false);
    await delivery.finishRollout(deployment);
    await applying;
  }
  await tofu.requireEmptyPlan();
});

test("a Pod's tolerations and a Job's labels apply, though the server adds to them", async () => {
  const { template } = workload('Deployment', 'a').spec;
  Object.assign(template.spec, { restartPolicy: 'Never', tolerations: [{ key: 'a', operator: 'Exists' }] });
  const tofu = new Tofu(cluster);
  await tofu.write([object('v1', 'Pod', 'pod', template), object('batch/v1', 'Job', 'job', { spec: { template } })]);
  expect(await tofu.apply()).toEqual(['2 added, 0 changed, 0 destroyed']);
  await tofu.requireEmptyPlan();
});
