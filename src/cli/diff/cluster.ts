import { Stored, versionsOf } from '../../core/diff/crd-safety';
import { groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { Crd } from '../../core/kube/types';
import { groupBy } from '../../core/util/collections';
import { deepEqual, JsonObject, stringsIn } from '../../core/util/json';
import { gather, isUnreachable, KubectlError, shares } from '../apply/kubectl';
import { readLive } from '../apply/live';
import { APPLY, DRY_RUN, isUnknownKind, send } from '../apply/send';
import { Issue, Session } from '../apply/session';
import { withoutFieldsTaken } from '../apply/takeover';

const AS_JSON = ['--show-managed-fields', '-o', 'json'];
const FORBIDDEN = /is forbidden: User ".*" cannot \w+ resource/;
const NAMED_IN_ERROR = /"([^"]+)" is forbidden/;

/** Whether the server refused a request for the lack of a role. */
export function isForbidden(error: string): boolean {
  return FORBIDDEN.test(error);
}

/** What the server answered for some objects, and why it did not for others. */
export interface Answers {
  readonly objects: ReadonlyMap<string, KubeObject>;
  readonly failures: readonly Issue[];
}

/** Reads those of `wanted` that exist, each in its own version. What may not be read does not stop the rest. */
export async function readObjectsOn(session: Session, wanted: readonly KubeObject[]): Promise<Answers> {
  const served = wanted.filter((object) => session.served.of(object));
  const isPreferred = (object: KubeObject): boolean => session.served.of(object)!.apiVersion === object.apiVersion;
  const bulk = await readLive(session, served.filter(isPreferred)).catch(unlessOutage);
  const isSettled = (object: KubeObject): boolean => !!bulk && isPreferred(object) && !bulk.isUnreadable(object);
  const found = served.filter(isSettled).flatMap((object) => bulk!.get(object) ?? []);
  const batches = groupBy(
    served.filter((object) => !isSettled(object)),
    ({ apiVersion, kind, metadata }) => `${apiVersion} ${kind} ${metadata.namespace}`,
  );
  const failures = await gather([...batches.values()], async (batch) => {
    const { items, errors } = await readBatch(session, batch);
    found.push(...items);
    const names = new Set(items.map(({ metadata }) => metadata.name));
    return batch.flatMap((object): Issue[] => {
      const { name } = object.metadata;
      const reason = errors.find((error) => (NAMED_IN_ERROR.exec(error)?.[1] ?? name) === name);
      return reason && !names.has(name) ? [{ object, reason }] : [];
    });
  });
  return { objects: byIdentity(found), failures };
}

async function readBatch(
  session: Session,
  batch: readonly KubeObject[],
  apiVersion = batch[0].apiVersion,
): Promise<{ items: KubeObject[]; errors: readonly string[] }> {
  const references = batch.map((object) => ({ ...session.served.referenceTo(object)!, apiVersion }));
  const { stdout, errors } = await session.kubectl.run(['get', '--ignore-not-found', ...AS_JSON], references);
  stopAtOutage(errors);
  const preferred = session.served.of(batch[0])!.apiVersion;
  // The input may use a version that only its new CRD serves.
  if (errors.some(isUnknownKind) && apiVersion !== preferred) return readBatch(session, batch, preferred);
  return { items: itemsIn(stdout), errors };
}

/** What the server would store for each object, were it applied now. Nothing is stored. */
export async function rehearse(session: Session, objects: readonly KubeObject[], verb = APPLY): Promise<Answers> {
  const failures: Issue[] = [];
  const attempt = async (batch: readonly KubeObject[]): Promise<KubeObject[]> => {
    if (batch.length === 0) return [];
    const { ok, stdout, errors } = await session.kubectl.run([...verb, DRY_RUN, ...AS_JSON], batch);
    if (ok) return itemsIn(stdout);
    stopAtOutage(errors);
    // After one error kubectl prints no object, so the others are sent again.
    const issues =
      errors.length === batch.length && !errors.some(isUnknownKind)
        ? batch.map((object, at) => ({ object, reason: errors[at] }))
        : await send(session, [...verb, DRY_RUN], batch, { isWorthTracing: () => true, quiet: true });
    if (issues.length === 0) issues.push(...batch.map((object) => ({ object, reason: errors[0] })));
    failures.push(...issues);
    const failed = new Set(issues.map(({ object }) => object));
    return attempt(batch.filter((object) => !failed.has(object)));
  };
  return { objects: byIdentity(await gather(shares(objects), attempt)), failures };
}

interface Takeover {
  readonly object: KubeObject;
  /** The `managedFields` that it gets first. */
  readonly entries: JsonObject[];
  /** What an apply would make of it without that. */
  readonly applied?: KubeObject;
}

/**
 * What the server would store for each object that loses fields in a takeover. A dry run of an apply cannot take those
 * over, so each is tried as an update without them, and the server puts its defaults back.
 */
export async function rehearseTakeovers(session: Session, takeovers: readonly Takeover[]): Promise<Answers> {
  const untried: Issue[] = [];
  const bare: KubeObject[] = [];
  for (const { object, entries, applied } of takeovers) {
    const left = applied && withoutFieldsTaken(applied, object, entries);
    if (!left) {
      untried.push({ object, reason: 'the server gave no dry run' });
    }
    // With no version, the update cannot conflict with what a controller has written since.
    else if (!deepEqual(left, applied)) {
      bare.push({ ...left, metadata: { ...left.metadata, resourceVersion: undefined } });
    }
  }
  const answers = await rehearse(session, bare, ['replace']);
  return { ...answers, failures: [...untried, ...answers.failures] };
}

/** The versions that a live CRD has stored, and its objects in each. `onFailure` hears of what could not be read. */
export async function readStored(session: Session, crd: Crd, onFailure: (reason: string) => void): Promise<Stored> {
  const versions = stringsIn(crd.status?.storedVersions);
  const resources = new Map<string, KubeObject[]>();
  for (const { name } of versionsOf(crd).filter((each) => each.served && versions.includes(each.name!))) {
    const items = await listAll(session, [`${crd.spec!.names!.plural}.${name}.${crd.spec!.group}`, '--all-namespaces']);
    if (typeof items === 'string') onFailure(items);
    else resources.set(name!, items);
  }
  return { versions, resources };
}

/** The objects that `kubectl get` lists, or the reason why it cannot. */
async function listAll(session: Session, argv: readonly string[]): Promise<KubeObject[] | string> {
  const { ok, stdout, errors } = await session.kubectl.run(['get', ...argv, ...AS_JSON]);
  stopAtOutage(errors);
  return ok ? itemsIn(stdout) : errors[0];
}

function unlessOutage(error: unknown): undefined {
  if (error instanceof KubectlError && !isUnreachable(error.reason)) return undefined;
  throw error;
}

function stopAtOutage(errors: readonly string[]): void {
  const outage = errors.find(isUnreachable);
  if (outage) throw new KubectlError('reach the cluster', outage);
}

/** kubectl prints one object or one List, except that `replace` prints each object by itself. */
function itemsIn(stdout: string): KubeObject[] {
  if (stdout.trim() === '') return [];
  const results = stdout.split(/\n(?=\{)/).map((text) => JSON.parse(text));
  return results.flatMap((result) => (groupKindOf(result) === 'List' ? (result.items ?? []) : [result]));
}

function byIdentity(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [identityOf(object), object]));
}
