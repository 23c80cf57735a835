/** An add-on whose kinds many others use without shipping their CRDs. */
export interface Provider {
  readonly name: string;
  /** A part of the names of its images. */
  readonly keyword: string;
}

const PROVIDERS: readonly (readonly [groups: RegExp, name: string, keyword: string])[] = [
  [/^(?:acme\.)?cert-manager\.io$/, 'cert-manager', 'cert-manager'],
  [/^monitoring\.coreos\.com$/, 'the Prometheus Operator', 'prometheus'],
  [/^operators\.coreos\.com$/, 'Operator Lifecycle Manager (OLM)', 'olm'],
  [/^olm\.operatorframework\.io$/, 'OLM v1', 'operator-controller'],
  [/^nfd\.(?:k8s-sigs|kubernetes)\.io$/, 'Node Feature Discovery', 'node-feature-discovery'],
  [/^kmm\.sigs\.x-k8s\.io$/, 'Kernel Module Management', 'kernel-module-management'],
  [/^gateway\.networking\.k8s\.io$/, 'the Gateway API', 'gateway'],
  [/^snapshot\.storage\.k8s\.io$/, 'the CSI snapshot controller', 'snapshot'],
  [/^autoscaling\.k8s\.io$/, 'the Vertical Pod Autoscaler', 'vpa'],
  [/^(?:config|console|route|security|apps|image)\.openshift\.io$/, 'OpenShift', 'openshift'],
];

export function providerOf(apiGroup: string): Provider | undefined {
  const row = PROVIDERS.find(([groups]) => groups.test(apiGroup));
  return row && { name: row[1], keyword: row[2] };
}
