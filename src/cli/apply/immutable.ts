import { takesClaimsWithIt } from '../../core/kube/keep-marks';
import { groupKindOf, KubeObject } from '../../core/kube/object';
import { DATA_KINDS, FIELD_MANAGER } from '../../core/kube/phases';
import { isBuiltIn } from '../../core/kube/scope';
import { recordsIn } from '../../core/util/json';
import { mayChangeImmutable } from './changes';
import { LiveObjects } from './live';
import { withLiveStrategy } from './ownership';
import { APPLY, DRY_RUN, send } from './send';
import { Issue, Session } from './session';

const DENIED = /denied (?:the )?request/;
const INVALID = /" is invalid\b/;
const MALFORMED = /\(BadRequest\)|strict decoding error/;
const SAYS_IMMUTABLE = /immutable|(?:cannot|can't|may not|must not) be (?:changed|modified|updated)/i;

/** A policy may deny an update for reasons that deleting the object would only dodge. */
function mayBeAboutImmutable(error: string): boolean {
  return DENIED.test(error) ? SAYS_IMMUTABLE.test(error) : INVALID.test(error);
}

function isInvalid(error: string): boolean {
  return INVALID.test(error) || DENIED.test(error) || MALFORMED.test(error);
}

/**
 * The objects to delete and make again. Throws, with nothing changed, if there are any and that is not allowed.
 * A change is to an immutable field when the server refuses it as an update and takes it as a new object.
 */
export async function objectsToRecreate(
  session: Session,
  objects: readonly KubeObject[],
  live: LiveObjects,
): Promise<KubeObject[]> {
  const candidates = objects.filter((object) => {
    const current = live.get(object);
    return current && !current.metadata.deletionTimestamp && mayChangeImmutable(object, current);
  });
  const asUpdates = await send(session, [...APPLY, DRY_RUN], candidates, {
    isWorthTracing: mayBeAboutImmutable,
    sentAs: (object) => withLiveStrategy(object, live.get(object)),
    quiet: true,
  });
  // Other refusals may pass once the earlier phases have run.
  const refused = asUpdates.filter(({ reason }) => mayBeAboutImmutable(reason));
  const invalid = await invalidAsNew(
    session,
    refused.map(({ object }) => object),
  );
  // A custom resource may become valid under this run's CRD or operator.
  const hopeless = invalid.filter(({ object }) => isBuiltIn(object));
  if (hopeless.length > 0) throw session.failure('the server refuses these, so nothing was changed:', hopeless);

  const invalidObjects = new Set(invalid.map(({ object }) => object));
  const immutable = refused.filter(({ object }) => !invalidObjects.has(object));
  requireReplaceable(session, immutable, live);
  return immutable.map(({ object }) => object);
}

/** Throws at objects that could not be made again, before anything is deleted for them. */
export async function requireValidAsNew(session: Session, objects: readonly KubeObject[]): Promise<void> {
  const invalid = await invalidAsNew(session, objects);
  if (invalid.length > 0) throw session.failure('the server refuses these, so nothing was changed:', invalid);
}

/** The server validates first, so "already exists" is a pass. */
export async function invalidAsNew(session: Session, objects: readonly KubeObject[]): Promise<Issue[]> {
  const refused = await send(session, ['create', DRY_RUN], objects, { isWorthTracing: isInvalid, quiet: true });
  return refused.filter(({ reason }) => isInvalid(reason));
}

function requireReplaceable(session: Session, immutable: readonly Issue[], live: LiveObjects): void {
  const { recreate } = session.options;
  const blocked = immutable.flatMap(({ object, reason }): Issue[] => {
    const loss = dataHeldBy(live.get(object)!, object);
    if (loss) return [{ object, reason: `${reason}\n--recreate will not replace it: ${loss}. Move it by hand.` }];
    return recreate ? [] : [{ object, reason: `${reason}\nPass --recreate to delete it and make it again.` }];
  });
  if (blocked.length > 0) throw session.failure('an immutable field would change, so nothing was changed:', blocked);
}

/** What deleting `live` would lose, beyond what `wanted` brings back. */
export function dataHeldBy(live: KubeObject, wanted: KubeObject): string | undefined {
  const groupKind = groupKindOf(live);
  if (DATA_KINDS.includes(groupKind)) return `a ${live.kind} holds data`;
  if (takesClaimsWithIt(live)) return 'its volume claims, which hold data, would be deleted with it';
  if ((groupKind === 'Secret' || groupKind === 'ConfigMap') && holdsKeysOfOthers(live, wanted)) {
    return 'it holds data that something else wrote';
  }
  if (!isBuiltIn(live) && live.metadata.finalizers?.length > 0) {
    return 'it has a finalizer, so its operator may delete data with it';
  }
  return undefined;
}

function holdsKeysOfOthers(live: KubeObject, wanted: KubeObject): boolean {
  const kept = new Set(Object.keys({ ...wanted.data, ...wanted.stringData, ...wanted.binaryData }));
  return recordsIn(live.metadata.managedFields).some(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER &&
      Object.keys({ ...fieldsV1?.['f:data'], ...fieldsV1?.['f:binaryData'] }).some(
        (key) => key.startsWith('f:') && !kept.has(key.slice(2)),
      ),
  );
}
