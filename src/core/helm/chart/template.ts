import { groupBy } from '../../util/collections';
import { deepEqual, getOwn, isRecord, Json, unicodeEscape } from '../../util/json';
import { toYaml } from '../../yaml/write';

const TOKEN = /x0kit0([a-z\d]+?)0kit0x/;
/** Helm runs what follows the first, and deletes the second. */
const READ_BY_HELM = /\{(?=\{)|<(?=no value>)/g;

/** Stands in a text for what an expression gives at render time. It can be part of any name. */
export function token(name: string): string {
  return `x0kit0${name}0kit0x`;
}

export function hasToken(value: Json): boolean {
  return TOKEN.test(JSON.stringify(value) ?? '');
}

/** A string in Go's template language. */
export function goText(text: string): string {
  return JSON.stringify(text);
}

/** A line that only steers, and renders nothing. */
export function action(indent: number, code: string): string {
  return `${' '.repeat(indent)}{{- ${code} }}\n`;
}

/** Lines that are rendered only where a condition holds. With no condition they always are. */
export function when(indent: number, condition: string | undefined, lines: string): string {
  return condition === undefined ? lines : action(indent, `if ${condition}`) + lines + action(indent, 'end');
}

/** The entries of one of the chart's values, under a heading if there is one. An empty value renders nothing. */
export function spliced(indent: number, expression: string, heading = ''): string {
  const outer = heading ? indent - 2 : indent;
  const entries = action(indent, `toYaml . | nindent ${indent}`);
  return action(outer, `with ${expression}`) + heading + entries + action(outer, 'end');
}

/** A field of an object that writes its own lines, since they depend on the chart's values. */
export class Slot {
  constructor(public readonly lines: (key: string, indent: number, writer: TemplateWriter) => string) {}

  public toJSON(): string {
    return token('slot');
  }
}

/** A value as each of several installs has it. It is undefined in those that lack it. */
export type Forms<Variant> = readonly (readonly [Variant, Json])[];

/** The test by which a render tells some variants from the rest of those that are still possible. */
export type Chooser<Variant> = (chosen: readonly Variant[], among: readonly Variant[]) => string;

/** Writes objects as a Helm template. Each method gives whole lines. */
export class TemplateWriter {
  /** @param expressions what each token stands for, by its name */
  constructor(private readonly expressions: ReadonlyMap<string, string>) {}

  public field(key: string, value: Json, indent: number): string {
    if (value === undefined) return '';
    if (value instanceof Slot) return value.lines(key, indent, this);
    if (isLiteral({ [key]: value })) return indented(toYaml({ [key]: value }), indent);
    const isScalar = typeof value !== 'object' || isLiteral(value);
    if (isScalar) return `${this.heading(key, indent).trimEnd()} ${this.scalar(value)}\n`;
    return this.heading(key, indent) + this.contents(value, indent + 2);
  }

  public item(value: Json, indent: number): string {
    if (isLiteral(value)) return indented(toYaml([value]), indent);
    if (typeof value === 'string') return `${' '.repeat(indent)}- ${this.scalar(value)}\n`;
    return asItem(this.contents(value, indent + 2), indent);
  }

  public heading(key: string, indent: number): string {
    return `${' '.repeat(indent)}${isLiteral(key) ? toYaml(key).trimEnd() : this.scalar(key)}:\n`;
  }

  /** The fields of a map that differs between variants, with a condition around each difference and no more. */
  public mergedFields<Variant>(forms: Forms<Variant>, indent: number, choose: Chooser<Variant>): string {
    const keys = new Set(forms.flatMap(([, map]) => Object.keys(map)));
    const merged = (key: string): string => {
      const present = forms.map(([variant, map]) => [variant, getOwn(map, key)] as const).filter(isPresent);
      if (present.length === 0) return '';
      const condition = present.length < forms.length ? choose(variantsOf(present), variantsOf(forms)) : undefined;
      return when(indent, condition, this.mergedField(key, present, indent, choose));
    };
    return Array.from(keys, merged).join('');
  }

  private mergedField<Variant>(key: string, forms: Forms<Variant>, indent: number, choose: Chooser<Variant>): string {
    const values = forms.map(([, value]) => value);
    if (values.every((value) => deepEqual(value, values[0]))) return this.field(key, values[0], indent);
    if (values.every(isFilledMap)) return this.heading(key, indent) + this.mergedFields(forms, indent + 2, choose);
    if (values.every((list) => Array.isArray(list) && list.length === values[0].length && list.every(isFilledMap))) {
      const items = values[0].map((_: Json, index: number) => {
        const itemForms = forms.map(([variant, list]) => [variant, list[index]] as const);
        return asItem(this.mergedFields(itemForms, indent + 4, choose), indent + 2);
      });
      return this.heading(key, indent) + items.join('');
    }
    const byText = groupBy(forms, ([, value]) => this.field(key, value, indent));
    if (byText.size === 1) return [...byText.keys()][0];
    const texts = [...byText.keys()];
    const isText = values.some((value) => typeof value === 'string');
    const { head, middles, tail } = isText ? { head: '', middles: texts, tail: '' } : sharedEnds(texts, indent);
    const branches = Array.from(byText.values(), (same, index) => {
      const test = `${index === 0 ? 'if' : 'else if'} ${choose(variantsOf(same), variantsOf(forms))}`;
      return action(indent, index === byText.size - 1 ? 'else' : test) + middles[index];
    });
    return head + branches.join('') + action(indent, 'end') + tail;
  }

  private contents(value: Json, indent: number): string {
    if (Array.isArray(value)) return value.map((item) => this.item(item, indent)).join('');
    return Object.entries(value)
      .map(([key, field]) => this.field(key, field, indent))
      .join('');
  }

  /** One line, in which the author's text is escaped for YAML where Helm would otherwise read it. */
  private scalar(value: Json): string {
    if (!hasToken(value)) {
      const json = JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape);
      return json.replace(READ_BY_HELM, unicodeEscape);
    }
    const parts = (value as string)
      .split(TOKEN)
      .map((part, index) => (index % 2 === 1 ? this.expressions.get(part)! : part && goText(part)))
      .filter(Boolean);
    const text = parts.length === 1 ? parts[0].replace(/^\((.*)\)$/, '$1') : `print ${parts.join(' ')}`;
    const escape = value.includes('<no value>') ? String.raw` | replace "<" "\\u003c"` : '';
    return `{{ ${text} | quote${escape} }}`;
  }
}

/** Parts the forms of one field into the entries that all begin and end with, and what lies between. */
function sharedEnds(texts: readonly string[], indent: number): { head: string; middles: string[]; tail: string } {
  const lists = texts.map((text) => entriesOf(text, indent));
  const takeShared = (at: 0 | -1): string[] => {
    const taken: string[] = [];
    while (lists.every((list) => list.length > 0 && list.at(at) === lists[0].at(at))) {
      taken.push(lists.map((list) => list.splice(at, 1)[0])[0]);
    }
    return taken;
  };
  const [head, tail] = [takeShared(0).join(''), takeShared(-1).reverse().join('')];
  return { head, middles: lists.map((list) => list.join('')), tail };
}

/** Cuts a field into its heading and its entries, and never inside an action's block. */
function entriesOf(text: string, indent: number): string[] {
  const entries: string[] = [];
  let depth = 0;
  for (const line of text.split(/(?<=\n)/)) {
    const isStart = depth === 0 && line.search(/[^ ]/) <= indent + 2 && line !== '\n';
    entries.push((isStart ? '' : entries.pop()) + line);
    if (/^ *\{\{- (if|with) /.test(line)) depth++;
    if (/^ *\{\{- end /.test(line)) depth--;
  }
  return entries;
}

function isLiteral(value: Json): boolean {
  const text = JSON.stringify(value);
  return !TOKEN.test(text) && text.search(READ_BY_HELM) < 0;
}

function isFilledMap(value: Json): boolean {
  return isRecord(value) && !(value instanceof Slot) && Object.values(value).some((field) => field !== undefined);
}

function isPresent([, value]: readonly [unknown, Json]): boolean {
  return value !== undefined;
}

function variantsOf<Variant>(forms: Forms<Variant>): Variant[] {
  return forms.map(([variant]) => variant);
}

function indented(text: string, indent: number): string {
  return indent === 0 ? text : text.replace(/^(?=[^\n])/gm, ' '.repeat(indent));
}

/** Puts a dash before lines that are indented by two more. An action cannot share its line with the dash. */
function asItem(lines: string, indent: number): string {
  const rest = lines.slice(indent + 2);
  return `${' '.repeat(indent)}-${rest.startsWith('{{-') ? `\n${lines}` : ` ${rest}`}`;
}
