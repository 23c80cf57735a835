import { Problem, Rule } from '../../../check/rule';
import { isRecord } from '../../../manifest/json';
import { nearest } from '../../../manifest/nearest';
import { CRD_KIND } from '../../../manifest/scope';
import { SCOPE_CRD } from '../names';
import { SPEC_FIELDS } from '../releases';
import { Scope, scopesIn } from '../scopes';

export const ignoredField: Rule = {
  id: 'namespace-scope-ignored-field',
  severity: 'error',
  summary: 'A field of a NamespaceScope that the server drops; a warning for one that the operator ignores.',
  *check({ objects }): Iterable<Problem> {
    // With the CRD among the objects, the rule on unknown fields reports what the server drops.
    const hasCrd = objects.find(CRD_KIND, undefined, SCOPE_CRD) !== undefined;
    for (const scope of scopesIn(objects)) {
      if (!hasCrd) yield* droppedFields(scope);
      const known = Object.keys(SPEC_FIELDS);
      for (const key of Object.keys(scope.spec).filter(
        (each) => each === 'manualManagement' || !known.includes(each),
      )) {
        const fix = known.includes(key) ? 'Remove it.' : `The nearest field is ${nearest(key, known)}.`;
        yield {
          at: scope.at,
          path: ['spec', key],
          severity: 'warning',
          message: 'The operator never reads this field.',
          fix,
        };
      }
    }
  },
};

function* droppedFields({ at, spec }: Scope): Iterable<Problem> {
  if (at.object.csvInjector !== undefined) {
    yield {
      at,
      path: ['csvInjector'],
      message: 'The server refuses or drops a field beside spec.',
      fix: 'Move it under spec.',
    };
  }
  for (const key of Object.keys(isRecord(spec.csvInjector) ? spec.csvInjector : {}).filter(
    (each) => each !== 'enable',
  )) {
    yield {
      at,
      path: ['spec', 'csvInjector', key],
      message: 'The server drops this field: the injector cannot choose operators.',
      fix: 'Remove it, and give each group of operators a scope with its own configmapName and restartLabels.',
    };
  }
}
