import { Problem } from '../rule';
import { BundleRule } from './rule';

const SUPPORTED_KINDS = new Set(
  (
    'CustomResourceDefinition Secret ConfigMap Service ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding ' +
    'PodDisruptionBudget PriorityClass NetworkPolicy VerticalPodAutoscaler PrometheusRule ServiceMonitor ' +
    'ConsoleYAMLSample ConsoleQuickStart ConsoleCLIDownload ConsoleLink ConsolePlugin'
  ).split(' '),
);

const FIXES = new Map([
  ['Deployment', "Move it to the CSV's deployments."],
  ['MutatingWebhookConfiguration', "Move it to the CSV's webhookdefinitions."],
  ['ValidatingWebhookConfiguration', "Move it to the CSV's webhookdefinitions."],
]);
const USUAL_FIX = 'Take it out of the bundle, and let the operator or its user create it.';

export const unsupportedKind: BundleRule = {
  id: 'bundle-unsupported-kind',
  severity: 'error',
  summary: 'A bundle holds a kind that OLM does not install, such as a Deployment, so its InstallPlan fails.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects.filter(({ object }) => !SUPPORTED_KINDS.has(object.kind))) {
      const fix = FIXES.get(at.object.kind) ?? USUAL_FIX;
      if (at.object.kind === 'PodMonitor') {
        yield {
          at,
          message: 'A catalog takes this kind, but OLM v0.46 does not install it.',
          fix,
          severity: 'warning',
        };
      } else {
        yield { at, message: 'OLM does not install this kind from a bundle, and fails the InstallPlan.', fix };
      }
    }
  },
};
