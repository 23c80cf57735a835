import { InstallMethod, InstallMode, Operator, OperatorDefinition, Watch } from '../../src/constructs/operator';
import { accessIn, AccessSet, rulesFor } from '../../src/core/kube/access';
import { podTemplatesOf } from '../../src/core/kube/pods';
import { findBundles } from '../../src/core/olm/bundle/read';
import { copyLabelValue, copyName } from '../../src/core/vendors/namespace-scope/names';
import { readObjects } from '../../src/core/yaml/read';
import { grantIn, scopeChart, watchOf } from '../constructs/vendors/namespace-scope/fixtures';
import { FORMS, synthForm } from '../constructs/vendors/namespace-scope/forms';
import { findingsIn } from '../support/check';
import { reference } from '../support/files';
import { captureWarnings, only } from '../support/synth';

const warnings = captureWarnings();
const read = (file: string) => readObjects(reference('namespace-scope', file)).map(({ object }) => object);
const ofKind = (objects: any[], kind: string) => objects.filter((object) => object.kind === kind);
const withoutProse = (value: unknown) =>
  JSON.parse(JSON.stringify(value, (key, each) => (key === 'description' ? undefined : each)));

test("the operator has the deployment, permissions and install modes of IBM's CSV, and its CRD", () => {
  const published = only(read('bundle/manifests'), 'ClusterServiceVersion');
  const objects = scopeChart('ops', { install: InstallMethod.CSV }).synth();
  const essence = ({ metadata, spec }: any) => ({
    name: metadata.name,
    deployments: spec.install.spec.deployments,
    access: ['permissions', 'clusterPermissions'].map((list) => rulesFor(accessIn(spec.install.spec[list][0].rules))),
    modes: spec.installModes.filter(({ supported }: any) => supported).map(({ type }: any) => type),
  });
  expect(essence(only(objects, 'ClusterServiceVersion'))).toEqual(essence(published));
  expect(only(objects, 'CustomResourceDefinition').spec).toEqual(withoutProse(read('crd')[0].spec));
});

describe.each(Object.keys(FORMS))('the working form %s', (form) => {
  const input = read(`captures/targeting-${form}.input.yaml`);
  const home = ofKind(input, 'NamespaceScope')[0].metadata.namespace;

  /** Each operator's name, restart label and WATCH_NAMESPACE. */
  const steering = (objects: any[]) => [
    ...objects
      .flatMap(podTemplatesOf)
      .filter(({ name }) => name.startsWith('operator'))
      .map(({ name, template }) => [
        name,
        template.metadata.labels.operator,
        template.spec.containers[0].env.filter((each: any) => each.name === 'WATCH_NAMESPACE'),
      ]),
    ...ofKind(objects, 'Subscription').map(({ spec }) => [spec.name, spec.config.env]),
  ];

  test('has the scopes, variables, labels and injector list that were applied', () => {
    const ours = synthForm(form, home);
    expect(ofKind(ours, 'NamespaceScope')).toEqual(ofKind(input, 'NamespaceScope'));
    expect(steering(ours)).toEqual(steering(input));
    const marker = (objects: any[]) => objects.filter(({ metadata }) => metadata.name.startsWith('scope-marker'));
    expect(marker(ours)).toEqual(marker(input));
    for (const kind of ['Role', 'RoleBinding']) {
      expect(only(ours, kind, 'nss-workload-watch')).toEqual(only(input, kind, 'nss-workload-watch'));
    }
    expect(warnings).toEqual([]);
  });

  test('has a grant that covers each Role that the real operator projected', () => {
    const ours = synthForm(form, home);
    const copies = ofKind(read(`captures/targeting-${form}.after.yaml`), 'Role');
    expect(copies).toHaveLength(5);
    for (const { metadata, rules } of copies) {
      const [role, binding] = grantIn(ours, metadata.namespace);
      expect(binding).toEqual(grantIn(input, metadata.namespace)[1]);
      expect(accessIn(rules).filter((access) => !new AccessSet(accessIn(role.rules)).covers(access))).toEqual([]);
    }
  });

  test('as it was applied breaks no NamespaceScope rule', () => {
    expect(findingsIn(input).filter(({ ruleId }) => ruleId.startsWith('namespace-scope'))).toEqual([]);
  });
});

test('the form that left an operator with a stale list is an error', () => {
  const findings = findingsIn(read('captures/targeting-subscription-cr-per-operator-shared-configmap.input.yaml'));
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
    { ruleId: 'namespace-scope-shared-configmap' },
  ]);
});

test("diff's revoking commands use the names and the label of the real operator's copies", () => {
  for (const { metadata, subjects } of ofKind(read('captures/targeting-csv.after.yaml'), 'RoleBinding')) {
    const { name, namespace } = subjects[0];
    expect(metadata.name).toBe(copyName(name, name, namespace));
    expect(metadata.labels['namespace-scope-configmap']).toBe(
      copyLabelValue(metadata.labels['app.kubernetes.io/name'], namespace),
    );
  }
});

describe.each([InstallMethod.MANIFESTS, InstallMethod.CSV])('installed as %s', (install) => {
  test('each published bundle that may watch its own namespace can be steered, under a grant that covers it', () => {
    const definitions = findBundles(reference('bundles')).map((folder) => OperatorDefinition.fromBundle(folder));
    // Soteria owns APIServices, which only OLM sets up.
    const steerable = definitions
      .filter(({ name }) => install === InstallMethod.CSV || name !== 'soteria')
      .filter(({ installModes }) => installModes.includes(InstallMode.OWN_NAMESPACE));
    expect(steerable.length).toBeGreaterThan(10);
    for (const definition of steerable) {
      const { chart, scope, synth } = scopeChart();
      const operator = new Operator(chart, 'imported', { definition, install, watch: Watch.ownNamespace() });
      scope('team', { namespaceMembers: ['x'], managedOperators: [operator] });
      const variables = synth()
        .flatMap(podTemplatesOf)
        .flatMap(({ template }) => template.spec.containers.flatMap(({ env }: any) => env ?? []));
      const watching = variables.filter(({ name }) => name === 'WATCH_NAMESPACE');
      expect(watching).toEqual(Array(Math.max(watching.length, 1)).fill(watchOf('team')));
    }
  }, 240_000);
});
