import {
  Certificates,
  InstallMethod,
  InstallMode,
  OperatorDefinition,
  OperatorDefinitionChanges,
  Watch,
} from '../../src/operator';
import { tempFile } from '../support/files';
import { captureWarnings, only } from '../support/synth';
import {
  CA_PEM,
  containerIn,
  csvOf,
  install,
  kubebuilderObjects,
  LEASES,
  namesOf,
  READ_NODES,
  READ_PODS,
  templateIn,
} from './fixtures';

const warnings = captureWarnings();
const read = (objects = kubebuilderObjects(), options?: OperatorDefinitionChanges) =>
  OperatorDefinition.fromManifests(tempFile(objects), options);
const byName = (objects: any[]) => Object.fromEntries(namesOf(objects).map((name, index) => [name, objects[index]]));
const edited = (edit: (objects: any[]) => unknown) => {
  const objects = kubebuilderObjects();
  edit(objects);
  return objects;
};
const watching = (variable: object) =>
  edited((objects) => {
    containerIn(objects).env = [{ name: 'WATCH_NAMESPACE', ...variable }];
    delete only(objects, 'CustomResourceDefinition').spec.conversion;
  });

test("the name, version and operator's container are worked out, past a sidecar", () => {
  expect(read()).toMatchObject({
    name: 'mill',
    version: '1.4.0',
    image: 'quay.example/corp/mill:v1.4.0',
    installModes: ['AllNamespaces'],
  });
});

test('a plain install gives the same objects back', () => {
  expect(byName(install(read()))).toEqual(byName(kubebuilderObjects()));
  expect(warnings).toEqual([]);
});

test("in another namespace it gives what upstream's manifests would be there", () => {
  expect(byName(install(read(), { namespace: 'ops', createNamespace: true }))).toEqual(
    byName(kubebuilderObjects('ops')),
  );
});

test('manifests with no namespace of their own are put in one', () => {
  const bare = kubebuilderObjects('system').slice(1);
  for (const { metadata } of bare) delete metadata.namespace;
  const objects = install(read(bare), { namespace: 'ops' });
  expect(byName(objects)).toEqual(byName(kubebuilderObjects('ops').slice(1)));
});

test('an object in another namespace stays there, and its subject moves', () => {
  const binding = {
    ...only(kubebuilderObjects(), 'RoleBinding'),
    metadata: { name: 'auth', namespace: 'kube-system' },
  };
  const moved = only(install(read([...kubebuilderObjects(), binding]), { namespace: 'ops' }), 'RoleBinding', 'auth');
  expect([moved.metadata.namespace, moved.subjects[0].namespace]).toEqual(['kube-system', 'ops']);
});

test('a namespace that comes with the cluster is not owned', () => {
  expect(namesOf(install(read(kubebuilderObjects('openshift-operators'))), /^Namespace/)).toEqual([]);
});

test("options change the operator's container and leave the sidecar alone", () => {
  const objects = install(read(), { image: 'corp/fork:1', env: [{ name: 'A', value: 'b' }] });
  expect(containerIn(objects)).toMatchObject({ image: 'corp/fork:1', env: [{ name: 'A', value: 'b' }] });
  expect(containerIn(objects, 'kube-rbac-proxy')).toEqual(containerIn(kubebuilderObjects(), 'kube-rbac-proxy'));
  expect(read(undefined, { containerName: 'kube-rbac-proxy' }).image).toContain('proxy');
});

test.each([
  [Certificates.openShiftServiceCa(), 'webhook-server-cert', 'inject-cabundle'],
  [Certificates.fromSecret('mine', CA_PEM), 'mine', btoa(CA_PEM)],
])(
  "another source of certificates takes cert-manager's place, under upstream's names (%#)",
  (certificates, secretName, mark) => {
    const objects = install(read(), { certificates });
    expect(namesOf(objects).sort()).toEqual(namesOf(kubebuilderObjects(), /^(?!Issuer|Certificate)/).sort());
    expect(JSON.stringify(objects)).not.toContain('cert-manager');
    expect(templateIn(objects).spec.volumes).toEqual([{ name: 'cert', secret: { secretName } }]);
    expect(objects.filter((object) => JSON.stringify(object).includes(mark))).toHaveLength(3);
  },
);

test('an operator that makes its own certificate is left to, unless cert-manager is asked for', () => {
  const own = kubebuilderObjects().filter(({ apiVersion }) => !apiVersion.startsWith('cert-manager'));
  expect(namesOf(install(read(own)), /Certificate/)).toEqual([]);
  const issued = only(install(read(own), { certificates: Certificates.certManager() }), 'Certificate');
  expect(issued.spec.secretName).toBe('webhook-server-cert');
});

