// Four operators share a namespace. Two follow one scope, the third follows another, and the fourth is left alone.
import { ApiObject, App, Chart } from 'cdk8s';
import { NamespaceScope, NamespaceScopeOperator, Operator, OperatorDefinition } from 'cdk8s-operator-kit';

const app = new App();
const chart = new Chart(app, 'cp4d', { namespace: 'cp4d-operators' });

for (const name of ['cp4d-operators', 'namespace-x', 'namespace-y', 'namespace-z']) {
  new ApiObject(chart, name, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
}

function operator(name: string): Operator {
  const definition = new OperatorDefinition({
    name,
    version: '1.0.0',
    image: `quay.io/example/${name}`,
    permissions: [{ apiGroups: [`${name}.example.com`], resources: ['widgets'], verbs: ['get', 'list', 'watch'] }],
  });
  return new Operator(chart, name, { definition });
}

const nss = new NamespaceScopeOperator(chart, 'nss', { version: '4.3.6' });

new NamespaceScope(chart, 'common-service', {
  operator: nss,
  namespaceMembers: ['namespace-x', 'namespace-y'],
  managedOperators: [operator('operator1'), operator('operator2')],
  configmapName: 'cp4d-scope',
  restartLabels: { operator: 'cp4d' },
});

new NamespaceScope(chart, 'common-service1', {
  operator: nss,
  namespaceMembers: ['namespace-z'],
  managedOperators: [operator('operator3')],
  configmapName: 'cp4d-scope1',
  restartLabels: { operator: 'cp4d1' },
});

operator('operator4');

app.synth();
