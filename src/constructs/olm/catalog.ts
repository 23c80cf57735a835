import { Construct } from 'constructs';
import { Sourced } from '../../core/kube/object';
import { catalogDocuments, catalogFiles, CatalogMember, DeprecationEntry } from '../../core/olm/catalog/documents';
import { groupBy } from '../../core/util/collections';
import { InputError, propError } from '../../core/util/errors';
import { JsonObject } from '../../core/util/json';
import { reportFindings } from '../app/check-pass';
import { isCollecting, rewriteSideOutput } from '../app/image-pass';
import { sideOutputs } from '../app/pass';
import { installRootHook } from '../app/stages';
import { pathOf, warn } from '../props/diagnostics';
import * as read from '../props/read';
import { Bundle } from './bundle';
import { range, writeOutput } from './common';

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
   * The default channel of each package that has a channel of this name.
   *
   * @default - the one chosen by the newest bundle that chose one; else `stable`; else the newest bundle's first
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
   * The image with `/bin/opm` on which the Dockerfile builds. No policy rewrites it.
   *
   * @default "quay.io/operator-framework/opm:v1.73.0"
   */
  readonly baseImage?: string;
}

const DEFAULT_BASE_IMAGE = 'quay.io/operator-framework/opm:v1.73.0';

const bundleValue = read.instanceOf('Bundle', 'Give a Bundle.');

const UPGRADE_READERS: Record<keyof CatalogUpgrade, read.PropReader> = {
  bundle: bundleValue,
  channel: read.word,
  replaces: read.orEmpty(read.objectName),
  skips: read.listOf(read.objectName),
  skipRange: read.orEmpty(range),
};

const DEPRECATION_READERS: Record<keyof Deprecation, read.PropReader> = {
  message: read.word,
  bundle: bundleValue,
  channel: read.word,
  packageName: read.word,
};

const READERS: Record<keyof CatalogProps, read.PropReader> = {
  bundles: read.listOf(bundleValue, 1),
  defaultChannel: read.word,
  upgrades: read.listOf(read.struct(UPGRADE_READERS, ['bundle'])),
  linkByVersion: read.flag,
  deprecations: read.listOf(read.struct(DEPRECATION_READERS, ['message'])),
  baseImage: read.image,
};

/** A file-based catalog. It needs no Chart, and adds nothing to `dist/`: call `write`. */
export class Catalog extends Construct {
  private readonly props: CatalogProps;
  private readonly deprecations: DeprecationEntry[];

  constructor(scope: Construct, id: string, props: CatalogProps) {
    const where = pathOf(scope, id);
    const given = readProps(where, props);
    const deprecations = (given.deprecations ?? []).map((deprecation, index) =>
      deprecationEntry(where, `deprecations[${index}]`, deprecation, given.bundles),
    );
    super(scope, id);
    this.props = given;
    this.deprecations = deprecations;
    sideOutputs.of(this.node.root).push({ construct: this, documents: () => this.imageEntries() });
    installRootHook(this);
  }

  /**
   * Checks the bundles and the upgrade graph, and writes `configs/<package>/catalog.yaml` and a Dockerfile to a folder.
   *
   * It replaces and removes only files from an earlier `write`. If it throws, the folder is as it was.
   */
  public write(dir: string): void {
    read.word(this.node.path, 'dir', dir);
    const { bundles, defaultChannel, linkByVersion, baseImage = DEFAULT_BASE_IMAGE } = this.props;
    const images = this.imageEntries();
    rewriteSideOutput(this, images);
    const members = mapTogether(bundles, (bundle, index) => this.memberOf(bundle, images[index].object.image));
    if (isCollecting()) return;

    const documents = catalogDocuments(members, { defaultChannel, linkByVersion, deprecations: this.deprecations });
    // An app that writes no catalog need not load their rules.
    const { findingsForWrite } = require('../../core/check/catalog') as typeof import('../../core/check/catalog');
    const imports = bundles.flatMap(({ definition: { _imported: contents } }, index) =>
      contents ? [{ ...members[index], contents, edges: [] }] : [],
    );
    const sourced = documents.map((document) => this.sourced(document));
    reportFindings(this, findingsForWrite(sourced, imports));
    if (defaultChannel === undefined) this.warnOfAbsentDefaults();
    writeOutput(this, dir, 'catalog', catalogFiles(documents, baseImage));
  }

