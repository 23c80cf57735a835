import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { Scope, scopesIn } from '../scopes';

export const sharedAccount: Rule = {
  id: 'namespace-scope-shared-account',
  severity: 'error',
  summary: 'A ServiceAccount in two scopes, which then has access to the members of both.',
  *check({ objects }): Iterable<Problem> {
    const firstUser = new Map<string, Scope>();
    for (const scope of scopesIn(objects)) {
      for (const account of scope.accounts) {
        const key = `${scope.home}/${account}`;
        const first = firstUser.get(key) ?? scope;
        firstUser.set(key, first);
        if (first.configmapName === scope.configmapName) continue;
        yield {
          at: scope.at,
          related: [first.at],
          path: ['spec', 'serviceAccountMembers'],
          message: `The ServiceAccount ${account} also serves ${describeSourced(first.at)}, and so gets access to the members of both.`,
          fix: "Run each scope's operators under accounts of their own.",
        };
      }
    }
  },
};
