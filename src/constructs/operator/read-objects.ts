import { describeObject, identityOf, Sourced } from '../../core/kube/object';
import { partBundleInput } from '../../core/operator/definition/bundle-input';
import { InputError, propError } from '../../core/util/errors';
import { manifestFiles, STDIN } from '../../core/util/files';
import { describeOrigin } from '../../core/util/origin';
import { readObjectsOnce } from '../../core/yaml/read-once';
import { leadErrors, PropReader } from '../props/read';

const KUSTOMIZE_FILE = /(^|[\\/])(kustomization|kustomizeconfig)\.ya?ml$/;

/** The objects in a file or folder. kubebuilder keeps kustomize's own files beside its CRDs, where they say nothing new. */
export function objectsAt(kustomizeFiles: 'pass over' | 'refuse'): PropReader {
  return (where, prop, path): Sourced[] => {
    if (typeof path !== 'string' || path === '' || path === STDIN) {
      throw propError(where, prop, path, 'Give a file or a folder.');
    }
    const all = leadErrors(where, () => manifestFiles(path));
    const files = all.filter((file) => !KUSTOMIZE_FILE.test(file));
    if (files.length < all.length && kustomizeFiles === 'refuse') {
      throw propError(where, prop, path, 'It is input for kustomize. Give the output of `kustomize build`.');
    }
    const objects = leadErrors(where, () => files.flatMap((file) => readObjectsOnce(file)));
    if (objects.length > 0) return objects;
    throw propError(where, prop, path, 'It holds no objects. Give a .yaml, .yml or .json file, or a folder of them.');
  };
}

/** Each object once: to keep only one of two would drop the other in silence. */
export function refuseRepeats(where: string, objects: Sourced[]): Sourced[] {
  const seen = new Map<string, Sourced>();
  // Samples are not installed, and those of two versions often share a name.
  const samples = new Set(partBundleInput(where, objects).input?.samples);
  for (const entry of objects.filter((each) => !samples.has(each))) {
    const place = describeOrigin(entry.origin);
    if (!entry.object.metadata.name) {
      throw new InputError(`${where}: ${place}: this ${entry.object.kind} has no metadata.name. Give it a name.`);
    }
    const first = seen.get(identityOf(entry.object));
    if (first) {
      const fault = `${describeObject(entry.object)} is both at ${describeOrigin(first.origin)} and at ${place}`;
      throw new InputError(
        `${where}: ${fault}. Keep one; if one is a kustomize patch, give the output of \`kustomize build\`.`,
      );
    }
    seen.set(identityOf(entry.object), entry);
  }
  return objects;
}
