import { fieldVariable } from '../../../kube/pods';
import { grant, role, serviceAccount } from '../../../kube/rbac';
import { allow, READ } from '../access';
import * as parts from '../parts';
import { Platform } from '../platform';

const NAME = 'nutanix-cloud-controller-manager';

export const NUTANIX: Platform = {
  type: 'Nutanix',
  prefix: 'nutanix',
  imageKeys: { controller: 'cloudControllerManagerNutanix' },
  requests: { cpu: '200m', memory: '128Mi' },
  needsInfrastructureName: true,
  controller: (settings) => ({
    binary: `/bin/${NAME}`,
    flags: [
      '--v=3',
      '--cloud-provider=nutanix',
      '--cloud-config=/etc/cloud/nutanix_config.json',
      '--controllers=*',
      '--configure-cloud-routes=false',
      parts.clusterNameFlag(settings),
      '--use-service-account-credentials=true',
      ...parts.leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
    ],
    env: [
      ...parts.variables({
        OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
        NUTANIX_SECRET_NAMESPACE: settings.namespace,
        NUTANIX_SECRET_NAME: 'nutanix-credentials',
      }),
      fieldVariable('POD_NAMESPACE', 'metadata.namespace'),
    ],
    volumeMounts: [parts.mount('nutanix-config', '/etc/cloud'), parts.HOST_MOUNT, parts.CA_MOUNT],
    volumes: [
      parts.cloudConfigVolume('nutanix-config', { 'cloud.conf': 'nutanix_config.json' }),
      parts.CA_VOLUME,
      parts.HOST_VOLUME,
    ],
  }),
  extras: ({ namespace }) =>
    [
      role(namespace, NAME, [allow(READ, ['secrets', 'configmaps'])]),
      role(undefined, NAME, [allow([...READ, 'patch'], ['nodes'])]),
    ].flatMap((granted) =>
      grant(granted, serviceAccount(parts.SYSTEM_NAMESPACE, 'cloud-provider-nutanix'), `${NAME}:${NAME}`),
    ),
};
