// OLM reads versions and ranges with blang/semver v4, which is not npm's semver: it has no ^, ~ or *, it has
// != and !, and a pre-release is an ordinary version in a range.

/** Says whether a range holds a version. Text that is not a version is in no range. */
type VersionRange = (version: string) => boolean;

export const VERSION_FIX = 'Use three numbers with no leading "v", as in "1.2.0" or "1.2.0-rc.1".';
export const RANGE_FIX =
  'Compare whole versions, with spaces for "and" and " || " for "or", as in ">=1.0.0 <1.2.0". OLM has no ^, ~, * or "v".';

interface Version {
  readonly numbers: readonly bigint[];
  readonly preRelease: readonly (bigint | string)[];
}

interface Comparison {
  readonly accepts: (order: number) => boolean;
  readonly version: Version;
}

const NUMBER = /^(0|[1-9]\d*)$/;
const SHAPE = /^(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z.-]+))?(?:\+([\dA-Za-z.-]+))?$/;

const OPERATORS = new Map<string, Comparison['accepts']>([
  ['', (order) => order === 0],
  ['=', (order) => order === 0],
  ['==', (order) => order === 0],
  ['!', (order) => order !== 0],
  ['!=', (order) => order !== 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
]);

/** Whether OLM takes this as a version. */
export function isVersion(text: unknown): text is string {
  return typeof text === 'string' && parseVersion(text) !== undefined;
}

/** Orders by precedence, in which build metadata has no part. Text that is not a version comes first. */
export function compareVersions(left: string, right: string): number {
  const [first, second] = [parseVersion(left), parseVersion(right)];
  return first && second ? compare(first, second) : Number(Boolean(first)) - Number(Boolean(second));
}

/** A range as OLM reads it, or undefined where OLM would refuse it. */
export function parseRange(text: unknown): VersionRange | undefined {
  if (typeof text !== 'string') return undefined;
  const alternatives: Comparison[][] = [[]];
  for (const term of termsOf(text)) {
    if (term === '||') {
      alternatives.push([]);
      continue;
    }
    for (const expanded of term.includes('x') ? expandWildcard(term) : [term]) {
      const comparison = parseComparison(expanded);
      if (!comparison) return undefined;
      alternatives[alternatives.length - 1].push(comparison);
    }
  }
  // blang parses "a || || b", and then crashes when it is used.
  if (alternatives.some((comparisons) => comparisons.length === 0)) return undefined;
  return (candidate) => {
    const version = parseVersion(candidate);
    if (!version) return false;
    return alternatives.some((all) => all.every((each) => each.accepts(compare(version, each.version))));
  };
}

/** A space after <, > or = does not end a term. As in blang, a term of one character is passed over. */
function termsOf(text: string): string[] {
  const terms: string[] = [];
  let start = 0;
  let previous = '';
  for (let at = 0; at <= text.length; at++) {
    if (at < text.length && text[at] !== ' ') {
      previous = text[at];
    } else if (at === text.length || !/[<>=]/.test(previous)) {
      const term = text.slice(start, at);
      if (Buffer.byteLength(term) > 1) terms.push(term.replaceAll(' ', ''));
      start = at + 1;
    }
  }
  return terms;
}

function splitOperator(term: string): [operator: string, version: string] {
  const start = term.search(/\d/);
  return start < 0 ? [term, ''] : [term.slice(0, start).trim(), term.slice(start)];
}

function parseComparison(term: string): Comparison | undefined {
  const [operator, text] = splitOperator(term);
  const accepts = OPERATORS.get(operator);
  const version = parseVersion(text);
  return accepts && version && { accepts, version };
}

/** Follows blang where it surprises: "1.x.x" ends at 1.1.0, "!=1.x" holds nothing, and "^1.x" is exactly 1.0.0. */
function expandWildcard(term: string): string[] {
  const [operator, version] = splitOperator(term);
  const filled = version.replace('.x.x', '.x').replace('.x', '.0');
  const floor = filled.split('.').length === 2 ? `${filled}.0` : filled;
  const ceiling = ceilingOf(version, floor);
  if (operator === '>') return [`>=${ceiling}`];
  if (operator === '<=') return [`<${ceiling}`];
  if (operator === '>=' || operator === '<') return [operator + floor];
  if (['', '=', '=='].includes(operator)) return [`>=${floor}`, `<${ceiling}`];
  if (['!', '!='].includes(operator)) return [`<${floor}`, `>=${ceiling}`];
  return [floor];
}

/** The first version above a wildcard. Empty, and so refused later, when the text does not end in one. */
function ceilingOf(version: string, floor: string): string {
  const given = version.split('.');
  const parts = floor.split('.');
  const index = given.length - 2;
  if (given[given.length - 1] !== 'x' || index < 0 || index > 1 || !/^[-+]?\d+$/.test(parts[index])) return '';
  parts[index] = String(BigInt(parts[index]) + 1n);
  return parts.join('.');
}

function parseVersion(text: string): Version | undefined {
  const match = SHAPE.exec(text);
  if (!match) return undefined;
  const numbers = match.slice(1, 4);
  const preRelease = match[4]?.split('.') ?? [];
  const digits = [...numbers, ...preRelease.filter(isDigits)];
  if (!digits.every((part) => NUMBER.test(part) && part.length <= 20 && BigInt(part) < 2n ** 64n)) return undefined;
  if (preRelease.includes('') || match[5]?.split('.').includes('')) return undefined;
  return { numbers: numbers.map(BigInt), preRelease: preRelease.map((part) => (isDigits(part) ? BigInt(part) : part)) };
}

function isDigits(text: string): boolean {
  return /^\d+$/.test(text);
}

function compare(left: Version, right: Version): number {
  const isRelease = (version: Version): number => Number(version.preRelease.length === 0);
  return (
    compareParts(left.numbers, right.numbers) ||
    isRelease(left) - isRelease(right) ||
    compareParts(left.preRelease, right.preRelease)
  );
}

function compareParts(left: Version['preRelease'], right: Version['preRelease']): number {
  for (let index = 0; index < Math.min(left.length, right.length); index++) {
    const [first, second] = [left[index], right[index]];
    if (typeof first !== typeof second) return typeof first === 'bigint' ? -1 : 1;
    if (first !== second) return first < second ? -1 : 1;
  }
  return Math.sign(left.length - right.length);
}
