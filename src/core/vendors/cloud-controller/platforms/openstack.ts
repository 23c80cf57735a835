import { grant, role, serviceAccount } from '../../../kube/rbac';
import { allow } from '../access';
import {
  BEFORE_INITIALISATION,
  CA_MOUNT,
  CA_VOLUME,
  cloudConfigVolume,
  clusterNameFlag,
  CONTROLLER,
  featureGatesFlag,
  HOST_MOUNT,
  HOST_VOLUME,
  leaderElectionFlags,
  MASTER_ROLE,
  mount,
  secretVolume,
  SYSTEM_NAMESPACE,
  tolerateAny,
  variables,
} from '../parts';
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
      clusterNameFlag(settings),
      '--use-service-account-credentials=true',
      '--configure-cloud-routes=false',
      '--bind-address=127.0.0.1',
      ...leaderElectionFlags(settings),
      featureGatesFlag(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
    ],
    env: variables({
      CLOUD_CONFIG: '/etc/openstack/config/cloud.conf',
      OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
    }),
    volumeMounts: [
      HOST_MOUNT,
      mount('secret-occm', '/etc/openstack/secret'),
      mount('cloud-config', '/etc/openstack/config'),
      CA_MOUNT,
    ],
    volumes: [
      HOST_VOLUME,
      secretVolume('secret-occm', 'openstack-cloud-credentials', {
        items: [{ key: 'clouds.yaml', path: 'clouds.yaml' }],
      }),
      CA_VOLUME,
      cloudConfigVolume('cloud-config'),
    ],
    pod: {
      // Upstream names the account by the older field, which the server copies to the newer.
      serviceAccount: CONTROLLER,
      serviceAccountName: undefined,
      tolerations: [
        tolerateAny(undefined, 'CriticalAddonsOnly'),
        tolerateAny('NoSchedule', MASTER_ROLE),
        ...BEFORE_INITIALISATION,
      ],
    },
  }),
  extras: () => {
    const provider = serviceAccount(SYSTEM_NAMESPACE, CONTROLLER);
    const rules = [allow(['patch'], ['services']), allow(['create', 'patch'], ['events'])];
    return [provider, ...grant(role(undefined, NAME, rules), provider)];
  },
};
