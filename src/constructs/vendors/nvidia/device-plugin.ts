import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { parseReference } from '../../../core/image/reference';
import { privilegedNamespace } from '../../../core/kube/pods';
import { knownVersionFor } from '../../../core/operator/based-on';
import { propError } from '../../../core/util/errors';
import {
  DISCOVERY_STRATEGIES,
  ID_STRATEGIES,
  LIST_STRATEGIES,
  MIG_STRATEGIES,
} from '../../../core/vendors/nvidia/config-file';
import { fullNameOf, pluginObjects, PluginSettings } from '../../../core/vendors/nvidia/plugin-objects';
import { Release, RELEASES } from '../../../core/vendors/nvidia/releases';
import { addObject } from '../../app/manifest-object';
import { addSharedObject, apiObjectsOf, SharedObject } from '../../app/shared-objects';
import { namedNamespace } from '../../operator/read-options';
import { pathOf } from '../../props/diagnostics';
import * as read from '../../props/read';
import { NvidiaDevicePluginProps } from './props';
import { configs, fileOf, filesOf, sharing } from './read-configs';

const REPOSITORY = 'nvcr.io/nvidia/k8s-device-plugin';
/** Names are cut at 63 characters, and the other DaemonSets need a hyphen and a letter more to differ. */
const LONGEST_FULL_NAME = 61;

const hostPath = read.matching(/^\/(?!(?:.*\/)?\.\.(?:\/|$))/, 'Give an absolute path on the host, with no "..".');
const readProps = read.struct({
  version: (_where, _prop, value) => value,
  basedOn: read.text,
  releaseName: read.dnsLabel,
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  nodes: read.nodes,
  image: read.image,
  imagePullSecrets: read.listOf(read.objectName),
  resources: read.resources,
  runtimeClassName: read.objectName,
  priorityClassName: read.orEmpty(read.objectName),
  migStrategy: read.oneOf(MIG_STRATEGIES),
  deviceListStrategy: read.listOf(read.oneOf(LIST_STRATEGIES), 1),
  deviceIdStrategy: read.oneOf(ID_STRATEGIES),
  deviceDiscoveryStrategy: read.oneOf(DISCOVERY_STRATEGIES),
  failOnInitError: read.flag,
  compatWithCpuManager: read.flag,
  nvidiaDriverRoot: hostPath,
  gdrcopyEnabled: read.flag,
  gfd: read.flag,
  mpsRoot: hostPath,
  timeSlicing: sharing,
  mps: sharing,
  configs,
  defaultConfig: read.word,
  configMapName: read.objectName,
});

/** NVIDIA's device plugin, with its feature discovery and MPS daemon, as NVIDIA's Helm chart runs them. */
export class NvidiaDevicePlugin extends Construct {
  /** The name of the plugin's DaemonSet. */
  public readonly name: string;
  /** Its namespace. */
  public readonly namespace: string;

  private readonly parts: SharedObject[] = [];

  constructor(scope: Construct, id: string, props: NvidiaDevicePluginProps) {
    const where = pathOf(scope, id);
    const given: NvidiaDevicePluginProps = readProps(where, '', props);
    const named = namedNamespace(where, scope, given.namespace);
    const settings = settingsOf(where, given, named ?? 'nvidia-device-plugin');
    super(scope, id);

    this.name = fullNameOf(settings.releaseName);
    this.namespace = settings.namespace;
    if (given.createNamespace ?? named === undefined) {
      this.parts.push(addSharedObject(this, privilegedNamespace(this.namespace)));
    }
    for (const object of pluginObjects({ ...settings, pool: given.nodes?._usedBy(this) })) {
      const apiObject = addObject(this, object);
      this.parts.push({ apiObject });
      if (object.kind === 'DaemonSet' && object.metadata.name === this.name) this.node.defaultChild = apiObject;
    }
  }

  /** Its objects. The plugin's DaemonSet is the default child. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.parts);
  }
}

function settingsOf(where: string, props: NvidiaDevicePluginProps, namespace: string): PluginSettings {
  const { version, releaseName = 'nvdp', image = REPOSITORY } = props;
  const release = releaseOf(where, props);
  const files = ownFilesOf(where, props);
  const mayUseMps = Boolean(
    props.configMapName || props.mps || Object.values(props.configs ?? {}).some(({ mps }) => mps),
  );
  const name = fullNameOf(releaseName);
  if ((props.gfd || mayUseMps) && name.length > LONGEST_FULL_NAME) {
    throw propError(
      where,
      'releaseName',
      releaseName,
      'The DaemonSets would all get the same name. Use a shorter one.',
    );
  }
  const { tag, digest } = parseReference(image)!;
  return {
    ...props,
    release,
    releaseName,
    namespace,
    image: tag || digest ? image : `${image}:v${version.replace('+', '_')}`,
    priorityClassName: props.priorityClassName ?? 'system-node-critical',
    mpsRoot: props.mpsRoot ?? '/run/nvidia/mps',
    mayUseMps,
    files,
    configMapName: files ? `${name}-configs` : props.configMapName,
  };
}

function releaseOf(where: string, props: NvidiaDevicePluginProps): Release {
  const known = knownVersionFor(
    where,
    props,
    RELEASES.map(({ version }) => version),
  );
  const release = RELEASES.find(({ version }) => version === known)!;
  if (props.gdrcopyEnabled === undefined || release.gdrcopy) return release;
  const since = RELEASES.find(({ gdrcopy }) => gdrcopy)!.version;
  throw propError(
    where,
    'gdrcopyEnabled',
    props.gdrcopyEnabled,
    `${known} has no such setting. Remove it, or use ${since} or later.`,
  );
}

/** Undefined when the construct writes no ConfigMap. */
function ownFilesOf(where: string, props: NvidiaDevicePluginProps): Record<string, string> | undefined {
  const { timeSlicing, mps, migStrategy, defaultConfig } = props;
  const [source, other] = (['configMapName', 'configs', mps ? 'mps' : 'timeSlicing'] as const).filter(
    (prop) => props[prop],
  );
  if (other) {
    throw propError(
      where,
      other,
      props[other],
      `${source} is given too. Put every config in ${source === 'configs' ? 'configs' : 'that ConfigMap, or remove configMapName'}.`,
    );
  }
  if (!source && defaultConfig) {
    throw propError(where, 'defaultConfig', defaultConfig, 'Give configs or configMapName too, or remove it.');
  }
  if (!source || source === 'configMapName') return undefined;

  const files = props.configs
    ? filesOf(where, props.configs, migStrategy)
    : { default: fileOf(where, '', { timeSlicing, mps }, migStrategy) };
  const names = Object.keys(files);
  if (defaultConfig ? names.includes(defaultConfig) : names.length === 1 || names.includes('default')) return files;
  throw propError(
    where,
    'defaultConfig',
    defaultConfig,
    `A node with no label needs a config. Use one of: ${names.join(', ')}.`,
  );
}
