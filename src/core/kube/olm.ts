import { groupKindOf, KubeObject } from './object';
import { Container, LabelSelector, PodSpec } from './types';

export const OLM_GROUP = 'operators.coreos.com';
/** Of a CSV, a Subscription and a CatalogSource. */
export const OLM_API_VERSION = `${OLM_GROUP}/v1alpha1`;
export const OPERATOR_GROUP_API_VERSION = `${OLM_GROUP}/v1`;

export const CSV_KIND = `ClusterServiceVersion.${OLM_GROUP}`;
export const SUBSCRIPTION_KIND = `Subscription.${OLM_GROUP}`;
export const INSTALL_PLAN_KIND = `InstallPlan.${OLM_GROUP}`;
export const OPERATOR_GROUP_KIND = `OperatorGroup.${OLM_GROUP}`;

export const OLM_V1_GROUP = 'olm.operatorframework.io';
export const OLM_V1_API_VERSION = `${OLM_V1_GROUP}/v1`;
export const EXTENSION_KIND = `ClusterExtension.${OLM_V1_GROUP}`;

/** Each has OLM install an operator. */
export const OLM_INSTALL_KINDS: readonly string[] = [SUBSCRIPTION_KIND, EXTENSION_KIND, CSV_KIND];

export interface Subscription extends KubeObject {
  spec?: {
    name: string;
    channel?: string;
    startingCSV?: string;
    installPlanApproval?: string;
    config?: Pick<Container, 'env' | 'envFrom'> & Pick<PodSpec, 'volumes'>;
  };
}

export type OperatorGroup = KubeObject & { spec?: { targetNamespaces?: string[]; selector?: LabelSelector } };

/** By kind alone, as OLM finds one in a bundle: published CSVs have odd apiVersions. */
export function isCsv({ kind }: { readonly kind: string }): boolean {
  return kind === 'ClusterServiceVersion';
}

/** The CSV that a Subscription is held at, whose InstallPlan someone has to approve. */
export function heldCsvOf(object: Subscription): string | undefined {
  const isHeld = groupKindOf(object) === SUBSCRIPTION_KIND && object.spec?.installPlanApproval === 'Manual';
  return isHeld ? object.spec!.startingCSV : undefined;
}