test('as a bundle, what OLM makes is folded into the CSV', () => {
  const { csv, objects } = read()._toBundleContents();
  const { install: strategy, webhookdefinitions } = csv.object.spec;
  expect(namesOf(objects.map(({ object }) => object))).toEqual([
    'ClusterRole mill-viewer-role',
    'Service mill-metrics',
    'CustomResourceDefinition widgets.corp.example',
  ]);
  expect(strategy.spec).toMatchObject({
    deployments: [{ name: 'mill-controller-manager' }],
    permissions: [{ serviceAccountName: 'mill-controller-manager', rules: [LEASES] }],
    clusterPermissions: [{ serviceAccountName: 'mill-controller-manager', rules: [READ_PODS] }],
  });
  expect(webhookdefinitions).toMatchObject(
    ['/convert', '/mutate', '/validate'].map((webhookPath) => ({ webhookPath, containerPort: 443, targetPort: 9443 })),
  );
  expect(JSON.stringify([csv.object, objects.map(({ object }) => object)])).not.toMatch(
    /cert-manager|webhook-server-cert/,
  );
});

test("installed as a CSV it keeps upstream's RBAC", () => {
  const rbac = (objects: any[]) => byName(objects.filter(({ kind }) => /Role|Account/.test(kind)));
  expect(rbac(install(read(), { install: InstallMethod.CSV }))).toEqual(rbac(kubebuilderObjects()));
});

test("a webhook's namespaceSelector, which a CSV cannot hold, warns there", () => {
  const objects = edited((all) => (all.at(-1).webhooks[0].namespaceSelector = { matchLabels: { a: 'b' } }));
  install(read(objects), { install: InstallMethod.CSV });
  expect(warnings).toEqual([expect.stringMatching(/no place for the namespaceSelector of the webhook vwidget.kb.io/)]);
});

test.each([{ value: '' }, { value: 'x,y' }, { valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }])(
  'WATCH_NAMESPACE %j stands until another watch is given',
  (variable) => {
    const definition = read(watching(variable));
    expect(byName(install(definition))).toEqual(byName(watching(variable)));
    const objects = install(definition, { watch: Watch.namespaces('z') });
    expect(containerIn(objects).env).toEqual([{ name: 'WATCH_NAMESPACE', value: 'z' }]);
    expect(only(objects, 'Role', 'mill.mill-system')).toMatchObject({ metadata: { namespace: 'z' }, rules: [LEASES] });
  },
);

test('without WATCH_NAMESPACE a narrower watch is refused, until installModes says that it works', () => {
  const watch = Watch.ownNamespace();
  const installModes = [InstallMode.OWN_NAMESPACE];
  expect(() => install(read(), { watch })).toThrow(/supports AllNamespaces/);
  for (const definition of [read(undefined, { installModes }), read().withChanges({ installModes })]) {
    expect(containerIn(install(definition, { watch })).env).toEqual([
      { name: 'WATCH_NAMESPACE', value: 'mill-system' },
    ]);
  }
});

test("new rules take the place of upstream's role", () => {
  const objects = install(read().withChanges({ clusterPermissions: [READ_NODES] }));
  expect(namesOf(objects, /Role$/)).toEqual([
    'ClusterRole mill-viewer-role',
    'Role mill-system/mill-leader-election-role',
    'ClusterRole mill.mill-system',
  ]);
});

test('a new account takes over the bindings of the old', () => {
  const objects = install(read().withChanges({ serviceAccountName: 'own' }));
  expect(only(objects, 'ServiceAccount').metadata.name).toBe('own');
  expect(objects.flatMap(({ subjects = [] }) => subjects).map(({ name }) => name)).toEqual(['own', 'own']);
});

test('with its webhooks taken away, nothing waits for their certificate or calls their Service', () => {
  const definition = read().withChanges({ webhooks: [] });
  expect(JSON.stringify([install(definition), csvOf(definition)])).not.toMatch(/webhook|cert/i);
});

test('what cannot be worked out is asked for', () => {
  const latest = edited((objects) => (containerIn(objects).image = 'controller:latest'));
  expect(() => read(latest)).toThrow(/objects\.yaml: version is missing.*"controller:latest"/);
  expect(read(latest, { version: '0.1.0', image: 'corp/mill' }).image).toBe('corp/mill:0.1.0');
  expect(() => read(kubebuilderObjects().slice(0, 3))).toThrow(/there is no Deployment/);
  expect(() => OperatorDefinition.fromManifests(tempFile('resources: []', 'kustomization.yaml'))).toThrow(
    /kustomize build/,
  );
  expect(() => read(undefined, { containerName: 'main' })).toThrow(/Use one of: kube-rbac-proxy, manager/);
});
