// The fields of a ClusterServiceVersion that we read or write. As in kube/types.ts, input may fall short of its type.
import { KubeObject, Labels } from '../kube/object';
import { AdmissionSettings, Named, PolicyRule, WorkloadSpec } from '../kube/types';

export type CsvDeployment = Named & { label?: Labels; spec: WorkloadSpec };
export type Permission = { serviceAccountName: string; rules: PolicyRule[] };

export interface WebhookDefinition extends AdmissionSettings {
  type: string;
  generateName: string;
  deploymentName: string;
  containerPort?: number;
  targetPort?: number | string;
  webhookPath?: string;
  conversionCRDs?: string[];
}

/** One version of a CRD or of an APIService, which alone has a `group` and a `deploymentName`. */
export interface ApiDescription extends Named {
  kind: string;
  version: string;
  group?: string;
  deploymentName?: string;
  displayName?: string;
  description?: string;
}

export type ApiDescriptions = { owned?: ApiDescription[]; required?: ApiDescription[] };
export type RelatedImage = Named & { image: string };
export type InstallModeEntry = { type: string; supported: boolean };

export interface InstallSpec {
  deployments?: CsvDeployment[];
  permissions?: Permission[];
  clusterPermissions?: Permission[];
}

export interface CsvSpec {
  version?: string;
  release?: string;
  replaces?: string;
  skips?: readonly string[];
  minKubeVersion?: string;
  install?: { strategy?: string; spec?: InstallSpec };
  installModes?: InstallModeEntry[];
  customresourcedefinitions?: ApiDescriptions;
  apiservicedefinitions?: ApiDescriptions;
  webhookdefinitions?: WebhookDefinition[];
  relatedImages?: RelatedImage[];
  displayName?: string;
  description?: string;
  provider?: { name?: string; url?: string };
  icon?: { base64data: string; mediatype: string }[];
  links?: { name?: string; url?: string }[];
  maintainers?: { name?: string; email?: string }[];
}

export type Csv = KubeObject & { spec?: CsvSpec };
/** A CSV that is sure to have a `spec`, so that it can be edited. */
export type DraftCsv = Csv & { spec: CsvSpec };
