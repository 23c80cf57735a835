import { JsonPath } from '../../util/json';
import { invalid, SchemaFault } from './fault';
import { stringFormat } from './formats';
import { matchesPattern } from './pattern';
import { Schema } from './structure';

export function validateString(schema: Schema, text: string, path: JsonPath, faults: SchemaFault[]): void {
  const shown = schema.format === 'password' ? undefined : text;
  if (schema.minLength !== undefined || schema.maxLength !== undefined) {
    validateSize(schema.minLength, schema.maxLength, [...text].length, 'characters', path, faults);
  }
  if (typeof schema.pattern === 'string' && !matchesPattern(schema.pattern, text)) {
    faults.push(invalid(path, shown, "It does not match the CRD's pattern.", `Make it match ${schema.pattern}`));
  }
  const format = stringFormat(schema.format);
  if (format && !format.accepts(text)) {
    faults.push(invalid(path, shown, `It is not in the format ${schema.format}.`, format.fix));
  }
}

export function validateNumber(schema: Schema, value: number, path: JsonPath, faults: SchemaFault[]): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (typeof minimum === 'number' && (exclusiveMinimum ? value <= minimum : value < minimum)) {
    const fix = exclusiveMinimum ? `Use more than ${minimum}.` : `Use ${minimum} or more.`;
    faults.push(invalid(path, value, 'It is too small for the CRD.', fix));
  }
  if (typeof maximum === 'number' && (exclusiveMaximum ? value >= maximum : value > maximum)) {
    const fix = exclusiveMaximum ? `Use less than ${maximum}.` : `Use ${maximum} or less.`;
    faults.push(invalid(path, value, 'It is too large for the CRD.', fix));
  }
  if (multipleOf > 0 && !isNearlyWhole(value / multipleOf)) {
    faults.push(invalid(path, value, 'It falls between two steps.', `Use a multiple of ${multipleOf}.`));
  }
}

export function validateSize(
  least: unknown,
  most: unknown,
  size: number,
  unit: string,
  path: JsonPath,
  faults: SchemaFault[],
): void {
  const report = (fix: string): void =>
    void faults.push(invalid(path, undefined, `Its count of ${unit} is ${size}.`, fix));
  if (typeof least === 'number' && size < least) report(`The CRD needs at least ${least}.`);
  if (typeof most === 'number' && size > most) report(`The CRD allows at most ${most}.`);
}

/** 0.3 / 0.1 is not quite 3 in floating point, and the server allows for that. */
function isNearlyWhole(ratio: number): boolean {
  return Math.abs(ratio - Math.round(ratio)) <= 1e-8 * Math.max(1, Math.abs(ratio));
}
