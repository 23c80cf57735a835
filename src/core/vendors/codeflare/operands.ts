import { KubeObject, Labels } from '../../kube/object';
import { ObjectSet, Operand } from '../../kube/object-set';
import { deepCopy, JsonObject } from '../../util/json';
import { findInstallation } from './installation';
import { findRelease, LAST_WITH_RESOURCES } from './releases';
import { defaultImage, Kind, KINDS, Resource, resourcesIn } from './resources';

const HEALTH_PORT = 8081;
const HEALTH_PROBE = { httpGet: { path: '/healthz', port: HEALTH_PORT }, periodSeconds: 5, timeoutSeconds: 5 };

interface Pod {
  readonly labels?: Labels;
  readonly spec: JsonObject;
}

const PODS: Record<Kind, (resource: Resource, image: string) => Pod> = { MCAD: mcadPod, InstaScale: instaScalePod };

/** The Deployment of each MCAD and InstaScale, in the shape that 0.2.3 gives it. */
export function operands(objects: ObjectSet): Operand[] {
  const release = findInstallation(objects)?.release ?? findRelease(LAST_WITH_RESOURCES);
  return resourcesIn(objects).flatMap((madeFrom) => {
    const { kind, spec } = madeFrom.object;
    const stock = defaultImage(kind, release);
    if (stock === undefined) return [];
    const image = (typeof spec?.controllerImage === 'string' && spec.controllerImage) || stock;
    return [{ madeFrom, workload: deploymentOf(madeFrom.object, image) }];
  });
}

export function deploymentNameOf({ kind, metadata }: Resource): string {
  return `${KINDS[kind].deploymentPrefix}${metadata.name}`;
}

function deploymentOf(resource: Resource, image: string): KubeObject {
  const { name, namespace } = resource.metadata;
  const pod = PODS[resource.kind](resource, image);
  const matchLabels = { app: `${KINDS[resource.kind].appPrefix}${name}` };
  const labels = { ...matchLabels, ...pod.labels };
  return deepCopy({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: deploymentNameOf(resource), namespace, labels },
    spec: { replicas: 1, selector: { matchLabels }, template: { metadata: { labels }, spec: pod.spec } },
  });
}

function mcadPod(resource: Resource, image: string): Pod {
  const container = {
    name: 'mcad-controller',
    image,
    imagePullPolicy: 'Always',
    command: ['mcad-controller'],
    args: ['--v', '4', '--logtostderr'],
    envFrom: [{ configMapRef: { name: `mcad-${resource.metadata.name}-config` } }],
    resources: resource.spec?.controllerResources ?? {},
    livenessProbe: HEALTH_PROBE,
    readinessProbe: HEALTH_PROBE,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    volumeMounts: [{ name: 'temp-vol', mountPath: '/tmp' }],
  };
  return {
    labels: { component: 'multi-cluster-application-dispatcher' },
    spec: {
      containers: [container],
      serviceAccountName: deploymentNameOf(resource),
      volumes: [{ name: 'temp-vol', emptyDir: {} }],
    },
  };
}

function instaScalePod(resource: Resource, image: string): Pod {
  const stockResources = { requests: { cpu: '200m', memory: '200M' }, limits: { cpu: '2', memory: '2G' } };
  const container = {
    name: 'instascale',
    image,
    args: [`--configs-namespace=${resource.metadata.namespace ?? ''}`],
    resources: resource.spec?.controllerResources ?? stockResources,
    livenessProbe: HEALTH_PROBE,
    readinessProbe: { httpGet: { path: '/readyz', port: HEALTH_PORT }, periodSeconds: 10 },
  };
  return { spec: { containers: [container], serviceAccountName: `${deploymentNameOf(resource)}-sa` } };
}
