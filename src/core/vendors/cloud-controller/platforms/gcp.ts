import { grant, role, serviceAccount } from '../../../kube/rbac';
import { allow } from '../access';
import { gcpNetworkTierPolicy } from '../admission';
import {
  CA_MOUNT,
  CA_VOLUME,
  cloudConfigVolume,
  clusterNameFlag,
  CONFIG_FOLDER,
  HOST_MOUNT,
  HOST_VOLUME,
  leaderElectionFlags,
  mount,
  secretVolume,
  SYSTEM_NAMESPACE,
  variables,
} from '../parts';
import { Platform } from '../platform';

const NAME = 'gcp-cloud-controller-manager';

export const GCP: Platform = {
  type: 'GCP',
  prefix: 'gcp',
  imageKeys: { controller: 'cloudControllerManagerGCP' },
  requests: { cpu: '200m', memory: '128Mi' },
  needsInfrastructureName: true,
  controller: (settings) => ({
    binary: `/bin/${NAME}`,
    flags: [
      '--v=3',
      '--cloud-config=$(CLOUD_CONFIG)',
      '--cloud-provider=gce',
      '--concurrent-service-syncs=10',
      '--controllers=*,-nodeipam',
      '--configure-cloud-routes=false',
      '--use-service-account-credentials=true',
      '--bind-address=127.0.0.1',
      clusterNameFlag(settings),
      ...leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
    ],
    env: variables({
      CLOUD_CONFIG: `${CONFIG_FOLDER}/cloud.conf`,
      OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
      GOOGLE_APPLICATION_CREDENTIALS: '/etc/cloud-sa/service_account.json',
    }),
    volumeMounts: [
      HOST_MOUNT,
      mount('config-gccm', CONFIG_FOLDER),
      mount('cloud-sa-volume', '/etc/cloud-sa'),
      CA_MOUNT,
    ],
    volumes: [
      cloudConfigVolume('config-gccm'),
      HOST_VOLUME,
      secretVolume('cloud-sa-volume', 'gcp-ccm-cloud-credentials'),
      CA_VOLUME,
    ],
  }),
  extras: () => {
    const rules = [allow(['create', 'patch', 'update'], ['events']), allow(['patch', 'update'], ['services/status'])];
    return [
      ...grant(
        role(undefined, NAME, rules),
        serviceAccount(SYSTEM_NAMESPACE, 'cloud-provider'),
        `${NAME}:cloud-provider`,
      ),
      ...gcpNetworkTierPolicy(),
    ];
  },
};
