import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { accessIn, describeRule, rulesFor } from '../../../manifest/access';
import { groupBy } from '../../../manifest/group-by';
import { SourcedPod } from '../../../manifest/object-set';
import { accessLacking, installationsIn } from '../installations';
import { WORKLOAD_WATCH_RULES } from '../projection';
import { scopesIn } from '../scopes';

export const workloadWatch: Rule = {
  id: 'namespace-scope-workload-watch',
  severity: 'error',
  summary: 'A steered plain Deployment whose scope operator may not list Deployments, which hangs its reconciler.',
  *check({ objects }): Iterable<Problem> {
    const steeringDeployments = scopesIn(objects).filter(({ readers }) => readers.some(isPlainDeployment));
    for (const [home, [scope]] of groupBy(steeringDeployments, (each) => each.home)) {
      const operator = installationsIn(objects).get(home);
      if (!operator) continue;
      const needed = accessIn(WORKLOAD_WATCH_RULES).filter(({ resource }) => resource === 'deployments');
      const missing = rulesFor(accessLacking(objects, home, home, needed));
      if (missing.length === 0) continue;
      const steered = scope.readers.find(isPlainDeployment)!.owner;
      yield {
        at: operator,
        related: [scope.at, steered],
        message: `It hangs when it first restarts ${describeSourced(steered)}, as it lacks ${missing.map(describeRule).join('; ')}.`,
        fix: `Bind it to a Role in ${home} that allows ${rulesFor(accessIn(WORKLOAD_WATCH_RULES)).map(describeRule).join('; ')}.`,
      };
    }
  },
};

function isPlainDeployment({ owner }: SourcedPod): boolean {
  return owner.object.kind === 'Deployment';
}
