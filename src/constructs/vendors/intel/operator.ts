import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { propError } from '../../../core/util/errors';
import { JsonObject, recordsIn } from '../../../core/util/json';
import { FPGA_GROUP } from '../../../core/vendors/intel/crds';
import {
  API_VERSION,
  Device,
  deviceNamed,
  devicesOf,
  imageSlotsOf,
  publishedImage,
} from '../../../core/vendors/intel/devices';
import { standInFor, variableOf } from '../../../core/vendors/intel/image-variables';
import { PACKAGE_NAME, PULL_SECRET_VARIABLE } from '../../../core/vendors/intel/names';
import { nodeFeatureRuleOf } from '../../../core/vendors/intel/node-feature-rule';
import { OperatorInput, operatorObjectsOf } from '../../../core/vendors/intel/operator-objects';
import {
  covers,
  describeSpan,
  has,
  previousVersion,
  Release,
  resolveRelease,
} from '../../../core/vendors/intel/releases';
import { addObject } from '../../app/manifest-object';
import { InstallMode, Operator, OperatorDefinition, OperatorOptions } from '../../operator';
import { OPTION_READERS } from '../../operator/read-options';
import { pathOf, warn } from '../../props/diagnostics';
import * as read from '../../props/read';
import { IntelDevice } from './enums';
import { PluginRoster } from './plugin-roster';
import { asItIs } from './plugin-spec';

const RELEASE_READERS = { version: asItIs, basedOn: asItIs, devices: asItIs };
const READERS = { ...OPTION_READERS, ...RELEASE_READERS, nodeFeatureRule: read.flag };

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
    read.struct(RELEASE_READERS)(where, '', options ?? {});
    const release = resolveRelease(where, options?.version, options?.basedOn);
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
    read.struct(READERS)(where, '', props ?? {});
    const release = resolveRelease(where, props?.version, props?.basedOn);
    const devices = resolveDevices(where, props.devices, release);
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
    if (props.nodeFeatureRule) addObject(this, nodeFeatureRuleOf(served, release));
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
read.register('IntelOperator', IntelOperator);

/** The devices that the prop `devices` names, in its order. Undefined stands for all. */
function resolveDevices(where: string, names: unknown, release: Release): Device[] | undefined {
  if (names == null) return undefined;
  const known = devicesOf(release).map(({ name }) => name);
  if (!Array.isArray(names) || names.length === 0) {
    throw propError(
      where,
      'devices',
      names,
      `List one or more of ${known.join(', ')}, or leave it out for all of them.`,
    );
  }
  const devices = names.map((name, index) => {
    const device = deviceNamed(name);
    if (device && covers(device, release)) return device;
    const fix = `Use one of ${known.join(', ')}${device ? `, or release ${describeSpan(device)}` : ''}.`;
    throw propError(where, `devices[${index}]`, name, fix);
  });
  // The operator exits when a device is named twice.
  return [...new Set(devices)];
}

function definitionOf(input: OperatorInput): OperatorDefinition {
  const { release, devices = devicesOf(release) } = input;
  const previous = previousVersion(release);
  return OperatorDefinition._fromObjects(operatorObjectsOf(input), {
    name: PACKAGE_NAME,
    version: release.version,
    replaces: previous && `${PACKAGE_NAME}.v${previous}`,
    ...pluginImagesOf(devices, release),
    installModes: [InstallMode.ALL_NAMESPACES],
    minKubeVersion: '1.21.0',
    displayName: 'Intel Device Plugins Operator',
    description: `Runs the plugins that let pods request Intel devices: ${devices.map(({ title }) => title).join(', ')}.`,
    provider: { name: 'Intel Corporation' },
    categories: ['Drivers and plugins'],
    keywords: devices.map(({ name }) => name),
    links: [{ name: 'Source', url: 'https://github.com/intel/intel-device-plugins-for-kubernetes' }],
    examples: devices.flatMap((device) => examplesOf(device, release)),
  });
}

/** Each image in its variable. Before there were variables, the images can only be listed for mirroring. */
function pluginImagesOf(devices: readonly Device[], release: Release): JsonObject {
  const slots = devices.flatMap((device) => imageSlotsOf(device, release));
  const images = Object.fromEntries(slots.map((slot) => [slot.builtName, publishedImage(slot, release.version)]));
  if (!has(release, 'imageVariables')) return { relatedImages: images };
  return { operands: images, operandEnv: Object.fromEntries(slots.map((slot) => [slot.builtName, variableOf(slot)])) };
}

/** The least that the webhook takes. Images are left to the `*_SHA` variables. */
function examplesOf(device: Device, release: Release): JsonObject[] {
  const undefaulted = imageSlotsOf(device, release).filter(({ isRequired, isDefaulted }) => isRequired && !isDefaulted);
  const spec = Object.fromEntries(undefaulted.map((slot) => [slot.field, standInFor(slot, release, '')]));
  const plugin = { apiVersion: API_VERSION, kind: device.kind, metadata: { name: device.name }, spec };
  if (device.name !== 'fpga') return [plugin];
  const mapping = { apiVersion: `${FPGA_GROUP}/v2`, metadata: { name: 'example' } };
  const id = '0'.repeat(32);
  return [
    plugin,
    { ...mapping, kind: 'AcceleratorFunction', spec: { afuId: id, interfaceId: id, mode: 'af' } },
    { ...mapping, kind: 'FpgaRegion', spec: { interfaceId: id } },
  ];
}
