// Upstream's names and prose as TypeScript. Whatever they hold, they stay a name, a string or a comment.
import { unicodeEscape } from '../util/json';

const UNFIT_FOR_SOURCE = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** `cert-manager` gives `CertManager`, and `v1beta1` gives `V1beta1`. Capitals stay. */
export function pascalCase(text: string): string {
  const words = text.match(/[A-Za-z0-9]+/g) ?? [];
  return words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
}

export function literal(value: string | number | boolean | null): string {
  const json = JSON.stringify(value).replace(UNFIT_FOR_SOURCE, unicodeEscape);
  return typeof value === 'string' && !/['\\]/.test(json) ? `'${json.slice(1, -1)}'` : json;
}

export function propertyName(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** Ends with a line break, or is empty. */
export function docComment(text: unknown, indent = ''): string {
  if (typeof text !== 'string' || text.trim() === '') return '';
  const safe = text
    .trim()
    .replace(/\r\n?/g, '\n')
    .replace(/[\0-\b\v-\x1f]/g, ' ')
    .replace(UNFIT_FOR_SOURCE, ' ')
    .replaceAll('*/', '*\\/')
    // The compiler and linters obey tags such as `@ts-expect-error` and `@internal`.
    .replace(/(?<![\w\\])@(?=\w)/g, '\\@');
  const lines = safe.split('\n').map((line) => line.trimEnd());
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} *${line && ` ${line}`}\n`).join('')}${indent} */\n`;
}

/** The names that one file declares. */
export class Names {
  private readonly taken = new Set<string>();

  public has(name: string): boolean {
    return this.taken.has(name);
  }

  /** The first of these that is free, else the last with a number. */
  public claim(...wishes: string[]): string {
    let name = wishes.find((wish) => !this.taken.has(wish));
    for (let count = 2; name === undefined || this.taken.has(name); count++) name = `${wishes.at(-1)}${count}`;
    this.taken.add(name);
    return name;
  }
}
