import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../../kube/names';
import { serviceAccountOf } from '../../../kube/pods';
import { EnvVar } from '../../../kube/types';
import { WATCH_VARIABLE } from '../../../operator/model';
import { groupBy } from '../../../util/collections';
import { deepEqual, recordsIn } from '../../../util/json';
import { LabelIndex } from '../label-index';
import { copyLabelValue, MEMBERS_KEY } from '../names';
import {
  configMapKeyOf,
  longRunningReaders,
  overridesOf,
  restartObstacle,
  Scope,
  scopesIn,
  variablesIn,
} from '../scopes';

export const unfitConfigmapName: Rule = {
  id: 'namespace-scope-configmap-name',
  severity: 'error',
  summary: 'A `configmapName` that does not fit in the labels which the operator makes of it.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, home, configmapName } of scopesIn(objects)) {
      const labels = [configmapName, copyLabelValue(configmapName, home || 'default')];
      if (DNS_SUBDOMAIN.accepts(configmapName) && labels.every(LABEL_VALUE.accepts)) continue;
      yield {
        at,
        path: ['spec', 'configmapName'],
        value: configmapName,
        message: `The operator names a ConfigMap so, and labels its copies with that and with "${labels[1]}".`,
        fix: 'Use a shorter name of lower-case letters, digits and "-", with a letter or digit at each end.',
      };
    }
  },
};

export const sharedConfigmap: Rule = {
  id: 'namespace-scope-shared-configmap',
  severity: 'error',
  summary: 'Two scopes on one ConfigMap; a warning if they have the same restart labels.',
  *check({ objects }): Iterable<Problem> {
    for (const [first, ...others] of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      for (const { at, configmapName, restartLabels } of others) {
        const restartAlike = deepEqual(restartLabels, first.restartLabels);
        yield {
          at,
          related: [first.at],
          path: ['spec', 'configmapName'],
          value: configmapName,
          severity: restartAlike ? 'warning' : undefined,
          message: `${describeSourced(first.at)} keeps the same ConfigMap, which then lists the members of both${restartAlike ? '' : ", and a change restarts only one scope's pods"}.`,
          fix: 'Give each scope its own configmapName, or merge the two.',
        };
      }
    }
  },
};

export const configmapWritten: Rule = {
  id: 'namespace-scope-configmap-written',
  severity: 'error',
  summary: 'A manifest for the ConfigMap that a NamespaceScope keeps.',
  *check({ objects }): Iterable<Problem> {
    for (const [scope] of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      const at = objects.find('ConfigMap', scope.home, scope.configmapName);
      if (!at) continue;
      const isLabelled = at.object.metadata.labels?.['managedby-namespace-scope'] === 'true';
      const result = !isLabelled
        ? 'it is never updated and the scope cannot be deleted'
        : at.object.data
          ? 'each apply hides a change of members, so nothing restarts and removed members keep their access'
          : 'it crashes the operator';
      yield {
        at,
        related: [scope.at],
        message: `${describeSourced(scope.at)} keeps this ConfigMap. Written like this, ${result}.`,
        fix: 'Remove it; the operator creates it.',
      };
    }
  },
};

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
            .matching(pod?.template.metadata!.labels ?? scope.restartLabels)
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

export const sharedAccount: Rule = {
  id: 'namespace-scope-shared-account',
  severity: 'error',
  summary: 'A ServiceAccount in two scopes, which then has access to the members of both.',
  *check({ objects }): Iterable<Problem> {
    const firstUser = new Map<string, Scope>();
    for (const scope of scopesIn(objects)) {
      for (const account of scope.accounts) {
        const key = `${scope.home}/${account}`;
        const first = firstUser.get(key) ?? scope;
        firstUser.set(key, first);
        if (first.configmapName === scope.configmapName) continue;
        yield {
          at: scope.at,
          related: [first.at],
          path: ['spec', 'serviceAccountMembers'],
          message: `The ServiceAccount ${account} also serves ${describeSourced(first.at)}, and so gets access to the members of both.`,
          fix: "Run each scope's operators under accounts of their own.",
        };
      }
    }
  },
};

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

export const notRestarted: Rule = {
  id: 'namespace-scope-not-restarted',
  severity: 'warning',
  summary: "A pod that reads a scope's ConfigMap and is not restarted when the members change.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects)) {
      for (const pod of longRunningReaders(scope)) {
        const obstacle = restartObstacle(scope, pod);
        if (!obstacle) continue;
        yield {
          at: pod.owner,
          related: [scope.at],
          path: pod.path,
          message: `It keeps the old list when the members of ${describeSourced(scope.at)} change, since ${obstacle.reason}.`,
          fix: obstacle.fix,
        };
      }
    }
  },
};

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

function faultIn(
  env: EnvVar[] | undefined,
  { configmapName, hasInjector }: Scope,
): [fault: string, fix: string] | undefined {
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
