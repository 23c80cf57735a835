import { Construct } from 'constructs';
import { KubeObject, Sourced } from '../../core/kube/object';
import { allContainersOf } from '../../core/kube/pods';
import { bundleFiles } from '../../core/olm/bundle/files';
import {
  BUNDLE_ANNOTATIONS,
  channelsOf,
  defaultChannelOf,
  LAYOUT_ANNOTATIONS,
  withMetadataEntries,
} from '../../core/olm/bundle/metadata';
import { BundleContents } from '../../core/operator/model';
import { completeRelatedImages } from '../../core/operator/related-images';
import { unlistedImages } from '../../core/operator/unlisted-images';
import { propError } from '../../core/util/errors';
import { deepCopy, JsonObject, recordsIn } from '../../core/util/json';
import { originInConstruct } from '../../core/util/origin';
import { VENDORS } from '../../core/vendors';
import { reportFindings, targetAbove } from '../app/check-pass';
import { imageFinderAt, isCollecting, rewriteSideOutput } from '../app/image-pass';
import { sideOutputs } from '../app/pass';
import { installRootHook } from '../app/stages';
import { OperatorDefinition } from '../operator/operator-definition';
import { definitionValue } from '../operator/read-options';
import { pathOf, warn } from '../props/diagnostics';
import * as read from '../props/read';
import { range, writeOutput } from './common';

/** Another operator that OLM v0 must install first. */
export interface PackageDependency {
  /** Its package, as the catalog names it. */
  readonly packageName: string;
  /** The versions that will do, in the syntax of `skipRange`, such as `>=1.12.0`. */
  readonly versionRange: string;
}

export interface BundleProps {
  /** The operator. */
  readonly definition: OperatorDefinition;

  /**
   * The channels that the bundle is in.
   *
   * @default - those of an imported bundle, else `stable`
   */
  readonly channels?: string[];

  /**
   * The channel that a Subscription follows if it names none. It is the package's, so this bundle need not be in it.
   *
   * @default - that of an imported bundle, else the first of `channels`
   */
  readonly defaultChannel?: string;

  /**
   * Where you push the image built from this bundle. A `Catalog` refers to it.
   *
   * @default - none, so a `Catalog` holds the manifests inline, which only OLM v0 can install
   */
  readonly image?: string;

  /**
   * The package that the bundle is a version of.
   *
   * @default - the definition's name, which for an import is its package
   */
  readonly packageName?: string;

  /**
   * Further entries for `metadata/annotations.yaml` and the image's labels, such as `com.redhat.openshift.versions`.
   *
   * @default - those of an imported bundle
   */
  readonly annotations?: Record<string, string>;

  /**
   * Entries for `metadata/dependencies.yaml`. OLM v1 refuses a bundle that has any.
   *
   * @default - those of an imported bundle
   */
  readonly dependencies?: PackageDependency[];

  /**
   * Entries for `metadata/properties.yaml`, by type, such as `olm.maxOpenShiftVersion`.
   *
   * @default - those of an imported bundle
   */
  readonly properties?: Record<string, any>;

  /**
   * Whether to add to `relatedImages` every image that is found anywhere in the bundle, its samples included.
   *
   * A CSV that is not an unchanged import is always completed, though from its samples only if this is true.
   *
   * @default - only if a policy pins an image of the CSV, so that a plain import is written back as it was
   */
  readonly completeRelatedImages?: boolean;
}

const channelName = read.matching(/^[^\s,]+$/, 'Give a name with no comma or space, such as "stable" or "v1.2".');

const READERS: Record<keyof BundleProps, read.PropReader> = {
  definition: definitionValue,
  channels: read.listOf(channelName, 1),
  defaultChannel: channelName,
  image: read.image,
  packageName: read.dnsLabel,
  annotations: read.annotations,
  dependencies: read.listOf(
    read.struct({ packageName: read.dnsLabel, versionRange: range }, ['packageName', 'versionRange']),
  ),
  properties: read.mapOf(read.word, (_where, _prop, value) => deepCopy(value)),
  completeRelatedImages: read.flag,
};

/** A registry+v1 bundle. It needs no Chart, and adds nothing to `dist/`: call `write`. */
export class Bundle extends Construct {
  /** The operator. */
  public readonly definition: OperatorDefinition;
  /** The package that the bundle is a version of. */
  public readonly packageName: string;
  /** The channels that the bundle is in. */
  public readonly channels: string[];
  /** Where the bundle's image is pushed, before any policy. */
  public readonly image?: string;

  /**
   * The default channel, if the props or an import chose one.
   *
   * @internal
   */
  public readonly _chosenDefaultChannel?: string;

  private readonly props: BundleProps;

