import fc from 'fast-check';
import { InstallMethod } from '../../../../src';
import { intel } from '../../../../src/core/vendors/intel';
import { installationsIn } from '../../../../src/core/vendors/intel/installation';
import { findingsIn } from '../../../support/check';
import {
  digest,
  INTEL_VERSIONS,
  intelObjects,
  managerOf,
  objectSetOf,
  operandsIn,
  resource,
} from '../../../support/intel';
import { only } from '../../../support/synth';

const version = '0.36.0';

/** An operator as upstream ships it, with no annotation and no `*_SHA` variables, after `edit`. */
function shipped(release = version, edit: (manager: any) => unknown = () => {}) {
  const objects = intelObjects(release);
  delete only(objects, 'Deployment').metadata.annotations;
  managerOf(objects).env.length = 1;
  edit(managerOf(objects));
  return objects;
}

const withEnv = (name: string, value: string, release = version) =>
  shipped(release, ({ env }) => env.push({ name, value }));
const withArgs = (...args: string[]) => shipped(version, (manager) => manager.args.push(...args));
const withoutCrds = (objects: any[]) => objects.filter(({ kind }) => kind !== 'CustomResourceDefinition');
const intelFindings = (objects: any[]) => findingsIn(objects).filter(({ ruleId }) => ruleId.startsWith('intel-'));
const found = (...objects: any[]) =>
  intelFindings(objects.flat()).map(({ severity, ruleId, path }) => `${severity} ${ruleId} ${path}`.trim());

function subscription(spec: object) {
  const metadata = { name: 'intel', namespace: 'operators' };
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'Subscription',
    metadata,
    spec: { name: 'intel-device-plugins-operator', ...spec },
  };
}

describe('intel-webhook', () => {
  const balanced = resource('gpu', { preferredAllocationPolicy: 'balanced' });

  test('holds a resource to the installed release', () => {
    expect(found(shipped('0.34.1'), balanced)).toEqual([]);
    expect(found(shipped('0.35.0'), balanced)).toEqual(['error intel-webhook /spec/preferredAllocationPolicy']);
  });

  test('tells how to get past the FPGA name', () => {
    expect(intelFindings([...shipped(), resource('fpga')])[0].text).toContain(
      'INTEL_FPGA_INITIMAGE_SHA must hold the real image',
    );
  });

  test('with no operator in sight, only warns, and only of what every release refuses', () => {
    expect(found(balanced, resource('sgx', { image: 'intel/intel-sgx-plugin:0.28.0' }))).toEqual([]);
    expect(found(resource('sgx', { image: 'intel/intel-sgx-plugin:latest' }))).toEqual([
      'warning intel-webhook /spec/image',
    ]);
  });

  test('only warns beside a release that is newer than the table', () => {
    const newer = shipped(version, (manager) => (manager.image = 'intel/intel-deviceplugin-operator:0.40.0'));
    expect(found(newer, resource('fpga'))).toEqual(['warning intel-webhook /spec/initImage']);
  });

  test('knows the release of a Subscription only while it is held', () => {
    const startingCSV = 'intel-device-plugins-operator.v0.35.0';
    expect(found(subscription({ startingCSV }), balanced)).toEqual([]);
    expect(found(subscription({ startingCSV, installPlanApproval: 'Manual' }), balanced)).toHaveLength(1);
  });
});

describe('intel-field', () => {
  const tolerating = resource('gpu', { tolerations: [] });

  test('stands in for a CRD that is not at hand', () => {
    expect(found(withoutCrds(shipped('0.30.0')), tolerating)).toEqual([]);
    expect(found(withoutCrds(shipped('0.29.0')), tolerating)).toEqual(['error intel-field /spec/tolerations']);
  });

  test('leaves a fault to the CRD where there is one', () => expect(found(shipped('0.29.0'), tolerating)).toEqual([]));
});

describe('intel-plugins-conflict', () => {
  const two = (spec = {}) => [resource('gpu', spec, 'a'), resource('gpu', {}, 'b')];

  test('a second resource of a kind needs 0.29', () => {
    expect(found(shipped('0.29.0'), two())).toEqual([]);
    expect(found(shipped('0.28.0'), two())).toEqual(['error intel-plugins-conflict']);
  });

  test('GPU resources must agree on resourceManager', () => {
    expect(found(shipped('0.30.0'), two({ resourceManager: false }))).toEqual([]);
    expect(found(shipped('0.30.0'), two({ resourceManager: true }))).toEqual([
      'error intel-plugins-conflict /spec/resourceManager',
    ]);
  });
});

