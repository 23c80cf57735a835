import { clientConfigsOf, hasPlaceholderCa } from '../../kube/ca-bundles';
import { hookEventsOf, isNeverInstalled } from '../../kube/helm-hooks';
import { CRD_KIND } from '../../kube/scope';
import { Problem, Rule } from '../rule';

export const neverInstalledHook: Rule = {
  id: 'helm-hook',
  severity: 'warning',
  summary: 'An object is a Helm hook for a deletion, a rollback or a test, which kubectl would run at install.',
  check: ({ objects }): Problem[] =>
    objects.all
      .filter(({ object }) => isNeverInstalled(object))
      .map((at) => ({
        at,
        path: ['metadata', 'annotations', 'helm.sh/hook'],
        value: hookEventsOf(at.object).join(','),
        message: 'Helm never installs such a hook, and apply passes over it. kubectl would create it at once.',
        fix: 'Leave it out. If it is meant to be installed, remove the annotation.',
      })),
};

export const placeholderCaBundle: Rule = {
  id: 'placeholder-ca-bundle',
  severity: 'warning',
  summary: "The caBundle of a CRD's conversion webhook holds no certificate.",
  check: ({ objects }): Problem[] =>
    objects.ofKind(CRD_KIND).flatMap((at) =>
      clientConfigsOf(at.object)
        .filter((config) => config.caBundle && hasPlaceholderCa(config))
        .map(({ caBundle }) => ({
          at,
          path: ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'],
          value: caBundle,
          message:
            'It holds no certificate. The server does not serve the CRD with it, and refuses it once a real one is injected.',
          fix: 'Remove caBundle.',
        })),
    ),
};
