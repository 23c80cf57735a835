import { binding, grant, role, serviceAccount } from '../../../kube/rbac';
import { allow, READ } from '../access';
import * as parts from '../parts';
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
    const labelsNodes = settings.featureGates[parts.MIXED_NODES_GATE] ?? true;
    return {
      binary: `/bin/${NAME}`,
      flags: [
        '--v=3',
        '--cloud-config=$(CLOUD_CONFIG)',
        '--cloud-provider=vsphere',
        '--controllers=*',
        '--configure-cloud-routes=false',
        '--bind-address=127.0.0.1',
        parts.clusterNameFlag(settings),
        ...parts.leaderElectionFlags(settings),
        parts.featureGatesFlag(settings),
        '--use-service-account-credentials=true',
        ...(labelsNodes ? ['--node-labels="$(ADDITIONAL_NODE_LABELS)"'] : []),
        ...settings.tlsFlags,
        '--secure-port=0',
      ],
      env: parts.variables({
        CLOUD_CONFIG: `${parts.CONFIG_FOLDER}/cloud.conf`,
        OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
        VSPHERE_SECRET_NAMESPACE: settings.namespace,
        VSPHERE_SECRET_NAME: CREDENTIALS,
        ENABLE_ALPHA_DUAL_STACK: 'true',
        ADDITIONAL_NODE_LABELS: labelsNodes ? 'node.openshift.io/platform-type=vsphere' : undefined,
      }),
      volumeMounts: [parts.HOST_MOUNT, parts.mount('config-vccm', parts.CONFIG_FOLDER), parts.CA_MOUNT],
      volumes: [
        parts.cloudConfigVolume('config-vccm'),
        parts.secretVolume('secret-vccm', CREDENTIALS, { optional: true }),
        parts.CA_VOLUME,
        parts.HOST_VOLUME,
      ],
    };
  },
  extras: ({ namespace }) => {
    const provider = serviceAccount(parts.SYSTEM_NAMESPACE, NAME);
    return [
      role(namespace, NAME, [allow(READ, ['secrets'])]),
      role(undefined, NAME, [allow(['update'], ['nodes']), allow(['patch'], ['nodes/status'])]),
    ].flatMap((granted) => [
      ...grant(granted, provider, `${NAME}:${NAME}`),
      binding(role(granted.metadata.namespace, parts.CONTROLLER), provider, `${NAME}:${parts.CONTROLLER}`),
    ]);
  },
};
