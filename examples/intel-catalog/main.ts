import { App, Chart } from 'cdk8s';
import { Bundle, Catalog, CatalogSource, IntelOperator, OperatorGroup, Subscription, Watch } from 'cdk8s-operator-kit';

const REGISTRY = 'registry.corp.example/operators';

const app = new App();

// To publish: a bundle for each release, and the catalog that upgrades one to the next. A release is one more version.
// To pin every image, add `new ImagePolicy(app, 'images', { lockFile: 'images.lock.json' })` and run `lock`.
const bundles = ['0.27.1', '0.28.0'].map(
  (version) =>
    new Bundle(app, `bundle-${version}`, {
      definition: IntelOperator.definitionFor({ version }),
      channels: ['stable'],
      image: `${REGISTRY}/intel-device-plugins-bundle:${version}`,
    }),
);
const catalog = new Catalog(app, 'catalog', { bundles });

// To install, once the images are built and pushed: a cluster with OLM follows the channel.
const chart = new Chart(app, 'intel', { namespace: 'intel-device-plugins' });
const catalogSource = new CatalogSource(chart, 'intel-catalog', {
  image: `${REGISTRY}/intel-catalog:latest`,
  pollIntervalMinutes: 30,
  createNamespace: true,
});
new OperatorGroup(chart, 'group', { watch: Watch.allNamespaces() });
new Subscription(chart, 'operator', { packageName: bundles[0].packageName, channel: 'stable', catalogSource });

app.synth();
for (const bundle of bundles) bundle.write(`out/bundle-${bundle.definition.version}`);
catalog.write('out/catalog');
