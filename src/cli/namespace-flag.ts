import { show } from '../manifest/errors';
import { DNS_LABEL } from '../manifest/names';
import { Arguments, UsageError } from './command';

/** The value of a flag that names a namespace. */
export function namespaceFlag(args: Arguments, flag: string): string | undefined {
  const value = args.value(flag);
  if (value === undefined || DNS_LABEL.accepts(value)) return value;
  throw new UsageError(`--${flag} is ${show(value)}. ${DNS_LABEL.fix}`);
}
