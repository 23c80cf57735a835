import * as fs from 'node:fs';
import * as path from 'node:path';
import { Certificates, InstallMode, OperatorDefinition, Watch } from '../../src';
import { findBundles } from '../../src/core/olm/bundle/read';
import {
  CA_PEM,
  CONVERSION,
  define,
  kubebuilderObjects,
  LEASES,
  MUTATING,
  READ_NODES,
  VALIDATING,
  widgetCrdFile,
} from '../constructs/operator/fixtures';
import { TestCluster } from '../support/cluster';
import { configMap, Delivery, eventually, widget, widgetCrd } from '../support/delivery';
import { reference, tempFile, tool } from '../support/files';
import { byIdentity, helm, plainInstall, render, rendered, valuesFlag, writeChart } from '../support/helm-chart';
import { captureWarnings, only } from '../support/synth';

captureWarnings();

const DIGEST = `sha256:${'a'.repeat(64)}`;
const search = define({
  crds: [widgetCrdFile()],
  webhooks: [VALIDATING, MUTATING],
  permissions: [LEASES],
  clusterPermissions: [READ_NODES],
  installModes: Object.values(InstallMode),
  args: ['--leader-elect', '--level', 'info', '--port=8443'],
  env: [{ name: 'MODE', value: '10000000' }],
  operands: { indexer: `quay.example/corp/indexer:3@${DIGEST}` },
});
const values = {
  level: { flag: '--level', allowedValues: ['info', 'debug'] },
  leaderElect: { flag: '--leader-elect' },
  port: { flag: '--port' },
  workers: { flag: '--workers' },
  mode: { env: 'MODE' },
  proxy: { env: 'HTTPS_PROXY', description: 'A "proxy" | {{ .Values }}\nin two lines' },
};
const mill = OperatorDefinition.fromManifests(tempFile(kubebuilderObjects()));
let chart: string;
beforeAll(() => void (chart = writeChart({ definition: search, values })));
const podIn = (objects) => only(objects, 'Deployment').spec.template.spec;

describe('a render is the plain install', () => {
  const secret = { source: 'secret', secretName: 'mine', caBundle: CA_PEM };
  test.each([
    [{}, {}],
    [{ watchNamespaces: ['*'] }, { watch: Watch.allNamespaces() }],
    [{ watchNamespaces: ['ops'] }, { watch: Watch.ownNamespace() }],
    [{ watchNamespaces: ['z', 'ops', '123', 'z'] }, { watch: Watch.namespaces('z', 'ops', '123') }],
    [{ certificates: { source: 'openshift' } }, { certificates: Certificates.openShiftServiceCa() }],
    [
      { watchNamespaces: ['a'], certificates: secret },
      { watch: Watch.namespaces('a'), certificates: Certificates.fromSecret('mine', CA_PEM) },
    ],
  ])('with %j', async (given, options) => {
    expect(await rendered(chart, given)).toEqual(plainInstall(search, options));
  });

  test.each(['mill-system', 'true', '123'])("of a project's manifests, in the namespace %s", async (namespace) => {
    const dir = writeChart({ definition: mill });
    expect(await rendered(dir, {}, namespace)).toEqual(plainInstall(mill, { namespace }));
    const certificates = Certificates.fromSecret('mine', CA_PEM);
    expect(await rendered(dir, { certificates: secret }, namespace)).toEqual(
      plainInstall(mill, { namespace, certificates }),
    );
  });

  test('under Helm 3 too', async () => {
    expect(await rendered(chart, {}, 'ops', tool('../helm-3/bin/helm'))).toEqual(plainInstall(search));
  });

  test("whatever the author's text holds", async () => {
    const texts = [
      '{{ .Release.Name }}',
      '{{{',
      '}} {{-',
      '<no value>',
      'a\n---\n{{ b }}\n',
      'end\n',
      '`"\\%s',
      '\u007f\u2028',
      '1e3',
      'a.mill-system.svc {{ <no value> "\n',
    ];
    const data = Object.fromEntries(texts.map((text, index) => [`k${index}`, text]));
    const objects = kubebuilderObjects();
    only(objects, 'CustomResourceDefinition').spec.versions[0].schema.openAPIV3Schema.description = texts.join('');
    podIn(objects).containers[1].args = texts;
    podIn(objects).containers[1].env = texts.map((value, index) => ({ name: `V${index}`, value }));
    const definition = OperatorDefinition.fromManifests(
      tempFile([...objects, configMap('mill-system/texts', { data, metadata: { annotations: data } })]),
    );
    const dir = writeChart({ definition, values: { first: { env: 'V0' }, lines: { env: 'V4' } } });
    expect(await rendered(dir)).toEqual(plainInstall(definition));
    const given = podIn(await render(dir, { first: '{{ fail "x" }}', extraArgs: ['{{ . }}: "'] })).containers[1];
    expect([given.env[0].value, given.args.at(-1)]).toEqual(['{{ fail "x" }}', '{{ . }}: "']);
  });

  test.each(findBundles(reference('bundles')).map((dir) => path.basename(dir)))(
    'of %s, whose chart passes lint',
    async (name) => {
      const definition = OperatorDefinition.fromBundle(reference('bundles', name));
      let plain;
      try {
        plain = plainInstall(definition);
      } catch (error) {
        // What no plain install can hold, no chart can.
        expect(() => writeChart({ definition })).toThrow();
        return;
      }
      const dir = writeChart({ definition });
      const [objects] = await Promise.all([rendered(dir), helm(['lint', '--strict', dir])]);
      expect(objects).toEqual(plain);
    },
  );
});

