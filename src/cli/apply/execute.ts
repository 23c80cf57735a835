import { groupKindOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, OLM_INSTALL_KINDS } from '../../core/kube/olm';
import { inSteps, Phase, phaseOf, ROLLOUT_KINDS, WEBHOOK_KINDS } from '../../core/kube/phases';
import { CRD_KIND, isBuiltIn } from '../../core/kube/scope';
import { Plan } from './plan';
import { prune } from './prune';
import { startRemoving, waitUntilGone } from './remove';
import { APPLY, isTransient, isUnknownKind, sendOrFail } from './send';
import { count, Issue, Session } from './session';
import { Waits } from './waits';

/** Carries out a plan. Each step may be repeated, so a second run finishes what a killed one began. */
export class Execution {
  private readonly waits: Waits;

  constructor(
    private readonly session: Session,
    private readonly plan: Plan,
  ) {
    this.waits = new Waits(session, plan.input);
  }

  public async run(): Promise<void> {
    const { session, waits } = this;
    const { input } = this.plan;
    await this.openInventory();

    await this.applyPhase(Phase.DEFINITIONS);
    const crds = input.ofKind(CRD_KIND);
    await waits.untilReady(crds);
    if (crds.length > 0) await session.served.refresh();
    await this.applyPhase(Phase.PREREQUISITES);
    await this.applyPhase(Phase.WORKLOADS);
    await this.applyResourcesAndPrune();
    await this.closeInventory();

    session.phase = 'readiness';
    if (session.options.wait) await waits.untilReady(input.ofKind(...ROLLOUT_KINDS, ...OLM_INSTALL_KINDS));
    else await waits.approveBriefly();
  }

  private objectsOf(phase: Phase): KubeObject[] {
    return this.plan.input.objects.filter((object) => this.phaseFor(object) === phase);
  }

  /** A Certificate and its like come early, unless this very run installs what serves them. */
  private phaseFor(object: KubeObject): Phase {
    const phase = phaseOf(object);
    if (phase !== Phase.PREREQUISITES || isBuiltIn(object)) return phase;
    const isServedByInput = this.plan.awaitingCrd.has(object) || this.waits.webhooks.backendsFor(object).length > 0;
    return isServedByInput ? Phase.CUSTOM_RESOURCES : phase;
  }

  private async applyPhase(phase: Phase): Promise<void> {
    this.session.phase = phase;
    const objects = this.objectsOf(phase);
    if (objects.length > 0) this.session.progress(`applying ${count(objects)}`);
    for (const batch of inSteps(objects)) await this.applyBatch(batch);
  }

  /** Pruning comes last, unless a webhook that is to go would judge this run's resources, as after a rename. */
  private async applyResourcesAndPrune(): Promise<void> {
    const { session, waits } = this;
    const resources = this.objectsOf(Phase.CUSTOM_RESOURCES);
    const oldWebhooks = this.plan.doomed.filter((object) => WEBHOOK_KINDS.includes(groupKindOf(object)));
    const intercepted = resources.filter((object) => oldWebhooks.some((it) => waits.webhooks.intercepts(it, object)));
    if (intercepted.length === 0) {
      await this.applyResources(resources);
      return this.prune();
    }
    // The new operator is up before the old one goes, and it may need its Certificate for that.
    const isEarly = (object: KubeObject): boolean =>
      phaseOf(object) === Phase.PREREQUISITES && !intercepted.includes(object);
    await this.applyResources(resources.filter(isEarly));
    await session.waitFor(() => waits.heldBack(intercepted));
    await this.prune();
    return this.applyResources(resources.filter((object) => !isEarly(object)));
  }

  private async applyResources(resources: readonly KubeObject[]): Promise<void> {
    this.session.phase = Phase.CUSTOM_RESOURCES;
    if (resources.length === 0) return;
    this.session.progress(`applying ${count(resources)}`);
    await this.applyBatch(resources, (pending) => this.waits.heldBack(pending));
  }

  /** Applies each object as soon as nothing holds it back, and again for as long as its webhook does not answer. */
  private async applyBatch(
    batch: readonly KubeObject[],
    heldBack?: (pending: readonly KubeObject[]) => Promise<Issue[]>,
  ): Promise<void> {
    const { session } = this;
    const toReplace = new Set(batch.filter((object) => this.plan.replaced.has(object)));
    let pending = batch;
    await session.waitFor(async () => {
      const held = (await heldBack?.(pending)) ?? [];
      const waiting = new Set(held.map(({ object }) => object));
      const due = pending.filter((object) => !waiting.has(object));
      await this.clearAway(due.filter((object) => toReplace.has(object)));
      for (const object of due) {
        toReplace.delete(object);
        // The scope of a kind whose CRD came late was a guess.
        if (session.served.of(object)?.namespaced === false) delete object.metadata.namespace;
      }
      // Discovery lags behind a CRD that has only just changed.
      const mayLag = !due.every(isBuiltIn);
      const retries = await sendOrFail(
        session,
        APPLY,
        due,
        (error) => isTransient(error) || (mayLag && isUnknownKind(error)),
      );
      const issues = [...retries, ...held];
      pending = issues.map(({ object }) => object);
      return issues;
    });
  }

  private async clearAway(objects: readonly KubeObject[]): Promise<void> {
    if (objects.length === 0) return;
    this.session.progress(`deleting ${count(objects)} to make again`);
    await startRemoving(this.session, objects);
    await waitUntilGone(this.session, objects);
    await this.plan.inventory?.enterAfresh(objects);
  }

  private async prune(): Promise<void> {
    const { session } = this;
    const { inventory, doomed, input } = this.plan;
    if (!inventory) return;
    session.phase = 'prune';
    // OLM hands a Deployment from the old CSV to the new one. Deleting the old one sooner would stop the operator.
    if (session.options.wait && doomed.some((object) => groupKindOf(object) === CSV_KIND)) {
      await this.waits.untilReady(input.ofKind(CSV_KIND).filter(({ spec }) => spec?.replaces));
    }
    await prune(session, inventory, doomed);
  }

  private async openInventory(): Promise<void> {
    const { inventory, input, live } = this.plan;
    if (!inventory) return;
    this.session.phase = 'inventory';
    const home = input
      .ofKind('Namespace')
      .find(({ metadata }) => metadata.name === inventory.options.inventoryNamespace);
    if (home && !live.get(home)) await this.applyBatch([home]);
    await inventory.save();
  }

  private async closeInventory(): Promise<void> {
    const { inventory, input } = this.plan;
    this.session.phase = 'inventory';
    await inventory?.confirm(input.objects);
    await inventory?.save();
  }
}
