import { selects } from '../../kube/labels';
import { Sourced } from '../../kube/object';
import { SourcedPod } from '../../kube/object-set';
import { LabelSelector } from '../../kube/types';
import { show } from '../../util/errors';
import { isRecord, JsonPath, recordsIn, valueAt } from '../../util/json';
import { Cluster, Problem, Rule } from '../rule';

/** The kinds whose `spec.selector` is required and cannot change. A CSV holds Deployments. */
const SELECTING_KINDS = new Set(['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet', 'ClusterServiceVersion']);

/** Calls `visit` with the selector that stands beside each pod template. It may be absent or malformed. */
function forEachSelector(
  { objects }: Cluster,
  visit: (selector: LabelSelector | undefined, pod: SourcedPod) => void,
): void {
  for (const pod of objects.pods) {
    const { kind, spec } = pod.owner.object;
    if (!SELECTING_KINDS.has(kind)) continue;
    visit(kind === 'ClusterServiceVersion' ? valueAt(pod.owner.object, selectorPlace(pod).path) : spec.selector, pod);
  }
}

function selectorPlace({ owner, path }: SourcedPod, ...field: JsonPath): { at: Sourced; path: JsonPath } {
  return { at: owner, path: [...path.slice(0, -1), 'selector', ...field] };
}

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

function isEmpty(selector: LabelSelector | undefined): boolean {
  if (isRecord(selector?.matchLabels) && Object.keys(selector.matchLabels).length > 0) return false;
  return recordsIn(selector?.matchExpressions).length === 0;
}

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
