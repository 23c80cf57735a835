import { isStruct } from '../../kube/fields';
import { formatQuantity, parseQuantity } from '../../kube/quantity';
import { oncePer } from '../../util/collections';
import { deepCopy, getOwn, isPlain, isRecord, isText, Json, JsonObject, JsonPath, setOwn } from '../../util/json';
import { kubeFieldsInCsv, SHORT_NAMES } from './kube-types';
import { CSV_TYPES } from './types';

export interface Field {
  readonly type: string;
  readonly isRequired: boolean;
  readonly isAlwaysWritten: boolean;
}

export interface Misfit {
  /**
   * An `unknown` field and an `unstorable` value are dropped, and an `unquoted` scalar becomes text.
   * An `invalid` value cannot be mended.
   */
  readonly kind: 'unknown' | 'unstorable' | 'unquoted' | 'invalid';
  readonly path: JsonPath;
  readonly value: Json;
  readonly fix: string;
  /** For an `unknown` field, the known one that differs from it only in case, `-` or `_`. */
  readonly meant?: string;
}

interface Conformed {
  readonly value: Json;
  readonly misfits: readonly Misfit[];
}

const SCALARS: Record<string, { fix: string; fits(value: Json): boolean }> = {
  bool: { fits: (value) => typeof value === 'boolean', fix: 'Use true or false.' },
  int: { fits: Number.isInteger, fix: 'Use a whole number.' },
  port: { fits: (value) => typeof value === 'string' || Number.isInteger(value), fix: 'Use a whole number or text.' },
  quantity: { fits: (value) => parseQuantity(value) !== undefined, fix: 'Use a quantity such as "500m" or "128Mi".' },
  text: { fits: isText, fix: 'Use text.' },
};
/** The types whose zero value OLM leaves out, each with the scalar that it otherwise is. */
const OMITTED_WHEN_ZERO: Record<string, string> = { '': 'text', flag: 'bool', count: 'int' };

const parsedTypes = new Map<string, Map<string, Field>>();

export const isCsvStruct = (type: string): boolean =>
  Object.hasOwn(CSV_TYPES, type) || isStruct(SHORT_NAMES[type] ?? type);

/** The fields of a struct in `CSV_TYPES`, or of one of Kubernetes's own. */
export function fieldsOf(struct: string): ReadonlyMap<string, Field> {
  let fields = parsedTypes.get(struct);
  if (!fields) {
    const entries = CSV_TYPES[struct]?.split(' ') ?? kubeFieldsInCsv(SHORT_NAMES[struct] ?? struct);
    parsedTypes.set(struct, (fields = new Map(entries.map(parseField))));
  }
  return fields;
}

const neededOf = oncePer(
  (fields: ReadonlyMap<string, Field>) =>
    new Map([...fields].filter(([, { isRequired, isAlwaysWritten }]) => isRequired || isAlwaysWritten)),
);

function parseField(text: string): [string, Field] {
  const [, name, required, written, type] = /^([\w-]+)(!?)(\+?):?(.*)$/.exec(text)!;
  return [name, { type, isRequired: required !== '', isAlwaysWritten: written !== '' }];
}

/** A copy of `value` that fits a type of the CSV's schema, and what did not fit. Nulls are left out. */
export function conform(value: Json, type: string): Conformed {
  const walk = new Walk(false);
  return { value: walk.visit(value, type), misfits: walk.misfits };
}

/**
 * As `conform`, and spelt as OLM writes it back. OLM takes over any list that its write changes,
 * and the next server-side apply of that list then conflicts.
 */
export function conformAsWritten(value: Json, type: string): Conformed {
  const walk = new Walk(true);
  return { value: walk.visit(value, type), misfits: walk.misfits };
}

/** `spec.links[0].url` */
export function formatPath(path: JsonPath): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('');
}

class Walk {
  public readonly misfits: Misfit[] = [];
  private readonly path: (string | number)[] = [];

  constructor(private readonly asWritten: boolean) {}

