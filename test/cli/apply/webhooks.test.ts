import { Input } from '../../../src/cli/apply/input';
import { Webhooks } from '../../../src/cli/apply/webhooks';
import { object, widget, widgetCrd, widgetWebhook, workload } from '../../support/delivery';

const service = { namespace: 'ops', name: 'hook' };
const OPERATOR = [
  object('v1', 'Service', 'ops/hook', { spec: { selector: { app: 'operator' } } }),
  workload('Deployment', 'ops/operator', { app: 'operator' }),
  workload('Deployment', 'ops/bystander'),
  workload('Deployment', 'elsewhere/namesake', { app: 'operator' }),
];

function backends(...objects: any[]) {
  const webhooks = new Webhooks(new Input([...OPERATOR, ...objects]), { of: () => undefined });
  return webhooks.backendsFor(widget('a.test', 'team/w')).map(({ metadata }) => metadata.name);
}

const notTeam = { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['team'] }] };

test.each([
  [{}, {}, true],
  [{}, { apiGroups: ['*'], resources: ['*'], operations: ['*'] }, true],
  [{}, { apiGroups: ['b.test'] }, false],
  [{}, { resources: ['widgets/status'] }, false],
  [{}, { operations: ['DELETE'] }, false],
  [{}, { scope: 'Cluster' }, false],
  [{}, { apiVersions: ['v2'] }, true],
  [{ matchPolicy: 'Exact' }, { apiVersions: ['v2'] }, false],
  [{ objectSelector: { matchLabels: { a: 'b' } } }, {}, false],
  [{ namespaceSelector: notTeam }, {}, false],
  [{ namespaceSelector: { matchLabels: { unknown: 'to us' } } }, {}, true],
])('a webhook with %j and the rule %j holds a resource back: %s', (fields, rule, holds) => {
  const configuration = widgetWebhook('a', 'a.test', { service });
  Object.assign(configuration.webhooks[0], fields);
  Object.assign(configuration.webhooks[0].rules[0], rule);
  expect(backends(widgetCrd('a.test'), configuration)).toEqual(holds ? ['operator'] : []);
});

test('a conversion webhook holds a resource back', () => {
  const crd = widgetCrd('a.test');
  crd.spec.conversion = { strategy: 'Webhook', webhook: { clientConfig: { service } } };
  expect(backends(crd)).toEqual(['operator']);
});

test('a CSV holds a resource back only if it has a webhook for it', () => {
  const csv = (name: string, spec: object) =>
    object('operators.coreos.com/v1alpha1', 'ClusterServiceVersion', `ops/${name}`, { spec });
  const webhookdefinitions = widgetWebhook('a', 'a.test', {}).webhooks;
  expect(backends(widgetCrd('a.test'), csv('with', { webhookdefinitions }), csv('without', {}))).toEqual(['with']);
});
