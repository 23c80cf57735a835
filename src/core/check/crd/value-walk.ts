import { deepEqual, getOwn, isRecord, Json, JsonPath, recordsIn } from '../../util/json';
import { isGoPattern } from '../schema/pattern';
import {
  EMBEDDED_RESOURCE,
  INT_OR_STRING,
  LIST_KEYS,
  LIST_TYPE,
  MAP_TYPE,
  PRESERVE_UNKNOWN,
  propertiesOf,
  Schema,
  VALIDATIONS,
} from '../schema/structure';
import { CrdFaults } from './faults';

export const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'];
const UNSUPPORTED = [
  '$ref',
  '$schema',
  'id',
  'definitions',
  'dependencies',
  'patternProperties',
  'additionalItems',
  'uniqueItems',
];
/** What only the schema's skeleton may say, and no branch of `allOf` and the like. */
const NOT_IN_BRANCHES = [
  ...['type', 'description', 'title', 'default', 'nullable', 'additionalProperties'],
  ...[PRESERVE_UNKNOWN, EMBEDDED_RESOURCE, INT_OR_STRING, LIST_TYPE, LIST_KEYS, MAP_TYPE, VALIDATIONS],
];
const INT_OR_STRING_BRANCHES = [{ type: 'integer' }, { type: 'string' }];

/** Checks the keywords that only restrict values, and the branches that hold nothing else. */
export class ValueWalk {
  constructor(
    protected readonly path: (string | number)[],
    protected readonly faults: CrdFaults,
  ) {}

  /** The keywords that mean the same in the skeleton and in a branch. */
  protected valueKeyword(schema: Schema, keyword: string, allowsIntOrString = true): void {
    const value = schema[keyword];
    if (keyword === 'pattern' && typeof value === 'string' && !isGoPattern(value)) {
      const fix = 'Write it for RE2, which has no lookaround, no backreference and no count above 1000.';
      this.add([keyword], value, 'Go cannot compile it.', fix);
    } else if (keyword === 'items' && Array.isArray(value) && value.length > 0) {
      this.add([keyword], undefined, 'It is a list of schemas.', 'Give one schema for all items.');
    } else if (UNSUPPORTED.includes(keyword) && isSet(schema, keyword)) {
      const fix =
        keyword === 'uniqueItems' ? `Use ${LIST_TYPE}: set.` : 'Remove it, and write the schema out in place.';
      this.add([keyword], value, 'The schema of a CRD cannot have it.', fix);
    } else if (JUNCTORS.includes(keyword)) {
      if (keyword === 'anyOf' && allowsIntOrString && isIntOrString(value)) return;
      for (const [steps, branch] of branchesOf(schema, keyword)) {
        this.branch(steps, branch, allowsIntOrString && steps.join() === 'allOf,0');
      }
    }
  }

  private branch(steps: JsonPath, schema: Json, allowsIntOrString = false): void {
    if (!isRecord(schema)) return;
    this.path.push(...steps);
    this.forbid(
      schema,
      NOT_IN_BRANCHES,
      'It cannot stand inside allOf, anyOf, oneOf or not.',
      'Move it out, or remove it.',
    );
    for (const keyword in schema) this.valueKeyword(schema, keyword, allowsIntOrString);
    this.branch(['items'], schema.items);
    for (const [name, field] of Object.entries(propertiesOf(schema))) {
      if (name === 'metadata') {
        this.add(['properties', name], undefined, 'It cannot stand inside allOf, anyOf, oneOf or not.', 'Remove it.');
      } else {
        this.branch(['properties', name], field);
      }
    }
    this.path.length -= steps.length;
  }

  /** What the root's branches describe, the skeleton must describe too. The server does not ask this lower down. */
  protected requireInSkeleton(branch: Json, skeleton: Json, steps: JsonPath): void {
    if (!isRecord(branch)) return;
    if (!isRecord(skeleton)) {
      return this.add(
        steps,
        undefined,
        'Only this branch describes the value.',
        'Describe it outside allOf, anyOf, oneOf and not too.',
      );
    }
    for (const [step, inner] of JUNCTORS.flatMap((keyword) => branchesOf(branch, keyword))) {
      this.requireInSkeleton(inner, skeleton, [...steps, ...step]);
    }
    if (branch === skeleton) return;
    this.requireInSkeleton(branch.items, skeleton.items, [...steps, 'items']);
    for (const [name, field] of Object.entries(propertiesOf(branch))) {
      this.requireInSkeleton(field, getOwn(propertiesOf(skeleton), name), [...steps, 'properties', name]);
    }
  }

  protected forbid(schema: Schema, keywords: readonly string[], message: string, fix = 'Remove it.'): void {
    for (const keyword of keywords) if (isSet(schema, keyword)) this.add([keyword], schema[keyword], message, fix);
  }

  protected add(steps: JsonPath, value: Json, message: string, fix: string): void {
    this.faults.add([...this.path, ...steps], value, message, fix);
  }
}

/** Whether the server sees the keyword. For most, it cannot tell an empty value from none. */
export function isSet(schema: Schema, keyword: string): boolean {
  const value = schema[keyword];
  if (value == null) return false;
  if (['default', 'additionalProperties', 'additionalItems', 'not'].includes(keyword)) return true;
  return typeof value === 'object' ? Object.keys(value).length > 0 : Boolean(value);
}

function branchesOf(schema: Schema, keyword: string): [steps: JsonPath, branch: Json][] {
  const value = schema[keyword];
  if (keyword === 'not') return [[[keyword], value]];
  return Array.isArray(value) ? value.map((branch, index) => [[keyword, index], branch]) : [];
}

/** The one place where a branch may have a type. */
function isIntOrString(anyOf: Json): boolean {
  const said = recordsIn(anyOf).map((branch) =>
    Object.fromEntries(Object.entries(branch).filter(([key]) => isSet(branch, key))),
  );
  return deepEqual(said, INT_OR_STRING_BRANCHES);
}
