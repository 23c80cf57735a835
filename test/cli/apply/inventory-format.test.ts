import { inventoryConfigMap, parseInventory, splitIdentity } from '../../../src/cli/apply/inventory-format';

// Clusters hold this. Never edit it: a new form is a new version, with a test of its own beside this one.
const VERSION_1 = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: {
    name: 'cdk8s-operator-kit-prod',
    namespace: 'kube-system',
    labels: { 'cdk8s-operator-kit/inventory': 'true' },
  },
  data: {
    'inventory.json': `{
 "version": 1,
 "made": {
  "ClusterRole.rbac.authorization.k8s.io//system:search": "",
  "Deployment.apps/ops/search": "0c7d1c0e-55b4-4a43-9d0b-6f1a4f0c2e11"
 },
 "found": [
  "ServiceAccount/ops/default"
 ]
}
`,
  },
};
const CONTENTS = {
  made: new Map([
    ['Deployment.apps/ops/search', '0c7d1c0e-55b4-4a43-9d0b-6f1a4f0c2e11'],
    ['ClusterRole.rbac.authorization.k8s.io//system:search', ''],
  ]),
  found: new Set(['ServiceAccount/ops/default']),
};
const holding = (text?: string) => ({ ...VERSION_1, data: { 'inventory.json': text } });

test('version 1 is written in exactly this form', () => {
  expect(inventoryConfigMap('prod', 'kube-system', CONTENTS)).toEqual(VERSION_1);
});

test('version 1 is read', () => {
  expect(parseInventory(VERSION_1)).toEqual(CONTENTS);
  expect(splitIdentity('ClusterRole.rbac.authorization.k8s.io//a:b')).toEqual([
    'ClusterRole.rbac.authorization.k8s.io',
    '',
    'a:b',
  ]);
});

test('a newer version is an error that says to upgrade', () => {
  expect(() => parseInventory(holding('{"version": 2, "other": 1}'))).toThrow(
    'the inventory in ConfigMap kube-system/cdk8s-operator-kit-prod has version 2, and this release reads up to ' +
      'version 1. Upgrade cdk8s-operator-kit.',
  );
});

test.each([
  undefined,
  '{"version": 1, "made": {',
  'null',
  '{"made": {}, "found": []}',
  '{"version": 1, "made": {"ConfigMap/ops/": "x"}, "found": []}',
  '{"version": 1, "made": {}, "found": [3]}',
])('a damaged inventory is an error, and never counts as empty: %s', (text) => {
  expect(() => parseInventory(holding(text))).toThrow('is not an inventory, or its key inventory.json is damaged');
});
