import { deepCopy, isRecord } from '../../src/core/util/json';
import { CEL_CASES } from '../core/check/cel-cases';
import { Mutator } from './mutations';

const RULES = 'x-kubernetes-validations';
const NAMES = ['', 'a', 'v2', 'Upper', '1st', 'a.b', 'a_b', 'a-', 'x'.repeat(60), 'x'.repeat(64)];
const TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'int', 'null', 'date', ''];
const PATHS = ['.spec.replicas', '.status.replicas', '.metadata.name', '.spec', '.kind', 'spec.a', ".spec['a']", ''];
const PATTERNS = [
  ...['^[a-z]+$', '(?i)a', '\\pL+', '(?P<a>b)', '[[:alpha:]]', 'a{1000}', '\\Qa(\\E', '[\\w-.]', 'a{,2}', '\\/\\_'],
  ...['^(?!a)', '(?<=a)b', '(a)\\1', '[a', 'a{1001}', '(a{50}){50}', '\\u0041', '[z-a]', '*a', '[a-\\d]', 'a++', '\\Z'],
];
const BRANCHES = [
  ...[
    { required: ['a'] },
    { maxLength: 9 },
    { type: 'string' },
    { description: 'a' },
    { default: 1 },
    { nullable: true },
  ],
  ...[{ properties: { spec: { required: ['a'] } } }, { properties: { other: {} } }, { properties: { metadata: {} } }],
  ...[
    { items: { pattern: '(' } },
    { [RULES]: [{ rule: 'true' }] },
    { anyOf: [{ type: 'integer' }, { type: 'string' }] },
  ],
];
const SELF_RULES = [
  ...['self == oldSelf', 'size(self) < 9', "self != ''", 'self > 0', 'has(self.name)', 'self', "self.matches('^a+$')"],
  ...[
    "self.all(x, x != '')",
    'self.all(x, self.exists_one(y, x == y))',
    "self.all(x, x.contains('abc'))",
    'isIP(self)',
  ],
  ...[
    "self.?name.orValue('') == ''",
    'isURL(self)',
    'self.all(k, v, k != v)',
    'oldSelf.hasValue()',
    'true\n&& true',
    ' ',
  ],
  ...["self.metadata.name != ''", "self.metadata.namespace != ''", "self.split('.').all(part, part.size() < 9)"],
];

/** The values to try for each keyword of a schema. Some suit the node that they land on, and some do not. */
const KEYWORDS: Record<string, any[]> = {
  type: TYPES,
  pattern: PATTERNS,
  default: ['a', '', 0, 1.5, -1, true, {}, { extra: 1 }, [], ['a', 'a'], [{}], [null]],
  enum: [['a'], [1]],
  format: ['date-time', 'duration', 'byte', 'unheard-of'],
  nullable: [true],
  required: [['other']],
  maxLength: [1],
  maxItems: [5],
  minimum: [100],
  description: ['Text.'],
  items: [{ type: 'string' }, {}, [{ type: 'string' }]],
  properties: [{}, { a: { type: 'string' } }, { a: {} }, { kind: { type: 'integer' } }],
  additionalProperties: [true, false, {}, { type: 'string' }],
  uniqueItems: [true, false],
  $ref: ['#/definitions/a'],
  $schema: ['http://json-schema.org/draft-04/schema#'],
  patternProperties: [{ '^a': { type: 'string' } }],
  not: BRANCHES,
  allOf: BRANCHES.map((branch) => [branch]),
  anyOf: [
    [{ type: 'integer' }, { type: 'string' }],
    [{ type: 'string' }, { type: 'integer' }],
    ...BRANCHES.map((one) => [one]),
  ],
  oneOf: BRANCHES.map((branch) => [{}, branch]),
  'x-kubernetes-preserve-unknown-fields': [true, false],
  'x-kubernetes-int-or-string': [true],
  'x-kubernetes-embedded-resource': [true],
  'x-kubernetes-list-type': ['atomic', 'set', 'map', 'list'],
  'x-kubernetes-list-map-keys': [['name'], ['type', 'type'], ['other']],
  'x-kubernetes-map-type': ['atomic', 'granular', 'set'],
};
const RULE_FIELDS: Record<string, any[]> = {
  message: ['Text.', ' ', 'two\nlines'],
  messageExpression: ["'a' + 'b'", '1', "'is ' + self", "'is ' + string(self)", "'%s'.format([self])", ' '],
  reason: ['FieldValueForbidden', 'Forbidden'],
  fieldPath: ['.name', "['name']", '.other', 'name', '.name[0]'],
  optionalOldSelf: [true, false],
};
const SERVICE = { name: 'convert', namespace: 'default' };
const CLIENTS = [
  ...[undefined, {}, { service: SERVICE, url: 'https://a.example' }, { service: { name: 'convert' } }],
  ...['https://a.example/b', 'http://a.example', 'https://u@a.example', 'https://a.example?b', 'https://'].map(
    (url) => ({ url }),
  ),
  ...['/', '/convert/', 'convert', '/Convert', '/a//b'].map((path) => ({ service: { ...SERVICE, path } })),
  ...[443, 0, 70000].map((port) => ({ service: { ...SERVICE, port } })),
];

/** Damages CRDs in ways that break the server's rules and leave the types of their fields alone. */
export class CrdMutator {
  private readonly dice: Mutator;

  constructor(seed: number) {
    this.dice = new Mutator(seed);
  }

