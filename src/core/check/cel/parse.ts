// The published parsers for JavaScript lack the optional syntax (`.?`, `[?`) that Kubernetes turns on.
import { overloadsOf } from './library';
import { CompileFault, Token, tokensOf } from './tokens';
import { numberIn, Value } from './values';

/** An item of a list, or with `key`, of a map. An optional one is left out when it has no value. */
export type Entry = { key?: Expression; value: Expression; isOptional: boolean };
export type Select = { kind: 'select'; target: Expression; field: string; mode: 'plain' | 'optional' | 'has' };
/** A function or an operator. A method's receiver is its first argument. */
export type Call = { kind: 'call'; name: string; isMethod: boolean; args: Expression[] };
/** A macro that binds `variables`, such as `all`. */
export type Loop = { kind: 'loop'; name: string; target: Expression; variables: string[]; args: Expression[] };
export type Expression =
  | { kind: 'literal'; value: Value }
  | { kind: 'name'; name: string }
  | { kind: 'list' | 'map' | 'message'; entries: Entry[] }
  | Select
  | Call
  | Loop;

export interface Program {
  readonly expression: Expression;
  /** Every name that it reads. */
  readonly names: ReadonlySet<string>;
  /** Whether it keeps to standard CEL and the string functions. */
  readonly isBasic: boolean;
}

export const RESERVED_WORDS: ReadonlySet<string> = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);

/** How many variables each macro binds, by its name and its count of arguments. */
const BASIC_MACROS = { 'all/2': 1, 'exists/2': 1, 'exists_one/2': 1, 'filter/2': 1, 'map/2': 1, 'map/3': 1 };
const MACROS: Readonly<Record<string, number>> = {
  ...BASIC_MACROS,
  ...{
    'optMap/2': 1,
    'optFlatMap/2': 1,
    'sortBy/2': 1,
    'all/3': 2,
    'exists/3': 2,
    'exists_one/3': 2,
    'existsOne/3': 2,
  },
  ...{ 'transformList/3': 2, 'transformMap/3': 2, 'transformMapEntry/3': 2 },
  ...{ 'transformList/4': 2, 'transformMap/4': 2, 'transformMapEntry/4': 2 },
};
const BY_PRECEDENCE = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>=', 'in'], ['+', '-'], ['*', '/', '%']];
/** The server stops at 250 of its own levels, which it counts less strictly. */
const DEEPEST = 500;

const programs = new Map<string, Program | CompileFault>();

/** Parses each distinct text once, since generated CRDs repeat a few rules many times. */
export function parse(source: string): Program | CompileFault {
  if (!programs.has(source)) {
    try {
      programs.set(source, new Parser(tokensOf(source)).program());
    } catch (error) {
      if (!(error instanceof CompileFault)) throw error;
      programs.set(source, error);
    }
  }
  return programs.get(source)!;
}

/** `a.b.c` for a chain of plain fields. */
export function dottedName(expression: Expression): string | undefined {
  if (expression.kind === 'name') return expression.name;
  const start = expression.kind === 'select' && expression.mode === 'plain' && dottedName(expression.target);
  return start ? `${start}.${(expression as Select).field}` : undefined;
}

class Parser {
  private position = 0;
  private depth = 0;
  private isBasic = true;
  private readonly names = new Set<string>();

  constructor(private readonly tokens: readonly Token[]) {}

  public program(): Program {
    const expression = this.expression();
    if (this.next.kind !== 'end') this.unexpected();
    return { expression, names: this.names, isBasic: this.isBasic };
  }

  private get next(): Token {
    return this.tokens[this.position];
  }

  private expression(): Expression {
    const outer = this.descend();
    let result = this.binary(0);
    if (this.takes('?')) {
      const whenTrue = this.binary(0);
      this.expect(':');
      result = operator('?:', result, whenTrue, this.expression());
    }
    this.depth = outer;
    return result;
  }

  private binary(level: number): Expression {
    if (level === BY_PRECEDENCE.length) return this.unary();
    const outer = this.depth;
    let left = this.binary(level + 1);
    while (this.next.kind === 'symbol' && BY_PRECEDENCE[level].includes(this.next.text)) {
      const name = this.tokens[this.position++].text;
      const right = this.binary(level + 1);
      // A chain of `&&` or `||` may be of any length, so it is one flat call.
      if (level < 2 && left.kind === 'call' && left.name === name) {
        left.args.push(right);
      } else {
        this.descend();
        left = operator(name, left, right);
      }
    }
    this.depth = outer;
    return left;
  }

  private unary(): Expression {
    const { text } = this.next;
    if ((text !== '!' && text !== '-') || this.isNegativeNumber()) return this.member();
    let count = 0;
    while (this.takes(text)) count++;
    const operand = this.member();
    return count % 2 === 0 ? operand : operator(text, operand);
  }

