import { show } from '../../manifest/errors';
import { isRecord, recordsIn } from '../../manifest/json';
import { selects } from '../../manifest/labels';
import { Json } from '../../manifest/object';
import { Problem, Rule } from '../rule';
import { forEachSelector, selectorPlace } from '../selectors';

export const selectorMismatch: Rule = {
  id: 'selector-mismatch',
  severity: 'error',
  summary: "A workload's selector is empty, or does not select the workload's own pod template.",
  check(cluster): Problem[] {
    const problems: Problem[] = [];
    forEachSelector(cluster, (selector, pod) => {
      const labels = pod.template.metadata?.labels;
      if (isEmpty(selector)) {
        const fix = "Put some of the pod template's labels under matchLabels.";
        problems.push({ ...selectorPlace(pod), value: selector, message: 'A workload needs a selector.', fix });
      } else if (!selects(selector, labels)) {
        const message = `It does not select the pod template, whose labels are ${show(labels ?? {})}.`;
        problems.push({ ...selectorPlace(pod), value: selector, message, fix: 'Give the template those labels.' });
      }
    });
    return problems;
  },
};

function isEmpty(selector: Json): boolean {
  if (isRecord(selector?.matchLabels) && Object.keys(selector.matchLabels).length > 0) return false;
  return recordsIn(selector?.matchExpressions).length === 0;
}
