import { NodeTarget } from '../../../src/constructs/app/node-target';

test('a NodeTarget gives the selector and a toleration for each taint', () => {
  const nodes = new NodeTarget({
    labels: { pool: 'accel' },
    taints: ['vendor=intel:NoSchedule', 'example.com/gpu:NoExecute'],
  });
  expect(nodes.nodeSelector).toEqual({ pool: 'accel' });
  expect(nodes.tolerations).toEqual([
    { key: 'vendor', operator: 'Equal', value: 'intel', effect: 'NoSchedule' },
    { key: 'example.com/gpu', operator: 'Exists', effect: 'NoExecute' },
  ]);
});

test.each<[any, string]>([
  [{ taints: ['a=b:NoSchedul'] }, 'taints[0] is "a=b:NoSchedul". Write "key=value:Effect"'],
  [{ taints: ['a=b'] }, 'NoSchedule, PreferNoSchedule, NoExecute'],
  [{ taints: 'a:NoSchedule' }, 'taints is "a:NoSchedule". Give a list'],
  [{ labels: { 'two words': 'a' } }, 'a key of labels is "two words"'],
  [{ labels: { gpu: true } }, 'labels.gpu is true. Use a string'],
  [{ label: { pool: 'accel' } }, 'there is no prop label. Did you mean labels?'],
])('%j is refused at the call', (props, message) => {
  expect(() => new NodeTarget(props)).toThrow(message);
});
