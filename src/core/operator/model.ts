import { KubeObject, Labels, Sourced } from '../kube/object';
import { fieldVariable, serviceAccountOf } from '../kube/pods';
import { Container, EnvVar, WorkloadSpec } from '../kube/types';
import { JsonObject, recordsIn } from '../util/json';
import { Origin } from '../util/origin';
import { Csv, CsvDeployment, Permission, WebhookDefinition } from './csv';
import { Omission } from './omission';

/** A registry+v1 bundle in memory. */
export interface BundleContents {
  readonly csv: Sourced<Csv>;
  /** The rest of `manifests/`: CRDs and extras. */
  readonly objects: readonly Sourced[];
  /** The map under `annotations:` in `metadata/annotations.yaml`. */
  readonly annotations: JsonObject;
  /** The text of every other file in `metadata/`, by name. */
  readonly metadataFiles: Readonly<Record<string, string>>;
  /** What is only carried along, by path in the bundle: documents that are no objects, binary files, `tests/`. */
  readonly otherFiles?: Readonly<Record<string, string | Buffer>>;
  /** Oddities met while reading, each with its file and line. */
  readonly warnings: readonly string[];
}

export const INSTALL_MODES: readonly string[] = ['OwnNamespace', 'SingleNamespace', 'MultiNamespace', 'AllNamespaces'];
export const WATCH_VARIABLE = 'WATCH_NAMESPACE';
export const TARGETS_ANNOTATION = 'olm.targetNamespaces';
export const TARGETS_FIELD = `metadata.annotations['${TARGETS_ANNOTATION}']`;

/** The namespaces that an operator watches, sorted. Undefined means all of them. */
export type Watched = readonly string[] | undefined;

export type PermissionList = 'permissions' | 'clusterPermissions';

/**
 * What an operator is, whatever installs it. Never changed once made, so models share their objects.
 * The CSV is the one account of its pods, rules and webhooks; every output is derived from it.
 */
export interface OperatorModel {
  /** The package's name. */
  readonly name: string;
  readonly csv: Csv;
  readonly origin: Origin;
  /** CRDs, and whatever else comes with the operator. */
  readonly objects: readonly Sourced[];
  /** Which of the CSV's containers is the operator itself. Undefined when the CSV runs nothing. */
  readonly main?: MainContainer;
  /** The variable that holds each operand's image. */
  readonly operandEnv: Readonly<Record<string, string>>;
  /** The bundle that the model was read from, before any change. */
  readonly imported?: BundleContents;
  /** The releases that `add` chose for what the bundle requires. */
  readonly dependencies?: readonly Dependency[];
  readonly shipped?: Shipped;
  /** Neither the manifests nor the user gave a version, so the CSV's only stands in for one. */
  readonly isUnversioned?: boolean;
  /** The tag for an image that has none, where that is not the version: a chart's version is not its operator's. */
  readonly imageTag?: string;
  /** The release that an import was read from, once its version has been changed and its CRDs have not. */
  readonly crdsFromVersion?: string;
  /** For an install that counts on a chart's CRDs, which the chart holds back. */
  readonly missingCrdsWarning?: string;
  readonly omissions?: readonly Omission[];
  readonly warnings: readonly string[];
}

/** A release that was chosen to meet what another one requires. */
export interface Dependency {
  readonly name: string;
  readonly version: string;
  /** The versions that would do, where the package is required by name. */
  readonly versionRange?: string;
  /** The required APIs that it provides. */
  readonly apis?: readonly Readonly<Record<'group' | 'version' | 'kind', string>>[];
}

export interface MainContainer {
  readonly deployment: string;
  readonly container: string;
}

/**
 * The parts of upstream's manifests that a CSV has no place for, or folds into its own fields.
 * An install uses them in place of generated objects, so that upstream's names survive.
 */
