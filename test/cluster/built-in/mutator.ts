import { fieldsOfType, formsOfKind, isStruct, KubeField } from '../../../src/core/kube/fields';
import { deepCopy, isRecord } from '../../../src/core/util/json';

const TEXTS = [
  ...[
    '',
    ' ',
    'a',
    'Upper',
    'two words',
    'a_b',
    'a.b',
    '-a',
    'a-',
    'a--b',
    '9a',
    '80',
    '0',
    '-1',
    'é',
    '*',
    'a=b',
    'a:b',
  ],
  ...['a/b', 'example.com/a', 'a/b/c', '/', '/a', '/a//b', '.', '..', '../a', 'a/../b', '0%', '50%', '150%', 'None'],
  ...['x'.repeat(16), 'x'.repeat(53), 'x'.repeat(64), 'x'.repeat(254), '127.0.0.1', '192.0.2.1', '10.0.0.0/8', '::1'],
  ...['http://example.com', '*.example.com', 'Always', 'Never', 'Exists', 'In', 'cpu', 'v1', '60 * * * *', '1 + 1'],
];
const NUMBERS = [-1, 0, 0, 1, 2, 7, 31, 101, 512, 601, 4000, 65536, 100_001, 2 ** 31 - 1];
const QUANTITIES = ['-1', '0', '1', '1m', '1500m', '3Mi', '100', '1Ti', 0.5];
const WRONG_TYPES = [null, 7, 1.5, 2 ** 31, true, 'text', '7', [], ['a'], [null], [{}], {}, { extra: 1 }];
/** Changing these makes another request, and not another object. */
const FIXED = /^(apiVersion|kind|metadata|metadata\.(namespace|uid|resourceVersion))$/;

/** A value in an object, with the field of the table that it fills. */
interface Site {
  readonly parent: any;
  readonly key: string | number;
  readonly path: string;
  readonly field: KubeField;
  /** Whether the value is the list or map itself, and not an item. */
  readonly isCollection: boolean;
}

function sitesIn(struct: any, type: string, path = ''): Site[] {
  return Object.keys(isRecord(struct) ? struct : {}).flatMap((key) => {
    const field = fieldsOfType(type).find(({ name }) => name === key);
    const value = struct[key];
    if (!field || value == null || (field.collection && typeof value !== 'object')) return [];
    const own = { parent: struct, key, path: path + key, field, isCollection: field.collection !== undefined };
    const keys = !own.isCollection ? [] : Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    const items = keys.map((item) => ({
      parent: value,
      key: item,
      path: `${own.path}.${item}`,
      field,
      isCollection: false,
    }));
    const inner = (site: Site) =>
      isStruct(field.type) ? sitesIn(site.parent[site.key], field.type, `${site.path}.`) : [];
    return [own, ...items, ...(own.isCollection ? items : [own]).flatMap(inner)];
  });
}

/** Changes valid objects at random. It knows the types of fields and nothing of the rules, and mostly keeps the types. */
export class Mutator {
  /** By field, the values that the seeds have there. */
  private readonly donors = new Map<string, any[]>();

  constructor(
    private state: number,
    seeds: any[],
  ) {
    for (const { parent, key, field, isCollection } of seeds.flatMap((seed) => this.sitesOf(seed))) {
      if (isCollection) continue;
      const name = this.donorName(field);
      this.donors.set(name, [...(this.donors.get(name) ?? []), parent[key]]);
    }
  }

  mutate(seed: any) {
    const object = deepCopy(seed);
    const changes = Array.from({ length: this.random() < 0.15 ? 2 : 1 }, () => this.change(object));
    return { object, change: changes.join(', ') };
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.random() * items.length)];
  }

  private random() {
    this.state = (this.state * 1664525 + 1013904223) % 2 ** 32;
    return this.state / 2 ** 32;
  }

  private sitesOf(object: any) {
    return sitesIn(object, formsOfKind(object.apiVersion, object.kind)[0].type);
  }

  private donorName({ name, type }: KubeField) {
    return isStruct(type) ? type : `${name} ${type}`;
  }

  private change(object: any): string {
    const sites = this.sitesOf(object).filter(({ path }) => !FIXED.test(path));
    if (sites.length === 0) return 'nothing';
    const { parent, key, path, field, isCollection } = this.pick(sites);
    const set = (value: any) => `${path} = ${JSON.stringify((parent[key] = deepCopy(value)))?.slice(0, 200)}`;
    const remove = () => (Array.isArray(parent) ? parent.splice(key as number, 1) : delete parent[key]);
    const value = parent[key];
    const chance = this.random();
    if (chance < 0.05) return set(this.pick(WRONG_TYPES));
    if (chance < 0.2) return remove() && `no ${path}`;
    if (chance < 0.22 && typeof key === 'string' && !Array.isArray(parent)) {
      parent[`${key}s`] = value;
      return remove() && `${path} misspelt`;
    }
    if (isCollection && Array.isArray(value)) {
      if (chance < 0.35) return set([]);
      return set([...value, chance < 0.65 && value.length > 0 ? this.pick(value) : this.valueFor(field)]);
    }
    if (isCollection) {
      return set({ ...value, [this.pick(TEXTS)]: this.pick([...Object.values(value), this.valueFor(field)]) });
    }
    if (!isStruct(field.type)) return set(this.valueFor(field));
    const added = this.pick(fieldsOfType(field.type).filter(({ name }) => !FIXED.test(`${path}.${name}`)));
    if (!isRecord(value) || chance < 0.3) return set({});
    value[added.name] = deepCopy(this.fieldValue(added, 2));
    return `${path}.${added.name} = ${JSON.stringify(value[added.name])?.slice(0, 200)}`;
  }

  private fieldValue(field: KubeField, depth: number): any {
    const value = this.valueFor(field, depth);
    return field.collection === 'list'
      ? [value]
      : field.collection
        ? { [this.pick(['cpu', 'storage', 'a'])]: value }
        : value;
  }

  private valueFor(field: KubeField, depth = 2): any {
    const donors = this.donors.get(this.donorName(field));
    if (donors && this.random() < (isStruct(field.type) ? 0.8 : 0.25)) return this.pick(donors);
    if (isStruct(field.type)) {
      const some = fieldsOfType(field.type).filter(
        ({ isRequired }) => depth > 0 && this.random() < (isRequired ? 0.9 : 0.2),
      );
      return Object.fromEntries(some.map((inner) => [inner.name, this.fieldValue(inner, depth - 1)]));
    }
    if (field.values && this.random() < 0.6) return this.pick(field.values);
    const choices: Record<string, any[]> = {
      boolean: [true, false],
      bytes: ['', 'aGk=', 'aGk', 'not base64'],
      int32: NUMBERS,
      int64: [...NUMBERS, 2 ** 33],
      intOrString: [...NUMBERS, ...TEXTS],
      quantity: QUANTITIES,
      time: ['2030-01-31T12:00:00Z', '2030-01-31'],
    };
    return this.pick(choices[field.type] ?? TEXTS);
  }
}
