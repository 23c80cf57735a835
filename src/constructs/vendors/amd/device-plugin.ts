import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { privilegedNamespace } from '../../../core/kube/pods';
import { knownVersionFor } from '../../../core/operator/based-on';
import { propError } from '../../../core/util/errors';
import { PLUGIN_NAME, pluginObjects } from '../../../core/vendors/amd/plugin-objects';
import { CHART_RELEASES, ChartRelease } from '../../../core/vendors/amd/releases';
import { addObject } from '../../app/manifest-object';
import { NodeTarget } from '../../app/node-target';
import { addSharedObject, apiObjectsOf, SharedObject } from '../../app/shared-objects';
import { namedNamespace } from '../../operator/read-options';
import { pathOf, warn } from '../../props/diagnostics';
import * as read from '../../props/read';

/** The names under which AMD's plugin offers GPUs. */
export enum AmdResourceNamingStrategy {
  /** All are `amd.com/gpu`. The plugin exits on a node whose GPUs are partitioned in unlike ways. */
  SINGLE = 'single',
  /** Each kind of partition has a name of its own, such as `amd.com/cpx_nps4`. */
  MIXED = 'mixed',
}

export interface AmdGpuDevicePluginProps {
  /** The version of AMD's chart, such as `0.21.0`. */
  readonly version: string;
  /**
   * For a chart that this library does not know, the known one that it is most like. Give `imageTag` with it.
   *
   * @default - `version` must be a known release
   */
  readonly basedOn?: string;
  /**
   * The plugin's tag, such as `1.31.0.9`. The labeller's is the same after `labeller-`.
   *
   * @default - the chart's
   */
  readonly imageTag?: string;
  /**
   * The namespace of the objects. It must allow host paths.
   *
   * @default - the chart's, else `kube-system`
   */
  readonly namespace?: string;
  /**
   * Whether to write the namespace too, labelled so that it allows host paths.
   *
   * @default false
   */
  readonly createNamespace?: boolean;
  /**
   * The nodes to run on. As in the chart, the selector also asks for amd64.
   *
   * @default - every node that has no taint
   */
  readonly nodes?: NodeTarget;
  /**
   * The names of the Secrets to pull the images with.
   *
   * @default - none
   */
  readonly imagePullSecrets?: string[];
  /**
   * Whether to run the privileged node labeller, which labels each node with its GPUs' properties.
   *
   * @default false
   */
  readonly labeller?: boolean;
  /**
   * The time between checks of the GPUs' health, in whole seconds. Checks make the plugin privileged.
   *
   * @default - no checks
   */
  readonly pulse?: Duration;
  /**
   * The names under which GPUs are offered. It needs chart 0.20.0 or later.
   *
   * @default - all are `amd.com/gpu`
   */
  readonly resourceNamingStrategy?: AmdResourceNamingStrategy;
}

const seconds: read.PropReader = (where, prop, value) => {
  const fix = 'Give a Duration of whole seconds, such as Duration.seconds(10).';
  if (typeof value?.toSeconds !== 'function') throw propError(where, prop, value, fix);
  const count: number = value.toSeconds({ integral: false });
  if (!Number.isSafeInteger(count)) throw propError(where, prop, `${count} seconds`, fix);
  return count;
};

const readProps = read.struct({
  version: (_where, _prop, value) => value,
  basedOn: read.text,
  imageTag: read.matching(/^\w[\w.-]{0,118}$/, 'Give a tag alone, such as "1.31.0.9".'),
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  nodes: read.nodes,
  imagePullSecrets: read.listOf(read.objectName),
  labeller: read.flag,
  pulse: seconds,
  resourceNamingStrategy: read.oneOf(Object.values(AmdResourceNamingStrategy)),
});

/** AMD's GPU device plugin and node labeller, as AMD's Helm chart runs them. */
export class AmdGpuDevicePlugin extends Construct {
  /** The name of the plugin's DaemonSet. */
  public readonly name: string;
  /** Its namespace. */
  public readonly namespace: string;

  private readonly parts: SharedObject[] = [];

  constructor(scope: Construct, id: string, props: AmdGpuDevicePluginProps) {
    const where = pathOf(scope, id);
    const given = readProps(where, '', props);
    const release = releaseOf(where, given);
    const namespace = namedNamespace(where, scope, given.namespace) ?? 'kube-system';
    super(scope, id);

    this.name = PLUGIN_NAME;
    this.namespace = namespace;
    if (given.version !== release.version && !given.imageTag) {
      warn(
        this,
        `${where}: chart ${given.version} runs the images of ${release.version}, tagged ${release.tag}, since its own are not known. Set imageTag.`,
      );
    }
    if (given.createNamespace) this.parts.push(addSharedObject(this, privilegedNamespace(namespace)));
    const settings = { imageTag: release.tag, ...given, release, namespace, pulseSeconds: given.pulse };
    const objects = pluginObjects({ ...settings, pool: given.nodes?._usedBy(this) }).map((object) =>
      addObject(this, object),
    );
    this.parts.push(...objects.map((apiObject) => ({ apiObject })));
    this.node.defaultChild = objects[0];
  }

  /** Its objects. The plugin's DaemonSet is the default child. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.parts);
  }
}

function releaseOf(where: string, props: AmdGpuDevicePluginProps): ChartRelease {
  const known = knownVersionFor(
    where,
    props,
    CHART_RELEASES.map(({ version }) => version),
  );
  const release = CHART_RELEASES.find(({ version }) => version === known)!;
  if (!props.resourceNamingStrategy || release.namesResources || props.imageTag) return release;
  const since = CHART_RELEASES.find(({ namesResources }) => namesResources)!.version;
  const fix = `The plugin of chart ${known} has no such flag, and would exit. Remove it, or use ${since} or later.`;
  throw propError(where, 'resourceNamingStrategy', props.resourceNamingStrategy, fix);
}
