import { Json, JsonPath } from '../../util/json';

/**
 * - `version`: the CRD does not serve the object's version.
 * - `type`: a value is of the wrong type.
 * - `invalid`: the schema refuses a value for another reason.
 * - `pruned`: the schema lacks a field, which the server drops, or refuses under strict validation.
 * - `rule`: a CEL rule does not hold.
 * - `apply`: a create takes it, and a server-side apply does not.
 * - `skipped`: a CEL rule could not be evaluated here. This is the only kind that the server may accept.
 */
export type SchemaFaultKind = 'version' | 'type' | 'invalid' | 'pruned' | 'rule' | 'apply' | 'skipped';

export interface SchemaFault {
  readonly kind: SchemaFaultKind;
  readonly path: JsonPath;
  readonly value?: Json;
  readonly message: string;
  readonly fix: string;
  /** It is a repeated item of a list. */
  readonly isRepeat?: boolean;
  /** It is of a sort that is only a warning without a target, so that apps that synthesise with it still do. */
  readonly needsTarget?: boolean;
}

/** Maps and lists are not shown: they are long, and may hold an embedded Secret. */
export function scalarOnly(value: Json): Json {
  return typeof value === 'object' && value !== null ? undefined : value;
}

export function invalid(path: JsonPath, value: Json, message: string, fix: string): SchemaFault {
  return { kind: 'invalid', path, value: scalarOnly(value), message, fix };
}
