import { describeObject, groupKindOf, KubeObject } from '../../kube/object';
import { isBuiltIn, isCrd } from '../../kube/scope';
import { groupBy } from '../../util/collections';
import { deepCopy, deepEqual, getOwn, Json } from '../../util/json';
import { foldStringData } from '../canonical';
import { objectChanges, Pair } from '../pairs';
import { Edit, FieldChange } from '../plan';
import { Effect } from '../vendor';
import { blend, claimsOn, isOurs, merged, Spot, withoutFieldsOf } from './managed-fields';
import { isExtended, isInPodSpec, isSameInGo, isWriteBack, isZero, writerOf } from './writers';

/** An object as the cluster has it, and as an apply would leave it. */
export interface Forecast extends Pair {
  readonly edits: readonly Edit[];
  readonly notes: readonly Effect[];
  /** Without a dry run: live fields that are either the server's defaults, or ones that the input has dropped. */
  readonly doubts: readonly string[];
}

const BOOKKEEPING = ['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp'];
const TOOLS_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deprecated.daemonset.template.generation',
];
/** What a person's tool may add without it being drift. */
const NO_DRIFT = /caBundle$|^metadata\.(finalizers|ownerReferences)|kubectl\.kubernetes\.io\/restartedAt/;
/** The defaults of built-in kinds inside lists that are replaced as a whole, beyond those that `canonical` knows. */
const DEFAULTS_IN_LISTS: Readonly<Record<string, Json>> = {
  apiGroup: 'rbac.authorization.k8s.io',
  containerPort: 443,
  expirationSeconds: 3600,
  matchPolicy: 'Equivalent',
  protocol: 'TCP',
  scope: '*',
};

/** True only when an apply would change nothing, so that no dry run is needed. */
export function isUpToDate(wanted: KubeObject, live: KubeObject): boolean {
  return deepEqual(merged(asStored(wanted), live), live);
}

/** @param result the server's answer to a dry run. Without one, the record of who owns each field must do. */
export function forecast(given: KubeObject, live: KubeObject, result?: KubeObject): Forecast {
  const wanted = asStored(given);
  const before = withoutBookkeeping(live);
  const changesTo = (other: KubeObject): FieldChange[] => objectChanges({ before, after: withoutBookkeeping(other) });
  const applied = result ?? merged(wanted, live);
  const withDefaults = result ?? blend(live, applied, (spot) => isDefault(live, spot));
  const cautious = result ?? blend(live, withDefaults, (spot) => mayBeDefault(live, spot));
  const notes: Effect[] = [];
  const next = blend(live, cautious, (spot) => {
    if (isWriteBack(live, spot)) return true;
    if (!isExtended(live, spot)) return false;
    const message = `${spot.owner!.manager} has added to ${spot.trail.join('.')}. apply sets the whole list back to what the input has.`;
    if (spot.trail[0] === 'spec') {
      notes.push({ kind: 'note', topic: 'extended', subject: describeObject(live), message });
    }
    return true;
  });
  const after = next === live ? before : withoutBookkeeping(next);
  const doubts = objectChanges({ before: withoutBookkeeping(cautious), after: withoutBookkeeping(withDefaults) });
  const edits = [...(next === live ? [] : undoneEdits(live, next, changesTo)), ...lastingEdits(live, wanted, after)];
  return { before, after, edits, notes, doubts: doubts.map(({ path }) => path) };
}

/** A CSV under a new name, beside the one that it takes over from, whose marks OLM will give it too. */
export function succession(wanted: KubeObject, live: KubeObject): Pair {
  const next = { ...wanted, metadata: { annotations: {}, labels: {}, ...wanted.metadata }, status: live.status };
  const kept = blend(live, next, (spot) => {
    const { trail, owner } = spot;
    if (trail[0] === 'metadata') return isWriteBack(live, spot) || (!owner && spot.next === undefined);
    return isSameInGo(spot.live, spot.next) || (spot.next === undefined && isKnownDefault(spot));
  });
  return { before: withoutBookkeeping(live), after: withoutBookkeeping(kept) };
}