  public visit(value: Json, type: string): Json {
    // A lazy value is known only at synth.
    if (isRecord(value) && !isPlain(value)) return value;
    if (type.endsWith('[]')) {
      if (!Array.isArray(value)) return this.invalid(value, 'Give a list.');
      if (type === '[]' && value.every(isText)) return value.slice();
      const itemType = type.slice(0, -2);
      return value.map((item, index) => this.below(index, item, itemType));
    }
    if (!type.endsWith('{}') && !isCsvStruct(type)) return this.scalar(value, type);
    if (!isRecord(value)) return this.invalid(value, 'Give a map.');
    return type.endsWith('{}') ? this.map(value, type.slice(0, -2)) : this.struct(value, type);
  }

  private below(step: string | number, value: Json, type: string): Json {
    if (type === '' && typeof value === 'string') return value;
    this.path.push(step);
    const conformed = this.visit(value, type);
    this.path.pop();
    return conformed;
  }

  private scalar(value: Json, type: string): Json {
    if (type === 'any') return deepCopy(value);
    if (type === 'bytes') return this.bytes(value);
    const scalar = getOwn(OMITTED_WHEN_ZERO, type) ?? type;
    if (SCALARS[scalar].fits(value)) {
      const mustRespell = scalar === 'quantity' && (this.asWritten || typeof value === 'number');
      return mustRespell ? formatQuantity(parseQuantity(value)!) : value;
    }
    if (scalar !== 'text' || typeof value === 'object' || value === undefined) {
      return this.invalid(value, SCALARS[scalar].fix);
    }
    this.misfits.push({ kind: 'unquoted', path: [...this.path], value, fix: 'Quote it.' });
    return String(value);
  }

  private bytes(value: Json): Json {
    if (typeof value === 'string' && value.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(value)) return value;
    this.misfits.push({ kind: 'unstorable', path: [...this.path], value, fix: 'Remove it.' });
    return undefined;
  }

  private map(map: JsonObject, type: string): JsonObject {
    const copy: JsonObject = {};
    for (const key of Object.keys(map)) {
      if (map[key] != null) setOwn(copy, key, this.below(key, map[key], type));
    }
    return copy;
  }

  private struct(struct: JsonObject, type: string): JsonObject {
    const fields = fieldsOf(type);
    const copy: JsonObject = {};
    for (const name of Object.keys(struct)) {
      const value = struct[name];
      if (value == null) continue;
      const field = fields.get(name);
      if (!field) this.unknown(name, value, fields.keys());
      else if (!this.asWritten || !isLeftOut(value, field)) copy[name] = this.below(name, value, field.type);
    }
    neededOf(fields).forEach((field, name) => {
      if (Object.hasOwn(copy, name)) return;
      if (!field.isAlwaysWritten) this.invalid(undefined, 'Set it.', name);
      else if (field.isRequired || this.asWritten) copy[name] = zeroOf(field.type);
    });
    return copy;
  }

  private unknown(name: string, value: Json, known: Iterable<string>): void {
    const letters = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
    const meant = [...known].find((other) => letters(other) === letters(name));
    const fix = meant ? `Spell it ${meant}.` : 'Remove it.';
    this.misfits.push({ kind: 'unknown', path: [...this.path, name], value, fix, meant });
  }

  private invalid(value: Json, fix: string, ...steps: string[]): Json {
    this.misfits.push({ kind: 'invalid', path: [...this.path, ...steps], value, fix });
    return value;
  }
}

function isLeftOut(value: Json, { type, isRequired }: Field): boolean {
  if (isRequired) return false;
  if (type.endsWith('[]') || type.endsWith('{}')) return typeof value === 'object' && Object.keys(value).length === 0;
  return (type === '' && value === '') || (type === 'flag' && value === false) || (type === 'count' && value === 0);
}

function zeroOf(type: string): Json {
  if (type.endsWith('[]')) return [];
  return type === '' ? '' : type === 'quantity' ? '0' : {};
}
