import { isRecord } from '../../manifest/json';
import { Problem, Rule } from '../rule';
import { forEachSelector, selectorPlace } from '../selectors';

const VERSION_KEY = /(^|[/._-])version$|Version$|(^|\/)chart$/;
/** Three numbers are a release under any key. `version: v1` names one of several tracks that run side by side. */
const RELEASE = /(^|[-_])v?\d+\.\d+\.\d+($|[-_])/;
const DOTTED = /\d\.\d/;

export const selectorVersion: Rule = {
  id: 'selector-version',
  severity: 'warning',
  summary: "A workload's selector holds a version. A selector cannot change, so the next upgrade is refused.",
  check(cluster): Problem[] {
    const problems: Problem[] = [];
    forEachSelector(cluster, (selector, pod) => {
      const labels = selector?.matchLabels;
      if (!isRecord(labels)) return;
      for (const key in labels) {
        if (!isVersion(key, labels[key])) continue;
        problems.push({
          ...selectorPlace(pod, 'matchLabels', key),
          value: labels[key],
          message: 'A selector cannot change, so the server will refuse the next version.',
          fix: 'Keep this label on the pod template only.',
        });
      }
    });
    return problems;
  },
};

function isVersion(key: string, value: unknown): boolean {
  if (key === 'app.kubernetes.io/version') return true;
  return typeof value === 'string' && value.includes('.') && (VERSION_KEY.test(key) ? DOTTED : RELEASE).test(value);
}
