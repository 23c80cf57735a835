import { DNS_LABEL } from '../../kube/names';
import { KubeObject } from '../../kube/object';
import { InputError, propError } from '../../util/errors';
import { compareText, deepEqual, isRecord, parseJsonObject, recordsIn } from '../../util/json';
import {
  mainContainerOf,
  modesFor,
  namespacesIn,
  OperatorModel,
  OWN_NAMESPACE,
  supportedModesOf,
  WATCH_VARIABLE,
  Watched,
} from '../model';

/** OpenShift keeps an OperatorGroup for all namespaces here. */
export const GLOBAL_OPERATORS_NAMESPACE = 'openshift-operators';

/** Where an operator is installed. */
export interface Target {
  /** Leads each message. */
  readonly where: string;
  readonly namespace: string;
  readonly watched: Watched;
  /** The user gave no `watch`. */
  readonly isDefaultWatch?: boolean;
}

/** The namespace for an operator whose user names none. */
export function defaultNamespaceOf(where: string, model: OperatorModel): string {
  const suggested = model.csv.metadata.annotations?.['operatorframework.io/suggested-namespace'];
  const own = `${model.name.replaceAll('.', '-')}-system`;
  const chosen = [model.shipped?.namespace, namespaceTemplateOf(model)?.name, suggested, own].find(DNS_LABEL.accepts);
  if (chosen !== undefined) return chosen;
  throw propError(where, 'namespace', undefined, `Give it, since the default, "${own}", cannot be a namespace's name.`);
}

/** Namespaces that come with the cluster. Owning one would put all that is in it at the mercy of a prune. */
export function belongsToCluster(namespace: string): boolean {
  return (
    ['default', GLOBAL_OPERATORS_NAMESPACE].includes(namespace) || /^kube-(system|public|node-lease)$/.test(namespace)
  );
}

/** The Namespace to create, with upstream's labels, since they set its Pod Security level. */
export function namespaceObject(model: OperatorModel, name: string): KubeObject {
  const template = namespaceTemplateOf(model);
  const labels = model.shipped?.namespaceLabels ?? template?.labels;
  const annotations = model.shipped?.namespaceAnnotations ?? template?.annotations;
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations } };
}

function namespaceTemplateOf({ csv }: OperatorModel): KubeObject['metadata'] | undefined {
  const text = csv.metadata.annotations?.['operatorframework.io/suggested-namespace-template'];
  if (text === undefined) return undefined;
  // It is only a suggestion, and OpenShift's console passes over a broken one too.
  const metadata = parseJsonObject(text)?.metadata;
  return isRecord(metadata) ? metadata : undefined;
}

export function resolveWatched(watched: Watched, namespace: string): Watched {
  return watched && [...new Set(watched.map((name) => (name === OWN_NAMESPACE ? namespace : name)))].sort(compareText);
}

export function defaultWatchOf(model: OperatorModel, namespace: string, isCsv: boolean): Watched {
  if (isCsv && namespace === GLOBAL_OPERATORS_NAMESPACE) return undefined;
  const supported = supportedModesOf(model.csv);
  if (model.shipped?.watchVariable || model.shipped?.bundleInput) {
    const watched = resolveWatched(model.shipped.watched, namespace);
    if (modesFor(watched, namespace).every((mode) => supported.includes(mode))) return watched;
  }
  return supported.includes('OwnNamespace') ? [namespace] : undefined;
}

/** Whether the operator watches what upstream's manifests do, and so needs no more access than they give. */
export function watchesAsShipped({ shipped }: OperatorModel, { namespace, watched }: Target): boolean {
  return shipped !== undefined && deepEqual(resolveWatched(shipped.watched, namespace), watched);
}

export function refuseUnsupportedWatch(model: OperatorModel, target: Target): void {
  const supported = supportedModesOf(model.csv);
  const missing = modesFor(target.watched, target.namespace).filter((mode) => !supported.includes(mode));
  if (missing.length === 0) return;
  const fix =
    `That needs the install mode ${missing.join(' and ')}, and ${model.name} supports ${supported.join(', ') || 'none'}. ` +
    "Change watch, or the definition's installModes.";
  throw watchError(target, fix);
}

export function watchError({ where, watched, isDefaultWatch }: Target, fix: string): InputError {
  return propError(where, isDefaultWatch ? 'watch, by default,' : 'watch', describeWatched(watched), fix);
}

/** A warning where the operator's own WATCH_NAMESPACE would undo the `watch` that the user gave. */
export function fixedWatchWarnings(model: OperatorModel, target: Target): string[] {
  const variable = recordsIn(mainContainerOf(model)?.env).find(({ name }) => name === WATCH_VARIABLE);
  const isOwn = variable?.valueFrom?.fieldRef?.fieldPath === 'metadata.namespace';
  if (target.isDefaultWatch || !variable || (variable.valueFrom && !isOwn)) return [];
  const fixed = resolveWatched(isOwn ? [OWN_NAMESPACE] : namespacesIn(variable.value), target.namespace);
  if (deepEqual(fixed, target.watched)) return [];
  const fault = `watch is ${describeWatched(target.watched)}, but ${WATCH_VARIABLE} tells the operator to watch ${describeWatched(fixed)}`;
  return [`${target.where}: ${fault}. Set that variable in env to match, or change watch.`];
}

export function describeWatched(watched: Watched): string {
  return watched?.join(', ') ?? 'all namespaces';
}
