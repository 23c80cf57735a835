import { Item } from './slots';
import { action, goText, hasToken, when } from './template';
import { ChartValues } from './values';

/** A value of the author's own, and the flag or variable of the operator's container that it sets. */
export interface Binding {
  readonly flag?: string;
  readonly env?: string;
  readonly description?: string;
  readonly allowedValues?: readonly string[];
}

type Lists = Record<'command' | 'args' | 'env', Item[]>;

/** The items that a definition spends on a flag or variable. With none, the place where one would go. */
interface Place {
  readonly list: Item[];
  readonly index: number;
  readonly count: number;
  readonly initial?: string;
}

/**
 * Lets a value set its flag or variable. It starts as what the definition has, so that the default render is the plain
 * install. Returns the lines that check it, if any.
 */
export function bind(
  name: string,
  { flag, env, description, allowedValues }: Binding,
  lists: Lists,
  values: ChartValues,
  chart: string,
): string | undefined {
  const value = `$.Values.${name}`;
  const text = `(include ${goText(`${chart}.text`)} ${value})`;
  const isSet = `not (kindIs "invalid" ${value})`;
  const found = flag ? findFlag(flag, lists) : findVariable(env!, lists.env);
  const { list, index, count } = found;
  const initial = hasToken(found.initial) ? undefined : found.initial;
  const replaced = list.slice(index, index + count);
  const given = (indent: number): string =>
    flag
      ? `${' '.repeat(indent)}- {{ print ${goText(`${flag}=`)} ${text} | quote }}\n`
      : `${' '.repeat(indent)}- name: ${goText(env!)}\n${' '.repeat(indent)}  value: {{ ${text} | quote }}\n`;
  const lines: Item['lines'] = (indent, writer) => {
    const asDefined = replaced.map((item) => item.lines(indent, writer)).join('');
    const isChanged = initial === undefined ? isSet : `and (${isSet}) (ne ${text} ${goText(initial)})`;
    return when(indent, isChanged, given(indent) + (asDefined && action(indent, 'else') + asDefined));
  };
  list.splice(index, count, { value: { name: env }, lines, onlyIf: count === 0 ? isSet : undefined });

  const choices = allowedValues ? ` One of ${allowedValues.join(', ')}.` : '';
  const sentence = (description ?? `Sets the operator's ${flag ? `flag ${flag}` : `variable ${env}`}.`) + choices;
  values.declare({
    path: [name],
    description: sentence,
    initial,
    schema: { type: ['string', 'number', 'boolean', 'null'] },
  });
  if (!allowedValues) return undefined;
  const isAllowed = `has ${text} (list ${allowedValues.map(goText).join(' ')})`;
  const fault = `print ${goText(`${name} is `)} (quote ${text}) ${goText(`. Use one of ${allowedValues.join(', ')}.`)}`;
  return when(0, `and (${isSet}) (not (${isAllowed}))`, action(0, `fail (${fault})`));
}

function findFlag(flag: string, { command, args }: Lists): Place {
  for (const list of [args, command]) {
    const words = list.map(({ value }) => (typeof value === 'string' ? value : '-'));
    // Of a repeated flag, programs take the last.
    const index = words.map((word) => word.split('=')[0]).lastIndexOf(flag);
    if (index < 0) continue;
    if (words[index] !== flag) return { list, index, count: 1, initial: words[index].slice(flag.length + 1) };
    const next = words[index + 1] ?? '-';
    return next.startsWith('-') ? { list, index, count: 1, initial: 'true' } : { list, index, count: 2, initial: next };
  }
  return { list: args, index: args.length, count: 0 };
}

function findVariable(name: string, list: Item[]): Place {
  const index = list.findIndex(({ value }) => value.name === name);
  return index < 0
    ? { list, index: list.length, count: 0 }
    : { list, index, count: 1, initial: list[index].value.value };
}
