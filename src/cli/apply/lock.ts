import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { describeObject, KubeObject } from '../../core/kube/object';
import { InputError } from '../../core/util/errors';
import { JsonObject, parseJsonObject } from '../../core/util/json';
import { readLive } from './live';
import { Session } from './session';

/**
 * The lock is a lease in an annotation of the inventory, so it needs no permission of its own. Its holder rewrites it
 * all the time. Another run compares no clocks: it watches whether the text changes.
 */
export const LOCK_ANNOTATION = 'cdk8s-operator-kit/lock';
export const SECONDS_BETWEEN_RENEWALS = 5;
const SECONDS_TO_EXPIRE = 20;

export const ANOTHER_RUN = 'Another apply is running under this name. Run again when it has ended.';

export function newLease(): string {
  const holder = { host: hostname(), processes: processNamespace(), pid: process.pid };
  return JSON.stringify({ version: 1, ...holder, renewed: new Date().toISOString() });
}

/** Returns the inventory once no run holds it, and throws as soon as one proves to be alive. */
export async function unlocked(session: Session, stored: KubeObject): Promise<KubeObject | undefined> {
  const lease = stored.metadata.annotations?.[LOCK_ANNOTATION];
  if (!lease) return stored;
  const holder = parseJsonObject(lease) ?? {};
  if (hasEndedHere(holder)) return stored;
  const who = `process ${holder.pid} on ${holder.host}`;
  let latest: KubeObject | undefined;
  await session.poll(SECONDS_TO_EXPIRE, async () => {
    latest = (await readLive(session, [stored])).get(stored);
    if (latest?.metadata.annotations?.[LOCK_ANNOTATION] !== lease) {
      throw new InputError(`${who} has locked ${describeObject(stored)}, so nothing was changed. ${ANOTHER_RUN}`);
    }
    return [{ object: stored, reason: `${who} has locked it. If that was killed, this takes ${SECONDS_TO_EXPIRE}s` }];
  });
  session.warn(`${who} no longer renews its lock, so this run takes it over.`);
  return latest;
}

function hasEndedHere({ host, processes, pid }: JsonObject): boolean {
  if (host !== hostname() || processes !== processNamespace() || !(Number.isInteger(pid) && pid > 0)) return false;
  try {
    // The signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Containers may share a host name and not see each other's processes. */
function processNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}
