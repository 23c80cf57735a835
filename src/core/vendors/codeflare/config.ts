import { Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { InputError } from '../../util/errors';
import { isRecord, Json } from '../../util/json';
import { documentsIn } from '../../yaml/read';

export const CONFIG_MAP = 'codeflare-operator-config';
export const CONFIG_KEY = 'config.yaml';

/** `nanoseconds` is a whole number of them; `duration` is text, such as `15s`. */
export type ValueType = 'text' | 'flag' | 'number' | 'integer' | 'nanoseconds' | 'duration' | 'taints';

export interface Section {
  readonly [key: string]: ValueType | Section;
}

/** What the file holds under `appwrapper.Config`. */
export const APP_WRAPPER_OPTIONS: Section = {
  autopilot: {
    injectAntiAffinities: 'flag',
    monitorNodes: 'flag',
    preferNoScheduleWeight: 'integer',
    resourceTaints: 'taints',
  },
  defaultQueueName: 'text',
  faultTolerance: {
    admissionGracePeriod: 'nanoseconds',
    deletionGracePeriod: 'nanoseconds',
    failureGracePeriod: 'nanoseconds',
    gracePeriodCeiling: 'nanoseconds',
    resetPause: 'nanoseconds',
    retryLimit: 'integer',
    successTTLCeiling: 'nanoseconds',
    warmupGracePeriod: 'nanoseconds',
  },
  schedulerName: 'text',
  userRBACAdmissionCheck: 'flag',
};

/** The file that 1.16.0 reads. */
export const CONFIG_FILE: Section = {
  appwrapper: { enabled: 'flag', Config: APP_WRAPPER_OPTIONS },
  clientConnection: { burst: 'integer', qps: 'number' },
  health: { bindAddress: 'text', livenessEndpointName: 'text', readinessEndpointName: 'text' },
  kuberay: { ingressDomain: 'text', mTLSEnabled: 'flag', rayDashboardOAuthEnabled: 'flag' },
  leaderElection: {
    leaderElect: 'flag',
    leaseDuration: 'duration',
    renewDeadline: 'duration',
    resourceLock: 'text',
    resourceName: 'text',
    resourceNamespace: 'text',
    retryPeriod: 'duration',
  },
  metrics: { bindAddress: 'text' },
};

export function configMapsIn(objects: ObjectSet): Sourced[] {
  return objects.ofKind('ConfigMap').filter(({ object }) => object.metadata.name === CONFIG_MAP);
}

interface ParsedConfig {
  readonly key: string;
  readonly content?: Json;
  /** Why the text is not YAML. */
  readonly fault?: string;
}

/** Undefined unless the ConfigMap has exactly one key, which is what the operator reads, whatever its name. */
export function parseConfig({ object: { data } }: Sourced): ParsedConfig | undefined {
  const [key, ...others] = isRecord(data) ? Object.keys(data) : [];
  if (key === undefined || others.length > 0) return undefined;
  try {
    // The operator's parser takes a repeated key.
    return { key, content: documentsIn(String(data[key] ?? ''), key, { onRepeatedKey: () => {} })[0]?.object };
  } catch (error) {
    if (error instanceof InputError) return { key, fault: error.message };
    throw error;
  }
}

/** Go matches keys to fields in any case. */
export function fieldOf<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  if (!isRecord(record)) return undefined;
  return Object.entries(record).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
}
