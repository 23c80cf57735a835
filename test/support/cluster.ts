import { ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import * as https from 'node:https';
import * as net from 'node:net';
import * as os from 'node:os';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toYaml, toYamlStream } from '../../src/core/yaml/write';
import { start } from './cli';
import { tool } from './files';

const START_TIMEOUT_MS = 180_000;

export async function freePort() {
  const server = net.createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as net.AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export interface ClusterOptions {
  /** Whether the server calls admission webhooks. Off by default, as no kubelet runs their pods. */
  webhooks?: boolean;
  /** Another kube-apiserver than the newest, as `tool` takes it. */
  apiServer?: string;
  /** More flags for the kube-apiserver. */
  flags?: Record<string, string>;
}

/** A real etcd and kube-apiserver on loopback, with RBAC. There is no kubelet and no controller manager. */
export class TestCluster {
  /** Starts a cluster before the tests of the enclosing block, and stops it after them. */
  static forSuite(options: ClusterOptions = {}) {
    const cluster = new TestCluster();
    beforeAll(() => cluster.start(options), START_TIMEOUT_MS);
    afterAll(() => cluster.stop());
    return cluster;
  }

  kubeconfig = '';
  private folder = '';
  private port = 0;
  private readonly token = randomUUID();
  private readonly servers: ChildProcess[] = [];
  private agent?: https.Agent;

  /** The environment in which `kubectl` is the test's own and talks to this cluster. */
  get env() {
    return {
      KUBECONFIG: this.kubeconfig,
      KUBECACHEDIR: path.join(this.folder, 'cache'),
      PATH: `${path.dirname(tool('kubectl'))}${path.delimiter}${process.env.PATH}`,
    };
  }

  async start({ apiServer = 'kube-apiserver', flags = {}, webhooks = false }: ClusterOptions = {}) {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'operator-kit-cluster-'));
    const file = (name: string) => path.join(this.folder, name);
    const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    this.port = await freePort();
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    fs.writeFileSync(file('sa.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    fs.writeFileSync(file('tokens.csv'), `${this.token},admin,admin,system:masters\n`);

    this.launch('etcd', {
      'data-dir': file('etcd'),
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peer,
      'unsafe-no-fsync': true,
    });
    this.launch(apiServer, {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': this.port,
      'cert-dir': file('certs'),
      'token-auth-file': file('tokens.csv'),
      'authorization-mode': 'RBAC',
      'allow-privileged': true,
      'service-cluster-ip-range': '10.0.0.0/16',
      'service-account-issuer': 'https://127.0.0.1',
      'service-account-key-file': file('sa.key'),
      'service-account-signing-key-file': file('sa.key'),
      // No controller makes the default ServiceAccount that this plugin waits for.
      'disable-admission-plugins': `ServiceAccount${webhooks ? '' : ',MutatingAdmissionWebhook,ValidatingAdmissionWebhook'}`,
      ...flags,
    });

    const certificate = file('certs/apiserver.crt');
    this.kubeconfig = file('kubeconfig');
    const cluster = { server: `https://127.0.0.1:${this.port}`, 'certificate-authority': certificate };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'admin', user: { token: this.token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      'current-context': 'test',
    };
    fs.writeFileSync(this.kubeconfig, toYaml(config));
    await this.waitUntilReady(certificate);
  }

  async stop() {
    this.agent?.destroy();
    const running = this.servers.splice(0).filter((server) => server.exitCode === null);
    await Promise.all(running.map((server) => new Promise((resolve) => server.on('exit', resolve).kill('SIGKILL'))));
    if (this.folder) fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** Runs kubectl and returns its result, whatever the exit code. */
  kubectl(argv: string[], input?: string) {
    return start(tool('kubectl'), argv, { env: this.env, input }).done;
  }

  /** Applies server-side with strict validation, CRDs and namespaces first. Throws the server's refusal. */
  async apply(objects: any[], { dryRun = false } = {}) {
    const crds = objects.filter(({ kind }) => kind === 'CustomResourceDefinition');
    const first = [...crds, ...objects.filter(({ kind }) => kind === 'Namespace')];
    await this.applyTogether(first, []);
    for (const crd of crds) await this.waitUntilServed(crd);
    const rest = objects.filter((object) => !first.includes(object));
    await this.applyTogether(rest, dryRun ? ['--dry-run=server'] : []);
  }

  /** Creates each namespace that the objects sit in. */
  async createNamespacesOf(objects: any[]) {
    for (const name of new Set(objects.map(({ metadata }) => metadata.namespace).filter(Boolean))) {
      await this.request('POST', '/api/v1/namespaces', { metadata: { name } });
    }
  }

  /** One call to the API as its administrator, far cheaper than kubectl. */
  request(method: string, url: string, body?: unknown, headers: Record<string, string> = {}) {
    const allHeaders = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json', ...headers };
    const options = { host: '127.0.0.1', port: this.port, path: url, method, agent: this.agent, headers: allHeaders };
    return new Promise<{ status: number; body: any }>((resolve, reject) => {
      const request = https.request(options, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (piece) => (text += piece));
        response.on('end', () => {
          const isJson = response.headers['content-type']?.includes('json');
          resolve({ status: response.statusCode!, body: isJson ? JSON.parse(text) : text });
        });
      });
      const sent = body === undefined ? '' : JSON.stringify(body);
      // Node gives the body of a DELETE no length, so the server would read it as the next request.
      request.setHeader('content-length', Buffer.byteLength(sent));
      request.on('error', reject).end(sent);
    });
  }

  private async applyTogether(objects: any[], flags: string[]) {
    if (objects.length === 0) return;
    const argv = ['apply', '--server-side', '--force-conflicts', '--validate=strict', ...flags, '-f', '-'];
    const { code, stderr } = await this.kubectl(argv, toYamlStream(objects));
    if (code !== 0) throw new Error(stderr);
  }

  private async waitUntilServed({ metadata, spec }: any) {
    const version = spec.versions.find(({ served }: any) => served)?.name;
    for (let attempt = 0; version; attempt++) {
      const { body } = await this.request('GET', `/apis/${spec.group}/${version}`);
      if (body.resources?.some(({ name }: any) => name === spec.names.plural)) return;
      if (attempt === 600) throw new Error(`The CRD ${metadata.name} was not established.`);
      await sleep(100);
    }
  }

  private launch(name: string, flags: Record<string, string | number | boolean>) {
    const log = fs.openSync(path.join(this.folder, 'servers.log'), 'a');
    const argv = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    this.servers.push(spawn(tool(name), argv, { stdio: ['ignore', log, log] }));
    fs.closeSync(log);
  }

  private async waitUntilReady(certificate: string) {
    while (this.servers.length > 0 && this.servers.every((server) => server.exitCode === null)) {
      await sleep(200);
      if (!fs.existsSync(certificate)) continue;
      this.agent = new https.Agent({ keepAlive: true, ca: fs.readFileSync(certificate) });
      const isUp = (url: string) =>
        this.request('GET', url).then(
          ({ status }) => status === 200,
          () => false,
        );
      if ((await isUp('/readyz')) && (await isUp('/api/v1/namespaces/default'))) return;
    }
    const log = fs.readFileSync(path.join(this.folder, 'servers.log'), 'utf8');
    throw new Error(`The cluster did not start:\n${log.slice(-2000)}`);
  }
}
