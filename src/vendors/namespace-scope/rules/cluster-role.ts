import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { bindingsOf, projectingScopes } from '../bound-roles';

export const clusterRole: Rule = {
  id: 'namespace-scope-cluster-role',
  severity: 'error',
  summary: "A RoleBinding from a scope's ServiceAccount to a ClusterRole, which fails the operator's whole pass.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects)) {
      for (const { binding, account, isSeen } of bindingsOf(objects, scope)) {
        if (!isSeen || binding.object.roleRef?.kind !== 'ClusterRole') continue;
        yield {
          at: binding,
          related: [scope.at],
          path: ['roleRef', 'name'],
          value: binding.object.roleRef.name,
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `It binds ${account} to a ClusterRole, which ${describeSourced(scope.at)} cannot project, so its pass fails.`,
          fix: 'Bind a Role with the same rules instead.',
        };
      }
    }
  },
};