describe('intel-device-not-served', () => {
  test('takes a kind that --devices names, in any spelling of the flag', () => {
    expect(found(withArgs('--devices=qat', '-devices', 'gpu'), resource('gpu'), resource('qat'))).toEqual([]);
  });

  test('refuses a kind that is left out, which then has no DaemonSet', () => {
    const objects = [...intelObjects({ version, devices: ['qat'], install: InstallMethod.CSV }), resource('gpu')];
    expect([found(objects), operandsIn(objects)]).toEqual([['error intel-device-not-served'], []]);
  });

  test('refuses a kind that the release lacks', () => {
    expect(intelFindings([...shipped('0.32.1'), resource('npu')])[0].text).toContain('Use release 0.34.1 or later.');
  });
});

describe('intel-devices-flag', () => {
  test('takes one device in each', () => expect(found(withArgs('--devices=gpu', '--devices=$(MORE)'))).toEqual([]));

  test.each(['--devices=qat,sgx', '--devices=gpu', '--devices=tpu'])('refuses %s after --devices=gpu', (flag) => {
    expect(found(withArgs('--devices=gpu', flag))).toEqual([
      'error intel-devices-flag /spec/template/spec/containers/0/args/5',
    ]);
  });
});

describe('intel-image-variable', () => {
  test.each(['', `intel/intel-gpu-plugin@${digest('a')}`])('takes %j', (value) => {
    expect(found(withEnv('INTEL_GPU_PLUGIN_SHA', value))).toEqual([]);
  });

  test.each([digest('a'), 'a'.repeat(64)])('refuses %s', (value) => {
    expect(found(withEnv('INTEL_GPU_PLUGIN_SHA', value))).toEqual([
      'error intel-image-variable /spec/template/spec/containers/0/env/1/value',
    ]);
  });
});

describe('intel-image-overridden', () => {
  const pinned = `intel/intel-gpu-plugin@${digest('a')}`;
  const beside = (release: string, image?: string) =>
    found(withEnv('INTEL_GPU_PLUGIN_SHA', pinned, release), resource('gpu', { image }));

  test.each([undefined, `docker.io/${pinned}`, 'localhost:5000/intel-gpu-plugin:0.36.0'])(
    'is silent on the image %s',
    (image) => {
      expect(beside(version, image)).toEqual([]);
    },
  );

  test('warns of a tag, and from 0.31.1 of another digest', () => {
    const other = `intel/intel-gpu-plugin@${digest('b')}`;
    expect(beside(version, 'corp/intel-gpu-plugin:0.36.0')).toEqual(['warning intel-image-overridden /spec/image']);
    expect([beside('0.30.0', other).length, beside('0.31.1', other).length]).toEqual([0, 1]);
  });

  test('warns of an old tag that the operator will raise', () => {
    const [{ text }] = intelFindings([...shipped(), resource('gpu', { initImage: 'corp/prepare:0.1.0' })]);
    expect(text).toContain('The operator will raise it to corp/prepare:0.36.0.');
  });
});

describe('intel-image-not-built', () => {
  const dlb = resource('dlb', { initImage: 'intel/intel-dlb-initimage:0.36.0' });

  test('is silent where a variable leads to the real image', () =>
    expect(found(intelObjects(version), dlb)).toEqual([]));

  test('warns where none does', () =>
    expect(found(shipped(), dlb)).toEqual(['warning intel-image-not-built /spec/initImage']));
});

describe('intel-no-effect', () => {
  test('monitoringMode needs monitoring', () => {
    expect(found(shipped(), resource('gpu', { monitoringMode: 'split', enableMonitoring: true }))).toEqual([]);
    expect(found(shipped(), resource('gpu', { monitoringMode: 'split' }))).toEqual([
      'warning intel-no-effect /spec/monitoringMode',
    ]);
  });

  test("an AppArmor annotation reaches QAT's pods only up to 0.31.1", () => {
    const qat = resource('qat');
    qat.metadata.annotations = { 'container.apparmor.security.beta.kubernetes.io/intel-qat-plugin': 'unconfined' };
    expect([found(shipped('0.31.1'), qat).length, found(shipped('0.32.1'), qat).length]).toEqual([0, 1]);
  });

  test.each([
    ['DEVICEPLUGIN_SECRET', '0.32.1', '0.34.1'],
    ['INTEL_GPU_PLUGIN_SHA', '0.27.1', '0.28.0'],
  ])('%s is ignored by %s and read by %s', (name, before, since) => {
    expect(found(withEnv(name, 'x', since))).toEqual([]);
    expect(found(withEnv(name, 'x', before))).toEqual([
      'warning intel-no-effect /spec/template/spec/containers/0/env/1',
    ]);
  });
});

