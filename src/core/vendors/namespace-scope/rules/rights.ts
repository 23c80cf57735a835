import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { accessIn, describeRule, rulesFor } from '../../../kube/access';
import { DNS_LABEL } from '../../../kube/names';
import { SourcedPod } from '../../../kube/object-set';
import { ROLE_KIND } from '../../../kube/rbac';
import { groupBy } from '../../../util/collections';
import { bindingsOf, projectedRoles, projectingScopes, writtenRoles } from '../bound-roles';
import { grantName, OPERATOR_NAME } from '../names';
import { COPYING_ACCESS, isWildcard, projectedAccess, STANDARD_VERBS, WORKLOAD_WATCH_RULES } from '../projection';
import { accessLacking, installationsIn, otherMembers, scopesIn } from '../scopes';

export const clusterRole: Rule = {
  id: 'namespace-scope-cluster-role',
  severity: 'error',
  summary: "A RoleBinding from a scope's ServiceAccount to a ClusterRole, which fails the operator's whole pass.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects)) {
      for (const { binding, account, isSeen } of bindingsOf(objects, scope)) {
        if (!isSeen || binding.object.roleRef?.kind !== 'ClusterRole') continue;
        yield {
          at: binding,
          related: [scope.at],
          path: ['roleRef', 'name'],
          value: binding.object.roleRef!.name,
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `It binds ${account} to a ClusterRole, which ${describeSourced(scope.at)} cannot project, so its pass fails.`,
          fix: 'Bind a Role with the same rules instead.',
        };
      }
    }
  },
};

export const subjectNamespace: Rule = {
  id: 'namespace-scope-subject-namespace',
  severity: 'warning',
  summary: 'A RoleBinding whose subject leaves out its namespace, so that its Role is not projected.',
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects)) {
      for (const { binding, account, subjectIndex, isSeen } of bindingsOf(objects, scope)) {
        if (isSeen || binding.object.roleRef?.kind !== 'Role') continue;
        yield {
          at: binding,
          related: [scope.at],
          path: ['subjects', subjectIndex],
          message: `${describeSourced(scope.at)} passes over a subject with no namespace, so ${account} does not get this Role in the members.`,
          fix: `Add namespace: ${scope.home || "the scope's own"}.`,
        };
      }
    }
  },
};

export const unusualVerbs: Rule = {
  id: 'namespace-scope-unusual-verbs',
  severity: 'error',
  summary:
    'A projected Role that has no standard verb, which fails the pass; a warning for verbs that are only dropped.',
  *check({ objects }): Iterable<Problem> {
    for (const { role, scope } of writtenRoles(objects)) {
      const access = accessIn(role.object.rules);
      const place = { at: role, related: [scope.at], path: ['rules'] };
      const dropped = [...new Set(access.map(({ verb }) => verb))].filter(
        (verb) => verb !== '*' && !STANDARD_VERBS.includes(verb),
      );
      if (projectedAccess(role.object.rules).length === 0 && !access.some(isWildcard)) {
        yield {
          ...place,
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `${describeSourced(scope.at)} copies only the eight standard verbs. This Role has none, so the whole pass fails.`,
          fix: 'Merge its rules into a Role that has one, or set allowSubsetProjection.',
        };
      } else if (dropped.length > 0) {
        yield {
          ...place,
          severity: 'warning',
          message: `${describeSourced(scope.at)} drops ${dropped.join(', ')} from its copies.`,
          fix: 'Grant that in each member yourself, if the operator needs it there.',
        };
      }
    }
  },
};

export const wildcard: Rule = {
  id: 'namespace-scope-wildcard',
  severity: 'warning',
  summary: 'A projected rule with `*` as its resource or API group, which the operator widens to all of its own grant.',
  *check({ objects }): Iterable<Problem> {
    for (const { role, scope } of writtenRoles(objects)) {
      const wildcards = rulesFor(accessIn(role.object.rules).filter(isWildcard)).map(describeRule);
      if (wildcards.length === 0) continue;
      yield {
        at: role,
        related: [scope.at],
        path: ['rules'],
        message: `${describeSourced(scope.at)} widens a wildcard (${wildcards.join('; ')}) to all that ${grantName(scope.home)} allows in each member, which includes writing Roles.`,
        fix: 'Name the API groups and resources.',
      };
    }
  },
};

export const memberGrant: Rule = {
  id: 'namespace-scope-grant',
  severity: 'error',
  summary: "A member's grant that does not cover what is projected; a warning if the grant is not among the objects.",
  *check({ objects }): Iterable<Problem> {
    for (const scope of projectingScopes(objects).filter(({ home, accounts }) => home && accounts.size > 0)) {
      const needed = [
        ...COPYING_ACCESS,
        ...projectedRoles(objects, scope).flatMap(({ rules }) => projectedAccess(rules)),
      ].filter((access) => !isWildcard(access));
      const name = grantName(scope.home);
      for (const member of otherMembers(scope).filter(DNS_LABEL.accepts)) {
        const grant = objects.find(ROLE_KIND, member, name);
        if (!grant) {
          yield {
            at: scope.at,
            path: ['spec', 'namespaceMembers'],
            severity: 'warning',
            message: `${member} has no Role ${name} among these objects. Without one of exactly that name, the ConfigMap is never written.`,
            fix: `Add it, bound to the ServiceAccount ${scope.home}/${OPERATOR_NAME}, unless the cluster has it.`,
          };
          continue;
        }
        const missing = rulesFor(accessLacking(objects, scope.home, member, needed)).map(describeRule);
        if (missing.length === 0) continue;
        yield {
          at: grant,
          related: [scope.at],
          path: ['rules'],
          severity: scope.spec.allowSubsetProjection === true ? 'warning' : undefined,
          message: `${describeSourced(scope.at)} can project only what its operator holds in ${member}, and that lacks ${missing.join('; ')}.`,
          fix: `Add those rules (on the NamespaceScope construct, as projectedRules), and see that the Role is bound to ${scope.home}/${OPERATOR_NAME}.`,
        };
      }
    }
  },
};

export const workloadWatch: Rule = {
  id: 'namespace-scope-workload-watch',
  severity: 'error',
  summary: 'A steered plain Deployment whose scope operator may not list Deployments, which hangs its reconciler.',
  *check({ objects }): Iterable<Problem> {
    const steeringDeployments = scopesIn(objects).filter(({ readers }) => readers.some(isPlainDeployment));
    for (const [home, [scope]] of groupBy(steeringDeployments, (each) => each.home)) {
      const operator = installationsIn(objects).get(home);
      if (!operator) continue;
      const needed = accessIn(WORKLOAD_WATCH_RULES).filter(({ resource }) => resource === 'deployments');
      const missing = rulesFor(accessLacking(objects, home, home, needed));
      if (missing.length === 0) continue;
      const steered = scope.readers.find(isPlainDeployment)!.owner;
      yield {
        at: operator,
        related: [scope.at, steered],
        message: `It hangs when it first restarts ${describeSourced(steered)}, as it lacks ${missing.map(describeRule).join('; ')}.`,
        fix: `Bind it to a Role in ${home} that allows ${rulesFor(accessIn(WORKLOAD_WATCH_RULES)).map(describeRule).join('; ')}.`,
      };
    }
  },
};

function isPlainDeployment({ owner }: SourcedPod): boolean {
  return owner.object.kind === 'Deployment';
}
