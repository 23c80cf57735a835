import { groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, OLM_INSTALL_KINDS } from '../../core/kube/olm';
import { inSteps, Phase, phaseOf, ROLLOUT_KINDS, WEBHOOK_KINDS } from '../../core/kube/phases';
import { CRD_KIND, isBuiltIn, isCrd } from '../../core/kube/scope';
import { Applier, BatchOptions } from './applier';
import { Teardown } from './csv-plan';
import { HookRunner } from './hooks';
import { interimGrants } from './interim-grants';
import { readLive } from './live';
import { Plan } from './plan';
import { parametersFor } from './policies';
import { prune, Pruned } from './prune';
import { remove } from './remove';
import { count, Session } from './session';
import { Waits } from './waits';

/** A hook may bring what a workload or a webhook lacks, such as a certificate. So it waits only this long for them. */
const MOST_SECONDS_BEFORE_POST_HOOKS = 60;

/** Carries out a plan. Each step may be repeated, so a second run finishes what a killed one began. */
export class Execution {
  private readonly waits: Waits;
  private readonly applier: Applier;
  private readonly hooks: HookRunner;
  private readonly interim: Map<KubeObject, KubeObject>;
  private readonly parameters: Set<KubeObject>;
  private readonly teardowns: Set<Teardown>;
  private postHooks: readonly KubeObject[];
  private pruned: Pruned = { lingering: [], spared: [] };

  constructor(
    private readonly session: Session,
    private readonly plan: Plan,
  ) {
    this.waits = new Waits(session, plan);
    this.applier = new Applier(session, plan, this.waits);
    this.hooks = new HookRunner(session, this.applier, plan.input, plan.inventory);
    this.postHooks = plan.hooks.post;
    this.interim = interimGrants(plan);
    this.parameters = new Set(parametersFor(plan.input));
    this.teardowns = new Set(plan.csvs.teardowns);
  }

  /** Returns what pruning did otherwise than planned. */
  public async run(): Promise<Pruned> {
    try {
      await this.openInventory();
      await this.deliver();
      return this.pruned;
    } finally {
      await this.plan.inventory?.unlock();
    }
  }

  private async deliver(): Promise<void> {
    const { session, waits, applier } = this;
    const { input, live, hooks, inventory } = this.plan;
    await waits.noteOperators();
    // A hook may need a new CRD or namespace, and may be there to check or prepare the change of an old one.
    const definitions = this.objectsOf(Phase.DEFINITIONS);
    const isEarly = (object: KubeObject): boolean => hooks.pre.length === 0 || !live.get(object);
    await this.applyDefinitions(definitions.filter(isEarly));
    await this.hooks.run(`pre-${hooks.event}`, hooks.pre);
    await this.applyDefinitions(definitions.filter((object) => !isEarly(object)));
    await this.applyPhase(Phase.PREREQUISITES);
    await this.applyPhase(Phase.WORKLOADS);
    // OLM turns a CRD's conversion off when the CSV that served it goes.
    if (this.plan.csvs.teardowns.length > 0) {
      await applier.apply(input.ordinary(CRD_KIND).filter(({ spec }) => spec?.conversion?.webhook));
    }
    await this.applyResourcesAndPrune();
    session.phase = 'inventory';
    await inventory?.confirm(input.objects);

    session.phase = 'readiness';
    const workloads = input.ordinary(...ROLLOUT_KINDS, ...OLM_INSTALL_KINDS);
    if (!session.options.wait) await waits.approveBriefly();
    else if (this.postHooks.length > 0) await waits.giveTime(this.secondsBeforePostHooks, workloads);
    await this.runPostHooks();
    await inventory?.confirm(input.hooks);
    if (session.options.wait) await waits.untilReady(workloads);
  }

  private get secondsBeforePostHooks(): number {
    return Math.min(MOST_SECONDS_BEFORE_POST_HOOKS, this.session.options.timeoutSeconds / 2);
  }

  private async runPostHooks(): Promise<void> {
    const { phase } = this.session;
    await this.hooks.run(`post-${this.plan.hooks.event}`, this.postHooks);
    this.postHooks = [];
    this.session.phase = phase;
  }

