import { KubeObject, Labels } from '../../../core/kube/object';
import { parseTaint, Taint, TAINT_EFFECTS } from '../../../core/kube/taints';
import { propError } from '../../../core/util/errors';
import { Json, JsonObject } from '../../../core/util/json';
import {
  APP_WRAPPER_OPTIONS,
  CONFIG_FILE,
  CONFIG_KEY,
  CONFIG_MAP,
  Section,
  ValueType,
} from '../../../core/vendors/codeflare/config';
import { PACKAGE } from '../../../core/vendors/codeflare/releases';
import { toYaml } from '../../../core/yaml/write';
import * as read from '../../props/read';

/** The props follow the file, except that AppWrapper's options sit beside `enabled`. */
const CONFIG_PROPS: Section = { ...CONFIG_FILE, appwrapper: { enabled: 'flag', ...APP_WRAPPER_OPTIONS } };

// The operator passes its zero values on, and controller-runtime refuses them.
const LEADER_ELECTION_DEFAULTS = {
  resourceName: PACKAGE,
  leaseDuration: '15s',
  renewDeadline: '10s',
  retryPeriod: '2s',
};

const NANOSECONDS_PER_MILLISECOND = 1e6;

/** Each gives the value as the file holds it. */
const READERS: Record<ValueType, read.PropReader> = {
  text: read.text,
  flag: read.flag,
  number: read.satisfying(Number.isFinite, 'Give a number.'),
  integer: read.wholeNumber(0, read.LARGEST_INT32),
  nanoseconds: readNanoseconds,
  duration: (where, prop, value) => `${readMilliseconds(where, prop, value) / 1000}s`,
  taints: read.mapOf(read.word, read.listOf(readTaint)),
};

/** Checks `CodeFlareConfig`, and gives each value in the form that the file has it. */
export const readConfig = readerOf(CONFIG_PROPS);

/** The operator's ConfigMap, with no namespace yet, for what `readConfig` gave. */
export function configMapOf(config: JsonObject): KubeObject {
  const data = { [CONFIG_KEY]: configText(config) };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: CONFIG_MAP }, data };
}

/** The operator reads its ConfigMap only at start, so its pod carries a digest of it. */
export function restartAnnotationsOf({ data }: KubeObject): Labels {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return { 'cdk8s-operator-kit/config-digest': createHash('sha256').update(data[CONFIG_KEY]).digest('hex') };
}

/** It holds only what was set, as the operator reads it over its defaults. */
function configText(config: JsonObject): string {
  const file = { ...config };
  if (file.appwrapper) {
    const { enabled, ...options } = file.appwrapper;
    file.appwrapper = { enabled, Config: Object.keys(options).length > 0 ? options : undefined };
  }
  if (file.leaderElection?.leaderElect) file.leaderElection = { ...LEADER_ELECTION_DEFAULTS, ...file.leaderElection };
  return toYaml(file);
}

function readerOf(type: Section | ValueType): read.PropReader {
  if (typeof type === 'string') return READERS[type];
  return read.struct(Object.fromEntries(Object.entries(type).map(([key, field]) => [key, readerOf(field)])));
}

function readMilliseconds(where: string, prop: string, value: Json): number {
  const duration = read.satisfying(
    (given) => given?.toMilliseconds,
    'Give a cdk8s Duration, such as Duration.minutes(5).',
  );
  return duration(where, prop, value).toMilliseconds({ integral: false });
}

function readNanoseconds(where: string, prop: string, value: Json): number {
  const nanoseconds = Math.round(readMilliseconds(where, prop, value) * NANOSECONDS_PER_MILLISECOND);
  if (Number.isSafeInteger(nanoseconds)) return nanoseconds;
  throw propError(where, prop, value.toHumanString(), 'Use at most 104 days, the most that can be written exactly.');
}

function readTaint(where: string, prop: string, value: Json): Taint {
  const taint = parseTaint(read.text(where, prop, value));
  if (taint) return taint;
  throw propError(where, prop, value, `Write "key=value:Effect", with one of ${TAINT_EFFECTS.join(', ')}.`);
}
