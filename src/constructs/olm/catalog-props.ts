import { Bundle } from './bundle';

/** How a bundle is reached, where its CSV does not say, or says otherwise. OLM follows the catalog. */
export interface CatalogUpgrade {
  /** The bundle to upgrade to. It must be among `bundles`. */
  readonly bundle: Bundle;

  /**
   * The channel in which these edges hold.
   *
   * @default - each of the bundle's channels
   */
  readonly channel?: string;

  /**
   * The name of the CSV that it replaces, such as `search-operator.v2.0.0`. An empty string removes the CSV's edge.
   *
   * @default - the CSV's
   */
  readonly replaces?: string;

  /**
   * The names of CSVs that go straight to this one, and that OLM no longer installs.
   *
   * @default - the CSV's
   */
  readonly skips?: string[];

  /**
   * The versions that go straight to this one, such as `>=1.0.0 <2.1.0`. An empty string removes the CSV's range.
   *
   * @default - the CSV's
   */
  readonly skipRange?: string;
}

/** A notice that OLM shows to those who use a bundle, a channel or a whole package. */
export interface Deprecation {
  /** Why, and what to use instead. */
  readonly message: string;

  /**
   * The bundle that is deprecated. It must be among `bundles`.
   *
   * @default - the channel, or with neither, the package
   */
  readonly bundle?: Bundle;

  /**
   * The channel that is deprecated.
   *
   * @default - the bundle, or with neither, the package
   */
  readonly channel?: string;

  /**
   * The package.
   *
   * @default - that of `bundle`, else the catalog's only one
   */
  readonly packageName?: string;
}

export interface CatalogProps {
  /** The bundles, of one package or several, in any order. Each brings its channels and its CSV's upgrade edges. */
  readonly bundles: Bundle[];

  /**
   * The folder of a published file-based catalog, to which `bundles` are added. Its other documents stay as they are.
   *
   * @default - none, so the catalog holds only `bundles`
   */
  readonly existing?: string;

  /**
   * The default channel of each package among `bundles` that has a channel of this name.
   *
   * @default - the one chosen by the newest bundle that chose one; else that of `existing`; else `stable`;
   * else the newest bundle's first
   */
  readonly defaultChannel?: string;

  /**
   * Edges to use in place of those in the CSVs.
   *
   * @default - the CSVs' own
   */
  readonly upgrades?: CatalogUpgrade[];

  /**
   * Whether each bundle replaces the next lower version in its channel, whatever its CSV says. `upgrades` still wins.
   *
   * @default false
   */
  readonly linkByVersion?: boolean;

  /**
   * What is deprecated.
   *
   * @default - nothing
   */
  readonly deprecations?: Deprecation[];

  /**
   * The image with `/bin/opm` on which `push` and the Dockerfile build. No policy rewrites it.
   *
   * With `scratch`, the image holds the data alone, and a `CatalogSource` of it needs `extractContent`.
   *
   * @default "quay.io/operator-framework/opm:v1.73.0"
   */
  readonly baseImage?: string;
}
