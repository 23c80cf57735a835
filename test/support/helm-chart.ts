import { App, Testing } from 'cdk8s';
import { HelmChart, HelmChartProps, Operator, OperatorDefinition, OperatorOptions } from '../../src';
import { identityOf } from '../../src/core/kube/object';
import { documentsIn } from '../../src/core/yaml/read';
import { start } from './cli';
import { tempFile, tempFolder, tool } from './files';
import { newChart } from './synth';

export function writeChart(props: HelmChartProps, app = new App(), dir = tempFolder()) {
  new HelmChart(app, 'chart', props).write(dir);
  return dir;
}

/** Runs Helm with a home of its own, and throws what it says on a failure. */
export async function helm(argv: string[], env = {}, program = tool('helm')) {
  const home = tempFolder();
  const own = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, KUBECONFIG: `${home}/none` };
  const { code, stdout, stderr } = await start(program, argv, { env: { ...own, ...env } }).done;
  if (code !== 0) throw new Error(stderr + stdout);
  return stdout;
}

export const valuesFlag = (values: object) => ['--values', tempFile(JSON.stringify(values), 'values.json')];

export async function render(dir: string, values = {}, namespace = 'ops', program?: string): Promise<any[]> {
  const text = await helm(['template', 'any', dir, `--namespace=${namespace}`, ...valuesFlag(values)], {}, program);
  return documentsIn(text, 'helm').map(({ object }) => object);
}

export const byIdentity = (objects: any[]) => Object.fromEntries(objects.map((object) => [identityOf(object), object]));

/** What `Operator` writes, with the one mark that a chart adds. */
export function plainInstall(definition: OperatorDefinition, options: OperatorOptions = {}) {
  const chart = newChart();
  new Operator(chart, 'op', { definition, namespace: 'ops', ...options });
  const objects = Testing.synth(chart);
  for (const { metadata } of objects.filter(({ kind }) => kind === 'CustomResourceDefinition')) {
    metadata.annotations = { 'helm.sh/resource-policy': 'keep', ...metadata.annotations };
  }
  return byIdentity(objects.map(withoutEmpties));
}

/** A chart leaves out an empty list or map that values could extend. To a cluster they are the same. */
export function withoutEmpties(object: any) {
  const extended = ['labels', 'annotations', 'args', 'env', 'imagePullSecrets', 'replicas'];
  const isEmpty = (value) => value === null || (typeof value === 'object' && Object.keys(value).length === 0);
  return JSON.parse(
    JSON.stringify(object, (key, value) =>
      extended.includes(key) && value !== undefined && isEmpty(value) ? undefined : value,
    ),
  );
}

export const rendered = async (...argv: Parameters<typeof render>) =>
  byIdentity((await render(...argv)).map(withoutEmpties));
