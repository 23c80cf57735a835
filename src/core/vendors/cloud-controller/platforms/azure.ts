import { KubeObject } from '../../../kube/object';
import { fieldVariable } from '../../../kube/pods';
import { grant, role, serviceAccount } from '../../../kube/rbac';
import { JsonObject } from '../../../util/json';
import { allow, holdLease, READ } from '../access';
import { azureIdleTimeoutPolicy, azureOwnNodePolicy } from '../admission';
import * as parts from '../parts';
import { Platform, Settings } from '../platform';
import { handOverCommand } from '../start-script';

const CONTROLLER_BINARY = '/bin/azure-cloud-controller-manager';
const NODE_MANAGER_BINARY = '/bin/azure-cloud-node-manager';
const INJECTOR_BINARY = '/azure-config-credentials-injector';
const BOOTSTRAP_PORT = 10267;

const NODE_NAME = fieldVariable('NODE_NAME', 'spec.nodeName');
const NODE_FLAGS = ['--node-name=$(NODE_NAME)', '--wait-routes=false'];
const CREDENTIALS_MOUNT = parts.mount('cloud-sa-volume', '/etc/azure/credentials');
const CREDENTIALS_VOLUME = parts.secretVolume('cloud-sa-volume', 'azure-cloud-credentials');
const CREDENTIALS_FLAG = '--creds-path=/etc/azure/credentials';

const BOTH_CLOUDS = {
  type: 'Azure',
  prefix: 'azure',
  imageKeys: {
    controller: 'cloudControllerManagerAzure',
    nodeManager: 'cloudNodeManagerAzure',
    operator: 'cloudControllerManagerOperator',
  },
  requests: { cpu: '200m', memory: '50Mi' },
  needsInfrastructureName: true,
  blankCloudConfig: '{}\n',
};

const MERGED = 'merged-cloud-config';
const TOKEN_MOUNT = parts.mount('bound-sa-token', '/var/run/secrets/openshift/serviceaccount');
const PUBLIC_CLOUD_VOLUMES = [
  CREDENTIALS_VOLUME,
  parts.CA_VOLUME,
  parts.HOST_VOLUME,
  {
    name: 'bound-sa-token',
    projected: { sources: [{ serviceAccountToken: { audience: 'openshift', path: 'token' } }] },
  },
  // A volume with no source is an emptyDir.
  { name: MERGED },
];

export const AZURE: Platform = {
  ...BOTH_CLOUDS,
  controller: (settings) => ({
    binary: CONTROLLER_BINARY,
    flags: controllerFlags(settings, 3, ['--concurrent-service-syncs=10']),
    env: parts.variables({
      CLOUD_CONFIG: `${parts.CONFIG_FOLDER}/cloud.conf`,
      OCP_INFRASTRUCTURE_NAME: settings.infrastructureName,
    }),
    volumeMounts: [
      parts.HOST_MOUNT,
      parts.mount(MERGED, parts.CONFIG_FOLDER),
      CREDENTIALS_MOUNT,
      parts.CA_MOUNT,
      TOKEN_MOUNT,
    ],
    volumes: [parts.cloudConfigVolume('config-accm'), ...PUBLIC_CLOUD_VOLUMES],
    pod: { initContainers: [publicCloudInjector('config-accm')] },
  }),
  nodeManager: () => ({
    binary: NODE_MANAGER_BINARY,
    flags: [...NODE_FLAGS, '--enable-deprecated-beta-topology-labels'],
    env: [NODE_NAME],
    volumeMounts: [parts.mount(MERGED, '/etc/kubernetes'), parts.CA_MOUNT, TOKEN_MOUNT],
    volumes: PUBLIC_CLOUD_VOLUMES,
    pod: { initContainers: [publicCloudInjector(parts.HOST_VOLUME.name)] },
  }),
  bootstrap: () => ({
    binary: 'cloud-controller-manager',
    flags: [
      '--cloud-provider=azure',
      '--controllers=cloud-node',
      parts.BOOTSTRAP_KUBECONFIG_FLAG,
      '--cloud-config=/etc/kubernetes/bootstrap-configs/cloud.conf',
      '--leader-elect=false',
      `--port=${BOOTSTRAP_PORT}`,
      '-v=2',
    ],
    volumeMounts: [parts.HOST_MOUNT],
    volumes: [parts.HOST_VOLUME],
    container: {
      livenessProbe: {
        httpGet: { path: '/healthz', port: BOOTSTRAP_PORT },
        initialDelaySeconds: 20,
        periodSeconds: 10,
        timeoutSeconds: 5,
      },
    },
    pod: { priorityClassName: 'system-node-critical' },
  }),
  extras: ({ namespace }) => [
    ...resourceLockAccess(),
    ...grant(
      role(undefined, `azure-${parts.CONTROLLER}`, [allow(READ, ['endpointslices'], 'discovery.k8s.io')]),
      serviceAccount(namespace, parts.CONTROLLER),
      `${parts.CONTROLLER}:azure-${parts.CONTROLLER}`,
    ),
    ...azureOwnNodePolicy(namespace),
    ...azureIdleTimeoutPolicy(),
  ],
};

