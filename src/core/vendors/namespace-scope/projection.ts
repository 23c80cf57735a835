import { Access, accessIn, rulesFor } from '../../kube/access';
import { KubeObject } from '../../kube/object';
import { binding, RBAC_GROUP, role, serviceAccount } from '../../kube/rbac';
import { PolicyRule } from '../../kube/types';
import { Csv } from '../../operator/csv';
import { webhooksOf } from '../../operator/model';
import { JsonObject, recordsIn } from '../../util/json';
import { grantName, OPERATOR_NAME } from './names';

/** The only verbs that the operator copies. */
export const STANDARD_VERBS = ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch', 'deletecollection'];

/** What IBM's own script grants in each member. */
export const FULL_GRANT = [{ apiGroups: ['*'], resources: ['*'], verbs: STANDARD_VERBS }];

/** What it takes to write the copies and to remove them. */
export const COPYING_ACCESS = accessIn([
  {
    apiGroups: [RBAC_GROUP],
    resources: ['roles', 'rolebindings'],
    verbs: ['create', 'get', 'list', 'update', 'deletecollection'],
  },
]);

/** What the operator needs in its own namespace to restart a plain Deployment, and is not published with. */
export const WORKLOAD_WATCH_RULES = [
  { apiGroups: ['apps'], resources: ['deployments', 'daemonsets', 'statefulsets'], verbs: ['list', 'watch'] },
  { apiGroups: [''], resources: ['serviceaccounts'], verbs: ['watch'] },
];

/** What the copies of these rules are meant to allow. RBAC lets the operator hand out only what it holds itself. */
export function projectedAccess(rules: readonly PolicyRule[] | undefined): Access[] {
  return accessIn(rules).flatMap((access) => {
    const verbs = access.verb === '*' ? STANDARD_VERBS : STANDARD_VERBS.filter((verb) => verb === access.verb);
    return access.group === undefined ? [] : verbs.map((verb) => ({ ...access, verb }));
  });
}

/** The operator swaps such a rule for all of its own grant. */
export function isWildcard({ group, resource }: Access): boolean {
  return group === '*' || resource === '*';
}

export function smallestGrant(projected: readonly Access[]): JsonObject[] {
  return rulesFor([...COPYING_ACCESS, ...projected]);
}

/** OLM makes a Role that reads the serving certificate of each deployment with a webhook or an APIService. */
export function certificateRoles(csv: Csv): { deployment: string; name: string; rules: JsonObject[] }[] {
  const served = [...webhooksOf(csv), ...recordsIn(csv.spec?.apiservicedefinitions?.owned)];
  return Array.from(new Set(served.map(({ deploymentName }) => String(deploymentName))), (deployment) => {
    const name = `${deployment.replaceAll('.', '-')}-service-cert`;
    return {
      deployment,
      name,
      rules: [{ apiGroups: [''], resources: ['secrets'], resourceNames: [name], verbs: ['get'] }],
    };
  });
}

export function grantRole(home: string, member: string, rules: readonly JsonObject[]): KubeObject {
  return role(member, grantName(home), rules);
}

/** Binds a Role to the operator that runs in `home`. */
export function operatorBinding(granted: KubeObject, home: string): KubeObject {
  return binding(granted, serviceAccount(home, OPERATOR_NAME));
}
