import { KubeObject, Sourced } from '../../core/kube/object';
import { objectsToRecreate } from './immutable';
import { Input, requireKnownKinds } from './input';
import { Inventory } from './inventory';
import { LiveObjects, readLive } from './live';
import { planPrune, PrunePlan } from './prune';
import { count, Session } from './session';

/** What a run will do, worked out before it changes anything. */
export interface Plan extends PrunePlan {
  readonly input: Input;
  /** The objects of the input as they were before the run. */
  readonly live: LiveObjects;
  /** To delete and make again: those with a changed immutable field, and those already being deleted. */
  readonly replaced: ReadonlySet<KubeObject>;
  /** Those whose CRD is neither on the cluster nor in the input, and must come from an operator. */
  readonly awaitingCrd: ReadonlySet<KubeObject>;
  readonly inventory?: Inventory;
}

export async function makePlan(session: Session, entries: readonly Sourced[]): Promise<Plan> {
  const { kubectl, options } = session;
  session.progress(`checking ${count(entries)}${kubectl.context ? ` against the context ${kubectl.context}` : ''}`);
  await session.served.refresh();
  const input = await Input.place(session, entries);
  await requireKnownKinds(session, input);
  const [live, inventory] = await Promise.all([
    readLive(session, input.objects),
    options.prune && Inventory.load(session, options.prune),
  ]);
  const dying = input.objects.filter((object) => live.get(object)?.metadata.deletionTimestamp);
  const replaced = new Set([...(await objectsToRecreate(session, input, live)), ...dying]);
  const awaitingCrd = new Set(input.objects.filter((object) => !session.served.of(object) && !input.crdOf(object)));
  if (!inventory) return { input, live, replaced, awaitingCrd, doomed: [], spared: [] };
  inventory.enter(input.objects, live, replaced);
  return { input, live, replaced, awaitingCrd, inventory, ...(await planPrune(session, inventory, input.objects)) };
}
