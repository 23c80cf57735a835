import { Rule } from '../../../check/rule';
import { isServed, pluginsIn, specOf } from '../plugins';
import { webhookFaults } from '../webhook';
import { certainProblems } from './across-releases';

export const webhook: Rule = {
  id: 'intel-webhook',
  severity: 'error',
  summary: "An Intel plugin with an image or a mix of fields that the installed release's webhook refuses.",
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter(isServed)
      .flatMap((plugin) =>
        certainProblems(plugin, (release) => webhookFaults(plugin.device, release, specOf(plugin, release))),
      ),
};
