import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { deepEqual } from '../../../manifest/json';
import { configMapKeyOf, scopesIn } from '../scopes';

export const sharedConfigmap: Rule = {
  id: 'namespace-scope-shared-configmap',
  severity: 'error',
  summary: 'Two scopes on one ConfigMap; a warning if they have the same restart labels.',
  *check({ objects }): Iterable<Problem> {
    for (const [first, ...others] of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      for (const { at, configmapName, restartLabels } of others) {
        const restartAlike = deepEqual(restartLabels, first.restartLabels);
        yield {
          at,
          related: [first.at],
          path: ['spec', 'configmapName'],
          value: configmapName,
          severity: restartAlike ? 'warning' : undefined,
          message: `${describeSourced(first.at)} keeps the same ConfigMap, which then lists the members of both${restartAlike ? '' : ", and a change restarts only one scope's pods"}.`,
          fix: 'Give each scope its own configmapName, or merge the two.',
        };
      }
    }
  },
};
