import { TYPE_NAMES } from './check';
import { overloadsOf } from './library';
import { keyOf } from './library/standard';
import { Call, dottedName, Entry, Expression, Loop, Select } from './parse';
import { isOpen, isParameter } from './types';
import { compare, fail, Failure, NONE, optionalOf, Tagged, typeNameOf, unorderedLists, Value } from './values';

type Bindings = ReadonlyMap<string, Value>;

/** Each turn of a loop costs at least 1, and the server stops a rule at this cost. */
const MOST_TURNS = 1_000_000;

/** One run of an expression. It throws a `Failure` where CEL gives an error. */
export class Evaluation {
  /** Whether all that it ran was standard CEL or a string function, on lists whose order counts. */
  public isBasic = true;
  private turns = 0;

  public valueOf(expression: Expression, bindings: Bindings): Value {
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'name':
        return bindings.has(expression.name) ? bindings.get(expression.name)! : typeNamed(expression.name);
      case 'select':
        return this.select(expression, bindings);
      case 'call':
        return this.call(expression, bindings);
      case 'loop':
        return this.loop(expression, bindings);
      case 'list':
        return this.entries(expression.entries, bindings).map(([, value]) => value);
      default:
        return new Map(this.entries(expression.entries, bindings));
    }
  }

  private select(select: Select, bindings: Bindings): Value {
    const { field, mode } = select;
    if (/^[A-Z]/.test(field) && TYPE_NAMES.has(dottedName(select))) return typeNamed(dottedName(select)!);
    const target = this.valueOf(select.target, bindings);
    const owner = isOptional(target) ? target.content : target;
    if (owner !== undefined && !(owner instanceof Map)) fail(`it reads "${field}" of ${typeNameOf(owner)}`, 'unknown');
    const value = owner?.get(field);
    if (mode === 'has') return value !== undefined;
    if (mode === 'optional' || isOptional(target)) return optionalOf(value);
    return value === undefined ? fail(field, 'missing') : value;
  }

  private call({ name, isMethod, args }: Call, bindings: Bindings): Value {
    const run = (arg: Expression): Value => this.valueOf(arg, bindings);
    if (name === '&&' || name === '||') return settle(name === '||', args, run);
    if (name === '?:') return run(args[asBool(run(args[0])) ? 1 : 2]);
    const values: Value[] = [];
    for (const arg of args) {
      const [first] = values;
      if ((name === 'or' || name === 'orValue') && isOptional(first) && first.content !== undefined) {
        return name === 'or' ? first : first.content;
      }
      values.push(run(arg));
    }
    const types = values.map(typeNameOf);
    const overload = overloadsOf(name).find(
      (candidate) =>
        candidate.isMethod === isMethod &&
        candidate.params.length === types.length &&
        candidate.params.every((param, index) => param.name === types[index] || isParameter(param) || isOpen(param)),
    );
    if (!overload) fail(`${name} does not take ${types.join(' and ')}`);
    const [left, right] = values.map((value) => unorderedLists.has(value as Value[]));
    this.isBasic &&= overload.isBasic && !(name === '+' ? left : name === '==' && right && !left);
    return overload.run(...values);
  }

  private loop({ name, target, variables, args }: Loop, bindings: Bindings): Value {
    const source = this.valueOf(target, bindings);
    const inner = new Map(bindings);
    const run = (turn: Value[], arg = args.at(-1)!): Value => {
      if (++this.turns > MOST_TURNS) fail('it takes too long', 'unknown');
      variables.forEach((variable, index) => inner.set(variable, turn[index]));
      return this.valueOf(arg, inner);
    };
    if (isOptional(source)) {
      if (source.content === undefined) return NONE;
      return name === 'optMap' ? optionalOf(run([source.content])) : run([source.content]);
    }
    const turns = turnsOver(source, variables.length);
    if (name === 'all' || name === 'exists') return settle(name === 'exists', turns, run);
    const isTest = args.length === 2 || ['filter', 'exists_one', 'existsOne'].includes(name);
    const kept = isTest ? turns.filter((turn) => asBool(run(turn, args[0]))) : turns;
    switch (name) {
      case 'exists_one':
      case 'existsOne':
        return kept.length === 1;
      case 'filter':
        return kept.map(([item]) => item);
      case 'sortBy':
        return kept.sort((left, right) => compare(run(left), run(right))).map(([item]) => item);
      case 'transformMap':
        return new Map(kept.map((turn) => [turn[0], run(turn)]));
      case 'transformMapEntry': {
        const entries = kept.flatMap((turn) => turnsOver(run(turn), 2) as [Value, Value][]);
        return new Map(entries).size === entries.length ? new Map(entries) : fail('it makes a key twice');
      }
      default:
        return kept.map((turn) => run(turn));
    }
  }

  private entries(entries: readonly Entry[], bindings: Bindings): [key: Value, value: Value][] {
    return entries.flatMap((entry): [Value, Value][] => {
      const key = entry.key ? keyOf(this.valueOf(entry.key, bindings)) : null;
      const written = this.valueOf(entry.value, bindings);
      const value = entry.isOptional && isOptional(written) ? written.content : written;
      return value === undefined ? [] : [[key, value]];
    });
  }
}

/** `&&` and `||`: one operand that is `decisive` settles it, even where others fail. */
function settle<Operand>(decisive: boolean, operands: readonly Operand[], run: (operand: Operand) => Value): boolean {
  let failure: Failure | undefined;
  for (const operand of operands) {
    try {
      if (asBool(run(operand)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (!failure || error.kind === 'unknown') failure = error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

/** The values of a macro's variables in each turn. */
function turnsOver(source: Value, variables: number): Value[][] {
  if (source instanceof Map) return [...source];
  if (!Array.isArray(source)) fail(`it runs over ${typeNameOf(source)}`);
  return source.map((item, index) => (variables === 2 ? [BigInt(index), item] : [item]));
}

function isOptional(value: Value | undefined): value is Tagged<Value | undefined> {
  return value instanceof Tagged && value.type === 'optional';
}

function asBool(value: Value): boolean {
  return typeof value === 'boolean' ? value : fail(`it needs a bool, and meets ${typeNameOf(value)}`);
}

function typeNamed(name: string): Tagged<string> {
  return new Tagged('type', TYPE_NAMES.get(name) ?? fail(`"${name}" is not declared`));
}
