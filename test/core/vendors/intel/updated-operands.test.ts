import { VENDORS } from '../../../../src/core/vendors';
import { digest, INTEL_PLUGINS, intelObjects, resource } from '../../../support/intel';
import { lines, planOf } from '../../diff/fixtures';

const init = { initContainer: true };

function withPlugin(operator: string | object, device: string, props: object = {}) {
  return intelObjects(operator, (chart, intel) => new INTEL_PLUGINS[device](chart, 'a', { operator: intel, ...props }));
}

const rolled = (before: any[], after: any[]) =>
  lines(planOf(before, after, { vendors: VENDORS }).restarts).filter((line) => line.startsWith('DaemonSet'));

test.each<[string, string, object, object]>([
  ['containers[intel-gpu-plugin].args', 'gpu', {}, { sharedDevNum: 2 }],
  ['nodeSelector.a', 'gpu', {}, { nodeSelector: { a: 'b' } }],
  ['tolerations', 'gpu', {}, { tolerations: [{ operator: 'Exists' }] }],
  ['initContainers', 'dsa', {}, init],
  ['initContainers', 'dsa', init, {}],
  ['configMap.name', 'dsa', { ...init, provisioningConfig: 'c' }, { ...init, provisioningConfig: 'd' }],
])('a DaemonSet rolls for %s, when %s goes from %j to %j', (field, device, before, after) => {
  expect(rolled(withPlugin('0.36.0', device, before), withPlugin('0.36.0', device, after))).toEqual([
    expect.stringContaining(field),
  ]);
});

test('it does not roll for a first provisioningConfig, or for a new pull secret', () => {
  const before = withPlugin('0.36.0', 'dsa', init);
  expect(rolled(before, withPlugin('0.36.0', 'dsa', { ...init, provisioningConfig: 'c' }))).toEqual([]);
  expect(rolled(before, withPlugin({ version: '0.36.0', imagePullSecrets: ['pull'] }, 'dsa', init))).toEqual([]);
});

test('a new release rolls it under its old name, for its image and not for its volumes or resources', () => {
  expect(rolled(withPlugin('0.28.0', 'sgx'), withPlugin('0.36.0', 'sgx'))).toEqual([
    'DaemonSet inteldeviceplugins-system/intel-sgx-plugin: Its pods change in containers[intel-sgx-plugin].image. The operator makes it from SgxDevicePlugin a.',
  ]);
});

test('a *_SHA value that the stored image no longer leads to rolls nothing', () => {
  const pinned = (host: string, digit: string) => [
    ...intelObjects({
      version: '0.36.0',
      env: [{ name: 'INTEL_NPU_PLUGIN_SHA', value: `${host}/intel-npu-plugin@${digest(digit)}` }],
    }),
    resource('npu'),
  ];
  expect(rolled(pinned('corp.example', 'a'), pinned('corp.example', 'b'))).toHaveLength(1);
  expect(rolled(pinned('corp.example:5000', 'a'), pinned('corp.example:5000', 'b'))).toEqual([]);
});

test("up to 0.31.1, a QAT DaemonSet follows the values of the resource's annotations, and gains none", () => {
  const annotated = (annotations: object) => {
    const qat = resource('qat');
    return [...intelObjects('0.31.1'), { ...qat, metadata: { ...qat.metadata, annotations } }];
  };
  expect(rolled(annotated({ a: '1' }), annotated({ a: '2' }))).toEqual([expect.stringContaining('annotations.a')]);
  expect(rolled(annotated({ a: '1' }), annotated({ a: '1', b: '2' }))).toEqual([]);
});
