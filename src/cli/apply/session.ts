import { setTimeout as sleep } from 'node:timers/promises';
import { describeObject, KubeObject } from '../../core/kube/object';
import { InputError } from '../../core/util/errors';
import { describeOrigin, Origin } from '../../core/util/origin';
import { ExitCode } from '../command';
import { isUnreachable, Kubectl, KubectlError } from './kubectl';
import { SecretValues } from './secret-values';
import { ServedKinds } from './served-kinds';

export interface ApplyOptions {
  readonly namespace?: string;
  readonly dryRun: boolean;
  readonly wait: boolean;
  readonly timeoutSeconds: number;
  readonly recreate: boolean;
  readonly prune?: PruneOptions;
}

export interface PruneOptions {
  readonly name: string;
  readonly inventoryNamespace: string;
  readonly includeData: boolean;
  readonly adopt: boolean;
}

/** An object, and why it was refused, is not ready or was left alone. */
export interface Issue {
  readonly object: KubeObject;
  readonly reason: string;
}

/** The run stopped at certain objects. */
export class ApplyFailure extends InputError {
  constructor(
    message: string,
    public readonly exitCode: ExitCode,
  ) {
    super(message);
  }
}

const MOST_LISTED = 20;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export function count(items: { readonly length: number }, noun = 'object'): string {
  return `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
}

/** As in `ConfigMap ops/a (and 2 more)`. */
export function firstOf(objects: readonly KubeObject[]): string {
  return `${describeObject(objects[0])}${objects.length > 1 ? ` (and ${objects.length - 1} more)` : ''}`;
}

/** What the parts of one run share: the cluster, the options, and the way to report. */
export class Session {
  public readonly served: ServedKinds;
  public readonly origins = new Map<KubeObject, Origin>();
  public readonly secrets = new SecretValues();
  /** The phase that progress and failures name. */
  public phase = 'preflight';
  private readonly warned = new Set<string>();

  constructor(
    public readonly kubectl: Kubectl,
    public readonly options: ApplyOptions,
    private readonly print: (line: string) => void,
  ) {
    this.served = new ServedKinds(kubectl);
  }

  /** Awaited before each change to the cluster. It throws if the run has lost its lock. */
  public beforeWrite: () => Promise<void> = async () => {};

  /** Whatever quotes the server or kubectl passes through here before it is shown. */
  public hide(text: string): string {
    return this.secrets.hide(text);
  }

  public progress(text: string): void {
    this.print(`${this.phase}: ${text}`);
  }

  public warn(text: string): void {
    if (!this.warned.has(text)) this.print(`warning: ${text}`);
    this.warned.add(text);
  }

  public failure(headline: string, issues: readonly Issue[], exitCode = ExitCode.FOUND): ApplyFailure {
    const fixes = fixesFor(issues.map(({ reason }) => this.hide(reason)));
    return new ApplyFailure([`${this.phase}: ${headline}`, this.list(issues), ...fixes].join('\n'), exitCode);
  }

  public list(issues: readonly Issue[]): string {
    const lines = issues.slice(0, MOST_LISTED).map(({ object, reason }) => {
      const origin = this.origins.get(object);
      const place = origin ? ` (${describeOrigin(origin)})` : '';
      return `  ${describeObject(object)}${place}: ${shorten(this.hide(reason)).replaceAll('\n', '\n    ')}`;
    });
    if (issues.length > MOST_LISTED) lines.push(`  and ${issues.length - MOST_LISTED} more`);
    return lines.join('\n');
  }

  /** Repeats `attempt` until it leaves nothing pending. The timeout is a failure. */
  public async waitFor(attempt: () => Promise<readonly Issue[]>): Promise<void> {
    const { timeoutSeconds } = this.options;
    const pending = await this.poll(timeoutSeconds, attempt);
    if (pending.length === 0) return;
    const headline = `timed out after ${timeoutSeconds}s. Mend the cause or raise --timeout, then run again.`;
    throw this.failure(headline, pending, ExitCode.FAILED);
  }

  /** Repeats `attempt` for at most `seconds`, and returns what is then still pending. */
  public async poll(seconds: number, attempt: () => Promise<readonly Issue[]>): Promise<readonly Issue[]> {
    const deadline = performance.now() + seconds * 1000;
    let shown = '';
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      let status = 'waiting for the API server to answer';
      try {
        const pending = await attempt();
        if (pending.length === 0 || performance.now() >= deadline) return pending;
        status = `waiting for ${firstOf(pending.map(({ object }) => object))}: ${shorten(this.hide(pending[0].reason))}`;
      } catch (error) {
        const isBlip = error instanceof KubectlError && isUnreachable(error.reason);
        if (!isBlip || performance.now() >= deadline) throw error;
      }
      if (status !== shown) this.progress((shown = status));
      await sleep(Math.max(0, Math.min(pause, deadline - performance.now())));
    }
  }
}

const LONGEST_REASON = 1200;
const LONG_QUOTED_VALUE = /(?<=Invalid value: )[\w.]*\{(?:(?!\}: ).){200,}\}(?=: )/g;
const MISSING_NAMESPACE = /namespaces "([^"]+)" not found/;

/** The server quotes the whole of a refused value, such as a pod template, and gives the cause after it. */
export function shorten(reason: string): string {
  const text = reason.replace(LONG_QUOTED_VALUE, '{…}');
  const half = LONGEST_REASON / 2;
  return text.length > LONGEST_REASON ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

/** What to do about the server's reasons, once for each cause. */
export function fixesFor(reasons: readonly string[]): string[] {
  const namespaces = new Set(reasons.flatMap((reason) => MISSING_NAMESPACE.exec(reason)?.[1] ?? []));
  return [...namespaces].map((name) => `Create the namespace ${name}, or add it to the input.`);
}
