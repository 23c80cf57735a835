import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { OLM_API_VERSION } from '../../core/kube/olm';
import { addNodePool } from '../../core/kube/pods';
import { JsonObject } from '../../core/util/json';
import { ManifestObject } from '../app/manifest-object';
import { NodeTarget } from '../app/node-target';
import { apiObjectsOf, SharedObject } from '../app/shared-objects';
import { namedNamespace } from '../operator/read-options';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { addNamespace, GLOBAL_NAMESPACE, minutes, NAME_FROM_ID, priority } from './common';

/** The security context that OLM gives a catalog's pod. */
export enum CatalogSecurityContext {
  /** Passes the `restricted` Pod Security level. Images built on opm 1.23.2 or later can run so. */
  RESTRICTED = 'restricted',
  /** None, for older images. The namespace must allow the `baseline` level. */
  LEGACY = 'legacy',
}

export interface CatalogSourceProps {
  /** The catalog image, such as one built from what `Catalog.write` wrote. */
  readonly image: string;

  /**
   * The name that Subscriptions refer to.
   *
   * @default - the construct's id
   */
  readonly name?: string;

  /**
   * Subscriptions see the catalogs in their own namespace and in OLM's global one (`olm`, or `openshift-marketplace`).
   *
   * @default - the chart's namespace, else `olm`
   */
  readonly namespace?: string;

  /**
   * Whether to create the namespace.
   *
   * @default false
   */
  readonly createNamespace?: boolean;

  /**
   * The name that consoles show.
   *
   * @default - none
   */
  readonly displayName?: string;

  /**
   * Who consoles say that the catalog is from.
   *
   * @default - none
   */
  readonly publisher?: string;

  /**
   * When several catalogs can meet a dependency, the highest priority wins.
   *
   * @default 0
   */
  readonly priority?: number;

  /**
   * How often OLM looks for a new image behind the tag.
   *
   * @default - never
   */
  readonly pollIntervalMinutes?: number;

  /**
   * Secrets in the namespace with which to pull the catalog and its bundles.
   *
   * @default - none
   */
  readonly imagePullSecrets?: string[];

  /**
   * The nodes on which the catalog's pod runs.
   *
   * @default - any Linux node
   */
  readonly nodes?: NodeTarget;

  /**
   * The security context of the catalog's pod.
   *
   * @default - OLM chooses by the namespace's Pod Security level
   */
  readonly securityContextConfig?: CatalogSecurityContext;

  /**
   * Whether OLM copies `/configs` out of the image and serves it with its own opm. An image of data alone needs this,
   * and OLM v0.32 or later.
   *
   * @default false
   */
  readonly extractContent?: boolean;
}

const READERS: Record<keyof CatalogSourceProps, read.PropReader> = {
  image: read.image,
  // OLM makes a Service of the same name.
  name: read.matching(
    /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/,
    'Use at most 63 lower-case letters, digits and "-", starting with a letter and ending with a letter or digit.',
  ),
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  displayName: read.word,
  publisher: read.word,
  priority,
  pollIntervalMinutes: minutes,
  imagePullSecrets: read.listOf(read.objectName),
  nodes: read.nodes,
  securityContextConfig: read.oneOf(Object.values(CatalogSecurityContext)),
  extractContent: read.flag,
};

/** Makes a catalog image available to Subscriptions, with OLM v0. */
export class CatalogSource extends Construct {
  /** The name that Subscriptions refer to. */
  public readonly name: string;
  /** Where the catalog's pod runs. */
  public readonly namespace: string;

  private readonly resource: ApiObject;
  private readonly createdNamespace?: SharedObject;

  constructor(scope: Construct, id: string, props: CatalogSourceProps) {
    const where = pathOf(scope, id);
    const given: CatalogSourceProps = read.struct(READERS, ['image'])(where, '', props);
    const name = given.name ?? READERS.name(where, NAME_FROM_ID, id);
    const namespace = namedNamespace(where, scope, given.namespace) ?? GLOBAL_NAMESPACE;
    super(scope, id);
    this.name = name;
    this.namespace = namespace;
    if (given.createNamespace) this.createdNamespace = addNamespace(this, namespace);
    this.resource = new ManifestObject(this, 'Resource', {
      apiVersion: OLM_API_VERSION,
      kind: 'CatalogSource',
      metadata: { name, namespace },
      spec: this.specOf(given),
    });
  }

  /** The Namespace, if it is created here, and the CatalogSource. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf([this.createdNamespace, this.resource]);
  }

  private specOf(props: CatalogSourceProps): JsonObject {
    const { pollIntervalMinutes, securityContextConfig } = props;
    const pod: JsonObject = securityContextConfig ? { securityContextConfig } : {};
    if (props.extractContent) pod.extractContent = { catalogDir: '/configs' };
    if (props.nodes) addNodePool(pod, props.nodes._usedBy(this));
    return {
      sourceType: 'grpc',
      image: props.image,
      displayName: props.displayName,
      publisher: props.publisher,
      priority: props.priority,
      secrets: props.imagePullSecrets?.length ? props.imagePullSecrets : undefined,
      updateStrategy: pollIntervalMinutes && { registryPoll: { interval: `${pollIntervalMinutes}m` } },
      grpcPodConfig: Object.keys(pod).length > 0 ? pod : undefined,
    };
  }
}
read.register('CatalogSource', CatalogSource);
