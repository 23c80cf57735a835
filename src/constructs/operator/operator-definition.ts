import { ModelSource } from '../../core/helm/render-definition';
import { KubeObject } from '../../core/kube/object';
import { isUnchangedImport, toBundleContents } from '../../core/olm/bundle/definition';
import { isBundleFolder } from '../../core/olm/bundle/read';
import { applyChanges } from '../../core/operator/definition/apply-changes';
import { importedOf, modelFromObjects } from '../../core/operator/definition/from-objects';
import { modelFromProps } from '../../core/operator/definition/from-props';
import {
  BundleContents,
  generated,
  mainContainerOf,
  OperatorModel,
  operatorVersionOf,
  supportedModesOf,
} from '../../core/operator/model';
import { propError } from '../../core/util/errors';
import { deepCopy } from '../../core/util/json';
import { register, leadErrors, word } from '../props/read';
import { InstallMode, OperatorDefinitionChanges, OperatorDefinitionProps } from './definition-props';
import { ChartImportOptions } from './import-options';
import { readChanges } from './read-definition';
import { importBundle, importChart, importPackage } from './read-import';
import { objectsAt, refuseRepeats } from './read-objects';

/** jsii allows one constructor, so the factories hand it a finished model under this key. */
const MODEL = Symbol('model');

/** What an operator is, whatever installs it. Immutable: `withChanges` gives a new one. */
export class OperatorDefinition {
  /**
   * Reads a registry+v1 bundle. All that it holds is kept, and a bundle written from it equals it.
   *
   * @param dir the folder that holds `manifests/` and `metadata/`
   * @param options what to change
   */
  public static fromBundle(dir: string, options: OperatorDefinitionChanges = {}): OperatorDefinition {
    const where = 'OperatorDefinition.fromBundle';
    word(where, 'dir', dir);
    return OperatorDefinition._of(importBundle(where, dir, readChanges(where, options)));
  }

  /**
   * Reads a release that the `add` or `fetch` command put in `operators/`: a bundle, a file of manifests or a chart.
   *
   * @param packageName the package's name
   * @param release the release's version; for a chart, the chart's own
   * @param options what to change, and how to render a chart
   */
  public static fromPackage(
    packageName: string,
    release: string,
    options: ChartImportOptions = {},
  ): OperatorDefinition {
    const where = `OperatorDefinition.fromPackage${typeof packageName === 'string' ? `(${packageName})` : ''}`;
    const { model, source } = importPackage(where, packageName, release, options);
    return OperatorDefinition._of(model, source);
  }

  /**
   * Renders a Helm chart with the `helm` on the PATH. An install renders it again, for its own namespace and target.
   *
   * @param path the chart's folder or archive
   * @param options how to render it, and what to change
   */
  public static fromHelm(path: string, options: ChartImportOptions = {}): OperatorDefinition {
    const where = 'OperatorDefinition.fromHelm';
    const { model, source } = importChart(where, word(where, 'path', path), options);
    return OperatorDefinition._of(model, source);
  }

  /**
   * Reads the manifests that install an operator, such as kubebuilder's `dist/install.yaml`.
   * A plain install gives the same objects back, under the same names.
   *
   * @param path a YAML or JSON file, or a folder of them
   * @param options what the manifests do not say, and what to change
   */
  public static fromManifests(path: string, options: OperatorDefinitionChanges = {}): OperatorDefinition {
    const call = 'OperatorDefinition.fromManifests';
    if (typeof path === 'string' && leadErrors(call, () => isBundleFolder(path))) {
      throw propError(call, 'path', path, 'It is a bundle. Give it to OperatorDefinition.fromBundle.');
    }
    const objects = objectsAt('refuse')(call, 'path', path);
    const where = `${call}: ${path}`;
    const changes = readChanges(where, options);
    refuseRepeats(call, importedOf(objects, changes));
    return OperatorDefinition._of(modelFromObjects(where, objects, changes));
  }

  /**
   * As `fromManifests`, for objects in hand.
   *
   * @internal
   */
  public static _fromObjects(
    objects: readonly KubeObject[],
    options: OperatorDefinitionChanges = {},
  ): OperatorDefinition {
    const where = describe(options.name);
    return OperatorDefinition._of(
      modelFromObjects(where, deepCopy(objects).map(generated), readChanges(where, options)),
    );
  }

