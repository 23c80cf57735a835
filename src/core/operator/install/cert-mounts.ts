import { containersOf } from '../../kube/pods';
import { Container, PodSpec, Volume, VolumeMount } from '../../kube/types';
import { JsonObject, recordsIn } from '../../util/json';

/** Where controller-runtime looks for `tls.crt` and `tls.key`. */
export const SERVING_CERTS_PATH = '/tmp/k8s-webhook-server/serving-certs';
export const SERVING_CERTS_VOLUME = 'webhook-cert';
/** Where OLM puts a second copy, under other names. Some published operators read that one. */
export const API_SERVER_CERTS_PATH = '/apiserver.local.config/certificates';

/** Removes the mounts at a path, and their volumes unless they are mounted elsewhere too. */
export function unmount(podSpec: PodSpec, path: string): void {
  const containers = containersOf(podSpec);
  const isAtPath = ({ mountPath }: VolumeMount): boolean => String(mountPath).replace(/\/$/, '') === path;
  const unused = new Set(
    mountsIn(containers)
      .filter(isAtPath)
      .map(({ name }) => name),
  );
  for (const container of containers) keepOnly<VolumeMount>(container, 'volumeMounts', (mount) => !isAtPath(mount));
  for (const { name } of mountsIn(containers)) unused.delete(name);
  keepOnly<Volume>(podSpec, 'volumes', ({ name }) => !unused.has(name));
}

export function mountServingCerts(podSpec: PodSpec, secretName: string): void {
  mountSecret(podSpec, SERVING_CERTS_VOLUME, SERVING_CERTS_PATH, { secretName });
}

export function mountApiServerCerts(podSpec: PodSpec, secretName: string): void {
  const items = [
    { key: 'tls.crt', path: 'apiserver.crt' },
    { key: 'tls.key', path: 'apiserver.key' },
  ];
  mountSecret(podSpec, 'apiservice-cert', API_SERVER_CERTS_PATH, { secretName, items });
}

/** As OLM does it: in every container, in place of any volume of that name and any mount at that path. */
function mountSecret(podSpec: PodSpec, name: string, mountPath: string, secret: JsonObject): void {
  unmount(podSpec, mountPath);
  podSpec.volumes = [...recordsIn(podSpec.volumes).filter((volume) => volume.name !== name), { name, secret }];
  for (const container of recordsIn(podSpec.containers)) {
    container.volumeMounts = [...recordsIn(container.volumeMounts), { name, mountPath, readOnly: true }];
  }
}

function mountsIn(containers: readonly Container[]): VolumeMount[] {
  return containers.flatMap(({ volumeMounts }) => recordsIn(volumeMounts));
}

function keepOnly<T extends object>(holder: JsonObject, list: string, keep: (item: T) => boolean): void {
  const kept = recordsIn<T>(holder[list]).filter(keep);
  if (kept.length > 0) holder[list] = kept;
  else delete holder[list];
}
