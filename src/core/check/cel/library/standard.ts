import {
  areEqual,
  compare,
  contains,
  fail,
  joinLists,
  numberIn,
  Tagged,
  toInt,
  toUint,
  typeNameOf,
  Value,
} from '../values';

/** Functions by their signatures, which serve both to check a call and to pick the function that runs. */
export type Functions = Record<string, (...args: any[]) => Value>;

export const ORDERED_TYPES = ['int', 'uint', 'double', 'bool', 'string', 'bytes', 'duration', 'timestamp'];
const NUMBER_TYPES = ['int', 'uint', 'double'];

export function forEach<Item>(items: readonly Item[], declare: (item: Item) => Functions): Functions {
  return Object.assign({}, ...items.map(declare));
}

const COMPARABLE_PAIRS = [
  ...ORDERED_TYPES.map((type) => `${type}, ${type}`),
  ...NUMBER_TYPES.flatMap((left) => NUMBER_TYPES.map((right) => `${left}, ${right}`)),
];

const ARITHMETIC = Object.entries<(left: any, right: any) => any>({
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / divisor(right),
  '%': (left, right) => left % divisor(right),
});

const BOOLEANS = /^(?:(1|t|T|true|True|TRUE)|0|f|F|false|False|FALSE)$/;

export const STANDARD: Functions = {
  '!(bool): bool': (value) => !value,
  '==(A, A): bool': areEqual,
  '!=(A, A): bool': (left, right) => !areEqual(left, right),
  ...forEach(COMPARABLE_PAIRS, (pair) => ({
    [`<(${pair}): bool`]: (left, right) => compare(left, right) < 0,
    [`<=(${pair}): bool`]: (left, right) => compare(left, right) <= 0,
    [`>(${pair}): bool`]: (left, right) => compare(left, right) > 0,
    [`>=(${pair}): bool`]: (left, right) => compare(left, right) >= 0,
  })),
  ...forEach(ARITHMETIC, ([name, apply]) => ({
    [`${name}(int, int): int`]: (left, right) => toInt(apply(left, right)),
    [`${name}(uint, uint): uint`]: (left, right) => toUint(apply(left.content, right.content)),
    ...(name !== '%' && { [`${name}(double, double): double`]: apply }),
  })),
  '-(int): int': (value: bigint) => toInt(-value),
  '-(double): double': (value) => -value,
  '+(string, string): string': (left, right) => left + right,
  '+(bytes, bytes): bytes': (left, right) => Buffer.concat([left, right]),
  '+(list<A>, list<A>): list<A>': joinLists,
  'in(A, list<A>): bool': (item, list) => contains(list, item),
  'in(K, map<K, V>): bool': (key, map) => map.has(keyOf(key)),
  '[](list<A>, int): A': (list, index) => (index in list ? list[index] : fail(`the list has no item ${index}`)),
  '[](map<K, V>, K): V': (map, key) => (map.has(keyOf(key)) ? map.get(keyOf(key)) : fail(String(key), 'missing')),
  ...forEach(['string', 'bytes', 'list<A>', 'map<K, V>'], (type) => ({
    [`size(${type}): int`]: sizeOf,
    [`${type} size(): int`]: sizeOf,
  })),

  'dyn(A): dyn': (value) => value,
  'type(A): type': (value) => new Tagged('type', typeNameOf(value)),
  ...forEach(ORDERED_TYPES, (type) => ({ [`${type}(${type}): ${type}`]: (value) => value })),
  ...forEach(['uint', 'double', 'string'], (type) => ({ [`int(${type}): int`]: (value) => toInt(wholeOf(value)) })),
  ...forEach(['int', 'double', 'string'], (type) => ({ [`uint(${type}): uint`]: (value) => toUint(wholeOf(value)) })),
  ...forEach(['int', 'uint'], (type) => ({ [`double(${type}): double`]: (value) => Number(numberIn(value)) })),
  'double(string): double': parseDouble,
  'bool(string): bool': (text) => (BOOLEANS.exec(text) ?? fail('a string is not a bool'))[1] !== undefined,
  'bytes(string): bytes': (text) => Buffer.from(text),
  ...forEach(['int', 'uint', 'bool', 'bytes'], (type) => ({
    [`string(${type}): string`]: (value) => String(numberIn(value) ?? value),
  })),
  'string(double): string': (value) =>
    value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6)
      ? String(value)
      : fail('versions of Kubernetes spell this double differently', 'unknown'),
};

export function keyOf(value: Value): Value {
  const amount = numberIn(value);
  return typeof amount === 'number' && Number.isInteger(amount) ? BigInt(amount) : (amount ?? value);
}

function divisor<Amount>(amount: Amount): Amount {
  return amount === 0n ? fail('it divides by zero') : amount;
}

function sizeOf(value: string | Buffer | Value[] | Map<Value, Value>): bigint {
  return BigInt(value instanceof Map ? value.size : typeof value === 'string' ? [...value].length : value.length);
}

function wholeOf(value: Value): bigint {
  if (typeof value === 'string') return /^[+-]?\d+$/.test(value) ? BigInt(value) : fail('a string is not an integer');
  if (typeof value !== 'number') return numberIn(value) as bigint;
  return Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail('an integer overflows');
}

function parseDouble(text: string): number {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  return fail('a string is not a plain number', /^[+-]?(inf|nan|0x)/i.test(text) ? 'unknown' : 'error');
}
