import { FoundImage, isForShow } from '../image/places';
import { DEFAULT_TAG, ImageReference, parseReference, repositoryOf } from '../image/reference';
import { Sourced } from '../kube/object';
import { recordsIn } from '../util/json';
import { BundleContents } from './model';

export interface UnlistedImage extends FoundImage {
  readonly at: Sourced;
}

/**
 * The images in a bundle that its `relatedImages` lacks, each once. A bare repository is left out, and so is a tag that
 * an operator adds to, since neither can be pulled as it is.
 */
export function unlistedImages(
  { csv, objects }: Pick<BundleContents, 'csv' | 'objects'>,
  find: (document: Sourced) => FoundImage[],
  withSamples: boolean,
): UnlistedImage[] {
  const listed = new Set(
    recordsIn(csv.object.spec?.relatedImages).flatMap(({ image }) => {
      const reference = parseReference(typeof image === 'string' ? image.replace(/^oci:\/\//, '') : image);
      return reference
        ? [pulledAs(reference), pulledAs({ ...reference, digest: reference.tag ? undefined : reference.digest })]
        : [];
    }),
  );
  return [csv, ...objects].flatMap((at) =>
    find(at).flatMap((found): UnlistedImage | [] => {
      const { reference, isPulled, nodeSuffix } = found;
      const isWhole = reference.digest !== undefined || (!nodeSuffix && (reference.tag !== undefined || isPulled));
      if (!isWhole || (!withSamples && isForShow(found)) || listed.has(pulledAs(reference))) return [];
      listed.add(pulledAs(reference));
      return { ...found, at };
    }),
  );
}

function pulledAs(reference: ImageReference): string {
  return `${repositoryOf(reference)} ${reference.digest ?? reference.tag ?? DEFAULT_TAG}`;
}
