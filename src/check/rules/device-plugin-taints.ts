import { hasLabels } from '../../manifest/labels';
import { formatTaint } from '../../manifest/taints';
import { devicePluginsOf } from '../device-plugins';
import { Problem, Rule } from '../rule';
import { blockingTaints, isSatisfiable, labelsFixedBy, nodeTermsOf, TaintedPools, tellingLabels } from '../scheduling';
import { placeIn, subjectOf } from '../workloads';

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
