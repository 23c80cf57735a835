import { KubeObject } from '../../core/kube/object';
import { readLive } from './live';
import { sendOrFail } from './send';
import { Issue, Session } from './session';

/** Asks the server to delete the objects. Their finalizers may keep them for a while. */
export async function startRemoving(session: Session, objects: readonly KubeObject[]): Promise<void> {
  let pending = objects.flatMap((object) => session.served.referenceTo(object) ?? []);
  await session.waitFor(async () => {
    const issues = await sendOrFail(session, ['delete', '--ignore-not-found', '--wait=false'], pending);
    pending = issues.map(({ object }) => object);
    return issues;
  });
}

export function waitUntilGone(session: Session, objects: readonly KubeObject[]): Promise<void> {
  return session.waitFor(async () => {
    const live = await readLive(session, objects);
    return objects.flatMap((object): Issue[] => {
      const metadata = live.get(object)?.metadata;
      // One that is not marked for deletion was made again since, by its controller.
      if (!metadata?.deletionTimestamp) return [];
      const finalizers = metadata.finalizers?.length ? `, held by ${metadata.finalizers.join(', ')}` : '';
      return [{ object, reason: `it is still being deleted${finalizers}` }];
    });
  });
}
