import { describeOrigin, identityOf } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule, repeated } from './rule';

export const objectName: BundleRule = {
  id: 'bundle-object-name',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A bundled object has no name, or the kind and name of another.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects.filter(({ object }) => !object.metadata.name)) {
      yield { at, path: ['metadata', 'name'], message: 'This object has no name.', fix: 'Give it one.' };
    }
    const named = objects.filter(({ object }) => object.metadata.name);
    for (const { entry, first } of repeated(named, ({ object }) => identityOf(object))) {
      const message = `It is also defined at ${describeOrigin(first.origin)}, and only one can be installed.`;
      yield { at: entry, message, fix: 'Keep one of them.' };
    }
  },
};
