import { getOwn, isRecord, Json, JsonObject, JsonPath, recordsIn } from '../../util/json';
import { scalarOnly, SchemaFault } from './fault';
import { fieldSchema, itemIdentity, itemSchema, listKeysOf, Schema, VALIDATIONS } from './structure';

/** Runs the CEL rules of a value that fits its schema. `old` is the value that it replaces, if there is one. */
export function runCelRules(schema: Schema, value: Json, old: Json, path: JsonPath, faults: SchemaFault[]): void {
  if (value === null) return;
  for (const validation of recordsIn(schema[VALIDATIONS])) {
    const fault = runRule(validation, schema, value, old ?? undefined, path);
    if (fault) faults.push(fault);
  }
  if (Array.isArray(value)) {
    const items = itemSchema(schema);
    if (!items) return;
    // Only the items of a list of type `map` have an earlier self.
    const earlier = listKeysOf(schema).length > 0 ? recordsIn(old) : [];
    const oldItems = new Map(earlier.map((item) => [itemIdentity(schema, item), item]));
    value.forEach((item, index) => {
      const oldItem = oldItems.size > 0 ? oldItems.get(itemIdentity(schema, item)) : undefined;
      runCelRules(items, item, oldItem, [...path, index], faults);
    });
  } else if (isRecord(value)) {
    for (const key of Object.keys(value)) {
      const field = fieldSchema(schema, key);
      if (field) runCelRules(field, value[key], isRecord(old) ? getOwn(old, key) : undefined, [...path, key], faults);
    }
  }
}

function runRule(
  validation: JsonObject,
  schema: Schema,
  value: Json,
  old: Json,
  path: JsonPath,
): SchemaFault | undefined {
  const { rule, message, optionalOldSelf } = validation;
  if (typeof rule !== 'string') return undefined;
  const { evaluate, readsOldSelf } = require('../cel') as typeof import('../cel');
  if (old === undefined && !optionalOldSelf && readsOldSelf(rule)) return undefined;
  const verdict = evaluate({ source: rule, schema, optionalOldSelf }, value, old);
  if (verdict.holds) return undefined;

  const text = `\`${rule.replace(/\s+/g, ' ').trim()}\``;
  if (verdict.skipped !== undefined) {
    const reason = `The CRD's rule ${text} was skipped: ${verdict.skipped}.`;
    return { kind: 'skipped', path, message: reason, fix: 'A server-side dry run checks it.' };
  }
  const reason = verdict.failure ?? message;
  return {
    kind: 'rule',
    path,
    value: schema.format === 'password' ? undefined : scalarOnly(value),
    message: `A rule of the CRD refuses it${reason ? `: ${String(reason).trim().replace(/\.$/, '')}` : ''}.`,
    fix: `Make it satisfy ${text}.`,
    needsTarget: !verdict.isBasic,
  };
}
