import { propError } from '../../manifest/errors';
import { compareText, deepEqual, isRecord } from '../../manifest/json';
import { DNS_LABEL } from '../../manifest/names';
import { KubeObject } from '../../manifest/object';
import { OperatorModel, OWN_NAMESPACE, supportedModesOf, Watched } from '../model';

/** OpenShift keeps an OperatorGroup for all namespaces here. */
export const GLOBAL_OPERATORS_NAMESPACE = 'openshift-operators';

/** Where an operator is installed. */
export interface Target {
  /** Leads each message. */
  readonly where: string;
  readonly namespace: string;
  readonly watched: Watched;
}

/** The namespace for an operator whose user names none. */
export function defaultNamespaceOf(model: OperatorModel): string {
  const suggested = model.csv.metadata.annotations?.['operatorframework.io/suggested-namespace'];
  const choices = [model.shipped?.namespace, namespaceTemplateOf(model)?.name, suggested];
  return choices.find(DNS_LABEL.accepts) ?? `${model.name.replaceAll('.', '-')}-system`;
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
  try {
    const { metadata } = JSON.parse(text);
    return isRecord(metadata) ? metadata : undefined;
  } catch {
    // It is only a suggestion, and OpenShift's console passes over a broken one too.
    return undefined;
  }
}

export function resolveWatched(watched: Watched, namespace: string): Watched {
  return watched && [...new Set(watched.map((name) => (name === OWN_NAMESPACE ? namespace : name)))].sort(compareText);
}

export function defaultWatchOf(model: OperatorModel, namespace: string, isCsv: boolean): Watched {
  if (isCsv && namespace === GLOBAL_OPERATORS_NAMESPACE) return undefined;
  const supported = supportedModesOf(model.csv);
  if (model.shipped?.watchVariable) {
    const watched = resolveWatched(model.shipped.watched, namespace);
    if (modesFor(watched, namespace).every((mode) => supported.includes(mode))) return watched;
  }
  return supported.includes('OwnNamespace') ? [namespace] : undefined;
}

/** Whether the operator watches what upstream's manifests do, and so needs no more access than they give. */
export function watchesAsShipped({ shipped }: OperatorModel, { namespace, watched }: Target): boolean {
  return shipped !== undefined && deepEqual(resolveWatched(shipped.watched, namespace), watched);
}

export function refuseUnsupportedWatch(model: OperatorModel, { where, namespace, watched }: Target): void {
  const supported = supportedModesOf(model.csv);
  const missing = modesFor(watched, namespace).filter((mode) => !supported.includes(mode));
  if (missing.length === 0) return;
  const fix =
    `That needs the install mode ${missing.join(' and ')}, and ${model.name} supports ${supported.join(', ') || 'none'}. ` +
    "Change watch, or the definition's installModes.";
  throw propError(where, 'watch', describeWatched(watched), fix);
}

export function describeWatched(watched: Watched): string {
  return watched?.join(', ') ?? 'all namespaces';
}

/** The install modes that OLM demands for these targets. */
function modesFor(watched: Watched, namespace: string): string[] {
  if (!watched) return ['AllNamespaces'];
  const own = watched.includes(namespace) ? ['OwnNamespace'] : [];
  if (watched.length > 1) return ['MultiNamespace', ...own];
  return own.length > 0 ? own : ['SingleNamespace'];
}
