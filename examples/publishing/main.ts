import { existsSync } from 'node:fs';
import { App, Chart } from 'cdk8s';
import { Bundle, Catalog, CatalogSource, HelmChart, OperatorDefinition } from 'cdk8s-operator-kit';

// A release pipeline sets these. The next release is one more VERSION.
const { VERSION = '1.0.0', REGISTRY = 'registry.corp.example/kiln' } = process.env;

const app = new App();
const definition = OperatorDefinition.fromManifests('manifests.yaml', {
  version: VERSION,
  image: `${REGISTRY}/operator:${VERSION}`,
});
const bundle = new Bundle(app, 'bundle', { definition, image: `${REGISTRY}/bundle:${VERSION}` });
const helmChart = new HelmChart(app, 'chart', { definition, values: { logLevel: { flag: '--zap-log-level' } } });

// published/ holds the catalog as it was last pushed.
const catalog = new Catalog(app, 'catalog', {
  bundles: [bundle],
  existing: existsSync('published') ? 'published' : undefined,
  linkByVersion: true,
  baseImage: 'scratch',
});

// What a cluster with OLM needs in order to see the catalog. Its image holds the data alone.
new CatalogSource(new Chart(app, 'catalog-source'), 'kiln', {
  image: `${REGISTRY}/catalog:latest`,
  extractContent: true,
  pollIntervalMinutes: 30,
});

app.synth();
bundle.write('out/bundle');
helmChart.write('out/chart');
catalog.write('out/catalog');
