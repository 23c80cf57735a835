import { Construct } from 'constructs';
import { Sourced } from '../../core/kube/object';
import { cleanBase64 } from '../../core/olm/catalog/bundle';
import { catalogDocuments, catalogFiles, CatalogMember, DeprecationEntry } from '../../core/olm/catalog/documents';
import { channelsIn, keepUntouchedFiles, refuseDoubling, withMembersAdded } from '../../core/olm/catalog/existing';
import { CatalogContents, readCatalog } from '../../core/olm/catalog/read';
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
import { CatalogProps, CatalogUpgrade, Deprecation } from './catalog-props';
import { range, writeOutput } from './common';

export * from './catalog-props';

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
  existing: read.word,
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
  private readonly existing?: CatalogContents;

  constructor(scope: Construct, id: string, props: CatalogProps) {
    const where = pathOf(scope, id);
    const given: CatalogProps = read.struct(READERS, ['bundles'])(where, '', props);
    const existing = given.existing
      ? read.leadErrors(`${where}: existing`, () => readCatalog(given.existing!, { mayBeEmpty: true }))
      : undefined;
    checkProps(where, given, existing);
    const deprecations = (given.deprecations ?? []).map((deprecation, index) =>
      deprecationEntry(where, `deprecations[${index}]`, deprecation, given.bundles, existing),
    );
    super(scope, id);
    this.props = given;
    this.deprecations = deprecations;
    this.existing = existing;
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

    const { existing, node } = this;
    const options = { defaultChannel, linkByVersion, deprecations: this.deprecations };
    const documents = existing
      ? read.leadErrors(node.path, () => withMembersAdded(existing, members, options))
      : catalogDocuments(members, options);
    // An app that writes no catalog need not load their rules.
    const { findingsForWrite } = require('../../core/check/catalog') as typeof import('../../core/check/catalog');
    const imports = bundles.flatMap(({ definition: { _imported: contents } }, index) =>
      contents ? [{ ...members[index], contents, edges: [] }] : [],
    );
    const kept = new Map(existing?.documents.map((document) => [document.object, document]));
    const sourced = documents.map((document) => kept.get(document) ?? this.sourced(document));
    // What is published cannot be changed to quiet a warning.
    const findings = findingsForWrite(sourced, imports).filter(
      ({ at, severity }) => severity === 'error' || !kept.has(at.object),
    );
    reportFindings(this, findings);
    this.warnOfLostIcons(members);
    if (defaultChannel === undefined) this.warnOfAbsentDefaults();
    const files = catalogFiles(documents, baseImage);
    if (existing) {
      keepUntouchedFiles(files, documents, existing);
      read.leadErrors(node.path, () => refuseDoubling(existing, dir, files));
    }
    writeOutput(this, dir, 'catalog', files);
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

  private warnOfLostIcons(members: readonly CatalogMember[]): void {
    for (const { metadata, spec } of members.map(({ contents }) => contents.csv.object)) {
      const text = spec?.icon?.[0]?.base64data;
      if (!text || cleanBase64(text) !== undefined) continue;
      const fault = `the icon of ${metadata.name} is not base64, so the catalog leaves it out`;
      warn(this, `${this.node.path}: ${fault}. Give the definition another icon.`);
    }
  }

  private warnOfAbsentDefaults(): void {
    for (const [name, bundles] of groupBy(this.props.bundles, ({ packageName }) => packageName)) {
      const channels = new Set(channelsOf(bundles, this.existing));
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

function checkProps(where: string, props: CatalogProps, existing: CatalogContents | undefined): void {
  const { bundles, defaultChannel, upgrades = [] } = props;
  refuseTwins(where, bundles);
  checkChannel(where, 'defaultChannel', defaultChannel, channelsOf(bundles, existing));
  upgrades.forEach(({ bundle, channel }, index) => {
    checkMember(where, `upgrades[${index}].bundle`, bundle, bundles);
    checkChannel(where, `upgrades[${index}].channel`, channel, bundle.channels);
  });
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

function checkChannel(where: string, prop: string, channel: string | undefined, channels: string[]): void {
  if (channel !== undefined) read.oneOf(channels)(where, prop, channel);
}

/** The channels of the bundles' packages. */
function channelsOf(bundles: readonly Bundle[], existing: CatalogContents | undefined): string[] {
  const published = channelsIn(
    existing,
    bundles.map(({ packageName }) => packageName),
  );
  return [...new Set([...bundles.flatMap(({ channels }) => channels), ...published])];
}

function deprecationEntry(
  where: string,
  prop: string,
  { message, bundle, channel, packageName: named }: Deprecation,
  bundles: readonly Bundle[],
  existing: CatalogContents | undefined,
): DeprecationEntry {
  if (bundle) checkMember(where, `${prop}.bundle`, bundle, bundles);
  const packages = [...new Set((bundle ? [bundle] : bundles).map((each) => each.packageName))];
  const sole = packages.length === 1 ? packages[0] : undefined;
  const packageName: string = read.oneOf(packages)(where, `${prop}.packageName`, named ?? sole);
  if (bundle && channel !== undefined) {
    throw propError(where, `${prop}.channel`, channel, 'Deprecate the bundle and the channel in an entry each.');
  }
  const ofPackage = bundles.filter((each) => each.packageName === packageName);
  checkChannel(where, `${prop}.channel`, channel, channelsOf(ofPackage, existing));
  const schema = bundle ? 'olm.bundle' : channel ? 'olm.channel' : 'olm.package';
  return { packageName, message, reference: { schema, name: bundle?.definition.csvName ?? channel } };
}
