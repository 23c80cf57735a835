import { imageNameOf } from '../../image/reference';
import { hasLabels } from '../../kube/labels';
import { identityOf, KubeObject, Labels } from '../../kube/object';
import { formatTaint } from '../../kube/taints';
import { Container, PodSpec, Volume } from '../../kube/types';
import { groupBy, oncePer } from '../../util/collections';
import { getOwn, recordsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { Cluster, Problem, Rule } from '../rule';
import {
  blockingTaints,
  isSatisfiable,
  labelsFixedBy,
  NodeTerm,
  nodeTermsOf,
  TaintedPools,
  tellingLabels,
} from '../scheduling';
import { placeIn, subjectOf, Workload, workloadsWhere } from '../workloads';

export interface DevicePluginWorkload extends Workload {
  /** The last part of the image's repository, which a mirror or a new version leaves as it is. */
  readonly pluginName: string;
}

/** Distributions move the kubelet's root, as k0s and MicroK8s do. */
const SOCKET_FOLDER = /\/kubelet\/device-plugins\/?$/;
const COMMON_NAME = /^(?:k8s-)?device-plugin$/;

/** The DaemonSets of any vendor that mount the folder in which the kubelet looks for plugins. */
const devicePluginsOf = oncePer((cluster: Cluster): DevicePluginWorkload[] =>
  workloadsWhere(cluster, isDevicePlugin).map((workload) => ({ ...workload, pluginName: pluginNameOf(workload.spec) })),
);

function isDevicePlugin(spec: PodSpec, { kind }: KubeObject): boolean {
  return kind === 'DaemonSet' && socketVolumeOf(spec) !== undefined;
}

function socketVolumeOf(spec: PodSpec): Volume | undefined {
  return recordsIn(spec.volumes).find(
    ({ hostPath }) => typeof hostPath?.path === 'string' && SOCKET_FOLDER.test(hostPath.path),
  );
}

function pluginNameOf(spec: PodSpec): string {
  const volume = socketVolumeOf(spec)?.name;
  const containers = recordsIn(spec.containers);
  const mountsIt = ({ volumeMounts }: Container): boolean =>
    recordsIn(volumeMounts).some(({ name }) => name === volume);
  const image = (containers.find(mountsIt) ?? containers[0])?.image;
  const name = imageNameOf(image) ?? '';
  // Several vendors publish under such a name, and only the part before it tells them apart.
  return COMMON_NAME.test(name) ? [...image!.split('/').slice(-2, -1), name].join('/') : name;
}

/** One of the ways in which a plugin fits a node. */
interface Placement {
  readonly plugin: DevicePluginWorkload;
  readonly term: NodeTerm;
  readonly labels: Labels;
}

const MOST_OPEN = 16;

export const devicePluginOverlap: Rule = {
  id: 'device-plugin-overlap',
  severity: 'warning',
  summary: "Two device plugins of one kind may land on one node, where each would replace the other's registration.",
  *check(cluster): Iterable<Problem> {
    const pools = new TaintedPools(cluster.nodePools);
    const placements = devicePluginsOf(cluster)
      .filter(({ pluginName }) => pluginName !== '')
      .flatMap((plugin) => nodeTermsOf(plugin.spec).map((term) => ({ plugin, term, labels: labelsFixedBy(term) })));
    const reported = new Set<DevicePluginWorkload>();
    const byName = groupBy(placements, ({ plugin }) => plugin.pluginName);
    for (const group of [...byName.values()].flatMap(splitByLabel)) {
      for (const [index, placement] of group.entries()) {
        const { plugin } = placement;
        const other = group.find((earlier, position) => position < index && mayMeet(earlier, placement, pools))?.plugin;
        if (!other || reported.has(plugin)) continue;
        reported.add(plugin);
        yield {
          ...placeIn(plugin, 'nodeSelector'),
          related: [other.at],
          message: `${subjectOf(plugin)} may land on the same node as ${describeSourced(other.at)}, and both run ${plugin.pluginName}.`,
          fix: 'Give the two different values for one node label, or remove one.',
        };
      }
    }
  },
};

/**
 * Parts placements that fix one label to different values, so that a plugin for each of many pools is not compared
 * in pairs. The few that leave the label open go into every part.
 */
function splitByLabel(placements: Placement[]): Placement[][] {
  const keys = new Set(placements.slice(0, MOST_OPEN + 1).flatMap(({ labels }) => Object.keys(labels)));
  for (const key of keys) {
    const parts = groupBy(placements, ({ labels }) => getOwn(labels, key));
    const open = parts.get(undefined) ?? [];
    parts.delete(undefined);
    if (parts.size > 1 && open.length <= MOST_OPEN && placements.length > 2 * MOST_OPEN) {
      return [...parts.values()].flatMap((part) => splitByLabel([...open, ...part]));
    }
  }
  return [placements];
}

function mayMeet(left: Placement, right: Placement, pools: TaintedPools): boolean {
  // The same object twice is another rule's to report.
  if (identityOf(left.plugin.at.object) === identityOf(right.plugin.at.object)) return false;
  if (!isSatisfiable([...left.term, ...right.term])) return false;
  const labels = { ...left.labels, ...right.labels };
  return pools
    .sharingALabelWith(labels)
    .filter((pool) => hasLabels(labels, pool.labels))
    .every((pool) => [left, right].every(({ plugin }) => blockingTaints(plugin.spec, pool).length === 0));
}

export const devicePluginTaints: Rule = {
  id: 'device-plugin-taints',
  severity: 'error',
  summary:
    "A device plugin selects a `NodeTarget`'s nodes and does not tolerate their taints. If it may run on other nodes too, this only warns.",
  *check(cluster): Iterable<Problem> {
    const pools = new TaintedPools(cluster.nodePools);
    for (const plugin of devicePluginsOf(cluster)) {
      const terms = nodeTermsOf(plugin.spec);
      const selections = terms.map(labelsFixedBy);
      for (const pool of new Set(selections.flatMap((labels) => pools.sharingALabelWith(labels)))) {
        const taints = blockingTaints(plugin.spec, pool);
        if (taints.length === 0) continue;
        const poolLabels = tellingLabels(pool.labels);
        const isConfined = selections.every((labels) => hasLabels(labels, pool.labels));
        const [poolTerm] = nodeTermsOf({ nodeSelector: pool.labels });
        const takesInPool = terms.some(
          (term, index) =>
            tellingLabels(selections[index]).every((label) => poolLabels.includes(label)) &&
            isSatisfiable([...term, ...poolTerm]),
        );
        if (!isConfined && !takesInPool) continue;
        yield {
          ...placeIn(plugin, 'tolerations'),
          message: `${subjectOf(plugin)} selects the nodes with ${poolLabels.join(', ')}, and does not tolerate their taint ${taints.map(formatTaint).join(', ')}, so it would not run on them.`,
          fix: 'Give it that NodeTarget as nodes, or add the toleration.',
          severity: isConfined ? undefined : 'warning',
        };
      }
    }
  },
};
