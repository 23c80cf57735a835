import { fieldsOfType, holdsIn, isStruct, KubeField } from '../../kube/fields';
import { nearest } from '../../util/errors';
import { formatPointer, JsonPath } from '../../util/json';
import { Place } from './place';

/** A slip of indentation, or a forgotten `template.spec`, moves a field no further than this. */
const MOST_STEPS = 3;
/** The nearest name is often wrong for a field that is no typo, so a small struct shows them all. */
const MOST_LISTED = 6;

/** Names the versions that have the field, or else the depth at which it belongs and the nearest field here. */
export function explainUnknownField(place: Place, name: string): [message: string, fix: string] {
  const message = `Kubernetes 1.${place.minor} has no such field.`;
  const forms = fieldsOfType(place.type).filter((field) => field.name === name);
  if (forms.length > 0) {
    return forms[0].since > place.minor
      ? [`${message} It came in 1.${forms[0].since}.`, 'Remove it, or target a newer version.']
      : [`${message} It was last in 1.${forms.at(-1)!.until}.`, 'Remove it.'];
  }
  const names = fieldsIn(place.type, place.minor).map((field) => field.name);
  const near = nearest(name, names);
  const home = homeOf(place, name);
  const hint = near === undefined ? '' : ` The nearest field is "${near}".`;
  const choices = names.length > 1 && names.length <= MOST_LISTED ? ` The fields here are ${names.join(', ')}.` : '';
  if (!home) return [message + hint + choices, 'Rename it, or remove it.'];
  const where = home.length > 0 ? `under ${formatPointer(home)}` : 'at the top of the object';
  return [`${message} A field of that name belongs ${where}.${hint}`, 'Move it, or rename it.'];
}

function fieldsIn(type: string, minor: number): KubeField[] {
  return fieldsOfType(type).filter((field) => holdsIn(field, minor));
}

/** The struct with such a field that is the fewest steps away, up and then down. */
function homeOf(place: Place, name: string): JsonPath | undefined {
  for (let steps = 1; steps <= MOST_STEPS; steps++) {
    let from: Place | undefined = place;
    for (let up = 0; from && up <= steps; up++, from = from.parent) {
      const below = pathToField(from.type, name, steps - up, place.minor);
      if (below) return [...from.path, ...below];
    }
  }
  return undefined;
}

function pathToField(type: string, name: string, depth: number, minor: number): JsonPath | undefined {
  const fields = fieldsIn(type, minor);
  if (depth === 0) return fields.some((field) => field.name === name) ? [] : undefined;
  for (const field of fields) {
    if (!isStruct(field.type) || field.name === 'status' || field.collection === 'map') continue;
    const rest = pathToField(field.type, name, depth - 1, minor);
    if (rest) return [field.name, ...(field.collection ? [0] : []), ...rest];
  }
  return undefined;
}
