// The CEL rules and the defaults of a schema. Both are checked only once the schema is known to be structural.
import { formatPointer, isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { admit } from '../schema/admit';
import { runCelRules } from '../schema/cel-rules';
import { SchemaFault } from '../schema/fault';
import { fieldSchema, Schema, VALIDATIONS } from '../schema/structure';
import { validateValue } from '../schema/validate';
import { CrdFaults } from './faults';

/** A place in a schema. */
export interface Site {
  readonly schema: Schema;
  readonly path: JsonPath;
  /** How many values one resource may have here. Infinite below a list or map with no bound. */
  readonly count: number;
  /** It lies below a list without keys, where no value has an earlier self. */
  readonly isUnkeyed: boolean;
}

const REASONS = ['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'];
const BUDGET = { rule: 10_000_000, schema: 100_000_000 };
const OPTIONAL_OLD_SELF_SINCE = 30;
const NEWEST_KNOWN_LIBRARIES = 35;
const BOUND_THE_VALUES =
  'Set maxItems, maxProperties and maxLength on what it reads, and on the lists and maps above it.';
const FIELD_PATH_STEP = /\.([^.[\]]+)|\['((?:[^'\\]|\\.)*)'\]/gy;

/** The schema at a path such as `.spec.labels['a.b']`, which cannot lead into a list. */
export function schemaAtFieldPath(root: Schema, fieldPath: string): Schema | undefined {
  let schema: Schema | undefined = root;
  let length = 0;
  for (const [step, plain, quoted] of fieldPath.matchAll(FIELD_PATH_STEP)) {
    schema &&=
      fieldSchema(schema, plain ?? quoted.replace(/\\(.)/g, '$1')) ??
      (schema.additionalProperties === true ? {} : undefined);
    length += step.length;
  }
  return length === fieldPath.length ? schema : undefined;
}

export function checkRules(sites: readonly Site[], rootPath: JsonPath, faults: CrdFaults): void {
  const before = faults.all.length;
  let total = 0;
  for (const site of sites) {
    site.schema[VALIDATIONS].forEach((validation: Json, index: number) => {
      total += checkRule(isRecord(validation) ? validation : {}, site, [...site.path, VALIDATIONS, index], faults);
    });
  }
  if (total > BUDGET.schema && faults.all.length === before) {
    faults.add(rootPath, undefined, `Its rules together ${overBudget(total, BUDGET.schema)}`, BOUND_THE_VALUES);
  }
}

/** Returns what the rule adds to the cost of its schema. */
function checkRule(validation: JsonObject, site: Site, path: JsonPath, faults: CrdFaults): number {
  const { rule, message, messageExpression, reason, fieldPath } = validation;
  if (typeof rule !== 'string' || rule.trim() === '') {
    faults.missing([...path, 'rule'], 'Write an expression, or remove the entry.');
    return 0;
  }
  const text = typeof message === 'string' ? message.trim() : '';
  if (/[\n\r]/.test(text) || (text === '' && (message || /[\n\r]/.test(rule.trim())))) {
    const fault = message ? 'It is not one line of text.' : 'A rule of several lines needs a message.';
    faults.add([...path, 'message'], message, fault, 'Write one line.');
  }
  if (reason != null) faults.oneOf([...path, 'reason'], reason, REASONS);
  if (fieldPath && !schemaAtFieldPath(site.schema, String(fieldPath))) {
    faults.add(
      [...path, 'fieldPath'],
      fieldPath,
      'The schema has no such field here.',
      'Name one below the rule, as in .size.',
    );
  }

  const cel = require('../cel') as typeof import('../cel');
  const optionalOldSelf = faults.hasSince(OPTIONAL_OLD_SELF_SINCE) ? validation.optionalOldSelf : undefined;
  const costOf = (field: string, result: 'bool' | 'string', count: number): number | undefined => {
    const source = String(validation[field]);
    const cost = cel.compileInSchema({ source, schema: site.schema, optionalOldSelf }, result, faults.minor);
    if (typeof cost === 'number') {
      const total = cost * count || 0;
      if (total > BUDGET.rule) {
        faults.add([...path, field], source, `It ${overBudget(total, BUDGET.rule)}`, costFix(total));
      }
      return total;
    }
    if (!cost.isUnknownFunction || (faults.minor ?? 0) <= NEWEST_KNOWN_LIBRARIES) {
      faults.add([...path, field], source, `It does not compile: ${cost.reason}.`, 'Mend the expression.');
    }
    return undefined;
  };
  const cost = costOf('rule', 'bool', Number.isFinite(site.count) ? site.count : cel.mostValuesOf(site.schema));
  if (cost === undefined) return 0;
  if (!cel.readsOldSelf(rule)) {
    if (optionalOldSelf != null) {
      faults.add([...path, 'optionalOldSelf'], optionalOldSelf, 'The rule does not read oldSelf.', 'Remove it.');
    }
  } else if (site.isUnkeyed) {
    const fix = 'Give the list x-kubernetes-list-type: map, or move the rule up to the list.';
    faults.add(
      [...path, 'rule'],
      rule,
      'It reads oldSelf inside a list without keys, whose items have no earlier self.',
      fix,
    );
  }
  return cost + (messageExpression ? (costOf('messageExpression', 'string', 1) ?? 0) : 0);
}

function overBudget(cost: number, budget: number): string {
  const factor = cost > 100 * budget ? 'over 100' : (Math.ceil((cost / budget) * 10) / 10).toFixed(1);
  return `could cost ${factor} times what the server allows.`;
}

function costFix(cost: number): string {
  return Number.isFinite(cost) ? BOUND_THE_VALUES : 'Use format() in place of string(), whose length has no bound.';
}

/** The server holds a default to its schema as it is written, without the defaults of its own fields. */
export function checkDefault({ schema, path }: Site, faults: CrdFaults): void {
  const value = schema.default;
  const found: SchemaFault[] = [];
  if (typeof value === 'object') admit({ properties: { value: schema } }, { value }, found);
  validateValue(schema, value, ['value'], found);
  for (const old of [value, undefined]) if (found.length === 0) runCelRules(schema, value, old, ['value'], found);
  for (const fault of found) {
    if (fault.kind === 'skipped' || fault.isRepeat) continue;
    const inner = fault.path.slice(1);
    const subject = inner.length > 0 ? `${formatPointer(inner)} in the default` : 'The default';
    const message = fault.kind === 'pruned' ? 'The schema has no such field.' : fault.message;
    faults.add(
      [...path, 'default', ...inner],
      fault.value,
      `${subject} does not fit its own schema. ${message}`,
      fault.fix,
    );
  }
}
