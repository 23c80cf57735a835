import { groupBy } from '../../manifest/group-by';
import { getOwn } from '../../manifest/json';
import { hasLabels } from '../../manifest/labels';
import { identityOf, Labels } from '../../manifest/object';
import { devicePluginsOf, DevicePluginWorkload } from '../device-plugins';
import { describeSourced } from '../finding';
import { Problem, Rule } from '../rule';
import { blockingTaints, isSatisfiable, labelsFixedBy, NodeTerm, nodeTermsOf, TaintedPools } from '../scheduling';
import { placeIn, subjectOf } from '../workloads';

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
