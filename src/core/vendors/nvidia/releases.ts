import { ReleaseNote } from '../gpu-nodes';

/** What the chart of one release of the device plugin does differently from another's. */
export interface Release {
  readonly version: string;
  /** The MPS daemon runs in the host's PID namespace. */
  readonly mpsHostPid: boolean;
  readonly gdrcopy: boolean;
  /** Feature discovery publishes NodeFeature objects, where it once wrote a file for NFD's worker. */
  readonly nodeFeatureApi: boolean;
  /** The service account and its rights are there without a config too. */
  readonly alwaysRbac: boolean;
}

const V0_17: Release = {
  version: '0.17.4',
  mpsHostPid: false,
  gdrcopy: false,
  nodeFeatureApi: false,
  alwaysRbac: false,
};
const V0_18: Release = { ...V0_17, version: '0.18.2', mpsHostPid: true, gdrcopy: true };
const V0_19: Release = { ...V0_18, version: '0.19.3', nodeFeatureApi: true, alwaysRbac: true };
const V0_20: Release = { ...V0_19, version: '0.20.0' };

export const RELEASES: readonly Release[] = [V0_17, V0_18, V0_19, V0_20];

export const NODE_FEATURE_API_SINCE = '0.19.0';
export const ALLOCATION_POLICY_SINCE = '0.20.0';
export const MPS_SEVERAL_REQUESTS_SINCE = '0.20.0';

export const PLUGIN_NOTES: readonly ReleaseNote[] = [
  { since: '0.18.0', note: "the MPS daemon runs in the host's PID namespace." },
  {
    since: NODE_FEATURE_API_SINCE,
    note: "feature discovery publishes NodeFeature objects, so the cluster needs Node Feature Discovery's CRD.",
  },
  {
    since: '0.20.0',
    note: 'a MIG profile with a suffix, such as 1g.10gb+me, is a resource of its own, so pods must ask for that name. MPS honours failRequestsGreaterThanOne: false.',
  },
];

export const OPERATOR_NOTES: readonly ReleaseNote[] = [
  {
    since: '26.7.0',
    note: "a driver's tag for RHEL 9 ends in rhel9, not rhel9.6, so change nodeOperatingSystems and copy again. An operand that has only some of repository, image and version is an error.",
  },
];
