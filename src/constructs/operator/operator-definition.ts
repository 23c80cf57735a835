import { KubeObject } from '../../core/kube/object';
import { isUnchangedImport, modelFromBundle, toBundleContents } from '../../core/olm/bundle/definition';
import { isBundleFolder, readBundle } from '../../core/olm/bundle/read';
import { applyChanges } from '../../core/operator/definition/apply-changes';
import { modelFromObjects } from '../../core/operator/definition/from-objects';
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
import { readChanges } from './read-definition';
import { objectsAt, refuseRepeats } from './read-objects';

/** jsii allows one constructor, so the factories hand it a finished model under this key. */
const MODEL = Symbol('model');

/** What an operator is, whatever installs it. Immutable: `withChanges` gives a new one. */
export class OperatorDefinition {
  /**
   * Reads a registry+v1 bundle. All that it holds is kept, and a bundle written from it equals it.
   *
   * @param dir the folder that holds `manifests/` and `metadata/`
   */
  public static fromBundle(dir: string): OperatorDefinition {
    const where = 'OperatorDefinition.fromBundle';
    word(where, 'dir', dir);
    return OperatorDefinition._of(
      modelFromBundle(
        where,
        leadErrors(where, () => readBundle(dir)),
      ),
    );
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
    const objects = refuseRepeats(call, objectsAt('refuse')(call, 'path', path));
    const where = `${call}: ${path}`;
    return OperatorDefinition._of(modelFromObjects(where, objects, readChanges(where, options)));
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
  public static _of(model: OperatorModel): OperatorDefinition {
    return new OperatorDefinition({ [MODEL]: model } as unknown as OperatorDefinitionProps);
  }

  /** @internal */
  public readonly _model: OperatorModel;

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
   */
  public withChanges(changes: OperatorDefinitionChanges): OperatorDefinition {
    const where = `${describe(this.name)}.withChanges`;
    const given = readChanges(where, changes);
    return Object.keys(given).length === 0 ? this : OperatorDefinition._of(applyChanges(where, this._model, given));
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
