import { storedForm } from '../../../../src/core/export/terraform/stored-form';
import { claim, configMap, object, widgetCrd } from '../../../support/delivery';

const specOf = (apiVersion: string, kind: string, spec: object) =>
  storedForm(object(apiVersion, kind, 'a', { spec })).spec;

test('a zero goes only where the server would leave it out', () => {
  const kept = { automountServiceAccountToken: false, priority: 0, securityContext: { runAsUser: 0 }, affinity: {} };
  const dropped = { hostNetwork: false, tolerations: [], nodeSelector: {}, hostname: '', subdomain: null };
  expect(specOf('v1', 'Pod', { ...kept, ...dropped })).toEqual(kept);
  expect(specOf('apps/v1', 'Deployment', { replicas: 0, minReadySeconds: 0 })).toEqual({ replicas: 0 });
});

test('an empty storage class stays, since it means none and not the default', () => {
  expect(storedForm(claim('a', '')).spec.storageClassName).toBe('');
});

test("the user's own keys are only data, whatever they are called", () => {
  const data = JSON.parse('{"empty": "", "sizeLimit": "1000m", "__proto__": "a", "status": "b"}');
  expect(Object.entries(storedForm(configMap('a', { data })).data)).toEqual(Object.entries(data));
  expect(specOf('v1', 'Service', { selector: { role: '' } })).toEqual({ selector: { role: '' } });
});

test('an empty selector that selects everything stays', () => {
  expect(specOf('policy/v1', 'PodDisruptionBudget', { selector: {} })).toEqual({ selector: {} });
});

test('quantities take the form that the server stores', () => {
  const limits = [{ max: { cpu: '1000m', memory: '1024Mi' }, default: { cpu: 0.5 } }];
  expect(specOf('v1', 'LimitRange', { limits }).limits).toEqual([
    { max: { cpu: '1', memory: '1Gi' }, default: { cpu: '500m' } },
  ]);
});

test("a custom resource's values stay as they are", () => {
  const spec = { hostNetwork: false, list: [], text: '', limits: { cpu: '1000m' }, status: 'a' };
  expect(specOf('example.com/v1', 'Widget', spec)).toEqual(spec);
});

test("a CRD's defaults, bounds and property names stay", () => {
  const kept = { default: { a: '', b: [] }, minimum: 0, enum: [''], properties: { nullable: {}, default: {} } };
  const given = { ...kept, nullable: false, required: [], properties: { nullable: {}, default: { description: '' } } };
  expect(storedForm(widgetCrd('a.test', { size: given }))).toEqual(widgetCrd('a.test', { size: kept }));
});

test('stringData wins over data, as on the server', () => {
  const secret = object('v1', 'Secret', 'a', { data: { a: 'b2xk', b: '' }, stringData: { a: 'é' } });
  expect(storedForm(secret)).toEqual(object('v1', 'Secret', 'a', { data: { a: 'w6k=', b: '' } }));
});
