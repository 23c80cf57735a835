import { referenceFault } from '../../image/reference';
import { recordsIn } from '../../manifest/json';
import { Problem } from '../rule';
import { CatalogRule, packagesOf } from './rule';

export const relatedImage: CatalogRule = {
  id: 'catalog-related-image',
  // Only recent releases of opm refuse it, and OLM installs the bundle all the same.
  severity: 'warning',
  summary: "An entry of a bundle's relatedImages is not an image reference, so it cannot be mirrored.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      for (const [index, { image }] of recordsIn(at.object.relatedImages).entries()) {
        const fix = image && referenceFault(image);
        if (!fix) continue;
        yield { at, path: ['relatedImages', index, 'image'], value: image, message: 'This cannot be mirrored.', fix };
      }
    }
  },
};
