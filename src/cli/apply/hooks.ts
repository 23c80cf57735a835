import { hookDeletePoliciesOf, hookEventsOf, hookWeightOf } from '../../core/kube/helm-hooks';
import { groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND } from '../../core/kube/olm';
import { DATA_KINDS, inSteps } from '../../core/kube/phases';
import { podTemplatesOf } from '../../core/kube/pods';
import { isCrd } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { compareText } from '../../core/util/json';
import { ExitCode } from '../command';
import { Applier } from './applier';
import { dataHeldBy } from './immutable';
import { Input } from './input';
import { Inventory } from './inventory';
import { LiveObjects, readLive } from './live';
import { remove, startRemoving } from './remove';
import { count, Issue, Session } from './session';
import { whyUnfinished } from './status';

const SHORTEST_LIFE_SECONDS = 30;

/** The Helm hooks of one run. */
export interface HookPlan {
  readonly event: 'install' | 'upgrade';
  readonly pre: readonly KubeObject[];
  readonly post: readonly KubeObject[];
  readonly skipped: readonly Issue[];
}

/** @param hasOtherRelease whether another release of one of the input's CSVs is on the cluster */
export function planHooks(input: Input, live: LiveObjects, hasOtherRelease: boolean): HookPlan {
  const isWorkload = (object: KubeObject): boolean =>
    podTemplatesOf(object).length > 0 || groupKindOf(object) === CSV_KIND;
  const isUpgrade = hasOtherRelease || input.objects.some((object) => live.get(object) && isWorkload(object));
  const event = isUpgrade ? 'upgrade' : 'install';
  // The workloads are there when a post-install hook fails, and the run that follows must not pass over it.
  const hasFailed = (hook: KubeObject): boolean => {
    const current = live.get(hook);
    return current !== undefined && whyUnfinished(current)?.isFinal === true;
  };
  const at = (name: string): KubeObject[] => input.hooks.filter((hook) => hookEventsOf(hook).includes(name));
  const pre = at(`pre-${event}`);
  const post = [
    ...new Set([...at(`post-${event}`), ...(at('post-install').some(hasFailed) ? at('post-install') : [])]),
  ];
  const skip = (object: KubeObject, why: string): Issue => ({
    object,
    reason: `it is a Helm hook for ${hookEventsOf(object).join(', ')}, ${why}.`,
  });
  const idle = input.hooks.filter((hook) => !pre.includes(hook) && !post.includes(hook));
  const skipped = [
    ...idle.map((hook) => skip(hook, `and this run is an ${event}`)),
    ...input.passedOver.map((hook) => skip(hook, 'which is never installed')),
  ];
  return { event, pre, post, skipped };
}

/** Whether the hook runs to an end. */
export function isTask(hook: KubeObject): boolean {
  return ['Job.batch', 'Pod'].includes(groupKindOf(hook));
}

/** Runs hooks as Helm does: by weight, each Job or Pod to its end, and with their delete policies. */
export class HookRunner {
  private readonly ordinary: Set<string>;

  constructor(
    private readonly session: Session,
    private readonly applier: Applier,
    input: Input,
    private readonly inventory: Inventory | undefined,
  ) {
    this.ordinary = new Set(input.hooks.length > 0 ? input.objects.map(identityOf) : []);
  }

  public async run(event: string, hooks: readonly KubeObject[]): Promise<void> {
    if (hooks.length === 0) return;
    this.session.phase = `${event} hooks`;
    this.session.progress(`running ${count(hooks, 'hook')}`);
    const done: KubeObject[] = [];
    for (const batch of inOrder(hooks)) {
      await this.start(batch);
      const failures = isTask(batch[0]) ? await this.untilFinished(batch[0]) : [];
      if (failures.length > 0) {
        await this.cleanUp(batch, 'hook-failed');
        await this.cleanUp(done, 'hook-succeeded');
        throw this.session.failure('a hook failed:', failures, ExitCode.FAILED);
      }
      done.push(...batch);
    }
    // Not sooner: a later Job may use the account or the role of an earlier hook.
    await this.cleanUp(done, 'hook-succeeded');
  }

  private async start(batch: readonly KubeObject[]): Promise<void> {
    const { session, applier } = this;
    // Helm fails on a Job that an earlier run left, if no policy removes it. We run it again.
    const old = await this.deletable(
      batch.filter((hook) => isTask(hook) || hookDeletePoliciesOf(hook).includes('before-hook-creation')),
    );
    await remove(session, old);
    await this.inventory?.enterAfresh(old);
    await this.inventory?.enterMissing(batch);
    await applier.apply(batch, { sentAs: outlastingOurLook });
    await applier.untilServed(batch.filter(isCrd));
  }

  /** Returns the failure, if it has failed. */
  private async untilFinished(hook: KubeObject): Promise<Issue[]> {
    let failures: Issue[] = [];
    await this.session.waitFor(async () => {
      const current = (await readLive(this.session, [hook])).get(hook);
      const unfinished = current ? whyUnfinished(current) : { reason: 'something has deleted it', isFinal: true };
      const issues = unfinished ? [{ object: hook, reason: unfinished.reason }] : [];
      if (unfinished?.isFinal) failures = issues;
      return unfinished?.isFinal ? [] : issues;
    });
    return failures;
  }

  private async cleanUp(hooks: readonly KubeObject[], policy: string): Promise<void> {
    const spent = await this.deletable(hooks.filter((hook) => hookDeletePoliciesOf(hook).includes(policy)));
    await startRemoving(this.session, spent.reverse());
  }

  /** The hooks as the cluster holds them, but for those that hold data or are also ordinary objects. */
  private async deletable(hooks: readonly KubeObject[]): Promise<KubeObject[]> {
    const candidates = hooks.filter(
      (hook) => !DATA_KINDS.includes(groupKindOf(hook)) && !this.ordinary.has(identityOf(hook)),
    );
    const live = await readLive(this.session, candidates);
    return candidates.flatMap((hook) => {
      const current = live.get(hook);
      return current && !dataHeldBy(current, hook) ? [current] : [];
    });
  }
}

/** With a shorter time to live, a Job may be gone before we see whether it failed. */
function outlastingOurLook(hook: KubeObject): KubeObject {
  if (!isTask(hook) || !(hook.spec?.ttlSecondsAfterFinished < SHORTEST_LIFE_SECONDS)) return hook;
  return { ...hook, spec: { ...hook.spec, ttlSecondsAfterFinished: SHORTEST_LIFE_SECONDS } };
}

/** Within a weight, what a Job needs comes first, and then the Jobs one by one, by name. */
function inOrder(hooks: readonly KubeObject[]): KubeObject[][] {
  const weights = [...groupBy(hooks, hookWeightOf)].sort(([left], [right]) => left - right);
  return weights.flatMap(([, same]) => {
    const tasks = same.filter(isTask).sort((left, right) => compareText(left.metadata.name!, right.metadata.name!));
    return [...inSteps(same.filter((hook) => !isTask(hook))), ...tasks.map((task) => [task])];
  });
}
