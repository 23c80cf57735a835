import { compareVersions, isVersion } from '../../../csv/version-range';
import { parseReference } from '../../../image/reference';
import { FIRST_MCAD_IN_NEW_GROUP, NEW_GROUP_API, OLD_GROUP_API } from '../releases';
import { resourceRule } from './resource-rule';

// `release-v1.34.1`, `main-v1.30.0`, `v1.34.1-patched`. A number far from MCAD's, such as `1.0.0`, is the user's own.
const MCAD_VERSION = /(?:^|[-_])v?(1\.[2-9]\d\.\d+)(?:$|[-_])/;

export const mcadApiGroup = resourceRule({
  id: 'codeflare-mcad-api-group',
  severity: 'warning',
  summary: "An MCAD image whose tag is from the other side of the change of AppWrapper's API group than the operator.",
  *faultsOf({ kind, spec }, release) {
    const tag = kind === 'MCAD' ? parseReference(spec?.controllerImage)?.tag : undefined;
    const version = MCAD_VERSION.exec(tag ?? '')?.[1];
    if (!release?.tags || !isVersion(version)) return;
    const isOlder = compareVersions(version!, FIRST_MCAD_IN_NEW_GROUP) < 0;
    const watched = isOlder ? OLD_GROUP_API : NEW_GROUP_API;
    if (watched === release.appWrapperApi) return;
    yield {
      path: ['spec', 'controllerImage'],
      value: spec.controllerImage,
      message: `MCAD ${version} watches AppWrappers in ${watched}, and CodeFlare ${release.version} installs ${release.appWrapperApi}.`,
      fix: isOlder
        ? `Use a build of MCAD ${FIRST_MCAD_IN_NEW_GROUP} or later, or CodeFlare 0.2.2.`
        : `Use a build of MCAD before ${FIRST_MCAD_IN_NEW_GROUP}, or CodeFlare 0.2.3.`,
    };
  },
});
