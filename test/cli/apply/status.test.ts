import { whyUnready } from '../../../src/cli/apply/status';
import { object } from '../../support/delivery';

const reasonFor = (apiVersion: string, kind: string, spec: object, status: object) =>
  whyUnready(object(apiVersion, kind, 'a', { metadata: { generation: 2 }, spec, status }))?.reason;
const [two, onDelete] = [{ replicas: 2 }, { updateStrategy: { type: 'OnDelete' } }];
const partitioned = { ...two, updateStrategy: { rollingUpdate: { partition: 1 } } };

test.each([
  ['Deployment', two, { observedGeneration: 1 }, 'its controller has not seen this change yet'],
  ['Deployment', two, { updatedReplicas: 1 }, '1 of 2 pods are updated'],
  ['Deployment', two, { updatedReplicas: 2, replicas: 3, availableReplicas: 2 }, 'old pods still running: 1'],
  ['Deployment', two, { updatedReplicas: 2, replicas: 2 }, '0 of 2 pods are available'],
  ['Deployment', two, { updatedReplicas: 2, replicas: 2, availableReplicas: 2 }, undefined],
  ['Deployment', { replicas: 0 }, {}, undefined],
  ['Deployment', { ...two, paused: true }, {}, undefined],
  ['DaemonSet', {}, { desiredNumberScheduled: 0 }, undefined],
  ['DaemonSet', {}, { desiredNumberScheduled: 1, numberAvailable: 1 }, '0 of 1 pods are updated'],
  ['DaemonSet', onDelete, { desiredNumberScheduled: 1, numberAvailable: 1 }, undefined],
  ['StatefulSet', two, { updatedReplicas: 2, readyReplicas: 1 }, '1 of 2 pods are ready'],
  ['StatefulSet', partitioned, { updatedReplicas: 1, readyReplicas: 2 }, undefined],
])('a %s with the spec %j and the status %j: %s', (kind, spec, status, reason) => {
  expect(reasonFor('apps/v1', kind, spec, { observedGeneration: 2, ...status })).toBe(reason);
});

test('a CRD whose names clash will never be established', () => {
  const status = { conditions: [{ type: 'NamesAccepted', status: 'False', message: 'taken' }] };
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'a', { status });
  expect(whyUnready(crd)).toEqual({ reason: 'its names were not accepted: taken', isFinal: true });
});

test('a ClusterExtension whose upgrade fails is not ready, though the old version is installed', () => {
  const withProgress = (reason: string) =>
    reasonFor(
      'olm.operatorframework.io/v1',
      'ClusterExtension',
      {},
      {
        conditions: [
          { type: 'Installed', status: 'True', observedGeneration: 2 },
          { type: 'Progressing', status: 'True', reason, message: 'no bundle' },
        ],
      },
    );
  expect([withProgress('Retrying'), withProgress('Succeeded')]).toEqual(['it is not installed: no bundle', undefined]);
});
