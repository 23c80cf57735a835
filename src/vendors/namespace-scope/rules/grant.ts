import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { describeRule, rulesFor } from '../../../manifest/access';
import { DNS_LABEL } from '../../../manifest/names';
import { ROLE_KIND } from '../../../manifest/rbac';
import { projectedRoles, projectingScopes } from '../bound-roles';
import { accessLacking } from '../installations';
import { grantName, OPERATOR_NAME } from '../names';
import { COPYING_ACCESS, isWildcard, projectedAccess } from '../projection';
import { otherMembers } from '../scopes';

export const memberGrant: Rule = {
  id: 'namespace-scope-grant',
  severity: 'error',
  summary: "A member's grant that does not cover what is projected; a warning if the grant is not among the objects.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects).filter(({ home, accounts }) => home && accounts.size > 0)) {
      const needed = [
        ...COPYING_ACCESS,
        ...projectedRoles(objects, scope).flatMap(({ rules }) => projectedAccess(rules)),
      ].filter((access) => !isWildcard(access));
      const name = grantName(scope.home);
      for (const member of otherMembers(scope).filter(DNS_LABEL.accepts)) {
        const grant = objects.find(ROLE_KIND, member, name);
        if (!grant) {
          yield {
            at: scope.at,
            path: ['spec', 'namespaceMembers'],
            severity: 'warning',
            message: `${member} has no Role ${name} among these objects. Without one of exactly that name, the ConfigMap is never written.`,
            fix: `Add it, bound to the ServiceAccount ${scope.home}/${OPERATOR_NAME}, unless the cluster has it.`,
          };
          continue;
        }
        const missing = rulesFor(accessLacking(objects, scope.home, member, needed)).map(describeRule);
        if (missing.length === 0) continue;
        yield {
          at: grant,
          related: [scope.at],
          path: ['rules'],
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `${describeSourced(scope.at)} can project only what its operator holds in ${member}, and that lacks ${missing.join('; ')}.`,
          fix: `Add those rules (on the NamespaceScope construct, as projectedRules), and see that the Role is bound to ${scope.home}/${OPERATOR_NAME}.`,
        };
      }
    }
  },
};
