import { deepCopy, deepEqual, isRecord, JsonPath, recordsIn, valueAt } from '../util/json';
import { shellLine } from '../util/shell';
import { groupKindOf, KubeObject, Labels } from './object';
import { isCsv } from './olm';
import { NodePool, tolerationFor } from './taints';
import { Container, ContainerList, EnvVar, Named, PodSpec, PodTemplateSpec } from './types';

export const CONTAINER_LISTS: readonly ContainerList[] = ['initContainers', 'containers', 'ephemeralContainers'];

/** A pod, or the template of one, inside an object. */
export interface PodTemplate {
  /** The workload's name: the object's, or that of a deployment in a CSV. */
  readonly name: string;
  /** Leads from the object to `template`. Empty for a Pod. */
  readonly path: JsonPath;
  /** The live `{ metadata?, spec }`; `spec` is always a map. */
  readonly template: PodTemplateSpec;
}

const TEMPLATE_PATHS = new Map<string, JsonPath>([
  ['Pod', []],
  ['PodTemplate', ['template']],
  ['ReplicationController', ['spec', 'template']],
  ['Deployment.apps', ['spec', 'template']],
  ['DaemonSet.apps', ['spec', 'template']],
  ['StatefulSet.apps', ['spec', 'template']],
  ['ReplicaSet.apps', ['spec', 'template']],
  ['Job.batch', ['spec', 'template']],
  ['CronJob.batch', ['spec', 'jobTemplate', 'spec', 'template']],
  ['DeploymentConfig.apps.openshift.io', ['spec', 'template']],
]);

const CSV_DEPLOYMENTS: JsonPath = ['spec', 'install', 'spec', 'deployments'];

/** The pods of a built-in workload or a CSV. */
export function podTemplatesOf(object: KubeObject): PodTemplate[] {
  const pods: PodTemplate[] = [];
  forEachPodTemplate(object, (name, path, template) => pods.push({ name, path, template }));
  return pods;
}

/** As `podTemplatesOf`, without making a list. */
export function forEachPodTemplate(
  object: KubeObject,
  visit: (name: string, path: JsonPath, template: PodTemplateSpec) => void,
): void {
  const visitAt = (name: string, path: JsonPath): void => {
    const template = valueAt(object, path);
    if (isRecord(template) && isRecord(template.spec)) visit(name, path, template as PodTemplateSpec);
  };
  const path = TEMPLATE_PATHS.get(groupKindOf(object));
  if (path) return visitAt(object.metadata.name ?? '', path);
  const deployments = isCsv(object) && valueAt(object, CSV_DEPLOYMENTS);
  if (!Array.isArray(deployments)) return;
  deployments.forEach((entry, index) => visitAt(entry?.name ?? '', [...CSV_DEPLOYMENTS, index, 'spec', 'template']));
}

/** Init, regular and ephemeral containers. */
export function containersOf(podSpec: PodSpec): Container[] {
  return CONTAINER_LISTS.flatMap((list) => recordsIn(podSpec[list]));
}

/** The containers of all of an object's pods. */
export function allContainersOf(object: KubeObject): Container[] {
  return podTemplatesOf(object).flatMap(({ template }) => containersOf(template.spec));
}

/** Entries of `changes` replace those of the same name in place; the rest are appended. */
export function mergeByName<T extends Partial<Named>>(base: readonly T[] | undefined, changes: readonly T[]): T[] {
  const byName = new Map(changes.map((entry) => [entry.name, entry]));
  const seen = new Set<string | undefined>();
  return [...(base ?? []), ...changes].flatMap((entry) => {
    const change = byName.get(entry.name);
    if (!change) return [entry];
    if (seen.has(entry.name)) return [];
    seen.add(entry.name);
    return [deepCopy(change)];
  });
}

/** Adds a pool's selector and tolerations to those that `spec` already has. */
export function addNodePool(spec: PodSpec, pool: NodePool): void {
  if (Object.keys(pool.labels).length > 0) spec.nodeSelector = { ...spec.nodeSelector, ...pool.labels };
  for (const toleration of pool.taints.map(tolerationFor)) {
    const present = recordsIn(spec.tolerations);
    if (!present.some((other) => deepEqual(other, toleration))) spec.tolerations = [...present, toleration];
  }
}

export function serviceAccountOf(podSpec: PodSpec): string {
  return podSpec.serviceAccountName || podSpec.serviceAccount || 'default';
}

export function fieldVariable(name: string, fieldPath: string): EnvVar {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}

/** A namespace whose pods may mount host paths, which only this Pod Security level allows. */
export function privilegedNamespace(name: string, ownLabels: Labels = {}): KubeObject {
  const levels = ['audit', 'enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged']);
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { ...ownLabels, ...Object.fromEntries(levels) } },
  };
}

/** The shell line that restarts a workload. */
export function restartCommand({ kind, metadata: { name, namespace } }: Pick<KubeObject, 'kind' | 'metadata'>): string {
  const inNamespace = namespace ? ['--namespace', namespace] : [];
  return shellLine(['kubectl', 'rollout', 'restart', `${kind.toLowerCase()}/${name}`, ...inNamespace]);
}
