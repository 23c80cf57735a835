import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as http from 'node:http';
import { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { buffer } from 'node:stream/consumers';
import * as tar from 'tar';
import { ANNOTATION, bundleAnnotations, widgetBundle, widgetCsv } from '../support/bundles';
import { cli } from '../support/cli';
import { readTree, reference, tempFile, tempFolder } from '../support/files';
import { isolatedEnv, withEnv } from '../support/registry';

const servers: http.Server[] = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

const digestOf = (bytes: Buffer) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** A registry that keeps bytes in memory, gives relative upload locations, and answers `status` to what `refuses` matches. */
async function registry(refuses?: RegExp, status = 400) {
  const stored = new Map<string, Buffer>();
  const requests: string[] = [];
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const name = pathname.split('/').at(-1)!;
    requests.push(`${request.method} ${pathname}`);
    if (stored.has(name)) {
      response.setHeader('docker-content-digest', digestOf(request.method === 'PUT' ? body : stored.get(name)!));
    }
    if (refuses?.test(requests.at(-1)!)) response.writeHead(status);
    else if (request.method === 'POST') response.writeHead(202, { location: 'one?_state=a%2Fb' });
    else if (request.method !== 'PUT') response.writeHead(stored.has(name) ? 200 : 404);
    else if (name === 'one' && !request.url!.includes('?_state=a%2Fb&')) response.writeHead(404);
    else response.writeHead(stored.set(searchParams.get('digest') ?? name, body) && 201);
    response.end();
  });
  servers.push(server);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const json = (name: string) => JSON.parse(String(stored.get(name)));
  const imageAt = (tag: string) => {
    const cwd = tempFolder();
    tar.x({ file: tempFile(stored.get(json(tag).layers.at(-1).digest)!, 'layer.tgz'), cwd, sync: true, strict: true });
    return { config: json(json(tag).config.digest), files: readTree(cwd) };
  };
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, stored, requests, imageAt };
}

const push = (...argv: string[]) => withEnv(isolatedEnv(), () => cli('push', ...argv));
const chart = (version = '1.0.0', files = {}) =>
  tempFolder({ 'Chart.yaml': [{ apiVersion: 'v2', name: 'dock', version }], 'templates/a.yaml': '', ...files });

test("a bundle's image holds its folders, and its annotations as labels", async () => {
  const { host, imageAt } = await registry();
  const long = `tests/scorecard/${'ü'.repeat(110)}.yaml`;
  const dir = widgetBundle({ [long]: 'a: b', Dockerfile: 'FROM scratch', 'manifests/.hidden': '' });
  const result = await push(dir, `${host}/corp/bundle:v1`);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(`^${host}/corp/bundle@sha256:\\w{64}\n$`) });
  const { Dockerfile: _dockerfile, 'manifests/.hidden': _hidden, ...files } = readTree(dir);
  expect(imageAt('v1').files).toEqual(files);
  expect(imageAt('v1').config.config.Labels).toEqual(bundleAnnotations());
});

test('a copy with other times and modes has the same digest, and no blob is sent again', async () => {
  const { host, requests } = await registry();
  const [first, second] = [widgetBundle(), widgetBundle()];
  fs.utimesSync(path.join(second, 'manifests/crd.yaml'), 5, 5);
  fs.chmodSync(path.join(second, 'manifests/crd.yaml'), 0o600);
  const { stdout } = await push(first, `${host}/bundle:a`);
  requests.length = 0;
  expect((await push(second, `${host}/bundle:b`)).stdout).toBe(stdout);
  expect(requests.filter((line) => !line.startsWith('HEAD'))).toEqual(['PUT /v2/bundle/manifests/b']);
});

test.each([
  [/^POST/, 403, 'there is no login'],
  [/^PUT.*uploads/, 400, 'answered 400'],
  [/^PUT.*uploads/, 202, 'answered 202'],
  [/^PUT.*manifests/, 400, 'answered 400'],
])('when %s gets %d, no tag is written', async (refuses, status, text) => {
  const { host, stored } = await registry(refuses, status);
  const result = await push(widgetBundle(), `${host}/bundle:v1`);
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
  expect(stored.has('v1')).toBe(false);
});

test('a bundle with an error is pushed only under a waiver', async () => {
  const { host, requests } = await registry();
  const dir = reference('faults/publishing/refused-keywords');
  expect(await push(dir, `${host}/bundle`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('/spec/keywords'),
  });
  expect(requests).toEqual([]);
  expect((await push(dir, `${host}/bundle`, '--waive', 'bundle-field-value')).code).toBe(0);
});

