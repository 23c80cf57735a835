import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { deepEqual } from '../../../manifest/json';
import { scopesIn } from '../scopes';

export const twoInjectors: Rule = {
  id: 'namespace-scope-two-injectors',
  severity: 'error',
  summary: 'Two scopes in a namespace with the CSV injector on, which rewrite the same CSVs without end.',
  *check({ objects }): Iterable<Problem> {
    const injectors = scopesIn(objects).filter(({ hasInjector }) => hasInjector);
    for (const [first, ...others] of groupBy(injectors, ({ home }) => home).values()) {
      // Two that write the same thing have nothing to fight over.
      const rivals = others.filter(
        (other) => other.configmapName !== first.configmapName || !deepEqual(other.restartLabels, first.restartLabels),
      );
      for (const { at } of rivals) {
        yield {
          at,
          related: [first.at],
          path: ['spec', 'csvInjector'],
          message: `${describeSourced(first.at)} has the injector on too. Both patch every listed CSV, and undo each other without end.`,
          fix: 'Turn the injector off in one of them.',
        };
      }
    }
  },
};
