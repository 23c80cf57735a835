import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { COLLECT_VARIABLE, Collected, readCollected } from '../../core/image/collected';
import { InputError, show } from '../../core/util/errors';
import { readDocuments } from '../../core/yaml/read';
import { Arguments, Flag, Output, UsageError } from '../command';

const CONFIG_FILE = 'cdk8s.yaml';

export const APP_FLAG: Flag = {
  value: 'CMD',
  help: `The command that runs the app (default: "app" in ${CONFIG_FILE})`,
};

/** Runs the app into a temporary folder, and returns what its policies saw. */
export async function collect(args: Arguments, output: Output): Promise<Collected[]> {
  const app = args.value('app') ?? configuredApp();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-operator-kit-'));
  try {
    const file = path.join(folder, 'collected.jsonl');
    fs.writeFileSync(file, '');
    output.err(`Running ${app}`);
    await runApp(app, { [COLLECT_VARIABLE]: file, CDK8S_OUTDIR: path.join(folder, 'dist') }, output);
    const collected = readCollected(file);
    if (collected.length > 0) return collected;
    throw new InputError(`${show(app)} applied no ImagePolicy. Add one to the app, and call app.synth() or write().`);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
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

/** What the app prints is not a result of the command, so all of it goes to stderr. */
function runApp(app: string, env: Record<string, string>, output: Output): Promise<void> {
  const child = spawn(app, { shell: true, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (printed += text));
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new InputError(`${show(app)} could not be started: ${error.message}.`)));
    child.on('close', (code, signal) => {
      const text = code === 0 ? printed.trimEnd() : withoutStackTrace(printed);
      if (text !== '') output.err(text);
      if (code === 0) resolve();
      else reject(new InputError(`the app failed: ${show(app)} ended with ${signal ?? `exit code ${code}`}.`));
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
