import { Sourced } from '../kube/object';
import { ObjectSet, operandsOf, OperandVendor } from '../kube/object-set';
import { Finding, runRules } from './finding';
import { Cluster, Rule, RuleVendor } from './rule';
import { CLUSTER_RULES } from './rules';

export function clusterRules(vendors: readonly RuleVendor[]): Rule[] {
  return [...CLUSTER_RULES, ...vendors.flatMap(({ rules }) => rules ?? [])];
}

/** Runs the generic rules and the vendors' on the objects of one cluster. Waivers are the caller's to apply. */
export function checkCluster(
  entries: readonly Sourced[],
  vendors: readonly (RuleVendor & OperandVendor)[],
  known: Partial<Pick<Cluster, 'nodePools' | 'installedCrds'>> = {},
): Finding[] {
  const objects = new ObjectSet(entries);
  return runRules(clusterRules(vendors), { nodePools: [], ...known, objects, operands: operandsOf(objects, vendors) });
}
