import * as fs from 'node:fs';
import * as path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Chart, Helm } from 'cdk8s';
import { ImagePolicy } from '../../src/constructs/app/image-policy';
import { readDocuments } from '../../src/core/yaml/read';
import { start, startCli, startScript, TSX } from '../support/cli';
import { LOGIN, startDockerRegistry } from '../support/docker-registry';
import { ROOT, tempFolder, tool } from '../support/files';
import { configMap, digestOf, imagesIn, podWith, uncheckedApp, widget } from '../support/images';

jest.setTimeout(240_000);

const INDEX = 'application/vnd.oci.image.index.v1+json';
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** An OCI layout that holds one image for amd64 and arm64. */
function twoPlatformImage(name: string) {
  const files: Record<string, string | Buffer> = { 'oci-layout': '{"imageLayoutVersion": "1.0.0"}' };
  const add = (mediaType: string, value: object) => {
    const bytes = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
    files[`blobs/${digestOf(bytes).replace(':', '/')}`] = bytes;
    return { mediaType, digest: digestOf(bytes), size: bytes.length };
  };
  const emptyTar = Buffer.alloc(1024);
  const manifests = ['amd64', 'arm64'].map((architecture) => {
    const platform = { os: 'linux', architecture };
    const rootfs = { type: 'layers', diff_ids: [digestOf(emptyTar)] };
    const config = add('application/vnd.oci.image.config.v1+json', { ...platform, author: name, rootfs });
    const layers = [add('application/vnd.oci.image.layer.v1.tar+gzip', gzipSync(emptyTar))];
    return { ...add(MANIFEST, { schemaVersion: 2, mediaType: MANIFEST, config, layers }), platform };
  });
  const index = add(INDEX, { schemaVersion: 2, mediaType: INDEX, manifests });
  files['index.json'] = JSON.stringify({ schemaVersion: 2, manifests: [index] });
  return { layout: tempFolder(files), digest: index.digest };
}

test.each([
  ['an open registry', false],
  ['a registry with a password and TLS', true],
])('from %s, lock and copy-list put every synthesised reference in the mirror', async (_, guarded) => {
  const [source, mirror] = [await startDockerRegistry({ guarded }), await startDockerRegistry()];
  const images = { 'corp/app:1.10': twoPlatformImage('app'), 'corp/tool:latest': twoPlatformImage('tool') };
  const byDigest = twoPlatformImage('base');
  const objects = [
    podWith(`${source.host}/corp/app:1.10`, `${source.host}/corp/tool`),
    widget({ baseImage: `${source.host}/base@${byDigest.digest}` }),
    configMap({ 'job.yaml': `image: ${source.host}/corp/app:1.10\n` }),
  ];
  const folder = tempFolder({
    'docker/config.json': JSON.stringify({ auths: { [source.host]: { auth: btoa(LOGIN) } } }),
    'registries.conf': '',
    'objects.yaml': objects,
    'cdk8s.yaml': `app: node ${TSX.join(' ')} main.ts\n`,
    'main.ts': `
      import { App, Chart } from 'cdk8s';
      import { ImagePolicy, Manifests } from '${ROOT}/src';
      const app = new App();
      new ImagePolicy(app, 'images', { lockFile: 'lock.json', mirrors: { '${source.host}': '${mirror.host}/copy' } });
      new Manifests(new Chart(app, 'prod'), 'objects', { path: 'objects.yaml' });
      app.synth();`,
  });
  const env = {
    NODE_PATH: path.join(ROOT, 'node_modules'),
    NODE_EXTRA_CA_CERTS: source.certificate,
    DOCKER_CONFIG: path.join(folder, 'docker'),
    REGISTRY_AUTH_FILE: path.join(folder, 'docker/config.json'),
    CONTAINERS_REGISTRIES_CONF: path.join(folder, 'registries.conf'),
  };
  const succeed = async ({ done }: ReturnType<typeof start>) => {
    const result = await done;
    if (result.code !== 0) throw new Error(result.stderr);
    return result.stdout;
  };
  const COPY = ['copy', '--all', '--preserve-digests', '--src-tls-verify=false', '--dest-tls-verify=false'];
  const copy = (...argv: string[]) => succeed(start(tool('skopeo'), ['--insecure-policy', ...COPY, ...argv], { env }));
  const command = (...argv: string[]) => succeed(startCli(argv, { cwd: folder, env }));

  for (const [name, { layout }] of Object.entries({ ...images, 'base:1': byDigest })) {
    await copy(`oci:${layout}`, `docker://${source.host}/${name}`);
  }
  if (guarded) {
    const lockWith = (changes: object) => succeed(startCli(['lock'], { cwd: folder, env: { ...env, ...changes } }));
    await expect(lockWith({ DOCKER_CONFIG: tempFolder(), REGISTRY_AUTH_FILE: '' })).rejects.toThrow(
      `run "docker login ${source.host}"`,
    );
    await expect(lockWith({ NODE_EXTRA_CA_CERTS: tempFolder() })).rejects.toThrow(
      `the certificate of ${source.host} is not trusted`,
    );
  }
  await command('lock');
  const locked = fs.readFileSync(path.join(folder, 'lock.json'), 'utf8');
  expect(JSON.parse(locked).images).toEqual(
    Object.fromEntries(Object.entries(images).map(([name, { digest }]) => [`${source.host}/${name}`, digest])),
  );

  for (const line of (await command('copy-list')).trim().split('\n')) await copy(...line.split(' '));
  await succeed(startScript('main.ts', [], { cwd: folder, env }));
  const references = imagesIn(...readDocuments(path.join(folder, 'dist')).map(({ object }) => object));
  expect(references).toHaveLength(4);
  for (const reference of references) {
    const [, host, repository, digest] = /^([^/]+)\/([^:@]+).*@(.*)$/.exec(reference)!;
    expect(host).toBe(mirror.host);
    const get = (wanted: string) =>
      fetch(`http://${host}/v2/${repository}/manifests/${wanted}`, { headers: { accept: `${INDEX}, ${MANIFEST}` } });
    const { manifests }: any = await (await get(digest)).json();
    expect(await Promise.all(manifests.map(async (entry: any) => (await get(entry.digest)).status))).toEqual([
      200, 200,
    ]);
  }

  fs.rmSync(path.join(folder, 'lock.json'));
  await command('lock', '--from-mirror');
  expect(fs.readFileSync(path.join(folder, 'lock.json'), 'utf8')).toBe(locked);
});

test('a policy reaches what Helm renders', () => {
  const pod = podWith('{{ .Values.image }}');
  const chartFolder = tempFolder({
    'Chart.yaml': 'apiVersion: v2\nname: sample\nversion: 1.0.0\n',
    'templates/objects.yaml': [pod, configMap({ 'settings.json': '{"helperImage": "busybox:1.36"}' })],
  });
  const app = uncheckedApp();
  new ImagePolicy(app, 'images', { mirrors: { 'docker.io': 'mirror.example' } });
  const chart = new Chart(app, 'test');
  new Helm(chart, 'helm', { chart: chartFolder, helmExecutable: tool('helm'), values: { image: 'corp/app:1' } });
  expect(imagesIn(...chart.toJson()).sort()).toEqual([
    'mirror.example/corp/app:1',
    'mirror.example/library/busybox:1.36',
  ]);
});
