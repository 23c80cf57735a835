import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { deepEqual, recordsIn } from '../manifest/json';
import { identityOf, KubeObject, Origin } from '../manifest/object';
import { claimEntries, clusterEntries } from './cluster-entries';
import { addObject } from './manifest-object';

/** An object that a construct needs, and that another may be the one to write. */
export interface SharedObject {
  /** Undefined once something else is known to provide it. */
  readonly apiObject: ApiObject | undefined;
}

class Need implements SharedObject {
  /** Set on the need whose scope writes the object. */
  public written?: ApiObject;
  public writer?: Need;

  constructor(
    public readonly scope: Construct,
    public readonly object: KubeObject,
    public readonly origin?: Origin,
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
  needsFor(scope, object).push(need);
  settle(need);
  return need;
}

/** Says that `provider` stands in for this object in its cluster, so that no construct writes it. */
export function provideSharedObject(provider: IConstruct, object: KubeObject): void {
  clusterEntries(provider, PROVIDES + identityOf(object)).push({ scope: provider });
  needsFor(provider, object).forEach(settle);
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

function needsFor(scope: IConstruct, object: KubeObject): Need[] {
  return clusterEntries(scope, NEEDS + identityOf(object));
}

function settle(need: Need): void {
  const { scope, object, origin } = need;
  if (clusterEntries(scope, PROVIDES + identityOf(object)).length > 0) {
    if (need.written) scope.node.tryRemoveChild(need.written.node.id);
    need.written = need.writer = undefined;
    return;
  }
  if (need.written) return;
  need.writer = needsFor(scope, object).find((other) => other.written && canShare(other.object, object));
  if (need.writer) return;
  const produce = (): KubeObject => {
    const sharers = needsFor(scope, object).filter((other) => other !== need && other.writer === need);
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