  /** A catalog's policies see only the bundles' own images. The rest must stay as each bundle has them. */
  private imageEntries(): Sourced<JsonObject>[] {
    return this.props.bundles.map(({ packageName, definition, image }) =>
      this.sourced({ schema: 'olm.bundle', package: packageName, name: definition.csvName, image }),
    );
  }

  private memberOf(bundle: Bundle, image: string | undefined): CatalogMember {
    return {
      contents: bundle._finalContents(),
      packageName: bundle.packageName,
      image,
      channels: bundle.channels,
      defaultChannel: bundle._chosenDefaultChannel,
      edges: this.props.upgrades?.filter((upgrade) => upgrade.bundle === bundle) ?? [],
    };
  }

  private warnOfAbsentDefaults(): void {
    for (const [name, bundles] of groupBy(this.props.bundles, ({ packageName }) => packageName)) {
      const channels = new Set(bundles.flatMap((bundle) => bundle.channels));
      for (const { _chosenDefaultChannel: chosen } of bundles) {
        if (chosen === undefined || channels.has(chosen)) continue;
        const fault = `a bundle of ${name} has the default channel "${chosen}", but none is in it, so another is used`;
        warn(this, `${this.node.path}: ${fault}. Set defaultChannel to one of: ${[...channels].join(', ')}.`);
      }
    }
  }

  private sourced(object: JsonObject): Sourced<JsonObject> {
    return { object, origin: { constructPath: this.node.path } };
  }
}

/** As `map`, but goes on after bad input, and throws all of it as one error. */
function mapTogether<T, U>(items: readonly T[], convert: (item: T, index: number) => U): U[] {
  const faults: string[] = [];
  const results = items.flatMap((item, index) => {
    try {
      return [convert(item, index)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      faults.push(error.message);
      return [];
    }
  });
  if (faults.length > 0) throw new InputError(faults.join('\n'));
  return results;
}

function readProps(where: string, props: CatalogProps): CatalogProps {
  const given: CatalogProps = read.struct(READERS, ['bundles'])(where, '', props);
  const { bundles, defaultChannel, upgrades = [] } = given;
  refuseTwins(where, bundles);
  checkChannel(where, 'defaultChannel', defaultChannel, bundles);
  upgrades.forEach(({ bundle, channel }, index) => {
    checkMember(where, `upgrades[${index}].bundle`, bundle, bundles);
    checkChannel(where, `upgrades[${index}].channel`, channel, [bundle]);
  });
  return given;
}

function refuseTwins(where: string, bundles: readonly Bundle[]): void {
  const seen = new Map<string, Bundle>();
  for (const bundle of bundles) {
    const csv = `the CSV ${bundle.definition.csvName} of ${bundle.packageName}`;
    for (const key of bundle.image ? [csv, `the image ${bundle.image}`] : [csv]) {
      const first = seen.get(key);
      if (first) {
        throw new InputError(
          `${where}: in bundles, ${first.node.path} and ${bundle.node.path} both have ${key}. Change one.`,
        );
      }
      seen.set(key, bundle);
    }
  }
}

function checkMember(where: string, prop: string, bundle: Bundle, bundles: readonly Bundle[]): void {
  if (!bundles.includes(bundle)) throw propError(where, prop, bundle.node.path, 'Add it to bundles too.');
}

function checkChannel(where: string, prop: string, channel: string | undefined, bundles: readonly Bundle[]): void {
  if (channel !== undefined) {
    read.oneOf([...new Set(bundles.flatMap(({ channels }) => channels))])(where, prop, channel);
  }
}

function deprecationEntry(
  where: string,
  prop: string,
  { message, bundle, channel, packageName: named }: Deprecation,
  bundles: readonly Bundle[],
): DeprecationEntry {
  if (bundle) checkMember(where, `${prop}.bundle`, bundle, bundles);
  const packages = [...new Set((bundle ? [bundle] : bundles).map((each) => each.packageName))];
  const sole = packages.length === 1 ? packages[0] : undefined;
  const packageName: string = read.oneOf(packages)(where, `${prop}.packageName`, named ?? sole);
  if (bundle && channel !== undefined) {
    throw propError(where, `${prop}.channel`, channel, 'Deprecate the bundle and the channel in an entry each.');
  }
  const ofPackage = bundles.filter((each) => each.packageName === packageName);
  checkChannel(where, `${prop}.channel`, channel, ofPackage);
  const schema = bundle ? 'olm.bundle' : channel ? 'olm.channel' : 'olm.package';
  return { packageName, message, reference: { schema, name: bundle?.definition.csvName ?? channel } };
}
