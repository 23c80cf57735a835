import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../../core/kube/object';
import { privilegedNamespace } from '../../../core/kube/pods';
import { InputError, propError } from '../../../core/util/errors';
import { deepCopy, JsonObject } from '../../../core/util/json';
import { copiesAnnotations, daemonSetName, daemonSetOf, PluginInput } from '../../../core/vendors/intel/daemon-set';
import { API_VERSION, Device, deviceNamed, imageSlotsOf } from '../../../core/vendors/intel/devices';
import { builtImage } from '../../../core/vendors/intel/image-variables';
import { UPSTREAM_NAMESPACE } from '../../../core/vendors/intel/names';
import { gpuManagerRbac, missingGpuManagerRbac } from '../../../core/vendors/intel/rbac';
import { covers, describeSpan, Release, resolveRelease } from '../../../core/vendors/intel/releases';
import { idleFields } from '../../../core/vendors/intel/spec-faults';
import { addObject } from '../../app/manifest-object';
import { apiObjectsOf, addSharedObject, SharedObject } from '../../app/shared-objects';
import { namedNamespace } from '../../operator/read-options';
import { pathOf, warn } from '../../props/diagnostics';
import * as read from '../../props/read';
import { IntelDevice } from './enums';
import { IntelOperator } from './operator';
import { IntelDevicePluginProps } from './plugin-props';
import { PluginSpec, pluginSpecOf, specReadersOf, withNodePool } from './plugin-spec';

const READERS: Record<string, read.PropReader> = {
  operator: read.instanceOf('IntelOperator', 'Give an IntelOperator.'),
  version: read.text,
  basedOn: read.text,
  namespace: read.dnsLabel,
  imagePullSecrets: read.listOf(read.objectName),
  name: read.objectName,
  annotations: read.annotations,
  nodes: read.nodes,
};

/** What the eight Intel plugins have in common. Each is a custom resource, or with no operator a DaemonSet. */
export abstract class IntelDevicePlugin extends Construct {
  /** The name of the custom resource. */
  public readonly name: string;
  /** The release that the plugin runs. */
  public readonly version: string;
  /** The namespace of its pods. */
  public readonly namespace: string;
  /** The name of its DaemonSet, whoever makes it. */
  public readonly daemonSetName: string;

  private readonly parts: SharedObject[];

  protected constructor(scope: Construct, id: string, device: IntelDevice, props: IntelDevicePluginProps) {
    const where = pathOf(scope, id);
    const input = readProps(scope, id, deviceNamed(device)!, props ?? {});
    const [main, ...shared] = props.operator ? resourceObjects(where, input, props.operator) : daemonSetObjects(input);
    super(scope, id);

    this.name = input.name;
    this.version = input.release.version;
    this.namespace = input.namespace;
    this.daemonSetName = daemonSetName(input.device, input.release, input.name);
    this.parts = shared.map((object) => addSharedObject(this, object));
    const apiObject = addObject(this, main);
    this.parts.push({ apiObject });
    this.node.defaultChild = apiObject;
    // For a custom resource the checks say this.
    if (!props.operator) this.warnOfIdleProps(input);
  }

  /** Its objects. The custom resource or the DaemonSet is the default child. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.parts);
  }

  private warnOfIdleProps({ device, release, spec, annotations }: Input): void {
    for (const { path, value, message, fix } of idleFields(device, release, spec)) {
      warn(this, propError(this.node.path, path.join('.'), value, `${message} ${fix}`).message);
    }
    if (annotations && !copiesAnnotations(device, release)) {
      const fix = 'Remove them, or add them to the DaemonSet with a JsonPatch.';
      warn(
        this,
        `${this.node.path}: annotations belong to the custom resource, and with version there is none. ${fix}`,
      );
    }
  }
}

interface Input extends PluginInput {
  readonly images: PluginSpec['images'];
  readonly namespace: string;
  readonly createsNamespace: boolean;
}

function readProps(scope: Construct, id: string, device: Device, props: IntelDevicePluginProps): Input {
  const where = pathOf(scope, id);
  const given: IntelDevicePluginProps = read.struct({ ...READERS, ...specReadersOf(device) })(where, '', props);
  const {
    operator,
    version,
    basedOn,
    namespace,
    imagePullSecrets,
    name: givenName,
    annotations,
    nodes,
    ...fields
  } = given;
  const release = operator ? operatorRelease(where, operator, given) : ownRelease(where, version, basedOn);
  if (!covers(device, release)) {
    throw new InputError(
      `${where}: release ${release.version} has no ${device.kind}. Use release ${describeSpan(device)}.`,
    );
  }
  const name: string = givenName ?? read.objectName(where, 'name, which defaults to the id,', id);
  read.objectName(where, 'the name of its DaemonSet', daemonSetName(device, release, name));
  const { settings, images } = pluginSpecOf(where, device, release, fields, operator !== undefined);
  const named = namedNamespace(where, scope, operator?.namespace ?? namespace);
  return {
    device,
    release,
    name,
    annotations: Object.keys(annotations ?? {}).length > 0 ? annotations : undefined,
    spec: nodes ? withNodePool(where, release, settings, nodes._usedBy(scope)) : settings,
    images,
    namespace: named ?? UPSTREAM_NAMESPACE,
    createsNamespace: named === undefined,
    pullSecrets: imagePullSecrets,
  };
}

function ownRelease(where: string, version: unknown, basedOn: unknown): Release {
  if (version !== undefined) return resolveRelease(where, version, basedOn);
  throw new InputError(
    `${where}: operator and version are both missing. Give operator for a custom resource, or version for a DaemonSet.`,
  );
}

function operatorRelease(where: string, operator: IntelOperator, props: IntelDevicePluginProps): Release {
  const isOwn = (prop: keyof IntelDevicePluginProps): boolean =>
    props[prop] !== undefined && !(prop === 'namespace' && props.namespace === operator.namespace);
  const stray = (['version', 'basedOn', 'namespace', 'imagePullSecrets'] as const).find(isOwn);
  if (!stray) return operator._release;
  throw propError(
    where,
    stray,
    props[stray],
    `With operator, a plugin has that of ${operator.node.path}. Set it there.`,
  );
}

/** The custom resource, then objects that plugins may share. */
function resourceObjects(where: string, input: Input, operator: IntelOperator): KubeObject[] {
  const { device, release, name, annotations, spec, images } = input;
  const resource = {
    apiVersion: API_VERSION,
    kind: device.kind,
    metadata: { name, annotations },
    spec: { ...spec, ...operator._roster.enrol(where, device, spec, images) },
  };
  return [deepCopy(resource), ...(spec.resourceManager ? missingGpuManagerRbac(release) : [])];
}

/** The DaemonSet, then objects that plugins may share. */
function daemonSetObjects(input: Input): KubeObject[] {
  const { device, release, images, namespace, createsNamespace } = input;
  const spec: JsonObject = { ...input.spec };
  for (const slot of imageSlotsOf(device, release)) {
    if (images.has(slot.field)) spec[slot.field] = builtImage(slot, release, images.get(slot.field));
  }
  return [
    daemonSetOf({ ...input, spec }),
    ...(createsNamespace ? [privilegedNamespace(namespace)] : []),
    ...(spec.resourceManager ? gpuManagerRbac(namespace) : []),
  ];
}
