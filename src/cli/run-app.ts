import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { COLLECT_VARIABLE, Collected, readCollected } from '../core/image/collected';
import { ReleaseName } from '../core/packages/folder';
import { readNamedReleases, RELEASES_VARIABLE } from '../core/packages/release';
import { InputError, show } from '../core/util/errors';
import { readDocuments } from '../core/yaml/read';
import { Arguments, Flag, Output, UsageError } from './command';

const CONFIG_FILE = 'cdk8s.yaml';

export const APP_FLAG: Flag = {
  value: 'CMD',
  help: `The command that runs the app (default: "app" in ${CONFIG_FILE})`,
};

export interface AppRun {
  readonly app: string;
  /** What its image policies saw. */
  readonly collected: readonly Collected[];
  /** The releases that it named, as far as it got. */
  readonly releases: readonly ReleaseName[];
  readonly printed: string;
  /** How it ended, unless it ended well. */
  readonly failure?: string;
}

/** Runs the app into a temporary folder. While it records its releases, it goes on past those that are missing. */
export async function runApp(args: Arguments, output: Output, { recordsReleases = false } = {}): Promise<AppRun> {
  const app = args.value('app') ?? configuredApp();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-operator-kit-'));
  try {
    const [images, releases] = ['collected.jsonl', 'releases.jsonl'].map((name) => path.join(folder, name));
    for (const file of [images, releases]) fs.writeFileSync(file, '');
    output.err(`Running ${app}`);
    const ending = await execute(app, {
      [COLLECT_VARIABLE]: images,
      [RELEASES_VARIABLE]: recordsReleases ? releases : '',
      CDK8S_OUTDIR: path.join(folder, 'dist'),
    });
    return { app, collected: readCollected(images), releases: readNamedReleases(releases), ...ending };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Takes a run as the last one. What the app printed is not a result of the command, so all of it goes to stderr. */
export function accept(run: AppRun, output: Output): AppRun {
  if (run.printed !== '') output.err(run.printed);
  if (run.failure) throw new InputError(`the app failed: ${show(run.app)} ended with ${run.failure}.`);
  return run;
}

/** What the policies of a run saw. It is an error if there were none. */
export function imagesOf({ app, collected }: AppRun): readonly Collected[] {
  if (collected.length > 0) return collected;
  throw new InputError(`${show(app)} applied no ImagePolicy. Add one to the app, and call app.synth() or write().`);
}

/** Runs the app, and returns what its policies saw. */
export async function collect(args: Arguments, output: Output): Promise<Collected[]> {
  return [...imagesOf(accept(await runApp(args, output), output))];
}

function configuredApp(): string {
  if (!fs.existsSync(CONFIG_FILE)) {
    throw new UsageError(`there is no ${CONFIG_FILE} here. Run this in the app's folder, or give --app CMD.`);
  }
  const app = readDocuments(CONFIG_FILE)[0]?.object.app;
  if (typeof app === 'string' && app.trim() !== '') return app;
  throw new UsageError(
    `${CONFIG_FILE} names no app. Add a line such as "app: npx ts-node main.ts", or give --app CMD.`,
  );
}

function execute(app: string, env: Record<string, string>): Promise<Pick<AppRun, 'printed' | 'failure'>> {
  const child = spawn(app, { shell: true, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (printed += text));
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new InputError(`${show(app)} could not be started: ${error.message}.`)));
    child.on('close', (code, signal) => {
      if (code === 0) resolve({ printed: printed.trimEnd() });
      else resolve({ printed: withoutStackTrace(printed), failure: signal ?? `exit code ${code}` });
    });
  });
}

/** Node's excerpt of the source, its frames and its version bury the message. Running the app by itself shows them. */
function withoutStackTrace(printed: string): string {
  return printed
    .replace(/^.+:\d+\r?\n[ \t]*throw .*\r?\n[ \t]*\^+\s*\n|^Node\.js v\d.*/gm, '')
    .replace(/^ +at .*(?::\d+:\d+\)?|\(<anonymous>\))(?: \{)?\r?\n/gm, '')
    .trim();
}
