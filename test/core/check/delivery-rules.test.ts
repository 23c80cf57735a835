import { findingsIn } from '../../support/check';
import { configMap, widgetCrd } from '../../support/delivery';

const under = (id: string, object: object) => findingsIn([object]).filter(({ ruleId }) => ruleId === id);

test.each([
  ['post-delete', ['warning']],
  ['pre-rollback, test', ['warning']],
  ['pre-delete,pre-install', []],
  ['post-upgrade', []],
])('a Helm hook for %s gets %j', (events, severities) => {
  const hook = configMap('default/a', { metadata: { annotations: { 'helm.sh/hook': events } } });
  expect(under('helm-hook', hook).map(({ severity }) => severity)).toEqual(severities);
});

test.each([
  ['Cg==', 1],
  ['dG9kbw==', 1],
  [Buffer.from('-----BEGIN CERTIFICATE-----\n').toString('base64'), 0],
  [undefined, 0],
])('the caBundle %s of a CRD gets %d warnings', (caBundle, total) => {
  const crd = widgetCrd('a.test');
  crd.spec.conversion = { strategy: 'Webhook', webhook: { clientConfig: { caBundle, url: 'https://a.test' } } };
  expect(under('placeholder-ca-bundle', crd)).toHaveLength(total);
});