const STACK_CONFIG = { CLOUD_CONFIG: '/etc/cloud-config/cloud.conf' };
const STACK_ENDPOINTS = { AZURE_ENVIRONMENT_FILEPATH: '/etc/cloud-config-original/endpoints.conf' };
const STACK_CONFIG_VOLUME = parts.cloudConfigVolume('config-accm', { endpoints: 'endpoints.conf' });
const STACK_VOLUMES = [CREDENTIALS_VOLUME, parts.CA_VOLUME, { name: 'cloud-config', emptyDir: {} }];
const STACK_MOUNTS = [
  parts.HOST_MOUNT,
  parts.mount('config-accm', '/etc/cloud-config-original'),
  parts.mount('cloud-config', '/etc/cloud-config'),
  parts.CA_MOUNT,
];

export const AZURE_STACK_HUB: Platform = {
  ...BOTH_CLOUDS,
  needsEndpoints: true,
  controller: (settings) => ({
    binary: CONTROLLER_BINARY,
    flags: controllerFlags(settings, 6, []),
    env: parts.variables({ ...STACK_CONFIG, OCP_INFRASTRUCTURE_NAME: settings.infrastructureName, ...STACK_ENDPOINTS }),
    volumeMounts: STACK_MOUNTS,
    volumes: [STACK_CONFIG_VOLUME, parts.HOST_VOLUME, ...STACK_VOLUMES],
    pod: { initContainers: [stackHubInjector()] },
  }),
  nodeManager: () => ({
    binary: NODE_MANAGER_BINARY,
    flags: [...NODE_FLAGS, '--use-instance-metadata=false', '--cloud-config=$(CLOUD_CONFIG)', '--v=6'],
    env: [NODE_NAME, ...parts.variables({ ...STACK_ENDPOINTS, ...STACK_CONFIG })],
    volumeMounts: STACK_MOUNTS,
    volumes: [parts.HOST_VOLUME, STACK_CONFIG_VOLUME, ...STACK_VOLUMES],
    pod: { initContainers: [stackHubInjector()] },
  }),
  extras: resourceLockAccess,
};

function controllerFlags(settings: Settings, verbosity: number, tuning: readonly string[]): string[] {
  return [
    `--v=${verbosity}`,
    '--cloud-config=$(CLOUD_CONFIG)',
    '--cloud-provider=azure',
    ...tuning,
    '--controllers=*,-cloud-node',
    '--configure-cloud-routes=false',
    '--use-service-account-credentials=true',
    '--bind-address=127.0.0.1',
    parts.clusterNameFlag(settings),
    ...parts.leaderElectionFlags(settings),
    ...settings.tlsFlags,
    '--secure-port=0',
  ];
}

function publicCloudInjector(sourceVolume: string): JsonObject {
  const [from, to] = ['/etc/cloud-config', '/etc/merged-cloud-config'];
  const identityFlags = ['--disable-identity-extension-auth', '--enable-azure-workload-identity=true'];
  return {
    ...injector(parts.mount(sourceVolume, from), { name: MERGED, mountPath: to }),
    command: handOverCommand(INJECTOR_BINARY, [...mergeFlags(from, to), ...identityFlags, CREDENTIALS_FLAG], from, to),
  };
}

function stackHubInjector(): JsonObject {
  const [from, to] = ['/tmp/cloud-config', '/tmp/merged-cloud-config'];
  return {
    ...injector(parts.mount('config-accm', from), { name: 'cloud-config', mountPath: to }),
    command: [INJECTOR_BINARY],
    args: [...mergeFlags(from, to), CREDENTIALS_FLAG],
  };
}

/** The init container that writes a copy of cloud.conf with the Secret's credentials in it. */
function injector(source: JsonObject, output: JsonObject): JsonObject {
  return {
    name: parts.CREDENTIALS_INJECTOR,
    resources: {},
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: [source, output, CREDENTIALS_MOUNT],
  };
}

function mergeFlags(from: string, to: string): string[] {
  return [`--cloud-config-file-path=${from}/cloud.conf`, `--output-file-path=${to}/cloud.conf`];
}

function resourceLockAccess(): KubeObject[] {
  const name = 'azure-cloud-provider';
  const lockHolder = role(parts.SYSTEM_NAMESPACE, name, holdLease('aks-managed-resource-locker'));
  lockHolder.metadata.annotations = {
    'capability.openshift.io/name': 'CloudControllerManager',
    'include.release.openshift.io/self-managed-high-availability': 'true',
    'include.release.openshift.io/single-node-developer': 'true',
  };
  return grant(lockHolder, serviceAccount(parts.SYSTEM_NAMESPACE, name), `${name}:${name}`);
}
