import { findingsIn } from '../../support/check';

export const SOCKETS = { name: 'sockets', hostPath: { path: '/var/lib/kubelet/device-plugins' } };
const RBAC = 'rbac.authorization.k8s.io/v1';

/** The findings of one rule. */
export function found(ruleId: string, objects: any[], known: Parameters<typeof findingsIn>[1] = {}) {
  return findingsIn(objects, known).filter((finding) => finding.ruleId === ruleId);
}

export function object(apiVersion: string, kind: string, metadata: any, rest: any = {}) {
  return { apiVersion, kind, metadata, ...rest };
}

export function deployment(pod: any = {}, metadata: any = {}): any {
  const spec = { containers: [{ name: 'main', image: 'quay.io/corp/app:1' }], ...pod };
  return object(
    'apps/v1',
    'Deployment',
    { name: 'app', namespace: 'ops', ...metadata },
    {
      spec: { selector: { matchLabels: { app: 'a' } }, template: { metadata: { labels: { app: 'a' } }, spec } },
    },
  );
}

export function plugin(name: string, pod: any = {}, image = 'quay.io/corp/fpga-plugin:1') {
  const containers = [{ name: 'main', image, volumeMounts: [{ name: 'sockets', mountPath: '/sockets' }] }];
  return { ...deployment({ containers, volumes: [SOCKETS], ...pod }, { name }), kind: 'DaemonSet' };
}

export function namespace(name: string, labels?: any) {
  return object('v1', 'Namespace', { name, labels });
}

export function csv(spec: any = {}, install: any = {}, pod: any = {}) {
  const deployments = [{ name: 'operator', spec: deployment(pod).spec }];
  return object(
    'operators.coreos.com/v1alpha1',
    'ClusterServiceVersion',
    { name: 'op.v1.0.0', namespace: 'ops' },
    {
      spec: { install: { strategy: 'deployment', spec: { deployments, ...install } }, ...spec },
    },
  );
}

export function operatorGroup(spec: any = {}, metadata: any = {}) {
  return object('operators.coreos.com/v1', 'OperatorGroup', { name: 'group', namespace: 'ops', ...metadata }, { spec });
}

/** A role and its binding to the ServiceAccount ops/operator: in a namespace, or with none, cluster-wide. */
export function grant(rules: any[], inNamespace?: string) {
  const kind = inNamespace ? 'Role' : 'ClusterRole';
  const metadata = { name: 'role', namespace: inNamespace };
  const subjects = [{ kind: 'ServiceAccount', name: 'operator', namespace: 'ops' }];
  return [
    object(RBAC, kind, metadata, { rules }),
    object(RBAC, `${kind}Binding`, metadata, { roleRef: { kind, name: 'role' }, subjects }),
  ];
}
