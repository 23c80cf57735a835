import { FULL_GRANT, grantRole, operatorBinding } from '../../../../src/core/vendors/namespace-scope/projection';
import { watchOf, widgetRule } from '../../../constructs/vendors/namespace-scope/fixtures';
import { object } from '../../diff/fixtures';

export { object };

/** Scope `name`, on a ConfigMap of that name, for the pods labelled `scope: name`. */
export function scope(name: string, spec: object = {}) {
  const own = {
    namespaceMembers: ['ops', 'x'],
    configmapName: name,
    restartLabels: { scope: name },
    csvInjector: { enable: false },
  };
  return object('operator.ibm.com/v1 NamespaceScope', name, { spec: { ...own, ...spec } });
}

export interface PodOptions {
  labels?: object;
  container?: object;
  account?: string;
}

export function podSpec(
  name: string,
  { labels = { scope: 'one' }, container = { env: [watchOf('one')] }, account = name }: PodOptions = {},
) {
  const spec = { serviceAccountName: account, containers: [{ name: 'main', image: 'example.com/op:1', ...container }] };
  return {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name, ...labels } }, spec },
  };
}

export const workload = (name: string, options?: PodOptions, kind = 'Deployment') =>
  object(`apps/v1 ${kind}`, name, { spec: podSpec(name, options) });

export function csv(name: string, options?: PodOptions, metadata: object = {}, spec: object = {}) {
  const install = { strategy: 'deployment', spec: { deployments: [{ name, spec: podSpec(name, options) }] } };
  return object('operators.coreos.com/v1alpha1 ClusterServiceVersion', name, {
    metadata: { name: `${name}.v1.0.0`, namespace: 'ops', ...metadata },
    spec: { install, ...spec },
  });
}

export const subscription = (name: string, configMap = 'one') =>
  object('operators.coreos.com/v1alpha1 Subscription', name, { spec: { name, config: { env: [watchOf(configMap)] } } });

export function binding(account: string, roleRef: object, subject: object = { namespace: 'ops' }) {
  return object('rbac.authorization.k8s.io/v1 RoleBinding', account, {
    roleRef,
    subjects: [{ kind: 'ServiceAccount', name: account, ...subject }],
  });
}

export function boundRole(account: string, rules: object[] = [widgetRule(account)]) {
  return [
    object('rbac.authorization.k8s.io/v1 Role', account, { rules }),
    binding(account, { kind: 'Role', name: account }),
  ];
}

export function grant(member: string, rules: object[] = FULL_GRANT) {
  const role = grantRole('ops', member, rules);
  return [role, operatorBinding(role, 'ops')];
}
