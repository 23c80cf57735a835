import { Yaml } from 'cdk8s';
import { Json } from '../manifest/object';
import { resolvePlainScalar } from '../manifest/yaml-scalars';
import { toYaml } from '../manifest/yaml-write';

// Characters that YAML bans or takes for line breaks, and block text whose first line is blank or indented.
const MISWRITTEN_TEXT = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]|^\s.*\n|^\n|^<<$/;
// Go's spellings of numbers, such as 0o17, 0X1F and -_1.
const UNUSUAL_NUMBER = /^[-+.\d].*[_oOxXbB]/;

/**
 * A stock `App` writes a few strings so that kubectl reads a number, or fails. While `synthesise` runs,
 * a document that holds one is written by our writer; every other keeps the bytes that cdk8s gives it.
 */
export function withFaithfulYaml<T>(synthesise: () => T): T {
  const stock = Yaml.stringify;
  Yaml.stringify = (...documents: Json[]): string =>
    documents.map((document) => (isMiswritten(document) ? toYaml(document) : stock(document))).join('---\n');
  try {
    return synthesise();
  } finally {
    Yaml.stringify = stock;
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
