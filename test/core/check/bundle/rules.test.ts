import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { BUNDLE_RULES, findingsForWrite } from '../../../../src/core/check/bundle';
import { formatFinding, runRules } from '../../../../src/core/check/finding';
import { ANNOTATION, bundleAnnotations, WIDGET, widgetCrd, widgetCsv } from '../../../support/bundles';
import { mutations } from '../../../support/mutations';

function draft() {
  const [csv, crd] = [widgetCsv(), widgetCrd()];
  const [deployment] = csv.spec.install.spec.deployments;
  const files: Record<string, string> = {};
  return { csv, spec: csv.spec, crd, deployment, objects: [crd], annotations: bundleAnnotations(), files };
}

type Edit = (bundle: ReturnType<typeof draft>) => unknown;

function bundleAfter(edit: Edit) {
  const bundle = draft();
  edit(bundle);
  return {
    csv: { object: bundle.csv, origin: { file: 'csv.yaml' } },
    objects: bundle.objects.map((object, index) => ({ object, origin: { file: `${index}.yaml` } })),
    annotations: bundle.annotations,
    metadataFiles: bundle.files,
    warnings: [],
  };
}

const extra =
  (kind: string, rest = {}, name = 'extra'): Edit =>
  ({ objects }) =>
    objects.push({ apiVersion: 'v1', kind, metadata: { name }, ...rest });
const annotate =
  (key: string, value: unknown): Edit =>
  ({ csv }) =>
    (csv.metadata.annotations[key] = value);
const set =
  (fields: object): Edit =>
  ({ spec }) =>
    Object.assign(spec, fields);
const rename =
  (name: string, fields = {}): Edit =>
  ({ csv, spec }) => [(csv.metadata.name = name), Object.assign(spec, fields)];
const pod =
  (fields: object): Edit =>
  ({ deployment }) =>
    Object.assign(deployment.spec.template.spec, fields);
const mounting = (secret: object, mountPath = '/tls') =>
  pod({
    containers: [{ name: 'manager', image: 'a', volumeMounts: [{ name: 'tls', mountPath }] }],
    volumes: [{ name: 'tls', secret }],
  });
const webhook = (fields = {}) => ({
  type: 'ValidatingAdmissionWebhook',
  generateName: 'v.corp.example',
  deploymentName: 'widget',
  admissionReviewVersions: ['v1'],
  sideEffects: 'None',
  ...fields,
});
const webhooks = (...list: object[]) => set({ webhookdefinitions: list.map(webhook) });
const intercepting = (group: string, resource: string) => ({ rules: [{ apiGroups: [group], resources: [resource] }] });
const conversion = (crd = 'widgets.corp.example') => ({ type: 'ConversionWebhook', conversionCRDs: [crd] });
const modes = (...types: string[]) => ({ installModes: types.map((type) => ({ type, supported: true })) });
const scc = (verb: string) => ({
  rules: [
    {
      apiGroups: ['security.openshift.io'],
      resources: ['securitycontextconstraints'],
      resourceNames: ['privileged'],
      verbs: [verb],
    },
  ],
});
const dependsOn =
  (version: string): Edit =>
  ({ files }) =>
    (files['dependencies.yaml'] =
      `dependencies: [{type: olm.package, value: {packageName: a, version: "${version}"}}]`);
const noise = (hashes: number) =>
  Array.from({ length: hashes }, (_, index) => createHash('sha512').update(String(index)).digest('base64')).join('');

/** `refused` is an error in `check` too; `tolerated` only in `write`; `advised` in neither. */
type Weight = 'refused' | 'tolerated' | 'advised';

// prettier-ignore
const namingAnOperand: Edit = ({ spec }) => {
  const [container] = spec.install.spec.deployments[0].spec.template.spec.containers;
  container.args = ['--operand=quay.example/a:1'];
};

