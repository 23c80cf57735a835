import { RE2JS } from 're2js';
import { deepCopy, isRecord } from '../../src/core/util/json';

const TEXTS = [
  'a',
  'web',
  'web-1',
  'cluster',
  'example.com',
  'quay.io/corp/app:1.2',
  '/data',
  '10s',
  '1',
  '1Gi',
  'Ready',
  '',
];
const ODD_TEXTS = [
  'Not Valid!',
  'é😀',
  'a\n',
  '-1',
  '1.5',
  '*',
  '0',
  'x'.repeat(300),
  '192.0.2.0/24',
  '2030-01-31T12:00:00Z',
];
const ODD_VALUES = [null, 0, -1, 1, 1.5, 70000, 2 ** 31, true, 'text', '', [], ['a'], [null], [{}], {}, { extra: 1 }];
const FORMATTED: Record<string, string> = {
  'date-time': '2030-01-31T12:00:00Z',
  byte: 'YQ==',
  cidr: '192.0.2.0/24',
  duration: '1m',
};
const MAX_DEPTH = 7;

interface Slot {
  holder: any;
  key: string | number;
  schema: any;
}

/** Makes custom resources from a CRD's schema and damages them, the same way for the same seed. */
export class Mutator {
  constructor(private state: number) {}

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)];
  }

  /** A value that aims to fit its schema: the required fields, and a few of the others. */
  sample(schema: any, depth = 0): any {
    if (schema.enum) return this.pick(schema.enum);
    if (schema['x-kubernetes-int-or-string']) return this.pick([1, '1']);
    if (schema.type === 'boolean') return this.random() < 0.5;
    if (schema.type === 'integer' || schema.type === 'number') {
      return schema.default ?? schema.minimum ?? schema.maximum ?? 1;
    }
    if (schema.type === 'string') return schema.default ?? FORMATTED[schema.format] ?? this.text(schema);
    if (schema.type === 'array') {
      return Array.from({ length: schema.minItems ?? 1 }, () => this.sample(schema.items, depth + 1));
    }
    if (isRecord(schema.additionalProperties)) return { key: this.sample(schema.additionalProperties, depth + 1) };
    const names = Object.keys(schema.properties ?? {});
    const chance = depth < MAX_DEPTH ? Math.min(0.5, 2 / names.length) : 0;
    const chosen = names.filter((name) => schema.required?.includes(name) || this.random() < chance);
    return Object.fromEntries(chosen.map((name) => [name, this.sample(schema.properties[name], depth + 1)]));
  }

  /** A copy with one change, and the name of that change. */
  mutate(resource: any, schema: any): [any, string] {
    const copy = deepCopy(resource);
    const slots = slotsIn(copy, schema).filter(
      ({ holder, key }) => holder !== copy || key === 'spec' || key === 'status',
    );
    const slot = slots.length > 0 ? this.pick(slots) : { holder: copy, key: 'spec', schema: {} };
    const [name, change] = this.pick(Object.entries(this.changesFor(slot, copy)).filter(([, applies]) => applies));
    (change as () => void)();
    return [copy, name];
  }

  private changesFor({ holder, key, schema }: Slot, resource: any) {
    const value = holder[key];
    const put = (next: any) => void (holder[key] = next);
    const remove = () => void (Array.isArray(holder) ? holder.splice(key as number, 1) : delete holder[key]);
    const names = Object.keys(schema?.properties ?? {});
    return {
      remove,
      'odd value': () => put(deepCopy(this.pick(ODD_VALUES))),
      'fresh value': schema && (() => put(this.sample(schema, 3))),
      misspell: typeof key === 'string' && (() => ((holder[`${key}x`] = value), remove())),
      'odd text': typeof value === 'string' && (() => put(this.pick(ODD_TEXTS))),
      'other case': typeof value === 'string' && (() => put(value.toUpperCase())),
      'past a bound':
        typeof value === 'number' &&
        (() => put(this.pick([(schema?.minimum ?? 0) - 1, (schema?.maximum ?? value) + 1]))),
      'repeat an item': Array.isArray(value) && value.length > 0 && (() => void value.push(deepCopy(value[0]))),
      'add a field':
        isRecord(value) &&
        names.length > 0 &&
        (() => {
          const name = this.pick(names);
          value[name] = this.sample(schema.properties[name], 3);
        }),
      metadata:
        this.random() < 0.2 &&
        (() => {
          const changes = [
            { name: 'Bad_Name' },
            { label: {} },
            { labels: { a: 1 } },
            { labels: { 'a b': 'c' } },
            { annotations: { a: true } },
            { annotations: { 'A.b/c': ' ' } },
          ];
          Object.assign(resource.metadata, this.pick(changes));
        }),
    };
  }

  private text({ pattern, minLength = 0, maxLength = Infinity }: any) {
    const expression = RE2JS.compile(pattern ?? '');
    const fitting = TEXTS.filter(
      (text) => text.length >= minLength && text.length <= maxLength && expression.matcher(text).find(),
    );
    return this.pick(fitting.length > 0 ? fitting : TEXTS);
  }

  /** A linear congruential generator. */
  private random() {
    this.state = (this.state * 1664525 + 1013904223) % 2 ** 32;
    return this.state / 2 ** 32;
  }
}

function slotsIn(holder: any, schema: any): Slot[] {
  if (typeof holder !== 'object' || holder === null) return [];
  return (Array.isArray(holder) ? [...holder.keys()] : Object.keys(holder)).flatMap((key) => {
    if (key === 'metadata' && holder.apiVersion) return [];
    const inner = Array.isArray(holder) ? schema?.items : (schema?.properties?.[key] ?? schema?.additionalProperties);
    return [{ holder, key, schema: inner }, ...slotsIn(holder[key], inner)];
  });
}
