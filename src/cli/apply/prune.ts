import { holdsData, keepMarkOf, takesClaimsWithIt } from '../../core/kube/keep-marks';
import { groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, OLM_INSTALL_KINDS } from '../../core/kube/olm';
import { inSteps } from '../../core/kube/phases';
import { isBuiltIn, isCrd, kindDefinedBy } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { owningCsvOf } from './csv-deployments';
import { whatBreaks } from './dependents';
import { Inventory } from './inventory';
import { splitIdentity } from './inventory-format';
import { readLive } from './live';
import { startRemoving, stillThere } from './remove';
import { firstOf, Issue, Session } from './session';

export interface PrunePlan {
  /** As the cluster holds them. */
  readonly doomed: readonly KubeObject[];
  readonly spared: readonly Issue[];
}

/** Where pruning ended otherwise than planned. */
export interface Pruned {
  /** Deleted, but not gone yet. */
  readonly lingering: readonly Issue[];
  readonly spared: readonly Issue[];
}

/** A Namespace can take minutes to go. The run does not wait for that, and does not call it pruned. */
const SECONDS_TO_SEE_GONE = 3;

/** Decides about each entry that `objects` lack. Entries that are gone, or are not ours to delete, are struck out. */
export async function planPrune(
  session: Session,
  inventory: Inventory,
  objects: readonly KubeObject[],
): Promise<PrunePlan> {
  const stale = staleReferences(session, inventory, new Set(objects.map(identityOf)));
  if (stale.length === 0) return { doomed: [], spared: [] };
  const [live, claims] = await Promise.all([readLive(session, stale), inventory.claimsOfOthers()]);
  const inUse = containersOf([...[...objects, inventory.configMap].map(identityOf), ...claims.keys()]);
  const doomed: KubeObject[] = [];
  const spared: Issue[] = [];
  for (const reference of stale) {
    const identity = identityOf(reference);
    const object = live.get(reference);
    if (live.isUnreadable(reference)) {
      spared.push({ object: reference, reason: 'its conversion webhook does not answer. A later run will prune it.' });
    } else if (!object) {
      inventory.strikeOut(identity);
    } else if (claims.has(identity) || !inventory.isOurs(object)) {
      const claim = claims.get(identity);
      spared.push({ object, reason: claim ? `the inventory ${claim} lists it too.` : 'apply did not make it.' });
      inventory.strikeOut(identity);
    } else if (inUse(object)) {
      spared.push({ object, reason: 'deleting it would take objects with it that are still applied.' });
    } else if (keepMarkOf(object) && !inventory.options.includeData) {
      spared.push({ object, reason: `it is marked to keep (${keepMarkOf(object)}). Pass --prune-data to delete it.` });
    } else if (holdsData(object) && !inventory.options.includeData) {
      const loss = takesClaimsWithIt(object) ? 'its volume claims would be deleted with it' : 'it may hold data';
      spared.push({ object, reason: `${loss}. Pass --prune-data to delete it.` });
    } else {
      doomed.push(object);
    }
  }
  const left = spared.map(({ object }) => object);
  const aftermath = { doomed, staying: [...objects, ...left] };
  for (const object of doomed.length > 0 ? [...left, ...outlivingTheirCrd(objects, left)] : []) {
    const breakage = whatBreaks(object, aftermath);
    if (breakage) session.warn(breakage);
  }
  return { doomed, spared };
}

/** Deletes in the reverse of the order to apply. Only what is seen to be gone leaves the inventory. */
export async function prune(session: Session, inventory: Inventory, doomed: readonly KubeObject[]): Promise<Pruned> {
  // The run has taken time, in which OLM may have made an object of the same name, or taken one over.
  const live = await readLive(session, doomed);
  const existing = doomed.filter(
    (object) => live.get(object)?.metadata.uid === object.metadata.uid || live.isUnreadable(object),
  );
  const takenOver = existing.filter((object) => !owningCsvOf(object) && owningCsvOf(live.get(object)));
  const due = existing.filter((object) => !takenOver.includes(object));
  for (const batch of inSteps(due).reverse()) {
    session.progress(`deleting ${firstOf(batch)}`);
    await startRemoving(session, batch);
    // Only an operator can remove its finalizer, and the operator may be next.
    const resources = batch.filter((object) => !isBuiltIn(object));
    await session.waitFor(() => stillThere(session, resources));
  }
  let left = due.filter(isBuiltIn);
  const lingering = await session.poll(Math.min(SECONDS_TO_SEE_GONE, session.options.timeoutSeconds), async () => {
    const issues = await stillThere(session, left);
    left = issues.map(({ object }) => object);
    return issues;
  });
  for (const object of doomed) if (!left.includes(object)) inventory.strikeOut(identityOf(object));
  return { lingering, spared: takenOver.map((object) => ({ object, reason: 'OLM has taken it over.' })) };
}

/** One resource of each kind whose CRD has left the input, unless OLM may now install the operator. */
function outlivingTheirCrd(objects: readonly KubeObject[], spared: readonly KubeObject[]): KubeObject[] {
  const byKind = groupBy(objects, groupKindOf);
  if (OLM_INSTALL_KINDS.some((kind) => kind !== CSV_KIND && byKind.has(kind))) return [];
  return spared.filter(isCrd).flatMap((crd) => byKind.get(kindDefinedBy(crd))?.[0] ?? []);
}

function staleReferences(session: Session, inventory: Inventory, wanted: ReadonlySet<string>): KubeObject[] {
  return inventory.identities.flatMap((identity) => {
    if (wanted.has(identity)) return [];
    const [groupKind, namespace, name] = splitIdentity(identity);
    const reference = session.served.reference(groupKind, namespace, name);
    if (reference) return [reference];
    if (session.served.isInDoubt(groupKind)) session.warn(`${groupKind} is not answering, so it was not pruned.`);
    else inventory.strikeOut(identity);
    return [];
  });
}

/** Tells whether a Namespace or CRD holds any of the named objects. */
function containersOf(identities: readonly string[]): (object: KubeObject) => boolean {
  const parts = identities.map(splitIdentity);
  const kinds = new Set(parts.map(([groupKind]) => groupKind));
  const namespaces = new Set(parts.map(([, namespace]) => namespace));
  return (object) =>
    isCrd(object)
      ? kinds.has(kindDefinedBy(object))
      : groupKindOf(object) === 'Namespace' && namespaces.has(object.metadata.name!);
}
