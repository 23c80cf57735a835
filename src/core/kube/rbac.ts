import { KubeObject } from './object';
import { ObjectSet } from './object-set';
import { Binding, PolicyRule, Role } from './types';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const ROLE_KIND = `Role.${RBAC_GROUP}`;
export const CLUSTER_ROLE_KIND = `ClusterRole.${RBAC_GROUP}`;
export const ROLE_BINDING_KIND = `RoleBinding.${RBAC_GROUP}`;
const CLUSTER_ROLE_BINDING_KIND = `ClusterRoleBinding.${RBAC_GROUP}`;

export const RBAC_API_VERSION = `${RBAC_GROUP}/v1`;

export function serviceAccount(namespace: string, name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } };
}

/** A Role, or without a namespace a ClusterRole. */
export function role(namespace: string | undefined, name: string, rules: readonly PolicyRule[] = []): Role {
  return {
    apiVersion: RBAC_API_VERSION,
    kind: namespace ? 'Role' : 'ClusterRole',
    metadata: { name, namespace },
    rules,
  };
}

/** Binds a role to a ServiceAccount, where the role is. */
export function binding(granted: KubeObject, grantee: KubeObject, name = granted.metadata.name): Binding {
  return {
    apiVersion: RBAC_API_VERSION,
    kind: `${granted.kind}Binding`,
    metadata: { name, namespace: granted.metadata.namespace },
    roleRef: { apiGroup: RBAC_GROUP, kind: granted.kind, name: granted.metadata.name! },
    subjects: [{ kind: 'ServiceAccount', name: grantee.metadata.name!, namespace: grantee.metadata.namespace }],
  };
}

/** A role and its binding. */
export function grant(granted: KubeObject, grantee: KubeObject, bindingName?: string): KubeObject[] {
  return [granted, binding(granted, grantee, bindingName)];
}

/** Every RoleBinding and ClusterRoleBinding, each with its role if that is among the objects. */
export function bindingsIn(objects: ObjectSet): { object: Binding; bound?: Role }[] {
  return [...objects.ofKind(ROLE_BINDING_KIND), ...objects.ofKind(CLUSTER_ROLE_BINDING_KIND)].map(({ object }) => {
    const { kind, name } = object.roleRef ?? {};
    const namespace = kind === 'Role' && object.kind === 'RoleBinding' ? object.metadata.namespace : undefined;
    return { object, bound: objects.find(`${kind}.${RBAC_GROUP}`, namespace, name)?.object };
  });
}
