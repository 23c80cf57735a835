import { ReleaseNote } from '../gpu-nodes';

/** One release of the device plugin's chart. */
export interface ChartRelease {
  readonly version: string;
  /** The plugin's tag. The labeller's is the same after `labeller-`. */
  readonly tag: string;
  readonly setsUpdateStrategy: boolean;
  /** The plugin has the flag `-resource_naming_strategy`. */
  readonly namesResources: boolean;
}

export const CHART_RELEASES: readonly ChartRelease[] = [
  { version: '0.19.0', tag: '1.31.0.6', setsUpdateStrategy: false, namesResources: false },
  { version: '0.20.0', tag: '1.31.0.7', setsUpdateStrategy: true, namesResources: true },
  { version: '0.21.0', tag: '1.31.0.9', setsUpdateStrategy: true, namesResources: true },
];

export const CHART_NOTES: readonly ReleaseNote[] = [
  {
    since: '0.20.0',
    note: 'the plugin exits on a node whose GPUs are partitioned in unlike ways, unless resourceNamingStrategy is mixed.',
  },
];

export const DEVICE_CONFIG = 'DeviceConfig.amd.com';

/** The tags that one release of the GPU Operator has compiled in. */
export interface OperatorRelease {
  readonly version: string;
  /** Of the metrics exporter, the test runner and the config manager. */
  readonly tag: string;
  /** Of the test runner in a remediation workflow. Absent where the release has neither those nor a DRA driver. */
  readonly testerTag?: string;
}

export const OPERATOR_RELEASES: readonly OperatorRelease[] = [
  { version: '1.4.1', tag: 'v1.4.1' },
  { version: '1.5.0', tag: 'v0.0.1', testerTag: 'v1.4.1' },
  { version: '1.5.1', tag: 'v1.5.1', testerTag: 'v1.5.1' },
];