const CASES: Record<string, { accepts: Edit[]; rejects: [Weight, string, Edit][] }> = {
  'bundle-required-fields': {
    accepts: [set({ description: undefined })],
    rejects: [
      ['refused', '/spec/displayName', set({ displayName: '' })],
      ['refused', '/spec/install/strategy', set({ install: undefined })],
      ['refused', '/spec/installModes', set({ installModes: undefined })],
    ],
  },
  'bundle-csv-name': {
    accepts: [rename(`${'a'.repeat(56)}.v1.0.0`)],
    rejects: [
      ['refused', 'at most 63', rename(`${'a'.repeat(57)}.v1.0.0`)],
      ['refused', '+build', rename('widget.v1.0.0+7')],
    ],
  },
  'bundle-replaces': {
    accepts: [set({ replaces: 'widget.v0.9.0', skips: ['widget.v0.9.1'] })],
    rejects: [
      ['tolerated', '"Widget 0.9"', set({ replaces: 'Widget 0.9' })],
      ['tolerated', 'the CSV itself', set({ skips: ['widget.v1.0.0'] })],
    ],
  },
  'bundle-version': {
    accepts: [rename('widget.v1.0.0-rc.1', { version: '1.0.0-rc.1+7' })],
    rejects: [
      ['refused', '/spec/version', set({ version: undefined })],
      ['refused', '"v1.0.0"', set({ version: 'v1.0.0' })],
    ],
  },
  'bundle-name-version': {
    accepts: [rename('widget.1.0.0'), rename('widget.v1.0.0-202401', { version: '1.0.0+202401' })],
    rejects: [
      ['tolerated', 'spec.version, 1.0.0', rename('widget.v0.9.0')],
      ['tolerated', 'spec.version, 1.0.0', rename('widget.v11.0.0')],
    ],
  },
  'bundle-release-name': {
    accepts: [rename('widget-v1.0.0-2', { release: '2' })],
    rejects: [['refused', '"widget-v1.0.0-2"', set({ release: '2' })]],
  },
  'bundle-csv-api-version': {
    accepts: [() => {}],
    rejects: [['tolerated', '"v1alpha1"', ({ csv }) => (csv.apiVersion = 'v1alpha1')]],
  },
  'bundle-unknown-field': {
    accepts: [set({ maturity: 'stable' }), ({ csv }) => (csv.status = {})],
    rejects: [
      ['tolerated', '/spec/webhookDefinitions', set({ webhookDefinitions: [] })],
      ['tolerated', '/deployments/0/labels', ({ deployment }) => (deployment.labels = { a: 'b' })],
      ['tolerated', ' /replaces', ({ csv }) => (csv.replaces = 'widget.v0.9.0')],
    ],
  },
  'bundle-field-value': {
    accepts: [annotate('certified', 'false')],
    rejects: [
      ['refused', 'Quote it', annotate('certified', false)],
      ['tolerated', 'Quote it', set({ maturity: 1 })],
      ['tolerated', 'requires this field', set({ nativeAPIs: [{ group: 'a', version: 'v1' }] })],
      ['refused', 'Give a list', set({ keywords: 'search' })],
      ['refused', '"64MB"', pod({ containers: [{ name: 'a', resources: { limits: { memory: '64MB' } } }] })],
      ['refused', '/replicas', ({ deployment }) => (deployment.spec.replicas = '1')],
      ['refused', '/relatedImages/0/name', set({ relatedImages: [{ name: ['a'], image: 'a' }] })],
    ],
  },
  'bundle-min-kube-version': {
    accepts: [set({ minKubeVersion: '1.25.0-0' })],
    rejects: [
      ['refused', '"1.25"', set({ minKubeVersion: '1.25' })],
      ['tolerated', 'refuse the "v"', set({ minKubeVersion: 'v1.25.0' })],
    ],
  },
  'bundle-no-min-kube-version': {
    accepts: [set({ minKubeVersion: '1.30.0' })],
    rejects: [['advised', 'any age', set({ minKubeVersion: undefined })]],
  },
  'bundle-install-modes': {
    accepts: [set(modes('OwnNamespace', 'AllNamespaces'))],
    rejects: [
      ['refused', 'No mode', set({ installModes: [{ type: 'OwnNamespace', supported: false }] })],
      ['refused', 'twice', set(modes('OwnNamespace', 'OwnNamespace'))],
      ['tolerated', '"AllNamespace"', set(modes('OwnNamespace', 'AllNamespace'))],
    ],
  },
  'bundle-deployments': {
    accepts: [({ spec, deployment }) => spec.install.spec.deployments.push({ ...deployment, name: 'second' })],
    rejects: [
      ['refused', 'Two deployments', ({ spec, deployment }) => spec.install.spec.deployments.push(deployment)],
      ['refused', '"My_Name"', ({ deployment }) => (deployment.name = 'My_Name')],
      ['refused', 'does not select', ({ deployment }) => (deployment.spec.selector.matchLabels = { app: 'other' })],
    ],
  },
  'bundle-owned-crd-missing': {
    accepts: [({ crd }) => crd.spec.versions.push({ ...crd.spec.versions[0], name: 'v2', storage: false })],
    rejects: [
      ['refused', '"widgets.corp.example"', ({ objects }) => objects.pop()],
      ['refused', 'no such version', ({ crd }) => (crd.spec.versions[0].name = 'v2')],
      ['refused', 'another kind', ({ crd }) => (crd.spec.names.kind = 'Gadget')],
    ],
  },
  'bundle-owned-twice': {
    accepts: [() => {}],
    rejects: [
      [
        'refused',
        '/owned/1/name',
        ({
          spec: {
            customresourcedefinitions: { owned },
          },
        }) => owned.push(owned[0]),
      ],
    ],
  },
  'bundle-crd-not-owned': {
    accepts: [extra('ConfigMap')],
    rejects: [['tolerated', 'widgets.corp.example', set({ customresourcedefinitions: {} })]],
  },
  'bundle-invalid-crd': {
    accepts: [
      ({ crd }) => (crd.spec.versions[0].additionalPrinterColumns = [{ name: 'A', type: 'integer', jsonPath: '.a' }]),
    ],
    rejects: [
      ['advised', '"nonsense"', ({ crd }) => (crd.spec.versions[0].schema = { openAPIV3Schema: { type: 'nonsense' } })],
      [
        'refused',
        '"int"',
        ({ crd }) => (crd.spec.versions[0].additionalPrinterColumns = [{ name: 'A', type: 'int', jsonPath: '.a' }]),
      ],
      ['refused', '"gadgets.corp.example"', ({ crd }) => (crd.spec.names.plural = 'gadgets')],
      ['refused', '/spec/scope', ({ crd }) => delete crd.spec.scope],
      ['refused', '0 of them are for storage', ({ crd }) => (crd.spec.versions[0].storage = false)],
      ['refused', 'An earlier version has this name', ({ crd }) => crd.spec.versions.push({ name: 'v1' })],
      ['refused', 'It has no dot', ({ crd }) => (crd.spec.group = 'corp')],
      ['refused', 'api-approved', ({ crd }) => (crd.spec.group = 'corp.k8s.io')],
      ['refused', 'preserveUnknownFields', ({ crd }) => (crd.spec.preserveUnknownFields = true)],
      ['refused', 'conversionReviewVersions', ({ crd }) => (crd.spec.conversion = { strategy: 'Webhook' })],
    ],
  },
  'bundle-removed-api': {
    accepts: [extra('PodDisruptionBudget', { apiVersion: 'policy/v1' })],
    rejects: [['advised', '1.25 removed', extra('PodDisruptionBudget', { apiVersion: 'policy/v1beta1' })]],
  },
  'bundle-unsupported-kind': {
    accepts: [extra('NetworkPolicy'), extra('ConsolePlugin')],
    rejects: [
      ['refused', "the CSV's deployments", extra('Deployment')],
      ['advised', 'v0.46', extra('PodMonitor')],
    ],
  },
  'bundle-object-name': {
    accepts: [(bundle) => [extra('Secret')(bundle), extra('ConfigMap')(bundle)]],
    rejects: [
      ['tolerated', 'also defined at 1.yaml', (bundle) => [extra('Secret')(bundle), extra('Secret')(bundle)]],
      ['tolerated', 'no name', extra('Secret', { metadata: {} })],
    ],
  },
  'bundle-service-account-bundled': {
    accepts: [extra('ServiceAccount')],
    rejects: [['tolerated', 'deployment widget', extra('ServiceAccount', {}, 'widget')]],
  },
  'bundle-service-account-missing': {
    accepts: [({ deployment }) => (deployment.spec.template.spec.serviceAccountName = 'default')],
    rejects: [['advised', '"other"', ({ deployment }) => (deployment.spec.template.spec.serviceAccountName = 'other')]],
  },
  'bundle-secret-missing': {
    accepts: [
      mounting({ secretName: 'tls', optional: true }),
      pod({ volumes: [{ name: 'unused', secret: { secretName: 'tls' } }] }),
      (bundle) => [mounting({ secretName: 'extra' })(bundle), extra('Secret')(bundle)],
      (bundle) => [mounting({ secretName: 'widget-service-cert' })(bundle), webhooks({})(bundle)],
      (bundle) => [
        mounting({ secretName: 'tls' }, '/tmp/k8s-webhook-server/serving-certs')(bundle),
        webhooks({})(bundle),
      ],
    ],
    rejects: [['advised', 'the Secret tls', mounting({ secretName: 'tls' })]],
  },
  'bundle-disruptive-object': {
    accepts: [extra('PodDisruptionBudget', { spec: { maxUnavailable: '25%' } }), extra('Role', scc('use'))],
    rejects: [
      ['tolerated', 'drained', extra('PodDisruptionBudget', { spec: { maxUnavailable: 0 } })],
      ['tolerated', 'drained', extra('PodDisruptionBudget', { spec: { minAvailable: '100%' } })],
      ['tolerated', 'globalDefault', extra('PriorityClass', { globalDefault: true })],
      ['tolerated', 'SCCs', extra('ClusterRole', scc('patch'))],
    ],
  },
  'bundle-examples': {
    accepts: [annotate('alm-examples', JSON.stringify([WIDGET, WIDGET]))],
    rejects: [
      ['tolerated', 'cannot read', annotate('alm-examples', '[{')],
      ['tolerated', 'cannot read', annotate('alm-examples', JSON.stringify(WIDGET))],
      [
        'tolerated',
        'make it a corp.example/v1 Widget',
        annotate('alm-examples', JSON.stringify([{ ...WIDGET, kind: 'Wigdet' }])),
      ],
    ],
  },
  'bundle-no-example': {
    accepts: [({ csv }) => (csv.metadata.annotations = { 'olm.examples': JSON.stringify([WIDGET]) })],
    rejects: [['advised', 'no example of Widget', annotate('alm-examples', '[]')]],
  },
  'bundle-annotation-case': {
    accepts: [annotate('olm.skipRange', '<1.0.0')],
    rejects: [['tolerated', 'Spell it "olm.skipRange"', annotate('olm.skiprange', '<1.0.0')]],
  },
  'bundle-skip-range': {
    accepts: [annotate('olm.skipRange', '>=0.1.x <1.0.0'), annotate('olm.skipRange', '')],
    rejects: [['refused', '"^0.1.0"', annotate('olm.skipRange', '^0.1.0')]],
  },
  'bundle-related-image': {
    accepts: [set({ relatedImages: [{ name: 'a', image: 'nginx' }] })],
    rejects: [
      ['refused', '"quay.example/Corp:1"', set({ relatedImages: [{ name: 'a', image: 'quay.example/Corp:1' }] })],
      ['tolerated', '/relatedImages/0/image', set({ relatedImages: [{ name: 'a', value: 'nginx' }] })],
      [
        'tolerated',
        '"oci://quay.example/a:1"',
        set({ relatedImages: [{ name: 'a', image: 'oci://quay.example/a:1' }] }),
      ],
    ],
  },
  'bundle-related-image-name': {
    accepts: [set({ relatedImages: [{ name: '', image: 'nginx' }] })],
    rejects: [['tolerated', '/relatedImages/0/name', set({ relatedImages: [{ image: 'nginx' }] })]],
  },
  'bundle-operand-unlisted': {
    accepts: [
      (bundle) =>
        [namingAnOperand, set({ relatedImages: [{ name: 'a', image: 'quay.example/a:1' }] })].forEach((edit) =>
          edit(bundle),
        ),
    ],
    rejects: [['advised', 'names quay.example/a:1', namingAnOperand]],
  },
  'bundle-webhook-deployment': {
    accepts: [webhooks({})],
    rejects: [['refused', '"other"', webhooks({ deploymentName: 'other' })]],
  },
  'bundle-webhook-rules': {
    accepts: [webhooks(intercepting('corp.example', '*'), { generateName: 'other.corp.example' })],
    rejects: [
      ['refused', '["*"]', webhooks(intercepting('*', 'pods'))],
      ['refused', '["operators.coreos.com"]', webhooks(intercepting('operators.coreos.com', 'subscriptions'))],
      ['refused', 'admissionregistration', webhooks(intercepting('admissionregistration.k8s.io', '*'))],
      [
        'refused',
        'admissionregistration',
        webhooks(intercepting('admissionregistration.k8s.io', 'ValidatingWebhookConfiguration')),
      ],
      [
        'refused',
        'admissionregistration',
        webhooks(intercepting('admissionregistration.k8s.io', 'mutatingwebhookconfigurations')),
      ],
      ['refused', 'Another webhook', webhooks({}, {})],
      ['tolerated', 'Another webhook', webhooks({}, { type: 'MutatingAdmissionWebhook' })],
    ],
  },
  'bundle-conversion-webhook': {
    accepts: [webhooks(conversion())],
    rejects: [
      [
        'refused',
        'supports OwnNamespace',
        (bundle) => [webhooks(conversion())(bundle), set(modes('OwnNamespace'))(bundle)],
      ],
      ['refused', '"others.corp.example"', webhooks(conversion('others.corp.example'))],
    ],
  },
  'bundle-package': {
    accepts: [({ annotations }) => (annotations['com.redhat.delivery.backport'] = false)],
    rejects: [
      ['refused', 'names no package', ({ annotations }) => delete annotations[`${ANNOTATION}package.v1`]],
      ['refused', 'missing or empty', (bundle) => (bundle.annotations = {})],
    ],
  },
  'bundle-annotations': {
    accepts: [({ annotations }) => (annotations[`${ANNOTATION}channels.v1`] = 4.2)],
    rejects: [
      ['tolerated', 'channels.v1 is missing', ({ annotations }) => delete annotations[`${ANNOTATION}channels.v1`]],
      ['tolerated', '"plain"', ({ annotations }) => (annotations[`${ANNOTATION}mediatype.v1`] = 'plain')],
      ['tolerated', '"a.b"', ({ annotations }) => (annotations[`${ANNOTATION}package.v1`] = 'a.b')],
    ],
  },
  'bundle-dependencies': {
    accepts: [dependsOn('>=1.0.0'), ({ files }) => (files['notes.txt'] = '"not YAML')],
    rejects: [
      ['tolerated', 'as a range', dependsOn('^1.0.0')],
      ['tolerated', 'metadata/properties.yaml:1', ({ files }) => (files['properties.yaml'] = 'a: "open')],
      ['tolerated', 'a type and a value', ({ files }) => (files['properties.yaml'] = 'properties: [{type: a}]')],
    ],
  },
  'bundle-placeholder': {
    accepts: [pod({ containers: [{ name: 'a', image: 'quay.example/corp/controller:latest' }] })],
    rejects: [
      ['advised', '"controller:latest"', pod({ containers: [{ name: 'a', image: 'controller:latest' }] })],
      ['advised', '"REPLACE_IMAGE"', pod({ initContainers: [{ name: 'a', image: 'REPLACE_IMAGE' }] })],
      ['advised', '/relatedImages/0/image', set({ relatedImages: [{ name: 'a', image: 'quay.example/a:v0.0.0' }] })],
      ['advised', '/spec/version', rename('widget.v0.0.0', { version: '0.0.0' })],
      ['advised', '"your@email.com"', set({ maintainers: [{ email: 'your@email.com' }] })],
    ],
  },
  'bundle-size': {
    accepts: [set({ description: 'word '.repeat(600_000) }), set({ description: noise(10_000) })],
    rejects: [['refused', 'at most 1024 KiB', set({ description: noise(13_000) })]],
  },
};

