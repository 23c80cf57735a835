import { fieldsOfType, holdsIn, isStruct, KubeField, ListKey } from '../../kube/fields';
import { NameFormat } from '../../kube/names';
import { isRecord, Json, JsonObject, JsonPath, setOwn } from '../../util/json';
import { isShared } from '../../util/shared';
import { oneOf, SCALARS } from './formats';
import { Inspection, Place, TypeRule } from './place';
import { ruleOfType } from './types';
import { explainUnknownField } from './unknown-field';

/** A type as one version has it, made ready on first use, since a large app decodes it many thousand times. */
interface Struct {
  readonly type: string;
  readonly fields: ReadonlyMap<string, Slot>;
  readonly rule?: TypeRule;
  /** For a CRD's schema: what each shared one decodes to, once it has been found to have no fault. */
  readonly faultless?: WeakMap<JsonObject, JsonObject>;
}

interface Slot {
  readonly field: KubeField;
  /** Absent where the field holds structs. */
  readonly scalar?: NameFormat;
  /** Most fields take any text, any scalar of their type or one struct, and skip the steps for the others. */
  readonly form: 'text' | 'scalar' | 'struct' | 'collection' | 'other';
  readonly minor: number;
  struct: Struct | undefined;
}

const SCHEMA_TYPE = 'apiextensions.JSONSchemaProps';
const structs = new Map<string, Struct>();

function structOf(type: string, minor: number): Struct {
  let struct = structs.get(`${type}@${minor}`);
  if (!struct) {
    const slots = fieldsOfType(type)
      .filter((field) => holdsIn(field, minor))
      .map((field) => slotOf(field, minor));
    const fields = new Map(slots.map((slot) => [slot.field.name, slot]));
    struct = { type, fields, rule: ruleOfType(type), faultless: type === SCHEMA_TYPE ? new WeakMap() : undefined };
    structs.set(`${type}@${minor}`, struct);
  }
  return struct;
}

function slotOf(field: KubeField, minor: number): Slot {
  const scalar = isStruct(field.type) ? undefined : SCALARS[field.type];
  return { field, scalar, form: formOf(field, minor), minor, struct: undefined };
}

function structIn(slot: Slot): Struct {
  return (slot.struct ??= structOf(slot.field.type, slot.minor));
}

function formOf({ name, type, collection, values, droppedThrough }: KubeField, minor: number): Slot['form'] {
  if (name === 'status' || minor <= droppedThrough) return 'other';
  if (collection) return 'collection';
  if (isStruct(type)) return 'struct';
  return values ? 'other' : type === 'string' ? 'text' : 'scalar';
}

/**
 * Takes the server's steps: decodes each field, drops the nulls and the gated fields, and judges each struct from the
 * inside out. The input is never changed; a struct is copied where its rule must see something else.
 */
export class Decoder {
  /** A struct that holds a value of the wrong type is not judged, nor one with a field that we cannot speak for. */
  private undecodable = 0;
  /** Above 0 inside a status or a gated field, which the server decodes and then discards. */
  private discarding = 0;

  constructor(private readonly inspection: Inspection) {}

  public decode(value: JsonObject, type: string): void {
    this.struct(value, structOf(type, this.inspection.minor));
  }

  /** `field` and `item` lead to it from `parent`. */
  private struct(
    given: JsonObject,
    struct: Struct,
    parent?: Place,
    field?: string,
    item?: string | number,
  ): JsonObject {
    const { fields, rule } = struct;
    const faultless = struct.faultless && isShared(given) ? struct.faultless : undefined;
    if (faultless?.has(given)) return faultless.get(given)!;
    const place = new Place(this.inspection, given, struct.type, parent, field, item);
    const { faults } = this.inspection;
    const faultsBefore = faults.length;
    const undecodable = this.undecodable;
    for (const name in given) {
      const value = given[name];
      if (value === undefined) continue;
      const slot = fields.get(name);
      let decoded: Json;
      if (!slot) {
        this.unknown(place, name);
      } else if (value !== null) {
        const { form } = slot;
        if (form === 'text' ? typeof value === 'string' : form === 'scalar' && slot.scalar!.accepts(value)) continue;
        if (form === 'collection') decoded = this.collection(place, slot, value);
        else if (form === 'struct' && isRecord(value)) decoded = this.struct(value, structIn(slot), place, name);
        else decoded = this.field(place, slot, value);
      }
      if (decoded === value) continue;
      if (place.value === given) place.value = { ...given };
      if (decoded === undefined) delete place.value[name];
      else place.value[name] = decoded;
    }
    if (rule && this.undecodable === undecodable && this.discarding === 0) rule(place, place.value);
    if (faultless && faults.length === faultsBefore && this.discarding === 0) faultless.set(given, place.value);
    return place.value;
  }

  private unknown(place: Place, name: string): void {
    place.refuse(name, ...explainUnknownField(place, name), 'unknown');
    if (this.inspection.mayDiffer) this.undecodable++;
  }

