import { imageNameOf } from '../image/reference';
import { recordsIn } from '../manifest/json';
import { oncePer } from '../manifest/memo';
import { JsonObject, KubeObject } from '../manifest/object';
import { Cluster } from './rule';
import { Workload, workloadsWhere } from './workloads';

export interface DevicePluginWorkload extends Workload {
  /** The last part of the image's repository, which a mirror or a new version leaves as it is. */
  readonly pluginName: string;
}

/** Distributions move the kubelet's root, as k0s and MicroK8s do. */
const SOCKET_FOLDER = /\/kubelet\/device-plugins\/?$/;

/** The DaemonSets of any vendor that mount the folder in which the kubelet looks for plugins. */
export const devicePluginsOf = oncePer((cluster: Cluster): DevicePluginWorkload[] =>
  workloadsWhere(cluster, isDevicePlugin).map((workload) => ({ ...workload, pluginName: pluginNameOf(workload.spec) })),
);

function isDevicePlugin(spec: JsonObject, { kind }: KubeObject): boolean {
  return kind === 'DaemonSet' && socketVolumeOf(spec) !== undefined;
}

function socketVolumeOf(spec: JsonObject): JsonObject | undefined {
  return recordsIn(spec.volumes).find(
    ({ hostPath }) => typeof hostPath?.path === 'string' && SOCKET_FOLDER.test(hostPath.path),
  );
}

function pluginNameOf(spec: JsonObject): string {
  const volume = socketVolumeOf(spec)?.name;
  const containers = recordsIn(spec.containers);
  const mountsIt = ({ volumeMounts }: JsonObject): boolean =>
    recordsIn(volumeMounts).some(({ name }) => name === volume);
  const image = (containers.find(mountsIt) ?? containers[0])?.image;
  return imageNameOf(image) ?? '';
}
