import { KubeObject } from '../../core/kube/object';
import { JsonObject } from '../../core/util/json';
import type { Inventory } from './inventory';
import { gather } from './kubectl';
import { readLive } from './live';
import { isTransient } from './send';
import { Issue, Session } from './session';
import { entriesAfterTakeover, fieldLeavingRollingUpdate } from './takeover';

const CONFLICT = /\(Conflict\)|has been modified/;

/** For a dry run, which cannot take fields over first: the object with the strategy that it has now. */
export function withLiveStrategy(wanted: KubeObject, live: KubeObject | undefined): KubeObject {
  const field = live && fieldLeavingRollingUpdate(wanted, live);
  return field ? { ...wanted, spec: { ...wanted.spec, [field]: live.spec[field] } } : wanted;
}

/** The `managedFields` that the object needs before it is applied. Undefined if it has them. */
export function takeoverOf(
  inventory: Inventory | undefined,
  wanted: KubeObject,
  live: KubeObject | undefined,
): JsonObject[] | undefined {
  if (!live) return undefined;
  const adopts = inventory?.options.adopt === true;
  return entriesAfterTakeover(wanted, live, { adopts, owns: adopts || inventory?.isOurs(live) === true });
}

/** Rewrites who owns the fields of the objects, and nothing else. Returns those to try again. */
export async function takeFieldsOver(
  session: Session,
  inventory: Inventory | undefined,
  objects: readonly KubeObject[],
): Promise<Issue[]> {
  const live = await readLive(session, objects);
  await session.beforeWrite();
  return gather(objects, async (object): Promise<Issue[]> => {
    const managedFields = takeoverOf(inventory, object, live.get(object));
    if (!managedFields) return [];
    const { resourceVersion } = live.get(object)!.metadata;
    const argv = [
      'patch',
      '--type=merge',
      `--patch=${JSON.stringify({ metadata: { resourceVersion, managedFields } })}`,
    ];
    const { ok, errors } = await session.kubectl.run(argv, [session.served.referenceTo(object)!]);
    if (ok) return [];
    const issues = [{ object, reason: errors[0] }];
    if (CONFLICT.test(errors[0]) || isTransient(errors[0])) return issues;
    throw session.failure('the server refused to hand over the fields of:', issues);
  });
}
