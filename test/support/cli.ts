import { spawn } from 'node:child_process';
import * as path from 'node:path';
import { run } from '../../src/cli/run';
import { ROOT } from './files';

/** Runs a command line in this process. */
export async function cli(...argv: string[]) {
  const result = { code: -1, stdout: '', stderr: '' };
  result.code = await run(argv, {
    out: (text) => (result.stdout += `${text}\n`),
    err: (text) => (result.stderr += `${text}\n`),
  });
  return result;
}

export interface ProcessOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
  detached?: boolean;
}

/** Starts a program without blocking, so that servers in this process can answer it. */
export function start(program: string, argv: string[], { cwd, env, input, detached }: ProcessOptions = {}) {
  const child = spawn(program, argv, { cwd, detached, env: { ...process.env, ...env } });
  const result = { code: null as number | null, stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (result.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (result.stderr += text));
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise<typeof result>((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ ...result, code }));
  });
  return { child, done };
}

/** Node's arguments for running TypeScript. With SOURCE_ENV, `cdk8s-operator-kit` resolves to src/. */
export const TSX = ['--require', require.resolve('tsx/cjs')];
export const SOURCE_ENV = { TSX_TSCONFIG_PATH: path.join(ROOT, 'test/support/tsconfig.source.json') };

export function startScript(script: string, argv: string[] = [], options: ProcessOptions = {}) {
  return start(process.execPath, [...TSX, script, ...argv], { ...options, env: { ...SOURCE_ENV, ...options.env } });
}

/** Starts the command as a process of its own, for tests of standard input, the environment or signals. */
export function startCli(argv: string[], options: ProcessOptions = {}) {
  return startScript(path.join(ROOT, 'src/cli/main.ts'), argv, options);
}
