import { deepCopy, isRecord } from '../../manifest/json';
import { JsonObject } from '../../manifest/object';
import { OperatorModel } from '../model';

/** A model while it is being changed. Its CSV is its own; its objects are still shared, so replace and never edit them. */
export type Draft = { -readonly [Field in keyof OperatorModel]: OperatorModel[Field] };

export function draftOf(model: OperatorModel): Draft {
  const csv = deepCopy(model.csv);
  mapAt(csv, 'spec');
  return { ...model, csv };
}

/** The map under a key, made if it is not there. */
export function mapAt(parent: JsonObject, key: string): JsonObject {
  if (!isRecord(parent[key])) parent[key] = {};
  return parent[key];
}

/** Copies the given fields that are set. */
export function copyFields<T extends object>(to: JsonObject, from: T, fields: readonly (keyof T & string)[]): void {
  for (const field of fields) if (from[field] !== undefined) to[field] = deepCopy(from[field]);
}
