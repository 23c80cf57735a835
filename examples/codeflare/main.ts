// CodeFlare from the community catalog, held at 0.2.3, with an MCAD of your own build and a stock InstaScale.
import { ApiObject, App, Chart } from 'cdk8s';
import { CodeFlareOperator, InstaScale, Mcad } from 'cdk8s-operator-kit';

const app = new App();
const chart = new Chart(app, 'codeflare');

const operator = new CodeFlareOperator(chart, 'operator', { version: '0.2.3' });

const namespace = 'batch';
new ApiObject(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
new Mcad(chart, 'mcad', {
  operator,
  namespace,
  controllerImage: 'registry.example.com/platform/mcad-controller:v1.34.1-fix2',
  preemptionEnabled: true,
});
new InstaScale(chart, 'instascale', { operator, namespace, maxScaleoutAllowed: 8 });

app.synth();
