import { parseArgs } from 'node:util';
import { nearest, show } from '../core/util/errors';
import { STDIN } from '../core/util/files';
import { getOwn } from '../core/util/json';
import { Arguments, Command, UsageError } from './command';

export function parseArguments(command: Command, argv: readonly string[]): Arguments {
  const options = Object.fromEntries(
    Object.entries(command.flags).map(([name, { value }]) => [name, { type: value ? 'string' : 'boolean' } as const]),
  );
  // Strict mode's own messages name no fix.
  const { tokens, positionals } = parseArgs({ args: [...argv], options, strict: false, tokens: true });
  const given = new Map<string, string[]>();
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = getOwn(command.flags, name);
    if (!flag) {
      throw new UsageError(`there is no flag ${rawName}. The nearest is --${nearest(name, Object.keys(options))}.`);
    }
    if (!flag.value && value !== undefined) throw new UsageError(`${rawName} takes no value. Remove "=${value}".`);
    if (flag.value && (!value || (!inlineValue && value.startsWith('--')))) {
      throw new UsageError(`${rawName} needs a value. Write ${rawName} ${flag.value}.`);
    }
    if (flag.value && given.has(name) && !flag.repeatable) throw new UsageError(`${rawName} is given twice. Keep one.`);
    given.set(name, [...(given.get(name) ?? []), value ?? '']);
  }
  const otherForm = Object.entries(command.positionalsWith ?? {}).find(([flag]) => given.has(flag));
  checkPositionals(otherForm?.[1] ?? command.positionals, positionals);
  return {
    positionals,
    has: (flag) => given.has(flag),
    value: (flag) => given.get(flag)?.[0],
    values: (flag) => given.get(flag) ?? [],
  };
}

function checkPositionals(names: readonly string[], given: readonly string[]): void {
  if (given.length < names.length) throw new UsageError(`${names[given.length].replace('...', '')} is missing.`);
  if (given.length > names.length && !names.at(-1)?.endsWith('...')) {
    throw new UsageError(`${show(given[names.length])} is one argument too many.`);
  }
  if (given.filter((path) => path === STDIN).length > 1) {
    throw new UsageError('standard input can be read only once. Give - for one path at most.');
  }
}
