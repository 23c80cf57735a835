import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { WATCH_VARIABLE } from '../../../csv/model';
import { serviceAccountOf } from '../../../manifest/pods';
import { MEMBERS_KEY } from '../names';
import { scopesIn, variablesIn } from '../scopes';

export const notSteered: Rule = {
  id: 'namespace-scope-not-steered',
  severity: 'warning',
  summary: "A pod that carries a scope's restart labels, and so gets its access, but does not read its ConfigMap.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects).filter(({ hasInjector }) => !hasInjector)) {
      const readers = new Set(scope.readers);
      const steeredOwners = new Set(scope.readers.map(({ owner }) => owner));
      for (const pod of scope.labelled.filter((each) => !readers.has(each) && !steeredOwners.has(each.owner))) {
        const hasVariable = variablesIn(pod.template.spec).some(({ name }) => name === WATCH_VARIABLE);
        // An account that is listed is meant to have access, as an operator's helper may be.
        const isListed = [scope.spec.serviceAccountMembers].flat().includes(serviceAccountOf(pod.template.spec));
        if (isListed && !hasVariable) continue;
        yield {
          at: pod.owner,
          related: [scope.at],
          path: [...pod.path, 'metadata', 'labels'],
          message: `Its pods have the restart labels of ${describeSourced(scope.at)} and get access to its members, but do not read the list.`,
          fix: `Take ${WATCH_VARIABLE} from key ${MEMBERS_KEY} of the ConfigMap ${scope.configmapName}, or give the scope other labels.`,
        };
      }
    }
  },
};
