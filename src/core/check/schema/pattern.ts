import type { RE2JS } from 're2js';

/** Flags and named groups, POSIX classes, a class that starts with `]`, and escapes that JavaScript reads otherwise. */
const GO_ONLY_SYNTAX = /\(\?[^:]|\[:\^?[a-z]+:\]|\[\^?\]|\\[^dDwWsSbBnrt\W]/;
const REPEATED_GROUP = /\)[*+{]/;
const PRINTABLE_ASCII = /^[ -~]*$/;
/** Up to these lengths JavaScript's backtracking stays quick, with and without a repeated group. */
const SAFE_LENGTH = { repeatedGroup: 16, flat: 128 };

const nativePatterns = new Map<string, RegExp | undefined>();
const goPatterns = new Map<string, RE2JS | undefined>();

/** Whether a Go regular expression matches somewhere in `text`. One that Go could not compile refuses nothing. */
export function matchesPattern(pattern: string, text: string): boolean {
  const safeLength = REPEATED_GROUP.test(pattern) ? SAFE_LENGTH.repeatedGroup : SAFE_LENGTH.flat;
  const native = text.length <= safeLength && PRINTABLE_ASCII.test(text) ? nativePattern(pattern) : undefined;
  // Only RE2 may refuse, so that a difference between the two engines is never a false error.
  return native?.test(text) || (goPattern(pattern)?.matcher(text).find() ?? true);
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
