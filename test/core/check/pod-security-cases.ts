const STRICT = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** A pod that meets the restricted level, but for the changes. */
function pod({ context = {}, container = {}, annotations = {}, ...spec }: any = {}) {
  const containers = [{ name: 'main', image: 'a', securityContext: { ...STRICT, ...context }, ...container }];
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', annotations }, spec: { containers, ...spec } };
}

const sysctl = (name: string) => ({ securityContext: { sysctls: [{ name, value: '1' }] } });
const appArmor = (profile: string) => ({
  annotations: { 'container.apparmor.security.beta.kubernetes.io/main': profile },
});
const UNSET = { runAsNonRoot: undefined, seccompProfile: undefined };

/** By the strictest level that each pod meets on Kubernetes 1.34. */
export const PODS: Record<string, any[]> = {
  restricted: [
    {},
    {
      context: UNSET,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'Localhost', localhostProfile: 'a' } },
    },
    { context: { capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] }, runAsUser: 1 } },
    { context: { seLinuxOptions: { type: 'container_engine_t', level: 's0' } } },
    {
      container: { securityContext: { runAsNonRoot: true }, ports: [{ containerPort: 1, hostPort: 0 }] },
      os: { name: 'windows' },
    },
    { volumes: [{ name: 'a' }, { name: 'b', csi: { driver: 'c' } }] },
    ...['net.ipv4.tcp_rmem', 'net.ipv4.tcp_fin_timeout', 'kernel.shm_rmid_forced'].map(sysctl),
    appArmor('localhost/a'),
  ].map(pod),
  baseline: [
    { container: { securityContext: undefined } },
    ...Object.keys(STRICT).map((field) => ({ context: { [field]: undefined } })),
    { context: { runAsUser: 0 } },
    { context: { runAsUser: 0 }, hostUsers: false },
    { securityContext: { runAsNonRoot: false } },
    { context: { capabilities: { drop: ['ALL'], add: ['CHOWN'] } } },
    { context: { capabilities: { drop: ['all'] } } },
    { initContainers: [{ name: 'first', image: 'a' }] },
    { volumes: [{ name: 'a', nfs: { server: 'a', path: '/' } }] },
  ].map(pod),
  privileged: [
    { hostPID: true },
    { volumes: [{ name: 'a', hostPath: { path: '/' } }] },
    { context: { capabilities: { drop: ['ALL'], add: ['NET_RAW'] } } },
    { container: { ports: [{ containerPort: 1, hostPort: 1 }] } },
    { container: { livenessProbe: { httpGet: { host: 'a', port: 1 } } } },
    { container: { lifecycle: { preStop: { httpGet: { host: 'a', port: 1 } } } } },
    { securityContext: { seccompProfile: { type: 'Unconfined' } } },
    { context: { appArmorProfile: { type: 'Unconfined' } } },
    { context: { seLinuxOptions: { type: 'spc_t' } } },
    { securityContext: { seLinuxOptions: { user: 'a' } } },
    { context: { procMount: 'Unmasked' }, hostUsers: false },
    { securityContext: { windowsOptions: { hostProcess: true } }, hostNetwork: true },
    sysctl('net.core.somaxconn'),
    appArmor('unconfined'),
  ].map(pod),
};

export function guardedNamespace(level: string, version = 'latest') {
  const labels = { 'pod-security.kubernetes.io/enforce': level, 'pod-security.kubernetes.io/enforce-version': version };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${level}-${version.replace('.', '-')}`, labels } };
}

export function podIn({ metadata: { name } }: any, { metadata, ...rest }: any) {
  return { ...rest, metadata: { ...metadata, namespace: name } };
}
