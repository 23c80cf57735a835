import {
  EMBEDDED_RESOURCE,
  INT_OR_STRING,
  LIST_TYPE,
  PRESERVE_UNKNOWN,
  propertiesOf,
  RESOURCE_FIELDS,
  Schema,
} from '../check/schema/structure';
import { show } from '../util/errors';
import { compareText, deepEqual, getOwn, isRecord, Json, recordsIn, stringsIn } from '../util/json';
import { orderlessKey } from './fields';
import { withKey } from './paths';

/** A change to a schema that OLM v1's upgrade check blocks. */
export interface SchemaChange {
  /** As in `spec.size gains minimum 0`. */
  readonly text: string;
  /**
   * What it means to the API server alone.
   * - `drops`: it prunes a field that it kept before.
   * - `may-matter`: it may refuse, default or merge a value otherwise than before.
   * - `harmless`: it takes all that it took before.
   */
  readonly harm: 'drops' | 'may-matter' | 'harmless';
  /** OLM v1 has no rule for it, and blocks it for that reason. */
  readonly isUnknown?: boolean;
}

interface KeywordChange {
  readonly keyword: string;
  readonly from: Json;
  readonly to: Json;
  readonly before: Schema;
  readonly after: Schema;
}

/** Undefined for a change that OLM v1 allows. */
type Judge = (change: KeywordChange) => SchemaChange | undefined;

const mayMatter = ({ keyword, from, to }: KeywordChange): SchemaChange => ({
  text: moved(keyword, from, to),
  harm: 'may-matter',
});
const lowerBound: Judge = (change) =>
  change.to !== undefined && !(change.to <= change.from) ? mayMatter(change) : undefined;
const upperBound: Judge = (change) =>
  change.to !== undefined && !(change.to >= change.from) ? mayMatter(change) : undefined;

const JUDGES: Readonly<Record<string, Judge>> = {
  description: () => undefined,
  type: (change) => ({ ...mayMatter(change), harm: isWiderType(change) ? 'harmless' : 'may-matter' }),
  default: mayMatter,
  enum: judgeEnum,
  'x-kubernetes-validations': judgeCelRules,
  required: ({ from, to, after }) => {
    const added = stringsIn(to).filter((name) => !stringsIn(from).includes(name));
    if (added.length === 0) return undefined;
    const areFilledIn = added.every((name) => getOwn<Json>(after.properties, name)?.default !== undefined);
    return { text: `now requires ${added.join(', ')}`, harm: areFilledIn ? 'harmless' : 'may-matter' };
  },
  ...Object.fromEntries(['minimum', 'minLength', 'minItems', 'minProperties'].map((keyword) => [keyword, lowerBound])),
  ...Object.fromEntries(['maximum', 'maxLength', 'maxItems', 'maxProperties'].map((keyword) => [keyword, upperBound])),
};

/** A schema is no stricter for gaining one of these. */
const PERMISSIONS = ['nullable', 'additionalProperties', PRESERVE_UNKNOWN];
const PROSE = ['title', 'example', 'externalDocs'];
const MERGE_DEFAULTS: Readonly<Record<string, string>> = { [LIST_TYPE]: 'atomic', 'x-kubernetes-map-type': 'granular' };

/** How the schema of a whole resource changes. */
export function schemaChanges(before: Schema, after: Schema): SchemaChange[] {
  const asResource = (schema: Schema): Schema => ({ ...schema, [EMBEDDED_RESOURCE]: true });
  // A version with no schema, which only v1beta1 allows, keeps every field.
  const changes = changesBelow(asResource(before), asResource(after), '');
  return Object.keys(after).length === 0 ? changes.map(asHarmless) : changes;
}

function changesBelow(before: Schema, after: Schema, path: string): SchemaChange[] {
  const keywords = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort(compareText);
  return keywords.flatMap((keyword) => {
    const [from, to] = [before, after].map((schema) => keywordValue(schema, keyword));
    if (deepEqual(from, to)) return [];
    if (keyword === 'properties') return propertyChanges(before, after, path);
    if (['items', 'additionalProperties'].includes(keyword) && isRecord(from) && isRecord(to)) {
      return changesBelow(from, to, `${path}[*]`);
    }
    const change = (getOwn(JUDGES, keyword) ?? judgeUnknown)({ keyword, from, to, before, after });
    return change ? [{ ...change, text: `${path || 'the object'} ${change.text}` }] : [];
  });
}

/** The server stores a flag that is false as one that is absent. */
function keywordValue(schema: Schema, keyword: string): Json {
  const value = getOwn(schema, keyword) ?? undefined;
  return value === false && !['default', 'additionalProperties'].includes(keyword) ? undefined : value;
}

