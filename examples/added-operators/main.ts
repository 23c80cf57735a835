// A cluster of operators that `add` fetched. They are made up, and their source is the folder upstream/, so this
// example needs no network. One command wrote operators/ and operators.lock.json, with glaze, which kiln depends on:
//
//   npx cdk8s-operator-kit add kiln@1.1.0 --from dir:upstream
//
// To try a bump, run `outdated`, change kiln's version to the one that it names, and run `fetch`.
import { App, Chart } from 'cdk8s';
import { Checks } from 'cdk8s-operator-kit';
import { GlazeOperator, Recipe } from './operators/glaze';
import { Firing, KilnOperator } from './operators/kiln';

const app = new App();
const studio = new Chart(app, 'studio');
Checks.of(studio).target({ kubernetes: '1.34', complete: true });

new GlazeOperator(studio, 'glaze', { version: '0.4.0' });
const kiln = new KilnOperator(studio, 'kiln', { version: '1.1.0' });

const celadon = new Recipe(studio, 'celadon', { spec: { oxides: { silica: 70, lime: 28, iron: 2 } } });
new Firing(studio, 'mugs', {
  metadata: { namespace: kiln.namespace },
  spec: { maxTemperature: 1280, atmosphere: 'Reducing', recipe: celadon.name },
});

app.synth();
