import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { addNodePool, mergeByName, privilegedNamespace } from '../../core/kube/pods';
import { propError } from '../../core/util/errors';
import { deepCopy, JsonObject } from '../../core/util/json';
import { addObject } from '../app/manifest-object';
import { addSharedObject, apiObjectsOf, SharedObject } from '../app/shared-objects';
import { namedNamespace } from '../operator/read-options';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { DevicePluginHostPath, DevicePluginProps } from './props';
import { readDevicePluginProps } from './readers';

export * from './props';

/** The DaemonSet of any vendor's device plugin: it reaches the kubelet's sockets, and has node-critical priority. */
export class DevicePlugin extends Construct {
  /** The name of the DaemonSet. */
  public readonly name: string;
  /** Its namespace. */
  public readonly namespace: string;

  private readonly parts: SharedObject[] = [];

  constructor(scope: Construct, id: string, props: DevicePluginProps) {
    const where = pathOf(scope, id);
    const given = readDevicePluginProps(where, props);
    const name: string = given.name ?? read.dnsLabel(where, 'name, which defaults to the id,', asLabel(id) || id);
    const named = namedNamespace(where, scope, given.namespace);
    const namespace: string =
      named ?? read.dnsLabel(where, 'namespace, which defaults to <name>-system,', `${name}-system`);
    const pod = devicePluginPod(where, name, given);
    super(scope, id);

    this.name = name;
    this.namespace = namespace;
    if (given.nodes) addNodePool(pod, given.nodes._usedBy(this));
    if (given.createNamespace ?? named === undefined) {
      this.parts.push(addSharedObject(this, privilegedNamespace(namespace)));
    }
    const apiObject = addObject(this, daemonSetOf(name, namespace, pod));
    this.parts.push({ apiObject });
    this.node.defaultChild = apiObject;
  }

  /** Its objects. The DaemonSet is the default child. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.parts);
  }
}

function daemonSetOf(name: string, namespace: string, pod: JsonObject): KubeObject {
  const labels = { 'app.kubernetes.io/name': name };
  return deepCopy({
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name, namespace, labels },
    spec: {
      selector: { matchLabels: labels },
      // Two plugins on one node would fight over one socket, so the old pod goes first.
      updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
      template: { metadata: { labels }, spec: pod },
    },
  });
}

const SOCKET_FOLDER = '/var/lib/kubelet/device-plugins';
const UNPRIVILEGED = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** The pod of a `DevicePlugin`, from props that have been read. */
function devicePluginPod(where: string, name: string, props: DevicePluginProps): JsonObject {
  const {
    image,
    command,
    args,
    env,
    resources,
    securityContext = UNPRIVILEGED,
    volumes = [],
    volumeMounts = [],
  } = props;
  const {
    priorityClassName = 'system-node-critical',
    runtimeClassName,
    serviceAccountName,
    tolerations,
    initContainers,
  } = props;
  const hostPaths = hostPathsOf(props);
  const hostMounts = hostPaths.map((host) => ({
    name: host.name,
    mountPath: host.mountPath ?? host.path,
    readOnly: host.readOnly,
  }));
  const hostVolumes = hostPaths.map((host) => ({ name: host.name, hostPath: { path: host.path, type: host.type } }));
  const plugin = { name, image, command, args, env: env && mergeByName([], env), resources, securityContext };
  const pod = {
    priorityClassName,
    runtimeClassName,
    serviceAccountName,
    automountServiceAccountToken: serviceAccountName !== undefined,
    imagePullSecrets: props.imagePullSecrets?.map((secret) => ({ name: secret })),
    tolerations,
    initContainers,
    containers: [{ ...plugin, volumeMounts: [...hostMounts, ...volumeMounts] }],
    volumes: [...hostVolumes, ...volumes],
  };
  refuseRepeats(where, pod);
  refuseMissingVolumes(where, props, namesOf(pod.volumes));
  return pod;
}

/** The socket folder, then the user's paths, each with the name of its volume. */
function hostPathsOf({ hostPaths = [], kubeletSocketPath = SOCKET_FOLDER }: DevicePluginProps): DevicePluginHostPath[] {
  const named = hostPaths.map((host) => ({ name: asLabel(host.path) || 'host-root', ...host }));
  return [{ name: 'device-plugins', path: kubeletSocketPath, mountPath: SOCKET_FOLDER }, ...named];
}

/** Text in lower case with hyphens, as a DNS label has it. Empty if it has no letter or digit. */
function asLabel(text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9-]+/g, '-');
  return words.slice(-63).replace(/^-+|-+$/g, '');
}

function namesOf(list: readonly JsonObject[] = []): string[] {
  return list.map(({ name }) => name);
}

function refuseRepeats(where: string, { containers, initContainers, volumes }: JsonObject): void {
  const demandUnique = (what: string, values: string[], fix: string): void => {
    const repeated = values.find((value, index) => values.indexOf(value) < index);
    if (repeated !== undefined) throw propError(where, what, repeated, `It is there twice. ${fix}`);
  };
  const mountPaths = containers[0].volumeMounts.map(({ mountPath }: JsonObject) => mountPath);
  demandUnique(
    'a mountPath of hostPaths or volumeMounts',
    mountPaths,
    `Remove one; ${SOCKET_FOLDER} is always mounted.`,
  );
  demandUnique('a name of hostPaths or volumes', namesOf(volumes), 'Give one of them another name.');
  const containerNames = [...namesOf(containers), ...namesOf(initContainers)];
  demandUnique(
    'a name of initContainers',
    containerNames,
    "Give it one that differs from the others' and the plugin's.",
  );
}

function refuseMissingVolumes(where: string, props: DevicePluginProps, volumes: string[]): void {
  const check = (prefix: string, mounts?: readonly JsonObject[]): void => {
    const index = namesOf(mounts).findIndex((name) => !volumes.includes(name));
    if (index < 0) return;
    const fix = `Use one of the pod's volumes: ${volumes.join(', ')}.`;
    throw propError(where, `${prefix}volumeMounts[${index}].name`, mounts![index].name, fix);
  };
  check('', props.volumeMounts);
  props.initContainers?.forEach(({ volumeMounts }, index) => check(`initContainers[${index}].`, volumeMounts));
}
