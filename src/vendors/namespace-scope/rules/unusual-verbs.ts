import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { accessIn } from '../../../manifest/access';
import { writtenRoles } from '../bound-roles';
import { isWildcard, projectedAccess, STANDARD_VERBS } from '../projection';

export const unusualVerbs: Rule = {
  id: 'namespace-scope-unusual-verbs',
  severity: 'error',
  summary:
    'A projected Role that has no standard verb, which fails the pass; a warning for verbs that are only dropped.',
  *check({ objects }): Iterable<Problem> {
    for (const { role, scope } of writtenRoles(objects)) {
      const access = accessIn(role.object.rules);
      const place = { at: role, related: [scope.at], path: ['rules'] };
      const dropped = [...new Set(access.map(({ verb }) => verb))].filter(
        (verb) => verb !== '*' && !STANDARD_VERBS.includes(verb),
      );
      if (projectedAccess(role.object.rules).length === 0 && !access.some(isWildcard)) {
        yield {
          ...place,
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `${describeSourced(scope.at)} copies only the eight standard verbs. This Role has none, so the whole pass fails.`,
          fix: 'Merge its rules into a Role that has one, or set allowSubsetProjection.',
        };
      } else if (dropped.length > 0) {
        yield {
          ...place,
          severity: 'warning',
          message: `${describeSourced(scope.at)} drops ${dropped.join(', ')} from its copies.`,
          fix: 'Grant that in each member yourself, if the operator needs it there.',
        };
      }
    }
  },
};
