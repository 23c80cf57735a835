import { modesFor, supportedModesOf } from '../../csv/model';
import { CSV_KIND } from '../../manifest/olm';
import { describeSourced } from '../finding';
import { operatorGroupFor, targetsOf } from '../operator-groups';
import { Problem, Rule } from '../rule';

export const installMode: Rule = {
  id: 'install-mode',
  severity: 'error',
  summary: 'The targets of an OperatorGroup call for an install mode that a CSV in its namespace does not support.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects.ofKind(CSV_KIND)) {
      const group = operatorGroupFor(objects, at.object);
      const targets = group && targetsOf(group.object);
      if (!targets) continue;
      const supported = supportedModesOf(at.object);
      const { namespace } = at.object.metadata;
      // Without a namespace of its own yet, any target may turn out to be it.
      const candidates = namespace ? [namespace] : ['', ...targets];
      const lacking = candidates.map((own) => modesFor(targets, own).filter((mode) => !supported.includes(mode)));
      if (lacking.some((missing) => missing.length === 0)) continue;
      yield {
        at,
        related: [group],
        path: ['spec', 'installModes'],
        message: `${describeSourced(group)} targets ${targets.join(', ') || 'all namespaces'}, which needs ${lacking[0].join(' and ')}, and the CSV supports ${supported.join(', ') || 'no mode'}.`,
        fix: "Change the group's targetNamespaces, or support that mode.",
      };
    }
  },
};