export function withoutBookkeeping(object: KubeObject): KubeObject {
  const metadata = { ...object.metadata, annotations: { ...object.metadata.annotations } };
  for (const field of BOOKKEEPING) delete metadata[field as keyof typeof metadata];
  for (const key of TOOLS_ANNOTATIONS) delete metadata.annotations[key];
  return { ...object, metadata };
}

function asStored(wanted: KubeObject): KubeObject {
  if (groupKindOf(wanted) !== 'Secret') return wanted;
  const copy = deepCopy(wanted);
  foldStringData(copy);
  return copy;
}

/** Whether the server itself makes the live value of the wanted one. */
function isDefault(object: KubeObject, spot: Spot): boolean {
  const { trail, live, next, owner, isInsideWhole } = spot;
  if (isCrd(object) && trail[1] === 'versions') return false;
  if (live === undefined) return isBuiltIn(object) && isZero(next) && (!!owner || !next);
  if (next === '' && owner && isOurs(owner) && trail.at(-1) === 'clusterIP') return true;
  if (next !== undefined) return isBuiltIn(object) && trail.includes('resources') && isSameInGo(live, next);
  if (!isInsideWhole) return false;
  const isStrategy = isBuiltIn(object) && ['strategy', 'updateStrategy'].includes(trail[1]);
  return isStrategy || isZero(live) || isKnownDefault(spot);
}

function isKnownDefault({ trail, live }: Spot): boolean {
  return getOwn(DEFAULTS_IN_LISTS, trail.at(-1)!) === live;
}

function mayBeDefault(object: KubeObject, { next, owner, isInsideWhole, trail }: Spot): boolean {
  const isUsersMap = ['nodeSelector', 'selector', 'matchLabels'].includes(trail.at(-2)!);
  return next === undefined && isInsideWhole && isOurs(owner!) && !isCrd(object) && !isUsersMap;
}

/** The changes that an apply makes to what others wrote last. */
function undoneEdits(live: KubeObject, next: KubeObject, changesTo: (other: KubeObject) => FieldChange[]): Edit[] {
  const others = claimsOn(live).filter((claim) => !isOurs(claim));
  return [...new Set(others.map(({ manager }) => manager))].flatMap((manager) => {
    // A program that rewrites a whole list owns all of it, though the change is the input's.
    const isTheirs = ({ owner, isInsideWhole, live: value }: Spot): boolean =>
      owner?.manager === manager && !(writerOf(manager) === 'controller' && (isInsideWhole || Array.isArray(value)));
    if (writerOf(manager) === 'delivery') return [];
    const reverted = blend(live, next, (spot) => spot.isLeaf && !isTheirs(spot));
    return changesTo(reverted).map(({ path, before, hidden }) =>
      editOf(live, manager, true, { path, value: before, hidden }),
    );
  });
}

/** What people have added. The input does not name it, so an apply leaves it. */
function lastingEdits(live: KubeObject, wanted: KubeObject, after: KubeObject): Edit[] {
  const claims = claimsOn(live);
  const isApplied = claims.some(isOurs);
  const byManager = groupBy(claims, ({ manager }) => manager);
  return [...byManager].flatMap(([manager, own]) => {
    const writer = writerOf(manager);
    if (isOurs(own[0]) || writer === 'controller' || writer === 'delivery') return [];
    // On an object that apply has yet to take over, these hold the whole of an earlier manifest.
    if (!isApplied && (writer === 'unknown' || /^kubectl(-client-side-apply)?$/.test(manager))) return [];
    const others = claims.filter((claim) => !own.includes(claim) && writerOf(claim.manager) === 'controller');
    return objectChanges({ before: withoutFieldsOf(own, after, wanted, others), after })
      .filter(({ path }) => !NO_DRIFT.test(path) && (writer === 'person' || isInPodSpec(live, path.split('.'))))
      .map(({ path, after: value, hidden }) => editOf(live, manager, false, { path, value, hidden }));
  });
}

function editOf(
  live: KubeObject,
  manager: string,
  undone: boolean,
  field: Pick<Edit, 'path' | 'value' | 'hidden'>,
): Edit {
  return { subject: describeObject(live), manager, undone, ...field };
}
