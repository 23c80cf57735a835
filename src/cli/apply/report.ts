import { describeObject, KubeObject } from '../../core/kube/object';
import { JsonObject } from '../../core/util/json';
import { Plan } from './plan';
import { Issue } from './session';

type Action = 'created' | 'applied' | 'recreated' | 'pruned' | 'spared';

export interface Outcome {
  readonly action: Action;
  readonly object: KubeObject;
  readonly note?: string;
}

/** What became of each object. */
export function outcomesOf(plan: Plan, unchecked: readonly Issue[]): Outcome[] {
  const notes = new Map(unchecked.map(({ object, reason }) => [object, `not checked, as ${reason}`]));
  const actionFor = (object: KubeObject): Action => {
    if (plan.replaced.has(object)) return 'recreated';
    return plan.live.get(object) || plan.live.isUnreadable(object) ? 'applied' : 'created';
  };
  return [
    ...plan.input.objects.map((object): Outcome => ({ action: actionFor(object), object, note: notes.get(object) })),
    ...plan.doomed.map((object): Outcome => ({ action: 'pruned', object })),
    ...plan.spared.map(({ object, reason }): Outcome => ({ action: 'spared', object, note: reason })),
  ];
}

export function reportAsText(outcomes: readonly Outcome[], isDryRun: boolean): string {
  const totals = new Map<Action, number>();
  for (const { action } of outcomes) totals.set(action, (totals.get(action) ?? 0) + 1);
  const summary = [...totals].map(([action, total]) => `${total} ${action}`).join(', ');
  return [
    ...outcomes.map(
      ({ action, object, note }) => `${action.padEnd(9)} ${describeObject(object)}${note ? `: ${note}` : ''}`,
    ),
    isDryRun ? `Dry run, nothing was changed: ${summary}.` : `Done: ${summary}.`,
  ].join('\n');
}

export function reportAsJson(outcomes: readonly Outcome[], isDryRun: boolean): JsonObject {
  const objects = outcomes.map(({ action, object: { apiVersion, kind, metadata }, note }) => {
    return { action, apiVersion, kind, namespace: metadata.namespace, name: metadata.name, note };
  });
  return { dryRun: isDryRun, objects };
}
