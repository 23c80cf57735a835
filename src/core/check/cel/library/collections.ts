import { areEqual, compare, contains, fail, NONE, optionalOf, Tagged, toInt, toUint, Value } from '../values';
import { forEach, Functions, keyOf, ORDERED_TYPES } from './standard';
import { findAll } from './strings';

type Optional = Tagged<Value | undefined>;

export const COLLECTIONS: Functions = {
  ...forEach(ORDERED_TYPES, (type) => ({
    [`list<${type}> isSorted(): bool`]: (list: Value[]) =>
      list.slice(1).every((item, index) => compare(list[index], item) <= 0),
    [`list<${type}> min(): ${type}`]: (list) => sorted(list)[0] ?? fail('min() meets an empty list'),
    [`list<${type}> max(): ${type}`]: (list) => sorted(list).at(-1) ?? fail('max() meets an empty list'),
  })),
  ...forEach(['int', 'uint', 'double', 'duration'], (type) => ({ [`list<${type}> sum(): ${type}`]: sum })),
  'list<A> indexOf(A): int': (list: Value[], wanted) => BigInt(list.findIndex((item) => areEqual(item, wanted))),
  'list<A> lastIndexOf(A): int': (list: Value[], wanted) =>
    BigInt(list.map((item) => areEqual(item, wanted)).lastIndexOf(true)),
  'string findAll(string, int): list<string>': findAll,
};

export const SETS: Functions = {
  'sets.contains(list<A>, list<A>): bool': containsAll,
  'sets.equivalent(list<A>, list<A>): bool': (left, right) => containsAll(left, right) && containsAll(right, left),
  'sets.intersects(list<A>, list<A>): bool': (left, right: Value[]) => right.some((item) => contains(left, item)),
};

export const OPTIONALS: Functions = {
  'optional.of(A): optional<A>': optionalOf,
  'optional.ofNonZeroValue(A): optional<A>': (value) => (isZero(value) ? NONE : optionalOf(value)),
  'optional.none(): optional<A>': () => NONE,
  'optional<A> hasValue(): bool': ({ content }: Optional) => content !== undefined,
  'optional<A> value(): A': ({ content }: Optional) => (content === undefined ? fail('an optional is empty') : content),
  // The evaluator returns a value that is there without looking at the argument.
  'optional<A> or(optional<A>): optional<A>': (_empty, other) => other,
  'optional<A> orValue(A): A': (_empty, other) => other,
  '[?](list<A>, int): optional<A>': itemOf,
  '[?](map<K, V>, K): optional<V>': itemOf,
  ...forEach(['[]', '[?]'], (name) => ({
    [`${name}(optional<list<A>>, int): optional<A>`]: ({ content }, index) => itemOf(content, index),
    [`${name}(optional<map<K, V>>, K): optional<V>`]: ({ content }, key) => itemOf(content, key),
  })),
};

export const OPTIONALS_V2: Functions = {
  'list<A> first(): optional<A>': (list) => optionalOf(list[0]),
  'list<A> last(): optional<A>': (list) => optionalOf(list.at(-1)),
  'optional.unwrap(list<optional<A>>): list<A>': unwrap,
  'list<optional<A>> unwrapOpt(): list<A>': unwrap,
};

export const LIST_EXTENSIONS: Functions = {
  ...forEach(ORDERED_TYPES, (type) => ({ [`list<${type}> sort(): list<${type}>`]: sorted })),
  'list<A> distinct(): list<A>': (list: Value[]) => list.filter((item, index) => !contains(list.slice(0, index), item)),
  'list<A> reverse(): list<A>': (list) => [...list].reverse(),
  'list<A> flatten(): list<any>': (list) => list.flat(),
  'list<A> flatten(int): list<any>': (list, depth) =>
    depth < 0 ? fail('a depth is negative') : list.flat(Number(depth)),
  'list<A> slice(int, int): list<A>': (list, start, end) =>
    start < 0 || start > end || end > list.length
      ? fail('a slice is outside its list')
      : list.slice(Number(start), Number(end)),
  'lists.range(int): list<int>': (count) =>
    count > 1e6
      ? fail('a range is too long', 'unknown')
      : Array.from({ length: Number(count) }, (_, index) => BigInt(index)),
};

function sorted(list: Value[]): Value[] {
  return [...list].sort(compare);
}

function containsAll(list: Value[], wanted: Value[]): boolean {
  return wanted.every((item) => contains(list, item));
}

function sum(list: Value[]): Value {
  const [first = 0n] = list;
  if (typeof first === 'number') return (list as number[]).reduce((total, item) => total + item);
  const total = list.reduce<bigint>((soFar, item) => soFar + BigInt(item instanceof Tagged ? item.content : item), 0n);
  if (!(first instanceof Tagged)) return toInt(total);
  return first.type === 'uint' ? toUint(total) : new Tagged(first.type, toInt(total));
}

function itemOf(container: Value[] | Map<Value, Value> | undefined, key: Value): Optional {
  return optionalOf(container instanceof Map ? container.get(keyOf(key)) : container?.[Number(key)]);
}

function unwrap(list: Optional[]): Value[] {
  return list.flatMap(({ content }) => (content === undefined ? [] : [content]));
}

function isZero(value: Value): boolean {
  if (value instanceof Tagged) return value.content === 0n;
  if (value instanceof Map) return value.size === 0;
  return Array.isArray(value) || Buffer.isBuffer(value) ? value.length === 0 : !value;
}
