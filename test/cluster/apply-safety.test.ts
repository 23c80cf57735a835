import * as fs from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import * as path from 'node:path';
import { toYaml } from '../../src/core/yaml/write';
import { start, startCli } from '../support/cli';
import { freePort, TestCluster } from '../support/cluster';
import {
  configMap,
  database,
  Delivery,
  eventually,
  namespace,
  object,
  widget,
  widgetCrd,
  workload,
} from '../support/delivery';
import { reference, tempFile, tempFolder, tool } from '../support/files';
import { thirdPartyCrds } from '../support/third-party-crds';

jest.setTimeout(300_000);
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);
const stay = configMap('default/stay');
const RBAC = 'rbac.authorization.k8s.io/v1';

/** The fields that `diff --live` says an apply would change. */
async function changedPaths(input: object[], ...flags: string[]) {
  const run = startCli(['diff', '--live', tempFile(input), '--json', ...flags], { env: cluster.env });
  const { changed, notCompared } = JSON.parse((await run.done).stdout);
  expect(notCompared).toEqual([]);
  return changed.flatMap(({ fields }) => fields.map((field) => field.path));
}

describe('pruning', () => {
  test('what is marked to keep is spared and stays listed, until --prune-data', async () => {
    const kept = [
      { annotations: { 'helm.sh/resource-policy': 'keep' } },
      { annotations: { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true,Prune=false' } },
      { labels: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } },
    ].map((metadata, at) => configMap(`default/kept-${at}`, { metadata }));
    kept.push(database('default/db'));
    await delivery.applied(kept, '--prune', 'keep', '--no-wait');
    const { stdout } = await delivery.applied([stay], '--prune', 'keep');
    expect(stdout).toContain('ConfigMap default/kept-0: it is marked to keep (helm.sh/resource-policy: keep).');
    expect(stdout).toContain('StatefulSet default/db: its volume claims would be deleted with it.');
    expect(stdout).toContain('4 spared');
    expect((await delivery.applied([stay], '--prune', 'keep', '--prune-data')).stdout).toContain('4 pruned');
    for (const each of kept) expect(await delivery.get(each)).toBeUndefined();
  });

  test('the run says what a spared object loses', async () => {
    const crd = widgetCrd('converted.test');
    const clientConfig = { service: { namespace: 'default', name: 'convert' } };
    crd.spec.conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
    const service = object('v1', 'Service', 'default/convert', {
      spec: { selector: { app: 'convert' }, ports: [{ port: 443 }] },
    });
    const kept = workload('Deployment', 'default/kept');
    kept.metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
    kept.spec.template.spec.volumes = [{ name: 'v', configMap: { name: 'mounted' } }];
    const backend = workload('Deployment', 'default/converter', { app: 'convert' });
    await delivery.applied([crd, service, backend, kept, configMap('default/mounted')], '--prune', 'loss', '--no-wait');
    const { stderr } = await delivery.applied([stay], '--prune', 'loss', '--dry-run');
    expect(stderr).toMatch(
      /converted.test stays, but needs Service default\/convert and Deployment default\/converter.*conversion/,
    );
    expect(stderr).toContain('Deployment default/kept stays, but needs ConfigMap default/mounted');
  });

  test('the run says when an operator leaves the input and its resources do not', async () => {
    const rules = [{ apiGroups: ['orphan.test'], resources: ['widgets'], verbs: ['list'] }];
    const [crd, resource] = [widgetCrd('orphan.test'), widget('orphan.test', 'default/w')];
    await delivery.applied([crd, resource, object(RBAC, 'ClusterRole', 'widgets', { rules })], '--prune', 'orphan');
    const { stderr } = await delivery.applied([resource], '--prune', 'orphan', '--dry-run');
    expect(stderr).toMatch(/Widget default\/w stays, but needs ClusterRole widgets.*Nothing will act on it/);
  });

  test('a kuberc changes nothing, and a deletion that did not happen is a failure', async () => {
    const old = configMap('default/old');
    await delivery.applied([stay, old], '--prune', 'rc');
    const idle = tempFolder();
    const script = `#!/bin/sh\n[ "$1" = delete ] && exit 0\nexec "${tool('kubectl')}" "$@"\n`;
    fs.writeFileSync(path.join(idle, 'kubectl'), script, { mode: 0o755 });
    const failed = await delivery.start([stay], ['--prune', 'rc'], { PATH: idle + path.delimiter + cluster.env.PATH })
      .done;
    expect(failed).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/did not delete:\n.*default\/old/),
    });

    const kuberc = reference('faults/delivery/kuberc.yaml');
    const env = { HOME: tempFolder({ '.kube/kuberc': fs.readFileSync(kuberc) }), KUBERC: kuberc };
    expect((await delivery.start([stay], ['--prune', 'rc'], env).done).stdout).toContain('1 pruned');
    expect(await delivery.get(old)).toBeUndefined();
  });
});

