import * as fs from 'node:fs';
import { ServerResponse } from 'node:http';
import * as path from 'node:path';
import { Logins } from '../../src/cli/registry/credentials';
import { Http } from '../../src/cli/registry/http';
import { tempFolder } from '../support/files';
import { digestOf, podWith } from '../support/images';
import {
  isolatedEnv,
  lockCommand,
  mockRegistry,
  Received,
  servedDigest,
  serveTags,
  withEnv,
} from '../support/registry';

jest.setTimeout(60_000);

const PASSWORD = 'not-to-be:printed';
const AUTH = Buffer.from(`me:${PASSWORD}`).toString('base64');
const INDEX = JSON.stringify({ schemaVersion: 2, manifests: [] });

async function lock(host: string, docker: unknown = {}, flags: string[] = [], tags = ['1']) {
  const result = await lockCommand({}, [podWith(...tags.map((tag) => `${host}/app:${tag}`))], flags, docker);
  expect(result.stdout + result.stderr).not.toMatch(new RegExp(`not-to-be|${AUTH}`));
  return { ...result, digest: result.pins?.[`${host}/app:1`] };
}
const login = (host: string) => ({ auths: { [host]: { auth: AUTH } } });
const LOCKED = { code: 0, digest: servedDigest('app:1') };
const failed = (reason: RegExp) => ({ code: 2, pins: undefined, stderr: expect.stringMatching(reason) });

const guarded = (authorization: string, challenge: string) => (request: Received, response: ServerResponse) =>
  request.headers.authorization === authorization
    ? serveTags(request, response)
    : response.writeHead(401, { 'www-authenticate': challenge }).end(`refused ${request.headers.authorization}`);
const basicRegistry = () => mockRegistry(guarded(`Basic ${AUTH}`, 'Basic realm="x"'));

async function tokenRegistry(answer = '{"token": "t0ken"}', status = 200) {
  const service = await mockRegistry((_, response) => response.writeHead(status).end(answer));
  const challenge = `Bearer realm="http://${service.host}/token",service="a, b"`;
  return { service, ...(await mockRegistry(guarded('Bearer t0ken', challenge))) };
}

describe('reading a digest', () => {
  test('index types are offered, so that the registry does not pick a platform', async () => {
    const { host, requests } = await mockRegistry();
    await lock(host);
    expect(requests[0].headers.accept).toMatch(/oci.image.index.v1.*manifest.list.v2/);
  });

  test.each([200, 405])('where HEAD gives %d and no digest, the body is hashed', async (status) => {
    const { host } = await mockRegistry(({ method }, response) =>
      response.writeHead(method === 'HEAD' ? status : 200).end(INDEX),
    );
    expect(await lock(host)).toMatchObject({ code: 0, digest: digestOf(INDEX) });
  });

  test.each<[string, (response: ServerResponse) => void, RegExp]>([
    ['is cut short', (r) => r.writeHead(200, { 'content-length': 999 }).write(INDEX, () => r.destroy()), /cut short/],
    ['ends early with no length', (r) => r.end(INDEX.slice(0, 20)), /cut short/],
    ["is a portal's page", (r) => r.end('<html>'), /not an OCI or Docker v2 manifest/],
    [
      'has another digest',
      (r) => r.writeHead(200, { 'docker-content-digest': digestOf('') }).end(INDEX),
      /does not have the digest/,
    ],
    ['is huge', (r) => r.end(Buffer.alloc(5 * 2 ** 20)), /more than 4 MiB/],
  ])('a reply that %s is never pinned', async (_, reply, reason) => {
    const { host } = await mockRegistry(({ method }, response) =>
      method === 'HEAD' ? response.end() : reply(response),
    );
    expect(await lock(host)).toMatchObject(failed(reason));
  });
});