describe('values', () => {
  const SAMPLES = {
    repository: 'other.example/a',
    tag: '9',
    digest: `sha256:${'b'.repeat(64)}`,
    replicas: 0,
    resources: { limits: { cpu: 7 } },
    securityContext: { runAsUser: 1000660000 },
    podSecurityContext: { fsGroup: 7 },
    imagePullPolicy: 'Never',
    extraArgs: ['--more'],
    extraEnv: [{ name: 'MORE', value: '1' }],
    imagePullSecrets: [{ name: 'pull' }],
    nodeSelector: { pool: 'a' },
    tolerations: [{ operator: 'Exists' }],
    affinity: { nodeAffinity: {} },
    topologySpreadConstraints: [{ maxSkew: 1 }],
    priorityClassName: 'high',
    podLabels: { a: 'b' },
    podAnnotations: { a: 'b' },
    commonLabels: { a: 'b' },
    commonAnnotations: { a: 'b' },
    enabled: false,
    keep: false,
    watchNamespaces: ['a'],
    source: 'openshift',
    secretName: 'other',
    caBundle: btoa(CA_PEM.replace('Q0E', 'Q0F')),
    level: 'debug',
    leaderElect: false,
    port: 1,
    workers: 10000000,
    mode: 'x',
    proxy: 'y',
  };
  const leavesOf = (schema, at: string[] = []): string[][] =>
    Object.entries<any>(schema.properties).flatMap(([name, child]) =>
      child.description ? [[...at, name]] : child.properties ? leavesOf(child, [...at, name]) : [],
    );
  const nested = (at: string[], value) => at.reduceRight((inner, name) => ({ [name]: inner }), value);

  test('each changes the output, and is in the README', async () => {
    const leaves = leavesOf(JSON.parse(fs.readFileSync(path.join(chart, 'values.schema.json'), 'utf8')));
    expect(new Set(leaves.map((at) => at.at(-1)))).toEqual(new Set(Object.keys(SAMPLES)));
    const secret = { source: 'secret', secretName: 'mine', caBundle: CA_PEM };
    const unpinned = { images: { indexer: { digest: '' } } };
    const [usual, secured] = await Promise.all([
      render(chart, unpinned),
      render(chart, { ...unpinned, certificates: secret }),
    ]);
    for (const at of leaves) {
      const needsSecret = ['secretName', 'caBundle'].includes(at.at(-1)!);
      const given: any = { ...unpinned, ...nested(at, SAMPLES[at.at(-1)!]) };
      if (needsSecret) given.certificates = { ...secret, ...given.certificates };
      if (at[0] === 'images') given.images.indexer = { digest: '', ...given.images.indexer };
      expect([at, await render(chart, given)]).not.toEqual([at, needsSecret ? secured : usual]);
      expect(fs.readFileSync(path.join(chart, 'README.md'), 'utf8')).toContain(`| \`${at.join('.')}\` |`);
    }
  });

  test('land where they say, and keep their types', async () => {
    const { repository, tag, digest, enabled, keep, source, secretName, caBundle, ...top } = SAMPLES;
    const extraEnv = [{ name: 'WATCH_NAMESPACE', value: 'mine' }];
    const objects = await render(chart, { ...top, extraEnv, image: { repository, tag, digest }, crds: { keep } });
    const { spec } = only(objects, 'Deployment');
    const [container] = spec.template.spec.containers;
    expect(spec).toMatchObject({
      replicas: 0,
      template: { metadata: { labels: { a: 'b' } }, spec: { nodeSelector: { pool: 'a' } } },
    });
    expect(container).toMatchObject({
      image: `other.example/a:9@${digest}`,
      securityContext: { runAsUser: 1000660000 },
    });
    expect(container.args).toEqual([
      '--leader-elect=false',
      '--level=debug',
      '--port=1',
      '--workers=10000000',
      '--more',
    ]);
    expect(container.env.filter(({ name }) => /^(WATCH|MODE|HTTPS)/.test(name))).toEqual([
      { name: 'MODE', value: 'x' },
      { name: 'HTTPS_PROXY', value: 'y' },
      ...extraEnv,
    ]);
    expect(objects.filter(({ metadata }) => metadata.labels.a !== 'b' || metadata.annotations.a !== 'b')).toEqual([]);
    expect(JSON.stringify(objects)).not.toContain('resource-policy');
  });

  test('reach a sidecar apart from the operator', async () => {
    const given = { containers: { kubeRbacProxy: { extraArgs: ['-v'] } }, images: { proxy: { tag: 'v1' } } };
    const [proxy, manager] = podIn(await render(writeChart({ definition: mill }), given)).containers;
    expect([proxy.args, proxy.image, manager.args]).toEqual([['-v'], 'quay.example/tools/proxy:v1', undefined]);
  });

  test.each([
    [{ replicaCount: 2 }, /replicaCount/],
    [{ resources: { limts: {} } }, /limts/],
    [{ affinity: { nodeAffinity: { required: {} } } }, /required/],
    [{ image: { tag: 1.1 } }, /tag/],
    [{ extraEnv: [{ name: 'A', value: 1 }] }, /value/],
    [{ level: 'loud' }, /level is "loud". Use one of info, debug/],
    [{ images: { indexer: { tag: '4' } } }, /would still pull images.indexer.digest/],
    [{ certificates: { source: 'secret' } }, /set certificates.secretName and/],
    [{ certificates: { secretName: 'a' } }, /have no effect/],
    [
      { certificates: { source: 'secret', secretName: 'a', caBundle: btoa('-----BEGIN PRIVATE KEY-----') } },
      /holds a private key/,
    ],
    [{ watchNamespaces: ['*', 'a'] }, /beside other namespaces/],
    [{ podLabels: { 'app.kubernetes.io/name': 'b' } }, /by which the pods are selected/],
  ])('%j fails the render with the cause', async (given, cause) => {
    await expect(render(chart, given)).rejects.toThrow(cause);
  });

  test('a watch that the operator does not support fails the render', async () => {
    const definition = define({
      crds: [widgetCrdFile()],
      webhooks: [CONVERSION],
      installModes: [InstallMode.ALL_NAMESPACES],
    });
    await expect(render(writeChart({ definition }), { watchNamespaces: ['a'] })).rejects.toThrow(
      /cannot watch. It takes \["\*"\]/,
    );
  });
});

