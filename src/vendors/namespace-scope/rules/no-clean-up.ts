import { Problem, Rule } from '../../../check/rule';
import { getOwn } from '../../../manifest/json';
import { NO_FINALIZER_LABEL } from '../names';
import { scopesIn } from '../scopes';

export const noCleanUp: Rule = {
  id: 'namespace-scope-no-clean-up',
  severity: 'warning',
  summary: 'A NamespaceScope whose label turns off the clean-up of its members.',
  *check({ objects }): Iterable<Problem> {
    for (const { at } of scopesIn(objects)) {
      if (getOwn(at.object.metadata.labels, NO_FINALIZER_LABEL) !== 'true') continue;
      yield {
        at,
        path: ['metadata', 'labels', NO_FINALIZER_LABEL],
        message: 'With this label, deleting the scope leaves its access in every member.',
        fix: 'Remove the label.',
      };
    }
  },
};
