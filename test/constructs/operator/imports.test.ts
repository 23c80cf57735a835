import { Testing } from 'cdk8s';
import { InstallMethod, Operator, OperatorDefinition } from '../../../src';
import { widgetBundle, widgetCrd, widgetCsv } from '../../support/bundles';
import { tempFile } from '../../support/files';
import { configMap, hook, workload } from '../../support/import-fixtures';
import { captureWarnings, newChart, only } from '../../support/synth';
import { csvOf, define, install, widgetCrdFile } from './fixtures';

const warnings = captureWarnings();

const imported = (objects: object[], options = {}) => OperatorDefinition.fromManifests(tempFile(objects), options);
const namesIn = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
const podOf = (object: any) => object.spec.template.spec;

describe('omit', () => {
  test('settles two imports that each embed another release of one thing', () => {
    const embedding = (name: string, release: string) => {
      const crd = widgetCrd();
      crd.metadata.labels = { release };
      return imported([workload('Deployment', name), workload('DaemonSet', 'a-discovery-worker', `d:${release}`), crd]);
    };
    const synth = (omit?: any[]) => {
      const chart = newChart({ namespace: 'ops' });
      new Operator(chart, 'east', { definition: embedding('east', 'one') });
      new Operator(chart, 'west', { definition: embedding('west', 'two'), omit });
      return Testing.synth(chart);
    };
    expect(synth).toThrow('widgets.corp.example');
    warnings.splice(0);
    const objects = synth([{ name: '*-discovery*' }, { kind: 'CustomResourceDefinition', name: '*.corp.example' }]);
    expect(objects).toHaveLength(4);
    expect(podOf(only(objects, 'DaemonSet')).containers[0].image).toBe('d:one');
    expect(warnings).toEqual([]);
  });

  test('on an import holds before the operator is chosen, and the account is not made again', () => {
    const operator = workload('Deployment', 'mill');
    podOf(operator).serviceAccountName = 'shared';
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'shared' } };
    const omit = [{ apiGroup: 'apps', name: 'other-*' }, { apiGroup: '' }];
    const definition = imported([workload('Deployment', 'other-operator'), operator, account], { omit });
    expect(namesIn(install(definition))).toEqual(['Deployment/mill']);
    expect(warnings.filter((warning) => warning.includes('omit['))).toEqual([]);
  });

  test("takes a bundle's deployment and CRD out of its CSV too", () => {
    const csv = widgetCsv();
    csv.spec.install.spec.deployments.push({ name: 'console', spec: workload('Deployment', 'console').spec });
    const omit = [{ kind: 'Deployment', name: 'console' }, { kind: 'CustomResourceDefinition' }];
    const definition = OperatorDefinition.fromBundle(widgetBundle({}, csv), { omit });
    expect(definition._toBundleContents()).toMatchObject({ objects: [], warnings: [] });
    expect(csvOf(definition).spec).toMatchObject({
      customresourcedefinitions: { owned: [] },
      install: { spec: { deployments: [{ name: 'widget' }] } },
    });
  });

  test('reaches what an install makes', () => {
    expect(namesIn(install(define(), { omit: [{ kind: 'Namespace' }, { kind: 'ServiceAccount' }] }))).toEqual([
      'Deployment/search',
    ]);
    expect(warnings.filter((warning) => warning.includes('omit['))).toEqual([]);
  });

  test.each([
    [{ kind: 'Deploymnt' }, 'The nearest kind is "Deployment".'],
    [{ kind: 'Deployment', apiGroup: 'app' }, 'The nearest apiGroup is "apps".'],
    [{ kind: 'Deployment', name: 'sea*rch*h' }, 'The nearest name is "search".'],
  ])('%j warns that it matches nothing', (match, hint) => {
    expect(install(define(), { omit: [match] })).toEqual(install(define()));
    expect(warnings).toEqual([expect.stringMatching(/^warning: test\/op: omit\[0\] is .*, which matches nothing/)]);
    expect(warnings[0]).toContain(hint);
  });

  test('on an import warns that it matches nothing', () => {
    install(imported([workload('Deployment', 'mill')], { omit: [{ name: 'mil' }] }));
    expect(warnings).toEqual([
      expect.stringMatching(/fromManifests: .*omit\[0\] is {"name":"mil"}, which matches nothing/),
    ]);
  });

  test('refuses an entry that would match everything', () => {
    expect(() => install(define(), { omit: [{}] })).toThrow('test/op: omit[0] is {}. That would match every object.');
  });
});

