/** A CRD for the kind Widget, whose `spec` has the given schema. */
export function widgetCrd(spec: any, group = 'example.com', version: any = {}) {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
          ...version,
        },
      ],
    },
  };
}

export function widget(spec: any, metadata: any = {}, group = 'example.com') {
  return {
    apiVersion: `${group}/v1`,
    kind: 'Widget',
    metadata: { name: 'w', namespace: 'default', ...metadata },
    spec,
  };
}

const string = (more = {}) => ({ type: 'string', maxLength: 300, ...more });
const integer = (more = {}) => ({ type: 'integer', ...more });
const object = (properties: any, more = {}) => ({ type: 'object', properties, ...more });
const list = (items: any, more = {}) => ({ type: 'array', items, maxItems: 20, ...more });
const rule = (text: string) => ({ 'x-kubernetes-validations': [{ rule: text }] });
const format = (name: string, takes: string[], refuses: string[]): SchemaCase => [
  `the format ${name}`,
  string({ format: name }),
  takes,
  refuses,
];
const open = { 'x-kubernetes-preserve-unknown-fields': true };
const set = { 'x-kubernetes-list-type': 'set' };
const embedded = { type: 'object', 'x-kubernetes-embedded-resource': true, ...open };
const configMap = { apiVersion: 'v1', kind: 'ConfigMap' };

type SchemaCase = [feature: string, schema: any, takes: any[], refuses: any[]];

