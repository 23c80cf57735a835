import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { podTemplatesOf } from '../../../kube/pods';
import { WATCH_VARIABLE } from '../../../operator/model';
import { groupBy } from '../../../util/collections';
import { deepEqual } from '../../../util/json';
import { injectorTargets, isPatched } from '../injector';
import { INJECTOR_ANNOTATION, MEMBERS_KEY } from '../names';
import { scopesIn, variablesIn } from '../scopes';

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

export const injectorList: Rule = {
  id: 'namespace-scope-injector-list',
  severity: 'warning',
  summary: "An entry in the injector's list of packages that it will miss, or that belongs to another scope.",
  *check({ objects }): Iterable<Problem> {
    const targets = injectorTargets(objects);
    if (targets.length === 0) return;
    const subscribed = new Map(
      scopesIn(objects).flatMap((scope) =>
        scope.subscriptions.map(({ object }) => [`${scope.home}/${object.spec.name}`, scope]),
      ),
    );
    for (const target of targets) {
      const { scope, packageName, listedBy, csvs } = target;
      const place = { at: listedBy, related: [scope.at], path: ['metadata', 'annotations', INJECTOR_ANNOTATION] };
      const applied = csvs.find(
        (csv) => csv.object.metadata.name?.startsWith(`${packageName}.v`) && !isPatched(target, csv),
      );
      const owner = subscribed.get(`${scope.home}/${packageName}`) ?? scope;
      if (packageName !== packageName.trim()) {
        yield {
          ...place,
          message: `The injector keeps the space in "${packageName}", and finds no such package.`,
          fix: 'Remove the space.',
        };
      } else if (applied) {
        yield {
          ...place,
          message: `The injector passes over ${describeSourced(applied)}, which no Subscription installs.`,
          fix: 'Write the variable and the restart labels into that CSV yourself.',
        };
      } else if (owner.configmapName !== scope.configmapName) {
        yield {
          ...place,
          message: `${packageName} follows ${describeSourced(owner.at)}, yet the injector puts it in ${describeSourced(scope.at)} too.`,
          fix: 'Take it off the list.',
        };
      }
    }
  },
};