  private field(place: Place, slot: Slot, value: Json): Json {
    const { name, droppedThrough } = slot.field;
    const isGated = this.inspection.minor <= droppedThrough;
    if (!isGated && (name !== 'status' || slot.scalar)) return this.collection(place, slot, value);
    this.discarding++;
    this.collection(place, slot, value);
    this.discarding--;
    if (isGated && this.discarding === 0 && value.length !== 0) {
      const message = `Kubernetes 1.${this.inspection.minor} drops this field, unless its feature gate is turned on.`;
      place.refuse(name, message, 'Remove it, or waive this rule if the cluster has the gate on.', 'gated');
      if (this.inspection.mayDiffer) this.undecodable++;
    }
    return undefined;
  }

  private collection(place: Place, slot: Slot, value: Json): Json {
    const { name, collection, keys } = slot.field;
    if (collection === undefined) return this.single(place, slot, value);
    const takesAnyText = slot.field.type === 'string' && !slot.field.values;
    let decoded = value;
    if (collection === 'map') {
      if (!isRecord(value)) return this.mistyped(place, [name], 'Give a map.');
      for (const key in value) {
        const given = value[key];
        if (takesAnyText && typeof given === 'string') continue;
        const item = given === undefined ? undefined : this.single(place, slot, given, key);
        if (item === given && item !== undefined) continue;
        if (decoded === value) decoded = { ...value };
        if (item === undefined) delete decoded[key];
        else setOwn(decoded, key, item);
      }
      return decoded;
    }
    if (!Array.isArray(value)) return this.mistyped(place, [name], 'Give a list.');
    const undecodable = this.undecodable;
    for (let index = 0; index < value.length; index++) {
      const given = value[index];
      if (takesAnyText && typeof given === 'string') continue;
      const item = this.single(place, slot, given, index);
      if (item === given) continue;
      if (decoded === value) decoded = [...value];
      decoded[index] = item;
    }
    if (keys && this.undecodable === undecodable) judgeKeys(place, slot.field, value);
    return decoded;
  }

  /** A null in a list or a map becomes the zero value of its type. */
  private single(place: Place, slot: Slot, given: Json, item?: string | number): Json {
    const { field, scalar } = slot;
    if (!scalar) {
      const value = given ?? {};
      if (!isRecord(value)) return this.mistyped(place, stepsTo(field, item), 'Give a map.');
      return this.struct(value, structIn(slot), place, field.name, item);
    }
    const value = given ?? (field.type === 'string' || field.type === 'bytes' ? '' : 0);
    if (given != null && !scalar.accepts(value)) {
      const isUnquoted = field.type === 'string' && typeof value !== 'object';
      return this.mistyped(place, stepsTo(field, item), isUnquoted ? 'Quote it.' : scalar.fix);
    }
    // An empty field gets its default, but an empty item does not.
    if (field.values && (value || item !== undefined) && this.discarding === 0 && !field.values.includes(value)) {
      place.refuse(stepsTo(field, item), 'The server knows no such value.', oneOf(...field.values).fix, 'enum');
    }
    return value;
  }

  private mistyped(place: Place, steps: JsonPath, fix: string): undefined {
    this.undecodable++;
    place.refuse(steps, 'The server cannot decode this value.', fix, 'type');
    return undefined;
  }
}

function stepsTo({ name }: KubeField, item: string | number | undefined): JsonPath {
  return item === undefined ? [name] : [name, item];
}

/** Server-side apply merges such a list item by item, so it must be able to tell them apart. */
function judgeKeys(place: Place, { name, keys = [] }: KubeField, items: Json[]): void {
  if (items.length === 1 && items[0] != null && (keys.length === 0 || items[0][keys[0].name] !== undefined)) return;
  const seen = new Set<string>();
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const identity = item == null || keys.length === 0 ? item : identityOf(item, keys);
    if (identity != null && seen.size < seen.add(identity).size) continue;
    const keyNames = keys.map((key) => key.name).join(' and ');
    if (item == null) {
      place.refuse([name, index], 'Server-side apply refuses a null in this list.', 'Remove it.', 'key');
    } else if (identity === undefined) {
      place.refuse([name, index], `Server-side apply knows an item by its ${keyNames}.`, 'Set that.', 'key');
    } else {
      const message = `An earlier item has the same ${keyNames || 'value'}, which server-side apply refuses.`;
      place.refuse(keys.length > 0 ? [name, index, keys[0].name] : [name, index], message, 'Keep one.', 'key');
    }
  }
}

/** Undefined where the item lacks a key. */
function identityOf(item: JsonObject, keys: readonly ListKey[]): string | undefined {
  let identity = '';
  for (let index = 0; index < keys.length; index++) {
    const given = item[keys[index].name];
    const part = given === undefined ? keys[index].standIn : (given ?? '');
    if (part === undefined) return undefined;
    identity += index === 0 ? part : `\0${part}`;
  }
  return identity;
}
