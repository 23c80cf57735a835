import { KubeObject } from '../../core/kube/object';
import { ExitCode } from '../command';
import { readLive } from './live';
import { sendOrFail } from './send';
import { Issue, Session } from './session';

// Each of these takes objects as the cluster held them: the uid tells one from a namesake that was made since.

/** Asks the server to delete the objects. Their finalizers may keep them for a while. */
export async function startRemoving(session: Session, objects: readonly KubeObject[]): Promise<void> {
  let pending = objects.flatMap((object) => session.served.referenceTo(object) ?? []);
  await session.waitFor(async () => {
    const issues = await sendOrFail(session, ['delete', '--ignore-not-found', '--wait=false'], pending);
    pending = issues.map(({ object }) => object);
    return issues;
  });
}

/** Those of the deleted objects that the cluster still has. Throws if one is not even marked for deletion. */
export async function stillThere(session: Session, objects: readonly KubeObject[]): Promise<Issue[]> {
  const live = await readLive(session, objects);
  const left = objects.filter((object) => live.get(object)?.metadata.uid === object.metadata.uid);
  const untouched = left.filter((object) => !live.get(object)!.metadata.deletionTimestamp);
  if (untouched.length > 0) {
    const issues = untouched.map((object) => ({ object, reason: 'the cluster still has it' }));
    throw session.failure('kubectl reported no error, but did not delete:', issues, ExitCode.FAILED);
  }
  return [
    ...left.map((object) => {
      const { finalizers } = live.get(object)!.metadata;
      return {
        object,
        reason: `it is still being deleted${finalizers?.length ? `, held by ${finalizers.join(', ')}` : ''}`,
      };
    }),
    ...objects.filter((it) => live.isUnreadable(it)).map((object) => ({ object, reason: 'it cannot be read' })),
  ];
}

/** Deletes the objects, and waits until they are gone. */
export async function remove(session: Session, objects: readonly KubeObject[]): Promise<void> {
  await startRemoving(session, objects);
  await session.waitFor(() => stillThere(session, objects));
}
