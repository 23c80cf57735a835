import { imageFinder } from '../../image/find';
import { FoundImage } from '../../image/places';
import { Sourced } from '../../kube/object';
import { unlistedImages } from '../../operator/unlisted-images';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const unlistedOperand: BundleRule = {
  id: 'bundle-operand-unlisted',
  severity: 'warning',
  summary: 'A bundle names an image that relatedImages lacks, so oc-mirror does not copy it.',
  *check(bundle): Iterable<Problem> {
    const findImages = imageFinder();
    const find = ({ object }: Sourced): FoundImage[] =>
      findImages(object).filter(({ reference }) => reference.tag ?? reference.digest);
    // opm adds the images of the CSV's own containers when it renders the bundle.
    const own = new Set(
      find(bundle.csv).flatMap(({ isPulled, path, image }) => (isPulled && path[1] === 'install' ? image : [])),
    );
    for (const { at, path, image } of unlistedImages(bundle, find, false).filter((found) => !own.has(found.image))) {
      const message = `The bundle names ${image}, and relatedImages lacks it, so a mirrored catalog will not have it.`;
      yield {
        at,
        related: [bundle.csv],
        path,
        message,
        fix: "Add it to the CSV's spec.relatedImages, or set completeRelatedImages on the Bundle.",
      };
    }
  },
};