describe('intel-service-selector', () => {
  const neighbour = (namespace: string) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'other', namespace, labels: { 'control-plane': 'controller-manager' } },
    spec: { containers: [{ name: 'manager', image: 'corp/other:1' }] },
  });

  test('is silent on a neighbour that the Service cannot select', () => {
    expect(found(shipped(), neighbour('ops'))).toEqual([]);
    const narrowed = intelObjects({ version, namespace: 'ops' });
    for (const { kind, spec } of narrowed) {
      if (kind === 'Service') spec.selector.manager = 'intel-deviceplugin-operator';
    }
    expect(found(narrowed, neighbour('ops'))).toEqual([]);
  });

  test('warns of one that it does', () => {
    expect(found(shipped(), neighbour('inteldeviceplugins-system'))).toEqual([
      'warning intel-service-selector /spec/selector',
    ]);
    expect(found(intelObjects({ version, namespace: 'ops' }), neighbour('ops'))).toHaveLength(1);
  });
});

describe('the installed release', () => {
  const versionsIn = (objects: any[]) =>
    installationsIn(objectSetOf(objects))[0]
      .candidates.map((release) => release.basedOn)
      .filter((known, index, all) => known !== all[index - 1]);
  const withImage = (release: string, image: string) => shipped(release, (manager) => (manager.image = image));

  test.each(INTEL_VERSIONS)(
    '%s is known from a mirrored tag, and from the other objects when only a digest is left',
    (release) => {
      expect(
        versionsIn(withImage(release, `localhost:5000/intel-deviceplugin-operator:${release}@${digest('a')}`)),
      ).toEqual([release]);
      const twins = ['0.27.1', '0.28.0'];
      expect(versionsIn(withImage(release, `corp.example/operator@${digest('a')}`))).toEqual(
        twins.includes(release) ? twins : [release],
      );
    },
  );

  test.each(Object.values(InstallMethod))("IntelOperator's %s say it, whatever the image", (install) => {
    expect(versionsIn(intelObjects({ version: '0.28.0', install, image: 'corp.example/operator:9.9.9' }))).toEqual([
      '0.28.0',
    ]);
  });

  test.each([':0.32.0', `@${digest('a')}`])(
    'an operator at %s may be a patch release with a lower minimum',
    (suffix) => {
      const operator = withImage('0.32.1', `intel/intel-deviceplugin-operator${suffix}`);
      expect(found(operator, resource('gpu', { image: 'intel/intel-gpu-plugin:0.32.0' }))).toEqual([]);
      expect(found(operator, resource('gpu', { image: 'intel/intel-gpu-plugin:0.31.1' }))).toEqual([
        'error intel-webhook /spec/image',
      ]);
    },
  );
});

test("DaemonSets go to the variable's namespace, else the flag's, else kube-system", () => {
  const namespaceWith = (edit: (manager: any) => unknown) =>
    operandsIn([...shipped(version, edit), resource('gpu')])[0].metadata.namespace;
  expect(namespaceWith((manager) => (manager.env = [{ name: 'DEVICEPLUGIN_NAMESPACE', value: 'a' }]))).toBe('a');
  expect(namespaceWith((manager) => Object.assign(manager, { env: [], args: ['--deviceplugin-namespace=b'] }))).toBe(
    'b',
  );
  expect(namespaceWith((manager) => delete manager.env)).toBe('kube-system');
});

test('nothing throws on malformed objects', () => {
  const sound = JSON.stringify([
    only(intelObjects({ version, devices: ['qat', 'fpga'] }), 'Deployment'),
    subscription({ startingCSV: 'intel-device-plugins-operator.v0.35.0', installPlanApproval: 'Manual' }),
    resource('qat', {
      image: 'a:1',
      initImage: 'b:1',
      kernelVfDrivers: ['4xxxvf'],
      nodeSelector: { a: 'b' },
      tolerations: [{}],
    }),
    resource('fpga', { initImage: 'intel/intel-fpga-initimage:0.36.0' }),
  ]);
  const values = fc.constantFrom<unknown>(null, 0, true, '', 'constructor', ':', [], [null], {}, { toString: 1 });
  const property = fc.property(fc.nat(), values, (choice, value) => {
    const objects = JSON.parse(sound);
    const places = (node: any): [any, string][] =>
      typeof node === 'object' && node
        ? Object.keys(node).flatMap((key): [any, string][] => [[node, key], ...places(node[key])])
        : [];
    const all = objects.flatMap((object: any) => [
      [object, 'spec'],
      [object.metadata, 'annotations'],
      ...places(object.spec),
    ]);
    const [parent, key] = all[choice % all.length];
    parent[key] = JSON.parse(JSON.stringify(value));
    const set = objectSetOf(objects);
    for (const rule of intel.rules!) {
      Array.from(rule.check({ objects: set, operands: intel.operands!(set), nodePools: [] } as any));
    }
    intel.upgradeEffects!(objectSetOf(JSON.parse(sound)), set);
    intel.images!.aroundRewrite!(set)(() => 1);
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});
