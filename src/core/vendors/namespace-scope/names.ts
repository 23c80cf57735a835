import { LONGEST_LABEL_VALUE } from '../../kube/names';

/** The name of the package, the Deployment, its container and its ServiceAccount. */
export const OPERATOR_NAME = 'ibm-namespace-scope-operator';
export const SCOPE_GROUP = 'operator.ibm.com';
export const SCOPE_KIND = `NamespaceScope.${SCOPE_GROUP}`;
export const SCOPE_CRD = `namespacescopes.${SCOPE_GROUP}`;

/** The ConfigMap's one key. */
export const MEMBERS_KEY = 'namespaces';
/** On any CSV, the packages that the injector patches. */
export const INJECTOR_ANNOTATION = 'nss.operator.ibm.com/managed-operators';
/** On a scope, turns off the finalizer that cleans up its members. */
export const NO_FINALIZER_LABEL = 'cpfs.helm/install';
export const COPY_LABEL = 'namespace-scope-configmap';

/** The operator reads its grant in each member by this exact name. */
export function grantName(home: string): string {
  return `nss-managed-role-from-${home}`;
}

/** The value of `COPY_LABEL` on every Role and RoleBinding that a scope projects. */
export function copyLabelValue(configmapName: string, home: string): string {
  return `${configmapName}-${home}`.slice(0, LONGEST_LABEL_VALUE);
}

/** The name, in each member, of the copy of a Role and of its binding to one account. */
export function copyName(role: string, account: string, home: string): string {
  // Only diff needs this, so synth does not load it.
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return `${role.split('.')[0]}-${createHash('sha256')
    .update(role + account + home)
    .digest('hex')
    .slice(0, 14)}`;
}
