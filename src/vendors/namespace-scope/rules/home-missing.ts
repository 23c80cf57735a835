import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { configMapKeyOf, scopesIn } from '../scopes';

export const homeMissing: Rule = {
  id: 'namespace-scope-home-missing',
  severity: 'error',
  summary: 'A NamespaceScope with no members; a warning if it only leaves out its own namespace.',
  *check({ objects }): Iterable<Problem> {
    for (const owners of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      const { at, home } = owners[0];
      const members = owners.flatMap((scope) => scope.members);
      const place = { at, path: ['spec', 'namespaceMembers'], fix: `Add ${home || "the scope's own namespace"}.` };
      if (members.length === 0) {
        yield {
          ...place,
          message: 'With no members the list is empty, which many operators take to mean every namespace.',
        };
      } else if (home && !members.includes(home)) {
        yield {
          ...place,
          severity: 'warning',
          message: 'Its own namespace is not added for you, so its operators stop watching it.',
        };
      }
    }
  },
};
