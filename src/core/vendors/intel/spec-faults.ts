import { nearest } from '../../util/errors';
import { getOwn, isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { allFieldsOf, DEFAULT_NODE_SELECTOR, Device, fieldsOf } from './devices';
import { Field } from './fields';
import { covers, describeSpan, Release, rowsOf } from './releases';

/** What is wrong with one value of a plugin's spec. A construct throws it, and a rule reports it. */
export interface SpecFault {
  /** From the spec. */
  readonly path: JsonPath;
  readonly value: Json;
  readonly message: string;
  readonly fix: string;
}

/** What the release's CRD refuses. */
export function schemaFaults(device: Device, release: Release, spec: JsonObject): SpecFault[] {
  const fields = allFieldsOf(device);
  return Object.entries(spec).flatMap(([name, value]) => {
    if (value === undefined || value === null) return [];
    const field = fields.find((candidate) => candidate.name === name);
    if (field && covers(field, release)) return valueFaults(field, release, value);
    const message = `${device.kind} has no such field in ${release.version}.`;
    const names = fieldsOf(device, release).map((known) => known.name);
    const fix = field
      ? `Remove it, or use release ${describeSpan(field)}.`
      : `Remove it, or correct it: the nearest is ${nearest(name, names)}.`;
    return [{ path: [name], value, message, fix }];
  });
}

function valueFaults(field: Field, release: Release, value: Json): SpecFault[] {
  const path = [field.name];
  const wanted = unmetType(field, value);
  if (wanted) return [{ path, value, message: 'The CRD refuses this value.', fix: `Use ${wanted}.` }];
  if (field.type !== 'choiceList') return choiceFaults(field, release, path, value);
  return (value as Json[]).flatMap((item, index) => choiceFaults(field, release, [...path, index], item));
}

function unmetType({ type, minimum = 0, choices }: Field, value: Json): string | undefined {
  switch (type) {
    case 'integer':
      return Number.isSafeInteger(value) && value >= minimum ? undefined : `a whole number of ${minimum} or more`;
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'true or false';
    case 'labels':
      return isRecord(value) && Object.values(value).every(isText) ? undefined : 'a map from label keys to strings';
    case 'tolerations':
      return Array.isArray(value) && value.every(isRecord) ? undefined : 'a list of tolerations';
    case 'choiceList':
      return Array.isArray(value) ? undefined : 'a list';
    default:
      return choices || isText(value) ? undefined : 'a string';
  }
}

function isText(value: unknown): boolean {
  return typeof value === 'string';
}

function choiceFaults({ choices }: Field, release: Release, path: JsonPath, value: Json): SpecFault[] {
  const choice = choices?.find((candidate) => candidate.value === value);
  if (!choices || (choice && covers(choice, release))) return [];
  const allowed = rowsOf(choices, release).map((known) => known.value);
  const fix = `Use one of ${allowed.join(', ')}${choice ? `, or release ${describeSpan(choice)}` : ''}.`;
  return [{ path, value, message: `Release ${release.version} has no such value.`, fix }];
}

/** The part of a spec that the CRD takes, which is all that the webhook and the controller ever see. */
export function wellFormedSpec(device: Device, release: Release, spec: unknown): JsonObject {
  if (!isRecord(spec)) return {};
  const entries = fieldsOf(device, release).map((field) => [field, getOwn(spec, field.name)] as const);
  const taken = entries.filter(([field, value]) => value != null && valueFaults(field, release, value).length === 0);
  return Object.fromEntries(taken.map(([{ name }, value]) => [name, value]));
}

/** Fields that are set, and that the operator ignores. */
export function idleFields(device: Device, release: Release, spec: JsonObject): SpecFault[] {
  return [...unmetConditions(device, release, spec), ...overruledLabels(device, spec)];
}

function overruledLabels({ kind, keepsDefaultSelector }: Device, { nodeSelector = {} }: JsonObject): SpecFault[] {
  return Object.entries(keepsDefaultSelector ? DEFAULT_NODE_SELECTOR : {})
    .filter(([key, value]) => (nodeSelector[key] ?? value) !== value)
    .map(([key, value]) => ({
      path: ['nodeSelector', key],
      value: nodeSelector[key],
      message: `The pods of ${kind} always select ${key}=${value}.`,
      fix: 'Remove that label.',
    }));
}

function unmetConditions(device: Device, release: Release, spec: JsonObject): SpecFault[] {
  return fieldsOf(device, release)
    .filter(({ name, onlyWith }) => onlyWith && spec[name] && !spec[onlyWith])
    .map(({ name, onlyWith }) => ({
      path: [name],
      value: spec[name],
      message: `It has no effect without ${onlyWith}.`,
      fix: `Set ${onlyWith} to true, or remove ${name}.`,
    }));
}
