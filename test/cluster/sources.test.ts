import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as http from 'node:http';
import * as net from 'node:net';
import * as path from 'node:path';
import { toYamlStream } from '../../src/core/yaml/write';
import { SOURCE_ENV, startCli, startScript, TSX } from '../support/cli';
import { LOGIN, startDockerRegistry } from '../support/docker-registry';
import { ROOT, tempFile, tempFolder, tool } from '../support/files';
import { useHelm, workload } from '../support/import-fixtures';
import { bundleOf, catalogOf, CONFIGS_LABEL, naming, newProject, refused, tarOf, treeOf } from '../support/packages';
import { isolatedEnv, mockRegistry } from '../support/registry';

useHelm();

const VERSIONS = ['1.0.0', '1.1.0'];
const env = { ...process.env, ...isolatedEnv() };
const exec = (program: string, ...argv: string[]) => execFileSync(program, argv, { env, stdio: 'pipe' }).toString();
const manifestsOf = (name: string, version: string) =>
  toYamlStream([workload('Deployment', name, `quay.example/corp/${name}:${version}`)]);

function pushImage(image: string, files: Record<string, string>) {
  exec(tool('crane'), 'append', '--oci-empty-base', '-f', tempFile(tarOf(files), 'layer.tar'), '-t', image);
  return image;
}

function packageCharts(name: string) {
  const folder = tempFolder();
  for (const version of VERSIONS) {
    const files = {
      'Chart.yaml': [{ apiVersion: 'v2', name, version }],
      'templates/a.yaml': manifestsOf(name, version),
    };
    exec(tool('helm'), 'package', tempFolder(files), '--destination', folder);
  }
  return folder;
}

