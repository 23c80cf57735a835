import { binding, role, serviceAccount } from '../../../src/core/kube/rbac';
import { configMap, underPolicy, widget } from '../../support/images';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();
const STRICT = { mirrors: { 'quay.io': 'm.example/quay' }, strict: true };
const TEXT = { type: 'string' };
const SPLIT = { type: 'object', properties: { repository: TEXT, tag: TEXT } };
const OPERAND = 'quay.io/corp/widget:1';

function operator(properties: object, container: object = {}) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
  const granted = role(undefined, 'widgets', [{ apiGroups: ['corp.example'], resources: ['widgets'], verbs: ['*'] }]);
  const containers = [{ name: 'manager', image: 'quay.io/corp/operator:1', ...container }];
  return [
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'widgets.corp.example' },
      spec: { group: 'corp.example', names: { kind: 'Widget', plural: 'widgets' }, versions: [{ name: 'v1', schema }] },
    },
    granted,
    binding(granted, serviceAccount('ops', 'operator')),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'operator', namespace: 'ops' },
      spec: { template: { spec: { serviceAccountName: 'operator', containers } } },
    },
    { ...configMap({ WIDGET_IMAGE: OPERAND }), metadata: { name: 'settings', namespace: 'ops' } },
  ];
}

test.each<[string, object, object, object?]>([
  ['/spec/image', { image: TEXT }, {}],
  ['/spec/imageName', { imageName: TEXT }, {}, { env: [{ name: 'OWN_IMAGE', value: 'quay.io/corp/operator:1' }] }],
  ['/spec/image/repository', { image: SPLIT }, { image: { tag: '2' } }],
])(
  'an empty %s warns once for the kind, even under strict, until it is ignored',
  (...[path, fields, spec, container]) => {
    const objects = [...operator(fields, container), widget(spec), { ...widget(spec), metadata: { name: 'other' } }];
    underPolicy({ ...STRICT, ignore: [{ apiGroup: 'corp.example', kind: 'Widget', path }] }, ...objects);
    expect(warnings).toEqual([]);
    underPolicy(STRICT, ...objects);
    expect(warnings).toEqual([expect.stringContaining(`${path}: this Widget names no image`)]);
  },
);

test.each<[string, object, object, object?]>([
  ['the resource names it', { image: TEXT }, { image: OPERAND }],
  ['the CRD has a default', { image: { ...TEXT, default: OPERAND } }, {}],
  ['a map above has a default', { image: { ...SPLIT, default: { repository: 'quay.io/corp/widget', tag: '1' } } }, {}],
  ['the kind has no such field', { size: TEXT }, {}],
  ['a variable names it', { image: TEXT }, {}, { env: [{ name: 'RELATED_IMAGE_WIDGET', value: OPERAND }] }],
  ['a ConfigMap names it', { image: TEXT }, {}, { envFrom: [{ configMapRef: { name: 'settings' } }] }],
])('nothing is said where %s', (...[, fields, spec, container]) => {
  underPolicy(STRICT, ...operator(fields, container), widget(spec));
  expect(warnings).toEqual([]);
});
