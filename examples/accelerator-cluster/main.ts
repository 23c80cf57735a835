import * as path from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import {
  Checks,
  IntelDevice,
  IntelGpuDevicePlugin,
  IntelOperator,
  IntelQatDevicePlugin,
  IntelSgxDevicePlugin,
  NodeTarget,
  Operator,
  OperatorDefinition,
} from 'cdk8s-operator-kit';

// The only edit in a bump.
const INTEL_VERSION = '0.36.0';

const app = new App();
const chart = new Chart(app, 'accelerators', { disableResourceNameHashes: true });
Checks.of(chart).target({ kubernetes: '1.34' });
const nodes = new NodeTarget({ labels: { pool: 'accel' }, taints: ['accelerator=intel:NoSchedule'] });

// Given an operator, a plugin is a custom resource.
const intel = new IntelOperator(chart, 'intel', {
  version: INTEL_VERSION,
  devices: [IntelDevice.GPU, IntelDevice.SGX],
});
new IntelGpuDevicePlugin(chart, 'gpu', { operator: intel, nodes, sharedDevNum: 4 });
new IntelSgxDevicePlugin(chart, 'sgx', { operator: intel, nodes, enclaveLimit: 110, provisionLimit: 110 });

// Given a version, it is the DaemonSet that the operator would make.
new IntelQatDevicePlugin(chart, 'qat', { version: INTEL_VERSION, namespace: intel.namespace, nodes });

// An operator of your own, and a resource for it, which synth checks against the CRD.
const definition = new OperatorDefinition({
  name: 'search-operator',
  version: '2.1.0',
  image: 'quay.io/corp/search-operator',
  operands: { indexer: 'quay.io/corp/indexer:7.2' },
  crds: [path.join(__dirname, 'crds')],
  permissions: [
    { apiGroups: ['search.example.com'], resources: ['searchindexes'], verbs: ['get', 'list', 'watch'] },
    { apiGroups: ['search.example.com'], resources: ['searchindexes/status'], verbs: ['update'] },
    { apiGroups: ['apps'], resources: ['statefulsets'], verbs: ['get', 'list', 'watch', 'create', 'update'] },
  ],
});
const search = new Operator(chart, 'search', { definition, namespace: 'search', createNamespace: true });
new ApiObject(chart, 'products', {
  apiVersion: 'search.example.com/v1',
  kind: 'SearchIndex',
  metadata: { name: 'products', namespace: search.namespace },
  spec: { shards: 3, accelerator: 'gpu' },
});

app.synth();

const kinds = chart.node
  .findAll()
  .filter(ApiObject.isApiObject)
  .map(({ kind }) => kind);
console.log(`Wrote ${kinds.length} objects to ${path.join(app.outdir, 'accelerators.k8s.yaml')}:`);
for (const kind of new Set(kinds)) console.log(`  ${kinds.filter((other) => other === kind).length} ${kind}`);
console.log(`
Apply them to a cluster that has cert-manager, which Intel's webhooks need:
  npx cdk8s-operator-kit apply ${app.outdir}`);
