import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { addNodePool, privilegedNamespace } from '../../core/kube/pods';
import { deepCopy, JsonObject } from '../../core/util/json';
import { addObject } from '../app/manifest-object';
import { apiObjectsOf, addSharedObject, SharedObject } from '../app/shared-objects';
import { namedNamespace } from '../operator/read-options';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { asLabel, devicePluginPod } from './pod';
import { DevicePluginProps } from './props';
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
