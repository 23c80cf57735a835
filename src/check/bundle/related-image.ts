import { referenceFault } from '../../image/reference';
import { Problem } from '../rule';
import { BundleRule, csvEntries } from './rule';

export const relatedImage: BundleRule = {
  id: 'bundle-related-image',
  severity: 'error',
  refusedByWrite: true,
  summary: 'An entry of relatedImages is not an image reference, so it cannot be mirrored.',
  *check({ csv }): Iterable<Problem> {
    for (const { entry, path } of csvEntries(csv, 'relatedImages')) {
      const fix = referenceFault(entry.image);
      if (!fix) continue;
      // Published bundles have entries with no image, or with an artifact's URL, and OLM installs them.
      const severity = !entry.image || String(entry.image).startsWith('oci://') ? 'warning' : undefined;
      const message = 'This is not an image reference.';
      yield { at: csv, path: [...path, 'image'], value: entry.image, message, fix, severity };
    }
  },
};
