import { Problem, Rule } from '../../../check/rule';
import { hasRestartLabels, scopesIn } from '../scopes';

export const implicitDefault: Rule = {
  id: 'namespace-scope-implicit-default',
  severity: 'warning',
  summary: 'A NamespaceScope that leaves out `csvInjector.enable` or `restartLabels`, whose defaults surprise.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, spec, hasInjector } of scopesIn(objects)) {
      if (spec.csvInjector?.enable === undefined) {
        const message = hasInjector
          ? 'An empty csvInjector turns the injector on.'
          : 'Without csvInjector the operator writes "off" and owns the field, so a later server-side apply of "on" conflicts.';
        yield { at, path: ['spec', 'csvInjector'], message, fix: 'Write csvInjector.enable as true or false.' };
      }
      if (spec.configmapName && !hasRestartLabels(spec)) {
        yield {
          at,
          path: ['spec', 'restartLabels'],
          message:
            'With configmapName and no restartLabels, the first pass matches every pod in the namespace and gives their accounts access to the members.',
          fix: 'Set restartLabels.',
        };
      }
    }
  },
};
