import { groupKindOf, KubeObject } from './object';
import { OLM_INSTALL_KINDS, OPERATOR_GROUP_KIND } from './olm';
import { CRD_KIND, isBuiltIn } from './scope';

/** The owner of the fields that `apply` and the Terraform output write. */
export const FIELD_MANAGER = 'cdk8s-operator-kit';

/** In the order to apply. */
export enum Phase {
  DEFINITIONS = 'definitions',
  PREREQUISITES = 'prerequisites',
  WORKLOADS = 'workloads',
  CUSTOM_RESOURCES = 'custom resources',
}

export const ROLLOUT_KINDS: readonly string[] = ['Deployment.apps', 'DaemonSet.apps', 'StatefulSet.apps'];
export const WEBHOOK_KINDS: readonly string[] = [
  'MutatingWebhookConfiguration.admissionregistration.k8s.io',
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io',
];

/** Deleting one of these loses what no manifest can bring back. */
export const DATA_KINDS: readonly string[] = [
  CRD_KIND,
  'Namespace',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'VolumeSnapshot.snapshot.storage.k8s.io',
  'VolumeSnapshotContent.snapshot.storage.k8s.io',
];

/** Objects of one step do not depend on each other. */
interface Step {
  readonly phase: Phase;
  readonly kinds: readonly string[];
}

const OTHER_BUILT_INS: Step = { phase: Phase.PREREQUISITES, kinds: [] };
const OTHER_CUSTOM_RESOURCES: Step = { phase: Phase.CUSTOM_RESOURCES, kinds: [] };

// Moving a kind to another phase moves it to another Terraform state, where it is destroyed and made again.
const STEPS: readonly Step[] = [
  { phase: Phase.DEFINITIONS, kinds: [CRD_KIND, 'Namespace'] },
  OTHER_BUILT_INS,
  {
    // These name objects of the step before, or are custom resources without which a pod does not start.
    phase: Phase.PREREQUISITES,
    kinds: [
      'Secret',
      'RoleBinding.rbac.authorization.k8s.io',
      'ClusterRoleBinding.rbac.authorization.k8s.io',
      'MutatingAdmissionPolicyBinding.admissionregistration.k8s.io',
      'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io',
      'Certificate.cert-manager.io',
      'ClusterIssuer.cert-manager.io',
      'Issuer.cert-manager.io',
      'CatalogSource.operators.coreos.com',
      OPERATOR_GROUP_KIND,
      'ClusterCatalog.olm.operatorframework.io',
      'SecurityContextConstraints.security.openshift.io',
    ],
  },
  {
    phase: Phase.WORKLOADS,
    kinds: [
      ...ROLLOUT_KINDS,
      'Pod',
      'ReplicationController',
      'ReplicaSet.apps',
      'Job.batch',
      'CronJob.batch',
      'DeploymentConfig.apps.openshift.io',
    ],
  },
  // A webhook that came before its own backend could refuse it.
  { phase: Phase.WORKLOADS, kinds: [...WEBHOOK_KINDS, 'APIService.apiregistration.k8s.io'] },
  // OLM is slow to notice what a CSV requires when it comes after the CSV.
  { phase: Phase.WORKLOADS, kinds: OLM_INSTALL_KINDS },
  OTHER_CUSTOM_RESOURCES,
];

const STEP_BY_KIND = new Map(STEPS.flatMap((step) => step.kinds.map((kind) => [kind, step] as const)));

function stepOf(object: KubeObject): Step {
  return STEP_BY_KIND.get(groupKindOf(object)) ?? (isBuiltIn(object) ? OTHER_BUILT_INS : OTHER_CUSTOM_RESOURCES);
}

/** Depends on the kind alone, so an object stays in its phase whatever else changes. */
export function phaseOf(object: KubeObject): Phase {
  return stepOf(object).phase;
}

/** Groups objects into batches to apply one after the other. Within a batch they keep their order. */
export function inSteps(objects: readonly KubeObject[]): KubeObject[][] {
  const batches = new Map(STEPS.map((step): [Step, KubeObject[]] => [step, []]));
  for (const object of objects) batches.get(stepOf(object))!.push(object);
  return [...batches.values()].filter((batch) => batch.length > 0);
}
