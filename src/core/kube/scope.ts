import { groupKindOf, groupOf, KubeObject } from './object';
import { Crd } from './types';

export const CRD_KIND = 'CustomResourceDefinition.apiextensions.k8s.io';

// Kubernetes 1.34, then the add-ons that operators commonly lean on without shipping their CRDs.
const CLUSTER_SCOPED_BY_GROUP: Record<string, string> = {
  '': 'ComponentStatus Namespace Node PersistentVolume',
  'admissionregistration.k8s.io':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ' +
    'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'authentication.k8s.io': 'SelfSubjectReview TokenReview',
  'authorization.k8s.io': 'SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  'internal.apiserver.k8s.io': 'StorageVersion',
  'networking.k8s.io': 'IPAddress IngressClass ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  policy: 'PodSecurityPolicy',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass DeviceTaintRule ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass',
  'storagemigration.k8s.io': 'StorageVersionMigration',

  'cert-manager.io': 'ClusterIssuer',
  'config.openshift.io': 'ClusterOperator ImageDigestMirrorSet ImageTagMirrorSet Infrastructure Proxy',
  'console.openshift.io':
    'ConsoleCLIDownload ConsoleExternalLogLink ConsoleLink ConsoleNotification ConsolePlugin ' +
    'ConsoleQuickStart ConsoleSample ConsoleYAMLSample',
  'gateway.networking.k8s.io': 'GatewayClass',
  'nfd.k8s-sigs.io': 'NodeFeatureRule',
  'olm.operatorframework.io': 'ClusterCatalog ClusterExtension',
  'operator.openshift.io': 'ImageContentSourcePolicy',
  'operators.coreos.com': 'OLMConfig Operator',
  'security.openshift.io': 'SecurityContextConstraints',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
};

const CLUSTER_SCOPED_KINDS = Object.entries(CLUSTER_SCOPED_BY_GROUP).flatMap(([group, kinds]) =>
  kinds.split(' ').map((kind) => (group ? `${kind}.${group}` : kind)),
);

const BUILT_IN_GROUPS = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...(
    'admissionregistration apiextensions apiregistration authentication authorization certificates coordination ' +
    'discovery events flowcontrol.apiserver internal.apiserver networking node rbac.authorization resource ' +
    'scheduling storage storagemigration'
  )
    .split(' ')
    .map((name) => `${name}.k8s.io`),
]);

/** Which kinds are cluster-scoped: the built-in table, `moreClusterScoped`, and the CRDs among `objects`. */
export class KindScopes {
  private readonly clusterScoped: Set<string>;

  constructor(objects: Iterable<KubeObject> = [], moreClusterScoped: readonly string[] = []) {
    this.clusterScoped = new Set([...CLUSTER_SCOPED_KINDS, ...moreClusterScoped]);
    for (const object of objects) {
      if (object.kind !== 'CustomResourceDefinition' || !isCrd(object)) continue;
      const groupKind = kindDefinedBy(object);
      if (object.spec?.scope === 'Cluster') this.clusterScoped.add(groupKind);
      else this.clusterScoped.delete(groupKind);
    }
  }

  /** False for a kind that is not known. */
  public isClusterScoped(object: { readonly apiVersion: string; readonly kind: string }): boolean {
    return this.clusterScoped.has(groupKindOf(object));
  }
}

export function isCrd(object: KubeObject): boolean {
  return groupKindOf(object) === CRD_KIND;
}

/** As `groupKindOf` gives it for the CRD's resources. */
export function kindDefinedBy(crd: Crd): string {
  return `${crd.spec?.names?.kind}.${crd.spec?.group}`;
}

export function kindsDefinedAmong(objects: readonly KubeObject[]): Set<string> {
  return new Set(objects.filter(isCrd).map(kindDefinedBy));
}

/** Whether Kubernetes itself serves the kind, and no CRD or add-on. */
export function isBuiltIn(object: KubeObject): boolean {
  return BUILT_IN_GROUPS.has(groupOf(object));
}
