import * as path from 'node:path';
import { isNeverInstalled } from '../kube/helm-hooks';
import { identityOf, Sourced } from '../kube/object';
import { groupBy } from '../util/collections';
import { InputError } from '../util/errors';
import { deepEqual, JsonObject } from '../util/json';
import { MAX_FILE_BYTES } from '../util/limits';
import { asObject, documentsIn } from '../yaml/read';
import { toYaml } from '../yaml/write';
import { ChartInput } from './render-input';

/** Helm's own default is that of its build. A change here changes what users' charts render. */
const DEFAULT_KUBE_VERSION = '1.34.0';
const LONGEST_RELEASE_NAME = 53;

const SOURCE_LINE = /^# Source: (.*?)\r?$/m;

export interface RenderSetting {
  readonly releaseName: string;
  readonly namespace: string;
  readonly kubeVersion: string;
  readonly values: JsonObject;
}

export interface RenderedObject extends Sourced {
  readonly isFromSubchart: boolean;
}

/** For a user who says nothing. Some charts refuse the namespace `default`. */
export function defaultSettingOf({ name }: ChartInput): RenderSetting {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ['release'];
  const releaseName = words.join('-').slice(0, LONGEST_RELEASE_NAME).replace(/-$/, '');
  return { releaseName, namespace: `${releaseName}-system`, kubeVersion: DEFAULT_KUBE_VERSION, values: {} };
}

/** The objects that `helm install` would create, by the user's `helm`. It asks no cluster. */
export function renderChart(chart: ChartInput, setting: RenderSetting): RenderedObject[] {
  const [, ...parts] = runHelm(chart.path, setting).split(SOURCE_LINE);
  const objects: RenderedObject[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const template = parts[index].replace(/^[^/]*\//, '');
    const file = path.join(chart.path, template);
    // Helm takes the last of a repeated key, and charts count on that.
    for (const document of documentsIn(parts[index + 1], `${file} (rendered)`, { onRepeatedKey: () => {} })) {
      // A line of the rendered text is not that line of the template.
      const { object, origin } = asObject({ object: document.object, origin: { file } });
      if (object.metadata.namespace === '') delete object.metadata.namespace;
      if (!isNeverInstalled(object)) objects.push({ object, origin, isFromSubchart: template.startsWith('charts/') });
    }
  }
  return withoutCopies(objects);
}

/** A chart and its subchart may hold the same CRD, which Helm creates once. */
function withoutCopies(objects: readonly RenderedObject[]): RenderedObject[] {
  const byIdentity = groupBy(objects, ({ object }) => identityOf(object));
  return objects.filter(
    (entry) =>
      byIdentity.get(identityOf(entry.object))!.find(({ object }) => deepEqual(object, entry.object)) === entry,
  );
}

function runHelm(chart: string, { releaseName, namespace, kubeVersion, values }: RenderSetting): string {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const flags = [`--namespace=${namespace}`, `--kube-version=${kubeVersion}`, '--include-crds', '--skip-tests'];
  // Helm takes a relative path that it cannot find for a chart in a repository.
  const operands = ['--', releaseName, path.resolve(chart)];
  const { error, status, signal, stdout, stderr } = spawnSync(
    'helm',
    ['template', ...flags, '--values=-', ...operands],
    {
      input: toYaml(values),
      encoding: 'utf8',
      maxBuffer: MAX_FILE_BYTES,
      env: process.env,
    },
  );
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOENT') {
    throw new InputError(`${chart}: a chart is rendered by helm, which is not on the PATH. Install Helm 3 or later.`);
  }
  if (code === 'ENOBUFS') {
    throw new InputError(`${chart}: it renders more than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  }
  if (status === 0) return stdout;
  const reason = reasonIn(stderr ?? '') || error?.message || `it ended with ${signal ?? `code ${status}`}`;
  throw new InputError(`${chart}: helm cannot render it: ${reason}. ${fixFor(reason)}`);
}

/** Helm's error on one line, without its warnings and its advice on flags that the user cannot pass. */
function reasonIn(stderr: string): string {
  const error = stderr.slice(Math.max(stderr.search(/^Error: /m), 0)).replace(/^Error: |Use --debug flag.*/g, '');
  return error.replace(/\s+/g, ' ').trim().replace(/\.$/, '');
}

function fixFor(reason: string): string {
  if (reason.includes('requires kubeVersion')) return 'Set kubeVersion, or the kubernetes of the target.';
  if (reason.includes('missing in charts/')) return 'Run "helm dependency build" on it, or give the released archive.';
  return 'Check values, and the chart.';
}
