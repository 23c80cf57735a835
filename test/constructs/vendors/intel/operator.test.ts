import { Testing } from 'cdk8s';
import { InstallMethod, IntelDevice, IntelGpuDevicePlugin, IntelOperator, NodeTarget, Watch } from '../../../../src';
import { digest, imageVariablesOf, INTEL_VERSIONS, intelObjects, managerOf } from '../../../support/intel';
import { captureWarnings, newChart, only } from '../../../support/synth';

const warnings = captureWarnings();
const version = '0.36.0';
const namesOf = (objects: any[], kind: string) =>
  objects.filter((o) => o.kind === kind).map(({ metadata }) => metadata.name);

describe('versions', () => {
  test.each(INTEL_VERSIONS)('%s synthesises with no warning, as manifests and as a CSV', (known) => {
    for (const install of Object.values(InstallMethod)) {
      expect(managerOf(intelObjects({ version: known, install })).image).toBe(
        `docker.io/intel/intel-deviceplugin-operator:${known}`,
      );
    }
    expect(warnings).toEqual([]);
  });

  test.each([
    [
      { version: '0.33.0' },
      `version is "0.33.0". The known releases are ${INTEL_VERSIONS.join(', ')}. To use another, set basedOn`,
    ],
    [{ version: 'v0.36.0' }, 'version is "v0.36.0". Use three numbers with no leading "v"'],
    [{}, 'version is missing.'],
    [{ version: '0.37.0', basedOn: '0.33.0' }, 'basedOn is "0.33.0". The known releases are'],
  ])('%j is refused', (props, message) => {
    expect(() => intelObjects(props)).toThrow(`test/intel: ${message}`);
  });

  test('basedOn still holds once its version is a known one', () => {
    const objects = intelObjects({ version, basedOn: '0.35.0' });
    expect(managerOf(objects).image).toBe('docker.io/intel/intel-deviceplugin-operator:0.36.0');
    expect(JSON.stringify(objects)).not.toContain('monitoringMode');
  });

  test('basedOn gives the objects of the known release, with the images of the new one', () => {
    const objects = intelObjects(
      { version: '0.37.0', basedOn: '0.36.0' },
      (chart, operator) => new IntelGpuDevicePlugin(chart, 'gpu', { operator }),
    );
    const known = intelObjects(version, (chart, operator) => new IntelGpuDevicePlugin(chart, 'gpu', { operator }));
    expect(JSON.stringify(objects).replace(' based on 0.36.0', '')).toBe(
      JSON.stringify(known).replaceAll(version, '0.37.0'),
    );
    expect(warnings).toEqual([]);
  });
});

describe('*_SHA variables', () => {
  test('0.27.1 has none', () => expect(imageVariablesOf(intelObjects('0.27.1'))).toEqual({}));

  test('from 0.28.0 each image has one, that holds the whole reference', () => {
    const variables = imageVariablesOf(intelObjects('0.28.0'));
    expect(Object.keys(variables)).toHaveLength(13);
    expect(variables.INTEL_IDXD_CONFIG_INITCONTAINER_SHA).toBe('intel/intel-idxd-config-initcontainer:0.28.0');
  });

  test('from 0.32.1 the names that the webhook demands lead to the images that Intel builds', () => {
    expect(imageVariablesOf(intelObjects('0.32.1'))).toMatchObject({
      INTEL_DLB_INITIMAGE_SHA: 'intel/intel-dlb-initcontainer:0.32.1',
      INTEL_FPGA_INITIMAGE_SHA: 'intel/intel-fpga-initcontainer:0.32.1',
    });
  });

  test("in a CSV, a plugin's own image takes the place of Intel's in relatedImages", () => {
    const image = `registry.example/intel-gpu-plugin@${digest('a')}`;
    const objects = intelObjects(
      { version, install: InstallMethod.CSV },
      (chart, operator) => new IntelGpuDevicePlugin(chart, 'gpu', { operator, image }),
    );
    const related = only(objects, 'ClusterServiceVersion').spec.relatedImages.map((entry: any) => entry.image);
    expect(related.sort()).toEqual([managerOf(objects).image, ...Object.values(imageVariablesOf(objects))].sort());
    expect(related).toContain(image);
  });
});

describe('devices', () => {
  test('each is one argument, and only they get CRDs, webhooks, variables and node rules', () => {
    const objects = intelObjects({
      version,
      devices: [IntelDevice.QAT, IntelDevice.NPU, IntelDevice.QAT],
      nodeFeatureRule: true,
    });
    expect(managerOf(objects).args.slice(-3)).toEqual(['--leader-elect', '--devices=qat', '--devices=npu']);
    expect(namesOf(objects, 'CustomResourceDefinition').sort()).toEqual([
      'npudeviceplugins.deviceplugin.intel.com',
      'qatdeviceplugins.deviceplugin.intel.com',
    ]);
    expect(only(objects, 'MutatingWebhookConfiguration').webhooks.map(({ name }: any) => name)).toEqual([
      'mqatdeviceplugin.kb.io',
      'mnpudeviceplugin.kb.io',
    ]);
    expect(Object.keys(imageVariablesOf(objects))).toEqual([
      'INTEL_QAT_PLUGIN_SHA',
      'INTEL_QAT_INITCONTAINER_SHA',
      'INTEL_NPU_PLUGIN_SHA',
    ]);
    expect(only(objects, 'NodeFeatureRule').spec.rules.map(({ name }: any) => name)).toEqual([
      'intel.qat',
      'intel.npu',
    ]);
  });

  test('FPGA brings the two CRDs without which the operator exits', () => {
    expect(namesOf(intelObjects({ version, devices: ['fpga'] }), 'CustomResourceDefinition')).toEqual(
      expect.arrayContaining(['acceleratorfunctions.fpga.intel.com', 'fpgaregions.fpga.intel.com']),
    );
  });

  test.each([
    [{ version, devices: [] }, 'devices is []. List one or more of'],
    [{ version, devices: ['gpu,qat'] }, 'devices[0] is "gpu,qat". Use one of dlb, dsa, fpga, gpu, iaa, npu, qat, sgx.'],
    [
      { version: '0.32.1', devices: ['npu'] },
      'devices[0] is "npu". Use one of dlb, dsa, fpga, gpu, iaa, qat, sgx, or release 0.34.1 or later.',
    ],
  ])('%j is refused', (props, message) => expect(() => intelObjects(props)).toThrow(message));
});

