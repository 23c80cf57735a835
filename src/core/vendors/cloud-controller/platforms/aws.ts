import { awsLoadBalancerTypePolicy } from '../admission';
import * as parts from '../parts';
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
      ...parts.leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--secure-port=0',
      '-v=2',
    ],
    env: parts.variables({ CLOUD_CONFIG: `${parts.CONFIG_FOLDER}/cloud.conf` }),
    volumeMounts: [parts.HOST_MOUNT, parts.mount('config-accm', parts.CONFIG_FOLDER), parts.CA_MOUNT],
    volumes: [parts.cloudConfigVolume('config-accm'), parts.CA_VOLUME, parts.HOST_VOLUME],
  }),
  bootstrap: () => ({
    binary: BINARY,
    flags: [
      '--cloud-provider=aws',
      '--use-service-account-credentials=false',
      '--controllers=cloud-node',
      parts.BOOTSTRAP_KUBECONFIG_FLAG,
      '--leader-elect=false',
      '-v=2',
    ],
    volumeMounts: [parts.HOST_MOUNT],
    volumes: [parts.HOST_VOLUME],
  }),
  extras: awsLoadBalancerTypePolicy,
};
