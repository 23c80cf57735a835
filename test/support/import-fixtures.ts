import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { hashOfFolder } from '../../src/core/packages/folder';
import { formatPackagesLock } from '../../src/core/packages/lock-file';
import { toYaml } from '../../src/core/yaml/write';
import { tempFolder, tool } from './files';

export function workload(kind: string, name: string, image = `quay.example/corp/${name}:v1.0.0`, metadata = {}): any {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image }] } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, ...metadata },
    spec: { selector: { matchLabels: labels }, template },
  };
}

export function configMap(name: string, data = {}, metadata = {}): any {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export const hook = (events: string) => ({ annotations: { 'helm.sh/hook': events } });

/** Call at the top of a test file. Each test starts with the real Helm first on the PATH. */
export function useHelm() {
  const before = process.env.PATH;
  beforeEach(() => void (process.env.PATH = `${path.dirname(tool('helm'))}${path.delimiter}${before}`));
  afterAll(() => void (process.env.PATH = before));
}

/** The chart `mill` 0.3.0, whose operator is 1.9.0. */
export function millChart(files: Record<string, any> = {}) {
  const operator = workload('Deployment', 'RELEASE', 'quay.example/corp/mill:v1.9.0');
  return tempFolder({
    'Chart.yaml': [{ apiVersion: 'v2', name: 'mill', version: '0.3.0', appVersion: 'v1.9.0' }],
    'templates/operator.yaml': toYaml(operator).replaceAll('RELEASE', '{{ .Release.Name }}'),
    ...files,
  });
}

export function archiveOf(chart: string) {
  const folder = tempFolder();
  execFileSync(tool('helm'), ['package', chart, '--destination', folder]);
  return path.join(folder, fs.readdirSync(folder)[0]);
}

/** Runs `body` in a project whose operators/ holds these versions of one package, each as its files. */
export function inProject<T>(name: string, form: any, versions: Record<string, Record<string, any>>, body: () => T): T {
  const files = Object.entries(versions).flatMap(([version, own]) =>
    Object.entries(own).map(([file, content]) => [`operators/${name}/${version}/${file}`, content]),
  );
  const project = tempFolder(Object.fromEntries(files));
  const hashOf = (version: string) => hashOfFolder(path.join(project, 'operators', name, version));
  const releases = new Map(
    Object.keys(versions).map((version) => [version, { form, hash: hashOf(version), dependencies: [] }]),
  );
  const lock = formatPackagesLock(new Map([[name, { source: 'dir:upstream', releases }]]));
  fs.writeFileSync(path.join(project, 'operators.lock.json'), lock);
  const before = process.cwd();
  process.chdir(project);
  try {
    return body();
  } finally {
    process.chdir(before);
  }
}
