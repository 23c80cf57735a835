import { App, Chart } from 'cdk8s';
import * as kit from 'cdk8s-operator-kit';

const OPERATORS_PER_SCOPE = 4;

const { scopes }: { scopes: number } = JSON.parse(process.argv[2]);
const app = new App();
const chart = new Chart(app, 'scopes', { namespace: 'ops' });
const operator = new kit.NamespaceScopeOperator(chart, 'nss', { version: '4.3.6' });

for (let scope = 0; scope < scopes; scope++) {
  const managedOperators = Array.from({ length: OPERATORS_PER_SCOPE }, (_, index) => {
    const name = `operator-${scope}-${index}`;
    const permissions = [{ apiGroups: [`${name}.example.com`], resources: ['widgets'], verbs: ['get', 'list'] }];
    const definition = new kit.OperatorDefinition({
      name,
      version: '1.0.0',
      image: `quay.io/corp/${name}`,
      permissions,
    });
    return new kit.Operator(chart, name, { definition });
  });
  const namespaceMembers = [`team-${scope}`, 'shared'];
  new kit.NamespaceScope(chart, `scope-${scope}`, { operator, namespaceMembers, managedOperators });
}
app.synth();
