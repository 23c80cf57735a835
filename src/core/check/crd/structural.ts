// A cluster is mostly large CRDs, so this is one walk that looks only at the keywords that each node has.
import { isRecord, Json, JsonPath } from '../../util/json';
import { isShared } from '../../util/shared';
import {
  EMBEDDED_RESOURCE,
  INT_OR_STRING,
  LIST_KEYS,
  LIST_TYPE,
  MAP_TYPE,
  PRESERVE_UNKNOWN,
  propertiesOf,
  RESOURCE_FIELDS,
  Schema,
  VALIDATIONS,
} from '../schema/structure';
import { CrdFaults } from './faults';
import { checkListType } from './lists';
import { checkDefault, checkRules, Site } from './rules';
import { isSet, JUNCTORS, ValueWalk } from './value-walk';

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];
const NOT_AT_ROOT_WITH_STATUS = [
  ...JUNCTORS,
  'default',
  'enum',
  'maxProperties',
  'minProperties',
  EMBEDDED_RESOURCE,
  INT_OR_STRING,
  MAP_TYPE,
];
const IN_ROOT_METADATA = ['type', 'properties', 'default', 'example', 'externalDocs'];

/** What the nodes above say of one node. */
interface Surroundings extends Pick<Site, 'count' | 'isUnkeyed'> {
  /** It lies in the `apiVersion`, `kind` or `metadata` of the resource itself, or of an embedded one. */
  readonly meta?: 'root' | 'embedded';
  /** It lies below `additionalProperties`, where the server does not look at defaults. */
  readonly isInMap?: boolean;
}

/** The shared schemas that have no fault, default or rule, and so need not be walked again. */
const plainSchemas = new WeakSet<Schema>();

export function checkSchema(root: Schema, path: JsonPath, hasStatus: boolean, faults: CrdFaults): void {
  const before = faults.all.length;
  const walk = new SchemaWalk([...path], faults);
  walk.root(root, hasStatus);
  if (faults.all.length > before) return;
  for (const site of walk.defaults) checkDefault(site, faults);
  checkRules(walk.rules, path, faults);
}

class SchemaWalk extends ValueWalk {
  public readonly defaults: Site[] = [];
  public readonly rules: Site[] = [];
  private readonly rootDepth = this.path.length;

  public root(schema: Schema, hasStatus: boolean): void {
    if (schema.type && schema.type !== 'object') {
      this.add(['type'], schema.type, 'A resource is an object.', 'Write "object".');
    }
    this.forbid(schema, ['nullable', 'additionalProperties'], 'The root of a schema cannot have it.');
    if (hasStatus) {
      this.forbid(schema, NOT_AT_ROOT_WITH_STATUS, 'With the status subresource, the root cannot have it.');
    }
    this.resource(schema);
    const { metadata } = propertiesOf(schema);
    if (isRecord(metadata)) {
      const extra = [
        ...Object.keys(metadata)
          .filter((key) => !IN_ROOT_METADATA.includes(key) && isSet(metadata, key))
          .map((key) => [key]),
        ...Object.keys(propertiesOf(metadata))
          .filter((key) => !['name', 'generateName'].includes(key))
          .map((key) => ['properties', key]),
      ];
      for (const steps of extra) {
        this.add(
          ['properties', 'metadata', ...steps],
          undefined,
          'Of metadata, a schema may describe only name and generateName.',
          'Remove it.',
        );
      }
    }
    this.requireInSkeleton(schema, schema, []);
    this.node(schema, { count: 1, isUnkeyed: false });
  }

  private node(schema: Json, around: Surroundings): void {
    if (!isRecord(schema)) return schema === null ? this.node({}, around) : undefined;
    const { type } = schema;
    if (!type) {
      if (!schema[INT_OR_STRING] && !schema[PRESERVE_UNKNOWN] && !schema.$ref) {
        this.add(
          ['type'],
          undefined,
          'Every value in a schema needs a type.',
          `Set it, or set ${PRESERVE_UNKNOWN}: true.`,
        );
      }
    } else if (!TYPES.includes(type)) {
      this.faults.oneOf([...this.path, 'type'], type, TYPES);
    } else if (type === 'array' && schema.items == null) {
      this.add(['items'], undefined, 'A list needs the schema of its items.', 'Set it.');
    }
    for (const keyword in schema) {
      if (keyword !== 'description' && keyword !== 'type' && schema[keyword] != null) {
        this.keyword(schema, keyword, around);
      }
    }
  }

