import { ApiObject, App, Chart } from 'cdk8s';
import * as kit from 'cdk8s-operator-kit';
import { Construct } from 'constructs';

export interface Workload {
  readonly count: number;
  readonly charts?: number;
  /** Splits each chart into this many constructs. */
  readonly groups?: number;
  /** Makes each group depend on the one before. */
  readonly chained?: boolean;
  readonly stock?: boolean;
  readonly policy?: boolean;
  readonly checks?: boolean;
  /** The version of Kubernetes that the app targets. */
  readonly target?: string;
}

/** The same object as bench/helm/templates/deployments.yaml. */
function addDeployment(scope: Construct, index: number): void {
  const name = `app-${index}`;
  const container = {
    name: 'main',
    image: `quay.io/corp/app-${index % 50}:1.2.3`,
    args: ['--port=8080', `--shard=${index}`],
    env: [
      { name: 'APP_NAME', value: name },
      { name: 'LOG_LEVEL', value: 'info' },
    ],
    ports: [{ name: 'http', containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
  };
  new ApiObject(scope, name, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'bench', labels: { app: name } },
    spec: {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers: [container] } },
    },
  });
}

const { count, charts = 1, groups = 1, chained, stock, policy, checks, target }: Workload = JSON.parse(process.argv[2]);
const app = stock ? new App() : new kit.FastApp();
if (policy) new kit.ImagePolicy(app, 'images', { mirrors: { 'quay.io': 'mirror.example/quay' } });
if (checks) kit.Checks.of(app);
if (target) kit.Checks.of(app).target({ kubernetes: target });

let made = 0;
for (let chartIndex = 0; chartIndex < charts; chartIndex++) {
  const chart = new Chart(app, `chart-${chartIndex}`);
  let previous: Construct | undefined;
  for (let groupIndex = 0; groupIndex < groups; groupIndex++) {
    const group = groups > 1 ? new Construct(chart, `group-${groupIndex}`) : chart;
    for (let index = 0; index < count / charts / groups; index++) addDeployment(group, made++);
    if (chained && previous) group.node.addDependency(previous);
    previous = group;
  }
}
app.synth();
