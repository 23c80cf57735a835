import { Rule } from '../../../check/rule';
import { isRecord } from '../../../manifest/json';
import { hasLabels } from '../../../manifest/labels';
import { describeObject } from '../../../manifest/object';
import { installationsIn } from '../installation';
import { OWN_LABELS, prefixed } from '../names';
import { has } from '../releases';

export const serviceSelector: Rule = {
  id: 'intel-service-selector',
  severity: 'warning',
  summary: "Another workload's pods that the webhook Service of Intel's operator selects too.",
  *check({ objects }) {
    const installations = installationsIn(objects);
    for (const { pod, owner, candidates } of installations) {
      const { namespace } = owner.object.metadata;
      const release = candidates.at(-1);
      const service = pod && release && objects.find('Service', namespace, prefixed(release, 'webhook-service'));
      const selector = service?.object.spec?.selector;
      if (!service || !isRecord(selector) || Object.keys(selector).length === 0) continue;
      const ownLabel = has(release, 'managerLabel')
        ? `manager: ${OWN_LABELS.manager}`
        : "a label that only Intel's pods have";
      for (const other of objects.pods) {
        if (
          other.owner.object.metadata.namespace !== namespace ||
          !hasLabels(other.template.metadata?.labels, selector)
        ) {
          continue;
        }
        if (installations.some((installation) => installation.pod === other)) continue;
        yield {
          at: service,
          path: ['spec', 'selector'],
          value: selector,
          message: `It also selects the pods of ${describeObject(other.owner.object)}, so some webhook calls will fail.`,
          fix: `Move one of the two to another namespace, or also select ${ownLabel}.`,
        };
      }
    }
  },
};
