import { execFileSync } from 'node:child_process';
import { ChartProps } from 'cdk8s';
import { CloudControllerManager } from '../../../../src';
import { tempFolder } from '../../../support/files';
import { newChart } from '../../../support/synth';

/** Enough for any platform. */
export const PROPS = {
  images: {
    controller: 'example.com/ccm/controller:1',
    nodeManager: 'example.com/ccm/node:1',
    operator: 'example.com/ccm/operator:1',
  },
  infrastructureName: 'prod-a1b2c',
  cloudConfig: '{}',
  azureStackEndpoints: '{"name": "stack"}',
};

export function synthManager(props: any, chartProps: ChartProps = {}): any[] {
  const chart = newChart(chartProps);
  new CloudControllerManager(chart, 'ccm', { ...PROPS, ...props });
  return chart.toJson();
}

/** What the kubelet makes of `$(NAME)` and `$$` in a command or a value. */
export function expand(text: string, env: Record<string, string>) {
  return text.replace(/\$\$|\$\((\w+)\)/g, (match, name) => (name ? (env[name] ?? match) : '$'));
}

/**
 * Runs a container's script in bash, with `/etc` moved to a folder that holds `files`.
 * Gives the arguments and environment that its program would start with.
 */
export function runScript(container: any, files: Record<string, string> = {}) {
  const env: Record<string, string> = {};
  for (const { name, value } of container.env ?? []) env[name] = value === undefined ? 'node-1' : expand(value, env);
  const root = tempFolder(files);
  const [preparation, start] = expand(container.command[2], env).split(/^exec /m);
  const report = String.raw`report() { printf '%s\0' "$@"; printf '\1'; env -0; }`;
  const script = `${report}\n${preparation.replace(/(?<!KUBECONFIG=)\/etc\//g, 'etc/')}report ${start}`;
  const options = { cwd: root, env: { ...env, PATH: process.env.PATH }, encoding: 'utf8' as const };
  const [argv, variables] = execFileSync('bash', ['--norc', '-c', script], options).split('\x01');
  const pairs = variables.split('\0').slice(0, -1);
  return {
    root,
    argv: argv.split('\0').slice(0, -1),
    env: Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)).filter(([name]) => name !== 'PWD')),
  };
}
