import { App, Chart } from 'cdk8s';
import * as kit from 'cdk8s-operator-kit';

const { clusters, stock }: { clusters: number; stock?: boolean } = JSON.parse(process.argv[2]);
const app = stock ? new App() : new kit.FastApp();
const nodes = new kit.NodeTarget({ labels: { pool: 'accel' }, taints: ['accelerator=intel:NoSchedule'] });

for (let index = 0; index < clusters; index++) {
  const chart = new Chart(app, `cluster-${index}`);
  kit.Checks.of(chart).markCluster();
  new kit.ImagePolicy(chart, 'images', { mirrors: { 'docker.io': `mirror-${index}.example/hub` } });
  const operator = new kit.IntelOperator(chart, 'intel', { version: '0.36.0' });
  new kit.IntelGpuDevicePlugin(chart, 'gpu', { operator, nodes, sharedDevNum: 4 });
  new kit.IntelQatDevicePlugin(chart, 'qat', { operator, nodes });
  new kit.IntelSgxDevicePlugin(chart, 'sgx', { operator, nodes });
}
app.synth();
