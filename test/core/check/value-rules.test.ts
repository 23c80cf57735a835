import { findingsIn } from '../../support/check';
import { csv, deployment, found, namespace, object } from './objects';
import { widget, widgetCrd } from './schema-cases';

const container = (fields: any) => ({ containers: [{ name: 'main', image: 'app', ...fields }] });
const severities = (ruleId: string, objects: any[]) => found(ruleId, objects).map(({ severity }) => severity);

describe('custom resources', () => {
  const crd = widgetCrd({
    type: 'object',
    properties: {
      size: { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self < 9' }] },
      url: { type: 'string', 'x-kubernetes-validations': [{ rule: 'isURL(self)' }] },
      code: { type: 'string', 'x-kubernetes-validations': [{ rule: "'%x'.format([self]) == '61'" }] },
    },
  });

  test('a resource that fits its CRD gives no finding', () => {
    expect(findingsIn([crd, widget({ size: 1 })])).toEqual([]);
  });

  test('a resource whose CRD is absent gives no finding', () => {
    expect(findingsIn([widget({ size: 'big' })])).toEqual([]);
  });

  test.each([
    ['schema-violation', 'error', '/spec/size', widget({ size: 'big' })],
    ['unknown-field', 'error', '/spec/sise', widget({ sise: 1 })],
    ['cel-rule', 'error', '/spec/size', widget({ size: 9 })],
    ['cel-rule', 'warning', '/spec/url', widget({ url: 'x' })],
    ['cel-skipped', 'warning', '/spec/code', widget({ code: 'x' })],
    ['unserved-version', 'error', '/apiVersion', { ...widget({}), apiVersion: 'example.com/v2' }],
    ['misspelt-kind', 'warning', '/kind', { ...widget({}), kind: 'widgets' }],
    ['object-name', 'error', '/metadata/name', widget({}, { name: 'My_Widget' })],
  ])('%s reports its fault, with the CRD among the objects or installed', (ruleId, severity, path, resource) => {
    expect(findingsIn([crd, resource])).toMatchObject([{ ruleId, severity, path }]);
    expect(findingsIn([resource], { installedCrds: [{ object: crd, origin: {} }] })).toMatchObject([{ ruleId }]);
  });

  test.each([
    ['SearchIndex', ['SearchIndx', 'SearchIndexx', 'SaerchIndex', 'SearchIndax', 'SearchIndexes'], ['SearchIndexer']],
    ['Policy', ['Policies', 'policy'], ['Police']],
    ['L2Advertisement', ['L2Advertisment'], ['L3Advertisement']],
  ])('beside the kind %s, %j are misspelt and %j are other kinds', (known, misspelt, others) => {
    const named = { ...crd, spec: { ...crd.spec, names: { ...crd.spec.names, kind: known } } };
    const resources = [...misspelt, ...others].map((kind) => ({ ...widget({}), kind }));
    const elsewhere = { ...widget({}, {}, 'example.org'), kind: misspelt[0] };
    expect(findingsIn([named, ...resources, elsewhere]).map(({ text }) => text)).toEqual(
      misspelt.map((kind) => expect.stringMatching(`misspelt-kind.* is "${kind}".*Write "${known}"`)),
    );
  });

  test('a CRD among the objects counts before an installed one', () => {
    const installedCrds = [{ object: widgetCrd({ type: 'object' }), origin: {} }];
    expect(findingsIn([crd, widget({ size: 1 })], { installedCrds })).toEqual([]);
  });

  test('a finding gives the rule, the place, the value and the fix', () => {
    expect(findingsIn([crd, widget({ size: 'big' })])[0].text).toBe(
      '[schema-violation] objects.yaml:2: Widget default/w /spec/size is "big": The CRD wants a whole number here. Make it a whole number.',
    );
  });
});

describe('object-name', () => {
  test('roles may have colons in their names, and generateName stands for a name', () => {
    const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', { name: 'system:Reader' });
    expect(found('object-name', [role, object('v1', 'ConfigMap', { generateName: 'a-' })])).toEqual([]);
  });

  test.each([
    ['Service', 'a.b'],
    ['ConfigMap', 'A'],
    ['Secret', undefined],
  ])('a %s named %s is refused', (kind, name) => {
    expect(severities('object-name', [object('v1', kind, { name })])).toEqual(['error']);
  });
});

describe('toleration', () => {
  test.each([
    [{ operator: 'Exists' }],
    [{ key: 'a/b', value: 'c', effect: 'NoSchedule' }],
    [{ key: 'a', operator: 'Exists', value: '', effect: 'NoExecute', tolerationSeconds: 0 }],
  ])('%j is accepted', (entry) => {
    expect(findingsIn([deployment({ tolerations: [entry] }), widget({ tolerations: [entry] })])).toEqual([]);
  });

  test.each([
    ['effect', { key: 'a', effect: 'NoSchedul' }],
    ['operator', { key: 'a', operator: 'In' }],
    ['operator', { value: 'a' }],
    ['key', { key: 'a=b', operator: 'Exists' }],
    ['value', { key: 'a', operator: 'Exists', value: 'b' }],
    ['value', { key: 'a', value: 'b:NoSchedule' }],
    ['tolerationSeconds', { key: 'a', effect: 'NoSchedule', tolerationSeconds: 5 }],
  ])('a bad %s is an error in a workload, a CSV and a custom resource: %j', (field, entry) => {
    const pod = { tolerations: [entry] };
    const findings = found('toleration', [deployment(pod), csv({}, {}, pod), widget({ agent: pod })]);
    expect(findings.map(({ severity, path }) => [severity, path.split('/').pop()])).toEqual(
      Array(3).fill(['error', field]),
    );
  });

  test('a template or another shape under that name is left alone', () => {
    expect(
      findingsIn([
        widget({
          tolerations: [
            { key: 'a', effect: '{{ .effect }}' },
            { zone: 'a' },
            'a',
            { key: 'a', effect: 'NoSelect' },
            { key: 'a', tolerationSeconds: 5 },
          ],
        }),
      ]),
    ).toEqual([]);
  });
});

describe('label-syntax', () => {
  test.each([
    ['an object', deployment({}, { labels: { version: 1.2 } }), '/metadata/labels/version'],
    ['a list of labels', deployment({}, { labels: ['a=b'] }), '/metadata/labels'],
    ['a pod', deployment({ nodeSelector: { 'a/b/c': 'd' } }), '/spec/template/spec/nodeSelector/a~1b~1c'],
    ['a custom resource', widget({ nodeSelector: { pool: 'gpu nodes' } }), '/spec/nodeSelector/pool'],
    [
      "a custom resource's template",
      widget({ pod: { metadata: { labels: { a: '-' } } } }),
      '/spec/pod/metadata/labels/a',
    ],
  ])('a bad label in %s is an error', (_title, subject, path) => {
    expect(findingsIn([subject])).toMatchObject([{ ruleId: 'label-syntax', severity: 'error', path }]);
  });

  test('a nodeSelector that is a struct, by its shape or by its CRD, holds no labels', () => {
    const crdWith = (nodeSelector: object) => widgetCrd({ type: 'object', properties: { nodeSelector } });
    const text = { type: 'string' };
    const resource = widget({ nodeSelector: { label: 'example.com/pool=a' } });
    expect(findingsIn([widget({ nodeSelector: { key: 'example.com/pool', value: '' } })])).toEqual([]);
    expect(findingsIn([crdWith({ type: 'object', properties: { label: text } }), resource])).toEqual([]);
    expect(severities('label-syntax', [crdWith({ type: 'object', additionalProperties: text }), resource])).toEqual([
      'error',
    ]);
  });

  test('matchLabels in a custom resource only warns', () => {
    expect(severities('label-syntax', [widget({ matchLabels: { a: 'b c' } })])).toEqual(['warning']);
  });

  test('labels of alerts, wildcards, label sources and selectors of other shapes are left alone', () => {
    const spec = {
      alert: { labels: { summary: 'Disk is full' } },
      a: { matchLabels: { 'k8s:io.kubernetes.pod.namespace': 'a', app: 'web-*' } },
      nodeSelector: { matchExpressions: [] },
    };
    expect(findingsIn([widget(spec), deployment({ nodeSelector: { 'example.com/a_b': '' } })])).toEqual([]);
  });
});

describe('annotation-syntax', () => {
  test('any text is accepted, under a prefix with capitals too', () => {
    expect(findingsIn([deployment({}, { annotations: { 'Example.com/a': '{ }' } })])).toEqual([]);
  });

  test.each([[{ scrape: true }], [{ 'a b': 'c' }]])('%j is an error', (annotations) => {
    expect(severities('annotation-syntax', [deployment({}, { annotations })])).toEqual(['error']);
  });

  test('the value is not shown for a Secret', () => {
    const [{ text }] = findingsIn([object('v1', 'Secret', { name: 'a', annotations: { pin: 8675309 } })]);
    expect(text).toContain('/metadata/annotations/pin');
    expect(text).not.toContain('8675309');
  });
});

describe('namespace-name', () => {
  test.each([
    [namespace('Team_A')],
    [deployment({}, { namespace: 'a.b' })],
    [widget({ targetNamespaces: ['a', 'B'] })],
  ])('a bad name is an error in %j', (subject) => expect(severities('namespace-name', [subject])).toEqual(['error']));

  test('a field that may name something else only warns', () => {
    expect(severities('namespace-name', [widget({ metric: { namespace: 'MyApp' } })])).toEqual(['warning']);
  });

  test('lists in one string, wildcards, keywords and paths are left alone', () => {
    const spec = { watchNamespace: 'a,b', namespaces: ['*', '', 'a'], allowedNamespaces: 'All', namespace: 'AWS/EC2' };
    expect(findingsIn([widget(spec), namespace('team-a')])).toEqual([]);
  });
});

describe('image-reference', () => {
  test.each(['quay.io/Corp/app', 'app:', 'app@sha256:abc', '', undefined])(
    "a container's image %j is an error",
    (image) => {
      expect(severities('image-reference', [deployment(container({ image }))])).toEqual(['error']);
    },
  );

  test('an image that OpenShift fills in is left alone', () => {
    expect(
      findingsIn([deployment(container({ image: ' ' }), { annotations: { 'image.openshift.io/triggers': '[]' } })]),
    ).toEqual([]);
  });

  test('in a custom resource it is an error with a registry or in a container, and otherwise a warning', () => {
    const specs = [{ initImage: 'quay.io/corp/app::1' }, container({ image: 'App' }), { image: 'corp/App:1' }];
    expect(specs.flatMap((spec) => severities('image-reference', [widget(spec)]))).toEqual([
      'error',
      'error',
      'warning',
    ]);
  });

  test.each([
    'localhost:5000/a:1',
    'Ubuntu 24.04',
    'https://example.com/disk.img',
    '$(params.image)',
    'quay.io/a/b:$KERNEL',
    '',
  ])('in a custom resource, %j is left alone', (image) => expect(findingsIn([widget({ image })])).toEqual([]));
});

test('a value inside a Secret that a custom resource embeds is not shown', () => {
  const secret = { kind: 'Secret', stringData: { image: 'quay.io/Hunter2' } };
  const [{ text }] = findingsIn([widget({ manifests: [secret] })]);
  expect(text).toContain('/spec/manifests/0/stringData/image:');
  expect(text).not.toContain('Hunter2');
});

describe('quantity', () => {
  test.each(['500m', '1.5Gi', '1e3', 2, 0.5])('%j is accepted', (memory) => {
    const resources = { limits: { memory } };
    expect(findingsIn([deployment(container({ resources })), widget({ resources })])).toEqual([]);
  });

  test.each(['1GB', '1 Gi', '512mi'])('%j is an error in a pod and in a custom resource', (memory) => {
    const resources = { requests: { memory } };
    expect(severities('quantity', [deployment(container({ resources })), widget({ resources })])).toEqual([
      'error',
      'error',
    ]);
  });

  test('a negative amount is an error in a pod', () => {
    expect(severities('quantity', [deployment(container({ resources: { limits: { cpu: -1 } } }))])).toEqual(['error']);
  });

  test.each([
    ['1500m', 1, ['error']],
    ['1Gi', '1G', ['error']],
    ['1000m', 1, []],
    ['1G', '1Gi', []],
    ['1', undefined, []],
  ])('a request of %j under a limit of %j gives %j', (request, limit, expected) => {
    const resources = { requests: { memory: request }, limits: limit ? { memory: limit } : {} };
    expect(severities('quantity', [deployment(container({ resources }))])).toEqual(expected);
  });

  test('limits of other things are left alone', () => {
    expect(findingsIn([widget({ limits: { rate: '5/s' } })])).toEqual([]);
  });
});
