import { Problem, Rule } from '../../../check/rule';
import { show } from '../../../manifest/errors';
import { isRecord } from '../../../manifest/json';
import { nearest } from '../../../manifest/nearest';
import { Json } from '../../../manifest/object';
import {
  APP_WRAPPER_OPTIONS,
  CONFIG_FILE,
  CONFIG_KEY,
  configMapsIn,
  fieldOf,
  parseConfig,
  Section,
  ValueType,
} from '../config';
import { findInstallation } from '../installation';
import { CONFIGURED_RELEASE } from '../releases';
import { Fault } from './resource-rule';

const GO_DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/;

const TYPES: Record<ValueType | 'section', [accepts: (value: Json) => boolean, wanted: string]> = {
  // The operator's parser turns any scalar into text where it wants text.
  text: [(value) => typeof value !== 'object', 'text'],
  flag: [(value) => typeof value === 'boolean', 'true or false'],
  number: [(value) => typeof value === 'number', 'a number'],
  integer: [Number.isInteger, 'a whole number'],
  nanoseconds: [Number.isInteger, 'a whole number of nanoseconds, such as 300000000000 for five minutes'],
  duration: [
    (value) => typeof value === 'string' && GO_DURATION.test(value),
    'a duration with its unit, such as "15s"',
  ],
  taints: [isRecord, 'a map from resource names to lists of taints'],
  section: [isRecord, 'a map'],
};

export const configFile: Rule = {
  id: 'codeflare-config',
  severity: 'error',
  summary: "A ConfigMap on which CodeFlare's operator exits, or (as a warning) a key in it that the operator ignores.",
  *check({ objects }): Iterable<Problem> {
    for (const at of configMapsIn(objects)) {
      const parsed = parseConfig(at);
      if (!parsed) {
        const message = 'The operator exits unless this ConfigMap has exactly one key.';
        yield { at, path: ['data'], message, fix: `Keep its settings in ${CONFIG_KEY}, and move the rest away.` };
        continue;
      }
      const path = ['data', parsed.key];
      if (parsed.fault) yield { at, path, message: 'The operator exits, as it cannot read this.', fix: parsed.fault };
      // Other releases have keys of their own.
      const knowsAllKeys = findInstallation(objects)?.release?.version === CONFIGURED_RELEASE;
      for (const fault of faultsIn(parsed.content, CONFIG_FILE, [], knowsAllKeys)) yield { ...fault, at, path };
    }
  },
};

function* faultsIn(value: Json, type: Section | ValueType, path: string[], knowsAllKeys: boolean): Iterable<Fault> {
  if (value == null) return;
  const [accepts, wanted] = TYPES[typeof type === 'string' ? type : 'section'];
  if (!accepts(value)) {
    yield {
      message: `The operator exits, as ${path.join('.') || 'the file'} is ${show(value)}.`,
      fix: `Give ${wanted}.`,
    };
    return;
  }
  if (typeof type === 'string') return;
  for (const key of Object.keys(value)) {
    const field = fieldOf(type, key);
    const ignored = { severity: 'warning' as const, message: `The operator ignores ${[...path, key].join('.')}.` };
    if (field) {
      yield* faultsIn(value[key], field, [...path, key], knowsAllKeys);
    } else if (type === CONFIG_FILE.appwrapper && fieldOf(APP_WRAPPER_OPTIONS, key)) {
      yield { ...ignored, fix: 'Move it under appwrapper.Config.' };
    } else if (knowsAllKeys) {
      yield { ...ignored, fix: `Remove it; the nearest key is ${nearest(key, Object.keys(type))}.` };
    }
  }
}