describe('the lock', () => {
  const inventoryOf = (name: string) => configMap(`kube-system/cdk8s-operator-kit-${name}`);

  test('a second run stops with nothing changed, and the lock needs only the documented permissions', async () => {
    const verbs = ['get', 'list', 'create', 'patch'];
    const rules = [{ apiGroups: ['', 'apps'], resources: ['configmaps', 'deployments'], verbs }];
    const binding = { roleRef: { kind: 'ClusterRole', name: 'ci' }, subjects: [{ kind: 'User', name: 'ci' }] };
    await cluster.apply([
      object(RBAC, 'ClusterRole', 'ci', { rules }),
      object(RBAC, 'ClusterRoleBinding', 'ci', binding),
    ]);
    const asCi = fs.readFileSync(cluster.kubeconfig, 'utf8').replace(/^( *)token:/m, '$1as: ci\n$&');
    const slow = workload('Deployment', 'default/slow');
    const first = delivery.start([slow], ['--prune', 'lock'], { KUBECONFIG: tempFile(asCi, 'kubeconfig') });
    await first.said(/readiness: waiting/);

    const second = await delivery.apply([configMap('default/second')], '--prune', 'lock');
    expect([second.code, second.stderr]).toEqual([2, expect.stringContaining('Another apply is running')]);
    expect([await delivery.get(configMap('default/second')), await delivery.get(slow)]).toEqual([
      undefined,
      expect.anything(),
    ]);
    await delivery.finishRollout(slow);
    expect((await first.done).code).toBe(0);
    expect((await delivery.get(inventoryOf('lock'))).metadata.annotations).toBeUndefined();
  });

  test('the lock of a run that was killed on another machine expires', async () => {
    await delivery.applied([stay], '--prune', 'stale');
    const lease = JSON.stringify({ version: 1, host: 'elsewhere', pid: 7, renewed: '2099-01-01T00:00:00Z' });
    await delivery.patch(inventoryOf('stale'), { metadata: { annotations: { 'cdk8s-operator-kit/lock': lease } } });
    expect((await delivery.applied([stay], '--prune', 'stale')).stderr).toContain(
      'process 7 on elsewhere no longer renews',
    );
  });
});

