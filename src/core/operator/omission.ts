import { groupOf, KubeObject } from '../kube/object';
import { nearest, show } from '../util/errors';

/** An object must fit every field that is given. */
export interface Selector {
  readonly apiGroup?: string;
  readonly kind?: string;
  /** A `*` stands for any text. */
  readonly name?: string;
}

/** One entry of an `omit`. */
export interface Omission extends Selector {
  /** The call and the index, which lead a warning. */
  readonly place: string;
  readonly hasMatched: boolean;
}

export function omissionsOf(where: string, selectors: readonly Selector[] = []): Omission[] {
  return selectors.map((selector, index) => ({ ...selector, place: `${where}: omit[${index}]`, hasMatched: false }));
}

export function isOmitted(object: KubeObject, selectors: readonly Selector[] = []): boolean {
  return selectors.some(
    ({ apiGroup = groupOf(object), kind = object.kind, name = '*' }) =>
      apiGroup === groupOf(object) && kind === object.kind && fitsPattern(object.metadata.name ?? '', name),
  );
}

function fitsPattern(name: string, pattern: string): boolean {
  const [first, ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return name === first;
  let end = first.length;
  for (const part of parts) {
    const start = name.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}

/** The same omissions, having seen these objects too. */
export function triedOn(omissions: readonly Omission[], objects: readonly KubeObject[]): Omission[] {
  return omissions.map((omission) => ({
    ...omission,
    hasMatched: omission.hasMatched || objects.some((object) => isOmitted(object, [omission])),
  }));
}

/** A warning for each omission that has matched nothing, and matches none of these objects either. */
export function idleOmissions(omissions: readonly Omission[] = [], objects: readonly KubeObject[]): string[] {
  const idle = triedOn(omissions, objects).filter(({ hasMatched }) => !hasMatched);
  return idle.map(({ place, apiGroup, kind, name }) => {
    const selector = { apiGroup, kind, name };
    return `${place} is ${show(selector)}, which matches nothing.${hintFor(selector, objects)} Correct it, or remove it.`;
  });
}

/** Speaks of the first field that rules out all that is left. */
function hintFor({ apiGroup, kind, name }: Selector, objects: readonly KubeObject[]): string {
  const ofKind = objects.filter((object) => isOmitted(object, [{ kind }]));
  const inGroup = ofKind.filter((object) => isOmitted(object, [{ apiGroup }]));
  const [field, given, known] =
    ofKind.length === 0
      ? ['kind', kind, objects.map((object) => object.kind)]
      : inGroup.length === 0
        ? ['apiGroup', apiGroup, ofKind.map(groupOf)]
        : ['name', name, inGroup.map(({ metadata }) => metadata.name ?? '')];
  return known.length === 0 ? '' : ` The nearest ${field} is ${show(nearest(given ?? '', known))}.`;
}
