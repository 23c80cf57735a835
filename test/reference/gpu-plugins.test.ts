import * as fs from 'node:fs';
import { NodeTarget } from '../../src/constructs/app/node-target';
import { AmdGpuDevicePlugin } from '../../src/constructs/vendors/amd/device-plugin';
import { NvidiaDevicePlugin } from '../../src/constructs/vendors/nvidia';
import { configFaults } from '../../src/core/vendors/nvidia/config-file';
import { documentsIn } from '../../src/core/yaml/read';
import { comparable, recorded } from '../support/accelerators';
import { reference } from '../support/files';
import { captureWarnings, newChart } from '../support/synth';

captureWarnings();

const parsed = (text: string) => documentsIn(text, 'config')[0]?.object;
const podsOf = (objects: any[]) =>
  objects.filter(({ kind }) => kind === 'DaemonSet').map(({ spec }) => spec.template.spec);
const without = (list: any[], pattern: RegExp) => list.filter(({ name }) => !pattern.test(name));

describe("NVIDIA's plugin writes what the chart does", () => {
  const mpsGfd = { gfd: true, mps: { replicas: 8 } };
  // The last member takes out of the render the values that have no prop.
  const CASES: [string, any, ((objects: any[]) => void)?][] = [
    ...['0.17.4', '0.18.2', '0.19.3', '0.20.0'].flatMap((version): [string, any][] => [
      [`${version}/default`, {}],
      [`${version}/mps-gfd`, mpsGfd],
    ]),
    [
      '0.20.0/time-slicing',
      {
        runtimeClassName: 'nvidia',
        timeSlicing: { replicas: 4, renameByDefault: true, failRequestsGreaterThanOne: true },
      },
    ],
    ['0.20.0/mig-mixed-gfd-nfd', { migStrategy: 'mixed', gfd: true }],
    [
      '0.20.0/per-node-configs',
      {
        gfd: true,
        defaultConfig: 'whole',
        configs: {
          whole: { migStrategy: 'none' },
          notebooks: { timeSlicing: { replicas: 6 } },
          sliced: {
            migStrategy: 'mixed',
            timeSlicing: { resources: [{ name: 'nvidia.com/mig-1g.10gb', replicas: 2 }] },
          },
        },
      },
      (objects) => delete objects.find(({ data }) => data).data.notebooks.flags,
    ],
    [
      '0.20.0/cdi-driver-root',
      {
        deviceListStrategy: ['cdi-cri'],
        deviceIdStrategy: 'index',
        nvidiaDriverRoot: '/run/nvidia/driver',
        gdrcopyEnabled: false,
      },
      (objects) => {
        const [container] = podsOf(objects)[0].containers;
        container.env = without(container.env, /DEV_ROOT|HOOK_PATH|GDS_|MOFED_/);
      },
    ],
    [
      '0.20.0/external-config',
      { deviceListStrategy: ['volume-mounts'], configMapName: 'gpu-profiles' },
      (objects) => {
        for (const pod of podsOf(objects)) {
          pod.hostNetwork = pod.dnsPolicy = null;
          for (const { env = [] } of [...pod.initContainers, ...pod.containers]) {
            for (const variable of env) if (variable.name === 'FALLBACK_STRATEGIES') variable.value = 'named,single';
          }
        }
      },
    ],
    [
      '0.20.0/node-pool-private-registry',
      {
        image: 'registry.corp.example/nvcr/nvidia/k8s-device-plugin',
        imagePullSecrets: ['corp-pull'],
        nodes: new NodeTarget({ labels: { pool: 'gpu' }, taints: ['accelerator=nvidia:NoSchedule'] }),
        resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '256Mi' } },
        compatWithCpuManager: true,
        failOnInitError: false,
      },
      // A NodeTarget adds to the default tolerations, which the chart's value replaces.
      (objects) =>
        podsOf(objects)[0].tolerations.unshift(
          ...podsOf(recorded('nvidia-device-plugin/0.20.0/default'))[0].tolerations,
        ),
    ],
  ];

  test.each(CASES.map(([name, props, adjust]) => ({ name, props, adjust })))('$name', ({ name, props, adjust }) => {
    const chart = newChart();
    new NvidiaDevicePlugin(chart, 'gpu', { version: name.split('/')[0], namespace: 'nvidia-device-plugin', ...props });
    const unwanted = props.mps || props.configMapName ? /node-feature-discovery/ : /node-feature-discovery|mps-control/;
    const theirs = recorded(`nvidia-device-plugin/${name}`).filter(({ metadata }) => !unwanted.test(metadata.name));
    const ours = chart.toJson();
    for (const { data = {} } of [...ours, ...theirs]) {
      for (const key of Object.keys(data)) data[key] = parsed(data[key]);
    }
    adjust?.(theirs);
    expect(comparable(ours)).toEqual(comparable(theirs));
  });
});

