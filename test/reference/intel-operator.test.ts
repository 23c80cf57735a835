import * as fs from 'node:fs';
import { Testing } from 'cdk8s';
import { Certificates } from '../../src';
import { identityOf } from '../../src/core/kube/object';
import { readObjects } from '../../src/core/yaml/read';
import { findingsIn } from '../support/check';
import { reference } from '../support/files';
import { INTEL_PLUGINS, INTEL_VERSIONS, intelObjects, managerOf } from '../support/intel';
import { captureWarnings, newChart, only } from '../support/synth';

captureWarnings();

function upstream(...path: string[]): any[] {
  return readObjects(reference('intel', ...path)).map(({ object }) => object);
}

function byIdentity(objects: any[]) {
  const plain = JSON.stringify(objects, (key, value) =>
    key === 'description' && typeof value === 'string' ? undefined : value,
  );
  return Object.fromEntries(JSON.parse(plain).map((object: any) => [identityOf(object), object]));
}

/** Every deliberate difference from upstream's manifests, each undone. */
function undoDifferences(version: string, ours: any[], theirs: any[]) {
  // 1. Our CRDs are not made by controller-gen.
  for (const { kind, metadata } of theirs) if (kind === 'CustomResourceDefinition') delete metadata.annotations;
  // 2. The Deployment says which release it is.
  const { metadata } = only(ours, 'Deployment');
  expect(metadata.annotations).toEqual({ 'cdk8s-operator-kit/intel-release': version });
  delete metadata.annotations;
  // 3. The *_SHA variables are there, as in a published bundle.
  const manager = managerOf(ours);
  manager.env = manager.env.filter(({ name }: any) => !name.endsWith('_SHA'));
  // 4. The namespace is privileged in every release, as upstream's is from 0.32.
  for (const mode of ['audit', 'enforce', 'warn']) {
    only(theirs, 'Namespace').metadata.labels[`pod-security.kubernetes.io/${mode}`] = 'privileged';
  }
}

describe.each(INTEL_VERSIONS)('release %s', (version) => {
  test("the operator and its CRDs equal upstream's, apart from descriptions and four differences", () => {
    const [ours, theirs] = [intelObjects(version), upstream('operator', `v${version}.yaml`)];
    undoDifferences(version, ours, theirs);
    expect(byIdentity(ours)).toEqual(byIdentity(theirs));
  });

  test("no rule finds anything in upstream's own manifests", () => {
    expect(findingsIn(upstream('operator', `v${version}.yaml`))).toEqual([]);
  });

  const templates = fs.readdirSync(reference('intel', 'templates', `v${version}`));
  test.each(templates)("the plugin equals upstream's template %s, apart from what the controller sets", (file) => {
    const device = file.replace('.yaml', '');
    const [template] = upstream('templates', `v${version}`, file);
    const theirPod = template.spec.template.spec;
    const chart = newChart();
    const initContainer = theirPod.initContainers && true;
    new INTEL_PLUGINS[device](chart, 'x', { version, namespace: 'system', initContainer });
    const ours = only(Testing.synth(chart), 'DaemonSet');
    const ourPod = ours.spec.template.spec;

    Object.assign(template.metadata, { name: ours.metadata.name, namespace: 'system' });
    theirPod.containers[0].args = ourPod.containers[0].args;
    if (device === 'gpu' && ourPod.serviceAccountName) theirPod.serviceAccountName = 'default';
    // The controller replaces this template's init container with one of its own.
    if (device === 'gpu' && initContainer) delete theirPod.initContainers[0].securityContext.allowPrivilegeEscalation;
    // The controller overwrites these with the custom resource's.
    if (device === 'qat') for (const { metadata } of [template, template.spec.template]) delete metadata.annotations;
    expect(ours).toEqual(template);
  });
});

test.each(['0.27.1', '0.28.0', '0.36.0'])("the NodeFeatureRule of %s equals upstream's", (version) => {
  const ours = only(intelObjects({ version, nodeFeatureRule: true }), 'NodeFeatureRule');
  expect([ours]).toEqual(upstream('node-feature-rules', `v${version}.yaml`));
});

test("with OpenShift's service CA, the webhook objects equal those of upstream's overlay", () => {
  const ours = intelObjects({
    version: '0.36.0',
    namespace: 'system',
    certificates: Certificates.openShiftServiceCa(),
  });
  const theirs = upstream('operator', 'v0.36.0-ocp.yaml');
  for (const kind of ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']) {
    expect(only(ours, kind)).toEqual(only(theirs, kind));
  }
  const serviceIn = (objects: any[]) => only(objects, 'Service', 'intel-deviceplugins-webhook-service').metadata;
  expect(serviceIn(ours)).toEqual(serviceIn(theirs));
  expect(ours.filter(({ apiVersion }) => apiVersion.startsWith('cert-manager.io'))).toEqual([]);
});
