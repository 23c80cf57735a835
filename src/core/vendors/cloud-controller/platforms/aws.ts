import { awsLoadBalancerTypePolicy } from '../admission';
import {
  BOOTSTRAP_KUBECONFIG_FLAG,
  CA_MOUNT,
  CA_VOLUME,
  cloudConfigVolume,
  CONFIG_FOLDER,
  HOST_MOUNT,
  HOST_VOLUME,
  leaderElectionFlags,
  mount,
  variables,
} from '../parts';
import { Platform } from '../platform';

const BINARY = '/bin/aws-cloud-controller-manager';

export const AWS: Platform = {
  type: 'AWS',
  prefix: 'aws',
  imageKeys: { controller: 'cloudControllerManagerAWS' },
  requests: { cpu: '200m', memory: '50Mi' },
  blankCloudConfig: '[Global]\n',
  runsUnconfigured: true,
  controller: (settings) => ({
    binary: BINARY,
    flags: [
      '--cloud-config=$(CLOUD_CONFIG)',
      '--cloud-provider=aws',
      '--use-service-account-credentials=true',
      '--configure-cloud-routes=false',
      ...leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
      '-v=2',
    ],
    env: variables({ CLOUD_CONFIG: `${CONFIG_FOLDER}/cloud.conf` }),
    volumeMounts: [HOST_MOUNT, mount('config-accm', CONFIG_FOLDER), CA_MOUNT],
    volumes: [cloudConfigVolume('config-accm'), CA_VOLUME, HOST_VOLUME],
  }),
  bootstrap: () => ({
    binary: BINARY,
    flags: [
      '--cloud-provider=aws',
      '--use-service-account-credentials=false',
      '--controllers=cloud-node',
      BOOTSTRAP_KUBECONFIG_FLAG,
      '--leader-elect=false',
      '-v=2',
    ],
    volumeMounts: [HOST_MOUNT],
    volumes: [HOST_VOLUME],
  }),
  extras: awsLoadBalancerTypePolicy,
};
