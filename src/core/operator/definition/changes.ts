import { Labels, Sourced } from '../../kube/object';
import { Container, EnvVar, PolicyRule, Volume, VolumeMount } from '../../kube/types';
import { Json, JsonObject } from '../../util/json';
import { ApiDescription, CsvSpec, WebhookDefinition } from '../csv';
import { Selector } from '../omission';

/** A definition's props as plain data: checked, with structs converted and files read. */
export interface Changes extends WorkloadChanges, ApiChanges, ListingChanges {
  readonly name?: string;
  readonly version?: string;
  readonly replaces?: string;
  readonly skips?: string[];
  readonly skipRange?: string;
  readonly installModes?: string[];
  readonly permissions?: PolicyRule[];
  readonly clusterPermissions?: PolicyRule[];
  readonly manifests?: Sourced[];
  readonly omit?: Selector[];
}

export interface WorkloadChanges {
  readonly image?: string;
  readonly operands?: Labels;
  readonly operandEnv?: Labels;
  readonly deploymentName?: string;
  readonly containerName?: string;
  readonly serviceAccountName?: string;
  readonly replicas?: number;
  readonly command?: string[];
  readonly args?: string[];
  readonly env?: EnvVar[];
  readonly resources?: Container['resources'];
  readonly ports?: Container['ports'];
  readonly livenessProbe?: JsonObject;
  readonly readinessProbe?: JsonObject;
  readonly securityContext?: JsonObject;
  readonly volumes?: Volume[];
  readonly volumeMounts?: VolumeMount[];
}

export interface ApiChanges {
  readonly crds?: Sourced[];
  readonly ownedApis?: Partial<ApiDescription>[];
  readonly requiredApis?: ApiDescription[];
  /** A CSV's `webhookdefinitions`, without `deploymentName`. */
  readonly webhooks?: Omit<WebhookDefinition, 'deploymentName'>[];
}

export interface ListingChanges {
  readonly displayName?: string;
  readonly description?: string;
  readonly provider?: CsvSpec['provider'];
  readonly icon?: CsvSpec['icon'];
  readonly links?: CsvSpec['links'];
  readonly maintainers?: CsvSpec['maintainers'];
  readonly keywords?: string[];
  readonly maturity?: string;
  readonly minKubeVersion?: string;
  readonly categories?: string[];
  readonly capabilities?: string;
  readonly examples?: Json[];
  readonly relatedImages?: Labels;
  readonly annotations?: Labels;
}
