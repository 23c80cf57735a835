// Whether the object that another one names is there, will be made, or cannot be.
import { groupOf, KubeObject, Sourced } from '../../kube/object';
import { isCsv, OLM_GROUP } from '../../kube/olm';
import { CLUSTER_ROLE_KIND, ROLE_KIND } from '../../kube/rbac';
import { isBuiltIn } from '../../kube/scope';
import { SERVICE_CA_SECRET } from '../../operator/install/certificates';
import { addToGroup, groupBy, oncePer } from '../../util/collections';
import { Json, JsonPath, recordsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { Cluster, Problem } from '../rule';

export const CERT_MANAGER = 'cert-manager.io';
export const CERTIFICATE_KIND = `Certificate.${CERT_MANAGER}`;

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
}

/** What every cluster has, by kind, as `namespace/name`. */
const STOCK = new Map([
  ['Namespace', /^\/(default|kube-system|kube-public|kube-node-lease)$/],
  ['ServiceAccount', /\/default$|^kube-system\/(.+-(controller|collector|binder)|horizontal-pod-autoscaler)$/],
  ['ConfigMap', /\/kube-root-ca\.crt$|^kube-system\/extension-apiserver-authentication$/],
  ['Service', /^default\/kubernetes$/],
  [CLUSTER_ROLE_KIND, /^\/(cluster-admin|admin|edit|view|system:.+)$/],
  [ROLE_KIND, /^(kube-system|kube-public)?\/(extension-apiserver-authentication-reader|system:.+)$/],
]);
const MADE_AT_RUN_TIME = ['Secret', 'ConfigMap', 'PersistentVolumeClaim', 'ServiceAccount', 'Service'];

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
    if ((!other && !this.isComplete(at)) || this.comesFromElsewhere(kind, namespace, name)) return undefined;

    const [noun] = kind.split('.');
    const absence = `There is no ${noun} ${namespace ? `${namespace}/` : ''}${name}, so ${effect}.`;
    if (other) {
      const fix =
        other.object.kind === noun
          ? 'Make the namespaces agree, or add one there too.'
          : `Name the ${other.object.kind}, or add the ${noun}.`;
      this.broken.push({
        at,
        related: [other],
        path,
        value: name,
        message: `${absence} There is ${describeSourced(other)}.`,
        fix,
      });
    } else {
      this.missing.push({
        at,
        path,
        value: name,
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

  private comesFromElsewhere(kind: string, namespace: string | undefined, name: string): boolean {
    if (STOCK.get(kind)?.test(`${namespace ?? ''}/${name}`)) return true;
    if (!MADE_AT_RUN_TIME.includes(kind)) return false;
    const makers = makersOf(this.cluster);
    const candidates = [name, `${kind}/${name}`, `${kind}/${name.replace(/-\d+$/, '-N')}`].flatMap(
      (key) => makers.get(key) ?? [],
    );
    return candidates.some((maker) => mayShareNamespace(maker, namespace));
  }
}

export function mayShareNamespace({ metadata }: KubeObject, namespace: string | undefined): boolean {
  return !namespace || !metadata.namespace || metadata.namespace === namespace;
}

/** A resource of which an operator may make anything, pods included. */
export function isOpenEnded(object: KubeObject): boolean {
  return !isBuiltIn(object) && !isCsv(object) && groupOf(object) !== CERT_MANAGER;
}

/** The objects that may have another made, by `Kind/name`, or by the name alone where the kind cannot be told. */
const makersOf = oncePer(({ objects }: Cluster): Map<string, KubeObject[]> => {
  const makers = new Map<string, KubeObject[]>();
  for (const { object } of objects.all) {
    for (const key of new Set(namesMadeBy(object))) addToGroup(makers, key, object);
  }
  return makers;
});

function namesMadeBy(object: KubeObject): string[] {
  const { kind, metadata, spec } = object;
  if (groupOf(object) === CERT_MANAGER) return [`Secret/${spec?.secretName}`];
  if (groupOf(object) === OLM_GROUP) {
    const deployments = recordsIn(spec?.install?.spec?.deployments);
    return deployments.flatMap(({ name }) => [`Service/${name}-service`, `Secret/${name}-service-cert`]);
  }
  if (isOpenEnded(object)) return [metadata.name ?? '', ...stringsBelow(spec)];
  switch (kind) {
    case 'Service':
      return [SERVICE_CA_SECRET, SERVICE_CA_SECRET.replace('beta', 'alpha')].map(
        (key) => `Secret/${metadata.annotations?.[key]}`,
      );
    case 'Ingress':
      return Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith(`${CERT_MANAGER}/`))
        ? recordsIn(spec?.tls).map(({ secretName }) => `Secret/${secretName}`)
        : [];
    case 'StatefulSet':
      return recordsIn(spec?.volumeClaimTemplates).map(
        (claim) => `PersistentVolumeClaim/${claim.metadata?.name}-${metadata.name}-N`,
      );
    case 'Job':
      // Charts often have a Job make a Secret, and pass it the name.
      return recordsIn(spec?.template?.spec?.containers)
        .flatMap(({ command, args }) => stringsBelow([command, args]))
        .flatMap((text) => text.split(/[^\w.-]+/));
    default:
      return [];
  }
}

function stringsBelow(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsBelow) : [];
}
