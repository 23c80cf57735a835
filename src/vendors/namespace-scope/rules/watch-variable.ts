import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { WATCH_VARIABLE } from '../../../csv/model';
import { recordsIn } from '../../../manifest/json';
import { MEMBERS_KEY } from '../names';
import { overridesOf, Scope, scopesIn } from '../scopes';

export const watchVariable: Rule = {
  id: 'namespace-scope-watch-variable',
  severity: 'warning',
  summary: "A `WATCH_NAMESPACE` that may not hold its scope's list: optional, from another key, or set twice.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects)) {
      const readers = [
        ...scope.readers.map(({ owner, template }) => ({ at: owner, podSpec: template.spec })),
        ...scope.subscriptions.map((at) => ({ at, podSpec: overridesOf(at) })),
      ];
      for (const { at, podSpec } of readers) {
        for (const { env } of recordsIn(podSpec.containers)) {
          const fault = faultIn(env, scope);
          if (fault) {
            yield {
              at,
              related: [scope.at],
              message: `${WATCH_VARIABLE} follows ${describeSourced(scope.at)}, but ${fault[0]}.`,
              fix: fault[1],
            };
          }
        }
      }
    }
  },
};

function faultIn(env: unknown, { configmapName, hasInjector }: Scope): [fault: string, fix: string] | undefined {
  const variables = recordsIn(env).filter(({ name }) => name === WATCH_VARIABLE);
  const reference = variables
    .map(({ valueFrom }) => valueFrom?.configMapKeyRef)
    .find((each) => each?.name === configmapName);
  if (!reference) return undefined;
  if (variables.length > 1) return ['is set twice', 'Keep only the one that reads the ConfigMap.'];
  if (reference.key !== MEMBERS_KEY) {
    return [`reads the key ${reference.key}, which the operator does not write`, `Use the key ${MEMBERS_KEY}.`];
  }
  // The injector itself writes an optional reference.
  if (!reference.optional || hasInjector) return undefined;
  return ['is optional, so a pod that starts before the ConfigMap exists is not scoped', 'Remove optional.'];
}
