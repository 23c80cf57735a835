import { Sourced } from '../kube/object';
import { InputError, show } from '../util/errors';
import { displayName, manifestFiles, readText } from '../util/files';
import { isRecord, Json, JsonObject } from '../util/json';
import { describeOrigin, originAt } from '../util/origin';
import type { ParseOptions } from './parse';

const SERVER_METADATA = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const NAME_FIELDS = ['name', 'namespace'];
const JOB_LABELS = ['controller-uid', 'job-name'].flatMap((label) => [label, `batch.kubernetes.io/${label}`]);
const SERVER_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
];

/**
 * Every document in a file, a folder or standard input, Kubernetes object or not.
 * Lists are flattened, and an object dumped from a cluster loses what the server added.
 */
export function readDocuments(path: string, options: ParseOptions = {}): Sourced<Json>[] {
  return manifestFiles(path).flatMap((file) => documentsIn(readText(file), displayName(file), options));
}

/** As `readDocuments`, for text in hand. */
export function documentsIn(text: string, file: string, options: ParseOptions = {}): Sourced<Json>[] {
  // An app that reads no file need not load the parser.
  const { parseDocuments } = require('./parse') as typeof import('./parse');
  const documents = parseDocuments(text, file, options).flatMap(flatten);
  for (const { object } of documents) if (hasKind(object)) dropServerFields(object);
  return documents;
}

/** As `readDocuments`, where anything but a Kubernetes object is an error. */
export function readObjects(path: string, options: ParseOptions = {}): Sourced[] {
  return readDocuments(path, options).map(asObject);
}

/** Whether a document claims to be a Kubernetes object. `asObject` checks the claim. */
export function hasKind(document: Json): boolean {
  return isRecord(document) && typeof document.kind === 'string' && document.kind !== '';
}

/** Why a document is not what `KubeObject` guarantees. */
export interface ObjectFault {
  readonly path: string[];
  /** A clause that names the field and its value. */
  readonly fault: string;
  readonly fix: string;
}

/** Holds a document to what `KubeObject` guarantees. */
export function asObject(document: Sourced<Json>): Sourced {
  const { object, origin } = document;
  const found = objectFault(object);
  if (found) throw new InputError(`${describeOrigin(originAt(origin, found.path))}: ${found.fault}. ${found.fix}`);
  object.metadata ??= {};
  for (const field of NAME_FIELDS) if (object.metadata[field] === null) delete object.metadata[field];
  return document;
}

export function objectFault(object: Json): ObjectFault | undefined {
  if (!isRecord(object)) {
    return { path: [], fault: `${show(object)} is not a Kubernetes object`, fix: 'Remove it, or give another path.' };
  }
  for (const field of ['apiVersion', 'kind']) {
    if (typeof object[field] === 'string' && object[field] !== '') continue;
    const state = object[field] === undefined ? 'missing' : outline(object[field]);
    const fix = 'Set it, or move this document away if it is not a Kubernetes object.';
    return { path: [field], fault: `${field} is ${state}`, fix };
  }
  const { apiVersion, metadata } = object;
  if (!/^[^/]+(\/[^/]+)?$/.test(apiVersion)) {
    return {
      path: ['apiVersion'],
      fault: `apiVersion is ${show(apiVersion)}`,
      fix: 'Write it as "group/version", or "v1".',
    };
  }
  if (!isRecord(metadata ?? {})) {
    return { path: ['metadata'], fault: `metadata is ${outline(metadata)}`, fix: 'Make it a map.' };
  }
  const field = NAME_FIELDS.find((name) => typeof (metadata?.[name] ?? '') !== 'string');
  if (!field) return undefined;
  return {
    path: ['metadata', field],
    fault: `metadata.${field} reads as ${outline(metadata[field])}, which is not text`,
    fix: 'Quote it.',
  };
}

/** What is indented wrongly may be a Secret's data, so the content of a list or a map is not shown. */
function outline(value: Json): string {
  return Array.isArray(value) ? 'a list' : isRecord(value) ? 'a map' : show(value);
}

function flatten(document: Sourced<Json>): Sourced<Json>[] {
  const { object, origin } = document;
  if (Array.isArray(object)) {
    return object.flatMap((item, index) => flatten({ object: item, origin: originAt(origin, [index]) }));
  }
  if (object === null || (isRecord(object) && Object.keys(object).length === 0)) return [];
  const isList =
    hasKind(object) && object.kind.endsWith('List') && (Array.isArray(object.items) || object.items === null);
  if (!isList) return [document];

  // The server leaves the kind out of the items of a typed list.
  const type = object.kind === 'List' ? {} : { apiVersion: object.apiVersion, kind: object.kind.replace(/List$/, '') };
  const items = (object.items ?? []).map((item: Json) => (isRecord(item) ? { ...type, ...item } : item));
  return flatten({ object: items, origin: originAt(origin, ['items']) });
}

function dropServerFields(object: JsonObject): void {
  const { metadata } = object;
  if (!isRecord(metadata) || !(metadata.uid || metadata.resourceVersion || metadata.managedFields)) return;
  delete object.status;
  for (const field of SERVER_METADATA) delete metadata[field];
  if (object.apiVersion === 'batch/v1' && object.kind === 'Job') dropJobSelector(object);
  if (!isRecord(metadata.annotations)) return;
  for (const annotation of SERVER_ANNOTATIONS) delete metadata.annotations[annotation];
  if (Object.keys(metadata.annotations).length === 0) delete metadata.annotations;
}

/** The server ties a Job to its uid by a selector and labels, and refuses them in a new Job. */
function dropJobSelector({ metadata, spec }: JsonObject): void {
  if (!isRecord(spec) || spec.manualSelector) return;
  delete spec.selector;
  for (const holder of [metadata, spec.template?.metadata]) {
    if (!isRecord(holder?.labels)) continue;
    for (const label of JOB_LABELS) delete holder.labels[label];
    if (Object.keys(holder.labels).length === 0) delete holder.labels;
  }
}
