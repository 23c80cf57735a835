import { JsonObject } from '../../../util/json';
import * as parts from '../parts';
import { Platform, Program, Settings } from '../platform';

const CONFIG_FILE = '/etc/ibm/cloud.conf';
const CREDENTIALS = 'ibm-cloud-credentials';
const REQUESTS = { cpu: '75m', memory: '60Mi' };
const HEALTH = { path: '/healthz', port: parts.CONTROLLER_PORT, scheme: 'HTTPS' };

export const IBM_CLOUD: Platform = {
  type: 'IBMCloud',
  prefix: 'ibm',
  imageKeys: { controller: 'cloudControllerManagerIBM' },
  requests: REQUESTS,
  controller: (settings) =>
    ibmProvider(settings, {
      flags: ['--bind-address=127.0.0.1'],
      env: { VPCCTL_PUBLIC_ENDPOINT: 'false' },
      probe: { httpGet: { ...HEALTH, host: '127.0.0.1' }, failureThreshold: 3, periodSeconds: 10, successThreshold: 1 },
    }),
};

export const POWER_VS: Platform = {
  type: 'PowerVS',
  prefix: 'powervs',
  imageKeys: { controller: 'cloudControllerManagerPowerVS' },
  requests: REQUESTS,
  controller: (settings) =>
    ibmProvider(settings, { flags: [], env: { ENABLE_VPC_PUBLIC_ENDPOINT: 'true' }, probe: { httpGet: HEALTH } }),
};

interface Differences {
  readonly flags: readonly string[];
  readonly env: Record<string, string>;
  readonly probe: JsonObject;
}

function ibmProvider(settings: Settings, { flags, env, probe }: Differences): Program {
  const defaultMode = 0o644;
  return {
    binary: '/bin/ibm-cloud-controller-manager',
    flags: [
      ...flags,
      '--use-service-account-credentials=true',
      '--configure-cloud-routes=false',
      '--cloud-provider=ibm',
      `--cloud-config=${CONFIG_FILE}`,
      '--profiling=false',
      ...parts.leaderElectionFlags(settings),
      ...settings.tlsFlags,
      '--v=2',
    ],
    env: parts.variables({ VPCCTL_CLOUD_CONFIG: CONFIG_FILE, ...env }),
    volumeMounts: [
      parts.HOST_MOUNT,
      { name: parts.CLOUD_CONFIG_MAP, mountPath: '/etc/ibm' },
      { name: CREDENTIALS, mountPath: '/etc/vpc' },
      parts.CA_MOUNT,
    ],
    volumes: [
      parts.CA_VOLUME,
      parts.HOST_VOLUME,
      { name: parts.CLOUD_CONFIG_MAP, configMap: { name: parts.CLOUD_CONFIG_MAP, defaultMode } },
      parts.secretVolume(CREDENTIALS, CREDENTIALS, { defaultMode }),
    ],
    container: { livenessProbe: { ...probe, initialDelaySeconds: 300, timeoutSeconds: 160 } },
    pod: { terminationGracePeriodSeconds: 90 },
  };
}
