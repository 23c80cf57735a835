import { Place } from './place';

/** The server gives these CEL's own `dyn`. The others have types that are not modelled here, and never fault. */
const DYNAMIC = ['object', 'oldObject', 'params'];

/** The field must hold CEL that compiles with these variables, and gives one of `results` if any are named. */
export function judgeExpression(place: Place, field: string, names: readonly string[], ...results: string[]): void {
  const source: string = place.value[field]?.trim() ?? '';
  if (source === '') {
    place.refuse(field, 'The server needs an expression here.', 'Set it.');
    return;
  }
  const { compileFault } = require('../cel') as typeof import('../cel');
  const fault = compileFault(source, {
    variables: Object.fromEntries(names.map((name) => [name, DYNAMIC.includes(name) ? 'dyn' : 'any'])),
    results: results.length > 0 ? results : undefined,
    minor: place.minor,
    isForDevices: names.includes('device'),
  });
  if (!fault) return;
  const kind = fault.isUnknownFunction ? 'enum' : 'value';
  place.refuse(field, `It does not compile: ${fault.reason}.`, 'Correct the expression.', kind);
}
