import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { OLM_V1_API_VERSION } from '../../core/kube/olm';
import { JsonObject } from '../../core/util/json';
import { ManifestObject } from '../app/manifest-object';
import { apiObjectsOf, SharedObject } from '../app/shared-objects';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { ClusterCatalog } from './cluster-catalog';
import { addNamespace, operatorNamespace } from './common';

/** Which changes of version OLM v1 makes. */
export enum UpgradeConstraintPolicy {
  /** Only along the catalog's `replaces`, `skips` and `skipRange`. */
  CATALOG_PROVIDED = 'CatalogProvided',
  /** To any version, also an older one. */
  SELF_CERTIFIED = 'SelfCertified',
}

export interface ClusterExtensionProps {
  /** The package to install, as the catalog names it. */
  readonly packageName: string;

  /**
   * One version to hold, such as `1.2.0`, or a range to follow, such as `>=1.2.0, <2` or `~1.2`.
   *
   * @default - the highest version
   */
  readonly version?: string;

  /**
   * The channels to take bundles from.
   *
   * @default - all of them
   */
  readonly channels?: string[];

  /**
   * The one catalog to look in.
   *
   * @default - every catalog that matches `catalogLabels`
   */
  readonly catalog?: ClusterCatalog;

  /**
   * The labels of the catalogs to look in.
   *
   * @default - every catalog
   */
  readonly catalogLabels?: Record<string, string>;

  /**
   * The name of the ClusterExtension.
   *
   * @default - `packageName`
   */
  readonly name?: string;

  /**
   * Where the operator runs.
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
   * The ServiceAccount, in `namespace`, with whose rights OLM installs. Required up to OLM v1.10, ignored from v1.11.
   *
   * @default - none
   */
  readonly serviceAccountName?: string;

  /**
   * Which changes of version OLM makes.
   *
   * @default UpgradeConstraintPolicy.CATALOG_PROVIDED
   */
  readonly upgradeConstraintPolicy?: UpgradeConstraintPolicy;

  /**
   * Whether OLM blocks a change to a CRD that could lose data.
   *
   * @default true
   */
  readonly crdUpgradeSafety?: boolean;
}

const NAME_LABEL = 'olm.operatorframework.io/metadata.name';

// Unlike a skipRange, this is Masterminds' syntax. The CRD takes "*" only as the major or patch of a first term.
const IDENTIFIERS = String.raw`[\dA-Za-z-]+(\.[\dA-Za-z-]+)*`;
const PART = String.raw`(0|[1-9]\d*|[xX])`;
const OPERATOR = String.raw`(!=|>=|=>|<=|=<|~>|[=><~^])?\s*`;
const SUFFIX = String.raw`(-${IDENTIFIERS})?(\+${IDENTIFIERS})?`;
const FIRST_TERM = String.raw`${OPERATOR}v?(${PART}|\*)(\.${PART})?(\.(${PART}|\*))?${SUFFIX}`;
const LATER_TERM = String.raw`${OPERATOR}v?${PART}(\.(${PART}|\*))?(\.${PART})?${SUFFIX}`;
const CONSTRAINT = String.raw`^${FIRST_TERM}(( | ?, ?| ?\|\| ?)(?! )${LATER_TERM})*$`;

const READERS: Record<keyof ClusterExtensionProps, read.PropReader> = {
  packageName: read.objectName,
  version: read.satisfying(
    (value) =>
      typeof value === 'string' && value.length <= 64 && new RegExp(CONSTRAINT).test(value.trim().replace(/ +/g, ' ')),
    'Give a version or a range of at most 64 characters, as in "1.2.0", "1.2.x", "~1.2" or ">=1.2.0, <2".',
  ),
  channels: read.listOf(read.objectName),
  catalog: read.instanceOf('ClusterCatalog', 'Give a ClusterCatalog.'),
  catalogLabels: read.labels,
  name: read.dnsLabel,
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  serviceAccountName: read.objectName,
  upgradeConstraintPolicy: read.oneOf(Object.values(UpgradeConstraintPolicy)),
  crdUpgradeSafety: read.flag,
};

/** Installs an operator from a catalog with OLM v1. */
export class ClusterExtension extends Construct {
  /** The name of the ClusterExtension. */
  public readonly name: string;
  /** Where the operator runs. */
  public readonly namespace: string;

  private readonly resource: ApiObject;
  private readonly createdNamespace?: SharedObject;

  constructor(scope: Construct, id: string, props: ClusterExtensionProps) {
    const where = pathOf(scope, id);
    const given: ClusterExtensionProps = read.struct(READERS, ['packageName'])(where, '', props);
    const { namespace, creates } = operatorNamespace(where, scope, given);
    super(scope, id);
    this.name = given.name ?? given.packageName;
    this.namespace = namespace;
    if (creates) this.createdNamespace = addNamespace(this, namespace);
    this.resource = new ManifestObject(this, 'Resource', {
      apiVersion: OLM_V1_API_VERSION,
      kind: 'ClusterExtension',
      metadata: { name: this.name },
      spec: specOf(given, namespace),
    });
  }

  /** The Namespace, if it is created here, and the ClusterExtension. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf([this.createdNamespace, this.resource]);
  }
}

function specOf(props: ClusterExtensionProps, namespace: string): JsonObject {
  const { packageName, version, channels, upgradeConstraintPolicy, serviceAccountName } = props;
  const matchLabels = { ...props.catalogLabels, ...(props.catalog && { [NAME_LABEL]: props.catalog.name }) };
  const catalog = {
    packageName,
    version,
    channels: channels?.length ? channels : undefined,
    selector: Object.keys(matchLabels).length > 0 ? { matchLabels } : undefined,
    upgradeConstraintPolicy,
  };
  return {
    namespace,
    serviceAccount: serviceAccountName && { name: serviceAccountName },
    source: { sourceType: 'Catalog', catalog },
    install:
      props.crdUpgradeSafety === false ? { preflight: { crdUpgradeSafety: { enforcement: 'None' } } } : undefined,
  };
}
