import { nearest } from '../../util/errors';
import { isGoPattern } from '../schema/pattern';
import { COST_OF_TURN, Estimate, estimateCall, itemSizeOf, times } from './cost';
import { functionNames, overloadsOf } from './library';
import { parseGoDuration, parseTimestamp } from './library/time';
import { Call, dottedName, Entry, Expression, Loop, Select } from './parse';
import { CompileFault } from './tokens';
import { accepts, ANY, BOOL, CelType, commonType, describeType, DYN, isOpen, named, substitute } from './types';
import { typeNameOf } from './values';

/** The names that stand for types, as in `type(self) == string`. */
export const TYPE_NAMES: ReadonlyMap<string | undefined, string> = new Map([
  ...'int uint double bool string bytes list map null_type type dyn'.split(' ').map((name) => [name, name] as const),
  ['optional_type', 'optional'],
  ['google.protobuf.Duration', 'duration'],
  ['google.protobuf.Timestamp', 'timestamp'],
  ['net.IP', 'ip'],
  ['net.CIDR', 'cidr'],
]);

const MACROS_SINCE = { twoVariables: 33, sortBy: 35 };
const QUANTIFIERS = ['all', 'exists', 'exists_one', 'existsOne'];
/** The functions whose literal argument the server reads as it compiles. */
const LITERAL_READERS = new Map<string, [noun: string, read: (text: string) => unknown]>([
  ['duration', ['a duration', parseGoDuration]],
  ['timestamp', ['a timestamp', parseTimestamp]],
  ...['matches', 'find', 'findAll'].map((name): [string, [string, typeof isGoPattern]] => [
    name,
    ['a regular expression in the syntax of Go', isGoPattern],
  ]),
]);

export interface Dialect {
  /** The minor version of Kubernetes. Without it, every known function is allowed. */
  readonly minor?: number;
  /** The expression selects devices, which adds `cel.bind`, and `semver` in every version. */
  readonly isForDevices?: boolean;
  /** The expression may build objects, as in `Object{…}`. */
  readonly buildsObjects?: boolean;
}

export type Scope = ReadonlyMap<string, Estimate>;

/** Gives each expression its type and cost as the server does, or throws a `CompileFault`. */
export class Checker {
  /** The values of `format` may be of mixed types, and those of no other literal. */
  private formatDepth = 0;

  constructor(private readonly dialect: Dialect) {}

  public check(expression: Expression, scope: Scope): Estimate {
    switch (expression.kind) {
      case 'literal': {
        const { value } = expression;
        return { type: named(typeNameOf(value)), cost: 0, size: typeof value === 'string' ? [...value].length : 1 };
      }
      case 'name':
        return scope.get(expression.name) ?? this.typeName(expression.name, scope);
      case 'select':
        return this.select(expression, scope);
      case 'call':
        return this.call(expression, scope);
      case 'loop':
        return this.loop(expression, scope);
      default:
        return this.aggregate(expression.kind, expression.entries, scope);
    }
  }

  private typeName(name: string, scope: Scope): Estimate {
    if (TYPE_NAMES.has(name)) return { type: named('type'), cost: 1, size: 0 };
    throw new CompileFault(`"${name}" is not declared, and the variables here are ${[...scope.keys()].join(', ')}`);
  }

  private select(select: Select, scope: Scope): Estimate {
    const dotted = dottedName(select);
    if (TYPE_NAMES.has(dotted)) return this.typeName(dotted!, scope);
    const target = this.check(select.target, scope);
    const isWrapped = target.type.name === 'optional';
    const type = fieldType(isWrapped ? target.type.params[0] : target.type, select.field);
    if (select.mode === 'has') return { type: BOOL, cost: target.cost, size: 0 };
    if (isWrapped || select.mode === 'optional') return { type: named('optional', type), cost: target.cost, size: 0 };
    return { ...target, type, cost: target.cost + 1, size: (target.isField && type.maxSize) || 0 };
  }

