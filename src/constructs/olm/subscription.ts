import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { KubeObject } from '../../core/kube/object';
import { OLM_API_VERSION } from '../../core/kube/olm';
import { addNodePool, mergeByName } from '../../core/kube/pods';
import { conform } from '../../core/operator/schema/conform';
import { isVersion, VERSION_FIX } from '../../core/operator/version-range';
import { propError } from '../../core/util/errors';
import { JsonObject } from '../../core/util/json';
import { ManifestObject } from '../app/manifest-object';
import { NodeTarget } from '../app/node-target';
import { apiObjectsOf, SharedObject } from '../app/shared-objects';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { CatalogSource } from './catalog-source';
import { addNamespace, GLOBAL_NAMESPACE, operatorNamespace } from './common';

/** Whether OLM installs and upgrades by itself. */
export enum InstallPlanApproval {
  /** Each InstallPlan runs at once. */
  AUTOMATIC = 'Automatic',
  /** Each InstallPlan, the first one too, waits for approval. */
  MANUAL = 'Manual',
}

export interface SubscriptionProps {
  /** The package to install, as the catalog names it. */
  readonly packageName: string;

  /**
   * The catalog, if this app defines it.
   *
   * @default - the one that `source` names
   */
  readonly catalogSource?: CatalogSource;

  /**
   * The name of a CatalogSource that is on the cluster, such as `community-operators`.
   *
   * @default - that of `catalogSource`; one of the two is required
   */
  readonly source?: string;

  /**
   * The namespace of `source`.
   *
   * @default - where OLM or OpenShift keeps its own catalog of that name; else `namespace` or the chart's; else `olm`
   */
  readonly sourceNamespace?: string;

  /**
   * The channel to follow.
   *
   * @default - the package's default channel
   */
  readonly channel?: string;

  /**
   * Holds the operator at this version: approval is manual, and `startingCSV` is `<packageName>.v<version>`.
   *
   * @default - follows the head of the channel
   */
  readonly version?: string;

  /**
   * The CSV to install first. Give it beside `version` if the package names its CSVs in another way.
   *
   * @default - that of `version`, else the head of the channel
   */
  readonly startingCsv?: string;

  /**
   * Whether InstallPlans wait for approval.
   *
   * @default - manual with `version`, else automatic
   */
  readonly installPlanApproval?: InstallPlanApproval;

  /**
   * The name of the Subscription.
   *
   * @default - `packageName`
   */
  readonly name?: string;

  /**
   * Where the operator runs. It needs exactly one OperatorGroup, which a Subscription never makes.
   *
   * @default - the chart's namespace, else `<packageName>-system`
   */
  readonly namespace?: string;

  /**
   * Whether to create the namespace.
   *
   * @default - only if neither `namespace` nor the chart names it
   */
  readonly createNamespace?: boolean;

  /**
   * Variables for each of the operator's containers, though not its init containers. They beat the CSV's.
   *
   * @default - the CSV's
   */
  readonly env?: k8s.EnvVar[];

  /**
   * Further sources of variables for each container.
   *
   * @default - the CSV's
   */
  readonly envFrom?: k8s.EnvFromSource[];

  /**
   * Requests and limits, which OLM sets on each container.
   *
   * @default - the CSV's
   */
  readonly resources?: k8s.ResourceRequirements;

  /**
   * The nodes to run on. OLM puts their labels in place of the CSV's `nodeSelector`, and adds the tolerations.
   *
   * @default - where the CSV says
   */
  readonly nodes?: NodeTarget;

  /**
   * Overrides the pods' affinity.
   *
   * @default - the CSV's
   */
  readonly affinity?: k8s.Affinity;

  /**
   * Volumes to add to the pods.
   *
   * @default - the CSV's
   */
  readonly volumes?: k8s.Volume[];

  /**
   * Mounts to add to each container.
   *
   * @default - the CSV's
   */
  readonly volumeMounts?: k8s.VolumeMount[];

  /**
   * Annotations for the Deployments and their pods. On a clash the CSV wins.
   *
   * @default - the CSV's
   */
  readonly annotations?: Record<string, string>;

  /**
   * The ServiceAccounts that the operator runs as. This sets nothing: it tells a `NamespaceScope` what the CSV holds.
   *
   * @default - not known
   */
  readonly serviceAccountNames?: string[];

  /**
   * Labels that the operator's pods already carry. This sets nothing, as OLM cannot; a `NamespaceScope` restarts by them.
   *
   * @default - not known
   */
  readonly podLabels?: Record<string, string>;
}

const READERS: Record<keyof SubscriptionProps, read.PropReader> = {
  packageName: read.objectName,
  catalogSource: read.instanceOf('CatalogSource', 'Give a CatalogSource, or give its name as source.'),
  source: read.objectName,
  sourceNamespace: read.dnsLabel,
  channel: read.word,
  version: read.satisfying(isVersion, VERSION_FIX),
  startingCsv: read.objectName,
  installPlanApproval: read.oneOf(Object.values(InstallPlanApproval)),
  name: read.objectName,
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  env: read.envList,
  envFrom: read.kube('EnvFrom[]'),
  // The CRD takes no fraction as a number, so 0.5 becomes "500m".
  resources: (where, prop, value) => conform(read.resources(where, prop, value), 'Resources').value,
  nodes: read.nodes,
  affinity: read.kube('Affinity'),
  volumes: read.kube('Volume[]'),
  volumeMounts: read.kube('VolumeMount[]'),
  annotations: read.annotations,
  serviceAccountNames: read.listOf(read.objectName),
  podLabels: read.labels,
};

