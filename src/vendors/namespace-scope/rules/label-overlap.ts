import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { LabelIndex } from '../label-index';
import { scopesIn } from '../scopes';

export const labelOverlap: Rule = {
  id: 'namespace-scope-label-overlap',
  severity: 'error',
  summary: 'Two scopes whose restart labels match one pod, which then gets access to the members of both.',
  *check({ objects }): Iterable<Problem> {
    for (const scopes of groupBy(scopesIn(objects), ({ home }) => home).values()) {
      const index = new LabelIndex(scopes, ({ restartLabels }) => restartLabels);
      const reported = new Set<string>();
      for (const scope of scopes) {
        // Any pod of a scope has its labels, also one that is not among the objects.
        for (const pod of [...scope.labelled, undefined]) {
          const other = index
            .matching(pod?.template.metadata.labels ?? scope.restartLabels)
            .find(({ configmapName }) => configmapName !== scope.configmapName);
          const pair = [scope, other]
            .map((each) => each?.at.object.metadata.name)
            .sort()
            .join('/');
          if (!other || reported.has(pair)) continue;
          reported.add(pair);
          yield {
            at: scope.at,
            related: [other.at],
            path: ['spec', 'restartLabels'],
            value: scope.restartLabels,
            message: `The labels of ${describeSourced(other.at)} also match ${pod ? `the pods of ${describeSourced(pod.owner)}` : 'its pods'}, which then get access to the members of both.`,
            fix: "Give each scope a label that only its own operators' pods carry.",
          };
        }
      }
    }
  },
};
