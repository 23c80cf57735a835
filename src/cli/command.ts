import { DNS_LABEL } from '../core/kube/names';
import { InputError, show } from '../core/util/errors';

export const PROGRAM = 'cdk8s-operator-kit';

export enum ExitCode {
  /** All is well, warnings included. */
  OK = 0,
  /** An error or a breaking change was found. */
  FOUND = 1,
  /** The command could not do its job. */
  FAILED = 2,
}

/** Results go to `out`; progress and warnings go to `err`. Each call writes one line, or several. */
export interface Output {
  out(text: string): void;
  err(text: string): void;
}

export interface Flag {
  /** The placeholder shown in help, such as `DIR`. Without it the flag is a switch. */
  readonly value?: string;
  readonly repeatable?: boolean;
  readonly help: string;
}

export interface Arguments {
  readonly positionals: readonly string[];
  has(flag: string): boolean;
  value(flag: string): string | undefined;
  values(flag: string): readonly string[];
}

export interface Command {
  /** Names of the positionals, such as `['OLD', 'NEW']`. A last one that ends in `...` takes one or more. */
  readonly positionals: readonly string[];
  /** The positionals that take their place when a flag is given. */
  readonly positionalsWith?: Readonly<Record<string, readonly string[]>>;
  readonly description: string;
  readonly flags: Readonly<Record<string, Flag>>;
  /** Command lines, without the program's name. */
  readonly examples: readonly string[];
  /** Throws an `InputError` when it cannot do its job. */
  run(args: Arguments, output: Output): ExitCode | Promise<ExitCode>;
}

/** A wrong flag or argument. The message gains a pointer to the command's help. */
export class UsageError extends InputError {}

/** The value of a flag that names a namespace. */
export function namespaceFlag(args: Arguments, flag: string): string | undefined {
  const value = args.value(flag);
  if (value === undefined || DNS_LABEL.accepts(value)) return value;
  throw new UsageError(`--${flag} is ${show(value)}. ${DNS_LABEL.fix}`);
}
