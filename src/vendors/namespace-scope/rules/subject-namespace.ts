import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { bindingsOf, projectingScopes } from '../bound-roles';

export const subjectNamespace: Rule = {
  id: 'namespace-scope-subject-namespace',
  severity: 'warning',
  summary: 'A RoleBinding whose subject leaves out its namespace, so that its Role is not projected.',
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects)) {
      for (const { binding, account, subjectIndex, isSeen } of bindingsOf(objects, scope)) {
        if (isSeen || binding.object.roleRef?.kind !== 'Role') continue;
        yield {
          at: binding,
          related: [scope.at],
          path: ['subjects', subjectIndex],
          message: `${describeSourced(scope.at)} passes over a subject with no namespace, so ${account} does not get this Role in the members.`,
          fix: `Add namespace: ${scope.home || "the scope's own"}.`,
        };
      }
    }
  },
};
