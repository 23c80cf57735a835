import { gzipSync } from 'node:zlib';
import { proxyFor } from '../../../src/cli/registry/proxy';
import { toYaml, toYamlStream } from '../../../src/core/yaml/write';
import { tempFile } from '../../support/files';
import { digestOf } from '../../support/images';
import { workload } from '../../support/import-fixtures';
import { newProject, objectsOf, refused, tarOf, treeOf } from '../../support/packages';
import { mockRegistry } from '../../support/registry';

const CHART = gzipSync(tarOf({ 'mill/Chart.yaml': toYaml({ apiVersion: 'v2', name: 'mill', version: '1.0.0' }) }));
const MANIFESTS = toYamlStream([objectsOf('clay', '1.0.0').crd, workload('Deployment', 'clay')]);

async function serve(files: Record<string, string | Buffer>) {
  return mockRegistry(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
}

describe('a chart repository', () => {
  const indexOf = (...mill: object[]) => toYaml({ entries: { mill } });

  test('the newest release is no pre-release, and a login goes to its own host alone', async () => {
    const other = await serve({ '/mill.tgz': CHART });
    const stable = { version: 'v1.0.0', urls: [`http://${other.host}/mill.tgz`], digest: digestOf(CHART).slice(7) };
    const { host, requests } = await serve({ '/charts/index.yaml': indexOf({ version: '2.0.0-rc.1' }, stable) });
    const project = await newProject();
    const repositories = [{ url: `http://${host}/charts`, username: 'me', password: 'pw' }];
    project.env.HELM_REPOSITORY_CONFIG = tempFile([{ repositories }]);
    await project.add('mill', `helm:http://${host}/charts`);
    expect(project.lock().mill.releases).toMatchObject({ 'v1.0.0': { form: 'chart', digest: digestOf(CHART) } });
    const logins = [...requests, ...other.requests].map(({ headers }) => headers.authorization);
    expect(logins).toEqual([`Basic ${btoa('me:pw')}`, undefined]);
  });

  test.each<[string, object, string | Buffer, RegExp]>([
    ['mil', {}, CHART, /no chart "mil". The nearest is mill/],
    ['mill@1.0.1', {}, CHART, /no version 1.0.1. The nearest is 1.0.0/],
    ['mill', { digest: 'a'.repeat(64) }, CHART, /does not have the digest/],
    ['mill', {}, gzipSync(tarOf({ 'mill/a': '' })), /no Chart.yaml/],
    ['mill', {}, gzipSync(tarOf({ 'mill/../../Chart.yaml': '' })), /leads outside/],
    ['mill', {}, '<html>', /not a tar archive/],
  ])('%s with %j is refused', async (release, entry, archive, reason) => {
    const index = indexOf({ version: '1.0.0', urls: ['mill.tgz'], ...entry });
    const { host } = await serve({ '/index.yaml': index, '/mill.tgz': archive });
    expect(await (await newProject()).add(release, `helm:http://${host}`)).toMatchObject(refused(reason));
  });
});

describe('a URL', () => {
  test('its CRDs meet what a bundle requires, and outdated says that it cannot tell', async () => {
    const { host } = await serve({ '/v1.0.0.yaml': MANIFESTS });
    const project = await newProject();
    await project.add('clay@1.0.0', `http://${host}/v{version}.yaml`);
    const required = [{ name: 'widgets.clay.example', version: 'v1', kind: 'Widget' }];
    await project.add('kiln', `dir:${treeOf({ 'kiln/1.0.0': { spec: { customresourcedefinitions: { required } } } })}`);
    expect(project.lock().kiln.releases['1.0.0'].dependencies).toMatchObject([{ name: 'clay' }]);
    const stderr = expect.stringMatching(/^warning: clay 1.0.0 was not checked.*\n$/);
    expect(await project.run('outdated')).toEqual({ code: 0, stdout: '', stderr });
  });

  test('a download that breaks off is resumed', async () => {
    const size = MANIFESTS.length;
    const { host } = await mockRegistry(({ headers }, response) =>
      headers.range === `bytes=100-${size - 1}`
        ? response.writeHead(206, { 'content-range': `bytes 100-${size - 1}/${size}` }).end(MANIFESTS.slice(100))
        : response
            .writeHead(200, { 'content-length': size })
            .write(MANIFESTS.slice(0, 100), () => response.socket!.end()),
    );
    const project = await newProject();
    await project.add('clay@1.0.0', `http://${host}/{version}`);
    expect(project.files()['operators/clay/1.0.0/manifests.yaml']).toBe(MANIFESTS);
  });

  test.each([
    ['clay', MANIFESTS, /does not list its versions/],
    ['clay@2.0.0', MANIFESTS, /no version 2.0.0/],
    ['clay@1.0.0', '<!DOCTYPE html>', /a web page/],
    ['clay@1.0.0', '', /no Kubernetes objects/],
    ['clay@1.0.0', 'Not Found', /clay\/1.0.0\/manifests.yaml:1: "Not Found" is not a Kubernetes object/],
  ])('%s is refused when it cannot give manifests', async (release, text, reason) => {
    const { host } = await serve({ '/1.0.0': text });
    expect(await (await newProject()).add(release, `http://${host}/{version}`)).toMatchObject(refused(reason));
  });
});

// These only choose a route, and send nothing.
test.each<[string, Record<string, string>, string | undefined]>([
  ['https://a.corp.invalid', {}, 'proxy.invalid:3128'],
  ['http://a.corp.invalid', {}, undefined],
  ['http://a.corp.invalid', { http_proxy: 'http://plain.invalid' }, 'plain.invalid'],
  ['https://a.corp.invalid', { NO_PROXY: 'other.invalid, corp.invalid' }, undefined],
  ['https://a.corp.invalid', { no_proxy: '*.corp.invalid:443' }, undefined],
  ['https://a.corp.invalid', { NO_PROXY: 'orp.invalid,a.corp.invalid:5000,' }, 'proxy.invalid:3128'],
  ['https://a.corp.invalid', { NO_PROXY: '*' }, undefined],
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.0/24' }, undefined],
  ['https://192.0.2.7', { NO_PROXY: '192.0.2.128/25' }, 'proxy.invalid:3128'],
  ['https://localhost:5000', {}, undefined],
])('the proxy for %s with %j is %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy.invalid:3128', ...env })?.host).toBe(proxy);
});
