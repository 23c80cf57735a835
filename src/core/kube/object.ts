import { oneLine } from '../util/errors';
import { isRecord, Json } from '../util/json';
import { Origin } from '../util/origin';

export type Labels = Record<string, string>;

export interface ObjectMeta {
  name?: string;
  generateName?: string;
  namespace?: string;
  labels?: Labels;
  annotations?: Labels;
  [field: string]: Json;
}

/** A Kubernetes object as plain data. Readers guarantee these three fields; anything below may be malformed. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: Json;
}

export interface Sourced<T = KubeObject> {
  readonly object: T;
  readonly origin: Origin;
}

/** The API group, empty for the core group. */
export function groupOf(object: { readonly apiVersion: string }): string {
  const slash = object.apiVersion.indexOf('/');
  return slash < 0 ? '' : object.apiVersion.slice(0, slash);
}

export function versionOf(object: { readonly apiVersion: string }): string {
  return object.apiVersion.slice(object.apiVersion.indexOf('/') + 1);
}

/** Objects come in runs of one kind, and a string that was a key before is found sooner than a new one. */
let lastKind = { apiVersion: '', kind: '', groupKind: '' };

/** The kind as kubectl qualifies it: `Deployment.apps`, or `ConfigMap` in the core group. */
export function groupKindOf(object: { readonly apiVersion: string; readonly kind: string }): string {
  const { apiVersion, kind } = object;
  if (kind !== lastKind.kind || apiVersion !== lastKind.apiVersion) {
    const group = groupOf(object);
    lastKind = { apiVersion, kind, groupKind: group ? `${kind}.${group}` : kind };
  }
  return lastKind.groupKind;
}

/** Equal for two objects exactly when a cluster would store them as one. */
export function identityOf(object: KubeObject): string {
  return `${groupKindOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name ?? ''}`;
}

/** For messages: `Deployment ops/search`. */
export function describeObject(object: KubeObject): string {
  const { namespace, name, generateName } = object.metadata;
  return oneLine(`${object.kind} ${namespace ? `${namespace}/` : ''}${name ?? generateName ?? '(unnamed)'}`);
}

export function isKubeObject(document: Json): document is KubeObject {
  return typeof document?.apiVersion === 'string' && typeof document.kind === 'string' && isRecord(document.metadata);
}
