import { accessThrough, Grant, grantsTo } from '../../check/grants';
import { Access } from '../../kube/access';
import { hasLabels } from '../../kube/labels';
import { Labels, Sourced } from '../../kube/object';
import { ObjectSet, SourcedPod } from '../../kube/object-set';
import { Subscription, SUBSCRIPTION_KIND } from '../../kube/olm';
import { serviceAccountOf } from '../../kube/pods';
import { EnvVar, PodSpec } from '../../kube/types';
import { groupBy, oncePer } from '../../util/collections';
import { isRecord, JsonObject, recordsIn, stringsIn } from '../../util/json';
import { LabelIndex } from './label-index';
import { OPERATOR_NAME, SCOPE_KIND } from './names';

/** A NamespaceScope as its operator reads it, with the objects that it reaches. */
export interface Scope {
  readonly at: Sourced;
  readonly spec: JsonObject;
  /** Its own namespace. Empty when the manifest leaves that to kubectl. */
  readonly home: string;
  readonly members: readonly string[];
  readonly configmapName: string;
  readonly restartLabels: Labels;
  readonly hasInjector: boolean;
  /** The pods in home that carry the restart labels. */
  readonly labelled: SourcedPod[];
  /** The pods in home that refer to the ConfigMap in any way. */
  readonly readers: SourcedPod[];
  /** The Subscriptions in home whose `config` refers to the ConfigMap. */
  readonly subscriptions: Sourced[];
  /** The ServiceAccounts whose Roles are projected. */
  readonly accounts: Set<string>;
}

export const scopesIn = oncePer((objects: ObjectSet): Scope[] => {
  const scopes = objects.ofKind(SCOPE_KIND).map(readScope);
  if (scopes.length === 0) return [];
  const byConfigMap = groupBy(scopes, configMapKeyOf);
  const homes = groupBy(scopes, ({ home }) => home);
  const byLabels = new Map(
    Array.from(homes, ([home, all]) => [home, new LabelIndex(all, (scope) => scope.restartLabels)]),
  );
  const scopesReadBy = (home: string, podSpec: PodSpec): Scope[] =>
    [...new Set(configMapsIn(podSpec))].flatMap(
      (configmapName) => byConfigMap.get(configMapKeyOf({ home, configmapName })) ?? [],
    );
  for (const pod of objects.pods) {
    const home = namespaceOf(pod.owner);
    if (!homes.has(home)) continue;
    for (const scope of scopesReadBy(home, pod.template.spec)) scope.readers.push(pod);
    for (const scope of byLabels.get(home)!.matching(pod.template.metadata?.labels)) {
      scope.labelled.push(pod);
      scope.accounts.add(serviceAccountOf(pod.template.spec));
    }
  }
  for (const entry of objects.ofKind(SUBSCRIPTION_KIND)) {
    for (const scope of scopesReadBy(namespaceOf(entry), overridesOf(entry))) scope.subscriptions.push(entry);
  }
  return scopes;
});

function readScope(at: Sourced): Scope {
  const spec = isRecord(at.object.spec) ? at.object.spec : {};
  return {
    at,
    spec,
    home: namespaceOf(at),
    members: [...new Set(stringsIn(spec.namespaceMembers))],
    configmapName: String(spec.configmapName || 'namespace-scope'),
    restartLabels: hasRestartLabels(spec) ? spec.restartLabels : { intent: 'projected' },
    // The CRD defaults `enable` to true, so `csvInjector: {}` is on.
    hasInjector: isRecord(spec.csvInjector) && spec.csvInjector.enable !== false,
    labelled: [],
    readers: [],
    subscriptions: [],
    accounts: new Set(stringsIn(spec.serviceAccountMembers)),
  };
}

export function hasRestartLabels(spec: JsonObject): boolean {
  return isRecord(spec.restartLabels) && Object.keys(spec.restartLabels).length > 0;
}

export function namespaceOf({ object }: Sourced): string {
  return object.metadata.namespace ?? '';
}

