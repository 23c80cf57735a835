import { describeSourced } from '../../../check/finding';
import { operatorGroupFor, targetsOf } from '../../../check/operator-groups';
import { Problem, Rule } from '../../../check/rule';
import { deepEqual } from '../../../manifest/json';
import { isCsv } from '../../../manifest/olm';
import { scopesIn } from '../scopes';

export const operatorGroup: Rule = {
  id: 'namespace-scope-operator-group',
  severity: 'error',
  summary: 'A steered CSV or Subscription whose OperatorGroup targets more than its own namespace.',
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects)) {
      const csvs = scope.readers.map(({ owner }) => owner).filter(({ object }) => isCsv(object));
      for (const at of new Set([...csvs, ...scope.subscriptions])) {
        const group = operatorGroupFor(objects, at.object);
        const targets = group && targetsOf(group.object);
        if (!group || !targets || !scope.home || deepEqual(targets, [scope.home])) continue;
        yield {
          at,
          related: [group, scope.at],
          message: `${describeSourced(scope.at)} steers it, yet ${describeSourced(group)} has it watch ${targets.join(', ') || 'all namespaces'}.`,
          fix: `Have the group target only ${scope.home}; the scope gives the other namespaces.`,
        };
      }
    }
  },
};
