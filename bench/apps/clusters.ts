import * as path from 'node:path';
import { Chart } from 'cdk8s';
import * as kit from 'cdk8s-operator-kit';

const { clusters, bundles }: { clusters: number; bundles: string[] } = JSON.parse(process.argv[2]);
const REGISTRIES = ['docker.io', 'ghcr.io', 'nvcr.io', 'quay.io'];
const app = new kit.FastApp();

for (let index = 0; index < clusters; index++) {
  const chart = new Chart(app, `cluster-${index}`);
  kit.Checks.of(chart).markCluster();
  kit.Checks.of(chart).target({ kubernetes: '1.34' });
  const mirrors = Object.fromEntries(REGISTRIES.map((host) => [host, `mirror-${index}.example/${host}`]));
  new kit.ImagePolicy(chart, 'images', { mirrors });
  for (const folder of bundles) {
    const name = path.basename(folder);
    const definition = kit.OperatorDefinition.fromBundle(folder);
    new kit.Operator(chart, name, { definition, namespace: name, createNamespace: true });
  }
}
app.synth();
