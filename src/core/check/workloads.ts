import { describeObject, KubeObject, Sourced } from '../kube/object';
import { CONTAINER_LISTS, podTemplatesOf } from '../kube/pods';
import { Container, ContainerList, PodSpec } from '../kube/types';
import { oncePer } from '../util/collections';
import { isRecord, JsonObject, JsonPath } from '../util/json';
import { Cluster, Problem } from './rule';

/** A pod template, written in a manifest or made by an operator. */
export interface Workload {
  /** The object that the user wrote: the workload itself, or the custom resource that it is made of. */
  readonly at: Sourced;
  readonly object: KubeObject;
  readonly path: JsonPath;
  readonly spec: PodSpec;
}

const operandWorkloadsOf = oncePer(({ operands }: Cluster): Workload[] =>
  operands.flatMap(({ workload, madeFrom }) =>
    podTemplatesOf(workload).map(({ path, template }) => ({
      at: madeFrom,
      object: workload,
      path,
      spec: template.spec,
    })),
  ),
);

/** The workloads, operands included, that pass `wanted`. */
export function workloadsWhere(cluster: Cluster, wanted: (spec: PodSpec, object: KubeObject) => boolean): Workload[] {
  const written = cluster.objects.pods
    .filter(({ template, owner }) => wanted(template.spec, owner.object))
    .map(({ owner, path, template }) => ({ at: owner, object: owner.object, path, spec: template.spec }));
  return [...written, ...operandWorkloadsOf(cluster).filter(({ spec, object }) => wanted(spec, object))];
}

/** Where to report a field of a pod's spec. An operand's fields are in no manifest, so they have no path. */
export function placeIn({ at, object, path }: Workload, ...field: JsonPath): Pick<Problem, 'at' | 'path'> {
  return at.object === object ? { at, path: [...path, 'spec', ...field] } : { at };
}

/** The subject of a sentence about a workload. */
export function subjectOf({ at, object }: Workload): string {
  return at.object === object ? 'It' : `Its ${describeObject(object)}`;
}

type ContainerVisitor = (container: Container, list: ContainerList, index: number) => void;

/** Calls `visit` without making any list, since rules do this for every pod. */
export function forEachContainer(spec: PodSpec, visit: ContainerVisitor): void {
  for (let position = 0; position < CONTAINER_LISTS.length; position++) {
    const list = CONTAINER_LISTS[position];
    const containers = spec[list];
    if (!Array.isArray(containers)) continue;
    for (let index = 0; index < containers.length; index++) {
      if (isRecord(containers[index])) visit(containers[index], list, index);
    }
  }
}

/** Calls `visit` with each map in a list, and its index. Anything else is passed over. */
export function forEachRecord(list: unknown, visit: (item: JsonObject, index: number) => void): void {
  if (!Array.isArray(list)) return;
  for (let index = 0; index < list.length; index++) if (isRecord(list[index])) visit(list[index], index);
}
