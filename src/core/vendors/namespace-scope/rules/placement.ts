import { describeSourced } from '../../../check/finding';
import { operatorGroupFor, targetsOf } from '../../../check/operator-groups';
import { Problem, Rule } from '../../../check/rule';
import { DNS_LABEL } from '../../../kube/names';
import { isCsv } from '../../../kube/olm';
import { CRD_KIND } from '../../../kube/scope';
import { groupBy } from '../../../util/collections';
import { nearest } from '../../../util/errors';
import { deepEqual, getOwn, isRecord, recordsIn } from '../../../util/json';
import { MEMBERS_KEY, NO_FINALIZER_LABEL, SCOPE_CRD } from '../names';
import { SPEC_FIELDS } from '../releases';
import {
  configMapKeyOf,
  hasRestartLabels,
  installationsIn,
  namespaceOf,
  Scope,
  scopesIn,
  variablesIn,
} from '../scopes';

export const outsideHome: Rule = {
  id: 'namespace-scope-outside-home',
  severity: 'error',
  summary: 'A NamespaceScope in a namespace where its operator does not run.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, home } of scopesIn(objects)) {
      const installations = installationsIn(objects);
      if (!home || installations.size === 0 || installations.has(home) || installations.has('')) continue;
      const [[namespace, operator]] = installations;
      yield {
        at,
        related: [operator],
        path: ['metadata', 'namespace'],
        value: home,
        message: `${describeSourced(operator)} handles only the scopes in its own namespace.`,
        fix: `Move the scope to ${namespace}, or install the operator in ${home} too.`,
      };
    }
  },
};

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
      for (const { name: configmapName } of recordsIn(references).filter(({ key }) => key === MEMBERS_KEY)) {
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

export const operatorGroup: Rule = {
  id: 'namespace-scope-operator-group',
  severity: 'error',
  summary: 'A steered CSV or Subscription whose OperatorGroup targets more than its own namespace.',
  *check({ objects }): Iterable<Problem> {
    for (const scope of scopesIn(objects)) {
      const csvs = scope.readers.map(({ owner }) => owner).filter(({ object }) => isCsv(object));
      for (const at of new Set([...csvs, ...scope.subscriptions])) {
        const group = operatorGroupFor(objects, at.object);
        const targets = group && targetsOf(group.object);
        if (!group || !targets || !scope.home || deepEqual(targets, [scope.home])) continue;
        yield {
          at,
          related: [group, scope.at],
          message: `${describeSourced(scope.at)} steers it, yet ${describeSourced(group)} has it watch ${targets.join(', ') || 'all namespaces'}.`,
          fix: `Have the group target only ${scope.home}; the scope gives the other namespaces.`,
        };
      }
    }
  },
};

export const memberName: Rule = {
  id: 'namespace-scope-member-name',
  severity: 'error',
  summary: 'A member that is not a valid namespace name, which the operator leaves out in silence.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, spec } of scopesIn(objects)) {
      for (const [index, value] of (Array.isArray(spec.namespaceMembers) ? spec.namespaceMembers : []).entries()) {
        if (DNS_LABEL.accepts(value)) continue;
        yield {
          at,
          path: ['spec', 'namespaceMembers', index],
          value,
          message: 'No namespace can have this name.',
          fix: DNS_LABEL.fix,
        };
      }
    }
  },
};

export const homeMissing: Rule = {
  id: 'namespace-scope-home-missing',
  severity: 'error',
  summary: 'A NamespaceScope with no members; a warning if it only leaves out its own namespace.',
  *check({ objects }): Iterable<Problem> {
    for (const owners of groupBy(scopesIn(objects), configMapKeyOf).values()) {
      const { at, home } = owners[0];
      const members = owners.flatMap((scope) => scope.members);
      const place = { at, path: ['spec', 'namespaceMembers'], fix: `Add ${home || "the scope's own namespace"}.` };
      if (members.length === 0) {
        yield {
          ...place,
          message: 'With no members the list is empty, which many operators take to mean every namespace.',
        };
      } else if (home && !members.includes(home)) {
        yield {
          ...place,
          severity: 'warning',
          message: 'Its own namespace is not added for you, so its operators stop watching it.',
        };
      }
    }
  },
};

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
