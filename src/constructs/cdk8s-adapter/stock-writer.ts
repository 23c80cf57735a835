import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Yaml } from 'cdk8s';
import { remembering } from '../../core/util/collections';
import { Json } from '../../core/util/json';
import { resolvePlainScalar } from '../../core/yaml/scalars';
import { toYaml } from '../../core/yaml/write';

// Characters that YAML bans or takes for line breaks, and block text whose first line is blank or indented.
const MISWRITTEN_TEXT = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]|^\s.*\n|^\n|^<<$/;
// Go's spellings of numbers, such as 0o17, 0X1F and -_1.
const UNUSUAL_NUMBER = /^[-+.\d].*[_oOxXbB]/;

interface Authorship {
  isOwn(document: Json): boolean;
  isUserCalling(): boolean;
}

/**
 * Mends a stock `App`'s writer while `synthesise` runs, and writes each file once, if it succeeds.
 *
 * - Our writer takes our own objects, since it is far quicker, and any other that holds a string which kubectl
 *   would misread. The rest keep the bytes that cdk8s gives them.
 * - Objects whose file names collide share the file. A file for each resource is named by kind and name alone, so
 *   cdk8s would keep only one of an operator's Roles in the namespaces that it watches.
 */
export function withFaithfulOutput<T>(app: App, { isOwn, isUserCalling }: Authorship, synthesise: () => T): T {
  const { stringify, save } = Yaml;
  const files = new Map<string, string[]>();
  const textOf = (one: Json): string => (isOwn(one) || isMiswritten(one) ? toYaml(one) : stringify(one));
  Yaml.stringify = (...documents: Json[]): string =>
    isUserCalling() ? stringify(...documents) : documents.map(textOf).join('---\n');
  Yaml.save = (file: string, documents: Json[]): void => {
    const isOutput = file.endsWith(app.outputFileExtension) && !path.relative(app.outdir, file).startsWith('..');
    if (isUserCalling() || !isOutput) return save.call(Yaml, file, documents);
    if (!files.has(file)) files.set(file, []);
    for (const one of documents) files.get(file)!.push(textOf(one));
  };
  try {
    const output = synthesise();
    for (const [file, texts] of files) fs.writeFileSync(file, texts.join('---\n'));
    return output;
  } finally {
    Object.assign(Yaml, { stringify, save });
  }
}

/** `outdir` is read-only to the compiler alone, and cdk8s reads it at each synth. */
export function redirectOutput(app: App, outdir: string): void {
  if ('outdir' in app) Object.assign(app, { outdir });
}

function isMiswritten(value: Json): boolean {
  if (typeof value === 'string') {
    return MISWRITTEN_TEXT.test(value) || (UNUSUAL_NUMBER.test(value) && resolvePlainScalar(value) !== value);
  }
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(isMiswritten);
  for (const key in value) if (isMiswrittenKey(key) || isMiswritten(value[key])) return true;
  return false;
}

const isMiswrittenKey = remembering(isMiswritten);
