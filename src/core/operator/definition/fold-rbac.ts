import { groupOf, Sourced } from '../../kube/object';
import { RBAC_GROUP } from '../../kube/rbac';
import { Binding, Role, Subject } from '../../kube/types';
import { deepCopy, recordsIn } from '../../util/json';
import { Permission } from '../csv';
import { PermissionList } from '../model';

interface FoldedRbac {
  /** The CSV's two lists, where they have entries. */
  readonly entries: Partial<Record<PermissionList, Permission[]>>;
  /** The roles and bindings that the entries stand for. */
  readonly shipped: Record<PermissionList, Sourced[]>;
}

/**
 * Turns the roles bound to the operator's accounts into a CSV's permissions. A binding that a CSV cannot
 * express (other subjects, another namespace, a role that is not here or is aggregated) stays an object.
 */
export function foldRbac(
  objects: readonly Sourced[],
  accounts: ReadonlySet<string>,
  home: string | undefined,
): FoldedRbac {
  const rbac: Sourced<Role & Binding>[] = objects.filter(({ object }) => groupOf(object) === RBAC_GROUP);
  const isHome = (holder: { namespace?: string }): boolean => (holder.namespace ?? home) === home;
  const isOurs = (subject: Subject): boolean =>
    subject.kind === 'ServiceAccount' && accounts.has(subject.name) && isHome(subject);
  const roles = new Map(
    rbac
      .filter(({ object }) => object.kind.endsWith('Role') && isHome(object.metadata) && !object.aggregationRule)
      .map((role) => [`${role.object.kind}/${role.object.metadata.name}`, role]),
  );
  const folded: FoldedRbac = { entries: {}, shipped: { permissions: [], clusterPermissions: [] } };
  const listsByRole = new Map<Sourced, Set<PermissionList | 'neither'>>();
  for (const binding of rbac.filter(({ object }) => object.kind.endsWith('RoleBinding'))) {
    const { kind, metadata, roleRef } = binding.object;
    const role = roles.get(`${roleRef?.kind}/${roleRef?.name}`);
    if (!role) continue;
    const subjects = recordsIn(binding.object.subjects);
    const canFold = isHome(metadata) && subjects.length > 0 && subjects.every(isOurs);
    const list = kind === 'RoleBinding' ? 'permissions' : 'clusterPermissions';
    listsByRole.set(
      role,
      (listsByRole.get(role) ?? new Set<PermissionList | 'neither'>()).add(canFold ? list : 'neither'),
    );
    if (!canFold) continue;
    folded.shipped[list].push(binding);
    for (const { name } of subjects) addRules((folded.entries[list] ??= []), name, role.object);
  }
  for (const [role, [list, ...others]] of listsByRole) {
    if (list !== 'neither' && others.length === 0 && !feedsAggregation(role.object)) folded.shipped[list].unshift(role);
  }
  return folded;
}

function addRules(entries: Permission[], serviceAccountName: string, role: Role): void {
  const rules = deepCopy(recordsIn(role.rules));
  const entry = entries.find((other) => other.serviceAccountName === serviceAccountName);
  if (entry) entry.rules.push(...rules);
  else entries.push({ serviceAccountName, rules });
}

function feedsAggregation(role: Role): boolean {
  return Object.keys(role.metadata.labels ?? {}).some((key) => key.includes('aggregate-to-'));
}
