import { Problem, Rule } from '../../../check/rule';
import { DNS_LABEL } from '../../../manifest/names';
import { scopesIn } from '../scopes';

export const memberName: Rule = {
  id: 'namespace-scope-member-name',
  severity: 'error',
  summary: 'A member that is not a valid namespace name, which the operator leaves out in silence.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, spec } of scopesIn(objects)) {
      for (const [index, value] of (Array.isArray(spec.namespaceMembers) ? spec.namespaceMembers : []).entries()) {
        if (DNS_LABEL.accepts(value)) continue;
        yield {
          at,
          path: ['spec', 'namespaceMembers', index],
          value,
          message: 'No namespace can have this name.',
          fix: DNS_LABEL.fix,
        };
      }
    }
  },
};
