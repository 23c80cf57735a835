import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';

/** One whole process. */
export interface Run {
  readonly argv: readonly string[];
  readonly cwd?: string;
  readonly env?: Record<string, string>;
  /** The exit code of a good run, where that is not 0. */
  readonly exitCode?: number;
}

export interface Figures {
  readonly seconds: number;
  readonly peakMiB: number;
}

/** Runs the processes one after another. Each starts with an empty `CDK8S_OUTDIR` in `scratch`. */
export function measure(runs: readonly Run[], scratch: string): Figures {
  const figures = runs.map((run) => measureOne(run, scratch));
  return {
    seconds: figures.reduce((sum, { seconds }) => sum + seconds, 0),
    peakMiB: Math.max(...figures.map(({ peakMiB }) => peakMiB)),
  };
}

function measureOne({ argv, cwd, env, exitCode = 0 }: Run, scratch: string): Figures {
  const [outdir, report, log] = ['out', 'peak', 'stdout'].map((name) => path.join(scratch, name));
  fs.rmSync(outdir, { recursive: true, force: true });
  const stdout = fs.openSync(log, 'w');
  const started = performance.now();
  const { status, stderr, error } = spawnSync('time', ['--quiet', '--format=%M', `--output=${report}`, ...argv], {
    cwd,
    env: { ...process.env, CDK8S_OUTDIR: outdir, ...env },
    stdio: ['ignore', stdout, 'pipe'],
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - started) / 1000;
  fs.closeSync(stdout);
  if (error) throw new Error(`The benchmark reads peak memory with GNU time, which did not start: ${error.message}`);
  if (status !== exitCode) throw new Error(`${argv.join(' ')} failed:\n${stderr}`);
  return { seconds, peakMiB: Number(fs.readFileSync(report, 'utf8')) / 1024 };
}

export function medianOf(samples: readonly Figures[]): Figures {
  const median = (values: number[]): number => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];
  return {
    seconds: median(samples.map(({ seconds }) => seconds)),
    peakMiB: median(samples.map(({ peakMiB }) => peakMiB)),
  };
}
