import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { longRunningReaders, restartObstacle } from '../restarts';
import { scopesIn } from '../scopes';

export const notRestarted: Rule = {
  id: 'namespace-scope-not-restarted',
  severity: 'warning',
  summary: "A pod that reads a scope's ConfigMap and is not restarted when the members change.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects)) {
      for (const pod of longRunningReaders(scope)) {
        const obstacle = restartObstacle(scope, pod);
        if (!obstacle) continue;
        yield {
          at: pod.owner,
          related: [scope.at],
          path: pod.path,
          message: `It keeps the old list when the members of ${describeSourced(scope.at)} change, since ${obstacle.reason}.`,
          fix: obstacle.fix,
        };
      }
    }
  },
};
