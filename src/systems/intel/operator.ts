import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { InputError } from '../../manifest/errors';
import { recordsIn } from '../../manifest/json';
import { JsonObject } from '../../manifest/object';
import { Operator, OperatorDefinition, OperatorOptions } from '../../operator';
import * as read from '../../operator/prop-reader';
import { readOptions } from '../../operator/read-options';
import { pathOf, warn } from '../../synth/diagnostics';
import { addObject } from '../../synth/manifest-object';
import { devicesOf } from '../../vendors/intel/devices';
import { PULL_SECRET_VARIABLE } from '../../vendors/intel/names';
import { nodeFeatureRuleOf } from '../../vendors/intel/node-feature-rule';
import { describeSpan, has, Release, resolveRelease } from '../../vendors/intel/releases';
import { definitionOf, resolveDevices } from './definition';
import { IntelDevice } from './enums';
import { PluginRoster } from './plugin-roster';

const RELEASE_PROPS = ['version', 'basedOn', 'devices'];

export interface IntelReleaseOptions {
  /** The release, such as `0.36.0`. It gives the tag of the operator's image and of every plugin's. */
  readonly version: string;

  /**
   * For a `version` that this library does not know: the known release to treat it as.
   *
   * @default - an unknown version is an error that lists the known ones
   */
  readonly basedOn?: string;

  /**
   * The devices to serve. The CRDs, webhooks and `*_SHA` variables of the others are left out.
   *
   * @default - every device that the release has
   */
  readonly devices?: IntelDevice[];
}

export interface IntelOperatorProps extends IntelReleaseOptions, OperatorOptions {
  /**
   * Adds the NodeFeatureRule that labels nodes `intel.feature.node.kubernetes.io/<device>: "true"` and advertises
   * `sgx.intel.com/epc`. Node Feature Discovery must be on the cluster.
   *
   * @default false
   */
  readonly nodeFeatureRule?: boolean;
}

/** The Intel Device Plugins Operator, with upstream's names. Give it as `operator` to each plugin. */
export class IntelOperator extends Operator {
  /** The definition of a release, for a `Bundle`. It replaces the known release before it. */
  public static definitionFor(options: IntelReleaseOptions): OperatorDefinition {
    const where = 'IntelOperator.definitionFor';
    const release = resolveRelease(where, options?.version, options?.basedOn);
    refuseStrayProps(where, options, RELEASE_PROPS);
    return definitionOf({ release, devices: resolveDevices(where, options.devices, release) });
  }

  /** The release that is installed. */
  public readonly version: string;
  /** The devices that it serves. */
  public readonly devices: IntelDevice[];
  /** @internal */
  public readonly _release: Release;
  /** @internal */
  public readonly _roster: PluginRoster;

  constructor(scope: Construct, id: string, props: IntelOperatorProps) {
    const where = pathOf(scope, id);
    const release = resolveRelease(where, props?.version, props?.basedOn);
    refuseStrayProps(where, props, [...RELEASE_PROPS, 'nodeFeatureRule'], readOptions(where, props));
    const devices = resolveDevices(where, props.devices, release);
    const nodeFeatureRule = read.flag(where, 'nodeFeatureRule', props.nodeFeatureRule ?? false);
    super(scope, id, { ...props, definition: definitionOf({ release, devices }) });

    const served = devices ?? devicesOf(release);
    this.version = release.version;
    this.devices = served.map(({ name }) => name as IntelDevice);
    this._release = release;
    this._roster = new PluginRoster(where, release, served);
    this._roster.fixVariables(recordsIn(props.env));
    this._editPods((_template, container) => this._roster.updateVariables(recordsIn(container?.env)));
    if (!props.env?.some(({ name }) => name === PULL_SECRET_VARIABLE)) {
      this.passOnPullSecret(props.imagePullSecrets ?? []);
    }
    if (nodeFeatureRule) addObject(this, nodeFeatureRuleOf(served, release));
  }

  /** Sets variables on the operator's container. A `*_SHA` variable must be set before the plugins that it governs. */
  public addEnv(...env: k8s.EnvVar[]): void {
    this._roster.fixVariables(recordsIn(env));
    super.addEnv(...env);
  }

  /** Plugin pods get no pull secret but the one that the operator's environment names. */
  private passOnPullSecret([first, ...others]: string[]): void {
    if (first === undefined) return;
    const isPassedOn = has(this._release, 'pullSecretVariable');
    if (isPassedOn) this.addEnv({ name: PULL_SECRET_VARIABLE, value: first });
    const account = `add them to the ServiceAccount ${this.namespace}/default`;
    if (!isPassedOn) {
      const fix = `If they need them, use release ${describeSpan('pullSecretVariable')}, or ${account}.`;
      warn(this, `${this.node.path}: imagePullSecrets do not reach the plugins' pods in ${this.version}. ${fix}`);
    } else if (others.length > 0) {
      const fix = 'Put the one for their registry first.';
      warn(this, `${this.node.path}: of imagePullSecrets, only "${first}" reaches the plugins' pods. ${fix}`);
    }
  }
}

/** @param options the `OperatorOptions` among the props, where those are taken */
function refuseStrayProps(where: string, props: JsonObject, own: readonly string[], options?: JsonObject): void {
  const known = [...own, ...Object.keys(options ?? {})];
  const stray = Object.keys(props).find((prop) => props[prop] != null && !known.includes(prop));
  if (stray === undefined) return;
  throw new InputError(
    `${where}: there is no prop ${stray}. Use ${own.join(', ')}${options ? ', or one of OperatorOptions' : ''}.`,
  );
}
