import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../../core/kube/object';
import { propError } from '../../../core/util/errors';
import { cloudRootsIn } from '../../../core/vendors/cloud-controller/cloud-roots';
import {
  bootstrapObject,
  controllerNamespace,
  controllerObjects,
  MountedFiles,
} from '../../../core/vendors/cloud-controller/objects';
import { DEFAULT_NAMESPACE, SYSTEM_NAMESPACE } from '../../../core/vendors/cloud-controller/parts';
import { Platform, Program } from '../../../core/vendors/cloud-controller/platform';
import { PLATFORMS } from '../../../core/vendors/cloud-controller/platforms';
import { addObject } from '../../app/manifest-object';
import { addSharedObject, apiObjectsOf, SharedObject } from '../../app/shared-objects';
import { namedNamespace } from '../../operator/read-options';
import { pathOf, warn } from '../../props/diagnostics';
import { CloudControllerManagerProps, CloudPlatform } from './props';
import { readProps, settingsOf } from './settings';

/**
 * A cloud provider's controller workloads as OpenShift runs them, or its bootstrap static Pod.
 *
 * It is for clusters where no operator owns these objects. OpenShift's own operator would revert them.
 */
export class CloudControllerManager extends Construct {
  /** The cloud that the cluster runs on. */
  public readonly platform: CloudPlatform;
  /** Where the pods run. */
  public readonly namespace: string;

  private readonly parts: SharedObject[] = [];

  constructor(scope: Construct, id: string, props: CloudControllerManagerProps) {
    const where = pathOf(scope, id);
    const given: CloudControllerManagerProps = readProps(where, '', props);
    const platform = PLATFORMS[given.platform];
    const staticPod = given.bootstrap ? bootstrapProgram(where, given.platform) : undefined;
    const named = namedNamespace(where, scope, given.namespace);
    const namespace = staticPod ? SYSTEM_NAMESPACE : (named ?? DEFAULT_NAMESPACE);
    const settings = settingsOf(where, given, platform, namespace);
    super(scope, id);
    this.platform = given.platform;
    this.namespace = namespace;

    if (staticPod) {
      this.add(bootstrapObject(platform, staticPod, settings));
      return;
    }
    const files = mountedFiles(this, given, platform);
    if (given.createNamespace ?? named === undefined) {
      this.parts.push(addSharedObject(this, controllerNamespace(namespace)));
    }
    const nodes = given.nodes?._usedBy(this);
    for (const object of controllerObjects(platform, { ...settings, nodes }, files)) this.add(object);
  }

  /** Every object. The default child is the Deployment, or the static Pod. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.parts);
  }

  private add(object: KubeObject): void {
    const apiObject = addObject(this, object);
    this.parts.push({ apiObject });
    if (object.kind === 'Deployment' || object.kind === 'Pod') this.node.defaultChild = apiObject;
  }
}

function bootstrapProgram(where: string, platform: string): Program {
  const program = PLATFORMS[platform].bootstrap?.();
  if (program) return program;
  const known = Object.keys(PLATFORMS).filter((name) => PLATFORMS[name].bootstrap);
  throw propError(
    where,
    'bootstrap',
    true,
    `Only ${known.join(' and ')} have a static Pod. Remove it for ${platform}.`,
  );
}

/** The text of each file that the pods mount. One that is not given is written blank, with a warning if that will not do. */
function mountedFiles(scope: Construct, props: CloudControllerManagerProps, platform: Platform): MountedFiles {
  const warnOf = (prop: string, fix: string): void =>
    warn(scope, propError(scope.node.path, prop, undefined, fix).message);
  const blank = `A blank one is written, which does not tell the provider of ${props.platform} where the cluster is.`;
  if (props.cloudConfig === undefined && !platform.runsUnconfigured) {
    warnOf('cloudConfig', `${blank} Give the text of its cloud.conf.`);
  }
  if (props.azureStackEndpoints === undefined && platform.needsEndpoints) {
    warnOf('azureStackEndpoints', `${blank} Give the text of the stack's endpoints file.`);
  }
  return {
    cloudConfig: props.cloudConfig ?? platform.blankCloudConfig ?? '',
    endpoints: platform.needsEndpoints ? (props.azureStackEndpoints ?? '{}\n') : undefined,
    trustedCaBundle: props.trustedCaBundle ?? cloudRoots((fix) => warnOf('trustedCaBundle', fix)),
  };
}

/** The ConfigMap is mounted over the image's own bundle, so with an empty one no cloud's API could be verified. */
function cloudRoots(warnOf: (fix: string) => void): string {
  const { rootCertificates } = require('node:tls') as typeof import('node:tls');
  const { bundle, missing } = cloudRootsIn(rootCertificates);
  if (missing.length > 0) {
    warnOf(
      `The default is written without ${missing.join(', ')}, which this Node.js lacks. Give a bundle of your own.`,
    );
  }
  return bundle;
}
