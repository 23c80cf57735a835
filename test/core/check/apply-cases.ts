import { widget, widgetCrd } from './schema-cases';

const TEXT = { type: 'string' };
const LIST = { type: 'array', items: TEXT };
const FIELDS = {
  type: 'object',
  properties: {
    text: TEXT,
    list: LIST,
    defaulted: { ...LIST, default: [] },
    nullable: { ...LIST, nullable: true },
    map: { type: 'object', additionalProperties: TEXT },
    bytes: { ...TEXT, format: 'byte' },
    count: { type: 'integer' },
    free: { 'x-kubernetes-preserve-unknown-fields': true },
    set: { ...LIST, 'x-kubernetes-list-type': 'set' },
    keyed: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
      items: { type: 'object', required: ['name'], properties: { name: TEXT, value: TEXT } },
    },
  },
};

export const APPLY_CRD = widgetCrd({}, 'example.com', {
  subresources: { status: {} },
  schema: { openAPIV3Schema: { type: 'object', properties: { spec: FIELDS, status: FIELDS } } },
});

const withStatus = (status: any) => ({ ...widget({}), status });

/** A create takes all of these. */
export const APPLY_CASES = {
  taken: [
    widget({ defaulted: null, nullable: null, free: null }, { creationTimestamp: null, labels: { a: null } }),
    widget({ free: { a: null } }),
    ...[null, { list: null, count: 1.5 }, { keyed: [{ name: 'a', value: null }] }].map(withStatus),
  ],
  refused: [
    ...[
      null,
      { list: null },
      { text: null },
      { map: { a: null } },
      { keyed: [{ name: 'a', value: null }] },
      { bytes: [1] },
    ].map((spec) => widget(spec)),
    ...[{ finalizers: ['a.b/c', 'a.b/c'] }, { managedFields: [] }].map((metadata) => widget({}, metadata)),
    ...[
      1,
      { text: 1 },
      { set: ['a', 'a'] },
      { set: [null] },
      { keyed: [{ value: 'a' }] },
      { keyed: [{ name: 'a' }, { name: 'a' }] },
    ].map(withStatus),
  ],
};
