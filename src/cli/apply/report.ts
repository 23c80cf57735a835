import { describeObject, identityOf, KubeObject } from '../../core/kube/object';
import { JsonObject } from '../../core/util/json';
import { Plan } from './plan';
import { Pruned } from './prune';
import { Issue } from './session';

type Action = 'created' | 'applied' | 'recreated' | 'skipped' | 'pruned' | 'deleting' | 'spared';

export interface Outcome {
  readonly action: Action;
  readonly object: KubeObject;
  readonly note?: string;
}

/** What became of each object. */
export function outcomesOf(plan: Plan, unchecked: readonly Issue[], pruned?: Pruned): Outcome[] {
  const { input, live, hooks, csvs, doomed } = plan;
  const notes = new Map<KubeObject, string>([
    ...csvs.handovers.map(({ from, to }) => [to, `it replaces ${from.metadata.name}`] as const),
    ...hooks.pre.map((hook) => [hook, `a pre-${hooks.event} hook`] as const),
    ...hooks.post.map((hook) => [hook, `a post-${hooks.event} hook`] as const),
    ...unchecked.map(({ object, reason }) => [object, `not checked, as ${reason}`] as const),
  ]);
  const written = (object: KubeObject): Outcome => {
    const existed = live.get(object) || live.isUnreadable(object);
    const action = plan.replaced.has(object) ? 'recreated' : existed ? 'applied' : 'created';
    return { action, object, note: notes.get(object) };
  };
  const explained = (action: Action, issues: readonly Issue[] = []): Outcome[] =>
    issues.map(({ object, reason }) => ({ action, object, note: reason }));
  const kept = [...explained('deleting', pruned?.lingering), ...explained('spared', pruned?.spared)];
  const obstacles = csvs.teardowns.flatMap((teardown) => teardown.obstacles);
  const listed = new Set(obstacles.length > 0 ? [...input.objects, ...doomed].map(identityOf) : []);
  const inTheWay = obstacles.filter((object) => !listed.has(identityOf(object)));
  return [
    ...[...input.objects, ...new Set([...hooks.pre, ...hooks.post])].map(written),
    ...explained('skipped', hooks.skipped),
    ...explained(
      'pruned',
      inTheWay.map((object) => ({ object, reason: 'it was of the old install' })),
    ),
    ...doomed
      .filter((it) => !kept.some(({ object }) => object === it))
      .map((object): Outcome => ({ action: 'pruned', object })),
    ...kept,
    ...explained('spared', plan.spared),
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
