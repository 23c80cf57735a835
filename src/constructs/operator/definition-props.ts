import type { k8s } from 'cdk8s-plus-27';
import { OwnedApi, RequiredApi } from './apis';
import { OperatorListing } from './listing';
import { ObjectMatch } from './operator-options';
import { Webhook } from './webhook';

/** A way of watching namespaces that an operator supports. */
export enum InstallMode {
  /** The namespace that it runs in. */
  OWN_NAMESPACE = 'OwnNamespace',
  /** One other namespace. */
  SINGLE_NAMESPACE = 'SingleNamespace',
  /** Several namespaces. */
  MULTI_NAMESPACE = 'MultiNamespace',
  /** Every namespace. */
  ALL_NAMESPACES = 'AllNamespaces',
}

/** The optional parts of a definition. The defaults are those of a new one; a changed or imported one keeps its own. */
export interface OperatorDefinitionOptions extends OperatorListing {
  /**
   * The images that the operator starts, by name. Each is put in the variable `RELATED_IMAGE_<NAME>` and in
   * `relatedImages`. Merged by name.
   *
   * @default - no operands
   */
  readonly operands?: Record<string, string>;

  /**
   * For an operand, the variable that the operator reads instead of `RELATED_IMAGE_<NAME>`.
   *
   * @default - `RELATED_IMAGE_<NAME>` for each
   */
  readonly operandEnv?: Record<string, string>;

  /**
   * More images to mirror with the operator, by name, that are in no variable. Merged by name.
   *
   * @default - only those of containers and operands
   */
  readonly relatedImages?: Record<string, string>;

  /**
   * Files or folders that hold the operator's CRDs. Merged by name.
   *
   * @default - no CRDs
   */
  readonly crds?: string[];

  /**
   * Files or folders of other objects that come with the operator, such as a metrics Service. Merged by kind and name.
   *
   * @default - no other objects
   */
  readonly manifests?: string[];

  /**
   * What the operator may do in its own namespace and in each that it watches.
   *
   * @default - nothing
   */
  readonly permissions?: k8s.PolicyRule[];

  /**
   * What the operator may do everywhere, whatever it watches.
   *
   * @default - nothing
   */
  readonly clusterPermissions?: k8s.PolicyRule[];

  /**
   * The webhooks that the operator serves.
   *
   * @default - no webhooks
   */
  readonly webhooks?: Webhook[];

  /**
   * The ways of watching that the operator supports. It is told what to watch in `WATCH_NAMESPACE`.
   *
   * @default - all four, or AllNamespaces alone where there is a conversion webhook
   */
  readonly installModes?: InstallMode[];

  /**
   * How a console shows the kinds of `crds`.
   *
   * @default - by their kinds and schemas
   */
  readonly ownedApis?: OwnedApi[];

  /**
   * Kinds of other operators that this one needs.
   *
   * @default - none
   */
  readonly requiredApis?: RequiredApi[];

  /**
   * The name of the operator's Deployment. Where an import has one of this name, it is taken as the operator's.
   *
   * @default - the operator's name
   */
  readonly deploymentName?: string;

  /**
   * The name of the operator's container. In an import, it says which container `image`, `env` and `resources` change.
   *
   * @default "manager"
   */
  readonly containerName?: string;

  /**
   * The ServiceAccount that the operator runs as.
   *
   * @default - the operator's name
   */
  readonly serviceAccountName?: string;

  /**
   * How many pods to run. More than one needs leader election.
   *
   * @default 1
   */
  readonly replicas?: number;

  /**
   * The program to run.
   *
   * @default - the image's entry point
   */
  readonly command?: string[];

  /**
   * The program's arguments.
   *
   * @default - the image's
   */
  readonly args?: string[];

  /**
   * Variables for the operator's container. Merged by name.
   *
   * @default - `WATCH_NAMESPACE` and those of the operands
   */
  readonly env?: k8s.EnvVar[];

  /**
   * The container's requests and limits.
   *
   * @default - requests of 10m CPU and 64Mi, and no limits
   */
  readonly resources?: k8s.ResourceRequirements;

  /**
   * The container's ports, for a Service that names them.
   *
   * @default - none; webhooks need none
   */
  readonly ports?: k8s.ContainerPort[];

  /**
   * When to restart the container.
   *
   * @default - only when it exits
   */
  readonly livenessProbe?: k8s.Probe;

  /**
   * When the pod is ready.
   *
   * @default - once it has started
   */
  readonly readinessProbe?: k8s.Probe;

  /**
   * The container's security settings. Merged by field.
   *
   * @default - those that the `restricted` Pod Security level demands; the image needs a numeric, non-root user
   */
  readonly securityContext?: k8s.SecurityContext;

  /**
   * The pod's volumes. Merged by name.
   *
   * @default - only that of the webhooks' certificate
   */
  readonly volumes?: k8s.Volume[];

  /**
   * Where the container mounts them. Merged by path.
   *
   * @default - only that of the webhooks' certificate
   */
  readonly volumeMounts?: k8s.VolumeMount[];

  /**
   * The name of the CSV that this one upgrades, such as `search-operator.v2.0.0`. An empty one means none.
   *
   * @default - none, or after a change of version the CSV that it was
   */
  readonly replaces?: string;

  /**
   * The names of CSVs that a catalog upgrades from without installing them on the way.
   *
   * @default - none
   */
  readonly skips?: string[];

  /**
   * The versions that a catalog upgrades straight from, such as `>=1.0.0 <2.1.0`. An empty one means none.
   *
   * @default - none
   */
  readonly skipRange?: string;
}

/** What a new definition is made of. */
export interface OperatorDefinitionProps extends OperatorDefinitionOptions {
  /** The operator's name, which is also its package's. Its objects are named after it. */
  readonly name: string;

  /** A semantic version with no leading `v`. */
  readonly version: string;

  /** The operator's image. With no tag or digest, the version is its tag. */
  readonly image: string;
}

/** Changes to a definition, or to what is read from manifests. What is left out stays as it is. */
export interface OperatorDefinitionChanges extends OperatorDefinitionOptions {
  /**
   * The name of the operator's package.
   *
   * @default - unchanged; for manifests, the Deployment's name without `-controller-manager`
   */
  readonly name?: string;

  /**
   * A semantic version with no leading `v`.
   *
   * @default - unchanged; for manifests, the tag of the operator's image, or 0.0.0 if that is no version
   */
  readonly version?: string;

  /**
   * The operator's image. With no tag or digest, the version is its tag.
   *
   * @default - unchanged, except that a tag that was the version follows it
   */
  readonly image?: string;

  /**
   * Objects to leave out. An entry that matches none gets a warning.
   *
   * @default - nothing is left out
   */
  readonly omit?: ObjectMatch[];
}