  private call(call: Call, scope: Scope): Estimate {
    const { name } = call;
    if (name === 'format') this.formatDepth++;
    const args = call.args.map((arg) => this.check(arg, scope));
    if (name === 'format') this.formatDepth--;
    const types = args.map(({ type }) => type);
    const costOfArgs = args.reduce((sum, { cost }) => sum + cost, 0);
    if (name === '&&' || name === '||') {
      for (const type of types) requireBool(type, name);
      return { type: BOOL, cost: costOfArgs, size: 0 };
    }
    if (name === '?:') {
      const [condition, first, second] = args;
      requireBool(condition.type, '?');
      const type = commonType(first.type, second.type);
      if (!type) throw new CompileFault(`the branches of ? give ${describeTypes(types.slice(1))}`);
      return {
        type,
        cost: condition.cost + Math.max(first.cost, second.cost),
        size: Math.max(first.size, second.size),
      };
    }
    const type = this.resultOf(call, types);
    checkLiteral(call);
    if (name === '[]') return { type, cost: costOfArgs + 1, size: itemSizeOf(args[0]), isField: args[0].isField };
    const [cost, size] = estimateCall(call, args);
    return { type, cost: cost + costOfArgs, size };
  }

  private resultOf({ name, isMethod }: Call, types: readonly CelType[]): CelType {
    const overloads = overloadsOf(name);
    if (overloads.length === 0) {
      const hint = nearest(name, [...functionNames(), ...QUANTIFIERS, 'has', 'map', 'filter']);
      const fault =
        hint === name ? `${name}() has the wrong arguments` : `there is no ${name}(), and the nearest is ${hint}()`;
      throw new CompileFault(fault, true);
    }
    const results: CelType[] = [];
    let earliest = Infinity;
    for (const overload of overloads) {
      if (overload.isMethod !== isMethod || overload.params.length !== types.length) continue;
      const bound = new Map<string, CelType>();
      if (!overload.params.every((param, index) => accepts(param, types[index], bound))) continue;
      results.push(substitute(overload.result, bound));
      earliest = Math.min(earliest, overload.since);
    }
    const [first] = results;
    const subject = /^[a-z]/.test(name) && name !== 'in' ? `${name}()` : name;
    if (!first) {
      throw new CompileFault(`${subject} does not take ${describeTypes(types) || 'an empty list of arguments'}`);
    }
    if (!this.dialect.isForDevices) this.requireVersion(subject, earliest);
    return results.every((result) => describeType(result) === describeType(first)) ? first : ANY;
  }

  private loop(loop: Loop, scope: Scope): Estimate {
    const { name, variables } = loop;
    if (name === 'cel.bind' && !this.dialect.isForDevices) throw new CompileFault('there is no cel.bind() here', true);
    if (name === 'sortBy') this.requireVersion('sortBy()', MACROS_SINCE.sortBy);
    if (variables.length === 2) this.requireVersion(`${name}() with two variables`, MACROS_SINCE.twoVariables);
    const target = this.check(loop.target, scope);
    const types = variableTypes(loop, target.type);
    const inner = new Map(scope);
    // Versions differ in the sizes that they give to two variables.
    const isField = target.isField && variables.length === 1;
    types.forEach((type, index) =>
      inner.set(variables[index], { type, cost: 1, size: (isField && type.maxSize) || 0, isField }),
    );
    const args = loop.args.map((arg) => this.check(arg, inner));
    const isTest = QUANTIFIERS.includes(name) || name === 'filter';
    if (isTest || args.length === 2) requireBool(args[0].type, `${name}()`);
    const turn = args.reduce((sum, { cost }) => sum + cost, COST_OF_TURN[name] ?? 0);
    const type = loopResult(name, types[0], args.at(-1)!.type);
    return { type, cost: target.cost + 1 + times(target.size, turn), size: type.name === 'list' ? target.size : 0 };
  }

