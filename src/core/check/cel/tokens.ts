import { Tagged, Value } from './values';

/** Why an expression does not compile, as a clause. */
export class CompileFault {
  constructor(
    public readonly reason: string,
    /** It names a function that no known Kubernetes has, and that a later one may. */
    public readonly isUnknownFunction = false,
  ) {}
}

export interface Token {
  readonly kind: 'word' | 'symbol' | 'literal' | 'end';
  readonly text: string;
  readonly offset: number;
  readonly value?: Value;
}

const quoted = (quote: string, escape: string): string =>
  `${quote.repeat(3)}(?:${escape}[^])*?${quote.repeat(3)}|${quote}(?:${escape}[^${quote}\\n\\r${escape && '\\\\'}])*${quote}`;
const ESCAPE = String.raw`\\.|(?!\\)`;
const TOKEN = new RegExp(
  [
    String.raw`(?<space>[ \t\n\r\f]+|//[^\n]*)`,
    `(?<raw>[bB]?[rR](?:${quoted('"', '')}|${quoted("'", '')}))`,
    `(?<text>[bB]?(?:${quoted('"', ESCAPE)}|${quoted("'", ESCAPE)}))`,
    String.raw`(?<double>\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)`,
    String.raw`(?<integer>(?:0x[\da-fA-F]+|\d+)[uU]?)`,
    String.raw`(?<word>[A-Za-z_]\w*)`,
    String.raw`[=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]`,
  ].join('|'),
  'y',
);
const CONSTANTS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES = /(\\(?:[xX][\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.))/;
const CONTROL_CHARACTERS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

export function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(source);
    if (!match) {
      const character = String.fromCodePoint(source.codePointAt(offset)!);
      const fault = `'"`.includes(character) ? 'opens a string that is not closed' : 'is not part of CEL';
      throw new CompileFault(`${character} at character ${offset + 1} ${fault}`);
    }
    const [text] = match;
    const { space, word } = match.groups!;
    if (space) continue;
    const value = literalOf(text, match.groups!);
    tokens.push({
      kind: value !== undefined ? 'literal' : word && word !== 'in' ? 'word' : 'symbol',
      text,
      offset,
      value,
    });
  }
  return [...tokens, { kind: 'end', text: '', offset: source.length }];
}

function literalOf(token: string, { raw, text, double, integer }: Record<string, string>): Value | undefined {
  if (double) return Number(token);
  if (integer) return /u$/i.test(token) ? new Tagged('uint', BigInt(token.slice(0, -1))) : BigInt(token);
  if (!raw && !text) return CONSTANTS.get(token);
  const isBytes = /^b/i.test(token);
  const withQuotes = token.replace(/^b?r?/i, '');
  const quotes = /^("""|''')/.test(withQuotes) ? 3 : 1;
  const content = withQuotes.slice(quotes, -quotes);
  if (raw || !content.includes('\\')) return isBytes ? Buffer.from(content) : content;
  const pieces = content.split(ESCAPES).map((piece, index) => {
    if (index % 2 === 0) return Buffer.from(piece);
    const code = codeOf(piece, isBytes);
    return isBytes ? Buffer.of(code) : Buffer.from(String.fromCodePoint(code));
  });
  return isBytes ? Buffer.concat(pieces) : Buffer.concat(pieces).toString();
}

function codeOf(escape: string, isBytes: boolean): number {
  const letter = escape[1];
  if (escape.length === 2) {
    if ('\\?"\'`'.includes(letter)) return letter.charCodeAt(0);
    if (letter in CONTROL_CHARACTERS) return CONTROL_CHARACTERS[letter];
  } else if (!(isBytes && /u/i.test(letter))) {
    const code = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
    if (code <= 0x10ffff) return code;
  }
  throw new CompileFault(`CEL has no escape ${escape}, so the backslash must be doubled`);
}
