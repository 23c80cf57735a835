import { runInNewContext } from 'node:vm';
import type { RE2JS } from 're2js';

/** Flags and named groups, POSIX classes, a class that starts with `]`, and escapes that JavaScript reads otherwise. */
const GO_ONLY_SYNTAX = /\(\?[^:]|\[:\^?[a-z]+:\]|\[\^?\]|\\(?!0(?!\d)|x[\da-fA-F]{2})[^dDwWsSbBnrt\W]/;
/** A range that ends in a class, a backspace in brackets, and an escaped character beyond ASCII. */
const JAVASCRIPT_ONLY_SYNTAX = /\[[^\]]*(?:[^\\]-\\[dDwWsS]|\\[bB])|\\[^ -~]/;
const MOST_REPEATS = 1000;
const REPEATED_GROUP = /\)[*+{]/;
const PRINTABLE_ASCII = /^[ -~]*$/;
/** Up to these lengths JavaScript's backtracking stays quick, with and without a repeated group. */
const SAFE_LENGTH = { repeatedGroup: 16, flat: 128 };

/** Loading RE2 costs as much as this many matches under a time limit. */
const MOST_TIMED_MATCHES = 50;
const MOST_MILLISECONDS = 20;

const nativePatterns = new Map<string, RegExp | undefined>();
const goPatterns = new Map<string, RE2JS | undefined>();
let timedMatches = 0;

/** Whether a Go regular expression matches somewhere in `text`. One that Go could not compile refuses nothing. */
export function matchesPattern(pattern: string, text: string): boolean {
  const native = PRINTABLE_ASCII.test(text) ? nativePattern(pattern) : undefined;
  const safeLength = REPEATED_GROUP.test(pattern) ? SAFE_LENGTH.repeatedGroup : SAFE_LENGTH.flat;
  if (native && (text.length <= safeLength ? native.test(text) : matchesInTime(native, text))) return true;
  // Only RE2 may refuse, so that a difference between the two engines is never a false error.
  return goPattern(pattern)?.matcher(text).find() ?? true;
}

const sandbox: { pattern?: RegExp; text?: string } = {};

/** False leaves the verdict to RE2, so the result never depends on the time. */
function matchesInTime(pattern: RegExp, text: string): boolean {
  if (goPatterns.size > 0 || ++timedMatches > MOST_TIMED_MATCHES) return false;
  try {
    return runInNewContext('pattern.test(text)', Object.assign(sandbox, { pattern, text }), {
      timeout: MOST_MILLISECONDS,
    });
  } catch {
    return false;
  }
}

/** Whether Go compiles a pattern. RE2 is slow to load, so it is asked only when JavaScript's answer may differ. */
export function isGoPattern(pattern: string): boolean {
  const isPlain = nativePattern(pattern) && !JAVASCRIPT_ONLY_SYNTAX.test(pattern) && repeatsOf(pattern) <= MOST_REPEATS;
  return isPlain || goPattern(pattern) !== undefined;
}

/** No less than the most that any part is repeated, where nested counts multiply. */
function repeatsOf(pattern: string): number {
  let [ofOneItem, ofGroups] = [1, 1];
  for (const [, group, count] of pattern.matchAll(/(\)?)\{(?:\d+,)?(\d+),?\}/g)) {
    if (group) ofGroups *= Number(count) || 1;
    else ofOneItem = Math.max(ofOneItem, Number(count));
  }
  return ofOneItem * ofGroups;
}

export function goPattern(pattern: string): RE2JS | undefined {
  return compileOnce(goPatterns, pattern, () => (require('re2js') as typeof import('re2js')).RE2JS.compile(pattern));
}

function nativePattern(pattern: string): RegExp | undefined {
  return compileOnce(nativePatterns, pattern, () => (GO_ONLY_SYNTAX.test(pattern) ? undefined : new RegExp(pattern)));
}

function compileOnce<T>(cache: Map<string, T | undefined>, pattern: string, compile: () => T): T | undefined {
  if (!cache.has(pattern)) {
    try {
      cache.set(pattern, compile());
    } catch {
      cache.set(pattern, undefined);
    }
  }
  return cache.get(pattern);
}