describe('runs that must finish', () => {
  test.each([
    ['3', '../helm-3/bin/helm'],
    ['4', 'helm'],
  ])(
    'after a takeover from Helm %s, what the input drops is gone, and what Helm generated stays',
    async (major, helm) => {
      const home = `helm${major}`;
      const release = (env: object[], data: object) => {
        const app = workload('Deployment', `${home}/app`);
        app.spec.template.spec.containers[0].env = env;
        return [app, configMap(`${home}/settings`, { data })];
      };
      const secret = (data: object) => object('v1', 'Secret', `${home}/login`, { data });
      const [a, b] = ['A', 'B'].map((name) => ({ name, value: '1' }));
      const before = release([a, b], { a: '1', b: '1' });
      const mark = { 'helm.sh/resource-policy': 'keep' };
      const marked = { ...before[1], metadata: { ...before[1].metadata, annotations: mark } };
      const chart = tempFolder({
        'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
        'templates/all.yaml': [before[0], marked, secret({ user: 'dQ==', generated: 'Zw==' })],
      });
      const argv = ['install', 'app', chart, '--namespace', home, '--create-namespace'];
      expect(await start(tool(helm), argv, { env: { ...cluster.env, HOME: tempFolder() } }).done).toMatchObject({
        code: 0,
      });
      await delivery.patch(before[1], { data: { theirs: '1' } });
      const { uid, generation } = (await delivery.get(before[0])).metadata;

      const paths = await changedPaths(
        [...release([a], { a: '1' }), secret({ user: 'dQ==' })],
        '--prune',
        home,
        '--adopt',
      );
      expect(paths.filter((each) => !/meta.helm|managed-by/.test(each))).toEqual([
        'data.b',
        'spec.template.spec.containers[main].env[B]',
      ]);

      const { stderr } = await delivery.applied(
        [...before, secret({ user: 'dQ==' })],
        '--prune',
        home,
        '--adopt',
        '--no-wait',
      );
      expect(stderr).toContain('"helm uninstall" would delete it');
      await delivery.applied([...release([a], { a: '1' }), secret({ user: 'dQ==' })], '--prune', home, '--no-wait');
      const app = await delivery.get(before[0]);
      expect([app.metadata.uid, app.spec.template.spec.containers[0].env]).toEqual([uid, [a]]);
      expect(app.metadata.generation).toBeGreaterThan(generation);
      expect((await delivery.get(before[1])).data).toEqual({ a: '1', theirs: '1' });
      expect((await delivery.get(before[1])).metadata.annotations).toEqual(mark);
      expect((await delivery.get(secret({}))).data).toEqual({ user: 'dQ==', generated: 'Zw==' });
    },
  );

  test('what the input drops is gone after a takeover from kubectl, and what it never had stays', async () => {
    const release = (name: string, more: object) => {
      const app = workload('Deployment', `default/${name}`);
      Object.assign(app.spec.template.spec.containers[0], more);
      return app;
    };
    const [a, b] = ['A', 'B'].map((name) => ({ name, value: '1' }));
    const livenessProbe = { httpGet: { port: 80 } };
    const verbs = { created: ['create'], sent: ['apply', '--server-side'] };
    for (const [name, verb] of Object.entries(verbs)) {
      await cluster.kubectl([...verb, '-f', '-'], toYaml(release(name, { env: [a, b], livenessProbe })));
    }
    const [before, after] = [{ env: [a], livenessProbe }, {}].map((more) =>
      Object.keys(verbs).map((name) => release(name, more)),
    );
    await delivery.applied(before, '--prune', 'kubectl', '--adopt', '--no-wait');
    const lost = ['env[A]', 'livenessProbe'].map((field) => `spec.template.spec.containers[main].${field}`);
    expect(await changedPaths(after, '--prune', 'kubectl')).toEqual([...lost, ...lost]);
    await delivery.applied(after, '--prune', 'kubectl', '--no-wait');
    for (const app of after) {
      const [container] = (await delivery.get(app)).spec.template.spec.containers;
      expect([container.env, container.livenessProbe]).toEqual([[b], undefined]);
    }
  });

  test("a key that leaves a Secret's stringData is gone, also where an earlier release sent it", async () => {
    const both = (stringData: object) =>
      ['new', 'old'].map((name) => object('v1', 'Secret', `default/${name}`, { stringData }));
    const [before, after] = [both({ a: '1', b: '2' }), both({ a: '1' })];
    await delivery.applied([before[0]]);
    await cluster.kubectl(
      ['apply', '--server-side', '--field-manager=cdk8s-operator-kit', '-f', '-'],
      toYaml(before[1]),
    );
    expect(await changedPaths(after)).toEqual(['data.b', 'data.b']);
    await delivery.applied(after);
    for (const secret of after) expect((await delivery.get(secret)).data).toEqual({ a: 'MQ==' });
  });

  test.each([
    ['Deployment', 'strategy', 'Recreate'],
    ['StatefulSet', 'updateStrategy', 'OnDelete'],
  ])('a %s leaves rolling updates in place, and comes back', async (kind, field, type) => {
    const before = workload(kind, 'default/strategy');
    const after = { ...before, spec: { ...before.spec, [field]: { type } } };
    await delivery.applied([before], '--no-wait');
    await delivery.applied([after], '--dry-run');
    expect((await delivery.applied([after], '--no-wait')).stdout).toContain('1 applied');
    expect((await delivery.get(before)).spec[field]).toEqual({ type });
    await delivery.applied([before], '--no-wait');
    expect((await delivery.get(before)).spec[field].type).toBe('RollingUpdate');
  });

  test('a placeholder caBundle is left out, also where an earlier apply has stored it', async () => {
    await cluster.apply(thirdPartyCrds().filter(({ spec }) => spec.names.kind === 'Certificate'));
    const text = fs.readFileSync(reference('faults/delivery/placeholder-ca.yaml'), 'utf8');
    await cluster.kubectl(
      ['apply', '--server-side', '--field-manager=cdk8s-operator-kit', '-f', '-'],
      text.split('---')[0],
    );
    const input = tempFile(text.replace('secretName: s', '$&, issuerRef: { name: i }'));
    expect((await delivery.applied(input, '--timeout', '60')).stderr).toContain(
      'tuns.orchard.example is a placeholder',
    );
  });

  test('a cluster whose URL has a path', async () => {
    const strays: string[] = [];
    const [server, authority, token] = ['server', 'certificate-authority', 'token'].map(
      (key) => RegExp(`${key}: "?([^"\\s]+)`).exec(fs.readFileSync(cluster.kubeconfig, 'utf8'))![1],
    );
    const proxy = http.createServer((from, to) => {
      const url = from.url!.replace('/k8s/clusters/c-1', '');
      if (url === from.url) strays.push(url);
      const headers = { ...from.headers, authorization: `Bearer ${token}` };
      const options = { method: from.method, headers, ca: fs.readFileSync(authority) };
      from.pipe(https.request(server + url, options, (it) => it.pipe(to.writeHead(it.statusCode!, it.headers))));
    });
    const port = await freePort();
    proxy.listen(port, '127.0.0.1');
    const clusters = [{ name: 'c', cluster: { server: `http://127.0.0.1:${port}/k8s/clusters/c-1` } }];
    const config = { clusters, contexts: [{ name: 'c', context: { cluster: 'c' } }], 'current-context': 'c' };
    const env = { KUBECONFIG: tempFile(toYaml({ apiVersion: 'v1', kind: 'Config', ...config }), 'kubeconfig') };
    const input = [namespace('far'), ...Array.from({ length: 31 }, (_, at) => configMap(`far/c${at}`))];
    await delivery.applied(input, '--prune', 'far');
    const result = await delivery.start(input.slice(0, -1), ['--prune', 'far'], env).done;
    proxy.close().closeAllConnections();
    expect([result.stderr, strays]).toEqual([expect.not.stringContaining('error'), []]);
    expect(result.stdout).toContain('31 applied, 1 pruned');
  });
});

