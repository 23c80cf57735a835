import { spawn } from 'node:child_process';
import { InputError } from '../../core/util/errors';
import { JsonObject } from '../../core/util/json';

interface KubectlResult {
  readonly ok: boolean;
  readonly stdout: string;
  /** One entry for each error that kubectl printed; at least one unless `ok`. */
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
}

/** kubectl could not do what we asked, for a reason that is about no single object. */
export class KubectlError extends InputError {
  constructor(
    task: string,
    public readonly reason: string,
  ) {
    super(`kubectl could not ${task}: ${reason}`);
  }
}

const ERROR_START = /^(?=Error from server|error: |resource mapping not found|unable to recognize)/m;
const LOG_LINE = /^[IWEF]\d{4} \d\d:\d\d:\d\d/;
/** A kuberc gives defaults to flags, and so can turn a deletion into a question or an apply into a dry run. */
const WITHOUT_KUBERC = { KUBERC: 'off', KUBECTL_KUBERC: 'false' };
const WARNING = 'Warning: ';
const UNREACHABLE =
  /Unable to connect to the server|connection to the server .* was refused|connection refused|connection reset|unexpected EOF|client connection lost|i\/o timeout|TLS handshake timeout/;

/** Whether an error says that the API server did not answer. */
export function isUnreachable(error: string): boolean {
  return !error.startsWith('Error from server') && UNREACHABLE.test(error);
}

/** The `kubectl` on the user's PATH, with their configuration. */
export class Kubectl {
  /** Holds on to one context, so that `kubectl config use-context` in another terminal cannot split a run. */
  public static async inContext(context: string | undefined): Promise<Kubectl> {
    const argv = [
      'config',
      'view',
      '--minify',
      '-o',
      'jsonpath={.clusters[0].cluster.server}{"\\n"}{.current-context}',
    ];
    const { ok, stdout } = await new Kubectl(context).run(argv);
    // Inside a pod there is no context.
    if (!ok) return new Kubectl(context);
    const [server, current] = stdout.split(/\r?\n/);
    return new Kubectl(context ?? (current || undefined), server.replace(/^(?:\w+:\/\/)?[^/]*|\/+$/g, ''));
  }

  /** @param serverPath the path in the cluster's URL, as behind Rancher, which `get --raw` leaves out */
  private constructor(
    public readonly context?: string,
    public readonly serverPath: string = '',
  ) {}

  /** With `objects`, they are its input. They go as JSON, so input that a kill cuts short is no valid object. */
  public run(argv: readonly string[], objects?: readonly JsonObject[]): Promise<KubectlResult> {
    const flags = [...(objects ? ['-f', '-'] : []), ...(this.context ? [`--context=${this.context}`] : [])];
    return new Promise((resolve, reject) => {
      const child = spawn('kubectl', [...argv, ...flags], { env: { ...process.env, ...WITHOUT_KUBERC } });
      let [stdout, stderr] = ['', ''];
      child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
      child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
      // If kubectl ends before it has read its input, its own message says why.
      child.stdin.on('error', () => {}).end(objects?.map((object) => JSON.stringify(object)).join('\n'));
      child.on('error', (error: NodeJS.ErrnoException) => {
        const reason = error.code === 'ENOENT' ? 'it is not on the PATH. Install it' : error.message;
        reject(new InputError(`kubectl could not be started: ${reason}.`));
      });
      child.on('close', (code, signal) => {
        if (signal) reject(new InputError(`kubectl was ended by ${signal}. Run the command again.`));
        else resolve({ ok: code === 0, stdout, ...messagesIn(stderr, code) });
      });
    });
  }

  /** As `run`, where a failure throws. `task` completes "kubectl could not". */
  public async output(task: string, argv: readonly string[], objects?: readonly JsonObject[]): Promise<string> {
    const { ok, stdout, errors } = await this.run(argv, objects);
    if (!ok) throw new KubectlError(task, errors[0]);
    return stdout;
  }

  /** Where kubectl puts an object that names no namespace. Unlike `config view`, this is also right inside a pod. */
  public async defaultNamespace(): Promise<string> {
    const probe = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'probe' } };
    const argv = ['create', '--dry-run=client', '--validate=false', '-o', 'jsonpath={.metadata.namespace}'];
    return (await this.output("find the context's namespace", argv, [probe])).trim() || 'default';
  }
}

function messagesIn(stderr: string, code: number | null): Pick<KubectlResult, 'errors' | 'warnings'> {
  const lines = stderr.split(/\r?\n/).filter((line) => line !== '' && !LOG_LINE.test(line));
  const warnings = lines.filter((line) => line.startsWith(WARNING)).map((line) => line.slice(WARNING.length));
  if (code === 0) return { errors: [], warnings };
  const text = lines.filter((line) => !line.startsWith(WARNING)).join('\n') || `it exited with code ${code}.`;
  return { errors: text.split(ERROR_START).map((error) => error.replace(/^error: /, '').trim()), warnings };
}

/** How many kubectl processes run at a time. */
const MOST_PROCESSES = 4;
const SMALLEST_SHARE = 200;

/** Splits a large batch between a few processes, since kubectl waits for each answer before it sends the next. */
export function shares<T>(items: readonly T[]): T[][] {
  const count = Math.max(1, Math.min(MOST_PROCESSES, Math.floor(items.length / SMALLEST_SHARE)));
  const size = Math.ceil(items.length / count);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size)).filter(
    (share) => share.length > 0,
  );
}

/** Like `flatMap`, with a few calls running at a time. */
export async function gather<T, R>(items: readonly T[], call: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  const results: (readonly R[])[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    for (let index = next++; index < items.length; index = next++) results[index] = await call(items[index]);
  };
  // Let each process end before a failure ends the run.
  const outcomes = await Promise.allSettled(Array.from({ length: MOST_PROCESSES }, work));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return results.flat();
}
