import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { gzipSync } from 'node:zlib';
import { tarOf } from '../../src/cli/push/archive';
import { start, startCli, startScript } from '../support/cli';
import { TestCluster } from '../support/cluster';
import { LOGIN, startDockerRegistry } from '../support/docker-registry';
import { readTree, ROOT, tempFolder, tool } from '../support/files';
import { digestOf } from '../support/images';
import { isolatedEnv } from '../support/registry';

jest.setTimeout(600_000);

const cluster = TestCluster.forSuite();
const EXAMPLE = path.join(ROOT, 'examples/publishing');
const PLATFORMS = ['amd64', 'arm64'];

/** An OCI layout that stands in for opm's image: two platforms, a layer too large for one piece, and an attestation. */
function baseLayout() {
  const files: Record<string, string | Buffer> = { 'oci-layout': '{"imageLayoutVersion": "1.0.0"}' };
  const add = (type: string, value: object) => {
    const bytes = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
    files[`blobs/${digestOf(bytes).replace(':', '/')}`] = bytes;
    return { mediaType: `application/vnd.oci.image.${type}`, digest: digestOf(bytes), size: bytes.length };
  };
  const manifests = [...PLATFORMS, 'unknown'].map((architecture) => {
    const platform = { os: architecture === 'unknown' ? 'unknown' : 'linux', architecture };
    const tar = tarOf(new Map([['bin/opm', randomBytes(1_200_000)]]), { listsFolders: true });
    const rootfs = { type: 'layers', diff_ids: [digestOf(tar)] };
    const config = add('config.v1+json', { ...platform, config: { User: '1001' }, rootfs, history: [{}] });
    const layers = [add('layer.v1.tar+gzip', gzipSync(tar, { level: 0 }))];
    const mediaType = 'application/vnd.oci.image.manifest.v1+json';
    return { ...add('manifest.v1+json', { schemaVersion: 2, mediaType, config, layers }), platform };
  });
  const mediaType = 'application/vnd.oci.image.index.v1+json';
  const index = add('index.v1+json', { schemaVersion: 2, mediaType, manifests });
  return tempFolder({ ...files, 'index.json': JSON.stringify({ schemaVersion: 2, manifests: [index] }) });
}

let baseHost: string;
/** Two releases of the example, made as docs/publishing.md says. */
const project = tempFolder();

async function succeed({ done }: ReturnType<typeof start>) {
  const result = await done;
  if (result.code !== 0) throw new Error(`${result.stdout}${result.stderr}`);
  return result;
}

beforeAll(async () => {
  baseHost = (await startDockerRegistry()).host;
  await succeed(start(tool('crane'), ['push', baseLayout(), `${baseHost}/opm:1`], { env: isolatedEnv() }));
});

test.each([
  ['an open registry that holds the base image', false],
  ['a registry with a password and TLS', true],
])('the example publishes two releases to %s', async (_, guarded) => {
  const { host, certificate } = guarded
    ? await startDockerRegistry({ guarded })
    : { host: baseHost, certificate: undefined };
  const cwd = path.join(project, host.replace(':', '-'));
  fs.cpSync(EXAMPLE, cwd, { recursive: true });
  const docker = tempFolder({
    'config.json': JSON.stringify({ auths: guarded ? { [host]: { auth: btoa(LOGIN) } } : {} }),
  });
  const env = {
    ...isolatedEnv(),
    DOCKER_CONFIG: docker,
    HELM_REGISTRY_CONFIG: path.join(docker, 'config.json'),
    NODE_EXTRA_CA_CERTS: certificate,
    SSL_CERT_FILE: certificate,
    KUBECONFIG: cluster.kubeconfig,
    REGISTRY: `${host}/kiln`,
  };
  const kit = (...argv: string[]) => succeed(startCli(argv, { cwd, env }));
  const run = async (name: string, ...argv: string[]) => (await succeed(start(tool(name), argv, { cwd, env }))).stdout;
  const synth = (VERSION: string) =>
    succeed(startScript(path.join(EXAMPLE, 'main.ts'), [], { cwd, env: { ...env, VERSION } }));

  await synth('1.0.0');
  await kit('push', 'out/bundle', `${host}/kiln/bundle:1.0.0`);
  fs.cpSync(path.join(cwd, 'out/catalog'), path.join(cwd, 'published'), { recursive: true });
  expect((await synth('1.1.0')).stderr).toBe('');
  expect((await kit('diff', 'published', 'out/catalog')).stdout).toContain(
    'head moves from kiln.v1.0.0 to kiln.v1.1.0',
  );

  const pushes = [
    await kit('push', 'out/bundle', `${host}/kiln/bundle:1.1.0`),
    await kit('push', 'out/catalog', `${host}/kiln/catalog:latest`, '--base-image', `${baseHost}/opm:1`),
    await kit('push', 'out/catalog', `${host}/kiln/data`),
  ];
  for (const { stdout } of pushes) expect(await run('crane', 'validate', '--remote', stdout.trim())).toContain('PASS');
  expect(pushes[0].stdout).toBe(`${host}/kiln/bundle@${await run('crane', 'digest', `${host}/kiln/bundle:1.1.0`)}`);
  // Within one registry, the base's layers are linked and not sent.
  expect(pushes[1].stderr).toContain(guarded ? '5 sent, 0 there already' : '3 sent, 2 there already');

  const { manifests } = JSON.parse(await run('crane', 'manifest', `${host}/kiln/catalog`));
  expect(manifests.map(({ platform }: any) => platform.architecture)).toEqual(PLATFORMS);
  expect(JSON.parse(await run('crane', 'config', '--platform=linux/arm64', `${host}/kiln/catalog`)).config).toEqual({
    User: '1001',
    Entrypoint: ['/bin/opm'],
    Cmd: ['serve', '/configs'],
    Labels: { 'operators.operatorframework.io.index.configs.v1': '/configs' },
  });

  await kit('add', 'kiln', '--from', `catalog:${host}/kiln/${guarded ? 'data' : 'catalog'}:latest`);
  expect(readTree(path.join(cwd, 'operators/kiln/1.1.0/manifests'))).toEqual(
    readTree(path.join(cwd, 'out/bundle/manifests')),
  );

  await kit('push', 'out/chart', `oci://${host}/kiln/charts`);
  const namespace = guarded ? 'guarded' : 'open';
  const helm = (...argv: string[]) => run('helm', ...argv, '--namespace', namespace);
  const flags = ['--version=1.1.0', '--create-namespace', '--set=certificates.source=openshift,crds.keep=false'];
  await helm('install', 'kiln', `oci://${host}/kiln/charts/kiln`, ...flags, ...(guarded ? [] : ['--plain-http']));
  const image = await run('kubectl', 'get', 'deployments', '-n', namespace, '-o=jsonpath={..containers[0].image}');
  expect(image).toBe(`${host}/kiln/operator:1.1.0`);
  await helm('uninstall', 'kiln', '--wait');
});
