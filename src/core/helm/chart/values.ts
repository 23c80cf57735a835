import { fieldsOfType, isStruct } from '../../kube/fields';
import { groupBy } from '../../util/collections';
import { oneLine } from '../../util/errors';
import { Json, JsonObject } from '../../util/json';
import { toYaml } from '../../yaml/write';

export interface Value {
  readonly path: readonly string[];
  /** One sentence, for `values.yaml` and the README. */
  readonly description: string;
  readonly schema: JsonObject;
  /** Undefined where the value is unset. */
  readonly initial?: Json;
}

/** The values of a chart. The templates declare each as they use it, so none is offered that does nothing. */
export class ChartValues {
  private readonly values = new Map<string, Value>();
  private readonly definitions: JsonObject = {};

  /** Returns the expression that reads the value. The first declaration of a path counts. */
  public declare(value: Value): string {
    const name = value.path.join('.');
    if (!this.values.has(name)) this.values.set(name, value);
    return `$.Values.${name}`;
  }

  /** The schema of one of Kubernetes's types. It knows the names of fields, and leaves their values to the server. */
  public kubeSchema(type: string): JsonObject {
    if (!isStruct(type)) return {};
    if (!this.definitions[type]) {
      const properties: JsonObject = {};
      this.definitions[type] = { type: ['object', 'null'], properties, additionalProperties: false };
      for (const field of fieldsOfType(type)) {
        const each = this.kubeSchema(field.type);
        const collections = { list: { type: ['array', 'null'], items: each }, map: { type: ['object', 'null'] } };
        properties[field.name] = field.collection ? collections[field.collection] : each;
      }
    }
    return { $ref: `#/definitions/${type.replaceAll('/', '~1')}` };
  }

  public toValuesFile(): string {
    return valueLines(this.sorted(), 0);
  }

  public toSchema(): JsonObject {
    const schema = groupSchema(this.sorted(), 0);
    // Helm passes the first to every dependency, and a parent chart switches one on with the second.
    Object.assign(schema.properties, { global: { type: 'object' }, enabled: { type: 'boolean' } });
    return { $schema: 'http://json-schema.org/draft-07/schema#', ...schema, definitions: this.definitions };
  }

  public toTable(): string {
    const rows = this.sorted().map(({ path, description, initial }) => {
      const json = JSON.stringify(initial);
      const shown =
        json === undefined ? 'unset' : json.length > 80 || /[`|]/.test(json) ? 'see `values.yaml`' : `\`${json}\``;
      return `| \`${path.join('.')}\` | ${shown} | ${markdownText(description)} |`;
    });
    return ['| Value | Default | Meaning |', '|---|---|---|', ...rows].join('\n');
  }

  /** In the order of their declaration, with each group together. */
  private sorted(depth = 0, values: Value[] = [...this.values.values()]): Value[] {
    return groupsOf(values, depth).flatMap(([, members]) =>
      isLeaf(members, depth) ? members : this.sorted(depth + 1, members),
    );
  }
}

export function markdownText(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[|<[\\*`]/g, '\\$&');
}

function groupsOf(values: readonly Value[], depth: number): [name: string, members: Value[]][] {
  return [...groupBy(values, ({ path }) => path[depth])];
}

function isLeaf([first]: readonly Value[], depth: number): boolean {
  return first.path.length === depth + 1;
}

function valueLines(values: readonly Value[], depth: number): string {
  const pad = '  '.repeat(depth);
  const blocks = groupsOf(values, depth).map(([name, members]) => {
    if (!isLeaf(members, depth)) return `${pad}${toYaml(name).trimEnd()}:\n${valueLines(members, depth + 1)}`;
    const [{ description, initial }] = members;
    const body = initial === undefined ? `# ${name}:\n` : toYaml({ [name]: initial });
    return `# ${oneLine(description.replace(/\s+/g, ' '))}\n${body}`.replace(/^(?=[^\n])/gm, pad);
  });
  return blocks.join(depth === 0 ? '\n' : '');
}

function groupSchema(values: readonly Value[], depth: number): JsonObject {
  const properties: JsonObject = {};
  const required: string[] = [];
  for (const [name, members] of groupsOf(values, depth)) {
    const [{ description, schema }] = members;
    properties[name] = isLeaf(members, depth) ? { description, ...schema } : groupSchema(members, depth + 1);
    if (!isLeaf(members, depth)) required.push(name);
  }
  return { type: 'object', properties, required, additionalProperties: false };
}

/** A name that `--set` and a template can both spell, and that is not yet taken. */
export function valueName(wanted: string, taken: Set<string>): string {
  const words = wanted.match(/[A-Za-z\d]+/g) ?? ['value'];
  const camel = words.map((word, index) => (index === 0 ? word : word[0].toUpperCase() + word.slice(1))).join('');
  const stem = camel.replace(/^(?=\d)/, 'n');
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}${count}`;
  taken.add(name);
  return name;
}
