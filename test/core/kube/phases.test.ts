import { heldCsvOf } from '../../../src/core/kube/olm';
import { inSteps, Phase, phaseOf } from '../../../src/core/kube/phases';
import { placeObjects } from '../../../src/core/kube/placement';
import { configMap, object } from '../../support/delivery';

const ofKind = (apiVersion: string, kind: string) => object(apiVersion, kind, 'a');

test('definitions come first, then what workloads need, workloads, webhooks, CSVs and custom resources', () => {
  const inOrder = [
    ofKind('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
    ofKind('rbac.authorization.k8s.io/v1', 'Role'),
    ofKind('rbac.authorization.k8s.io/v1', 'RoleBinding'),
    ofKind('apps/v1', 'Deployment'),
    ofKind('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration'),
    ofKind('operators.coreos.com/v1alpha1', 'ClusterServiceVersion'),
    ofKind('example.com/v1', 'Widget'),
  ];
  expect(inSteps([...inOrder].reverse())).toEqual(inOrder.map((each) => [each]));
});

test.each([
  ['cert-manager.io/v1', 'Certificate', Phase.PREREQUISITES],
  ['operators.coreos.com/v1', 'OperatorGroup', Phase.PREREQUISITES],
  ['networking.k8s.io/v1', 'Ingress', Phase.PREREQUISITES],
  ['gateway.networking.k8s.io/v1', 'Gateway', Phase.CUSTOM_RESOURCES],
  ['example.com/v1', 'Deployment', Phase.CUSTOM_RESOURCES],
])('%s %s is among the %s', (apiVersion, kind, phase) => {
  expect(phaseOf(ofKind(apiVersion, kind))).toBe(phase);
});

test('a Subscription is held only when it is manual and names a CSV', () => {
  const subscription = (spec: object) => object('operators.coreos.com/v1alpha1', 'Subscription', 'a', { spec });
  expect(heldCsvOf(subscription({ installPlanApproval: 'Manual', startingCSV: 'a.v1' }))).toBe('a.v1');
  expect(heldCsvOf(subscription({ startingCSV: 'a.v1' }))).toBeUndefined();
  expect(heldCsvOf(subscription({ installPlanApproval: 'Manual' }))).toBeUndefined();
});

describe('placing objects', () => {
  const place = (...objects: any[]) =>
    placeObjects(
      objects.map((each, index) => ({ object: each, origin: { file: 'a.yaml', line: index + 1 } })),
      ({ metadata }) => metadata.namespace ?? 'default',
    );

  test('an exact repeat counts once', () => {
    expect(place(configMap('a'), configMap('default/a'))).toHaveLength(1);
  });

  test('two that differ are an error with both places', () => {
    expect(() => place(configMap('a'), configMap('default/a', { data: {} }))).toThrow(/a.yaml:2.*a.yaml:1\. Keep one/);
  });

  test('an object with only a generated name is an error', () => {
    const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { generateName: 'a-' } };
    expect(() => place(job)).toThrow('a.yaml:1: Job a- has no metadata.name');
  });
});
