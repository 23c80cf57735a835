import { Sourced } from '../kube/object';
import { ObjectSet, operandsOf, OperandVendor } from '../kube/object-set';
import { nearest } from '../util/errors';
import { withoutEchoes } from './built-in';
import { bundleLayout } from './bundle/layout';
import { Finding, runRules } from './finding';
import { Cluster, Rule, RuleVendor } from './rule';
import { CLUSTER_RULES } from './rules';
import { NO_TARGET } from './target';
import { EVERY_RULE } from './waivers';

export function clusterRules(vendors: readonly RuleVendor[]): Rule[] {
  return [...CLUSTER_RULES, ...vendors.flatMap(({ rules }) => rules ?? [])];
}

/** Runs the generic rules and the vendors' on the objects of one cluster. Waivers are the caller's to apply. */
export function checkCluster(
  entries: readonly Sourced[],
  vendors: readonly (RuleVendor & OperandVendor)[],
  known: Partial<Omit<Cluster, 'objects' | 'operands'>> = {},
): Finding[] {
  const objects = new ObjectSet(entries);
  const operands = operandsOf(objects, vendors);
  const cluster: Cluster = { nodePools: [], targetOf: () => NO_TARGET, ...known, objects, operands };
  const concerned = vendors.filter((vendor) => vendor.concerns?.(objects) ?? true);
  return withoutEchoes(runRules(clusterRules(concerned), cluster, cluster.targetOf));
}

/** What to tell someone who waives an id that no rule has. Undefined for a good one. */
export function ruleIdFix(ruleId: unknown, vendors: readonly RuleVendor[]): string | undefined {
  const idsOf = (rules: readonly Pick<Rule, 'id'>[]): string[] => rules.map(({ id }) => id);
  const clusterIds = [EVERY_RULE, ...idsOf(clusterRules(vendors))];
  if (clusterIds.includes(ruleId as string)) return undefined;
  // Most apps make no bundle, and need not load its rules.
  const { BUNDLE_RULES } = require('./bundle') as typeof import('./bundle');
  const { CATALOG_RULES } = require('./catalog') as typeof import('./catalog');
  const ids = [...clusterIds.slice(1), ...idsOf([bundleLayout, ...BUNDLE_RULES, ...CATALOG_RULES])];
  if (ids.includes(ruleId as string)) return undefined;
  const hint = typeof ruleId === 'string' && ruleId !== '' ? `The nearest rule is "${nearest(ruleId, ids)}". ` : '';
  return `${hint}Give an id from docs/rules.md, or "${EVERY_RULE}" for every rule.`;
}
