import { referenceFault } from '../../core/image/reference';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, NameFormat } from '../../core/kube/names';
import { conform, formatPath } from '../../core/operator/schema/conform';
import { InputError, nearest, propError } from '../../core/util/errors';
import { isRecord, Json, JsonObject, setOwn, valueAt } from '../../core/util/json';
import { structToJson } from './structs';

/** Checks one prop and gives it as plain data. `where` and `prop` lead its errors. */
export type PropReader = (where: string, prop: string, value: Json) => Json;

/** A map of these fields and no other; null counts as left out. Read with an empty `prop`, it is the props themselves. */
export function struct(readers: Record<string, PropReader>, required: readonly string[] = []): PropReader {
  return (where, prop, value) => {
    if (!isRecord(value)) {
      const fix = required.length > 0 ? `Give a map with ${required.join(', ')}.` : 'Give a map.';
      throw propError(where, prop || 'props', value, fix);
    }
    const nameOf = (field: string): string => (prop ? `${prop}.${field}` : field);
    const unknown = Object.keys(value).find((field) => !Object.hasOwn(readers, field) && value[field] !== undefined);
    if (unknown !== undefined) {
      const hint = nearest(unknown, Object.keys(readers));
      throw new InputError(`${where}: there is no prop ${nameOf(unknown)}. Did you mean ${nameOf(hint!)}?`);
    }
    const given = Object.keys(readers).filter((field) => value[field] != null || required.includes(field));
    return Object.fromEntries(given.map((field) => [field, readers[field](where, nameOf(field), value[field])]));
  };
}

export function listOf(item: PropReader, fewest = 0): PropReader {
  return (where, prop, value) => {
    if (!Array.isArray(value) || value.length < fewest) {
      throw propError(where, prop, value, fewest > 0 ? 'Give a list that is not empty.' : 'Give a list.');
    }
    return value.map((entry, index) => item(where, `${prop}[${index}]`, entry));
  };
}

export function mapOf(key: PropReader, item: PropReader): PropReader {
  return (where, prop, value) => {
    if (!isRecord(value)) throw propError(where, prop, value, 'Give a map.');
    const map: JsonObject = {};
    for (const [name, entry] of Object.entries(value)) {
      if (entry !== undefined) setOwn(map, key(where, `a key of ${prop}`, name), item(where, `${prop}.${name}`, entry));
    }
    return map;
  };
}

/** For a prop that the empty string turns off. */
export function orEmpty(reader: PropReader): PropReader {
  return (where, prop, value) => (value === '' ? value : reader(where, prop, value));
}

export function satisfying(accepts: (value: Json) => boolean, fix: string): PropReader {
  return (where, prop, value) => {
    if (!accepts(value)) throw propError(where, prop, value, fix);
    return value;
  };
}

export function formatted({ accepts, fix }: NameFormat): PropReader {
  return satisfying(accepts, fix);
}

export function matching(pattern: RegExp, fix: string): PropReader {
  return satisfying((value) => typeof value === 'string' && pattern.test(value), fix);
}

export function oneOf(values: readonly string[]): PropReader {
  return satisfying((value) => values.includes(value), `Use one of: ${values.join(', ')}.`);
}

export const LARGEST_INT32 = 2 ** 31 - 1;

export function wholeNumber(least: number, most: number): PropReader {
  const fix = `Use a whole number from ${least} to ${most}.`;
  return satisfying((value) => Number.isInteger(value) && value >= least && value <= most, fix);
}

const symbolOf = (name: string): symbol => Symbol.for(`cdk8s-operator-kit.${name}`);

/** Marks one of our classes with a registered symbol, by which every installed copy of the library knows it. */
export function register(name: string, { prototype }: { prototype: object }): void {
  Object.defineProperty(prototype, symbolOf(name), { value: true });
}

export const isInstance = (name: string, value: unknown): boolean => isRecord(value) && symbolOf(name) in value;

export function instanceOf(name: string, fix: string): PropReader {
  return satisfying((value) => isInstance(name, value), fix);
}

export const text = satisfying((value) => typeof value === 'string', 'Give text.');
export const word = matching(/\S/, 'Give text that is not empty.');
export const flag = satisfying((value) => typeof value === 'boolean', 'Use true or false.');
export const dnsLabel = formatted(DNS_LABEL);
export const objectName = formatted(DNS_SUBDOMAIN);
export const labels = mapOf(formatted(LABEL_KEY), formatted(LABEL_VALUE));
export const annotations = mapOf(formatted(LABEL_KEY), text);
export const nodes = instanceOf('NodeTarget', 'Give a NodeTarget.');

export const image: PropReader = (where, prop, value) => {
  const fault = referenceFault(value);
  if (fault) throw propError(where, prop, value, fault);
  return value;
};

/**
 * A `k8s.*` struct of one of the CSV schema's types. A field that the schema lacks is kept, as it may only be newer,
 * unless it is a known one in another spelling.
 */
export function kube(type: string): PropReader {
  return (where, prop, value) => {
    const json = structToJson(value);
    const misfit = conform(json, type).misfits.find(({ kind, meant }) => kind !== 'unknown' || meant);
    if (misfit) throw propError(where, formatPath([prop, ...misfit.path]), valueAt(json, misfit.path), misfit.fix);
    return json;
  };
}

export const envList: PropReader = (where, prop, value) => {
  const name = matching(/^[^=]+$/, 'Give a name with no "=" in it.');
  const entry = struct({ name, value: kube('text'), valueFrom: kube('EnvSource') }, ['name']);
  const env: JsonObject[] = listOf(entry)(where, prop, value);
  env.forEach((variable, index) => {
    if (variable.value && variable.valueFrom) {
      throw propError(where, `${prop}[${index}].value`, variable.value, 'It also has valueFrom. Keep one of the two.');
    }
  });
  return env;
};

export const resources: PropReader = (where, prop, value) => {
  const fields = { limits: kube('quantity{}'), requests: kube('quantity{}'), claims: kube('Claim[]') };
  return struct(fields)(where, prop, value);
};

/** Starts an error about a file with the call that read it. */
export function leadErrors<T>(where: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}
