import {
  Certificates,
  InstallMethod,
  InstallMode,
  OperatorDefinition,
  OperatorDefinitionChanges,
  Watch,
} from '../../../src/constructs/operator';
import { widgetBundle, widgetCsv } from '../../support/bundles';
import { tempFile } from '../../support/files';
import { captureWarnings, only } from '../../support/synth';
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

test.each([
  { value: '' },
  { value: 'x,y' },
  { valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
  { valueFrom: { fieldRef: { fieldPath: "metadata.annotations['olm.targetNamespaces']" } } },
])('WATCH_NAMESPACE %j stands until another watch is given', (variable) => {
  const definition = read(watching(variable));
  expect(byName(install(definition))).toEqual(byName(watching(variable)));
  const objects = install(definition, { watch: Watch.namespaces('z') });
  expect(containerIn(objects).env).toEqual([{ name: 'WATCH_NAMESPACE', value: 'z' }]);
  expect(only(objects, 'Role', 'mill.mill-system')).toMatchObject({ metadata: { namespace: 'z' }, rules: [LEASES] });
});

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

describe('manifests whose tag is no version', () => {
  const latest = edited((objects) => (containerIn(objects).image = 'controller:latest'));

  test('install as they are, and as a CSV warn of its name', () => {
    expect(byName(install(read(latest)))).toEqual(byName(latest));
    expect(warnings).toEqual([]);
    expect(install(read(latest), { install: InstallMethod.CSV }).at(-1).metadata.name).toBe('mill.v0.0.0');
    expect(warnings).toEqual([expect.stringMatching(/its CSV is mill\.v0\.0\.0\. Give fromManifests a version/)]);
  });

  test('have no tag to give to an image, until they are given a version', () => {
    expect(() => install(read(latest), { image: 'corp/mill' })).toThrow(/image is "corp\/mill"\. Give it a tag/);
    const changes = { version: '0.1.0', image: 'corp/mill' };
    for (const definition of [read(latest, changes), read(latest).withChanges(changes)]) {
      expect(definition.image).toBe('corp/mill:0.1.0');
      expect(definition._toBundleContents().warnings).toEqual([]);
    }
  });
});

test("a Service's short host and a flag's separate value follow the namespace, and look-alikes stay", () => {
  const args = (namespace: string) => [
    `--metrics=https://mill-metrics.${namespace}:8443/`,
    '--leader-election-namespace',
    namespace,
    '--lock',
    'mill-system',
    '--domain=other.mill-system',
    '--group=mill-metrics.mill-system.example',
  ];
  const objects = edited((all) => (containerIn(all).args = args('mill-system')));
  expect(containerIn(install(read(objects), { namespace: 'ops' })).args).toEqual(args('ops'));
});

describe("kubebuilder's Certificate for metrics", () => {
  const withMetrics = (isMounted: boolean) =>
    edited((objects) => {
      const serving = only(objects, 'Certificate');
      const spec = { ...serving.spec, dnsNames: ['mill-metrics'], secretName: 'metrics-server-cert' };
      objects.push({ ...serving, metadata: { ...serving.metadata, name: 'mill-metrics-certs' }, spec });
      if (isMounted) {
        templateIn(objects).spec.volumes.push({ name: 'metrics', secret: { secretName: spec.secretName } });
      }
    });
  const others = [{ install: InstallMethod.CSV }, { certificates: Certificates.openShiftServiceCa() }];

  test('goes with the rest of cert-manager while nothing uses it', () => {
    const objects = withMetrics(false);
    expect(byName(install(read(objects)))).toEqual(byName(objects));
    for (const options of others) expect(namesOf(install(read(objects), options), /Issuer|Certificate/)).toEqual([]);
  });

  test.each(others)('stays, with its Issuer, once a pod mounts it (%#)', (options) => {
    expect(namesOf(install(read(withMetrics(true)), options), /Issuer|Certificate/)).toEqual([
      'Issuer mill-system/mill-issuer',
      'Certificate mill-system/mill-metrics-certs',
    ]);
  });
});

test('a bundle, or a CSV alone, is pointed to fromBundle', () => {
  for (const path of [widgetBundle(), tempFile([widgetCsv()])]) {
    expect(() => OperatorDefinition.fromManifests(path)).toThrow(/to OperatorDefinition\.fromBundle/);
  }
});

test('what cannot be worked out is asked for', () => {
  expect(() => read(kubebuilderObjects().slice(0, 3))).toThrow(/there is no Deployment/);
  expect(() => OperatorDefinition.fromManifests(tempFile('resources: []', 'kustomization.yaml'))).toThrow(
    /kustomize build/,
  );
  expect(() => read(undefined, { containerName: 'main' })).toThrow(/Use one of: kube-rbac-proxy, manager/);
});
