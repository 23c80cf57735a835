import { isRegistryHost, normalizeRegistry } from '../../core/image/reference';
import { show } from '../../core/util/errors';
import { Arguments, Flag, UsageError } from '../command';
import type { HttpOptions } from './http';

const DEFAULT_TIMEOUT_SECONDS = 30;
const LARGEST_NUMBER = 3600;

/** The flags of every command that uses the network. */
export const NETWORK_FLAGS: Readonly<Record<string, Flag>> = {
  'plain-http': { value: 'HOST', repeatable: true, help: 'Use HTTP with this registry; loopback needs no flag' },
  timeout: { value: 'SECONDS', help: `How long a server may stay silent (default: ${DEFAULT_TIMEOUT_SECONDS})` },
};

export function httpOptionsOf(args: Arguments): HttpOptions {
  const stray = args.values('plain-http').find((host) => !isRegistryHost(host));
  if (stray) throw new UsageError(`--plain-http is ${show(stray)}. Give a host and port, such as registry.lab:5000.`);
  return {
    plainHttpHosts: args.values('plain-http').map(normalizeRegistry),
    timeoutMs: Math.ceil(positiveNumber(args, 'timeout', DEFAULT_TIMEOUT_SECONDS) * 1000),
  };
}

export function positiveNumber(args: Arguments, flag: string, fallback: number): number {
  const value = Number(args.value(flag) ?? fallback);
  if (value > 0 && value <= LARGEST_NUMBER) return value;
  throw new UsageError(`--${flag} is ${show(args.value(flag))}. Give a number above 0, up to ${LARGEST_NUMBER}.`);
}
