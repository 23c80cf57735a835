import { referenceFault } from '../../image/reference';
import { recordsIn } from '../../manifest/json';
import { Problem } from '../rule';
import { CatalogRule, packagesOf } from './rule';

export const bundleImage: CatalogRule = {
  id: 'catalog-bundle-image',
  severity: 'error',
  summary: 'A bundle has an invalid image, or has neither an image nor its manifests inline.',
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      const { image, properties } = at.object;
      const isInline = recordsIn(properties).some(({ type }) => type === 'olm.bundle.object');
      const fix = referenceFault(image);
      if (!fix || (!image && isInline)) continue;
      yield { at, path: ['image'], value: image, message: 'OLM cannot pull this bundle.', fix };
    }
  },
};