  private objectsOf(phase: Phase): KubeObject[] {
    return this.plan.input.objects.filter((object) => this.phaseFor(object) === phase);
  }

  /** A Certificate, a policy's parameter and their like come early, unless this very run installs what serves them. */
  private phaseFor(object: KubeObject): Phase {
    const phase = phaseOf(object);
    if (isBuiltIn(object) || (phase !== Phase.PREREQUISITES && !this.parameters.has(object))) return phase;
    const isServedByInput = this.plan.awaitingCrd.has(object) || this.waits.webhooks.backendsFor(object).length > 0;
    return isServedByInput ? Phase.CUSTOM_RESOURCES : Phase.PREREQUISITES;
  }

  private async applyDefinitions(objects: readonly KubeObject[]): Promise<void> {
    await this.applyPhase(Phase.DEFINITIONS, objects);
    await this.applier.untilServed(objects.filter(isCrd));
  }

  private async applyPhase(phase: Phase, objects: readonly KubeObject[] = this.objectsOf(phase)): Promise<void> {
    this.session.phase = phase;
    if (objects.length > 0) this.session.progress(`applying ${count(objects)}`);
    // A policy that is bound before its parameter exists denies all that it matches.
    const parameters = inSteps(objects.filter((object) => this.parameters.has(object)));
    for (const batch of [...parameters, ...inSteps(objects.filter((object) => !this.parameters.has(object)))]) {
      await this.makeWayFor(batch);
      await this.applier.apply(batch, { sentAs: (object) => this.interim.get(object) ?? object });
    }
  }

  /** Stops an old operator as late as can be. */
  private async makeWayFor(batch: readonly KubeObject[]): Promise<void> {
    for (const teardown of this.teardowns) {
      if (!teardown.successors.some((object) => batch.includes(object))) continue;
      this.teardowns.delete(teardown);
      this.session.progress(`deleting ${count(teardown.obstacles)} of the old install: ${teardown.reason}`);
      // The CSVs go first, or OLM would make their Deployments again. It may have done so since the preflight.
      for (const step of inSteps(teardown.obstacles).sort(
        (a, b) => Number(isBuiltIn(a[0])) - Number(isBuiltIn(b[0])),
      )) {
        const live = await readLive(this.session, step);
        await remove(
          this.session,
          step.flatMap((object) => live.get(object) ?? []),
        );
      }
    }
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
    const options: BatchOptions = { heldBack: (pending) => this.waits.heldBack(pending) };
    if (this.postHooks.length === 0) return this.applier.apply(resources, options);
    const left = await this.applier.tryFor(this.secondsBeforePostHooks, resources, options);
    if (left.length === 0) return;
    await this.runPostHooks();
    return this.applier.apply(left, options);
  }

  private async prune(): Promise<void> {
    const { session } = this;
    const { inventory, doomed, csvs } = this.plan;
    session.phase = 'handover';
    // Deleting the old CSV, or narrowing its roles, any sooner would stop the operator.
    const leftToOlm = await this.waits.untilHandedOver(csvs.handovers);
    await this.applier.apply([...this.interim.keys()]);
    if (!inventory) return;
    session.phase = 'prune';
    const isLeft = (object: KubeObject): boolean =>
      groupKindOf(object) === CSV_KIND && leftToOlm.some((csv) => identityOf(csv) === identityOf(object));
    const { lingering, spared } = await prune(
      session,
      inventory,
      doomed.filter((object) => !isLeft(object)),
    );
    const reason = 'OLM deletes it once the CSV that replaces it has succeeded.';
    this.pruned = { lingering, spared: [...spared, ...doomed.filter(isLeft).map((object) => ({ object, reason }))] };
  }

  private async openInventory(): Promise<void> {
    const { inventory, input, live } = this.plan;
    if (!inventory) return;
    this.session.phase = 'inventory';
    const home = input
      .ofKind('Namespace')
      .find(({ metadata }) => metadata.name === inventory.options.inventoryNamespace);
    if (home && !live.get(home)) await this.applier.apply([home]);
    await inventory.lock();
  }
}
