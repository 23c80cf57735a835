import { binding, grant, role, serviceAccount } from '../../../kube/rbac';
import { allow, READ } from '../access';
import {
  CA_MOUNT,
  CA_VOLUME,
  cloudConfigVolume,
  clusterNameFlag,
  CONFIG_FOLDER,
  CONTROLLER,
  featureGatesFlag,
  HOST_MOUNT,
  HOST_VOLUME,
  leaderElectionFlags,
  MIXED_NODES_GATE,
  mount,
  secretVolume,
  SYSTEM_NAMESPACE,
  variables,
} from '../parts';
import { Platform } from '../platform';

const NAME = 'vsphere-cloud-controller-manager';
const CREDENTIALS = 'vsphere-cloud-credentials';

export const VSPHERE: Platform = {
  type: 'VSphere',
  prefix: 'vsphere',
  imageKeys: { controller: 'cloudControllerManagerVSphere' },
  requests: { cpu: '200m', memory: '128Mi' },
  needsInfrastructureName: true,
  controller: (settings) => {
    const labelsNodes = settings.featureGates[MIXED_NODES_GATE] ?? true;
    return {
      binary: `/bin/${NAME}`,
      flags: [
        '--v=3',
        '--cloud-config=$(CLOUD_CONFIG)',
        '--cloud-provider=vsphere',
        '--controllers=*',
        '--configure-cloud-routes=false',
        '--bind-address=127.0.0.1',
        clusterNameFlag(settings),
        ...leaderElectionFlags(settings),
        featureGatesFlag(settings),
        '--use-service-account-credentials=true',
        ...(labelsNodes ? ['--node-labels="$(ADDITIONAL_NODE_LABELS)"'] : []),
        ...settings.tlsFlags,
        '--secure-port=0',
      ],
      env: variables({
        CLOUD_CONFIG: `${CONFIG_FOLDER}/cloud.conf`,
        OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
        VSPHERE_SECRET_NAMESPACE: settings.namespace,
        VSPHERE_SECRET_NAME: CREDENTIALS,
        ENABLE_ALPHA_DUAL_STACK: 'true',
        ADDITIONAL_NODE_LABELS: labelsNodes ? 'node.openshift.io/platform-type=vsphere' : undefined,
      }),
      volumeMounts: [HOST_MOUNT, mount('config-vccm', CONFIG_FOLDER), CA_MOUNT],
      volumes: [
        cloudConfigVolume('config-vccm'),
        secretVolume('secret-vccm', CREDENTIALS, { optional: true }),
        CA_VOLUME,
        HOST_VOLUME,
      ],
    };
  },
  extras: ({ namespace }) => {
    const provider = serviceAccount(SYSTEM_NAMESPACE, NAME);
    return [
      role(namespace, NAME, [allow(READ, ['secrets'])]),
      role(undefined, NAME, [allow(['update'], ['nodes']), allow(['patch'], ['nodes/status'])]),
    ].flatMap((granted) => [
      ...grant(granted, provider, `${NAME}:${NAME}`),
      binding(role(granted.metadata.namespace, CONTROLLER), provider, `${NAME}:${CONTROLLER}`),
    ]);
  },
};
