import { grant, role, serviceAccount } from '../../../kube/rbac';
import { allow } from '../access';
import { gcpNetworkTierPolicy } from '../admission';
import * as parts from '../parts';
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
      parts.clusterNameFlag(settings),
      ...parts.leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
    ],
    env: parts.variables({
      CLOUD_CONFIG: `${parts.CONFIG_FOLDER}/cloud.conf`,
      OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
      GOOGLE_APPLICATION_CREDENTIALS: '/etc/cloud-sa/service_account.json',
    }),
    volumeMounts: [
      parts.HOST_MOUNT,
      parts.mount('config-gccm', parts.CONFIG_FOLDER),
      parts.mount('cloud-sa-volume', '/etc/cloud-sa'),
      parts.CA_MOUNT,
    ],
    volumes: [
      parts.cloudConfigVolume('config-gccm'),
      parts.HOST_VOLUME,
      parts.secretVolume('cloud-sa-volume', 'gcp-ccm-cloud-credentials'),
      parts.CA_VOLUME,
    ],
  }),
  extras: () => {
    const rules = [allow(['create', 'patch', 'update'], ['events']), allow(['patch', 'update'], ['services/status'])];
    return [
      ...grant(
        role(undefined, NAME, rules),
        serviceAccount(parts.SYSTEM_NAMESPACE, 'cloud-provider'),
        `${NAME}:cloud-provider`,
      ),
      ...gcpNetworkTierPolicy(),
    ];
  },
};
