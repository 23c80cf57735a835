// What is not among the objects, and may be made on the cluster.
import { groupOf, KubeObject } from '../../kube/object';
import { SourcedPod } from '../../kube/object-set';
import { isCsv, OLM_GROUP } from '../../kube/olm';
import { containersOf, serviceAccountOf } from '../../kube/pods';
import { isBuiltIn } from '../../kube/scope';
import { SERVICE_CA_SECRET } from '../../operator/install/certificates';
import { addToGroup, groupBy, oncePer } from '../../util/collections';
import { Json, recordsIn } from '../../util/json';
import { accessThrough, grantsTo } from '../grants';
import { Cluster } from '../rule';

export const CERT_MANAGER = 'cert-manager.io';

const MADE_AT_RUN_TIME = [
  ...['Secret', 'ConfigMap', 'PersistentVolumeClaim', 'ServiceAccount', 'Service'],
  ...['Deployment.apps', 'StatefulSet.apps'],
];

interface Wanted {
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
}

/** Whether an object names the wanted one, and may have it made. The pods of `user` cannot, as they need it to start. */
export function mayBeMade(cluster: Cluster, { kind, namespace, name }: Wanted, user: KubeObject): boolean {
  if (!MADE_AT_RUN_TIME.includes(kind)) return false;
  return [name, `${kind}/${name}`, `${kind}/${name.replace(/-\d+$/, '-N')}`]
    .flatMap((key) => makersOf(cluster).get(key) ?? [])
    .some(({ object, isPod }) => mayShareNamespace(object, namespace) && !(isPod && object === user));
}

/** Operators name what they make after its custom resource, as `db-app` or `prometheus-main` after `db` or `main`. */
export function namesakeResourceOf(cluster: Cluster, { kind, namespace, name }: Wanted): KubeObject | undefined {
  if (!MADE_AT_RUN_TIME.includes(kind)) return undefined;
  return [...name.matchAll(/[-.]/g)]
    .flatMap(({ index }) => [name.slice(0, index), name.slice(index! + 1)])
    .flatMap((part) => resourcesByName(cluster).get(part) ?? [])
    .find((resource) => mayShareNamespace(resource, namespace));
}

const resourcesByName = oncePer(({ objects }: Cluster) =>
  groupBy(objects.all.map(({ object }) => object).filter(isOpenEnded), ({ metadata }) => metadata.name),
);

export function mayShareNamespace({ metadata }: KubeObject, namespace: string | undefined): boolean {
  return !namespace || !metadata.namespace || metadata.namespace === namespace;
}

/** A resource of which an operator may make anything, pods included. */
export function isOpenEnded(object: KubeObject): boolean {
  return !isBuiltIn(object) && !isCsv(object) && groupOf(object) !== CERT_MANAGER;
}

/** The objects that may have another made, by `Kind/name`, or by the name alone where the kind cannot be told. */
const makersOf = oncePer((cluster: Cluster) => {
  const makers = new Map<string, { object: KubeObject; isPod?: boolean }[]>();
  for (const { object } of cluster.objects.all) {
    for (const key of new Set(namesMadeBy(object))) addToGroup(makers, key, { object });
  }
  for (const pod of cluster.objects.pods) {
    for (const key of new Set(namesMadeIn(cluster, pod))) {
      addToGroup(makers, key, { object: pod.owner.object, isPod: true });
    }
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
    default:
      return [];
  }
}

/** Charts often pass the name of a Secret to a Job that makes it, or to a server that makes its own certificate. */
function namesMadeIn({ objects }: Cluster, { owner: { object }, template: { spec } }: SourcedPod): string[] {
  const words = (): string[] =>
    containersOf(spec)
      .flatMap(({ command, args, env }) => stringsBelow([command, args, recordsIn(env).map(({ value }) => value)]))
      .flatMap((text) => text.split(/[^\w.-]+/));
  if (object.kind === 'Job') return words();
  const grants = grantsTo(objects, object.metadata.namespace, serviceAccountOf(spec));
  const mayCreate = (kind: string): boolean => {
    const access = { group: '', resource: `${kind.toLowerCase()}s`, verb: 'create' };
    return grants.some((grant) => !grant.rules || accessThrough(grant).covers(access));
  };
  const kinds = ['Secret', 'ConfigMap'].filter(mayCreate);
  return kinds.length === 0 ? [] : words().flatMap((word) => kinds.map((kind) => `${kind}/${word}`));
}

function stringsBelow(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsBelow) : [];
}
