import { Sourced } from '../core/kube/object';
import { isBundleFolder } from '../core/olm/bundle/read';
import { InputError } from '../core/util/errors';
import { displayName, isFolder } from '../core/util/files';
import { readObjects } from '../core/yaml/read';

/** The objects at PATH, for a command that delivers them. `ifEmpty` says why an empty input is refused. */
export function readDeliverable(path: string, ifEmpty = ''): Sourced[] {
  const name = displayName(path);
  let entries: Sourced[];
  try {
    entries = readObjects(path);
  } catch (error) {
    if (!(isFolder(path) && isBundleFolder(path))) throw error;
    throw new InputError(
      `${name} is a bundle, which cannot be applied as it is. Install it with an Operator in your app, and give synth's output.`,
    );
  }
  if (entries.length > 0) return entries;
  throw new InputError(`${name}: there are no objects here.${ifEmpty} Check the path, or run synth first.`);
}
