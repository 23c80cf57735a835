import { identityOf, KubeObject } from '../../kube/object';
import { binding, grant, role, serviceAccount } from '../../kube/rbac';
import { PolicyRule } from '../../kube/types';
import { CONTROLLER, NODE_MANAGER, SYSTEM_NAMESPACE } from './parts';

export const READ = ['get', 'list', 'watch'];

export function allow(verbs: string[], resources: string[], apiGroup = ''): PolicyRule {
  return { apiGroups: [apiGroup], resources, verbs };
}

/** What holding one Lease takes. RBAC cannot limit `create` to a name. */
export function holdLease(name: string): PolicyRule[] {
  const onLeases = (...verbs: string[]): PolicyRule => allow(verbs, ['leases'], 'coordination.k8s.io');
  return [{ ...onLeases('get', 'list', 'update'), resourceNames: [name] }, onLeases('create')];
}

/** The account of every platform's controller, and what it may do. */
export function controllerAccess(namespace: string): KubeObject[] {
  const controller = serviceAccount(namespace, CONTROLLER);
  const clusterRules = [
    allow(READ, ['nodes', 'services']),
    allow(['create', 'patch'], ['events']),
    allow(['create'], ['tokenreviews'], 'authentication.k8s.io'),
    allow(['create'], ['subjectaccessreviews'], 'authorization.k8s.io'),
  ];
  // Under --use-service-account-credentials, each loop runs as an account of its own in kube-system.
  const loopAccountRules = [
    allow(['create', 'get'], ['serviceaccounts']),
    allow(['create'], ['serviceaccounts/token']),
  ];
  const authenticationReader = role(SYSTEM_NAMESPACE, 'extension-apiserver-authentication-reader');
  return [
    controller,
    ...grant(role(namespace, CONTROLLER, holdLease(CONTROLLER)), controller),
    ...grant(role(SYSTEM_NAMESPACE, CONTROLLER, loopAccountRules), controller),
    ...grant(role(undefined, CONTROLLER, clusterRules), controller),
    binding(authenticationReader, controller, `${CONTROLLER}:apiserver-authentication-reader`),
  ];
}

export function nodeManagerAccess(namespace: string): KubeObject[] {
  const nodeManager = serviceAccount(namespace, NODE_MANAGER);
  const rules = [allow(['watch', 'list', 'get', 'update', 'patch'], ['nodes']), allow(['patch'], ['nodes/status'])];
  return [nodeManager, ...grant(role(undefined, NODE_MANAGER, rules), nodeManager)];
}

/** When the controller runs in kube-system, its objects there and in its own namespace share their names. */
export function mergeNamesakes(objects: readonly KubeObject[]): KubeObject[] {
  const merged = new Map<string, KubeObject>();
  for (const object of objects) {
    const rules = merged.get(identityOf(object))?.rules;
    merged.set(identityOf(object), rules ? { ...object, rules: [...rules, ...object.rules] } : object);
  }
  return [...merged.values()];
}
