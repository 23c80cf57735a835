import { goPattern, isGoPattern, matchesPattern } from '../../schema/pattern';
import { fail, numberIn, Value } from '../values';
import { Functions } from './standard';

/** Go's white space differs from JavaScript's in two characters. */
const OUTER_SPACE = /^(?:[^\S\ufeff]|\x85)+|(?<![^\S\ufeff]|\x85)(?:[^\S\ufeff]|\x85)+$/g;

export const STRINGS: Functions = {
  'string contains(string): bool': (text, part) => text.includes(part),
  'string startsWith(string): bool': (text, part) => text.startsWith(part),
  'string endsWith(string): bool': (text, part) => text.endsWith(part),
  'string matches(string): bool': matches,
  'matches(string, string): bool': matches,
  'string find(string): string': (text, pattern) => findAll(text, pattern, 1n)[0] ?? '',
  'string findAll(string): list<string>': findAll,
  'string charAt(int): string': (text, index) => [...substring(text, index)][0] ?? '',
  'string indexOf(string): int': indexOf,
  'string indexOf(string, int): int': indexOf,
  'string lastIndexOf(string): int': (text, part) => characterIndex(text, text.lastIndexOf(part)),
  'string lastIndexOf(string, int): int': (text, part, from) =>
    characterIndex(text, text.lastIndexOf(part, offsetOf(text, from))),
  'string lowerAscii(): string': (text: string) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase()),
  'string upperAscii(): string': (text: string) => text.replace(/[a-z]+/g, (part) => part.toUpperCase()),
  'string replace(string, string): string': replace,
  'string replace(string, string, int): string': replace,
  'string split(string): list<string>': split,
  'string split(string, int): list<string>': split,
  'string substring(int): string': substring,
  'string substring(int, int): string': substring,
  'string trim(): string': (text) => text.replace(OUTER_SPACE, ''),
  'list<string> join(): string': (list) => list.join(''),
  'list<string> join(string): string': (list, separator) => list.join(separator),
};

export const FORMATTING: Functions = {
  'string format(list<dyn>): string': format,
  'strings.quote(string): string': (text) =>
    /[\0-\x07\v\x0e-\x1f]/.test(text) ? fail('it quotes a control character', 'unknown') : JSON.stringify(text),
};

function matches(text: string, pattern: string): boolean {
  return isGoPattern(pattern) ? matchesPattern(pattern, text) : fail('a pattern is not a regular expression');
}

export function findAll(text: string, pattern: string, most = -1n): string[] {
  const matcher = goPattern(pattern)?.matcher(text) ?? fail('a pattern is not a regular expression');
  const found: string[] = [];
  let lastEnd = -1;
  while (found.length !== Number(most) && matcher.find()) {
    // Go passes over an empty match right after another match.
    if (matcher.end() !== lastEnd) found.push(matcher.group() ?? '');
    lastEnd = matcher.end();
  }
  return found;
}

/** CEL counts code points, and JavaScript counts UTF-16 units. */
function offsetOf(text: string, index: bigint): number {
  const characters = [...text];
  if (index < 0 || index > characters.length) fail(`the index ${index} is outside a string`);
  return characters.slice(0, Number(index)).join('').length;
}

function characterIndex(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : [...text.slice(0, offset)].length);
}

function indexOf(text: string, part: string, from = 0n): bigint {
  if (from > text.length) fail('versions of Kubernetes differ on a search beyond the end of a string', 'unknown');
  return characterIndex(text, text.indexOf(part, offsetOf(text, from)));
}

function substring(text: string, start: bigint, end?: bigint): string {
  if (end !== undefined && start > end) fail('a substring ends before it starts');
  return text.slice(offsetOf(text, start), end === undefined ? undefined : offsetOf(text, end));
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator === '' ? [...text] : text.split(separator);
  if (most < 0 || most >= parts.length) return parts;
  const kept = Number(most) - 1;
  return kept < 0 ? [] : [...parts.slice(0, kept), parts.slice(kept).join(separator)];
}

function replace(text: string, from: string, to: string, most = -1n): string {
  let left = Number(most);
  return text.replaceAll(from, (match) => (left-- === 0 ? ((left = 0), match) : to));
}

function format(template: string, values: Value[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d+))?(.?)/g, (clause, digits = '6', verb) => {
    if (clause === '%%') return '%';
    const value = next < values.length ? values[next++] : fail('format() has too few values');
    const amount = numberIn(value);
    if (verb === 's' && ['string', 'boolean'].includes(typeof value)) return String(value);
    if ((verb === 's' || verb === 'd') && typeof amount === 'bigint') return String(amount);
    if (verb === 'f' && typeof amount === 'number' && Math.abs(amount) < 1000 && digits < 16) {
      return amount.toFixed(digits);
    }
    return fail(`format() with ${clause} is not supported for this value`, 'unknown');
  });
}
