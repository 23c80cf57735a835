import { Plan, PlanEntry } from './plan';

/** The ways in which something is refused, lost or stopped. The ids are a promise, since waivers name them. */
export const BREAK_IDS = [
  'immutable-field',
  'crd-removed',
  'crd-version-removed',
  'crd-field-removed',
  'crd-olm-v1',
  'operator-stopped',
  'resource-refused',
  'resource-pruned',
  'resource-abandoned',
  'upgrade-edge',
  'channel-removed',
  'server-refused',
  'data-deleted',
] as const;

export type BreakId = (typeof BREAK_IDS)[number];

/** A waived break stays in the plan, as a note. */
export function withWaivers<T extends Plan>(plan: T, ids: readonly string[]): T {
  const isWaived = ({ id }: PlanEntry): boolean => ids.includes(id!);
  return {
    ...plan,
    breaking: plan.breaking.filter((entry) => !isWaived(entry)),
    notes: [...plan.breaking.filter(isWaived).map((entry) => ({ ...entry, waived: true })), ...plan.notes],
  };
}
