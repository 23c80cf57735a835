import { substituteContainerImages } from '../../image/containers';
import { KubeObject } from '../../kube/object';
import { privilegedNamespace } from '../../kube/pods';
import { deepCopy } from '../../util/json';
import { controllerAccess, mergeNamesakes, nodeManagerAccess } from './access';
import * as parts from './parts';
import { Platform, Program, Settings } from './platform';
import { bootstrapPod, controllerDeployment, controllerLabel, nodeManagerDaemonSet } from './workloads';

/** The files that the pods mount, which on OpenShift an operator keeps up. */
export interface MountedFiles {
  readonly cloudConfig: string;
  readonly endpoints?: string;
  readonly trustedCaBundle: string;
}

/** All that runs a platform's controller, with what the workloads need before them. */
export function controllerObjects(platform: Platform, settings: Settings, files: MountedFiles): KubeObject[] {
  const { namespace } = settings;
  const nodeManager = platform.nodeManager?.();
  const objects = mergeNamesakes([
    ...controllerAccess(namespace),
    ...(nodeManager ? nodeManagerAccess(namespace) : []),
    ...(platform.extras?.(settings) ?? []),
    configMap(namespace, parts.CLOUD_CONFIG_MAP, { 'cloud.conf': files.cloudConfig, endpoints: files.endpoints }),
    configMap(namespace, parts.TRUSTED_CA_MAP, { 'ca-bundle.crt': files.trustedCaBundle }),
    service(platform, namespace),
    ...(settings.singleReplica ? [] : [disruptionBudget(platform, namespace)]),
    controllerDeployment(platform, settings),
    ...(nodeManager ? [nodeManagerDaemonSet(platform, nodeManager, settings)] : []),
  ]);
  return objects.map((object) => withImages(object, settings));
}

export function bootstrapObject(platform: Platform, program: Program, settings: Settings): KubeObject {
  return withImages(bootstrapPod(platform, program, settings), settings);
}

/** On OpenShift, the run level exempts the pods from admission plugins that are not up yet. */
export function controllerNamespace(name: string): KubeObject {
  const namespace = privilegedNamespace(name, {
    'openshift.io/run-level': '0',
    'openshift.io/cluster-monitoring': 'true',
  });
  namespace.metadata.annotations = { 'openshift.io/node-selector': '', 'workload.openshift.io/allowed': 'management' };
  return namespace;
}

function withImages(template: KubeObject, { images }: Settings): KubeObject {
  // The rows share their parts, and no two objects may.
  const object = deepCopy(template);
  substituteContainerImages(object, {
    [parts.CONTROLLER]: images.controller,
    [parts.NODE_MANAGER]: images.nodeManager,
    [parts.CREDENTIALS_INJECTOR]: images.operator,
  });
  return object;
}

function configMap(namespace: string, name: string, data: Record<string, string | undefined>): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

/** Upstream names these two after the type, which for IBM Cloud is not the Deployment's prefix. */
function nameByType({ type }: Platform): string {
  return `${type.toLowerCase()}-${parts.CONTROLLER}`;
}

function service(platform: Platform, namespace: string): KubeObject {
  const name = nameByType(platform);
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace, labels: { 'k8s-app': name } },
    spec: {
      type: 'ClusterIP',
      sessionAffinity: 'None',
      selector: controllerLabel(platform),
      ports: [{ name: 'https', port: parts.CONTROLLER_PORT }],
    },
  };
}

function disruptionBudget(platform: Platform, namespace: string): KubeObject {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: nameByType(platform), namespace },
    spec: {
      minAvailable: 1,
      selector: { matchLabels: controllerLabel(platform) },
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
    },
  };
}
