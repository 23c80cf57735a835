import { KubeObject } from '../../core/kube/object';
import { isBuiltIn } from '../../core/kube/scope';
import { readLive } from './live';
import { takeFieldsOver, takeoverOf } from './ownership';
import type { Plan } from './plan';
import { lacksParameter, Policies } from './policies';
import { remove } from './remove';
import { APPLY, isTransient, isUnknownKind, send } from './send';
import { firstOf, Issue, Session } from './session';
import { Waits } from './waits';

export interface BatchOptions {
  /** Those of the objects that must wait. */
  heldBack?(pending: readonly KubeObject[]): Promise<Issue[]>;
  /** What to send in the place of an object. */
  sentAs?(object: KubeObject): KubeObject;
}

/** Gets one batch of objects onto the cluster. */
export class Applier {
  private readonly toReplace: Set<KubeObject>;
  private readonly toTakeOver: Set<KubeObject>;
  private readonly policies: Policies;

  constructor(
    private readonly session: Session,
    private readonly plan: Plan,
    private readonly waits: Waits,
  ) {
    const { input, live, replaced, inventory } = plan;
    this.toReplace = new Set(replaced);
    this.toTakeOver = new Set(input.objects.filter((object) => takeoverOf(inventory, object, live.get(object))));
    this.policies = new Policies(session, plan);
  }

  /** Applies each object as soon as nothing holds it back, and again for as long as its webhook does not answer. */
  public apply(batch: readonly KubeObject[], options: BatchOptions = {}): Promise<void> {
    return this.session.waitFor(this.attemptAt(batch, options));
  }

  /** As `apply`, but returns what is left after that time. */
  public async tryFor(seconds: number, batch: readonly KubeObject[], options: BatchOptions): Promise<KubeObject[]> {
    return (await this.session.poll(seconds, this.attemptAt(batch, options))).map(({ object }) => object);
  }

  public async untilServed(crds: readonly KubeObject[]): Promise<void> {
    if (crds.length === 0) return;
    await this.waits.untilReady(crds);
    await this.session.served.refresh();
  }

  private attemptAt(batch: readonly KubeObject[], { heldBack, sentAs }: BatchOptions): () => Promise<Issue[]> {
    let pending = batch;
    return async () => {
      const held = (await heldBack?.(pending)) ?? [];
      const ready = without(pending, held);
      await this.clearAway(ready.filter((object) => this.toReplace.has(object)));
      const contested = await this.takeOver(ready.filter((object) => this.toTakeOver.has(object)));
      const retries = await this.sendOnce(without(ready, contested), sentAs);
      const issues = [...retries, ...contested, ...held];
      pending = issues.map(({ object }) => object);
      return issues;
    };
  }

  /** Returns the objects to send again. */
  private async sendOnce(objects: readonly KubeObject[], sentAs: BatchOptions['sentAs']): Promise<Issue[]> {
    const { session } = this;
    for (const object of objects) {
      // The scope of a kind whose CRD came late was a guess.
      if (session.served.of(object)?.namespaced === false) delete object.metadata.namespace;
    }
    // Discovery lags behind a CRD that has only just changed.
    const mayLag = !objects.every(isBuiltIn);
    const mayPassLater = (error: string): boolean => isTransient(error) || (mayLag && isUnknownKind(error));
    const issues = await send(session, APPLY, objects, { sentAs, isWorthTracing: (error) => !mayPassLater(error) });
    const refused: Issue[] = [];
    for (const issue of issues.filter(({ reason }) => !mayPassLater(reason))) {
      if (!lacksParameter(issue.reason) || !(await this.policies.mend(issue.reason))) refused.push(issue);
    }
    if (refused.length > 0) throw session.failure('the server refused to apply:', refused);
    return issues;
  }

  private async clearAway(objects: readonly KubeObject[]): Promise<void> {
    if (objects.length === 0) return;
    const { session } = this;
    session.progress(`deleting ${firstOf(objects)} to make again`);
    const live = await readLive(session, objects);
    const existing = objects.flatMap((object) => live.get(object) ?? []);
    await remove(session, existing);
    await this.plan.inventory?.enterAfresh(objects);
    for (const object of objects) this.toReplace.delete(object);
  }

  private async takeOver(objects: readonly KubeObject[]): Promise<Issue[]> {
    if (objects.length === 0) return [];
    const contested = await takeFieldsOver(this.session, this.plan.inventory, objects);
    for (const object of without(objects, contested)) this.toTakeOver.delete(object);
    return contested;
  }
}

function without(objects: readonly KubeObject[], issues: readonly Issue[]): KubeObject[] {
  const excluded = new Set(issues.map(({ object }) => object));
  return objects.filter((object) => !excluded.has(object));
}
