import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { installationsIn } from '../installations';
import { scopesIn } from '../scopes';

export const outsideHome: Rule = {
  id: 'namespace-scope-outside-home',
  severity: 'error',
  summary: 'A NamespaceScope in a namespace where its operator does not run.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, home } of scopesIn(objects)) {
      const installations = installationsIn(objects);
      if (!home || installations.size === 0 || installations.has(home) || installations.has('')) continue;
      const [[namespace, operator]] = installations;
      yield {
        at,
        related: [operator],
        path: ['metadata', 'namespace'],
        value: home,
        message: `${describeSourced(operator)} handles only the scopes in its own namespace.`,
        fix: `Move the scope to ${namespace}, or install the operator in ${home} too.`,
      };
    }
  },
};
