// Whether the object that another one names is there, will be made, or cannot be.
import { describeObject, Sourced } from '../../kube/object';
import { CLUSTER_ROLE_KIND, ROLE_KIND } from '../../kube/rbac';
import { groupBy } from '../../util/collections';
import { JsonPath } from '../../util/json';
import { describeSourced } from '../finding';
import { Cluster, Problem } from '../rule';
import { CERT_MANAGER, mayBeMade, mayShareNamespace, namesakeResourceOf } from './makers';

export const CERTIFICATE_KIND = `Certificate.${CERT_MANAGER}`;
export const PRIORITY_CLASS_KIND = 'PriorityClass.scheduling.k8s.io';

export interface Reference {
  readonly at: Sourced;
  readonly path: JsonPath;
  /** As in `Secret` or `Role.rbac.authorization.k8s.io`. */
  readonly kind: string;
  /** Undefined for a cluster-scoped kind, and where the namespace is chosen only when the objects are applied. */
  readonly namespace: string | undefined;
  readonly name: unknown;
  /** What happens without it, as a clause. */
  readonly effect: string;
  /** The kind that is easily written in place of this one. */
  readonly sibling?: string;
  /** For a kind that even a complete target does not settle. */
  readonly severity?: 'warning';
}

/** What every cluster has, by kind, as `namespace/name`. */
const STOCK = new Map([
  ['Namespace', /^\/(default|kube-system|kube-public|kube-node-lease)$/],
  ['ServiceAccount', /\/default$|^kube-system\/(.+-(controller|collector|binder)|horizontal-pod-autoscaler)$/],
  ['ConfigMap', /\/kube-root-ca\.crt$|^kube-system\/extension-apiserver-authentication$/],
  ['Service', /^default\/kubernetes$/],
  [PRIORITY_CLASS_KIND, /^\/system-(cluster|node)-critical$/],
  [CLUSTER_ROLE_KIND, /^\/(cluster-admin|admin|edit|view|system:.+)$/],
  [ROLE_KIND, /^(kube-system|kube-public)?\/(extension-apiserver-authentication-reader|system:.+)$/],
]);

/** Follows references within one cluster, and gathers those that lead nowhere. */
export class Referents {
  /** Faults in which the objects contradict each other. */
  public readonly broken: Problem[] = [];
  /** What is merely absent, where the target says that the objects are complete. */
  public readonly missing: Problem[] = [];
  private readonly byKind = new Map<string, Map<unknown, Sourced[]>>();

  constructor(public readonly cluster: Cluster) {}

  /** The object that a reference names. Without one, it notes the fault if there is any. */
  public follow(reference: Reference): Sourced | undefined {
    const { at, path, kind, namespace, name, effect, sibling } = reference;
    if (typeof name !== 'string' || name === '') return undefined;
    const found = this.find(kind, namespace, name);
    if (found) return found;
    const other = this.named(kind, name)[0] ?? (sibling && this.find(sibling, at.object.metadata.namespace, name));
    if ((!other && !this.isComplete(at)) || STOCK.get(kind)?.test(`${namespace ?? ''}/${name}`)) return undefined;
    if (mayBeMade(this.cluster, { kind, namespace, name }, at.object)) return undefined;

    const [noun] = kind.split('.');
    const resource = namesakeResourceOf(this.cluster, { kind, namespace, name });
    const unless = resource ? `, unless the operator of ${describeObject(resource)} makes it` : '';
    const absence = `There is no ${noun} ${namespace ? `${namespace}/` : ''}${name}, so ${effect}${unless}.`;
    const problem = { at, path, value: name, severity: resource ? ('warning' as const) : reference.severity };
    if (other) {
      const fix =
        other.object.kind === noun
          ? 'Make the namespaces agree, or add one there too.'
          : `Name the ${other.object.kind}, or add the ${noun}.`;
      this.broken.push({
        ...problem,
        related: [other],
        message: `${absence} There is ${describeSourced(other)}.`,
        fix,
      });
    } else {
      this.missing.push({
        ...problem,
        message: absence,
        fix: 'Add it or correct the name, or waive this rule if it is made on the cluster.',
      });
    }
    return undefined;
  }

  public find(kind: string, namespace: string | undefined, name: unknown): Sourced | undefined {
    const exact = typeof name === 'string' && namespace ? this.cluster.objects.find(kind, namespace, name) : undefined;
    return exact ?? this.named(kind, name).find(({ object }) => mayShareNamespace(object, namespace));
  }

  public isComplete(at: Sourced): boolean {
    return this.cluster.targetOf(at).complete;
  }

  private named(kind: string, name: unknown): readonly Sourced[] {
    if (!this.byKind.has(kind)) {
      this.byKind.set(
        kind,
        groupBy(this.cluster.objects.ofKind(kind), ({ object }) => object.metadata.name),
      );
    }
    return this.byKind.get(kind)!.get(name) ?? [];
  }
}
