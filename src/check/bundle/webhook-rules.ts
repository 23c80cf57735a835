import { recordsIn } from '../../manifest/json';
import { JsonObject } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule, csvEntries, repeated } from './rule';

const FORBIDDEN_GROUPS = ['*', 'operators.coreos.com'];
const FORBIDDEN_RESOURCES = ['*', 'mutatingwebhookconfigurations', 'validatingwebhookconfigurations'];

export const webhookRules: BundleRule = {
  id: 'bundle-webhook-rules',
  severity: 'error',
  summary: "A webhook intercepts every API group, OLM's own or webhook configurations, or repeats another's name.",
  *check({ csv }): Iterable<Problem> {
    const webhooks = csvEntries(csv, 'webhookdefinitions');
    for (const { entry, path } of webhooks) {
      for (const [index, rule] of recordsIn(entry.rules).entries()) {
        if (!isForbidden(rule)) continue;
        yield {
          at: csv,
          path: [...path, 'rules', index, 'apiGroups'],
          value: rule.apiGroups,
          message: 'OLM fails a CSV whose webhook intercepts "*", operators.coreos.com or webhook configurations.',
          fix: 'Name only the groups and resources that the operator needs.',
        };
      }
    }
    for (const { entry: second } of repeated(webhooks, ({ entry }) => `${entry.type} ${entry.generateName}`)) {
      const [path, value] = [[...second.path, 'generateName'], second.entry.generateName];
      yield { at: csv, path, value, message: 'Another webhook of this type has this name.', fix: 'Rename one.' };
    }
  },
};

function isForbidden({ apiGroups, resources }: JsonObject): boolean {
  const groups = [apiGroups].flat();
  return (
    groups.some((group) => FORBIDDEN_GROUPS.includes(group)) ||
    (groups.includes('admissionregistration.k8s.io') &&
      [resources].flat().some((resource) => FORBIDDEN_RESOURCES.includes(String(resource).toLowerCase())))
  );
}
