// The fields of built-in kinds that we read or write; any other field passes through untouched.
// A type says what a well-formed object holds. Input may be malformed, so code that walks it still guards each step.
import { JsonObject } from '../util/json';
import { KubeObject, Labels, ObjectMeta } from './object';

export type Named = { name: string };
export type Requirement = { key: string; operator: string; values?: string[] };
export type LabelSelector = { matchLabels?: Labels; matchExpressions?: Requirement[] };

export interface EnvVarSource {
  fieldRef?: { fieldPath?: string };
  configMapKeyRef?: Named & { key: string; optional?: boolean };
  secretKeyRef?: Named & { key: string; optional?: boolean };
}

export type EnvFromSource = { configMapRef?: Named; secretRef?: Named };
export type EnvVar = Named & { value?: string; valueFrom?: EnvVarSource };
export type VolumeMount = Named & { mountPath: string; readOnly?: boolean };

export interface Container extends Named {
  image?: string;
  imagePullPolicy?: string;
  command?: string[];
  args?: string[];
  env?: EnvVar[];
  envFrom?: EnvFromSource[];
  ports?: { name?: string; containerPort: number; hostPort?: number; protocol?: string }[];
  resources?: Partial<Record<'limits' | 'requests', Record<string, string | number>>>;
  securityContext?: { privileged?: boolean; allowPrivilegeEscalation?: boolean };
  volumeMounts?: VolumeMount[];
}

export interface Volume extends Named {
  configMap?: Named;
  secret?: { secretName?: string };
  hostPath?: { path: string; type?: string };
  projected?: { sources?: { configMap?: Named; secret?: Named }[] };
}

export type Toleration = { key?: string; operator?: string; value?: string; effect?: string };
type NodeSelectorTerm = Partial<Record<'matchExpressions' | 'matchFields', Requirement[]>>;
type HostNamespace = 'hostNetwork' | 'hostPID' | 'hostIPC';
export type ContainerList = 'initContainers' | 'containers' | 'ephemeralContainers';

export interface PodSpec extends Partial<Record<ContainerList, Container[]> & Record<HostNamespace, boolean>> {
  serviceAccountName?: string;
  /** The older spelling of `serviceAccountName`. */
  serviceAccount?: string;
  imagePullSecrets?: Named[];
  volumes?: Volume[];
  nodeName?: string;
  nodeSelector?: Labels;
  tolerations?: Toleration[];
  affinity?: {
    nodeAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] };
    };
  };
}

export type PodTemplateSpec = { metadata?: ObjectMeta; spec: PodSpec };

export interface WorkloadSpec {
  replicas?: number;
  paused?: boolean;
  selector?: LabelSelector;
  template: PodTemplateSpec;
  strategy?: { type?: string; rollingUpdate?: object };
  updateStrategy?: { type?: string; rollingUpdate?: object };
}

/** A Deployment, DaemonSet or StatefulSet. */
export type Workload = KubeObject & { spec?: WorkloadSpec };

export interface PolicyRule {
  apiGroups?: readonly string[];
  resources?: readonly string[];
  resourceNames?: readonly string[];
  nonResourceURLs?: readonly string[];
  verbs?: readonly string[];
}

/** A Role or ClusterRole. */
export interface Role extends KubeObject {
  rules?: readonly PolicyRule[];
  aggregationRule?: { clusterRoleSelectors?: LabelSelector[] };
}

export type Subject = Named & { kind: string; namespace?: string };
/** A RoleBinding or ClusterRoleBinding. */
export type Binding = KubeObject & { roleRef?: Named & { apiGroup?: string; kind: string }; subjects?: Subject[] };
export type ServicePort = { name?: string; port: number; targetPort?: number | string };

export interface Service extends KubeObject {
  spec?: { type?: string; selector?: Labels; ports?: ServicePort[]; externalTrafficPolicy?: string };
}

export interface ClientConfig {
  service?: Named & { namespace?: string; path?: string; port?: number };
  url?: string;
  caBundle?: string;
}

export interface AdmissionRule {
  apiGroups?: string[];
  apiVersions?: string[];
  operations?: string[];
  resources?: string[];
}

type AdmissionChoice = 'failurePolicy' | 'matchPolicy' | 'reinvocationPolicy' | 'sideEffects';

/** What a webhook has alike in a configuration and in a CSV. */
export interface AdmissionSettings extends Partial<Record<AdmissionChoice, string>> {
  rules?: AdmissionRule[];
  admissionReviewVersions?: string[];
  objectSelector?: LabelSelector;
  timeoutSeconds?: number;
}

export interface Webhook extends Named, AdmissionSettings {
  clientConfig?: ClientConfig;
  namespaceSelector?: LabelSelector;
  matchConditions?: (Named & { expression: string })[];
}

export type WebhookConfiguration = KubeObject & { webhooks?: Webhook[] };

export interface CrdVersion extends Named {
  served?: boolean;
  storage?: boolean;
  schema?: { openAPIV3Schema?: JsonObject };
  subresources?: { status?: object };
}

export interface CrdSpec {
  group: string;
  scope?: string;
  names: { kind: string; plural: string; singular?: string; listKind?: string; shortNames?: string[] };
  versions?: CrdVersion[];
  conversion?: { strategy?: string; webhook?: { clientConfig?: ClientConfig; conversionReviewVersions?: string[] } };
  preserveUnknownFields?: boolean;
  /** These two are of apiextensions.k8s.io/v1beta1. */
  version?: string;
  validation?: CrdVersion['schema'];
}

export type Crd = KubeObject & { spec?: CrdSpec };
