/** Parsed JSON whose shape is not known until it is inspected. */
export type Json = any;
export type JsonObject = Record<string, Json>;

/** The keys and indexes that lead to a value. */
export type JsonPath = readonly (string | number)[];

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isText(value: unknown): value is string {
  return typeof value === 'string';
}

/** The maps in a list. Anything else gives none, so that malformed input can be walked. */
export function recordsIn<T extends object>(value: readonly (T | undefined)[] | undefined): T[];
export function recordsIn(value: unknown): JsonObject[];
export function recordsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** The strings in a list. Anything else gives none, so that malformed input can be walked. */
export function stringsIn(value: unknown): string[] {
  return Array.isArray(value) ? value.filter(isText) : [];
}

/** Reads a key that came from input, so that `constructor` is only data. */
export function getOwn<T>(record: Readonly<Record<string, T>> | null | undefined, key: string): T | undefined {
  return record != null && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Writes a key that came from input, so that `__proto__` is only data. */
export function setOwn(record: JsonObject, key: string, value: Json): void {
  if (key === '__proto__') {
    Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    record[key] = value;
  }
}

/** Whether an object is a literal, from this realm or another, and not an instance of a class. */
export function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * Copies plain data and leaves out undefined fields. Instances, such as lazy values, are kept as they are.
 * Use this and not `structuredClone`, whose results cdk8s misreads under jest.
 */
export function deepCopy<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(deepCopy) as T;
  if (!isPlain(value)) return value;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const field = (value as JsonObject)[key];
    if (field !== undefined) setOwn(copy, key, deepCopy(field));
  }
  return copy as T;
}

/** Compares plain data, whatever the order of its keys. */
export function deepEqual(left: Json, right: Json): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => deepEqual(item, right[index]));
  }
  if (!isRecord(left) || !isRecord(right)) return false;
  return (
    Object.keys(left).every((key) => deepEqual(left[key], getOwn(right, key))) &&
    Object.keys(right).every((key) => right[key] === undefined || Object.hasOwn(left, key))
  );
}

export function valueAt(root: Json, path: JsonPath): Json {
  let value = root;
  for (let depth = 0; depth < path.length; depth++) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, path[depth])) return undefined;
    value = value[path[depth]];
  }
  return value;
}

export function formatPointer(path: JsonPath): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function parsePointer(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Orders by code unit. `localeCompare` would make output depend on the machine. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Undefined unless the text is a JSON object. The parser's own error would quote the text. */
export function parseJsonObject(text: string): JsonObject | undefined {
  try {
    const value = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** One UTF-16 code unit as `\uXXXX`, which JSON, YAML, Terraform and JavaScript all read. */
export function unicodeEscape(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