  constructor(scope: Construct, id: string, props: BundleProps) {
    const given = readProps(pathOf(scope, id), props);
    super(scope, id);
    const imported = given.definition._imported?.annotations ?? {};
    const importedChannels = channelsOf(imported);
    const importedDefault = defaultChannelOf(imported);
    const keepsDefault = given.channels?.some((channel) => channel === importedDefault) ?? true;
    this.props = given;
    this.definition = given.definition;
    this.packageName = given.packageName ?? given.definition.name;
    this.channels = [
      ...new Set(given.channels ?? (importedChannels.length > 0 ? importedChannels : [importedDefault ?? 'stable'])),
    ];
    this.image = given.image;
    this._chosenDefaultChannel = given.defaultChannel ?? (keepsDefault ? importedDefault : undefined);
    sideOutputs.of(this.node.root).push({ construct: this, documents: () => documentsOf(this.freshContents()) });
    installRootHook(this);
  }

  /**
   * Checks the bundle, and writes `manifests/`, `metadata/` and a Dockerfile to a folder.
   *
   * It replaces and removes only files from an earlier `write`. If it throws, the folder is as it was.
   */
  public write(dir: string): void {
    read.word(this.node.path, 'dir', dir);
    const contents = this._finalContents();
    if (!isCollecting()) writeOutput(this, dir, 'bundle', bundleFiles(contents, this.packageName));
  }

  /**
   * The bundle after the policies above it. Throws what the rules refuse.
   *
   * @internal
   */
  public _finalContents(): BundleContents {
    const contents = this.freshContents();
    const csv = contents.csv.object;
    const pinsBefore = countPins(csv);
    rewriteSideOutput(this, documentsOf(contents));
    if (isCollecting()) return contents;

    if (!this.definition._isUnchangedImport || (this.props.completeRelatedImages ?? countPins(csv) > pinsBefore)) {
      completeRelatedImages(csv, { ...vendorOperandEnv(csv), ...this.definition._model.operandEnv });
      // An author's sample may hold a placeholder, at which a mirroring tool would fail.
      const withSamples = this.props.completeRelatedImages ?? this.definition._isUnchangedImport;
      const others = unlistedImages(contents, imageFinderAt(this), withSamples).map(({ image }) => image);
      completeRelatedImages(csv, {}, others);
    }
    for (const warning of contents.warnings) warn(this, warning);
    if (this.definition._imported && !this.hasImportedAnnotations) {
      const supplied = `It is written as package ${this.packageName}, in ${this.channels.join(' and ')}.`;
      warn(this, `${this.node.path}: the imported bundle's metadata/annotations.yaml is missing or empty. ${supplied}`);
    }
    // An app that writes no bundle need not load their rules.
    const { findingsForWrite } = require('../../core/check/bundle') as typeof import('../../core/check/bundle');
    reportFindings(this, findingsForWrite(contents, this.definition._imported, targetAbove(this)));
    return contents;
  }

  private get hasImportedAnnotations(): boolean {
    return Object.keys(this.definition._imported?.annotations ?? {}).length > 0;
  }

  private freshContents(): BundleContents {
    const contents = this.definition._toBundleContents();
    const located = ({ object, origin }: Sourced): Sourced => ({
      object,
      origin: originInConstruct(origin, this.node.path),
    });
    const { dependencies = [], properties = {} } = this.props;
    return {
      ...contents,
      csv: located(contents.csv),
      objects: contents.objects.map(located),
      annotations: this.annotationsFrom(contents.annotations),
      metadataFiles: withMetadataEntries(contents.metadataFiles, dependencies, properties),
    };
  }

  /** An import keeps its own, gaps included, except for what the props set. */
  private annotationsFrom(own: JsonObject): JsonObject {
    const isNew = !this.hasImportedAnnotations;
    const all: JsonObject = { ...(isNew && LAYOUT_ANNOTATIONS), ...own, ...this.props.annotations };
    if (isNew || this.props.packageName) all[BUNDLE_ANNOTATIONS.package] = this.packageName;
    if (isNew || this.props.channels) all[BUNDLE_ANNOTATIONS.channels] = this.channels.join(',');
    if (isNew || this.props.channels || this.props.defaultChannel) {
      all[BUNDLE_ANNOTATIONS.defaultChannel] = this._chosenDefaultChannel ?? this.channels[0];
    }
    return all;
  }
}
read.register('Bundle', Bundle);

function documentsOf({ csv, objects }: BundleContents): Sourced[] {
  return [csv, ...objects];
}

/** The variables that a vendor knows to hold images, as operands of the same names. */
function vendorOperandEnv(csv: KubeObject): Record<string, string> {
  const variables = allContainersOf(csv)
    .flatMap(({ env }) => recordsIn(env).map(({ name }) => String(name)))
    .filter((name) => VENDORS.some(({ images }) => images?.variable?.(name)));
  return Object.fromEntries(variables.map((name) => [name.toLowerCase().replaceAll('_', '-'), name]));
}

function countPins(csv: KubeObject): number {
  return JSON.stringify(csv).split(/@sha\d{3}:/).length - 1;
}

function readProps(where: string, props: BundleProps): BundleProps {
  const given: BundleProps = read.struct(READERS, ['definition'])(where, '', props);
  for (const [name, key] of Object.entries(BUNDLE_ANNOTATIONS)) {
    const value = given.annotations?.[key];
    const fix = `Set the prop ${name === 'package' ? 'packageName' : name} instead.`;
    if (value !== undefined) throw propError(where, `annotations.${key}`, value, fix);
  }
  return given;
}
