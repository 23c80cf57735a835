import { Problem } from '../rule';
import { BundleRule, csvEntries } from './rule';

export const relatedImageName: BundleRule = {
  id: 'bundle-related-image-name',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'An entry of relatedImages has no name, which the CSV CRD requires.',
  *check({ csv }): Iterable<Problem> {
    // An empty name will do: operator-sdk writes one for an image that has two.
    for (const { path } of csvEntries(csv, 'relatedImages').filter(({ entry }) => typeof entry.name !== 'string')) {
      yield { at: csv, path: [...path, 'name'], message: 'This related image has no name.', fix: 'Give it one.' };
    }
  },
};