export interface Shipped {
  readonly namespace?: string;
  readonly namespaceLabels?: Labels;
  readonly namespaceAnnotations?: Labels;
  /** What the manifests watch as they stand, with `OWN_NAMESPACE` for the operator's own. */
  readonly watched: Watched;
  /** Upstream's WATCH_NAMESPACE, where it has one that says what is watched. */
  readonly watchVariable?: EnvVar;
  readonly deploymentAnnotations: ReadonlyMap<string, Labels | undefined>;
  /** The kind of an entry of the CSV's deployments, where the operator is a DaemonSet or a StatefulSet. */
  readonly workloadKinds?: ReadonlyMap<string, string>;
  readonly serviceAccounts: readonly Sourced[];
  /** Each of these three is undefined once that part of the CSV has been replaced. */
  readonly permissions?: readonly Sourced[];
  readonly clusterPermissions?: readonly Sourced[];
  readonly webhooks?: ShippedWebhooks;
  /** Set when the manifests were meant as the input of `operator-sdk generate bundle`. */
  readonly bundleInput?: { readonly scorecard?: KubeObject };
}

export interface ShippedWebhooks {
  readonly servers: readonly WebhookServer[];
  /** The Services and webhook configurations. */
  readonly objects: readonly Sourced[];
  /** What gives the servers their certificates: Certificates, Issuers and Secrets. */
  readonly certificates: readonly Sourced[];
}

/** A deployment that serves webhooks. */
export interface WebhookServer {
  readonly deployment: string;
  readonly service: string;
  /** The Secret that holds its certificate. */
  readonly secret: string;
}

/** Stands for the namespace that the operator is installed in. No namespace can have this name. */
export const OWN_NAMESPACE = '.';

/** The live `{ name, label, spec }` entries of a CSV. */
export function deploymentsOf(csv: Csv): CsvDeployment[] {
  return recordsIn(csv.spec?.install?.spec?.deployments);
}

/** What an entry of the CSV's deployments is in a plain install. */
export function kindOfWorkload({ shipped }: Pick<OperatorModel, 'shipped'>, name: string): string {
  return shipped?.workloadKinds?.get(name) ?? 'Deployment';
}

export function permissionsOf(csv: Csv, list: PermissionList): Permission[] {
  return recordsIn(csv.spec?.install?.spec?.[list]);
}

export function webhooksOf(csv: Csv): WebhookDefinition[] {
  return recordsIn(csv.spec?.webhookdefinitions);
}

export function supportedModesOf(csv: Csv): string[] {
  return recordsIn(csv.spec?.installModes).flatMap(({ type, supported }) => (supported === true ? [type] : []));
}

/** The install modes that OLM demands of a CSV in `namespace` for these targets. No target stands for all. */
export function modesFor(targets: Watched, namespace: string): string[] {
  if (!targets?.length) return ['AllNamespaces'];
  const own = targets.includes(namespace) ? ['OwnNamespace'] : [];
  if (targets.length > 1) return ['MultiNamespace', ...own];
  return own.length > 0 ? own : ['SingleNamespace'];
}

export function accountOfDeployment(deployment: { readonly spec?: WorkloadSpec }): string {
  return serviceAccountOf(deployment.spec?.template?.spec ?? {});
}

export function mainDeploymentOf({ csv, main }: Pick<OperatorModel, 'csv' | 'main'>): CsvDeployment | undefined {
  return deploymentsOf(csv).find(({ name }) => name === main?.deployment);
}

export function mainContainerOf(model: Pick<OperatorModel, 'csv' | 'main'>): Container | undefined {
  const containers = recordsIn(mainDeploymentOf(model)?.spec?.template?.spec?.containers);
  return containers.find(({ name }) => name === model.main?.container);
}

/** A published CSV may lack `spec.version`; its name then tells. */
export function operatorVersionOf(csv: Csv): string {
  return String(csv.spec?.version ?? /\.v?(\d+\.\d+.*)$/.exec(csv.metadata.name ?? '')?.[1] ?? '');
}

/** OLM only annotates the pod with its targets; this hands them to the operator. */
export function watchVariable(): EnvVar {
  return fieldVariable(WATCH_VARIABLE, TARGETS_FIELD);
}

/** What a value of WATCH_NAMESPACE stands for. */
export function namespacesIn(value: unknown): Watched {
  const names = String(value ?? '').match(/[^\s,]+/g);
  return names ?? undefined;
}

export function generated(object: KubeObject): Sourced {
  return { object, origin: {} };
}
