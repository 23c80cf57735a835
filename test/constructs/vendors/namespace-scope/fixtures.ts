import { Chart, Testing } from 'cdk8s';
import { Subscription, SubscriptionProps } from '../../../../src/constructs/olm/subscription';
import {
  Operator,
  OperatorDefinition,
  OperatorDefinitionChanges,
  OperatorOptions,
} from '../../../../src/constructs/operator';
import {
  NamespaceScope,
  NamespaceScopeOperator,
  NamespaceScopeProps,
} from '../../../../src/constructs/vendors/namespace-scope';
import { newChart } from '../../../support/synth';

export const widgetRule = (name: string) => ({
  apiGroups: [`${name}.example.com`],
  resources: ['widgets'],
  verbs: ['get', 'list', 'watch'],
});
export const watchOf = (name: string) => ({
  name: 'WATCH_NAMESPACE',
  valueFrom: { configMapKeyRef: { name, key: 'namespaces' } },
});

/** A chart with IBM's operator, and short ways to add to it. */
export function scopeChart(namespace = 'ops', options: OperatorOptions = {}) {
  const chart: Chart = newChart({ namespace });
  const nss = new NamespaceScopeOperator(chart, 'nss', { version: '4.3.6', ...options });
  return {
    chart,
    nss,
    operator(name: string, own: OperatorOptions = {}, changes: OperatorDefinitionChanges = {}) {
      const props = { name, version: '1.0.0', image: 'example.com/op', permissions: [widgetRule(name)], ...changes };
      return new Operator(chart, name, { definition: new OperatorDefinition(props), ...own });
    },
    subscription: (name: string, props: Partial<SubscriptionProps> = {}) =>
      new Subscription(chart, name, {
        packageName: name,
        source: 'lab',
        serviceAccountNames: [name],
        podLabels: { app: name },
        ...props,
      }),
    scope: (id: string, props: Partial<NamespaceScopeProps> = {}) =>
      new NamespaceScope(chart, id, { operator: nss, ...props }),
    synth: () => Testing.synth(chart),
  };
}

export function grantIn(objects: any[], member: string) {
  return objects.filter(
    ({ metadata }) => metadata.namespace === member && metadata.name.startsWith('nss-managed-role-from-'),
  );
}
