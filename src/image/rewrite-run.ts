import { InputError } from '../manifest/errors';
import { Collected } from './collected';
import { LOCK_COMMAND, Pins, readLockFile } from './lock-file';
import { Policy } from './policy';
import { RewriteContext, Rewriter } from './rewriter';
import { unusedRuleErrors } from './unused';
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

  /** Call once every document under the policies has been rewritten. */
  public unusedRules(policies: readonly Policy[]): string[] {
    return policies.flatMap((policy) => {
      const under = this.rewriters.filter((rewriter) => rewriter.policies.includes(policy));
      return unusedRuleErrors(
        policy,
        this.used,
        under.flatMap(({ seen }) => seen),
      );
    });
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
