import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { accessIn, describeRule, rulesFor } from '../../../manifest/access';
import { writtenRoles } from '../bound-roles';
import { grantName } from '../names';
import { isWildcard } from '../projection';

export const wildcard: Rule = {
  id: 'namespace-scope-wildcard',
  severity: 'warning',
  summary: 'A projected rule with `*` as its resource or API group, which the operator widens to all of its own grant.',
  *check({ objects }): Iterable<Problem> {
    for (const { role, scope } of writtenRoles(objects)) {
      const wildcards = rulesFor(accessIn(role.object.rules).filter(isWildcard)).map(describeRule);
      if (wildcards.length === 0) continue;
      yield {
        at: role,
        related: [scope.at],
        path: ['rules'],
        message: `${describeSourced(scope.at)} widens a wildcard (${wildcards.join('; ')}) to all that ${grantName(scope.home)} allows in each member, which includes writing Roles.`,
        fix: 'Name the API groups and resources.',
      };
    }
  },
};
