import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { MEMBERS_KEY } from '../names';
import { configMapKeyOf, namespaceOf, scopesIn, variablesIn } from '../scopes';

export const operatorElsewhere: Rule = {
  id: 'namespace-scope-operator-elsewhere',
  severity: 'warning',
  summary: "A pod that reads a scope's ConfigMap from another namespace, where it does not exist.",
  *check({ objects }): Iterable<Problem> {
    const scopes = scopesIn(objects);
    if (scopes.length === 0) return;
    const byName = groupBy(scopes, ({ configmapName }) => configmapName);
    const kept = new Set(scopes.map(configMapKeyOf));
    for (const { owner, path, template } of objects.pods) {
      const home = namespaceOf(owner);
      const references = variablesIn(template.spec).map(({ valueFrom }) => valueFrom?.configMapKeyRef);
      for (const { name: configmapName } of references.filter((reference) => reference?.key === MEMBERS_KEY)) {
        const scope = byName.get(configmapName)?.[0];
        if (
          !scope?.home ||
          !home ||
          kept.has(configMapKeyOf({ home, configmapName })) ||
          objects.find('ConfigMap', home, configmapName)
        ) {
          continue;
        }
        yield {
          at: owner,
          related: [scope.at],
          path,
          message: `It reads the ConfigMap ${configmapName}, which ${describeSourced(scope.at)} keeps only in ${scope.home}.`,
          fix: `Move it to ${scope.home}.`,
        };
      }
    }
  },
};
