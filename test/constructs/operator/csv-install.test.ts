import { App, Chart, Testing } from 'cdk8s';
import { Checks } from '../../../src/constructs/app/checks';
import {
  ClusterServiceVersion,
  InstallMethod,
  InstallMode,
  Operator,
  OperatorGroup,
  Watch,
} from '../../../src/constructs/operator';
import { captureWarnings, newChart, only } from '../../support/synth';
import {
  containerIn,
  CONVERSION,
  define,
  install,
  namesOf,
  READ_NODES,
  READ_PODS,
  VALIDATING,
  WIDGET_RULE,
  widgetCrdFile,
} from './fixtures';

const warnings = captureWarnings();
const CSV = { install: InstallMethod.CSV, namespace: 'ops' };
const addOperator = (chart: Chart, name: string, watch?: Watch) =>
  new Operator(chart, name, { definition: define({ name }), watch, ...CSV });

test('a CSV comes last, after all that OLM does not make for it', () => {
  const definition = define({
    permissions: [READ_PODS],
    clusterPermissions: [READ_NODES],
    crds: [widgetCrdFile()],
    webhooks: [VALIDATING],
  });
  const objects = install(definition, { ...CSV, watch: Watch.namespaces('x'), replaces: 'search.v1.0.0' });
  expect(namesOf(objects).filter((name) => !name.includes('Binding'))).toEqual([
    'CustomResourceDefinition widgets.corp.example',
    'ServiceAccount ops/search',
    'Role ops/search',
    'Role x/search.ops',
    'ClusterRole search.ops',
    'OperatorGroup ops/ops',
    'ClusterServiceVersion ops/search.v2.1.0',
  ]);
  expect(only(objects, 'OperatorGroup').spec).toEqual({ targetNamespaces: ['x'] });
  expect(objects.at(-1).spec).toMatchObject({
    replaces: 'search.v1.0.0',
    webhookdefinitions: [
      { type: 'ValidatingAdmissionWebhook', deploymentName: 'search', containerPort: 443, targetPort: 9443 },
    ],
  });
  expect(containerIn(objects).env[0].valueFrom.fieldRef.fieldPath).toBe("metadata.annotations['olm.targetNamespaces']");
  expect(warnings).toEqual([]);
});

test('relatedImages follows an image or operand that an option changes', () => {
  const options = { ...CSV, image: 'corp/fork:1', env: [{ name: 'RELATED_IMAGE_DB', value: 'corp/db:2' }] };
  const { metadata, spec } = install(define({ operands: { db: 'corp/db:1' } }), options).at(-1);
  expect(spec.relatedImages).toEqual([
    { name: 'db', image: 'corp/db:2' },
    { name: 'manager', image: 'corp/fork:1' },
  ]);
  expect(metadata.annotations.containerImage).toBe('corp/fork:1');
});

test('a converted CRD already names the Service that OLM will make', () => {
  const objects = install(define({ crds: [widgetCrdFile()], webhooks: [CONVERSION] }), CSV);
  expect(only(objects, 'CustomResourceDefinition').spec.conversion.webhook.clientConfig).toEqual({
    service: { name: 'search-service', namespace: 'ops', path: '/convert', port: 443 },
  });
});

