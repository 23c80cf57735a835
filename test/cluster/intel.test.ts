import { DevicePlugin, InstallMethod, NodeTarget } from '../../src';
import { TestCluster } from '../support/cluster';
import { INTEL_PLUGINS, INTEL_VERSIONS, intelObjects } from '../support/intel';
import { captureWarnings } from '../support/synth';
import { thirdPartyCrds } from '../support/third-party-crds';

const cluster = TestCluster.forSuite();
const warnings = captureWarnings();

beforeAll(
  () => cluster.apply(thirdPartyCrds().filter(({ spec }) => /cert-manager|nfd|operators.coreos/.test(spec.group))),
  120_000,
);

/** A release with every plugin in both forms. */
function everything(version: string, install: InstallMethod) {
  const nodes = (pool: string) =>
    new NodeTarget({ labels: { pool }, taints: version >= '0.30' ? ['accelerator=intel:NoSchedule'] : [] });
  return intelObjects({ version, install, nodeFeatureRule: true }, (chart, operator) => {
    for (const [device, Plugin] of Object.entries(INTEL_PLUGINS)) {
      if (!(operator.devices as string[]).includes(device)) continue;
      const props = {
        ...(device !== 'npu' && { initContainer: true }),
        ...(['dsa', 'iaa', 'qat'].includes(device) && { provisioningConfig: 'settings' }),
        ...(device === 'qat' && { kernelVfDrivers: ['c3xxxvf', '4xxxvf'] }),
      };
      new Plugin(chart, device, { ...props, operator, nodes: nodes('a') });
      new Plugin(chart, `${device}-alone`, { ...props, version, nodes: nodes('b') });
    }
    const hostPaths = [{ path: '/dev/tpu', type: 'CharDevice' }];
    new DevicePlugin(chart, 'tpu', { image: 'registry.example/tpu-plugin:1.0', hostPaths, nodes: nodes('a') });
  });
}

test.each(INTEL_VERSIONS)(
  'the server accepts %s with every plugin in both forms, as manifests and as a CSV',
  async (version) => {
    const asCsv = everything(version, InstallMethod.CSV).filter(({ apiVersion }) =>
      apiVersion.startsWith('operators.coreos.com'),
    );
    expect(asCsv.map(({ kind }) => kind).sort()).toEqual(['ClusterServiceVersion', 'OperatorGroup']);
    await cluster.apply([...everything(version, InstallMethod.MANIFESTS), ...asCsv], { dryRun: true });
    expect(warnings).toEqual([]);
  },
  120_000,
);
