// kubectl reads YAML with go-yaml v2, which follows neither YAML 1.1 nor 1.2: it has 1.1's booleans and
// Go's integer literals, and leaves dates and base-60 numbers as text.

const WORDS = new Map<string, boolean | number | null>();
function defineWords(value: boolean | number | null, words: string): void {
  for (const word of words.split(' ')) WORDS.set(word, value);
}
defineWords(true, 'y Y yes Yes YES true True TRUE on On ON');
defineWords(false, 'n N no No NO false False FALSE off Off OFF');
defineWords(null, ' ~ null Null NULL');
defineWords(NaN, '.nan .NaN .NAN');
defineWords(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF');
defineWords(-Infinity, '-.inf -.Inf -.INF');

const LONGEST_WORD = 5;
const NOT_IN_A_NUMBER = /[^-+._\da-fA-FoOxX]/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|0[0-7]*|[1-9]\d*)$/;
const SIGN_AFTER_BINARY_PREFIX = /^0b([-+])([01]+)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const LEADING_DOT_FLOAT = /^\.\d+(_\d+)*([eE][-+]?\d+(_\d+)*)?$/;

/** Whether unquoted text is one of the words for true, false, null and the like. */
export function isWord(text: string): boolean {
  return text.length <= LONGEST_WORD && WORDS.has(text);
}

/** The value of an unquoted scalar. An integer that a number would not print back exactly comes as a bigint. */
export function resolvePlainScalar(text: string): string | number | bigint | boolean | null {
  if (isWord(text)) return WORDS.get(text)!;
  const first = text[0];
  if (first === '.') return LEADING_DOT_FLOAT.test(text) ? finiteOr(text.replaceAll('_', ''), text) : text;
  if (first !== '-' && first !== '+' && (first < '0' || first > '9')) return text;
  if (NOT_IN_A_NUMBER.test(text)) return text;

  const digits = text.replaceAll('_', '').replace(SIGN_AFTER_BINARY_PREFIX, '$10b$2');
  const integer = INTEGER.exec(digits);
  if (!integer) return FLOAT.test(digits) ? finiteOr(digits, text) : text;
  const [, sign, literal] = integer;
  const exact = BigInt(literal.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  if (String(Number(exact)) === String(exact)) return Number(exact);
  // Beyond 64 bits go-yaml gives up on hexadecimal and the like, and keeps the text.
  const fits64Bits = exact >= -(2n ** 63n) && exact < 2n ** (sign ? 63n : 64n);
  return fits64Bits || (FLOAT.test(digits) && Number.isFinite(Number(digits))) ? exact : text;
}

function finiteOr(digits: string, text: string): number | string {
  const number = Number(digits);
  return Number.isFinite(number) ? number : text;
}