test('every bundle rule has cases here', () => {
  expect(Object.keys(CASES)).toEqual(BUNDLE_RULES.map(({ id }) => id));
});

describe.each(Object.entries(CASES))('%s', (id, { accepts, rejects }) => {
  test('accepts what is sound', () => {
    for (const edit of accepts) expect(runRules(BUNDLE_RULES, bundleAfter(edit)).map(formatFinding)).toEqual([]);
  });

  test.each(rejects)('finds a fault that is %s, and says %s', (weight, text, edit) => {
    const bundle = bundleAfter(edit);
    const severityIn = (findings: ReturnType<typeof findingsForWrite>) =>
      findings.find((finding) => finding.ruleId === id && formatFinding(finding).includes(text))?.severity;
    expect(severityIn(runRules(BUNDLE_RULES, bundle))).toBe(weight === 'refused' ? 'error' : 'warning');
    expect(severityIn(findingsForWrite(bundle, undefined))).toBe(weight === 'advised' ? 'warning' : 'error');
    expect(severityIn(findingsForWrite(bundle, bundleAfter(edit)))).toBe('warning');
  });
});

test('a new fault is refused beside an inherited one of the same rule', () => {
  const imported = bundleAfter(set({ support: 'Corp' }));
  const changed = bundleAfter(rename('widget.v2.0.0', { version: '2.0.0', support: 'Corp', suport: 'Corp' }));
  expect(findingsForWrite(changed, imported).map(({ path, severity }) => [path, severity])).toEqual([
    [['spec', 'support'], 'warning'],
    [['spec', 'suport'], 'error'],
  ]);
});

test('no rule throws on a malformed bundle', () => {
  const whole = bundleAfter((bundle) => {
    webhooks(conversion(), intercepting('a', 'b'))(bundle);
    set({ relatedImages: [{ name: 'a', image: 'a' }], skips: ['a'] })(bundle);
    extra('Role', scc('use'))(bundle);
  });
  const documents = [whole.csv, ...whole.objects].map(({ object }) => object);
  fc.assert(
    fc.property(mutations(documents), ([csv, ...objects]) => {
      const sourced = (object: any) => ({ object, origin: {} });
      runRules(BUNDLE_RULES, { ...whole, csv: sourced(csv), objects: objects.map(sourced) }).forEach(formatFinding);
    }),
    { seed: 4, numRuns: 1500 },
  );
});
