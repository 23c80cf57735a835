import { knownVersionFor } from '../../operator/based-on';
import { propError } from '../../util/errors';
import { isOlder, isSameMinor, versionInTag } from './names';

const KNOWN_VERSIONS = [
  '0.27.1',
  '0.28.0',
  '0.29.0',
  '0.30.0',
  '0.31.1',
  '0.32.1',
  '0.34.1',
  '0.35.0',
  '0.36.0',
] as const;

export type KnownVersion = (typeof KNOWN_VERSIONS)[number];

/** The known releases that have something. Both ends count, and a missing end is open. */
export interface Span {
  readonly since?: KnownVersion;
  readonly until?: KnownVersion;
}

/** How the operator's releases differ. Fields, mounts and PCI ids carry their own spans, in their own tables. */
const TRAITS = {
  /** `*_SHA` variables replace the images of custom resources. */
  imageVariables: { since: '0.28.0' },
  /** They also replace an image that is already a digest. */
  variablesMatchDigests: { since: '0.31.1' },
  /** A kind may have several custom resources, and each DaemonSet's name ends in that of its own. */
  manyPerKind: { since: '0.29.0' },
  /** The webhook demands `-initimage` names for DLB and FPGA, and FPGA has no default init image. */
  initImageDefect: { since: '0.32.1' },
  pullSecretVariable: { since: '0.34.1' },

  gpuResourceManager: { until: '0.32.1' },
  /** An unset count is read as 1, and only `packed` and `balanced` need more. */
  gpuPolicyNeedsSharing: { since: '0.35.0' },
  qatCopiesAnnotations: { until: '0.31.1' },
  qatFollowsConfig: { since: '0.36.0' },
  /** The init container is made again at each reconcile, so it follows every field. */
  initContainerAlwaysRenewed: { until: '0.28.0' },

  idxdSeLinux: { since: '0.28.0' },
  pluginResources: { since: '0.31.1' },
  pluginHardening: { since: '0.32.1' },

  podWebhooksOnUpdate: { until: '0.27.1' },
  iaaFinalizers: { since: '0.28.0' },
  managerLabel: { since: '0.30.0' },
  anySecurityContextConstraint: { since: '0.30.0' },
  rulesGroupKinds: { since: '0.31.1' },
  narrowMetricsSelector: { since: '0.30.0', until: '0.31.1' },
  fewProxyCiphers: { since: '0.31.1' },
  hyphenatedNames: { since: '0.32.1' },
  fpgaMutatorFirst: { since: '0.35.0' },
  rotatesCertificateKey: { since: '0.35.0' },
} satisfies Record<string, Span>;

export type Trait = keyof typeof TRAITS;

/** The sidecar that guards the metrics port, in the releases that have one. */
export const RBAC_PROXY_IMAGES: Partial<Record<KnownVersion, string>> = {
  '0.27.1': 'gcr.io/kubebuilder/kube-rbac-proxy:v0.14.1',
  '0.28.0': 'gcr.io/kubebuilder/kube-rbac-proxy:v0.14.1',
  '0.29.0': 'gcr.io/kubebuilder/kube-rbac-proxy:v0.15.0',
  '0.30.0': 'gcr.io/kubebuilder/kube-rbac-proxy:v0.16.0',
  '0.31.1': 'quay.io/brancz/kube-rbac-proxy:v0.18.1',
};

/** Where the oldest plugin tag that a webhook takes is not the release's own. */
const MIN_VERSIONS: Partial<Record<KnownVersion, string>> = { '0.34.1': '0.34.0' };

const BEFORE_FIRST_KNOWN = '0.26.1';

export interface Release {
  /** The tag of its images. */
  readonly version: string;
  /** The known release that it behaves as. */
  readonly basedOn: KnownVersion;
  /** The oldest plugin tag that its webhook takes. */
  readonly minVersion: string;
}

export const RELEASES: readonly Release[] = KNOWN_VERSIONS.map((version) => ({
  version,
  basedOn: version,
  minVersion: MIN_VERSIONS[version] ?? version,
}));

export const LATEST_RELEASE = RELEASES[RELEASES.length - 1];

export function covers({ since, until }: Span, release: Release): boolean {
  const position = KNOWN_VERSIONS.indexOf(release.basedOn);
  return (
    (since === undefined || position >= KNOWN_VERSIONS.indexOf(since)) &&
    (until === undefined || position <= KNOWN_VERSIONS.indexOf(until))
  );
}

export function has(release: Release, trait: Trait): boolean {
  return covers(TRAITS[trait], release);
}

/** The rows of a table that hold for a release. */
export function rowsOf<Row extends Span>(rows: readonly Row[], release: Release): Row[] {
  return rows.filter((row) => covers(row, release));
}

/** For messages: `0.34.1 or later`. */
export function describeSpan(span: Span | Trait): string {
  const { since, until }: Span = typeof span === 'string' ? TRAITS[span] : span;
  if (since && until) return `${since} to ${until}`;
  return since ? `${since} or later` : `${until} or earlier`;
}

export function knownRelease(version: unknown): Release | undefined {
  return RELEASES.find((release) => release.version === version);
}

/** A version that is taken to behave as one in the table. */
export function releaseBasedOn(version: string, known: Release): Release {
  const isLaterPatch = isSameMinor(version, known.version) && !isOlder(version, known.minVersion);
  return { version, basedOn: known.basedOn, minVersion: isLaterPatch ? known.minVersion : version };
}

/** The known release that is most like `version`: that of its minor version, else the last before it. */
export function nearestRelease(version: string): Release | undefined {
  return RELEASES.find((release) => isSameMinor(release.version, version)) ?? lastReleaseBefore(version);
}

/** The version that a bundle of this release replaces. */
export function previousVersion({ version }: Release): string | undefined {
  return lastReleaseBefore(version)?.version ?? (isOlder(BEFORE_FIRST_KNOWN, version) ? BEFORE_FIRST_KNOWN : undefined);
}

function lastReleaseBefore(version: string): Release | undefined {
  return RELEASES.filter((release) => isOlder(release.version, version)).pop();
}

/** The release that the props name. */
export function resolveRelease(where: string, version: unknown, basedOn: unknown): Release {
  const base = knownRelease(knownVersionFor(where, { version, basedOn }, KNOWN_VERSIONS))!;
  if (base.version === version) return base;
  if (versionInTag(String(version)) === version) return releaseBasedOn(String(version), base);
  throw propError(
    where,
    'version',
    version,
    'It is the tag of the images, which cannot hold "+". Leave that part out.',
  );
}
