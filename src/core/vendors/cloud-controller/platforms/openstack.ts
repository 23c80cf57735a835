import { grant, role, serviceAccount } from '../../../kube/rbac';
import { allow } from '../access';
import * as parts from '../parts';
import { Platform } from '../platform';

const NAME = 'openstack-cloud-controller-manager';

export const OPEN_STACK: Platform = {
  type: 'OpenStack',
  prefix: 'openstack',
  imageKeys: { controller: 'cloudControllerManagerOpenStack' },
  requests: { cpu: '200m', memory: '50Mi' },
  needsInfrastructureName: true,
  controller: (settings) => ({
    binary: `/usr/bin/${NAME}`,
    flags: [
      '--v=1',
      '--cloud-config=$(CLOUD_CONFIG)',
      '--cloud-provider=openstack',
      parts.clusterNameFlag(settings),
      '--use-service-account-credentials=true',
      '--configure-cloud-routes=false',
      '--bind-address=127.0.0.1',
      ...parts.leaderElectionFlags(settings),
      parts.featureGatesFlag(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
    ],
    env: parts.variables({
      CLOUD_CONFIG: '/etc/openstack/config/cloud.conf',
      OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
    }),
    volumeMounts: [
      parts.HOST_MOUNT,
      parts.mount('secret-occm', '/etc/openstack/secret'),
      parts.mount('cloud-config', '/etc/openstack/config'),
      parts.CA_MOUNT,
    ],
    volumes: [
      parts.HOST_VOLUME,
      parts.secretVolume('secret-occm', 'openstack-cloud-credentials', {
        items: [{ key: 'clouds.yaml', path: 'clouds.yaml' }],
      }),
      parts.CA_VOLUME,
      parts.cloudConfigVolume('cloud-config'),
    ],
    pod: {
      // Upstream names the account by the older field, which the server copies to the newer.
      serviceAccount: parts.CONTROLLER,
      serviceAccountName: undefined,
      tolerations: [
        parts.tolerateAny(undefined, 'CriticalAddonsOnly'),
        parts.tolerateAny('NoSchedule', parts.MASTER_ROLE),
        ...parts.BEFORE_INITIALISATION,
      ],
    },
  }),
  extras: () => {
    const provider = serviceAccount(parts.SYSTEM_NAMESPACE, parts.CONTROLLER);
    const rules = [allow(['patch'], ['services']), allow(['create', 'patch'], ['events'])];
    return [provider, ...grant(role(undefined, NAME, rules), provider)];
  },
};
