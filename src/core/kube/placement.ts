import { InputError } from '../util/errors';
import { deepEqual } from '../util/json';
import { describeOrigin } from '../util/origin';
import { describeObject, identityOf, KubeObject, Sourced } from './object';

/**
 * The objects as a cluster will hold them: each once, with a namespace exactly when its kind has one.
 * @param namespaceFor the namespace that an object will be in, or undefined for none
 */
export function placeObjects(
  entries: readonly Sourced[],
  namespaceFor: (object: KubeObject) => string | undefined,
): Sourced[] {
  const placed = new Map<string, Sourced>();
  for (const { object: given, origin } of entries) {
    if (!given.metadata.name) {
      throw new InputError(
        `${describeOrigin(origin)}: ${describeObject(given)} has no metadata.name, so a later run could not find it. ` +
          'Give it a name.',
      );
    }
    const object = { ...given, metadata: { ...given.metadata, namespace: namespaceFor(given) } };
    if (object.metadata.namespace === undefined) delete object.metadata.namespace;
    const earlier = placed.get(identityOf(object));
    if (!earlier) {
      placed.set(identityOf(object), { object, origin });
    } else if (!deepEqual(earlier.object, object)) {
      throw new InputError(
        `${describeOrigin(origin)}: ${describeObject(object)} is also defined, differently, at ` +
          `${describeOrigin(earlier.origin)}. Keep one.`,
      );
    }
  }
  return [...placed.values()];
}
