import { Stored } from '../../core/diff/crd-safety';
import { diffObjects } from '../../core/diff/diff';
import { Forecast, forecast, isUpToDate, succession, withoutBookkeeping } from '../../core/diff/live/forecast';
import { objectChanges, Pair } from '../../core/diff/pairs';
import { Edit, Plan, PlanEntry } from '../../core/diff/plan';
import { Effect } from '../../core/diff/vendor';
import { holdsData } from '../../core/kube/keep-marks';
import { describeObject, groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { isCrd } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { VENDORS } from '../../core/vendors';
import { planHooks } from '../apply/hooks';
import { Input } from '../apply/input';
import { Inventory } from '../apply/inventory';
import { gather, Kubectl, KubectlError } from '../apply/kubectl';
import { LiveObjects } from '../apply/live';
import { takeoverOf, withLiveStrategy } from '../apply/ownership';
import { planPrune } from '../apply/prune';
import { Issue, Session, shorten } from '../apply/session';
import { Arguments, Output } from '../command';
import { readOptions } from '../commands/apply';
import { readDeliverable } from '../deliverable';
import { isForbidden, readObjectsOn, readStored, rehearse, rehearseTakeovers } from './cluster';
import { csvSteps, NO_STEPS } from './csv-steps';
import { refusalsAmong } from './refusals';
import { differs } from './sections';

const NO_PRUNE_PLAN = 'What would be pruned could not be read';

/** The plan from the cluster to PATH. It only reads, and asks for dry runs. */
export async function compareWithCluster(args: Arguments, output: Output): Promise<Plan> {
  const options = { ...readOptions(args), dryRun: true, recreate: true };
  const entries = readDeliverable(args.positionals[0]);
  const session = new Session(await Kubectl.inContext(args.value('context')), options, output.err);
  await session.served.refresh();
  return new LiveComparison(session, await Input.place(session, entries)).plan(args.has('olm-v1'));
}

class LiveComparison {
  private readonly before: KubeObject[] = [];
  private readonly after: KubeObject[] = [];
  private readonly known: Effect[] = [];
  private readonly edits: Edit[] = [];
  private readonly notCompared: PlanEntry[] = [];
  private readonly doubts: PlanEntry[] = [];

  constructor(
    private readonly session: Session,
    private readonly input: Input,
  ) {}

  public async plan(olmV1: boolean): Promise<Plan> {
    const { session, input } = this;
    const { readable, live } = await this.read();
    const inventory = await this.loadInventory();
    const steps =
      (await this.ifAllowed('CSVs', 'What OLM has installed could not be read', () =>
        csvSteps(session, input, live, inventory),
      )) ?? NO_STEPS;
    const { pre, post } = planHooks(input, live, steps.predecessors.size > 0);
    const hooks = [...new Set([...pre, ...post])];
    const wanted = [...readable, ...lastingHooks(hooks, input, live)];

    const pending = new Set(
      wanted.filter(
        (object) => session.served.of(object) && !(live.get(object) && isUpToDate(object, live.get(object)!)),
      ),
    );
    const rehearsed = await rehearse(session, [...pending]);
    if (rehearsed.failures.some(({ reason }) => isForbidden(reason))) {
      session.warn('you may not ask for a dry run of some objects, so what the server would refuse may be missed.');
    }
    const resultOf = (object: KubeObject): KubeObject | undefined =>
      pending.has(object) ? rehearsed.objects.get(identityOf(object)) : live.get(object);
    const takeovers = wanted.flatMap((object) => {
      // The forecast knows by itself what a change of strategy removes.
      const entries = takeoverOf(inventory, withLiveStrategy(object, live.get(object)), live.get(object));
      return entries ? [{ object, entries, applied: resultOf(object) }] : [];
    });
    const takenOver = await rehearseTakeovers(session, takeovers);
    for (const { object, reason } of takenOver.failures) {
      this.skip(describeObject(object), 'What apply would take from its earlier manager is not known', reason);
    }
    const created = wanted.filter((object) => !live.get(object));
    for (const object of created) {
      const predecessor = steps.predecessors.get(object);
      this.add(predecessor ? succession(object, predecessor) : { after: object });
    }
    const changedCrds: KubeObject[] = [];
    for (const object of wanted.filter((each) => live.get(each))) {
      const current = live.get(object)!;
      const outcome = forecast(object, current, takenOver.objects.get(identityOf(object)) ?? resultOf(object));
      this.addForecast(outcome);
      if (isCrd(object) && objectChanges(outcome).length > 0) changedCrds.push(current);
    }
    if (inventory) await this.addPruning(inventory, created);

    const plan = diffObjects(
      { before: setOf(this.before), after: setOf(this.after) },
      { vendors: VENDORS, olmV1, stored: await this.storedOf(changedCrds), known: this.known },
    );
    // Where the plan has a break of its own for an object, these would say it again.
    const explained = new Set(plan.breaking.map(({ subject }) => subject));
    const isNews = ({ subject }: PlanEntry): boolean => !explained.has(subject);
    const stops = steps.stops.map(({ kind: _, ...entry }) => entry).filter(isNews);
    for (const { subject } of stops) explained.add(subject);
    const refusals = refusalsAmong(session, input, { failures: rehearsed.failures, created, changedCrds });
    const runs = hooks.map((hook) => ({ subject: describeObject(hook), message: 'apply runs this Helm hook.' }));
    return {
      ...plan,
      breaking: [...plan.breaking, ...stops, ...refusals.filter(isNews)],
      notes: [...plan.notes, ...(differs(plan) ? runs : [])],
      edits: this.edits,
      notCompared: [...this.notCompared, ...this.doubts.filter(isNews)],
    };
  }

  /** The ordinary objects that can be compared, and what the cluster has of them and of the hooks. */
  private async read(): Promise<{ readable: KubeObject[]; live: LiveObjects }> {
    const { session, input } = this;
    const { objects, failures } = await readObjectsOn(session, [...input.objects, ...input.hooks]);
    const inDoubt = input.objects
      .filter((object) => !session.served.of(object) && session.served.isInDoubt(groupKindOf(object)))
      .map((object): Issue => ({ object, reason: 'the server of its API group does not answer' }));
    const unread = new Set([...failures, ...inDoubt].map(({ object }) => object));
    for (const { object, reason } of [...failures, ...inDoubt]) {
      this.skip(describeObject(object), 'It could not be read', reason);
    }
    const found = [...objects.values()];
    for (const object of found.filter(({ metadata }) => metadata.deletionTimestamp)) {
      this.note(object, 'It is being deleted. apply waits until it is gone, and makes it again.');
    }
    return {
      readable: input.objects.filter((object) => !unread.has(object)),
      live: new LiveObjects(found.filter(({ metadata }) => !metadata.deletionTimestamp)),
    };
  }

  private async loadInventory(): Promise<Inventory | undefined> {
    const { prune } = this.session.options;
    if (!prune) return undefined;
    const inventory = await this.ifAllowed(`Inventory ${prune.name}`, NO_PRUNE_PLAN, () =>
      Inventory.load(this.session, prune),
    );
    if (inventory?.identities.length === 0) {
      this.session.warn(`nothing was applied under the name ${prune.name}, so nothing would be pruned.`);
    }
    return inventory;
  }

  private async addPruning(inventory: Inventory, created: readonly KubeObject[]): Promise<void> {
    const { session, input } = this;
    const entered = new Set(inventory.identities);
    for (const object of created.filter((each) => entered.has(identityOf(each)))) {
      this.note(object, 'It was applied before, and has been deleted since. apply makes it again.');
    }
    const pruning = await this.ifAllowed(`Inventory ${inventory.options.name}`, NO_PRUNE_PLAN, () =>
      planPrune(session, inventory, [...input.objects, ...input.hooks]),
    );
    const compared = new Set(this.before.map(identityOf));
    for (const object of pruning?.doomed ?? []) if (!compared.has(identityOf(object))) this.addDoomed(object);
    for (const { object, reason } of pruning?.spared ?? []) {
      this.note(object, `It is no longer applied, and is not pruned: ${reason}`);
    }
  }

  /** Undefined, and listed as not compared, when the user lacks a role for the reading. */
  private async ifAllowed<T>(subject: string, what: string, reading: () => Promise<T>): Promise<T | undefined> {
    try {
      return await reading();
    } catch (error) {
      if (!(error instanceof KubectlError && isForbidden(error.reason))) throw error;
      this.skip(subject, what, error.reason);
      return undefined;
    }
  }

  private addDoomed(object: KubeObject): void {
    this.add({ before: withoutBookkeeping(object) });
    if (!holdsData(object) || isCrd(object)) return;
    const message = '--prune-data deletes it, with the data that it holds.';
    this.known.push({ kind: 'breaking', id: 'data-deleted', subject: describeObject(object), message });
  }

  private async storedOf(crds: readonly KubeObject[]): Promise<Map<string, Stored>> {
    const entries = await gather(crds, async (crd) => {
      const onFailure = (reason: string): void =>
        this.skip(describeObject(crd), 'Its objects could not be listed, so any field counts as stored', reason);
      return [[crd.metadata.name!, await readStored(this.session, crd, onFailure)] as const];
    });
    return new Map(entries);
  }

  private add({ before, after }: Partial<Pair>): void {
    if (before) this.before.push(before);
    if (after) this.after.push(after);
  }

  private addForecast(outcome: Forecast): void {
    const { after, edits, notes, doubts } = outcome;
    this.add(outcome);
    this.edits.push(...edits);
    this.known.push(...notes);
    if (doubts.length === 0) return;
    const fields = `${doubts[0]}${doubts.length > 1 ? ` and ${doubts.length - 1} more` : ''}`;
    const message = `The input lacks ${fields}. Only a dry run can tell whether that is a default, and the server gave none.`;
    this.doubts.push({ subject: describeObject(after), message });
  }

  private note(object: KubeObject, message: string): void {
    this.known.push({ kind: 'note', subject: describeObject(object), message });
  }

  private skip(subject: string, what: string, reason: string): void {
    // Without the object's name, the same refusal of many objects is shown once.
    const cause = shorten(this.session.hide(reason).replace(/^Error from server.*? is forbidden: /, '')).replace(
      /\.?$/,
      '.',
    );
    this.notCompared.push({ subject, message: `${what}: ${cause}` });
  }
}

/** A hook is run, not kept, so only one that is still there can differ. Its time to live is `apply`'s to choose. */
function lastingHooks(hooks: readonly KubeObject[], input: Input, live: LiveObjects): KubeObject[] {
  const namesakes = groupBy(hooks.length > 0 ? [...input.objects, ...input.hooks] : [], identityOf);
  return hooks.flatMap((hook) => {
    const current = live.get(hook);
    if (!current || namesakes.get(identityOf(hook))!.length > 1) return [];
    const { ttlSecondsAfterFinished } = current.spec ?? {};
    return [ttlSecondsAfterFinished ? { ...hook, spec: { ...hook.spec, ttlSecondsAfterFinished } } : hook];
  });
}

function setOf(objects: readonly KubeObject[]): ObjectSet {
  return new ObjectSet(objects.map((object) => ({ object, origin: {} })));
}
