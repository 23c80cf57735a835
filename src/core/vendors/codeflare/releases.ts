export const PACKAGE = 'codeflare-operator';
export const IMAGE_REGISTRY = 'quay.io/project-codeflare';

/** The last release that has the MCAD and InstaScale kinds. */
export const LAST_WITH_RESOURCES = '0.2.3';
/** The release whose ConfigMap is modelled. */
export const CONFIGURED_RELEASE = '1.16.0';
/** The first MCAD that watches `workload.codeflare.dev` and not `mcad.ibm.com`. */
export const FIRST_MCAD_IN_NEW_GROUP = '1.34.1';

export const OLD_GROUP_API = 'mcad.ibm.com/v1beta1';
export const NEW_GROUP_API = 'workload.codeflare.dev/v1beta1';
export const EMBEDDED_CONTROLLER_API = 'workload.codeflare.dev/v1beta2';

export interface Release {
  readonly version: string;
  /** The tags that the operator runs by default. Absent once the two kinds are gone. */
  readonly tags?: { readonly MCAD: string; readonly InstaScale: string };
  /** The `apiVersion` of an AppWrapper. Absent while the operator had none. */
  readonly appWrapperApi?: string;
  /** Whether its pod takes the images that it adds to Ray clusters from variables. */
  readonly hasOperandVariables?: boolean;
  /** What a user who crosses this release must know. */
  readonly note?: string;
}

function tags(mcad: string, instaScale: string): Release['tags'] {
  return { MCAD: `release-v${mcad}`, InstaScale: instaScale };
}

function unchanged(versions: string): Release[] {
  return versions.split(' ').map((version) => ({ version }));
}

/** Oldest first. Each row holds only what differs from the one before. */
const CHANGES: readonly Release[] = [
  { version: '0.0.1', tags: tags('1.29.52', 'latest'), appWrapperApi: OLD_GROUP_API },
  { version: '0.0.4', tags: tags('1.31.0', 'v0.0.4') },
  { version: '0.0.5', tags: tags('1.32.0', 'v0.0.5') },
  { version: '0.0.6' },
  { version: '0.1.0', tags: tags('1.33.0', 'v0.0.6'), note: 'The QueueJob kind is dropped.' },
  // 0.2.0 itself spells the tag `v.0.0.7`, a typo that 0.2.2 mends.
  { version: '0.2.0', tags: tags('1.34.0', 'v0.0.7') },
  { version: '0.2.2' },
  {
    version: '0.2.3',
    tags: tags('1.34.1', 'v0.0.8'),
    appWrapperApi: NEW_GROUP_API,
    note: `AppWrappers move from ${OLD_GROUP_API} to ${NEW_GROUP_API}, and nothing converts them. Let them finish, and submit new ones in the new group.`,
  },
  {
    version: '1.0.0-rc.1',
    tags: undefined,
    note: 'The MCAD and InstaScale kinds are gone. Both controllers are compiled into the operator and set up by its ConfigMap, so no controllerImage can be chosen.',
  },
  ...unchanged('1.0.0-rc.2 1.0.0-rc.3 1.0.0-rc.4 1.0.0 1.0.1 1.1.0 1.2.0'),
  {
    version: '1.3.0',
    appWrapperApi: undefined,
    note: 'The operator no longer runs MCAD or InstaScale, so nothing dispatches AppWrappers. Queueing is left to Kueue, which is installed separately.',
  },
  ...unchanged('1.3.1 1.4.0 1.4.1'),
  {
    version: '1.4.2',
    appWrapperApi: EMBEDDED_CONTROLLER_API,
    note: `AppWrappers return as ${EMBEDDED_CONTROLLER_API}, with another schema. Their controller is off until appwrapper.enabled is set in the operator's ConfigMap.`,
  },
  ...unchanged('1.4.3 1.4.4 1.5.0'),
  { version: '1.6.0', hasOperandVariables: true },
  ...unchanged('1.7.0 1.8.0 1.9.0 1.10.0 1.11.0 1.12.0 1.13.0 1.14.0 1.15.0 1.16.0'),
];

export const RELEASES: readonly Release[] = CHANGES.reduce<Release[]>(
  (releases, change) => [...releases, { ...releases.at(-1), note: undefined, ...change }],
  [],
);

export function findRelease(version: unknown): Release | undefined {
  return RELEASES.find((release) => release.version === version);
}

/** The place of a known version in the order of releases. */
export function rankOf(version: string): number {
  return RELEASES.findIndex((release) => release.version === version);
}

/** Upstream commits this as its version and has `make` replace it, so it names no release and no image. */
export function isPlaceholder(versionOrTag: unknown): boolean {
  return typeof versionOrTag === 'string' && /^(release-)?v?0\.0\.0$/.test(versionOrTag);
}

/** The images that the operator adds to Ray clusters: each one's name in `relatedImages`, its variable, and the default compiled in. */
export const RAY_OPERANDS = {
  certGenerator: {
    name: 'cert-generator',
    variable: 'CERT_GENERATOR_IMAGE',
    image: 'registry.redhat.io/ubi9@sha256:770cf07083e1c85ae69c25181a205b7cdef63c11b794c89b3b487d4670b4c328',
  },
  oauthProxy: {
    name: 'oauth-proxy',
    variable: 'OAUTH_PROXY_IMAGE',
    image:
      'registry.redhat.io/openshift4/ose-oauth-proxy@sha256:1ea6a01bf3e63cdcf125c6064cbd4a4a270deaf0f157b3eabb78f60556840366',
  },
};
