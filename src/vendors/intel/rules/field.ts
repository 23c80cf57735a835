import { Rule } from '../../../check/rule';
import { isRecord } from '../../../manifest/json';
import { isServed, pluginsIn } from '../plugins';
import { findCrd } from '../recognise-release';
import { schemaFaults } from '../spec-faults';
import { certainProblems } from './across-releases';

export const field: Rule = {
  id: 'intel-field',
  severity: 'error',
  summary: 'An Intel plugin with a field or value that the installed release lacks, where its CRD is not at hand.',
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter((plugin) => isServed(plugin) && isRecord(plugin.at.object.spec) && !findCrd(objects, plugin.device))
      .flatMap((plugin) =>
        certainProblems(plugin, (release) => schemaFaults(plugin.device, release, plugin.at.object.spec)),
      ),
};