  private member(): Expression {
    const outer = this.depth;
    let target = this.primary();
    for (; ; this.descend()) {
      if (this.takes('[')) {
        target = operator(this.takesOptional() ? '[?]' : '[]', target, this.expression());
        this.expect(']');
      } else if (this.takes('.')) {
        const mode = this.takesOptional() ? 'optional' : 'plain';
        const field = this.word();
        target =
          mode === 'plain' && this.takes('(') ? this.call(field, target) : { kind: 'select', target, field, mode };
      } else if (dottedName(target) && this.takes('{')) {
        target = { kind: 'message', entries: this.entries('}', () => ({ kind: 'literal', value: this.word() })) };
      } else {
        this.depth = outer;
        return target;
      }
    }
  }

  private primary(): Expression {
    if (this.next.kind === 'literal' || this.isNegativeNumber()) return this.literal();
    if (this.takes('[')) return { kind: 'list', entries: this.entries(']') };
    if (this.takes('{')) return { kind: 'map', entries: this.entries('}', () => this.expression()) };
    if (this.takes('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    this.takes('.');
    const name = this.word();
    if (RESERVED_WORDS.has(name)) throw new CompileFault(`"${name}" is a reserved word`);
    if (this.takes('(')) return this.call(name);
    this.names.add(name);
    return { kind: 'name', name };
  }

  private isNegativeNumber(): boolean {
    return this.next.text === '-' && ['bigint', 'number'].includes(typeof this.tokens[this.position + 1].value);
  }

  private literal(): Expression {
    const isNegative = this.takes('-');
    const { text, value: written } = this.tokens[this.position++];
    const value = isNegative ? -(written as number) : (written as Value);
    const amount = numberIn(value);
    const fitted =
      typeof amount === 'bigint' ? (amount === value ? BigInt.asIntN : BigInt.asUintN)(64, amount) : amount;
    if (fitted !== amount) throw new CompileFault(`${text} is too large for an integer`);
    return { kind: 'literal', value };
  }

  private call(name: string, target?: Expression): Expression {
    const args: Expression[] = [];
    while (!this.takes(')')) {
      if (args.length > 0) this.expect(',');
      args.push(this.expression());
    }
    const [first] = args;
    if (!target && name === 'has' && args.length === 1) {
      if (first.kind !== 'select' || first.mode !== 'plain') {
        throw new CompileFault('has() takes a field, as in has(self.a)');
      }
      return { ...first, mode: 'has' };
    }
    const qualified = target?.kind === 'name' ? `${target.name}.${name}` : '';
    if (qualified === 'cel.bind' && args.length === 3) return this.loop(qualified, args[1], [first, args[2]], 1);
    const variables = MACROS[`${name}/${args.length}`];
    if (target && variables) return this.loop(name, target, args, variables);

    const call: Call =
      target && overloadsOf(qualified).length === 0
        ? { kind: 'call', name, isMethod: true, args: [target, ...args] }
        : { kind: 'call', name: qualified || name, isMethod: false, args };
    this.isBasic &&= overloadsOf(call.name).some(({ isBasic }) => isBasic);
    return call;
  }

  private loop(name: string, target: Expression, args: Expression[], count: number): Loop {
    this.isBasic &&= `${name}/${args.length}` in BASIC_MACROS;
    const variables = args.slice(0, count).flatMap((variable) => (variable.kind === 'name' ? [variable.name] : []));
    if (new Set(variables).size < count) throw new CompileFault(`${name}() must first name its variables`);
    return { kind: 'loop', name, target, variables, args: args.slice(count) };
  }

  private entries(close: string, readKey?: () => Expression): Entry[] {
    const entries: Entry[] = [];
    // The grammar allows a last comma even with nothing before it.
    if (this.next.text === ',' && this.tokens[this.position + 1].text === close) this.position++;
    while (!this.takes(close)) {
      const isOptional = this.takesOptional();
      const key = readKey?.();
      if (key) this.expect(':');
      entries.push({ key, value: this.expression(), isOptional });
      if (this.next.text !== close) this.expect(',');
    }
    return entries;
  }

  /** Returns the depth before. */
  private descend(): number {
    if (this.depth >= DEEPEST) throw new CompileFault('it nests too deeply');
    return this.depth++;
  }

  private takesOptional(): boolean {
    const isOptional = this.takes('?');
    this.isBasic &&= !isOptional;
    return isOptional;
  }

  private takes(symbol: string): boolean {
    if (this.next.text !== symbol) return false;
    this.position++;
    return true;
  }

  private expect(symbol: string): void {
    if (!this.takes(symbol)) this.unexpected();
  }

  private word(): string {
    if (this.next.kind !== 'word') this.unexpected();
    return this.tokens[this.position++].text;
  }

  private unexpected(): never {
    const { kind, text, offset } = this.next;
    throw new CompileFault(kind === 'end' ? 'it ends too early' : `${text} at character ${offset + 1} is out of place`);
  }
}

function operator(name: string, ...args: Expression[]): Call {
  return { kind: 'call', name, isMethod: false, args };
}
