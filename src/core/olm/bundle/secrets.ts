import { containersOf } from '../../kube/pods';
import { Csv } from '../../operator/csv';
import { API_SERVER_CERTS_PATH, SERVING_CERTS_PATH } from '../../operator/install/cert-mounts';
import { serviceNameOf } from '../../operator/install/webhooks';
import { deploymentsOf, webhooksOf } from '../../operator/model';
import { JsonObject, JsonPath, recordsIn } from '../../util/json';

/** OLM replaces a server's volumes of these names, and its mounts at these paths. */
const OLM_VOLUMES = ['webhook-cert', 'apiservice-cert'];
const OLM_PATHS = [SERVING_CERTS_PATH, API_SERVER_CERTS_PATH];

/** The Secrets that a CSV's pods mount and cannot start without, but for those that OLM makes. */
export function secretsNeededBy(csv: Csv): { name: string; path: JsonPath }[] {
  const served = [...webhooksOf(csv), ...recordsIn(csv.spec?.apiservicedefinitions?.owned)];
  const servers = new Set(served.map(({ deploymentName }) => String(deploymentName)));
  const fromOlm = new Set(Array.from(servers, (name) => `${serviceNameOf(name)}-cert`));
  return deploymentsOf(csv).flatMap(({ name: deployment, spec }, index) => {
    const pod = spec?.template?.spec ?? {};
    const mounted = containersOf(pod)
      .flatMap(({ volumeMounts }) => recordsIn(volumeMounts))
      .filter(
        ({ name, mountPath }) =>
          !servers.has(deployment) || !(OLM_VOLUMES.includes(name) || OLM_PATHS.includes(mountPath)),
      );
    const path = ['spec', 'install', 'spec', 'deployments', index, 'spec', 'template', 'spec', 'volumes'];
    return recordsIn(pod.volumes).flatMap((volume: JsonObject, place) => {
      if (!mounted.some(({ name }) => name === volume.name)) return [];
      return recordsIn([volume, ...recordsIn(volume.projected?.sources)].map(({ secret }) => secret))
        .filter(({ optional }) => optional !== true)
        .map(({ secretName, name }) => ({ name: secretName ?? name, path: [...path, place] }))
        .filter(({ name }) => typeof name === 'string' && !fromOlm.has(name));
    });
  });
}
