import { nearest } from '../util/errors';
import { bundleLayout } from './bundle/layout';
import { clusterRules } from './cluster';
import { Rule, RuleVendor } from './rule';
import { EVERY_RULE } from './waivers';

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