  private keyword(schema: Schema, keyword: string, around: Surroundings): void {
    const value = schema[keyword];
    switch (keyword) {
      case 'properties':
        return this.properties(schema, around);
      case 'required':
      case 'format':
        return;
      case 'items': {
        const isUnkeyed = around.isUnkeyed || schema[LIST_TYPE] !== 'map';
        this.valueKeyword(schema, keyword);
        return this.below(keyword, value, {
          ...around,
          isUnkeyed,
          count: around.count * (schema.maxItems ?? Infinity),
        });
      }
      case 'additionalProperties':
        if (value !== true && isSet(schema, 'properties')) {
          this.add([keyword], value, 'An object has either properties or this.', 'Remove one of them.');
        }
        return this.below(keyword, value, {
          ...around,
          isInMap: true,
          count: around.count * (schema.maxProperties ?? Infinity),
        });
      case 'default':
        if (around.meta === 'root' || (around.meta && around.isInMap)) {
          this.add([keyword], value, "This part of a resource's metadata takes no default.", 'Remove it.');
        } else if (!around.isInMap && !(around.meta && typeof value === 'object')) {
          this.defaults.push(this.site(schema, around));
        }
        return;
      case VALIDATIONS:
        if (Array.isArray(value)) this.rules.push(this.site(schema, around));
        return;
      case PRESERVE_UNKNOWN:
        if (value === false) this.add([keyword], value, 'It may only be true.', 'Remove it.');
        return;
      case INT_OR_STRING:
        if (value) this.forbid(schema, [PRESERVE_UNKNOWN, EMBEDDED_RESOURCE], `It does not go with ${INT_OR_STRING}.`);
        return;
      case EMBEDDED_RESOURCE:
        return value ? this.embedded(schema, around) : undefined;
      case MAP_TYPE:
        this.requireType(schema, 'object', keyword);
        return this.faults.oneOf([...this.path, keyword], value, ['granular', 'atomic']);
      case LIST_TYPE:
        this.requireType(schema, 'array', keyword);
        return checkListType(schema, this.path, this.faults);
      case LIST_KEYS:
        if (schema[LIST_TYPE] !== 'map') this.forbid(schema, [keyword], `It needs ${LIST_TYPE}: map.`);
        return;
      default:
        return this.valueKeyword(schema, keyword);
    }
  }

  private properties(schema: Schema, around: Surroundings): void {
    const properties = propertiesOf(schema);
    const meta = this.path.length === this.rootDepth ? 'root' : schema[EMBEDDED_RESOURCE] ? 'embedded' : undefined;
    this.path.push('properties');
    for (const name in properties) {
      if (isBareScalar(properties[name])) continue;
      this.below(
        name,
        properties[name],
        meta && RESOURCE_FIELDS.has(name) ? { ...around, meta, isInMap: false } : around,
      );
    }
    this.path.pop();
  }

  private below(step: string, schema: Json, around: Surroundings): void {
    const mayBeKnown = !around.meta && !around.isInMap && isShared(schema);
    if (mayBeKnown && plainSchemas.has(schema)) return;
    const before = mayBeKnown && this.countFound();
    this.path.push(step);
    this.node(schema, around);
    this.path.pop();
    if (mayBeKnown && this.countFound() === before) plainSchemas.add(schema);
  }

  private countFound(): number {
    return this.faults.all.length + this.defaults.length + this.rules.length;
  }

  private embedded(schema: Schema, around: Surroundings): void {
    this.requireType(schema, 'object', EMBEDDED_RESOURCE);
    this.forbid(schema, ['additionalProperties'], 'An embedded resource cannot have it.');
    if (around.meta) this.forbid(schema, [EMBEDDED_RESOURCE], "A resource's metadata cannot embed another.");
    if (!schema[PRESERVE_UNKNOWN] && !isSet(schema, 'properties')) {
      this.add(
        ['properties'],
        undefined,
        'An embedded resource needs them.',
        `Set them, or set ${PRESERVE_UNKNOWN}: true.`,
      );
    }
    this.resource(schema);
  }

  private resource(schema: Schema): void {
    for (const name of RESOURCE_FIELDS) {
      const field = propertiesOf(schema)[name];
      const type = name === 'metadata' ? 'object' : 'string';
      if (isRecord(field) && field.type !== type) {
        this.add(
          ['properties', name, 'type'],
          field.type,
          `Every resource has its ${name} in one form.`,
          `Write "${type}".`,
        );
      }
    }
  }

  private requireType(schema: Schema, type: string, keyword: string): void {
    if (schema.type !== type) {
      this.add([keyword], schema[keyword], `It needs the type ${type}.`, 'Set that type, or remove it.');
    }
  }

  private site(schema: Schema, { count, isUnkeyed }: Surroundings): Site {
    const isRoot = this.path.length === this.rootDepth;
    return {
      schema: isRoot ? { ...schema, [EMBEDDED_RESOURCE]: true } : schema,
      path: [...this.path],
      count,
      isUnkeyed,
    };
  }
}

/** Most fields are a scalar with at most a description, in which nothing can be wrong. */
function isBareScalar(schema: Json): boolean {
  const type = schema?.type;
  if (type !== 'string' && type !== 'boolean' && type !== 'integer') return false;
  for (const key in schema) if (key !== 'type' && key !== 'description' && key !== 'format') return false;
  return true;
}