  /** @internal */
  public static _of(model: OperatorModel, source?: ModelSource): OperatorDefinition {
    const definition = new OperatorDefinition({ [MODEL]: model } as unknown as OperatorDefinitionProps);
    definition._source = source;
    return definition;
  }

  /** @internal */
  public readonly _model: OperatorModel;

  /**
   * For a chart, gives the model as it is in another namespace or version of Kubernetes.
   *
   * @internal
   */
  public _source?: ModelSource;

  constructor(props: OperatorDefinitionProps) {
    const where = describe(props?.name);
    this._model =
      (props as { [MODEL]?: OperatorModel } | undefined)?.[MODEL] ??
      modelFromProps(where, {
        ...readChanges(where, props, ['name', 'version', 'image']),
        name: props.name,
        version: props.version,
      });
  }

  /** The operator's name, which is also its package's. */
  public get name(): string {
    return this._model.name;
  }

  /** Its version, with no leading `v`. */
  public get version(): string {
    return operatorVersionOf(this._model.csv).replace(/^v/, '');
  }

  /** The name of its CSV, which a later release gives as `replaces`. */
  public get csvName(): string {
    return this._model.csv.metadata.name ?? '';
  }

  /** The title of its page in a catalog. */
  public get displayName(): string {
    return this._model.csv.spec?.displayName ?? this.name;
  }

  /** The image of the operator's container, before any `ImagePolicy`. Undefined for a bundle that runs nothing. */
  public get image(): string | undefined {
    return mainContainerOf(this._model)?.image;
  }

  /** The Deployment that holds the operator's container. Undefined for a bundle that runs nothing. */
  public get deploymentName(): string | undefined {
    return this._model.main?.deployment;
  }

  /** The ways of watching that it supports. */
  public get installModes(): InstallMode[] {
    const supported = supportedModesOf(this._model.csv);
    return Object.values(InstallMode).filter((mode) => supported.includes(mode));
  }

  /** The name of the CSV that it upgrades. */
  public get replaces(): string | undefined {
    return this._model.csv.spec?.replaces || undefined;
  }

  /** The names of the CSVs that a catalog may pass over on the way to it. */
  public get skips(): string[] {
    const skips = this._model.csv.spec?.skips;
    return Array.isArray(skips) ? [...skips] : [];
  }

  /** The versions that a catalog upgrades straight to it. */
  public get skipRange(): string | undefined {
    return this._model.csv.metadata.annotations?.['olm.skipRange'] || undefined;
  }

  /**
   * The bundle that it was read from, before any change. Do not edit it.
   *
   * @internal
   */
  public get _imported(): BundleContents | undefined {
    return this._model.imported;
  }

  /** @internal */
  public get _isUnchangedImport(): boolean {
    return isUnchangedImport(this._model);
  }

  /**
   * A definition that differs from this one by these changes.
   *
   * A new `version` renames the CSV, sets `replaces` to the old name, and moves the operator's tag if that was the old
   * version. An image that cannot follow, such as a digest or `latest`, must be given too.
   * An import keeps its old CRDs and roles, so to run another release of one, use `fromPackage`.
   */
  public withChanges(changes: OperatorDefinitionChanges): OperatorDefinition {
    const where = `${describe(this.name)}.withChanges`;
    const given = readChanges(where, changes);
    if (Object.keys(given).length === 0) return this;
    const change = (model: OperatorModel): OperatorModel => applyChanges(where, model, given);
    const source = this._source;
    return OperatorDefinition._of(change(this._model), source && ((place) => change(source(place))));
  }

  /**
   * A fresh copy of it as a bundle.
   *
   * @internal
   */
  public _toBundleContents(): BundleContents {
    return toBundleContents(this._model);
  }
}
register('OperatorDefinition', OperatorDefinition);

function describe(name: unknown): string {
  return typeof name === 'string' && name !== '' ? `OperatorDefinition(${name})` : 'OperatorDefinition';
}
