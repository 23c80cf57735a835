import { Problem, Rule } from '../../../check/rule';
import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../../manifest/names';
import { copyLabelValue } from '../names';
import { scopesIn } from '../scopes';

export const unfitConfigmapName: Rule = {
  id: 'namespace-scope-configmap-name',
  severity: 'error',
  summary: 'A `configmapName` that does not fit in the labels which the operator makes of it.',
  *check({ objects }): Iterable<Problem> {
    for (const { at, home, configmapName } of scopesIn(objects)) {
      const labels = [configmapName, copyLabelValue(configmapName, home || 'default')];
      if (DNS_SUBDOMAIN.accepts(configmapName) && labels.every(LABEL_VALUE.accepts)) continue;
      yield {
        at,
        path: ['spec', 'configmapName'],
        value: configmapName,
        message: `The operator names a ConfigMap so, and labels its copies with that and with "${labels[1]}".`,
        fix: 'Use a shorter name of lower-case letters, digits and "-", with a letter or digit at each end.',
      };
    }
  },
};
