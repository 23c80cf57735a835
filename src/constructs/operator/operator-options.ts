import type { k8s } from 'cdk8s-plus-27';
import { NodeTarget } from '../app/node-target';
import { Certificates } from './certificates';
import { Watch } from './watch';

/** How an operator gets onto a cluster. */
export enum InstallMethod {
  /** As ordinary objects, with no OLM. */
  MANIFESTS = 'manifests',
  /** As a ClusterServiceVersion that OLM runs, with no catalog. */
  CSV = 'csv',
}

/** Picks objects. An object must fit every field that is given, and at least one is needed. */
export interface ObjectMatch {
  /**
   * The object's API group, such as `apps`. The core group is the empty string.
   *
   * @default - any group
   */
  readonly apiGroup?: string;

  /**
   * The object's kind.
   *
   * @default - any kind
   */
  readonly kind?: string;

  /**
   * The object's name. A `*` stands for any text.
   *
   * @default - any name
   */
  readonly name?: string;
}

/** Where and how an operator is installed. Every operator construct takes these. */
export interface OperatorOptions {
  /**
   * The namespace that the operator runs in.
   *
   * @default - the chart's, else upstream's, else `<name>-system`
   */
  readonly namespace?: string;

  /**
   * Whether to write the Namespace, with upstream's labels.
   *
   * @default - only if neither `namespace` nor the chart names it, and it does not come with the cluster
   */
  readonly createNamespace?: boolean;

  /**
   * How to install it.
   *
   * @default InstallMethod.MANIFESTS
   */
  readonly install?: InstallMethod;

  /**
   * The namespaces that it acts in. Its `permissions` hold there and in its own namespace.
   *
   * @default - its own namespace if it supports that, else all; for a definition read from manifests, what they watch
   */
  readonly watch?: Watch;

  /**
   * Another image for the operator. With no tag or digest, the version is its tag; a chart's operator keeps its tag.
   *
   * @default - the definition's
   */
  readonly image?: string;

  /**
   * The nodes that its pods run on, added to the selectors and tolerations that they have.
   *
   * @default - wherever the definition lets them run
   */
  readonly nodes?: NodeTarget;

  /**
   * Variables for the operator's container, merged by name with the definition's.
   *
   * @default - only the definition's
   */
  readonly env?: k8s.EnvVar[];

  /**
   * The requests and limits of the operator's container, in place of the definition's.
   *
   * @default - the definition's
   */
  readonly resources?: k8s.ResourceRequirements;

  /**
   * The names of Secrets in the operator's namespace that its pods pull images with.
   *
   * @default - only the definition's
   */
  readonly imagePullSecrets?: string[];

  /**
   * Where its webhooks get a certificate in a plain install. OLM brings its own.
   *
   * @default - cert-manager; for a definition read from manifests, whatever they use
   */
  readonly certificates?: Certificates;

  /**
   * For a CSV install, the name of the CSV that is installed now. OLM hands over only from that one.
   *
   * @default - the definition's `replaces`
   */
  readonly replaces?: string;

  /**
   * Leave out the CRDs, because something else installs them.
   *
   * @default false
   */
  readonly skipCrds?: boolean;

  /**
   * Objects to leave out. An entry that matches none gets a warning.
   *
   * @default - nothing is left out
   */
  readonly omit?: ObjectMatch[];
}