function git(tree: string, ...argv: string[]) {
  return exec('git', '-C', tree, '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...argv).trim();
}

function repositoryOf(tree: string) {
  for (const command of ['init', 'add .', 'commit -m one', 'tag -a v1 -m one']) git(tree, ...command.split(' '));
  return tree;
}

let host: string;
/** By the made-up package that each one has. */
let sources: Record<string, string>;

beforeAll(async () => {
  ({ host } = await startDockerRegistry());
  const bundleImage = (name: string) => (version: string) =>
    pushImage(`${host}/${name}:v${version}`, bundleOf(name, version));
  const documents = [...catalogOf('anvil', VERSIONS, bundleImage('anvil')), ...catalogOf('bellows', VERSIONS)];
  const catalog = pushImage(`${host}/catalog:1`, { 'configs/all.yaml': toYamlStream(documents) });
  exec(tool('crane'), 'mutate', catalog, '--label', `${CONFIGS_LABEL}=/configs`);
  const layout = `oci:${tempFolder()}:1`;
  const copy = ['--insecure-policy', 'copy', '--src-tls-verify=false', '--dest-tls-verify=false'];
  exec(
    tool('skopeo'),
    ...copy,
    '--dest-compress-format=zstd',
    '--dest-force-compress-format',
    `docker://${catalog}`,
    layout,
  );
  exec(tool('skopeo'), ...copy, '--preserve-digests', layout, `docker://${host}/zstd:1`);
  expect(exec(tool('crane'), 'manifest', `${host}/zstd:1`)).toContain('tar+zstd');
  VERSIONS.forEach(bundleImage('crucible'));

  const [listed, pushed] = [packageCharts('forge'), packageCharts('grinder')];
  exec(tool('helm'), 'repo', 'index', listed);
  for (const chart of fs.readdirSync(pushed)) {
    exec(tool('helm'), 'push', '--plain-http', path.join(pushed, chart), `oci://${host}/charts`);
  }
  const web = await mockRegistry(({ url }, response) => {
    const version = /^\/releases\/download\/v(.*)\//.exec(url)?.[1];
    if (url.startsWith('/charts/')) response.end(fs.readFileSync(path.join(listed, path.basename(url))));
    else if (url === '/releases/latest') response.writeHead(302, { location: '/releases/tag/v1.1.0' }).end();
    else response.end(version && manifestsOf('hammer', version));
  });
  const tree = (name: string) => treeOf(Object.fromEntries(VERSIONS.map((version) => [`${name}/${version}`, {}])));
  sources = {
    anvil: `catalog:${catalog}`,
    bellows: `catalog:${host}/zstd:1`,
    crucible: `bundle:${host}/crucible:v{version}`,
    die: `dir:${tree('die')}`,
    ember: `git:file://${repositoryOf(tree('ember'))}`,
    forge: `helm:http://${web.host}/charts`,
    grinder: `helm:oci://${host}/charts`,
    hammer: `http://${web.host}/releases/download/v{version}/install.yaml`,
  };
});

test('each source gives an add, a synth, outdated, and a bump by one prop', async () => {
  const project = await newProject();
  const names = Object.keys(sources);
  const pasted: string[] = [];
  for (const name of names) {
    const { stdout, ...result } = await project.add(`${name}@1.0.0`, sources[name]);
    expect(result).toMatchObject({ code: 0, stderr: expect.not.stringContaining('warning') });
    pasted.push(stdout);
  }
  // With an outdir of its own, which `fetch` must not write to.
  const opening = "import { App, Chart } from 'cdk8s'; const app = new App({ outdir: 'out' });";
  const app = [opening, "const chart = new Chart(app, 'prod');", ...pasted, 'app.synth();'].join('\n');
  Object.assign(project.env, SOURCE_ENV, { NODE_PATH: path.join(ROOT, 'node_modules') });
  const synth = () => startScript('main.ts', [], { cwd: project.folder, env: project.env }).done;
  const images = () =>
    project
      .files()
      ['out/prod.k8s.yaml'].match(/(?<=image: "?quay.example\/corp\/)[\w:.]+/g)
      ?.sort();
  fs.writeFileSync(project.file('main.ts'), app);
  expect(await synth()).toMatchObject({ code: 0 });
  expect(images()).toEqual(names.map((name) => `${name}:1.0.0`));

  const outdated = await project.run('outdated', '--json');
  expect(JSON.parse(outdated.stdout)).toEqual(names.map((name) => ({ name, current: '1.0.0', latest: '1.1.0' })));

  fs.writeFileSync(project.file('main.ts'), app.replaceAll('1.0.0', '1.1.0'));
  expect(await synth()).toMatchObject({ code: 1, stderr: expect.stringContaining('cdk8s-operator-kit fetch') });
  const fetched = await project.run('fetch', '--prune', '--app', [process.execPath, ...TSX, 'main.ts'].join(' '));
  expect(fetched.code).toBe(0);
  expect(fetched.stderr.match(/^Running/gm)).toHaveLength(2);
  expect(project.releases()).toEqual(names.map((name) => `${name}/1.1.0`));
  expect(images()).toEqual(names.map((name) => `${name}:1.0.0`));
  expect(await synth()).toMatchObject({ code: 0 });
  expect(images()).toEqual(names.map((name) => `${name}:1.1.0`));
  expect(await project.run('outdated')).toEqual(expect.objectContaining({ code: 0, stdout: '' }));

  const before = project.files();
  for (const folder of [project.file('operators'), project.env.XDG_CACHE_HOME]) fs.rmSync(folder, { recursive: true });
  await project.run('fetch', ...naming(...project.releases()));
  expect(project.files()).toEqual(before);
});

test('with no version each source gives its newest, and a wrong one gets the nearest', async () => {
  const project = await newProject();
  for (const [name, source] of Object.entries(sources)) {
    expect((await project.add(name, source)).stdout).toContain("version: '1.1.0'");
    if (name !== 'hammer') expect(await project.add(`${name}@1.0.1`, source)).toMatchObject(refused(/1.0.0, 1.1.0/));
  }
});

test('git gives files as committed, finds an API, follows a ref, and restores from the locked commit', async () => {
  const required = [{ name: 'widgets.clay.example', version: 'v1', kind: 'Widget' }];
  const kiln = { spec: { customresourcedefinitions: { required } } };
  const tree = repositoryOf(treeOf({ 'kiln/1.0.0': kiln, 'clay/1.0.0': {} }, { '.gitattributes': '* text eol=crlf' }));
  const project = await newProject();
  await project.add('kiln', `git:${path.relative(project.folder, tree)}`);
  expect(project.lock().clay.releases['1.0.0'].commit).toBe(git(tree, 'rev-parse', 'HEAD'));
  const before = project.files();
  expect(before['operators/kiln/1.0.0/manifests/csv.yaml']).not.toContain('\r');

  git(tree, 'rm', '-rf', 'operators/kiln');
  git(tree, 'commit', '-m', 'two');
  for (const folder of [project.file('operators'), project.env.XDG_CACHE_HOME]) fs.rmSync(folder, { recursive: true });
  await project.run('fetch', ...naming('kiln/1.0.0'));
  expect(project.files()).toEqual(before);
  expect(await project.add('kiln', `git:${tree}#v1`)).toMatchObject({ code: 0 });
  expect(await project.add('kiln', `git:${tree}#v2`)).toMatchObject(refused(/has no "v2"/));
  expect(await project.add('kiln', `git:${tree}/absent`)).toMatchObject(refused(/git failed: .*repository/));
});

test("a guarded registry is reached through a proxy, with Podman's login for a path", async () => {
  const guarded = await startDockerRegistry({ guarded: true });
  const images = [`docker://${host}/crucible:v1.0.0`, `docker://${guarded.host}/team/crucible:v1.0.0`];
  const insecure = ['--src-tls-verify=false', '--dest-tls-verify=false'];
  exec(tool('skopeo'), '--insecure-policy', 'copy', ...insecure, `--dest-creds=${LOGIN}`, ...images);

  let tunnels = 0;
  const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
    socket.on('error', () => {});
    if (url !== guarded.host || headers['proxy-authorization'] !== `Basic ${btoa('me:sesame')}`) {
      return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    tunnels++;
    const upstream = net.connect(Number(url.split(':')[1]), '127.0.0.1').on('error', () => socket.destroy());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(upstream).pipe(socket);
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve).unref());
  const proxyHost = `127.0.0.1:${(proxy.address() as net.AddressInfo).port}`;

  const project = await newProject();
  const auths = { [guarded.host]: { auth: btoa('wrong:login') }, [`${guarded.host}/team`]: { auth: btoa(LOGIN) } };
  const add = (more: object) =>
    startCli(['add', 'crucible', '--from', `bundle:${guarded.host}/team/crucible:v{version}`], {
      cwd: project.folder,
      env: {
        ...project.env,
        NODE_EXTRA_CA_CERTS: guarded.certificate,
        REGISTRY_AUTH_FILE: tempFile(JSON.stringify({ auths })),
        HTTP_PROXY: '',
        NO_PROXY: '',
        ...more,
      },
    }).done;
  expect(await add({ HTTPS_PROXY: `http://me:wrong@${proxyHost}` })).toMatchObject(refused(/the proxy at .* 407/));
  expect(await add({ HTTPS_PROXY: `http://me:sesame@${proxyHost}`, NO_PROXY: '127.0.0.0/8' })).toMatchObject({
    code: 0,
  });
  expect(tunnels).toBe(0);
  expect(await add({ HTTPS_PROXY: `http://me:sesame@${proxyHost}` })).toMatchObject({ code: 0 });
  expect(tunnels).toBeGreaterThan(0);
  proxy.close();
});