describe('options', () => {
  test('a prop that does not exist is refused', () => {
    expect(() => intelObjects({ version, device: ['gpu'] })).toThrow(
      'test/intel: there is no prop device. Did you mean devices?',
    );
    expect(() => IntelOperator.definitionFor({ version, namespace: 'ops' } as any)).toThrow(
      'there is no prop namespace',
    );
  });

  test('the NodeFeatureRule comes only on request, and has no namespace', () => {
    const chart = newChart({ namespace: 'ops' });
    const operator = new IntelOperator(chart, 'intel', { version, nodeFeatureRule: true });
    expect(only(Testing.synth(chart), 'NodeFeatureRule').metadata).toEqual({ name: 'intel-dp-devices' });
    expect(operator.apiObjects.map(({ kind }) => kind)).toContain('NodeFeatureRule');
    expect(namesOf(intelObjects(version), 'NodeFeatureRule')).toEqual([]);
  });

  test.each(['0.28.0', version])('in another namespace, %s keeps its names and selectors', (known) => {
    const moved = JSON.stringify(intelObjects(known)).replaceAll('inteldeviceplugins-system', 'ops');
    expect(intelObjects({ version: known, namespace: 'ops', createNamespace: true })).toEqual(JSON.parse(moved));
  });

  test('nodes and resources reach the operator', () => {
    const nodes = new NodeTarget({ taints: ['infra:NoSchedule'] });
    const objects = intelObjects({ version, nodes, resources: { limits: { memory: '300Mi' } } });
    expect(only(objects, 'Deployment').spec.template.spec.tolerations).toEqual([
      { key: 'infra', operator: 'Exists', effect: 'NoSchedule' },
    ]);
    expect(managerOf(objects).resources.limits.memory).toBe('300Mi');
  });

  test('it watches all namespaces, and no fewer', () => {
    expect(() => intelObjects({ version, watch: Watch.ownNamespace() })).toThrow('AllNamespaces');
  });

  test("a pull secret is passed on to the plugins' pods", () => {
    expect(managerOf(intelObjects({ version, imagePullSecrets: ['pull'] })).env).toContainEqual({
      name: 'DEVICEPLUGIN_SECRET',
      value: 'pull',
    });
    expect(warnings).toEqual([]);
  });

  test("DEVICEPLUGIN_SECRET in env beats the operator's own secrets", () => {
    const env = [{ name: 'DEVICEPLUGIN_SECRET', value: 'plugins' }];
    expect(managerOf(intelObjects({ version, imagePullSecrets: ['a', 'b'], env })).env).toContainEqual(env[0]);
    expect(warnings).toEqual([]);
  });

  test.each([
    [{ version, imagePullSecrets: ['a', 'b'] }, 'only "a" reaches'],
    [{ version: '0.32.1', imagePullSecrets: ['a'] }, 'use release 0.34.1 or later'],
  ])('%j warns of secrets that plugins will lack', (props, message) => {
    intelObjects(props);
    expect(warnings).toEqual([expect.stringContaining(message)]);
  });
});

describe('definitionFor', () => {
  test('each release replaces the one before it', () => {
    const replaced = INTEL_VERSIONS.map((known) => IntelOperator.definitionFor({ version: known }).replaces);
    expect(replaced).toEqual(
      ['0.26.1', ...INTEL_VERSIONS.slice(0, -1)].map((old) => `intel-device-plugins-operator.v${old}`),
    );
    expect(IntelOperator.definitionFor({ version: '0.37.0', basedOn: version }).replaces).toBe(
      'intel-device-plugins-operator.v0.36.0',
    );
  });

  test.each(INTEL_VERSIONS)('the CSV of %s lists the image of every plugin and container', (known) => {
    const { object: csv } = IntelOperator.definitionFor({ version: known })._toBundleContents().csv;
    const related = csv.spec.relatedImages.map(({ image }: any) => image);
    const plugins = ['gpu-plugin', 'fpga-initcontainer', 'idxd-config-initcontainer'].map(
      (name) => `intel/intel-${name}:${known}`,
    );
    expect(related).toEqual(
      expect.arrayContaining([managerOf([csv]).image, ...plugins, ...Object.values(imageVariablesOf([csv]))]),
    );
    expect(new Set(related).size).toBe(related.length);
  });
});
