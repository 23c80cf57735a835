import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { identityOf, KubeObject } from '../../core/kube/object';
import { deepEqual, recordsIn } from '../../core/util/json';
import { Origin } from '../../core/util/origin';
import { ConstructState } from '../cdk8s-adapter/state';
import { addObject } from './manifest-object';
import { clusterOf } from './pass';

/** An object that a construct needs, and that another may be the one to write. */
export interface SharedObject {
  /** Undefined once something else is known to provide it. */
  readonly apiObject: ApiObject | undefined;
}

/** The `apiObjects` of a construct: each of these that is an object or stands for one, once. */
export function apiObjectsOf(parts: readonly (SharedObject | Construct | undefined)[]): ApiObject[] {
  const objects = parts.map((part) => (Construct.isConstruct(part) ? part : part?.apiObject));
  return [...new Set(objects.filter(ApiObject.isApiObject))];
}

class Need implements SharedObject {
  /** Set on the need whose scope writes the object. */
  public written?: ApiObject;
  public writer?: Need;

  constructor(
    public readonly scope: Construct,
    public readonly object: KubeObject,
    public readonly origin?: Origin,
    public readonly identity = identityOf(object),
  ) {}

  public get apiObject(): ApiObject | undefined {
    return this.writer?.written;
  }
}

const NEEDS = 'needs ';
const PROVIDES = 'provides ';

/**
 * Adds an object unless its cluster already has an equal one from this function. Namespaces of one name
 * are merged, and so are bindings of one name to one ClusterRole. Other objects that differ are both written, for the checks to report.
 */
export function addSharedObject(scope: Construct, object: KubeObject, origin?: Origin): SharedObject {
  const need = new Need(scope, object, origin);
  needsFor(scope, need.identity).push(need);
  settle(need);
  return need;
}

/** Says that `provider` stands in for this object in its cluster, so that no construct writes it. */
export function provideSharedObject(provider: IConstruct, object: KubeObject): void {
  clusterEntries(provider, PROVIDES + identityOf(object)).push({ scope: provider });
  needsFor(provider, identityOf(object)).forEach(settle);
}

/** Call after marking a cluster, which may part constructs that shared an object. */
export function reshareObjects(marked: IConstruct): void {
  const keys = claimEntries(marked).map((key) => key.replace(PROVIDES, NEEDS));
  for (const key of new Set(keys.filter((other) => other.startsWith(NEEDS)))) {
    const needs = [marked, marked.node.scope!].flatMap((scope) => clusterEntries<Need>(scope, key));
    for (const need of needs.filter(({ written }) => !written)) {
      settle(need);
      // It is made last, and must still be written before the workload that needs it.
      if (need.written) need.scope.node.defaultChild?.node.addDependency(need.written);
    }
  }
}

function needsFor(scope: IConstruct, identity: string): Need[] {
  return clusterEntries(scope, NEEDS + identity);
}

function settle(need: Need): void {
  const { scope, object, origin, identity } = need;
  if (clusterEntries(scope, PROVIDES + identity).length > 0) {
    if (need.written) scope.node.tryRemoveChild(need.written.node.id);
    need.written = need.writer = undefined;
    return;
  }
  if (need.written) return;
  need.writer = needsFor(scope, identity).find((other) => other.written && canShare(other.object, object));
  if (need.writer) return;
  const produce = (): KubeObject => {
    const sharers = needsFor(scope, identity).filter((other) => other !== need && other.writer === need);
    return merged([object, ...sharers.map((other) => other.object)]);
  };
  need.writer = need;
  need.written = addObject(scope, object, { origin, produce });
}

function canShare(left: KubeObject, right: KubeObject): boolean {
  if (left.kind === 'ClusterRoleBinding') return deepEqual(left.roleRef, right.roleRef);
  return left.kind === 'Namespace' || deepEqual(left, right);
}

/** Where two disagree on a label, the first wins, so that adding a construct changes nothing that was set. */
function merged(objects: readonly KubeObject[]): KubeObject {
  const [first] = objects;
  if (objects.length === 1) return first;
  const metadata = { ...first.metadata };
  for (const field of ['labels', 'annotations'] as const) {
    const entries = objects.flatMap((object) => Object.entries(object.metadata[field] ?? {}));
    metadata[field] = entries.length > 0 ? Object.fromEntries(entries.reverse()) : undefined;
  }
  if (first.kind !== 'ClusterRoleBinding') return { ...first, metadata };
  const subjects = objects.flatMap((object) => recordsIn(object.subjects));
  const byName = new Map(subjects.map((subject) => [`${subject.kind}/${subject.namespace}/${subject.name}`, subject]));
  return { ...first, metadata, subjects: [...byName.values()] };
}

/** Something that a construct has told the others in its cluster. */
export interface ClusterEntry {
  readonly scope: IConstruct;
}

const lists = new ConstructState('cluster-entries', () => new Map<string, ClusterEntry[]>());

/** The live list under `key` in the cluster of `scope`, oldest first. It is kept there, so no look-up sees another cluster. */
export function clusterEntries<T extends ClusterEntry>(scope: IConstruct, key: string): T[] {
  const all = lists.of(clusterOf(scope));
  if (!all.has(key)) all.set(key, []);
  return all.get(key) as T[];
}

/** Hands a newly marked cluster the entries that were made below it, and gives the keys that had any. */
function claimEntries(marked: IConstruct): string[] {
  const outer = marked.node.scope && lists.peek(clusterOf(marked.node.scope));
  if (!outer) return [];
  return [...outer].flatMap(([key, entries]) => {
    const claimed = new Set(entries.filter(({ scope }) => clusterOf(scope) === marked));
    if (claimed.size === 0) return [];
    for (const entry of claimed) clusterEntries(marked, key).push(entry);
    const left = entries.filter((entry) => !claimed.has(entry));
    if (left.length > 0) outer.set(key, left);
    else outer.delete(key);
    return [key];
  });
}
