import { InstallMethod, OperatorGroup, Watch } from '../../../../src/constructs/operator';
import { scopeChart, widgetRule } from './fixtures';

type Kit = ReturnType<typeof scopeChart>;

const first = { namespaceMembers: ['namespace-x', 'namespace-y'], configmapName: 'cp4d-scope', acceptLicense: true };
const second = { namespaceMembers: ['namespace-z'], configmapName: 'cp4d-scope1', acceptLicense: true };

function written({ scope, operator }: Kit, install: InstallMethod) {
  const [one, two, three] = ['operator1', 'operator2', 'operator3'].map((name) => operator(name, { install }));
  scope('common-service', { ...first, restartLabels: { operator: 'cp4d' }, managedOperators: [one, two] });
  scope('common-service1', { ...second, restartLabels: { operator: 'cp4d1' }, managedOperators: [three] });
}

function subscribed({ chart, subscription }: Kit, ...names: string[]) {
  if (!chart.node.tryFindChild('group')) new OperatorGroup(chart, 'group', { watch: Watch.ownNamespace() });
  return { managedOperators: names.map((name) => subscription(name)), projectedRules: names.map(widgetRule) };
}

/** Three operators in two sets of namespaces, in each form that works on the real controller. */
export const FORMS: Record<string, (kit: Kit) => void> = {
  deployment: (kit) => written(kit, InstallMethod.MANIFESTS),
  csv: (kit) => written(kit, InstallMethod.CSV),
  'subscription-configmap-per-operator': (kit) => {
    for (const [name, props] of Object.entries({ operator1: first, operator2: first, operator3: second })) {
      kit.scope(`scope-of-${name}`, {
        ...props,
        name,
        configmapName: `${props.configmapName}-${name}`,
        ...subscribed(kit, name),
      });
    }
  },
  'subscription-one-injector': (kit) => {
    kit.scope('common-service', {
      ...first,
      restartLabels: { operator: 'cp4d' },
      csvInjector: true,
      ...subscribed(kit, 'operator1', 'operator2'),
    });
    kit.scope('common-service1', { ...second, ...subscribed(kit, 'operator3') });
  },
};

export function synthForm(form: string, home: string) {
  const kit = scopeChart(home, { install: form === 'csv' ? InstallMethod.CSV : InstallMethod.MANIFESTS });
  FORMS[form](kit);
  return kit.synth();
}