export function configMapKeyOf({ home, configmapName }: Pick<Scope, 'home' | 'configmapName'>): string {
  return `${home}/${configmapName}`;
}

/** The members that Roles are copied into. */
export function otherMembers({ members, home }: Scope): string[] {
  return members.filter((member) => member !== home);
}

/** A Subscription's `config`, in the shape of a pod spec. */
export function overridesOf({ object }: Sourced<Subscription>): JsonObject {
  return { containers: [object.spec?.config], volumes: object.spec?.config?.volumes };
}

export function variablesIn(podSpec: PodSpec): EnvVar[] {
  return recordsIn(podSpec.containers).flatMap(({ env }) => recordsIn(env));
}

/** The ConfigMaps whose change makes the operator restart a pod. `envFrom` does not count. */
function restartingConfigMaps(podSpec: PodSpec): string[] {
  const references = [
    ...variablesIn(podSpec).map(({ valueFrom }) => valueFrom?.configMapKeyRef),
    ...recordsIn(podSpec.volumes).map(({ configMap }) => configMap),
  ];
  return stringsIn(references.map((reference) => reference?.name));
}

function configMapsIn(podSpec: PodSpec): string[] {
  const sources = recordsIn(podSpec.containers).flatMap(({ envFrom }) => recordsIn(envFrom));
  return [...restartingConfigMaps(podSpec), ...stringsIn(sources.map(({ configMapRef }) => configMapRef?.name))];
}

/** The Deployment, CSV or Subscription that installs the scope operator, by its namespace. */
export const installationsIn = oncePer((objects: ObjectSet): Map<string, Sourced> => {
  const subscribed = objects.ofKind(SUBSCRIPTION_KIND).filter(({ object }) => object.spec?.name === OPERATOR_NAME);
  const running = objects.pods.filter(({ name }) => name === OPERATOR_NAME).map(({ owner }) => owner);
  return new Map([...subscribed, ...running].map((entry) => [namespaceOf(entry), entry]));
});

const grantsByHome = oncePer((_: ObjectSet) => new Map<string, Map<string | undefined, Grant[]>>());

/** Which of `needed` the scope operator of `home` lacks in a namespace. None if it holds a role that is not among the objects. */
export function accessLacking(
  objects: ObjectSet,
  home: string,
  namespace: string,
  needed: readonly Access[],
): Access[] {
  const known = grantsByHome(objects);
  if (!known.has(home)) {
    known.set(
      home,
      groupBy(grantsTo(objects, home, OPERATOR_NAME), (grant) => grant.namespace),
    );
  }
  const grants = [namespace, undefined].flatMap((where) => known.get(home)!.get(where) ?? []);
  return needed.filter((access) => !grants.some((grant) => !grant.rules || accessThrough(grant).covers(access)));
}

/** Why a pod that reads a scope's ConfigMap is not restarted when the members change, and what to do. */
interface Obstacle {
  readonly reason: string;
  readonly fix: string;
}

export function restartObstacle(scope: Scope, { owner, template }: SourcedPod): Obstacle | undefined {
  const { kind } = owner.object;
  if (!['Deployment', 'ClusterServiceVersion'].includes(kind)) {
    return {
      reason: `the operator never restarts a ${kind}`,
      fix: 'Make it a Deployment, or restart it yourself after each change.',
    };
  }
  if (!hasLabels(template.metadata?.labels, scope.restartLabels)) {
    return {
      reason: `its pods lack the restart labels ${JSON.stringify(scope.restartLabels)}`,
      fix: 'Add them to the pod template.',
    };
  }
  if (!restartingConfigMaps(template.spec).includes(scope.configmapName)) {
    return { reason: 'the operator does not look at envFrom', fix: 'Use an env entry with configMapKeyRef.' };
  }
  return undefined;
}

/** A Job reads the list afresh each time that it runs. */
export function longRunningReaders({ readers }: Scope): SourcedPod[] {
  return readers.filter(({ owner }) => !['Job', 'CronJob', 'PodTemplate'].includes(owner.object.kind));
}