test('manifests and bundles leave out the hooks that Helm never installs', () => {
  const hooks = [configMap('wipe', {}, hook('pre-delete')), configMap('seed', {}, hook('pre-install'))];
  const bundle = widgetBundle({ 'manifests/a.yaml': [hooks[0]], 'manifests/b.yaml': [hooks[1]] });
  const manifests = [workload('Deployment', 'mill'), ...hooks, configMap('seed', {}, hook('post-delete'))];
  for (const definition of [imported(manifests), OperatorDefinition.fromBundle(bundle)]) {
    expect(only(install(definition), 'ConfigMap').metadata).toMatchObject({ name: 'seed', ...hook('pre-install') });
  }
});

test.each(['DaemonSet', 'StatefulSet'])('an import may have only a %s, which no CSV can run', (kind) => {
  const agent = workload(kind, 'agent', undefined, { namespace: 'ops' });
  const definition = imported([agent]);
  expect(definition).toMatchObject({ name: 'agent', version: '1.0.0' });
  expect(install(definition, { namespace: 'ops' })).toEqual([agent]);
  const changed = install(definition.withChanges({ deploymentName: 'other' }), { env: [{ name: 'A', value: 'b' }] });
  expect(podOf(only(changed, kind, 'other')).containers[0].env).toEqual([{ name: 'A', value: 'b' }]);
  expect(() => install(definition, { install: InstallMethod.CSV })).toThrow(
    `agent is a ${kind}, and a CSV can run only`,
  );
});

test('a new image moves every workload that held the old one, and pull secrets follow', () => {
  const old = 'quay.example/probe:v1.0.0';
  const definition = imported([
    workload('Deployment', 'probe', old),
    workload('DaemonSet', 'agent', old),
    workload('StatefulSet', 'store'),
  ]);
  const objects = install(definition, { image: 'mirror.example/probe:2', imagePullSecrets: ['login'] });
  expect(podOf(only(objects, 'DaemonSet'))).toMatchObject({
    containers: [{ image: 'mirror.example/probe:2' }],
    imagePullSecrets: [{ name: 'login' }],
  });
  expect(podOf(only(objects, 'StatefulSet')).containers[0].image).toBe('quay.example/corp/store:v1.0.0');
  expect(podOf(only(install(definition), 'DaemonSet')).containers[0].image).toBe(old);
});

describe('fromManifests', () => {
  const deployments = (...names: string[]) => names.map((name) => workload('Deployment', name));

  test('keeps a doubtful choice of operator, and warns until it is told', () => {
    const objects = deployments('sync-cert-controller', 'sync', 'sync-webhook');
    expect(imported(objects).deploymentName).toBe('sync-cert-controller');
    install(imported(objects, { deploymentName: 'sync-cert-controller' }));
    install(imported(objects, { name: 'sync' }));
    expect(warnings).toEqual([]);
    install(imported(objects));
    expect(warnings).toEqual([expect.stringContaining('is taken for the operator, though it may be sync.')]);
  });

  test('keeps a name that lost "-manager", and warns', () => {
    const definition = imported(deployments('cert-manager-cainjector', 'cert-manager', 'cert-manager-webhook'));
    install(definition);
    expect(definition.name).toBe('cert');
    expect(warnings).toEqual([expect.stringContaining('named "cert", though it seems to be called "cert-manager"')]);
  });

  test('is silent where the choice is plain', () => {
    install(imported(deployments('mill-webhook', 'mill-controller-manager', 'redis')));
    expect(warnings).toEqual([]);
  });
});

test('an import with a new version and its old CRDs warns when it is installed, and only then', () => {
  const bundle = OperatorDefinition.fromBundle(widgetBundle());
  expect(bundle.withChanges({ version: '1.1.0' })._toBundleContents().warnings).toEqual([]);
  install(bundle.withChanges({ version: '1.1.0', crds: [widgetCrdFile()] }));
  install(define().withChanges({ version: '3.0.0' }));
  install(imported([workload('Deployment', 'mill')], { version: '4.0.0' }));
  expect(warnings).toEqual([]);
  install(bundle.withChanges({ version: '1.1.0' }).withChanges({ replicas: 2 }));
  install(imported([workload('Deployment', 'mill')]).withChanges({ version: '1.1.0' }));
  const warning = expect.stringMatching(
    /changed to 1.1.0, but its CRDs and roles are still those of 1.0.0.*fromPackage/,
  );
  expect(warnings).toEqual([warning, warning]);
});
