import { ChildProcess, execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toYaml } from '../../src/core/yaml/write';
import { freePort } from './cluster';
import { tempFolder } from './files';

/** The user and password of a guarded registry. */
export const LOGIN = 'tester:swordfish';

const running = new Set<ChildProcess>();
afterAll(() => Promise.all([...running].map(stop)));

function stop(child: ChildProcess) {
  return running.delete(child) && new Promise((resolve) => child.on('close', resolve).kill('SIGKILL'));
}

/** Debian's docker-registry on loopback: open and plain, or guarded by a password and TLS. It lasts for one test file. */
export async function startDockerRegistry({ guarded = false } = {}) {
  const folder = tempFolder();
  const file = (name: string) => path.join(folder, name);
  const host = `127.0.0.1:${await freePort()}`;
  const config: any = {
    version: '0.1',
    storage: { filesystem: { rootdirectory: file('data') } },
    http: { addr: host },
  };
  if (guarded) {
    execFileSync('htpasswd', ['-Bbc', file('htpasswd'), ...LOGIN.split(':')], { stdio: 'ignore' });
    const request = 'req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    execFileSync('openssl', [...request, '-keyout', file('key'), '-out', file('certificate')], { stdio: 'ignore' });
    config.auth = { htpasswd: { realm: 'test', path: file('htpasswd') } };
    config.http.tls = { certificate: file('certificate'), key: file('key') };
  }
  fs.writeFileSync(file('config.yml'), toYaml(config));
  const child = spawn('docker-registry', ['serve', file('config.yml')], { stdio: 'ignore' });
  await new Promise((resolve, reject) => child.on('spawn', resolve).on('error', reject));
  running.add(child);
  child.on('close', () => running.delete(child));
  // With TLS the answer is a 400, which shows as well that the server is up.
  while (!(await fetch(`http://${host}/v2/`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error('docker-registry did not start.');
    await sleep(100);
  }
  return { host, certificate: guarded ? file('certificate') : undefined, stop: () => stop(child) };
}
