import { Labels, Sourced } from '../../kube/object';
import { Json, JsonObject } from '../../util/json';

/** A definition's props as plain data: checked, with structs converted and files read. */
export interface Changes extends WorkloadChanges, ApiChanges, ListingChanges {
  readonly name?: string;
  readonly version?: string;
  readonly replaces?: string;
  readonly skips?: string[];
  readonly skipRange?: string;
  readonly installModes?: string[];
  readonly permissions?: JsonObject[];
  readonly clusterPermissions?: JsonObject[];
  readonly manifests?: Sourced[];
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
  readonly env?: JsonObject[];
  readonly resources?: JsonObject;
  readonly ports?: JsonObject[];
  readonly livenessProbe?: JsonObject;
  readonly readinessProbe?: JsonObject;
  readonly securityContext?: JsonObject;
  readonly volumes?: JsonObject[];
  readonly volumeMounts?: JsonObject[];
}

export interface ApiChanges {
  readonly crds?: Sourced[];
  readonly ownedApis?: JsonObject[];
  readonly requiredApis?: JsonObject[];
  /** A CSV's `webhookdefinitions`, without `deploymentName`. */
  readonly webhooks?: JsonObject[];
}

export interface ListingChanges {
  readonly displayName?: string;
  readonly description?: string;
  readonly provider?: JsonObject;
  readonly icon?: JsonObject[];
  readonly links?: JsonObject[];
  readonly maintainers?: JsonObject[];
  readonly keywords?: string[];
  readonly maturity?: string;
  readonly minKubeVersion?: string;
  readonly categories?: string[];
  readonly capabilities?: string;
  readonly examples?: Json[];
  readonly relatedImages?: Labels;
  readonly annotations?: Labels;
}