describe('a kind that nothing will serve', () => {
  const operator = workload('Deployment', 'default/operator');
  const resource = object('late.test/v1', 'Widget', 'default/w');
  const monitor = object('monitoring.coreos.com/v1', 'ServiceMonitor', 'default/m');

  test('stops the preflight though the input has pods, and names its operator', async () => {
    const plugin = object('deviceplugin.intel.com/v1', 'GpuDevicePlugin', 'gpu');
    const { code, stderr } = await delivery.apply([operator, resource, monitor, plugin]);
    expect([code, await delivery.get(operator)]).toEqual([1, undefined]);
    expect(stderr).toMatch(/Widget default\/w.*\n.*the Prometheus Operator.*\n.*the Intel operator/);
  });

  test('is awaited only when a pod of the input may create CRDs, and the kind may be its own', async () => {
    const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace: 'default' }];
    const admin = object(RBAC, 'ClusterRoleBinding', 'op', {
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects,
    });
    expect((await delivery.apply([operator, admin, monitor])).code).toBe(1);
    const run = delivery.start([operator, admin, resource], ['--no-wait']);
    await run.said(/no CRD for Widget.late.test yet/);
    await cluster.apply([widgetCrd('late.test')]);
    expect((await run.done).code).toBe(0);
  });
});

