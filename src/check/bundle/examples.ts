import { nearest } from '../../manifest/nearest';
import { Problem } from '../rule';
import { exampleApis, ownedApis } from './example-apis';
import { BundleRule } from './rule';

export const examples: BundleRule = {
  id: 'bundle-examples',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'The alm-examples annotation is not a JSON list of objects, or holds a kind that the CSV does not own.',
  *check({ csv }): Iterable<Problem> {
    const { path, apis } = exampleApis(csv);
    if (!apis) {
      const fix = 'Write a JSON list of objects, each with an apiVersion and a kind.';
      yield { at: csv, path, message: 'Consoles cannot read these examples.', fix };
      return;
    }
    const owned = ownedApis(csv);
    for (const value of apis.filter((api) => !owned.includes(api))) {
      const fix = owned.length > 0 ? `Remove it, or make it a ${nearest(value, owned)}.` : 'Remove it.';
      yield { at: csv, path, value, message: 'The CSV does not own the API of this example.', fix };
    }
  },
};
