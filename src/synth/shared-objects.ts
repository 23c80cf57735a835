import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { deepEqual, recordsIn } from '../manifest/json';
import { identityOf, KubeObject, Origin } from '../manifest/object';
import { addObject } from './manifest-object';
import { clusterOf } from './pass';
import { ConstructState } from './state';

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

interface Sharing {
  readonly needs: Need[];
  readonly providers: IConstruct[];
}

const sharings = new ConstructState('shared-objects', () => new Map<string, Sharing>());

/**
 * Adds an object unless its cluster already has an equal one from this function. Namespaces of one name
 * are merged, and so are bindings of one name to one ClusterRole. Other objects that differ are both written, for the checks to report.
 */
export function addSharedObject(scope: Construct, object: KubeObject, origin?: Origin): SharedObject {
  const sharing = sharingOf(scope, object);
  const need = new Need(scope, object, origin);
  sharing.needs.push(need);
  settle(need, sharing);
  return need;
}

/** Says that `provider` stands in for this object in its cluster, so that no construct writes it. */
export function provideSharedObject(provider: IConstruct, object: KubeObject): void {
  const sharing = sharingOf(provider, object);
  sharing.providers.push(provider);
  for (const need of sharing.needs) settle(need, sharing);
}

/** Call after marking a cluster, which may part constructs that shared an object. */
export function reshareObjects(scope: IConstruct): void {
  for (const sharing of sharings.peek(scope.node.root)?.values() ?? []) {
    for (const need of sharing.needs.filter(({ written }) => !written)) {
      settle(need, sharing);
      // It is made last, and must still be written before the workload that needs it.
      if (need.written) need.scope.node.defaultChild?.node.addDependency(need.written);
    }
  }
}

function sharingOf(scope: IConstruct, object: KubeObject): Sharing {
  const all = sharings.of(scope.node.root);
  const identity = identityOf(object);
  if (!all.has(identity)) all.set(identity, { needs: [], providers: [] });
  return all.get(identity)!;
}

function settle(need: Need, { needs, providers }: Sharing): void {
  const cluster = clusterOf(need.scope);
  if (providers.some((provider) => clusterOf(provider) === cluster)) {
    if (need.written) need.scope.node.tryRemoveChild(need.written.node.id);
    need.written = need.writer = undefined;
    return;
  }
  if (need.written) return;
  need.writer = needs.find(
    (other) => other.written && clusterOf(other.scope) === cluster && canShare(other.object, need.object),
  );
  if (need.writer) return;
  const produce = (): KubeObject =>
    merged([need, ...needs.filter((other) => other !== need && other.writer === need)].map(({ object }) => object));
  need.writer = need;
  need.written = addObject(need.scope, need.object, { origin: need.origin, produce });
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
