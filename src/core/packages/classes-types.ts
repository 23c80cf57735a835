import { isRecord, Json, JsonObject, parsePointer, recordsIn, stringsIn, valueAt } from '../util/json';
import { MAX_NESTING } from '../util/limits';
import { docComment, literal, Names, pascalCase, propertyName } from './classes-text';

const UNKNOWN = 'unknown';
const ANY_MAP = '{ [key: string]: unknown }';
const PRIMITIVES = new Map([
  ['string', 'string'],
  ['integer', 'number'],
  ['number', 'number'],
  ['boolean', 'boolean'],
  ['null', 'null'],
]);

/**
 * How a schema is read. A CRD's refuses the fields that it does not list, unless it is one that prunes nothing.
 * That of a chart is JSON Schema, and tests the values once Helm has merged them with the defaults. So no value is
 * required, and null takes a default away.
 */
export type Dialect = 'crd' | 'unpruned-crd' | 'values';

/** The members of a union. */
type Union = readonly string[];

/** Where a schema stands. */
export interface Place {
  readonly dialect: Dialect;
  /** What `$ref` points into. */
  readonly root: JsonObject;
  /** Starts the name of each interface. */
  readonly owner: string;
  readonly fields: readonly string[];
}

/** Turns schemas into plain interfaces. Equal ones are declared once, which keeps a file of pod specs small. */
export class TypeWriter {
  private readonly namesByBody = new Map<string, string>();
  private readonly references = new Map<Json, Union>();
  private depth = 0;

  constructor(private readonly names: Names) {}

  public get declarations(): string[] {
    return Array.from(this.namesByBody, ([body, name]) => `export interface ${name} {\n${body}}\n`);
  }

  public typeOf(schema: Json, place: Place): string {
    return this.unionOf(schema, place).join(' | ');
  }

  /** The lines of an interface for an object's schema. */
  public membersOf(schema: JsonObject, place: Place): string {
    const required = new Set(place.dialect === 'values' ? [] : stringsIn(schema.required));
    const members = Object.entries(propertiesOf(schema)).map(([name, field]) => {
      const isOptional = !required.has(name) || field?.default !== undefined;
      const type = union(this.unionOf(field, { ...place, fields: [...place.fields, name] }), [
        ...(place.dialect === 'values' ? ['null'] : []),
        // Every object has a `constructor` and a `toString`, which the compiler takes for the field when it is left out.
        ...(isOptional && name in Object.prototype && name !== '__proto__' ? [`{}[${literal(name)}]`] : []),
      ]);
      const description = field?.description ?? this.referent(field, place)?.description;
      return `${docComment(description, '  ')}  ${propertyName(name)}${isOptional ? '?' : ''}: ${type.join(' | ')};\n`;
    });
    return members.join('') + (isOpen(schema, place) ? `  [key: string]: ${UNKNOWN};\n` : '');
  }

  private unionOf(schema: Json, place: Place): Union {
    if (!isRecord(schema) || this.depth > MAX_NESTING) return [UNKNOWN];
    this.depth++;
    const members = this.withoutNull(schema, place);
    this.depth--;
    return union(members, schema.nullable === true ? ['null'] : []);
  }

  private withoutNull(schema: JsonObject, place: Place): Union {
    const choices = 'const' in schema ? [schema.const] : schema.enum;
    if (Array.isArray(choices) && choices.length > 0 && choices.every(isLiteral)) return choices.map(literal);
    if (schema['x-kubernetes-int-or-string']) return ['number', 'string'];
    const types = stringsIn([schema.type].flat());
    if (types.length === 0 && (schema.properties || schema.additionalProperties)) types.push('object');
    const hasOwnShape = types.length > 0 && (types.join() !== 'object' || schema.properties !== undefined);
    const referent = this.referent(schema, place);
    if (referent && !hasOwnShape) return this.referredTo(referent, place);
    if (types.length > 0) return types.flatMap((type) => this.ofType(type, schema, place));
    const branches = recordsIn(schema.anyOf ?? schema.oneOf);
    if (branches.length > 0) return branches.flatMap((branch) => this.unionOf(branch, place));
    // A value must fit all of them, so any one describes it.
    return this.unionOf(recordsIn(schema.allOf)[0], place);
  }

  private referent(schema: Json, { root }: Place): JsonObject | undefined {
    const pointer: unknown = schema?.$ref;
    const target = typeof pointer === 'string' && /^#(\/|$)/.test(pointer) && valueAt(root, parsePointer(pointer));
    return isRecord(target) ? target : undefined;
  }

  private referredTo(schema: JsonObject, place: Place): Union {
    if (!this.references.has(schema)) {
      // This is what a schema finds when it refers to itself.
      this.references.set(schema, [UNKNOWN]);
      this.references.set(schema, this.unionOf(schema, place));
    }
    return this.references.get(schema)!;
  }

  private ofType(type: string, schema: JsonObject, place: Place): string {
    if (type === 'object') return this.ofObject(schema, place);
    if (type !== 'array') return PRIMITIVES.get(type) ?? UNKNOWN;
    const keeps = schema['x-kubernetes-preserve-unknown-fields'] && isRecord(schema.items);
    const items = this.unionOf(
      keeps ? { ...schema.items, 'x-kubernetes-preserve-unknown-fields': true } : schema.items,
      place,
    );
    return items.length > 1 ? `(${items.join(' | ')})[]` : `${items[0]}[]`;
  }

  private ofObject(own: JsonObject, place: Place): string {
    const schema = own['x-kubernetes-embedded-resource'] ? asEmbeddedResource(own) : own;
    if (Object.keys(propertiesOf(schema)).length === 0) {
      if (!isRecord(schema.additionalProperties) || schema.patternProperties) {
        return isOpen(schema, place) ? ANY_MAP : '{ [key: string]: never }';
      }
      const values = this.unionOf(schema.additionalProperties, place);
      return `{ [key: string]: ${union(values, place.dialect === 'values' ? ['null'] : []).join(' | ')} }`;
    }
    const body = this.membersOf(schema, place);
    if (!this.namesByBody.has(body)) this.namesByBody.set(body, this.names.claim(...namesFor(place)));
    return this.namesByBody.get(body)!;
  }
}

/** The owner with the last field, then with the last two, then three. */
function namesFor({ owner, fields }: Place): string[] {
  return [1, 2, 3].map((count) => owner + fields.slice(-count).map(pascalCase).join(''));
}

export function propertiesOf(schema: JsonObject): JsonObject {
  return isRecord(schema.properties) ? schema.properties : {};
}

/** Whether an object may have fields that its schema does not list. */
function isOpen(schema: JsonObject, { dialect }: Place): boolean {
  if (dialect === 'values') return schema.additionalProperties !== false || schema.patternProperties !== undefined;
  return Boolean(
    dialect === 'unpruned-crd' || schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties,
  );
}

/** The server keeps these three whatever the schema says of them. */
function asEmbeddedResource(schema: JsonObject): JsonObject {
  const metadata = { type: 'object', additionalProperties: true };
  const text = { type: 'string' };
  return { ...schema, properties: { apiVersion: text, kind: text, ...propertiesOf(schema), metadata } };
}

function isLiteral(value: Json): boolean {
  return value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
}

function union(left: Union, right: Union): Union {
  const members = new Set([...left, ...right]);
  return members.has(UNKNOWN) ? [UNKNOWN] : [...members];
}
