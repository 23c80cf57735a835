import { InputError } from '../util/errors';
import { Collected } from './collected';
import { LOCK_COMMAND, Pins, readLockFile } from './lock-file';
import { Policy } from './policy';
import { RewriteContext, Rewriter } from './rewriter';
import { unusedRuleErrors, unusedSiteWarnings } from './unused';
import { ImageVendor } from './vendor';

/** One application of policies to a set of documents: it reads each lock file once, and gathers what happened. */
export class RewriteRun implements RewriteContext {
  public readonly used = new Set<object>();
  public readonly errors = new Map<string, string>();
  public readonly warnings = new Map<string, string>();
  private readonly rewriters: Rewriter[] = [];
  private readonly locks = new Map<string, Pins | undefined>();

  constructor(
    public readonly vendors: readonly ImageVendor[],
    public readonly isCollecting: boolean,
  ) {}

  public get collected(): Collected[] {
    return this.rewriters.map(({ collected }) => collected);
  }

  /** @param policies the nearest first */
  public rewriter(policies: readonly Policy[]): Rewriter {
    const rewriter = new Rewriter(policies, this);
    this.rewriters.push(rewriter);
    return rewriter;
  }

  public pinsOf({ where, lockFile }: Policy): Pins | undefined {
    if (!this.locks.has(lockFile!)) this.locks.set(lockFile!, this.readPins(where, lockFile!));
    return this.locks.get(lockFile!);
  }

  /** Call once every document under the policy has been rewritten. */
  public reportUnused(policy: Policy): void {
    const seen = this.rewriters.flatMap((rewriter) => (rewriter.policies.includes(policy) ? rewriter.seen : []));
    for (const error of unusedRuleErrors(policy, this.used, seen)) this.errors.set(error, error);
    for (const warning of unusedSiteWarnings(policy, this.used)) this.warnings.set(warning, warning);
  }

  private readPins(where: string, file: string): Pins | undefined {
    try {
      const pins = readLockFile(file);
      if (pins || this.isCollecting) return pins;
      this.errors.set(file, `${where}: lockFile ${file} does not exist. Run "${LOCK_COMMAND}" to make it.`);
      // Each image that needs an entry is then named too.
      return new Map();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.errors.set(file, `${where}: ${error.message}`);
      return undefined;
    }
  }
}
