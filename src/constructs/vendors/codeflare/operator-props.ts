import { CatalogSource } from '../../olm/catalog-source';
import { OperatorOptions } from '../../operator/operator-options';
import { CodeFlareConfig } from './config-props';

/** Of the options that all operators share, those that a Subscription cannot carry out need `bundle`. */
export interface CodeFlareOperatorProps extends OperatorOptions {
  /**
   * The release, such as `0.2.3`, the last that has `Mcad` and `InstaScale`, or `1.16.0`.
   *
   * @default - that of `bundle`; one of the two is required
   */
  readonly version?: string;

  /**
   * A known release to treat `version` as, for a build that this library does not know.
   *
   * @default - `version` must be a known release
   */
  readonly basedOn?: string;

  /**
   * The folder of your copy of the operator's bundle. It is installed with no catalog, in the way that `install` says.
   *
   * @default - a Subscription installs it from the catalog
   */
  readonly bundle?: string;

  /**
   * The catalog to subscribe to, if this app defines it.
   *
   * @default - the one that `source` names
   */
  readonly catalogSource?: CatalogSource;

  /**
   * The name of the CatalogSource to subscribe to.
   *
   * @default "community-operators"
   */
  readonly source?: string;

  /**
   * The namespace of `source`.
   *
   * @default "openshift-marketplace"
   */
  readonly sourceNamespace?: string;

  /**
   * The operator's settings, for 1.16.0. A change restarts the operator, which reads them only at start.
   *
   * @default - no ConfigMap is written, and the operator creates one with its defaults
   */
  readonly config?: CodeFlareConfig;

  /**
   * The image that makes the certificates of Ray pods, from 1.6.0.
   *
   * @default - the release's own, written out so that an `ImagePolicy` reaches it
   */
  readonly certGeneratorImage?: string;

  /**
   * The image of the OAuth proxy before Ray dashboards, from 1.6.0.
   *
   * @default - the release's own, written out so that an `ImagePolicy` reaches it
   */
  readonly oauthProxyImage?: string;
}
