// NVIDIA's and AMD's device plugins in one cluster, with every image at a mirror. See docs/nvidia.md and docs/amd.md.
import { App, Chart } from 'cdk8s';
import { AmdGpuDevicePlugin, ImagePolicy, NodeTarget, NvidiaDevicePlugin } from 'cdk8s-operator-kit';

const app = new App();
new ImagePolicy(app, 'images', {
  mirrors: { 'nvcr.io': 'registry.corp.example/nvcr', 'docker.io': 'registry.corp.example/hub' },
  strict: true,
});
const chart = new Chart(app, 'gpus');

// A node with the label nvidia.com/device-plugin.config=notebooks offers each GPU to four pods.
new NvidiaDevicePlugin(chart, 'nvidia', {
  version: '0.20.0',
  nodes: new NodeTarget({ labels: { accelerator: 'nvidia' }, taints: ['accelerator=nvidia:NoSchedule'] }),
  runtimeClassName: 'nvidia',
  configs: { whole: {}, notebooks: { timeSlicing: { replicas: 4, renameByDefault: true } } },
  defaultConfig: 'whole',
});

new AmdGpuDevicePlugin(chart, 'amd', {
  version: '0.21.0',
  nodes: new NodeTarget({ labels: { accelerator: 'amd' }, taints: ['accelerator=amd:NoSchedule'] }),
  labeller: true,
});

app.synth();
