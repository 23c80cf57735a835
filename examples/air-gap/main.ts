// An operator and a vendor's manifests, for a cluster that can reach only registry.corp.example.
// The registries are made up, and so are the digests in images.lock.json. See docs/air-gap.md.
import { App, Chart } from 'cdk8s';
import { ImagePolicy, Manifests, Operator, OperatorDefinition } from 'cdk8s-operator-kit';

const app = new App();
new ImagePolicy(app, 'images', {
  overrides: { 'depot.example/vendor/uploader': 'depot.example/vendor/uploader:3.1.1' },
  lockFile: 'images.lock.json',
  mirrors: {
    'quay.example': 'registry.corp.example/quay',
    'depot.example': 'registry.corp.example/depot',
  },
  // Synth fails if any image may still be pulled from outside.
  strict: true,
});
const chart = new Chart(app, 'prod');

const definition = new OperatorDefinition({
  name: 'search-operator',
  version: '2.1.0',
  image: 'quay.example/corp/search-operator',
  operands: { indexer: 'quay.example/corp/indexer:7.2' },
});
new Operator(chart, 'search', { definition, namespace: 'search', createNamespace: true });

// One image is in a container, one in a flag, and one in YAML that a ConfigMap holds.
new Manifests(chart, 'backup', { path: 'backup.yaml' });

app.synth();
