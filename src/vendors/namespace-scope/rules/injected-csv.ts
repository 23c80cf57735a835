import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { WATCH_VARIABLE } from '../../../csv/model';
import { podTemplatesOf } from '../../../manifest/pods';
import { injectorTargets, isPatched } from '../injector';
import { MEMBERS_KEY } from '../names';
import { variablesIn } from '../scopes';

export const injectedCsv: Rule = {
  id: 'namespace-scope-injected-csv',
  severity: 'error',
  summary:
    'A CSV with a literal `WATCH_NAMESPACE`, which crashes the injector; a warning for any other that it patches.',
  *check({ objects }): Iterable<Problem> {
    for (const target of injectorTargets(objects)) {
      const { scope } = target;
      for (const at of target.csvs.filter((csv) => isPatched(target, csv))) {
        const variables = podTemplatesOf(at.object).flatMap(({ template }) => variablesIn(template.spec));
        const injector = `The injector of ${describeSourced(scope.at)}`;
        if (variables.some(({ name, valueFrom }) => name === WATCH_VARIABLE && !valueFrom)) {
          yield {
            at,
            related: [scope.at],
            message: `${injector} crashes, at each start, on its literal ${WATCH_VARIABLE}.`,
            fix: `Take the variable from key ${MEMBERS_KEY} of the ConfigMap ${scope.configmapName}.`,
          };
        } else if (!scope.readers.some(({ owner }) => owner === at)) {
          yield {
            at,
            related: [scope.at],
            severity: 'warning',
            message: `${injector} patches it, after which a server-side apply of it conflicts.`,
            fix: 'Write the variable and the restart labels into the CSV yourself.',
          };
        }
      }
    }
  },
};