test('what OLM would never bring up is refused as a CSV, though it installs as manifests', () => {
  const everything = define({ webhooks: [{ ...VALIDATING, rules: [{ ...WIDGET_RULE, apiGroups: ['*'] }] }] });
  const converting = define({
    crds: [widgetCrdFile()],
    webhooks: [CONVERSION],
    installModes: [InstallMode.OWN_NAMESPACE],
  });
  const long = define({ name: 'a'.repeat(60) });
  expect(() => install(everything, CSV)).toThrow(/OLM refuses the webhook vwidget.corp.example.*API group "\*"/);
  expect(() => install(converting, CSV)).toThrow(/installModes is \["OwnNamespace"\].*conversion webhook/);
  expect(() => install(long, CSV)).toThrow(/the CSV's name is .*at most 63/);
  for (const definition of [everything, converting, long]) {
    expect(namesOf(install(definition, { namespace: 'ops' }), /Deployment/)).toHaveLength(1);
  }
});

test('ClusterServiceVersion writes the same CSV, and nothing else', () => {
  const chart = newChart();
  const definition = define({ permissions: [READ_PODS], operands: { db: 'corp/db:1' } });
  const csv = new ClusterServiceVersion(chart, 'csv', { definition, namespace: 'ops' });
  expect(Testing.synth(chart)).toEqual([install(definition, CSV).at(-1)]);
  expect(csv.name).toBe('search.v2.1.0');
});

describe('the OperatorGroup of a namespace', () => {
  test('is shared by its CSV installs, across charts', () => {
    const app = new App();
    const charts = ['a', 'b'].map((id) => new Chart(app, id));
    for (const chart of charts) addOperator(chart, chart.node.id);
    expect(
      namesOf(
        charts.flatMap((chart) => Testing.synth(chart)),
        /Group/,
      ),
    ).toEqual(['OperatorGroup ops/ops']);
  });

  test('has no targets for all namespaces', () => {
    expect(only(install(define(), { ...CSV, watch: Watch.allNamespaces() }), 'OperatorGroup').spec).toEqual({});
  });

  test('refuses a second watch, naming both operators, but not the same one spelt otherwise', () => {
    const chart = newChart();
    addOperator(chart, 'a');
    addOperator(chart, 'b', Watch.namespaces('ops'));
    expect(() => addOperator(chart, 'c', Watch.allNamespaces())).toThrow(
      /^test\/c: watch is "all namespaces"\. test\/a watches ops/,
    );
  });

  test('says so when the watch that clashes is a default', () => {
    const chart = newChart();
    new OperatorGroup(chart, 'group', { namespace: 'ops' });
    expect(() => addOperator(chart, 'a')).toThrow(/^test\/a: watch, by default, is "ops"\. test\/group watches all/);
  });

  test('goes with a chart that is marked as a cluster once it is filled', () => {
    const app = new App();
    const [first, second] = ['a', 'b'].map((id) => new Chart(app, id));
    new OperatorGroup(first, 'group', { namespace: 'ops', name: 'mine', watch: Watch.ownNamespace() });
    addOperator(second, 'b');
    Checks.of(first).markCluster();
    expect(() => addOperator(first, 'c', Watch.allNamespaces())).toThrow(/a\/group watches ops/);
    expect([first, second].map((chart) => namesOf(Testing.synth(chart), /Group/))).toEqual([
      ['OperatorGroup ops/mine'],
      ['OperatorGroup ops/ops'],
    ]);
  });

  describe.each(['before', 'after'])('declared %s an operator', (when) => {
    const synthWith = (declare: (chart: Chart) => unknown) => {
      const chart = newChart({ namespace: 'ops' });
      if (when === 'before') declare(chart);
      const operator = addOperator(chart, 'a');
      if (when === 'after') declare(chart);
      expect(operator.apiObjects.map(({ kind }) => kind)).not.toContain('OperatorGroup');
      return namesOf(Testing.synth(chart), /Group/);
    };

    test('takes the place of the generated one', () => {
      const groups = synthWith(
        (chart) => new OperatorGroup(chart, 'group', { name: 'mine', watch: Watch.ownNamespace() }),
      );
      expect(groups).toEqual(['OperatorGroup ops/mine']);
    });

    test('as existing leaves none, and no warning', () => {
      expect(synthWith((chart) => OperatorGroup.fromExisting(chart, 'group'))).toEqual([]);
      expect(warnings).toEqual([]);
    });

    test('must target what the operator watches', () => {
      const watch = Watch.namespaces('x');
      expect(() => synthWith((chart) => OperatorGroup.fromExisting(chart, 'group', { watch }))).toThrow(
        /only one OperatorGroup/,
      );
    });
  });

  test('cannot be declared twice, or with no namespace', () => {
    const chart = newChart();
    new OperatorGroup(chart, 'a', { namespace: 'ops' });
    expect(() => OperatorGroup.fromExisting(chart, 'b', { namespace: 'ops' })).toThrow(/^test\/b: test\/a is already/);
    expect(() => new OperatorGroup(chart, 'c')).toThrow(/^test\/c: namespace is missing/);
  });

  test('is never added to openshift-operators, which comes with one for all namespaces', () => {
    const options = { ...CSV, namespace: 'openshift-operators' };
    expect(namesOf(install(define({ permissions: [READ_PODS] }), options), /Group|ClusterRole$/)).toEqual([
      'ClusterRole search.openshift-operators.all-namespaces',
    ]);
    expect(warnings).toEqual([]);
    expect(() => install(define(), { ...options, watch: Watch.ownNamespace() })).toThrow(/targets all namespaces/);
  });
});
