import { LABEL_KEY, LABEL_VALUE } from '../../core/kube/names';
import { TAINT_EFFECTS } from '../../core/kube/taints';
import { JsonObject } from '../../core/util/json';
import * as read from '../props/read';
import { DevicePluginProps } from './props';

const HOST_PATH_TYPES = [
  'DirectoryOrCreate',
  'Directory',
  'FileOrCreate',
  'File',
  'Socket',
  'CharDevice',
  'BlockDevice',
];

export const tolerations = read.listOf(
  read.struct({
    key: read.orEmpty(read.formatted(LABEL_KEY)),
    operator: read.orEmpty(read.oneOf(['Equal', 'Exists'])),
    value: read.formatted(LABEL_VALUE),
    effect: read.orEmpty(read.oneOf(TAINT_EFFECTS)),
    tolerationSeconds: read.satisfying(Number.isSafeInteger, 'Use a whole number.'),
  }),
);

const absolutePath = read.satisfying(
  (path) => typeof path === 'string' && path.startsWith('/') && !path.split('/').includes('..'),
  'Give an absolute path with no "..".',
);

const hostPath = read.struct(
  {
    path: absolutePath,
    mountPath: absolutePath,
    readOnly: read.flag,
    type: read.oneOf(HOST_PATH_TYPES),
    name: read.dnsLabel,
  },
  ['path'],
);

/** A list of `k8s.*` structs, in each of which these fields must be there and be right. */
function structsWith(type: string, readers: Record<string, read.PropReader>): read.PropReader {
  return read.listOf((where, prop, value) => {
    const json: JsonObject = read.kube(type)(where, prop, value);
    for (const [field, reader] of Object.entries(readers)) reader(where, `${prop}.${field}`, json?.[field]);
    return json;
  });
}

const READERS: Record<keyof DevicePluginProps, read.PropReader> = {
  image: read.image,
  name: read.dnsLabel,
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  nodes: read.nodes,
  tolerations,
  command: read.listOf(read.text),
  args: read.listOf(read.text),
  env: read.envList,
  initContainers: structsWith('Container', { name: read.dnsLabel, image: read.image }),
  hostPaths: read.listOf(hostPath),
  volumes: structsWith('Volume', { name: read.dnsLabel }),
  volumeMounts: structsWith('VolumeMount', { name: read.dnsLabel, mountPath: absolutePath }),
  kubeletSocketPath: absolutePath,
  resources: read.resources,
  securityContext: read.kube('ContainerSecurity'),
  priorityClassName: read.objectName,
  runtimeClassName: read.objectName,
  serviceAccountName: read.objectName,
  imagePullSecrets: read.listOf(read.objectName),
};

/** Checks the props, and converts their structs to plain JSON. */
export function readDevicePluginProps(where: string, props: DevicePluginProps): DevicePluginProps {
  return read.struct(READERS, ['image'])(where, '', props);
}
