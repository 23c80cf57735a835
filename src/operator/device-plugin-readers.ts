import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../manifest/names';
import { JsonObject } from '../manifest/object';
import { TAINT_EFFECTS } from '../manifest/taints';
import { DevicePluginProps } from './device-plugin-props';
import * as read from './prop-reader';
import { envList, resources } from './read-definition';

const HOST_PATH_TYPES = [
  'DirectoryOrCreate',
  'Directory',
  'FileOrCreate',
  'File',
  'Socket',
  'CharDevice',
  'BlockDevice',
];

export const labelName = read.formatted(DNS_LABEL);
export const objectName = read.formatted(DNS_SUBDOMAIN);
export const labels = read.mapOf(read.formatted(LABEL_KEY), read.formatted(LABEL_VALUE));
export const nodeTarget = read.valueWith('_usedBy', 'Give a NodeTarget.');

function orEmpty(reader: read.PropReader): read.PropReader {
  return (where, prop, value) => (value === '' ? value : reader(where, prop, value));
}

export const tolerations = read.listOf(
  read.struct({
    key: orEmpty(read.formatted(LABEL_KEY)),
    operator: orEmpty(read.oneOf(['Equal', 'Exists'])),
    value: read.formatted(LABEL_VALUE),
    effect: orEmpty(read.oneOf(TAINT_EFFECTS)),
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
    name: labelName,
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
  name: labelName,
  namespace: labelName,
  createNamespace: read.flag,
  nodes: nodeTarget,
  tolerations,
  command: read.listOf(read.text),
  args: read.listOf(read.text),
  env: envList,
  initContainers: structsWith('Container', { name: labelName, image: read.image }),
  hostPaths: read.listOf(hostPath),
  volumes: structsWith('Volume', { name: labelName }),
  volumeMounts: structsWith('VolumeMount', { name: labelName, mountPath: absolutePath }),
  kubeletSocketPath: absolutePath,
  resources,
  securityContext: read.kube('ContainerSecurity'),
  priorityClassName: objectName,
  runtimeClassName: objectName,
  serviceAccountName: objectName,
  imagePullSecrets: read.listOf(objectName),
};

/** Checks the props, and converts their structs to plain JSON. */
export function readDevicePluginProps(where: string, props: DevicePluginProps): DevicePluginProps {
  return read.struct(READERS, ['image'])(where, '', props);
}