describe('on a cluster', () => {
  const cluster = TestCluster.forSuite();
  const delivery = new Delivery(cluster);
  const run = (...argv: string[]) => helm(argv, { KUBECONFIG: cluster.kubeconfig });
  const release = (version: string, group: string, size = {}) =>
    define({
      name: group.split('.')[0],
      version,
      crds: [tempFile([widgetCrd(group, { size })])],
      permissions: [LEASES],
    });

  test('a chart installs, upgrades with a changed CRD, rolls back and uninstalls, and a custom resource survives', async () => {
    const [crd, resource] = [widgetCrd('life.test'), widget('life.test', 'life/w')];
    const sizeSchema = async () =>
      (await delivery.get(crd)).spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size;
    await run(
      'install',
      'r',
      writeChart({ definition: release('1.0.0', 'life.test') }),
      '-n',
      'life',
      '--create-namespace',
    );
    await eventually(
      async () =>
        (await cluster.request('POST', '/apis/life.test/v1/namespaces/life/widgets', resource)).status === 201,
    );
    const { uid } = (await delivery.get(resource)).metadata;

    await run('upgrade', 'r', writeChart({ definition: release('1.1.0', 'life.test', { maximum: 9 }) }), '-n', 'life');
    expect(await sizeSchema()).toEqual({ type: 'integer', maximum: 9 });
    await run('rollback', 'r', '1', '-n', 'life');
    expect(await sizeSchema()).toEqual({ type: 'integer' });
    await run('uninstall', 'r', '-n', 'life');
    expect((await cluster.request('GET', '/apis/apps/v1/namespaces/life/deployments')).body.items).toEqual([]);
    expect((await delivery.get(resource)).metadata.uid).toBe(uid);
  });

  test('a chart takes over the plain install without replacing its pods', async () => {
    const definition = release('1.0.0', 'over.test');
    const objects = Object.values<any>(plainInstall(definition, { namespace: 'over', createNamespace: true }));
    await cluster.apply(objects);
    const before = await delivery.get(only(objects, 'Deployment'));
    await run('install', 'r', writeChart({ definition }), '-n', 'over', '--take-ownership');
    const after = await delivery.get(only(objects, 'Deployment'));
    expect([after.metadata.uid, after.spec]).toEqual([before.metadata.uid, before.spec]);
  });

  test('a missing cert-manager is named, and another source does without it', async () => {
    await expect(run('install', 's', chart, '-n', 'certs', '--create-namespace')).rejects.toThrow(
      /The cluster lacks cert-manager.*change certificates.source to openshift or secret/,
    );
    await run(
      'install',
      's',
      chart,
      '-n',
      'certs',
      '--create-namespace',
      ...valuesFlag({ certificates: { source: 'openshift' } }),
    );
    const objects = await render(chart, { certificates: { source: 'openshift' } }, 'certs');
    expect(byIdentity(await Promise.all(objects.map((each) => delivery.get(each))))).toMatchObject(byIdentity(objects));
  });
});