describe("AMD's plugin writes what the chart does", () => {
  const CASES: [string, any, ((pods: any[]) => void)?][] = [
    ['0.19.0/default', {}],
    ['0.20.0/default', {}],
    ['0.21.0/default', {}],
    ['0.21.0/labeller', { labeller: true }],
    [
      '0.21.0/nfd-selector',
      { nodes: new NodeTarget({ labels: { 'feature.node.kubernetes.io/pci-0300_1002.present': 'true' } }) },
    ],
    [
      '0.21.0/node-pool',
      { labeller: true, nodes: new NodeTarget({ labels: { pool: 'instinct' }, taints: ['amd.com/gpu:NoSchedule'] }) },
      (pods) =>
        pods.forEach(({ tolerations }) => tolerations.unshift({ key: 'CriticalAddonsOnly', operator: 'Exists' })),
    ],
    [
      '0.21.0/private-registry',
      { labeller: true, imagePullSecrets: ['corp-pull'] },
      (pods) => {
        // The chart forgets the labeller's pull secrets.
        for (const pod of pods) pod.imagePullSecrets = [{ name: 'corp-pull' }];
        for (const { containers } of pods) {
          containers[0].image = containers[0].image.replace('registry.corp.example/hub', 'docker.io');
        }
      },
    ],
    ['0.21.0/resources-rollout', {}, ([pod]) => delete pod.containers[0].resources],
  ];

  test.each(CASES.map(([name, props, adjust]) => ({ name, props, adjust })))('$name', ({ name, props, adjust }) => {
    const chart = newChart();
    new AmdGpuDevicePlugin(chart, 'gpu', { version: name.split('/')[0], ...props });
    const theirs = recorded(`amd-device-plugin/${name}`);
    for (const { metadata, spec } of theirs) {
      delete metadata.labels;
      if (spec?.updateStrategy) spec.updateStrategy.rollingUpdate.maxUnavailable = 1;
    }
    adjust?.(podsOf(theirs));
    expect(comparable(chart.toJson())).toEqual(comparable(theirs));
  });
});

describe("the checks of a config file agree with NVIDIA's parser", () => {
  const file = JSON.parse(
    fs.readFileSync(reference('accelerators', 'nvidia-device-plugin', 'config-verdicts.json'), 'utf8'),
  );
  const SILENTLY_IGNORED = [
    'rename-by-default-under-flags',
    'misspelt-time-slicing',
    'env-beats-file',
    'list-strategy-not-under-plugin',
  ];

  test.each<any>(file.cases ?? file)('$name', ({ name, config, env, accepted, warnings, laterFromSource }) => {
    const faults = configFaults(parsed(config), { env });
    const verdict = faults.some(({ isRefused }) => isRefused) ? 'refused' : faults.length > 0 ? 'ignored' : 'fine';
    const isIgnored = warnings || laterFromSource || SILENTLY_IGNORED.includes(name);
    expect(verdict).toBe(!accepted || /exits/.test(laterFromSource) ? 'refused' : isIgnored ? 'ignored' : 'fine');
  });
});