  /** A copy with one change, and what was changed. */
  mutate(original: any): [any, string] {
    const crd = deepCopy(original);
    const version = this.pick<any>(crd.spec.versions);
    const root = version.schema.openAPIV3Schema;
    const nodes = nodesIn(root);
    const anyNode = () =>
      this.pick(this.pick([nodes, nodes, nodes, nodes.filter((node) => node.items), [root]])) ?? root;
    const ruled = nodes.filter((node) => node[RULES]);
    const keyword = () => this.setOneOf(anyNode(), KEYWORDS);
    const change = this.pick([
      () => this.outsideSchema(crd, version),
      () => this.outsideSchema(crd, version),
      keyword,
      keyword,
      keyword,
      () => this.removeOneOf(anyNode()),
      () => this.setOneOf(root.properties?.[this.pick(['metadata', 'kind'])] ?? root, KEYWORDS),
      () =>
        this.setOneOf(anyNode(), { [RULES]: [...SELF_RULES, this.pick(CEL_CASES.holds)].map((rule) => [{ rule }]) }),
      () => this.setOneOf(this.pick((this.pick(ruled) ?? anyNode())[RULES] ?? [{}]), RULE_FIELDS),
      () => (ruled.length > 0 ? this.damageRule(this.pick(this.pick(ruled)[RULES])) : keyword()),
      () => (ruled.length > 0 ? this.removeOneOf(this.pick(nodesIn(this.pick(ruled)))) : keyword()),
    ]);
    return [crd, change()];
  }

  private outsideSchema(crd: any, version: any) {
    const { spec } = crd;
    const column = { name: 'A', type: 'string', jsonPath: '.spec.a' };
    const scale = { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' };
    const path = () => this.pick(PATHS);
    const webhook = () => ({
      clientConfig: this.pick([...CLIENTS, { service: SERVICE }]),
      conversionReviewVersions: this.pick([['v1'], ['v1'], ['v1'], ['v2', 'v1beta1'], ['v2'], ['v1', 'v1'], []]),
    });
    return this.pick([
      () => this.removeOneOf(this.pick([spec, spec.names, version])),
      () => this.setOneOf(crd.metadata, { name: ['widgets', `x${crd.metadata.name}`] }),
      () => {
        const change = this.setOneOf(spec, {
          group: ['nodot', 'Upper.example', 'a.k8s.io', 'a.x-k8s.io', 'kubernetes.io'],
        });
        const approval = this.pick([undefined, 'yes', 'unapproved, a trial', 'https://example.com/1']);
        crd.metadata = {
          name: `${spec.names.plural}.${spec.group}`,
          annotations: { 'api-approved.kubernetes.io': approval },
        };
        return `${change} with ${approval}`;
      },
      () => this.setOneOf(spec, { scope: ['Cluster', 'namespaced', ''], preserveUnknownFields: [true, false] }),
      () =>
        this.setOneOf(spec, {
          versions: [[], [version, version], [version, { ...version, name: 'v9', storage: false }]],
        }),
      () =>
        this.setOneOf(spec.names, {
          kind: NAMES,
          singular: NAMES,
          plural: NAMES,
          listKind: [...NAMES, spec.names.kind],
        }),
      () => this.setOneOf(spec.names, { shortNames: [[this.pick(NAMES)]], categories: [['all', this.pick(NAMES)]] }),
      () => this.setOneOf(version, { name: NAMES, storage: [true, false], served: [false] }),
      () =>
        this.setOneOf(Object.assign(version, { deprecated: this.pick([true, true, false]) }), {
          deprecationWarning: ['Old.', '', 'a\nb', 'x'.repeat(257)],
        }),
      () =>
        this.setOneOf((version.additionalPrinterColumns = [column])[0], {
          name: [''],
          type: TYPES,
          format: ['int32', 'url'],
          jsonPath: PATHS,
        }),
      () =>
        this.setOneOf((version.subresources = { scale }).scale, {
          specReplicasPath: PATHS,
          statusReplicasPath: PATHS,
          labelSelectorPath: PATHS,
        }),
      () =>
        this.setOneOf(version, {
          selectableFields: [[{ jsonPath: path() }], [{ jsonPath: '.kind' }, { jsonPath: path() }]],
        }),
      () => this.setOneOf(spec, { conversion: ['None', 'webhook', 'Webhook', ''].map((strategy) => ({ strategy })) }),
      () =>
        this.setOneOf(spec, {
          conversion: ['None', 'Webhook', 'Webhook', 'Webhook'].map((strategy) => ({ strategy, webhook: webhook() })),
        }),
    ])();
  }

  /** Drops, doubles or replaces one word or sign of a published rule. */
  private damageRule(validation: any) {
    const tokens = validation.rule.split(/(\w+|[^\w\s]+)/).filter(Boolean);
    const index = this.pick([...tokens.keys()]);
    tokens[index] = this.pick([
      '',
      tokens[index].repeat(2),
      this.pick(tokens),
      '1',
      "'a'",
      'oldSelf',
      '.?',
      '+',
      '<',
      'size',
    ]);
    return (validation.rule = tokens.join(''));
  }

  private setOneOf(holder: any, choices: Record<string, any[]>) {
    const key = this.pick(Object.keys(choices));
    holder[key] = deepCopy(this.pick(choices[key]));
    return `${key}: ${JSON.stringify(holder[key])}`;
  }

  private removeOneOf(holder: any) {
    const key = this.pick(Object.keys(holder));
    delete holder[key];
    return `no ${key}`;
  }

  private pick<T>(choices: readonly T[]): T {
    return this.dice.pick(choices);
  }
}

function nodesIn(schema: any): any[] {
  if (!isRecord(schema)) return [];
  return [
    schema,
    ...[...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties].flatMap(nodesIn),
  ];
}
