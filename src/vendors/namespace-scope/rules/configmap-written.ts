import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { configMapKeyOf, scopesIn } from '../scopes';

export const configmapWritten: Rule = {
  id: 'namespace-scope-configmap-written',
  severity: 'error',
  summary: 'A manifest for the ConfigMap that a NamespaceScope keeps.',
  *check({ objects }): Iterable<Problem> {
    for (const [scope] of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      const at = objects.find('ConfigMap', scope.home, scope.configmapName);
      if (!at) continue;
      const isLabelled = at.object.metadata.labels?.['managedby-namespace-scope'] === 'true';
      const result = !isLabelled
        ? 'it is never updated and the scope cannot be deleted'
        : at.object.data
          ? 'each apply hides a change of members, so nothing restarts and removed members keep their access'
          : 'it crashes the operator';
      yield {
        at,
        related: [scope.at],
        message: `${describeSourced(scope.at)} keeps this ConfigMap. Written like this, ${result}.`,
        fix: 'Remove it; the operator creates it.',
      };
    }
  },
};