test('a catalog of data alone holds what opm would read', async () => {
  const { host, imageAt } = await registry();
  const dir = reference('faults/publishing/indexignore');
  expect((await push(dir, `${host}/catalog`)).stderr).toContain('Give --base-image');
  expect((await push(dir, `${host}/catalog`, '--base-image', 'scratch')).code).toBe(0);
  expect(Object.keys(imageAt('latest').files)).toEqual(['configs/catalog.yaml']);
});

test("a catalog's base comes from its Dockerfile, and nothing is sent when it is missing", async () => {
  const { host, stored } = await registry();
  const documents = readTree(reference('faults/publishing/indexignore'))['catalog.yaml'];
  const dir = tempFolder({ Dockerfile: `FROM ${host}/opm:1\n`, 'configs/p/catalog.yaml': documents });
  const result = await push(dir, `${host}/catalog`);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(`the base image ${host}/opm:1`) });
  expect(stored.size).toBe(0);
});

test.each([
  ['oci://HOST', 'dock'],
  ['oci://HOST/charts/', 'charts/dock'],
  ['oci://HOST/charts/dock', 'charts/dock'],
  ['oci://HOST/other:1.0.0_7', 'other'],
  ['HOST/charts/dock', 'charts/dock'],
])('a chart pushed to %s is in %s, under its version', async (given, repository) => {
  const { host, requests, imageAt } = await registry();
  const dir = chart('1.0.0+7', { '.helmignore': '*.bak', 'a.bak': '', '.cdk8s-operator-kit': '' });
  expect((await push(dir, given.replace('HOST', host))).code).toBe(0);
  expect(requests.at(-1)).toBe(`PUT /v2/${repository}/manifests/1.0.0_7`);
  expect(Object.keys(imageAt('1.0.0_7').files)).toEqual(['dock/Chart.yaml', 'dock/templates/a.yaml']);
});

test.each([
  ['v1.0.0', true],
  ['v1.1.0-3', false],
  ['latest', false],
])('the bundle 1.1.0 under the tag %s gets a warning: %s', async (tag, warns) => {
  const { host } = await registry();
  const { code, stderr } = await push(widgetBundle({}, widgetCsv('1.1.0')), `${host}/dock:${tag}`);
  expect([code, stderr.includes(`version 1.1.0, and its tag is ${tag}`)]).toEqual([0, warns]);
});

test("other content under a version's tag gets a warning with the digest that it held", async () => {
  const { host } = await registry();
  const changed = chart('1.0.0', { 'templates/b.yaml': '' });
  const first = await push(chart(), `${host}/dock`);
  expect((await push(chart(), `${host}/dock`)).stderr).not.toContain('warning');
  expect((await push(changed, `${host}/dock`)).stderr).toContain(
    `held another chart, ${first.stdout.trim().split('@')[1]}`,
  );
  await push(widgetBundle(), `${host}/dock:latest`);
  expect((await push(widgetBundle({}, widgetCsv('2.0.0')), `${host}/dock:latest`)).stderr).not.toContain('held');
});

test('placeholders are pushed with a warning', async () => {
  const { host } = await registry();
  const csv = widgetCsv('0.0.0');
  csv.spec.install.spec.deployments[0].spec.template.spec.containers[0].image = 'controller:latest';
  const values = [{ image: { repository: 'controller', tag: 'latest' } }];
  for (const dir of [widgetBundle({}, csv), chart('0.0.0', { 'values.yaml': values })]) {
    const { code, stderr } = await push(dir, `${host}/dock`);
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/"0.0.0".*placeholder[^]*"controller:latest".*placeholder/),
    ]);
  }
});

test.each<[string, () => string, string]>([
  ['Give a tag and no digest', widgetBundle, `HOST/a@sha256:${'a'.repeat(64)}`],
  ['REFERENCE is', widgetBundle, 'HOST/Upper'],
  ['not a bundle, a catalog or a chart', () => tempFolder({ 'a.yaml': [{ [ANNOTATION]: 1 }] }), 'HOST/a'],
  ['one folder at a time', () => tempFolder({ 'chart/Chart.yaml': '' }), 'HOST/a'],
  ['not a folder', () => tempFile(''), 'HOST/a'],
  ['version is "one"', () => chart('one'), 'HOST/a'],
])('bad input gets "%s", and no request', async (text, folder, given) => {
  const { host, requests } = await registry();
  const result = await push(folder(), given.replace('HOST', host));
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(text) });
  expect(requests).toEqual([]);
});
