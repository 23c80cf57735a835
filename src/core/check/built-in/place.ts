import { NameFormat } from '../../kube/names';
import { Json, JsonObject, JsonPath, valueAt } from '../../util/json';
import { scalarOnly } from '../schema/fault';

/**
 * - `unknown`: the type has no such field.
 * - `type`: the server cannot decode the value.
 * - `enum`: the value is not one of those listed, to which a later version may add.
 * - `value`: the server's own code refuses the value.
 * - `key`: server-side apply cannot tell the items of a list apart.
 * - `gated`: the server drops the field.
 */
export type FaultKind = 'unknown' | 'type' | 'enum' | 'value' | 'key' | 'gated';

export interface Fault {
  readonly kind: FaultKind;
  readonly path: JsonPath;
  readonly value?: Json;
  readonly message: string;
  readonly fix: string;
  /** The server takes the object, and the fault shows only later. */
  isTaken?: boolean;
}

/** What the places of one object share. */
export interface Inspection {
  readonly kind: string;
  readonly minor: number;
  /** The server may be of another version than `minor`, and have fields that this one lacks or drops. */
  readonly mayDiffer: boolean;
  /** Volumes that something adds to the object's pods before the server sees them. */
  readonly addedVolumes: readonly string[];
  readonly faults: Fault[];
}

/** Judges one struct. Its fields have the right types, and those that are null or gated are gone. */
export type TypeRule = (place: Place, value: JsonObject) => void;

/** By the type's name in the table of fields, with no version. */
export type TypeRules = Readonly<Record<string, TypeRule>>;

type Field = string | number | JsonPath;

/** As Go sees it, where a zero value is the same as none. */
export function isSet(value: Json): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** A struct within an object, with the words in which rules say what the server wants of its fields. */
export class Place {
  // With `declare`, a field is stored once and not twice. A large app makes a place for each of its structs.
  declare public readonly inspection: Inspection;
  declare public value: JsonObject;
  declare public readonly type: string;
  declare public readonly parent?: Place;
  /** The parent's field that holds this struct. */
  declare public readonly field?: string;
  /** Where that field is a list or a map, the position in it. */
  declare private readonly item?: string | number;

  constructor(
    inspection: Inspection,
    value: JsonObject,
    type: string,
    parent?: Place,
    field?: string,
    item?: string | number,
  ) {
    this.inspection = inspection;
    this.value = value;
    this.type = type;
    this.parent = parent;
    this.field = field;
    this.item = item;
  }

  public get minor(): number {
    return this.inspection.minor;
  }

  public get path(): JsonPath {
    if (!this.parent) return [];
    return [...this.parent.path, this.field!, ...(this.item === undefined ? [] : [this.item])];
  }

  /** The struct in a field, or an empty one when there is none. */
  public at(field: string): Place {
    return new Place(this.inspection, this.value[field] ?? {}, '', this, field);
  }

  /** The structs in a list. */
  public each(field: string): Place[] {
    const items: JsonObject[] = this.value[field] ?? [];
    return items.map((item, index) => new Place(this.inspection, item, '', this, field, index));
  }

  public refuse(field: Field, message: string, fix: string, kind: FaultKind = 'value'): this {
    const steps = typeof field === 'object' ? field : [field];
    const value = scalarOnly(valueAt(this.value, steps));
    this.inspection.faults.push({ kind, path: [...this.path, ...steps], value, message, fix });
    return this;
  }

  /** The fields must be there, and not be empty. */
  public need(...fields: string[]): this {
    for (let index = 0; index < fields.length; index++) {
      if (!isSet(this.value[fields[index]])) this.refuse(fields[index], 'The server needs a value here.', 'Set it.');
    }
    return this;
  }

  /** The field must be there, and fit. */
  public must(field: string, format: NameFormat): this {
    const value = this.value[field];
    if (value === undefined || value.length === 0) {
      return this.refuse(field, 'The server needs a value here.', format.fix);
    }
    return typeof value !== 'object' && format.accepts(value) ? this : this.given(field, format);
  }

  /** The field must fit, unless it is absent, empty or 0. */
  public may(field: string, format: NameFormat): this {
    return this.value[field] ? this.given(field, format) : this;
  }

  /** The field must fit if it is there at all. In a list, each item must. */
  public given(field: string, format: NameFormat): this {
    const value = this.value[field];
    if (value === undefined) return this;
    if (!Array.isArray(value)) return format.accepts(value) ? this : this.misfit(field, format);
    for (let index = 0; index < value.length; index++) {
      if (!format.accepts(value[index])) this.misfit([field, index], format);
    }
    return this;
  }

  /** The keys and the values of a map must fit. */
  public entries(field: string, keys: NameFormat | undefined, values?: NameFormat): this {
    const map = this.value[field];
    for (const key in map) {
      if (keys && !keys.accepts(key)) this.refuse([field, key], `The server refuses the key "${key}".`, keys.fix);
      else if (values && !values.accepts(map[key])) this.misfit([field, key], values);
    }
    return this;
  }

  /** The fields must be absent, empty or 0. `when` ends the sentence "It may not be set…". */
  public forbid(when: string, ...fields: string[]): this {
    return this.absent(when, ...fields.filter((field) => isSet(this.value[field])));
  }

  /** The fields must be absent: here `false`, 0 and "" count as set. */
  public absent(when: string, ...fields: string[]): this {
    for (const field of fields) {
      if (this.value[field] !== undefined) this.refuse(field, `It may not be set ${when}.`, 'Remove it.');
    }
    return this;
  }

  public exactlyOne(...fields: string[]): this {
    if (fields.some((field) => isSet(this.value[field]))) return this.atMostOne(...fields);
    return this.refuse([], `It needs one of ${fields.join(', ')}.`, 'Set one.');
  }

  public atMostOne(...fields: string[]): this {
    const [first, second] = fields.filter((field) => isSet(this.value[field]));
    return second ? this.refuse(second, `It may not be set together with ${first}.`, 'Keep one of the two.') : this;
  }

  /** No two items of a list may be equal, or have the same `key`. */
  public unique(field: string, key?: string): this {
    const items: Json[] | undefined = this.value[field];
    if (!items || items.length < 2) return this;
    const seen = new Set<Json>();
    items.forEach((item, index) => {
      const identity = key ? item[key] : item;
      if (identity && seen.has(identity)) {
        this.refuse(key ? [field, index, key] : [field, index], 'An earlier item has it too.', 'Change or remove one.');
      }
      seen.add(identity);
    });
    return this;
  }

  public atMost(field: string, most: number): this {
    const count = Object.keys(this.value[field] ?? {}).length;
    return count > most ? this.refuse(field, `It has ${count} items.`, `Keep at most ${most}.`) : this;
  }

  /** The server does not look at the values below this place, so their faults do not make it refuse the object. */
  public isNotJudged(): void {
    if (this.inspection.faults.length === 0) return;
    const { path } = this;
    for (const fault of this.inspection.faults) {
      const isBelow = path.every((step, depth) => fault.path[depth] === step);
      if (isBelow && (fault.kind === 'value' || fault.kind === 'enum')) fault.isTaken = true;
    }
  }

  /** The faults that `judge` finds are ones that a dry run does not look for. */
  public showsLater(judge: () => void): void {
    const { faults } = this.inspection;
    const known = faults.length;
    judge();
    for (const fault of faults.slice(known)) fault.isTaken = true;
  }

  private misfit(field: Field, format: NameFormat): this {
    return this.refuse(field, 'The server refuses this value.', format.fix);
  }
}
