import { Yaml } from 'cdk8s';
import { Json } from '../../core/util/json';
import { resolvePlainScalar } from '../../core/yaml/scalars';
import { toYaml } from '../../core/yaml/write';

// Characters that YAML bans or takes for line breaks, and block text whose first line is blank or indented.
const MISWRITTEN_TEXT = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]|^\s.*\n|^\n|^<<$/;
// Go's spellings of numbers, such as 0o17, 0X1F and -_1.
const UNUSUAL_NUMBER = /^[-+.\d].*[_oOxXbB]/;

/**
 * Mends a stock `App`'s writer while `synthesise` runs.
 *
 * - Our writer takes our own objects, since it is far quicker, and any other that holds a string which kubectl
 *   would misread. The rest keep the bytes that cdk8s gives them.
 * - Objects whose file names collide share the file. A file for each resource is named by kind and name alone, so
 *   cdk8s would keep only one of an operator's Roles in the namespaces that it watches.
 */
export function withFaithfulOutput<T>(isOwn: (document: Json) => boolean, synthesise: () => T): T {
  const { stringify, save } = Yaml;
  const saved = new Map<string, Json[]>();
  Yaml.stringify = (...documents: Json[]): string =>
    documents.map((one) => (isOwn(one) || isMiswritten(one) ? toYaml(one) : stringify(one))).join('---\n');
  Yaml.save = (file: string, documents: Json[]): void => {
    saved.set(file, [...(saved.get(file) ?? []), ...documents]);
    save.call(Yaml, file, saved.get(file)!);
  };
  try {
    return synthesise();
  } finally {
    Object.assign(Yaml, { stringify, save });
  }
}

function isMiswritten(value: Json): boolean {
  if (typeof value === 'string') {
    return MISWRITTEN_TEXT.test(value) || (UNUSUAL_NUMBER.test(value) && resolvePlainScalar(value) !== value);
  }
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(isMiswritten);
  return Object.keys(value).some((key) => isMiswritten(key) || isMiswritten(value[key]));
}