const CONFIG_PROPS = ['env', 'envFrom', 'resources', 'affinity', 'volumes', 'volumeMounts', 'annotations'] as const;

/** The catalogs that come with OLM and with OpenShift, and their namespaces. */
const STOCK_CATALOGS = new Map([
  ['operatorhubio-catalog', GLOBAL_NAMESPACE],
  ['redhat-operators', 'openshift-marketplace'],
  ['certified-operators', 'openshift-marketplace'],
  ['community-operators', 'openshift-marketplace'],
  ['redhat-marketplace', 'openshift-marketplace'],
]);

/** Installs an operator from a catalog with OLM v0. */
export class Subscription extends Construct {
  /** The name of the Subscription. */
  public readonly name: string;
  /** Where the operator runs. */
  public readonly namespace: string;
  /** The package that is installed. */
  public readonly packageName: string;
  /** The ServiceAccounts that the operator runs as, if they were given. */
  public readonly serviceAccountNames?: string[];
  /** The labels of the operator's pods, if they were given. */
  public readonly podLabels?: Record<string, string>;

  private readonly resource: ApiObject;
  private readonly createdNamespace?: SharedObject;
  private readonly config: JsonObject = {};

  constructor(scope: Construct, id: string, props: SubscriptionProps) {
    const where = pathOf(scope, id);
    const given: SubscriptionProps = read.struct(READERS, ['packageName'])(where, '', props);
    checkVersion(where, given);
    checkSource(where, given);
    const { namespace, isNamed, creates } = operatorNamespace(where, scope, given);
    super(scope, id);
    this.name = given.name ?? given.packageName;
    this.namespace = namespace;
    this.packageName = given.packageName;
    this.serviceAccountNames = given.serviceAccountNames;
    this.podLabels = given.podLabels;
    for (const prop of CONFIG_PROPS) if (given[prop]) this.config[prop] = given[prop];
    if (given.nodes) addNodePool(this.config, given.nodes._usedBy(this));

    const spec = specOf(given, isNamed ? namespace : GLOBAL_NAMESPACE);
    const produce = (): KubeObject => ({
      apiVersion: OLM_API_VERSION,
      kind: 'Subscription',
      metadata: { name: this.name, namespace },
      spec: { ...spec, config: Object.keys(this.config).length > 0 ? this.config : undefined },
    });
    if (creates) this.createdNamespace = addNamespace(this, namespace);
    this.resource = new ManifestObject(this, 'Resource', produce(), { produce });
  }

  /** The Namespace, if it is created here, and the Subscription. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf([this.createdNamespace, this.resource]);
  }

  /**
   * Merges variables, as plain JSON, into `spec.config.env` by name.
   *
   * @internal
   */
  public _addEnv(env: JsonObject | readonly JsonObject[]): void {
    this.config.env = mergeByName(this.config.env, [env].flat());
  }
}
read.register('Subscription', Subscription);

function specOf(props: SubscriptionProps, defaultSourceNamespace: string): JsonObject {
  const isHeld = props.version !== undefined;
  return {
    name: props.packageName,
    channel: props.channel,
    source: props.catalogSource?.name ?? props.source,
    sourceNamespace:
      props.catalogSource?.namespace ??
      props.sourceNamespace ??
      STOCK_CATALOGS.get(props.source!) ??
      defaultSourceNamespace,
    startingCSV: props.startingCsv ?? (isHeld ? `${props.packageName}.v${props.version}` : undefined),
    installPlanApproval: isHeld
      ? InstallPlanApproval.MANUAL
      : (props.installPlanApproval ?? InstallPlanApproval.AUTOMATIC),
  };
}

function checkVersion(
  where: string,
  { packageName, version, startingCsv, installPlanApproval }: SubscriptionProps,
): void {
  if (version === undefined) return;
  if (installPlanApproval === InstallPlanApproval.AUTOMATIC) {
    const fix = `OLM would then upgrade past version ${version}. Remove one of the two.`;
    throw propError(where, 'installPlanApproval', installPlanApproval, fix);
  }
  if (startingCsv === undefined && !DNS_SUBDOMAIN.accepts(`${packageName}.v${version}`)) {
    throw propError(where, 'version', version, "It cannot be part of a CSV's name. Give that name as startingCsv too.");
  }
}

function checkSource(where: string, props: SubscriptionProps): void {
  if (!props.catalogSource && props.source === undefined) {
    const fix = 'Name a CatalogSource, such as "community-operators", or give one as catalogSource.';
    throw propError(where, 'source', undefined, fix);
  }
  for (const prop of ['source', 'sourceNamespace'] as const) {
    if (!props.catalogSource || props[prop] === undefined) continue;
    throw propError(where, prop, props[prop], 'catalogSource says that already. Remove one of the two.');
  }
}
