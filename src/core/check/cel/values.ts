import { deepEqual } from '../../util/json';

/** A value as CEL sees it. An int is a bigint and a double is a number. A map's key is a string, an int or a bool. */
export type Value = null | boolean | bigint | number | string | Buffer | Value[] | Map<Value, Value> | Tagged;

/** A value of a type that JavaScript lacks. A uint, duration or timestamp holds a bigint; the last two count nanoseconds. */
export class Tagged<Content = any> {
  constructor(
    public readonly type: string,
    public readonly content: Content,
  ) {}
}

export const NONE = new Tagged('optional', undefined);

export function optionalOf(value: Value | undefined): Tagged<Value | undefined> {
  return value === undefined ? NONE : new Tagged('optional', value);
}

/** Ends an evaluation, unless `&&` or `||` can do without the value. It is no Error, as a stack would only cost time. */
export class Failure {
  constructor(
    public readonly reason: string,
    /** `missing`: an absent field was read. `unknown`: the server may well have a result. */
    public readonly kind: 'error' | 'missing' | 'unknown' = 'error',
  ) {}
}

export function fail(reason: string, kind?: Failure['kind']): never {
  throw new Failure(reason, kind);
}

/** The lists of type `set` or `map`, each with the fields that identify its items. */
export const unorderedLists = new WeakMap<Value[], readonly string[]>();

const PRIMITIVE_TYPES: Readonly<Record<string, string>> = {
  boolean: 'bool',
  bigint: 'int',
  number: 'double',
  string: 'string',
};

export function typeNameOf(value: Value): string {
  if (typeof value !== 'object') return PRIMITIVE_TYPES[typeof value];
  if (value === null) return 'null_type';
  if (value instanceof Tagged) return value.type;
  return Array.isArray(value) ? 'list' : value instanceof Map ? 'map' : 'bytes';
}

/** The amount of an int, uint or double. */
export function numberIn(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return value instanceof Tagged && value.type === 'uint' ? value.content : undefined;
}

export function areEqual(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (numberIn(left) !== undefined && numberIn(right) !== undefined) return compare(left, right) === 0;
  if (typeof left !== 'object' || typeNameOf(left) !== typeNameOf(right)) return false;
  if (Array.isArray(left)) return areEqualLists(left, right as Value[]);
  if (left instanceof Map) {
    const other = right as Map<Value, Value>;
    return (
      left.size === other.size && [...left].every(([key, value]) => other.has(key) && areEqual(value, other.get(key)!))
    );
  }
  if (!(left instanceof Tagged)) return compare(left, right) === 0;
  const [ours, theirs] = [left.content, (right as Tagged).content];
  if (left.type === 'quantity') return ours.nanos === theirs.nanos;
  return left.type === 'optional' && ours !== undefined && theirs !== undefined
    ? areEqual(ours, theirs)
    : deepEqual(ours, theirs);
}

/** The server lets the list on the left decide whether order counts. */
function areEqualLists(left: Value[], right: Value[]): boolean {
  if (left.length !== right.length) return false;
  if (unorderedLists.has(left)) return right.every((item) => contains(left, item));
  return left.every((item, index) => areEqual(item, right[index]));
}

export function contains(list: readonly Value[], wanted: Value): boolean {
  return list.some((item) => areEqual(item, wanted));
}

/** Below zero, zero or above zero, and NaN where a double is not a number. */
export function compare(left: Value, right: Value): number {
  if (typeof left === 'string' && typeof right === 'string') return compare(Buffer.from(left), Buffer.from(right));
  if (Buffer.isBuffer(left) && Buffer.isBuffer(right)) return Buffer.compare(left, right);
  const [ours, theirs] = [left, right].map((value) => (value instanceof Tagged ? value.content : value));
  return ours < theirs ? -1 : ours > theirs ? 1 : ours >= theirs ? 0 : NaN;
}

/** Joins lists. A set gains only what it lacks, and in a list of type `map` an item replaces the one with its keys. */
export function joinLists(left: Value[], right: Value[]): Value[] {
  const keys = unorderedLists.get(left);
  if (!keys) return [...left, ...right];
  const identityOf = (item: Value): Value =>
    keys.length > 0 && item instanceof Map ? keys.map((key) => item.get(key) ?? null) : item;
  const joined = [...left];
  for (const item of right) {
    const index = joined.findIndex((other) => areEqual(identityOf(other), identityOf(item)));
    joined[index < 0 ? joined.length : index] = item;
  }
  unorderedLists.set(joined, keys);
  return joined;
}

export function toInt(amount: bigint): bigint {
  return BigInt.asIntN(64, amount) === amount ? amount : fail('an integer overflows');
}

export function toUint(amount: bigint): Tagged<bigint> {
  return BigInt.asUintN(64, amount) === amount ? new Tagged('uint', amount) : fail('an integer overflows');
}
