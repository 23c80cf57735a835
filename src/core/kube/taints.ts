import { JsonObject } from '../util/json';
import { LABEL_KEY, LABEL_VALUE } from './names';

export const TAINT_EFFECTS: readonly string[] = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

/** A set of nodes: the labels that select them and the taints that they carry. */
export interface NodePool {
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Taint[];
}

/** Reads `key=value:Effect` or `key:Effect`, as `kubectl taint` does. Undefined when the text is neither. */
export function parseTaint(text: string): Taint | undefined {
  const match = /^([^=:]+)(?:=([^=:]*))?:(\w+)$/.exec(text);
  if (!match) return undefined;
  const [, key, value = '', effect] = match;
  if (!LABEL_KEY.accepts(key) || !LABEL_VALUE.accepts(value) || !TAINT_EFFECTS.includes(effect)) return undefined;
  return value === '' ? { key, effect } : { key, value, effect };
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value === undefined ? '' : `=${value}`}:${effect}`;
}

export function tolerationFor({ key, value, effect }: Taint): JsonObject {
  return value === undefined ? { key, operator: 'Exists', effect } : { key, operator: 'Equal', value, effect };
}

export function tolerates(toleration: JsonObject, taint: Taint): boolean {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  return toleration.operator === 'Exists' || (toleration.value ?? '') === (taint.value ?? '');
}
