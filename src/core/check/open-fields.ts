import { Sourced } from '../kube/object';
import { isBuiltIn } from '../kube/scope';
import { oncePer } from '../util/collections';
import { isRecord, Json, JsonObject, JsonPath } from '../util/json';
import { Cluster } from './rule';

/** A field of a custom resource, known only by its name and surroundings. */
export interface OpenField {
  readonly at: Sourced;
  readonly path: JsonPath;
  readonly key: string;
  readonly value: Json;
}

/** The names under which operators take the values that they pass on to pods. */
const TELLING_NAME = /(tolerations|selector|labels|namespaces?|image|limits|requests|overhead)$/i;
/** Syntax that some operator expands or matches with, so that the text is not the final value. */
const PLACEHOLDER = /\{\{|[$%*?|]|^[!<>]/;
/** Their pods are checked as pods, and the rest of a CSV is descriptions and examples. */
const WORKLOAD_KINDS = new Set(['ClusterServiceVersion', 'DeploymentConfig']);

const openFieldsOf = oncePer(({ objects }: Cluster): OpenField[] => {
  const fields: OpenField[] = [];
  const isCustom = new Map<string, boolean>();
  for (const at of objects.all) {
    const { apiVersion, kind, spec } = at.object;
    if (!isCustom.has(apiVersion)) isCustom.set(apiVersion, !isBuiltIn(at.object));
    if (isCustom.get(apiVersion) && !WORKLOAD_KINDS.has(kind)) collect(at, spec, ['spec'], fields);
  }
  return fields;
});

function collect(at: Sourced, node: Json, path: (string | number)[], fields: OpenField[]): void {
  if (typeof node !== 'object' || node === null) return;
  for (const [key, value] of Array.isArray(node) ? node.entries() : Object.entries(node)) {
    path.push(key);
    if (typeof key === 'string' && TELLING_NAME.test(key)) fields.push({ at, path: [...path], key, value });
    collect(at, value, path, fields);
    path.pop();
  }
}

/** The fields under `spec` in every custom resource whose names match. `name` must narrow `TELLING_NAME`. */
export function openFields(cluster: Cluster, name: RegExp): OpenField[] {
  return openFieldsOf(cluster).filter(({ key }) => name.test(key));
}

/** Whether text in a custom resource is the value itself. */
export function isLiteral(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && !PLACEHOLDER.test(value);
}

/** Whether a value is a map of plain values, as labels and resource lists are. */
export function isFlatMap(value: unknown): value is JsonObject {
  return isRecord(value) && Object.values(value).every((item) => typeof item !== 'object');
}