describe("a Secret's values", () => {
  const secret = (fields: object) => object('v1', 'Secret', 'default/hidden', fields);
  const SHOWN = /7\.?741992|MARKER|TUFSS0VS/;

  test.each([[[]], [['--dry-run']]])('are not printed when it is malformed: %j', async (flags) => {
    await delivery.applied([secret({ stringData: { p: 'MARKER0' } })]);
    const malformed = [
      { stringData: { p: 7741992 } },
      { stringData: { p: 7.741992774199278e22 } },
      { stringData: { p: { nested: 'MARKER1' } } },
      { stringData: ['MARKER2'] },
      { stringData: 'MARKER3' },
      { data: { p: 'MARKER4!' } },
      { metadata: { stringData: { p: 'MARKER5' } } },
    ].map((fields: any, at) =>
      secret({ ...fields, metadata: { ...fields.metadata, ...(at > 0 && { name: `s${at}` }) } }),
    );
    const { code, stdout, stderr } = await delivery.apply(malformed, ...flags);
    expect(code).not.toBe(0);
    expect(stderr).toContain('stringData');
    expect(stdout + stderr).not.toMatch(SHOWN);
  });

  test('are not printed when a policy quotes them', async () => {
    const API = 'admissionregistration.k8s.io/v1';
    const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['secrets'] }];
    const validations = [{ expression: 'false', messageExpression: '"weak: " + string(object.data.p)' }];
    await cluster.apply([
      object(API, 'ValidatingAdmissionPolicy', 'quote', { spec: { matchConstraints: { resourceRules }, validations } }),
      object(API, 'ValidatingAdmissionPolicyBinding', 'quote', {
        spec: { policyName: 'quote', validationActions: ['Deny'] },
      }),
    ]);
    const url = '/api/v1/namespaces/default/secrets?dryRun=All';
    await eventually(async () => (await cluster.request('POST', url, { metadata: { name: 'p' } })).status >= 400);
    const { stderr } = await delivery.apply([object('v1', 'Secret', 'default/weak', { stringData: { p: 'MARKER6' } })]);
    expect(stderr).toContain('weak: (hidden)');
  });
});

// Last, as these policies judge every Deployment.
describe("an admission policy's parameter", () => {
  const good = fs.readFileSync(reference('faults/delivery/policy-good.yaml'), 'utf8').split('---\n');

  test('comes before what the policy judges, on the rerun of a failed run too', async () => {
    const typo = await delivery.apply(reference('faults/delivery/policy-typo.yaml'), '--no-wait', '--prune', 'policy');
    expect([typo.code, typo.stderr]).toEqual([1, expect.stringContaining('containers[0].name')]);
    await delivery.applied(tempFile(good.join('---\n')), '--no-wait', '--prune', 'policy');
  });

  test('is applied early for a policy that is not in the input, and a binding that is to go stops nothing', async () => {
    const [crd, parameter, , , web] = good;
    const loseParameter = async () => {
      await cluster.request('DELETE', '/apis/vap.example.com/v1/tops/cap3');
      await cluster.request('DELETE', '/apis/apps/v1/namespaces/default/deployments/web');
      await eventually(async () =>
        /no params/.test((await cluster.kubectl(['create', '--dry-run=server', '-f', '-'], web)).stderr),
      );
    };
    await loseParameter();
    await delivery.applied(tempFile(`${parameter}---\n${web}`), '--no-wait');
    await loseParameter();
    expect((await delivery.apply(tempFile(web), '--no-wait')).code).toBe(1);
    await delivery.applied(tempFile(`${crd}---\n${web}`), '--no-wait', '--prune', 'policy');
  });
});
