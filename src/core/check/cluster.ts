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
  const isIn = (rules: readonly Rule[] = []): boolean => rules.some(({ id }) => id === ruleId);
  // A list of rules is loaded only once those before it lack the id.
  if (ruleId === EVERY_RULE || isIn(CLUSTER_RULES) || vendors.some(({ rules }) => isIn(rules))) return undefined;
  const { BUNDLE_RULES } = require('./bundle') as typeof import('./bundle');
  const { CATALOG_RULES } = require('./catalog') as typeof import('./catalog');
  const ids = [...clusterRules(vendors), bundleLayout, ...BUNDLE_RULES, ...CATALOG_RULES].map(({ id }) => id);
  if (ids.includes(ruleId as string)) return undefined;
  const hint = typeof ruleId === 'string' && ruleId !== '' ? `The nearest rule is "${nearest(ruleId, ids)}". ` : '';
  return `${hint}Give an id from docs/rules.md, or "${EVERY_RULE}" for every rule.`;
}
