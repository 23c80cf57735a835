import * as fs from 'node:fs';
import * as http from 'node:http';
import { AddressInfo } from 'node:net';
import * as path from 'node:path';
import { ImagePolicyProps } from '../../src/constructs/app/image-policy';
import { cli } from './cli';
import { tempFile, tempFolder } from './files';
import { digestOf, underPolicy } from './images';

export interface Received {
  method: string;
  url: string;
  headers: http.IncomingHttpHeaders;
  body: string;
}

const servers: http.Server[] = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** An HTTP server on loopback that lasts for one test file, and keeps what it was asked. */
export async function mockRegistry(handle: (request: Received, response: http.ServerResponse) => unknown = serveTags) {
  const requests: Received[] = [];
  const server = http.createServer(async (request, response) => {
    let body = '';
    for await (const piece of request) body += piece;
    requests.push({ method: request.method!, url: request.url!, headers: request.headers, body });
    handle(requests.at(-1)!, response);
  });
  servers.push(server);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** The digest that `serveTags` gives for `repository:tag`. */
export const servedDigest = (image: string) => digestOf(`/v2/${image.replace(':', '/manifests/')}`);

export function serveTags({ url }: Received, response: http.ServerResponse) {
  response.writeHead(url.includes('absent') ? 404 : 200, { 'docker-content-digest': digestOf(url) }).end();
}

export async function withEnv<T>(env: Record<string, string>, action: () => T | Promise<T>) {
  const before = { ...process.env };
  Object.assign(process.env, env);
  try {
    return await action();
  } finally {
    for (const name of Object.keys(env)) {
      if (before[name] === undefined) delete process.env[name];
      else process.env[name] = before[name];
    }
  }
}

/** Variables that hide the logins, proxies and cache of whoever runs the tests. */
export function isolatedEnv() {
  const empty = tempFolder();
  const unset = ['REGISTRY_AUTH_FILE', 'HELM_REGISTRY_CONFIG', 'HELM_REPOSITORY_CONFIG'].concat(
    ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
  );
  return {
    ...Object.fromEntries(unset.map((name) => [name, ''])),
    DOCKER_CONFIG: empty,
    XDG_RUNTIME_DIR: empty,
    XDG_CONFIG_HOME: empty,
    XDG_CACHE_HOME: empty,
  };
}

/** Runs an app in this process, and gives the flags that replay what it collected: far cheaper than a process. */
export async function replayOf(runApp: () => unknown) {
  const file = tempFile('');
  await withEnv({ CDK8S_OPERATOR_KIT_COLLECT: file }, runApp);
  return ['--app', `cat '${file}' >> "$CDK8S_OPERATOR_KIT_COLLECT"`];
}

/** Runs `lock`, with `docker` as the whole of Docker's config. Every image must be on loopback. */
export async function lockCommand(props: ImagePolicyProps, objects: any[], flags: string[] = [], docker: unknown = {}) {
  const lockFile = props.lockFile ?? path.join(tempFolder(), 'lock.json');
  const app = await replayOf(() => underPolicy({ ...props, lockFile }, ...objects));
  const DOCKER_CONFIG = tempFolder({ 'config.json': typeof docker === 'string' ? docker : JSON.stringify(docker) });
  const result = await withEnv({ ...isolatedEnv(), DOCKER_CONFIG }, () => cli('lock', ...app, ...flags));
  return {
    ...result,
    pins: fs.existsSync(lockFile) ? JSON.parse(fs.readFileSync(lockFile, 'utf8')).images : undefined,
  };
}
