import { forbiddenTargetOf } from '../../csv/forbidden-webhooks';
import { recordsIn } from '../../manifest/json';
import { Problem } from '../rule';
import { BundleRule, csvEntries, repeated } from './rule';

export const webhookRules: BundleRule = {
  id: 'bundle-webhook-rules',
  severity: 'error',
  refusedByWrite: true,
  summary: "A webhook intercepts every API group, OLM's own or webhook configurations, or repeats another's name.",
  *check({ csv }): Iterable<Problem> {
    const webhooks = csvEntries(csv, 'webhookdefinitions');
    for (const { entry, path } of webhooks) {
      for (const [index, rule] of recordsIn(entry.rules).entries()) {
        if (!forbiddenTargetOf(rule)) continue;
        yield {
          at: csv,
          path: [...path, 'rules', index, 'apiGroups'],
          value: rule.apiGroups,
          message: 'OLM fails a CSV whose webhook intercepts "*", operators.coreos.com or webhook configurations.',
          fix: 'Name only the groups and resources that the operator needs.',
        };
      }
    }
    const sameType = repeated(webhooks, ({ entry }) => `${entry.type} ${entry.generateName}`).map(({ entry }) => entry);
    for (const { entry: second } of repeated(webhooks, ({ entry }) => entry.generateName)) {
      yield {
        at: csv,
        path: [...second.path, 'generateName'],
        value: second.entry.generateName,
        message: 'Another webhook has this name, so OLM v0 fails the CSV.',
        fix: 'Rename one.',
        // OLM v1 lets webhooks of two types share a name.
        severity: sameType.includes(second) ? undefined : 'warning',
      };
    }
  },
};
