import { identityOf, KubeObject, Sourced } from '../../core/kube/object';
import { CsvPlan, planCsvs } from './csv-plan';
import { HookPlan, planHooks } from './hooks';
import { objectsToRecreate } from './immutable';
import { Input } from './input';
import { Inventory } from './inventory';
import { requireKnownKinds } from './known-kinds';
import { LiveObjects, readLive } from './live';
import { planPrune, PrunePlan } from './prune';
import { count, Session } from './session';
import { isManagedByHelm } from './takeover';

/** What a run will do, worked out before it changes anything. */
export interface Plan extends PrunePlan {
  readonly input: Input;
  /** The objects of the input as they were before the run. */
  readonly live: LiveObjects;
  /** To delete and make again: those with a changed immutable field, and those already being deleted. */
  readonly replaced: ReadonlySet<KubeObject>;
  /** Those whose CRD is neither on the cluster nor in the input, and must come from an operator. */
  readonly awaitingCrd: ReadonlySet<KubeObject>;
  readonly hooks: HookPlan;
  readonly csvs: CsvPlan;
  readonly inventory?: Inventory;
}

export async function makePlan(session: Session, entries: readonly Sourced[]): Promise<Plan> {
  const { kubectl, options } = session;
  session.progress(`checking ${count(entries)}${kubectl.context ? ` against the context ${kubectl.context}` : ''}`);
  await session.served.refresh();
  const input = await Input.place(session, entries);
  await requireKnownKinds(session, input);
  // The inventory is read first, so that taking its lock fails if another run has come between.
  const inventory = options.prune && (await Inventory.load(session, options.prune));
  const wanted = [...input.objects, ...input.hooks];
  const live = await readLive(session, wanted);

  const csvs = await planCsvs(session, input, live, inventory);
  const tornDown = new Set(csvs.teardowns.flatMap(({ obstacles }) => obstacles.map(identityOf)));
  const isLeaving = (object: KubeObject): boolean =>
    Boolean(live.get(object)?.metadata.deletionTimestamp) || (tornDown.size > 0 && tornDown.has(identityOf(object)));
  const lasting = input.objects.filter((object) => !isLeaving(object));
  const replaced = new Set([...(await objectsToRecreate(session, lasting, live)), ...input.objects.filter(isLeaving)]);
  const hooks = planHooks(input, live, csvs.handovers.length + csvs.teardowns.length > 0);
  const awaitingCrd = new Set(wanted.filter((object) => !session.served.of(object) && !input.crdOf(object)));
  const plan = { input, live, replaced, awaitingCrd, hooks, csvs };
  if (!inventory) return { ...plan, doomed: [], spared: [] };

  const existingHooks = input.hooks.filter((hook) => live.get(hook));
  inventory.enter([...input.objects, ...existingHooks], live, new Set([...replaced, ...existingHooks]));
  if (options.prune!.adopt && input.objects.some((object) => live.get(object) && isManagedByHelm(live.get(object)!))) {
    session.warn(
      'Helm still lists what this run adopts, and "helm uninstall" would delete it. See with "helm get manifest NAME" ' +
        'whether the release has objects that the input lacks, and then delete the Secrets named sh.helm.release.v1.NAME.*.',
    );
  }
  return { ...plan, inventory, ...(await planPrune(session, inventory, wanted)) };
}