function propertyChanges(before: Schema, after: Schema, path: string): SchemaChange[] {
  const [from, to] = [before, after].map(propertiesOf);
  return Object.keys(from)
    .sort(compareText)
    .flatMap((name): SchemaChange[] => {
      const [old, next, place] = [from[name], getOwn<Json>(to, name), withKey(path, name)];
      const isAlwaysKept = after[EMBEDDED_RESOURCE] === true && RESOURCE_FIELDS.has(name);
      if (next === undefined) {
        return [{ text: `${place} is removed`, harm: isAlwaysKept ? 'harmless' : harmOfRemoval(old, after) }];
      }
      const changes = isRecord(old) && isRecord(next) ? changesBelow(old, next, place) : [];
      return changes.map((change) => (isAlwaysKept && change.harm === 'drops' ? asHarmless(change) : change));
    });
}

/** A field that loses its own schema lives on where its parent takes any key. */
function harmOfRemoval(
  field: Json,
  { additionalProperties, [PRESERVE_UNKNOWN]: isOpen }: Schema,
): SchemaChange['harm'] {
  if (!additionalProperties) return isOpen ? 'harmless' : 'drops';
  const changes = changesBelow(
    isRecord(field) ? field : {},
    isRecord(additionalProperties) ? additionalProperties : {},
    '',
  );
  return (['drops', 'may-matter'] as const).find((harm) => changes.some((each) => each.harm === harm)) ?? 'harmless';
}

function asHarmless(change: SchemaChange): SchemaChange {
  return { ...change, harm: 'harmless' };
}

function isWiderType({ from, to, after }: KeywordChange): boolean {
  if (after[INT_OR_STRING]) return ['integer', 'string'].includes(from);
  return to === undefined || (from === 'integer' && to === 'number');
}

function judgeEnum(change: KeywordChange): SchemaChange | undefined {
  const { from, to } = change;
  if (!Array.isArray(from)) return { text: `is now limited to ${show(to)}`, harm: 'may-matter' };
  if (!Array.isArray(to)) return judgeUnknown(change);
  const kept = new Set(to.map((value) => orderlessKey(value)));
  const lost = from.filter((value) => !kept.has(orderlessKey(value)));
  return lost.length > 0 ? { text: `no longer allows ${lost.map(show).join(', ')}`, harm: 'may-matter' } : undefined;
}

function judgeCelRules({ from, to }: KeywordChange): SchemaChange | undefined {
  if (orderlessKey(from) === orderlessKey(to)) return undefined;
  const [old, next] = [from, to].map((validations) => recordsIn(validations).map(({ rule }) => rule));
  const only = (verb: string, rules: Json[], others: Json[]): string[] => {
    const [first, ...more] = rules.filter((rule) => !others.includes(rule));
    return first
      ? [`${verb} x-kubernetes-validations rule ${show(first)}${more.length > 0 ? ` and ${more.length} more` : ''}`]
      : [];
  };
  const gains = only('gains', next, old);
  const text = [...gains, ...only('loses', old, next)].join(', and ');
  return {
    text: text || 'changes the message or options of an x-kubernetes-validations rule',
    harm: gains.length > 0 ? 'may-matter' : 'harmless',
    isUnknown: true,
  };
}

function judgeUnknown(change: KeywordChange): SchemaChange | undefined {
  const { keyword, from, to } = change;
  if (orderlessKey(from) === orderlessKey(to)) return undefined;
  return { text: moved(keyword, from, to), harm: harmOfUnknown(change), isUnknown: true };
}

function harmOfUnknown({ keyword, from, to, before, after }: KeywordChange): SchemaChange['harm'] {
  if (PROSE.includes(keyword)) return 'harmless';
  const mergeDefault = getOwn(MERGE_DEFAULTS, keyword);
  if (mergeDefault) return (from ?? mergeDefault) === (to ?? mergeDefault) ? 'harmless' : 'may-matter';
  if (keyword === 'format' && from === 'int32' && to === 'int64') return 'harmless';
  if (keyword === INT_OR_STRING || keyword === 'anyOf') {
    if (after[INT_OR_STRING] && ['integer', 'string'].includes(before.type)) return 'harmless';
  }
  if (keyword === 'items') return holdsFields(from) && !after[PRESERVE_UNKNOWN] ? 'drops' : 'harmless';
  if (!PERMISSIONS.includes(keyword)) return to === undefined ? 'harmless' : 'may-matter';
  if (to) return isRecord(to) && (from || before[PRESERVE_UNKNOWN]) ? 'may-matter' : 'harmless';
  if (keyword === 'nullable' || !from) return 'may-matter';
  if (after[PRESERVE_UNKNOWN]) return 'harmless';
  const heldKeys = [undefined, 'object', 'array'].includes(before.type);
  return heldKeys && !after.additionalProperties ? 'drops' : 'may-matter';
}

function holdsFields(schema: Json): boolean {
  if (!isRecord(schema)) return false;
  return (
    Boolean(schema.properties ?? schema.additionalProperties ?? schema[PRESERVE_UNKNOWN]) || holdsFields(schema.items)
  );
}

function moved(keyword: string, from: Json, to: Json): string {
  if (from === undefined) return `gains ${keyword} ${show(to)}`;
  return to === undefined ? `loses ${keyword} ${show(from)}` : `changes ${keyword} from ${show(from)} to ${show(to)}`;
}
