import { Problem, Rule } from '../../../check/rule';
import { CONFIG_MAP, configMapsIn, fieldOf, parseConfig } from '../config';
import { findInstallation } from '../installation';
import { EMBEDDED_CONTROLLER_API } from '../releases';
import { appWrappersIn } from './app-wrapper-api';

export const appWrapperDisabled: Rule = {
  id: 'codeflare-appwrapper-disabled',
  // The ConfigMap may be on the cluster already.
  severity: 'warning',
  summary: 'An AppWrapper beside a CodeFlare operator whose ConfigMap does not turn on the AppWrapper controller.',
  *check({ objects }): Iterable<Problem> {
    const at = appWrappersIn(objects).find(({ object }) => object.apiVersion === EMBEDDED_CONTROLLER_API);
    if (!at || findInstallation(objects)?.release?.appWrapperApi !== EMBEDDED_CONTROLLER_API) return;
    const sections = configMapsIn(objects).map((map) => fieldOf<never>(parseConfig(map)?.content, 'appwrapper'));
    if (sections.some((section) => fieldOf(section, 'enabled') === true)) return;
    yield {
      at,
      message:
        "CodeFlare's AppWrapper controller is off by default while its webhooks are installed, so they refuse every AppWrapper.",
      fix: `Set appwrapper.enabled to true in the operator's config, the ConfigMap ${CONFIG_MAP}.`,
    };
  },
};