/** One schema feature a row, with values that the API server takes and refuses. A cluster test holds the rows to it. */
export const SCHEMA_CASES: SchemaCase[] = [
  ['strings', string(), ['a', '', null], [1, true, [], {}]],
  ['integers', integer(), [0, -3, 2 ** 40], [1.5, '1', false]],
  ['the format int32, which sets no bound', integer({ format: 'int32' }), [2 ** 31], [1.5]],
  ['numbers', { type: 'number' }, [1, 1.5], ['1.5']],
  ['booleans', { type: 'boolean' }, [false], ['true', 0]],
  ['int-or-string', { 'x-kubernetes-int-or-string': true, pattern: '^\\d+%$' }, [1, '5%'], [1.5, true, {}, 'x']],
  ['enums', string({ enum: ['a', 'b'] }), ['a'], ['A', '']],
  ['a null in an enum', string({ enum: ['a'], nullable: true }), ['a'], [null]],
  ['bounds', integer({ minimum: 1, maximum: 3, exclusiveMaximum: true }), [1, 2], [0, 3]],
  ['multiples', { type: 'number', multipleOf: 0.1 }, [0.3, 2.5], [0.35]],
  ['lengths in characters', string({ minLength: 2, maxLength: 2 }), ['ab', '😀😀'], ['a', 'abc']],
  ['unanchored patterns', string({ pattern: '[a-c]+' }), ['xax'], ['xyz']],
  ["Go's flags and classes", string({ pattern: '^(?i)[[:alpha:]]\\pL\\z' }), ['Aé', 'ab'], ['1a', 'ab\n']],
  ['a pattern that would backtrack for ever', string({ pattern: '^(a+)+$' }), ['a'.repeat(80)], [`${'a'.repeat(80)}!`]],
  format('byte', ['YQ==', 'YWJj'], ['YQ', 'a b!']),
  ['a list of bytes', string({ format: 'byte' }), [[1, 2], []], [1, { a: 1 }]],
  ['a list under another format', string({ format: 'date-time' }), [['a']], [true]],
  ['a list under a format that the server ignores', string({ format: 'colour' }), ['a'], [['a']]],
  format('date', ['2032-02-29'], ['2031-02-29', '2031-13-01', 'today']),
  format('date-time', ['2030-01-31T12:00:00Z', '2030-01-31t12:00:00.5+01:00'], ['2030-01-31', '2030-01-31T25:00:00Z']),
  format('duration', ['1h30m', '0', '1.5s', '3 days', '1w'], ['10', 'soon']),
  format('ipv4', ['192.0.2.1', '192.0.02.1'], ['192.0.2', '192.0.2.256', '2001:db8::1']),
  format('ipv6', ['2001:db8::1'], ['192.0.2.1', '2001:::1']),
  format('cidr', ['192.0.2.0/24', '2001:db8::/32'], ['192.0.2.0', '192.0.2.0/33']),
  format('mac', ['00:00:5e:00:53:01', '0000.5e00.5301'], ['00:00:5e']),
  format('hostname', ['example.com', 'localhost'], ['https://example.com', 'a b']),
  format('email', ['a@example.com', 'A <a@example.com>'], ['a']),
  format('uri', ['https://example.com/a?b', '/a', 'mailto:a'], ['example.com', '']),
  format('uuid', ['123e4567-e89b-12d3-a456-426614174000'], ['123e4567']),
  format('uuid4', ['123e4567-e89b-42d3-a456-426614174000'], ['123e4567-e89b-12d3-a456-426614174000']),
  format('made-up', ['anything'], []),
  ['required fields', object({ a: string() }, { required: ['a'] }), [{ a: '' }], [{}, { a: null }]],
  ['nullable fields', object({ a: string({ nullable: true }) }, { required: ['a'] }), [{ a: null }], [{}]],
  ['defaults', object({ a: string({ default: 'x' }) }, { required: ['a'] }), [{}, { a: null }], [{ a: 1 }]],
  [
    'defaults inside defaults',
    object({ a: object({ b: integer({ default: 2 }) }, { default: {} }), c: integer() }, rule('self.a.b == self.c')),
    [{ c: 2 }],
    [{ c: 3 }],
  ],
  ['nulls in lists', list(string()), [[], ['a']], [[null]]],
  ['defaults for nulls in lists', list(string({ default: 'x' })), [[null]], [[1]]],
  ['unknown fields', object({ a: string() }), [{}], [{ b: 1 }, { b: null }, { A: '' }, { constructor: 1 }]],
  ['a map without properties', { type: 'object' }, [{}], [{ a: 1 }]],
  [
    'maps',
    { type: 'object', additionalProperties: integer(), maxProperties: 1 },
    [{ a: 1 }, { a: 1, b: null }],
    [{ a: 'x' }, { a: 1, b: 2 }],
  ],
  ['maps of anything', { type: 'object', additionalProperties: true }, [{ a: 1, b: ['x'] }], [{ a: { b: 1 } }]],
  ['preserved fields', object({ a: object({}) }, open), [{ b: { c: 1 } }], [{ a: { c: 1 } }]],
  ['preserved values of any type', open, [1, 'a', [{ a: 1 }], { a: null }], []],
  ['preserved fields in a list', list(object({ a: string() }), open), [[{ b: 1 }]], [[{ a: 1 }]]],
  [
    'embedded resources',
    embedded,
    [configMap, { ...configMap, metadata: { name: 'a' }, data: {} }],
    [
      { kind: 'ConfigMap' },
      { apiVersion: 'v1' },
      { ...configMap, kind: '' },
      { ...configMap, metadata: { nmae: 'a' } },
      { ...configMap, metadata: 1 },
    ],
  ],
  ['list sizes', list(integer(), { minItems: 1, maxItems: 2 }), [[1, 1]], [[], [1, 2, 3]]],
  ['sets', list(string(), set), [['a', 'b']], [['a', 'b', 'a']]],
  [
    'lists with keys',
    list(object({ port: integer(), protocol: string({ default: 'TCP' }) }, { required: ['port'] }), {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
    }),
    [[{ port: 1 }, { port: 1, protocol: 'UDP' }]],
    [[{ port: 1 }, { port: 1, protocol: 'TCP' }]],
  ],
  [
    'oneOf',
    object({ a: string(), b: string() }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    [{ a: '' }],
    [{}, { a: '', b: '' }],
  ],
  ['anyOf', string({ anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] }), ['192.0.2.1', '::1'], ['x']],
  ['allOf and not', integer({ allOf: [{ minimum: 1 }], not: { enum: [2] } }), [1, 3], [0, 2]],
  ['CEL on integers', integer(rule('self % 2 == 1')), [3], [2]],
  ['CEL on whole numbers that are doubles', { type: 'number', ...rule('self / 2.0 == 1.5') }, [3], [4]],
  [
    'CEL on int-or-string',
    { 'x-kubernetes-int-or-string': true, ...rule("type(self) == string ? self == 'all' : self > 0") },
    [1, 'all'],
    [0, 'x'],
  ],
  ['CEL that reads an absent field', object({ a: integer() }, rule('self.a > 0')), [{ a: 1 }], [{}]],
  ['CEL on a null field', object({ a: string({ nullable: true }) }, rule('!has(self.a)')), [{ a: null }], [{ a: '' }]],
  [
    'CEL on escaped names',
    object({ 'a-b': integer(), namespace: integer() }, rule('self.a__dash__b == self.__namespace__')),
    [{ 'a-b': 1, namespace: 1 }],
    [{ 'a-b': 1, namespace: 2 }],
  ],
  [
    'CEL on the keys of a map',
    { type: 'object', additionalProperties: string(), maxProperties: 5, ...rule("'a.b' in self") },
    [{ 'a.b': '' }],
    [{ a: '' }],
  ],
  ['CEL on durations', string({ format: 'duration', ...rule("self >= duration('1m')") }), ['90s'], ['30s']],
  [
    'CEL on times',
    string({ format: 'date-time', ...rule('self.getFullYear() == 2030') }),
    ['2030-06-01T00:00:00Z'],
    ['2031-06-01T00:00:00Z'],
  ],
  ['CEL on bytes', string({ format: 'byte', ...rule('size(self) == 1') }), ['YQ=='], ['YWJj']],
  [
    'CEL on sets, in any order',
    object({ a: list(integer(), set), b: list(integer(), set) }, rule('self.a == self.b')),
    [{ a: [1, 2], b: [2, 1] }],
    [{ a: [1, 2], b: [1, 3] }],
  ],
  [
    'CEL macros and string functions',
    list(string(), rule("self.all(x, x.lowerAscii().find('[a-z]+') == 'ab')")),
    [['1AB2']],
    [['abc']],
  ],
  ['CEL on items', list(integer(rule('self > 0'))), [[1]], [[1, 0]]],
  ['CEL on an earlier self, which a new object lacks', string(rule("oldSelf == 'never'")), ['a'], []],
];