  private aggregate(kind: 'list' | 'map' | 'message', entries: readonly Entry[], scope: Scope): Estimate {
    const keys = entries.flatMap(({ key }) => (key ? [this.check(key, scope)] : []));
    const values = entries.map(({ value, isOptional }) => {
      const estimate = this.check(value, scope);
      return isOptional ? { ...estimate, type: contentOf(estimate.type, '?') } : estimate;
    });
    if (kind === 'message') {
      if (this.dialect.buildsObjects) return { type: ANY, cost: 0, size: 0 };
      throw new CompileFault('an object cannot be built here');
    }
    const cost = [...keys, ...values].reduce((sum, part) => sum + part.cost, kind === 'list' ? 10 : 30);
    const params = (kind === 'list' ? [values] : [keys, values]).map((parts) => this.itemType(parts, kind));
    return { type: named(kind, ...params), cost, size: entries.length };
  }

  private itemType(items: readonly Estimate[], kind: string): CelType {
    let soFar = items[0]?.type ?? ANY;
    for (const { type } of items) {
      const common = commonType(soFar, type);
      if (!common && this.formatDepth === 0) throw new CompileFault(`a ${kind} mixes ${describeTypes([soFar, type])}`);
      soFar = common ?? DYN;
    }
    return soFar;
  }

  private requireVersion(subject: string, since: number): void {
    if ((this.dialect.minor ?? since) < since) throw new CompileFault(`${subject} needs Kubernetes 1.${since}`);
  }
}

function fieldType(owner: CelType, field: string): CelType {
  if (isOpen(owner)) return owner;
  if (owner.name === 'map') return owner.params[1];
  if (!owner.fields) throw new CompileFault(`it reads "${field}" of ${describeTypes([owner])}, which has no fields`);
  const type = owner.fields.get(field);
  if (type) return type;
  const hint = nearest(field, owner.fields.names());
  throw new CompileFault(`the schema has no field "${field}" there${hint ? `, and the nearest is "${hint}"` : ''}`);
}

function variableTypes({ name, variables }: Loop, target: CelType): CelType[] {
  if (name === 'cel.bind') return [target];
  if (name.startsWith('opt')) return [contentOf(target, `${name}()`)];
  if (isOpen(target)) return variables.map(() => target);
  if (target.name === 'map') return target.params.slice(0, variables.length);
  if (target.name === 'list') return [named('int'), target.params[0]].slice(-variables.length);
  throw new CompileFault(`${name}() runs over a list or a map, and is given ${describeTypes([target])}`);
}

function loopResult(name: string, variable: CelType, last: CelType): CelType {
  if (QUANTIFIERS.includes(name)) return BOOL;
  if (name === 'filter' || name === 'sortBy') return named('list', variable);
  if (name === 'map' || name === 'transformList') return named('list', last);
  if (name === 'transformMap') return named('map', variable, last);
  return name === 'optMap' ? named('optional', last) : last;
}

function contentOf(optional: CelType, user: string): CelType {
  if (isOpen(optional)) return optional;
  if (optional.name === 'optional') return optional.params[0];
  throw new CompileFault(`${user} needs an optional, and is given ${describeTypes([optional])}`);
}

function requireBool(type: CelType, user: string): void {
  if (!commonType(type, BOOL)) throw new CompileFault(`${user} needs a bool, and is given ${describeTypes([type])}`);
}

function checkLiteral({ name, args }: Call): void {
  const [noun, read] = LITERAL_READERS.get(name) ?? [];
  const argument = args[1] ?? args[0];
  if (!read || argument.kind !== 'literal' || typeof argument.value !== 'string' || read(argument.value)) return;
  throw new CompileFault(`${JSON.stringify(argument.value)} is not ${noun}`);
}

function describeTypes(types: readonly CelType[]): string {
  return types.map(describeType).join(' and ');
}
