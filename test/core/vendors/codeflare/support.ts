export function resource(kind: string, spec: unknown = {}, metadata: object = {}): any {
  const apiVersion = 'codeflare.codeflare.dev/v1alpha1';
  return { apiVersion, kind, metadata: { name: 'batch', namespace: 'team-a', ...metadata }, spec };
}

export const mcad = (spec?: unknown, metadata?: object) => resource('MCAD', spec, metadata);
export const instaScale = (spec?: unknown, metadata?: object) => resource('InstaScale', spec, metadata);

export function subscription(version: string, spec: object = {}): any {
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'Subscription',
    metadata: { name: 'codeflare', namespace: 'openshift-operators' },
    spec: {
      name: 'codeflare-operator',
      installPlanApproval: 'Manual',
      startingCSV: `codeflare-operator.v${version}`,
      ...spec,
    },
  };
}

export function configMap(data: unknown): any {
  const metadata = { name: 'codeflare-operator-config', namespace: 'openshift-operators' };
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata,
    data: typeof data === 'string' ? { 'config.yaml': data } : data,
  };
}

export function appWrapper(apiVersion: string): any {
  return { apiVersion, kind: 'AppWrapper', metadata: { name: 'job', namespace: 'team-a' }, spec: {} };
}