describe('a busy or slow registry', () => {
  test('a 429 is tried again, no sooner than Retry-After says', async () => {
    const times: number[] = [];
    const { host } = await mockRegistry((request, response) =>
      times.push(Date.now()) === 1
        ? response.writeHead(429, { 'retry-after': '1' }).end()
        : serveTags(request, response),
    );
    expect(await lock(host)).toMatchObject(LOCKED);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  test.each([
    ['0', /429 Too Many Requests, 4 times/],
    ['21600', /asks for a wait of 21600 s/],
    ['Fri, 01 Jan 2100 00:00:00 GMT', /asks for a wait of/],
  ])('a lasting 429 with Retry-After %s fails', async (wait, reason) => {
    const { host } = await mockRegistry((_, response) => response.writeHead(429, { 'retry-after': wait }).end());
    expect(await lock(host)).toMatchObject(failed(reason));
  });

  test('a dropped connection is tried again', async () => {
    let count = 0;
    const { host } = await mockRegistry((request, response) =>
      count++ ? serveTags(request, response) : response.destroy(),
    );
    expect(await lock(host)).toMatchObject(LOCKED);
  });

  test('a registry that never answers times out', async () => {
    const { host } = await mockRegistry(() => {});
    expect(await lock(host, {}, ['--timeout', '0.2'])).toMatchObject(failed(/did not answer within 0.2 s/));
  });

  test('as many requests are open as --concurrency allows, and no more', async () => {
    const open: (() => void)[] = [];
    const batches: number[] = [];
    const release = () => batches.push(open.splice(0).map((answer) => answer()).length);
    const { host } = await mockRegistry((request, response) => {
      if (open.push(() => serveTags(request, response)) === 3) setTimeout(release, 50);
    });
    expect(await lock(host, {}, ['--concurrency', '3'], [...'123456'])).toMatchObject(LOCKED);
    expect(batches).toEqual([3, 3]);
  });
});

describe('authentication', () => {
  test('one anonymous token serves the tags of a repository', async () => {
    const { host, service } = await tokenRegistry('{"access_token": "t0ken"}');
    expect(await lock(host, {}, [], ['1', '2', '3'])).toMatchObject(LOCKED);
    expect(service.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ['/token?scope=repository%3Aapp%3Apull&service=a%2C+b', undefined],
    ]);
  });

  test('with token auth the password goes to the token service alone', async () => {
    const { host, service, requests } = await tokenRegistry();
    expect(await lock(host, login(`https://${host}/v2/`))).toMatchObject(LOCKED);
    expect(service.requests[0].headers.authorization).toBe(`Basic ${AUTH}`);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer t0ken']);
  });

  test('an identity token is exchanged by POST', async () => {
    const { host, service } = await tokenRegistry();
    expect(await lock(host, { auths: { [host]: { identitytoken: 'refresh' } } })).toMatchObject(LOCKED);
    expect(service.requests).toMatchObject([
      { method: 'POST', body: expect.stringContaining('refresh_token=refresh') },
    ]);
  });

  test.each([
    [`denied ${PASSWORD}`, 401, /401 Unauthorized. Check the image's name, and that your login/],
    [`{"token": "${PASSWORD}\\n"}`, 200, /no usable token/],
    [`{"token": "${PASSWORD}`, 200, /no usable token/],
  ])('a token service that answers %j is reported without its text', async (answer, status, reason) => {
    const { host } = await tokenRegistry(answer, status);
    expect(await lock(host, login(host))).toMatchObject(failed(reason));
  });

  test("basic auth uses the registry's own login, and no other", async () => {
    const { host, requests } = await basicRegistry();
    expect(await lock(host, login('127.0.0.1'))).toMatchObject(failed(/run "docker login 127.0.0.1:\d+"/));
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect(await lock(host, { auths: { [host]: { username: 'me', password: PASSWORD } } })).toMatchObject(LOCKED);
  });

  test("Podman's file is read too, and a login for a path serves that path alone", async () => {
    const auths = { 'quay.example/corp': { auth: AUTH }, 'quay.example/corp/lab': { identitytoken: 'lab' } };
    const XDG_RUNTIME_DIR = tempFolder({ 'containers/auth.json': JSON.stringify({ auths }) });
    const found = await withEnv({ ...isolatedEnv(), XDG_RUNTIME_DIR }, () => {
      const logins = new Logins(30_000, () => {});
      return Promise.all(['corp/app', 'corp/lab/app', 'corporate/app'].map((name) => logins.of('quay.example', name)));
    });
    expect(found).toEqual([{ basic: AUTH }, { identityToken: 'lab' }, undefined]);
  });

  test('a broken config file is named and not quoted', async () => {
    const { host } = await basicRegistry();
    expect(await lock(host, `{"auths": ${PASSWORD}`)).toMatchObject(failed(/config.json is not a JSON object/));
  });
});

describe('credential helpers', () => {
  const folder = tempFolder({
    'docker-credential-good': `#!/bin/sh\ncat > "$0.asked"\necho '{"Username": "me", "Secret": "${PASSWORD}"}'\n`,
    'docker-credential-empty': '#!/bin/sh\necho credentials not found in native keychain\nexit 1\n',
    'docker-credential-broken': `#!/bin/sh\necho ${PASSWORD}\necho ${PASSWORD} >&2\nexit 1\n`,
  });
  for (const name of fs.readdirSync(folder)) fs.chmodSync(path.join(folder, name), 0o755);
  const env = { PATH: `${folder}${path.delimiter}${process.env.PATH}` };
  const asked = () => fs.readFileSync(path.join(folder, 'docker-credential-good.asked'), 'utf8');

  test('credsStore is asked for the registry, and credHelpers beats it', async () => {
    const { host } = await basicRegistry();
    for (const docker of [{ credsStore: 'good' }, { credsStore: 'broken', credHelpers: { [host]: 'good' } }]) {
      expect(await withEnv(env, () => lock(host, docker))).toMatchObject(LOCKED);
      expect(asked()).toBe(host);
    }
  });

  test.each([
    ['empty', undefined],
    ['broken', 'failed'],
    ['absent', 'is not on PATH'],
  ])('a public image is locked though the helper is %s', async (credsStore, warning) => {
    const { host } = await tokenRegistry();
    const result = await withEnv(env, () => lock(host, { credsStore }));
    expect(result).toMatchObject(LOCKED);
    expect(/warning: .* names, (.*?)\./.exec(result.stderr)?.[1]).toBe(warning);
  });

  test.each([{ credsStore: 'good' }, login('https://index.docker.io/v1/')])(
    "Docker Hub's login is found in %j",
    async (docker) => {
      const DOCKER_CONFIG = tempFolder({ 'config.json': JSON.stringify(docker) });
      const credential = await withEnv({ ...env, ...isolatedEnv(), DOCKER_CONFIG }, () =>
        new Logins(30_000, () => {}).of('docker.io', 'library/nginx'),
      );
      expect(credential).toEqual({ basic: AUTH });
      expect(asked()).toBe('https://index.docker.io/v1/');
    },
  );
});

describe('redirects and plain HTTP', () => {
  const redirectingTo = (target: string) =>
    mockRegistry(({ url, headers }, response) =>
      headers.authorization
        ? response.writeHead(307, { location: `http://${target}${url}` }).end()
        : response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
    );

  test('a redirect to another origin is followed without the credential, with an anonymous token if need be', async () => {
    const other = await tokenRegistry();
    const { host } = await redirectingTo(other.host);
    expect(await lock(host, login(host))).toMatchObject(LOCKED);
    expect(JSON.stringify([other.requests, other.service.requests])).not.toContain(AUTH);
  });

  test('a loop of redirects fails', async () => {
    const { host } = await mockRegistry(({ url }, response) => response.writeHead(302, { location: url }).end());
    expect(await lock(host)).toMatchObject(failed(/redirected more than 10 times/));
  });

  // These only choose a URL, and send nothing.
  test('off loopback, plain HTTP is used only on request', async () => {
    const http = new Http({ timeoutMs: 1, plainHttpHosts: ['lab.invalid:5000'] }, () => {});
    expect((await http.originOf('lab.invalid:5000')).origin).toBe('http://lab.invalid:5000');
    expect((await http.originOf('lab.invalid')).origin).toBe('https://lab.invalid');
    const from = new URL('https://lab.invalid');
    expect(http.follow(from, 'http://lab.invalid:5000/a', 'a redirect').host).toBe('lab.invalid:5000');
    expect(() => http.follow(from, 'http://auth.invalid/', 'a token service')).toThrow('--plain-http auth.invalid');
    expect(() => http.follow(from, 'http://127.0.0.1/', 'a redirect')).toThrow('does not use HTTPS');
  });
});
