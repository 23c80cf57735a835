import { accessIn, AccessSet, rulesFor } from '../../core/kube/access';
import { KubeObject } from '../../core/kube/object';
import { Binding, Role, Subject } from '../../core/kube/types';
import { Csv, Permission } from '../../core/operator/csv';
import { recordsIn } from '../../core/util/json';
import type { Plan } from './plan';

const RBAC = 'rbac.authorization.k8s.io';

/**
 * For each role and binding that takes access away from a CSV that is being replaced, a form that still gives it.
 * OLM does not hand over from a CSV that has lost a permission, and the old operator runs until the new one does.
 */
export function interimGrants({ input, live, csvs }: Plan): Map<KubeObject, KubeObject> {
  const interim = new Map<KubeObject, KubeObject>();
  const roles: Role[] = input.ordinary(`Role.${RBAC}`, `ClusterRole.${RBAC}`);
  for (const { from } of csvs.handovers) {
    for (const { serviceAccountName, rules } of permissionsIn(from)) {
      const isAccount = ({ kind, name, namespace = from.metadata.namespace }: Subject): boolean =>
        kind === 'ServiceAccount' && name === serviceAccountName && namespace === from.metadata.namespace;
      const bindings: Binding[] = input.ordinary(`RoleBinding.${RBAC}`, `ClusterRoleBinding.${RBAC}`);
      const boundRoles = new Set<string | undefined>();
      for (const binding of bindings) {
        const current: Binding | undefined = live.get(binding);
        const subject = recordsIn(current?.subjects).find(isAccount);
        if (!subject) continue;
        boundRoles.add(current!.roleRef?.name);
        const subjects = recordsIn(((interim.get(binding) ?? binding) as Binding).subjects);
        if (!subjects.some(isAccount)) interim.set(binding, { ...binding, subjects: [...subjects, subject] });
      }
      for (const role of roles.filter((it) => boundRoles.has(it.metadata.name) && !it.aggregationRule)) {
        const next: Role = interim.get(role) ?? role;
        const [had, will] = [live.get(role), next].map((each) => new AccessSet(accessIn(each?.rules)));
        const lost = accessIn(rules).filter((access) => had.covers(access) && !will.covers(access));
        if (lost.length > 0) interim.set(role, { ...role, rules: [...recordsIn(next.rules), ...rulesFor(lost)] });
      }
    }
  }
  return interim;
}

function permissionsIn({ spec }: Csv): Permission[] {
  const { permissions, clusterPermissions } = spec?.install?.spec ?? {};
  return [...recordsIn(permissions), ...recordsIn(clusterPermissions)];
}
