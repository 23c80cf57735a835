import { groupBy } from '../manifest/group-by';
import { KubeObject } from '../manifest/object';
import { ObjectSet } from '../manifest/object-set';
import { ImageVendor } from './vendor';

/** Tells whether a name in an object of these clusters only passes a webhook, so that nothing ever pulls it. */
export function standInTest(
  clusters: readonly ObjectSet[],
  vendors: readonly ImageVendor[],
): (object: KubeObject, image: string) => boolean {
  const standIns = clusters.flatMap((objects) => vendors.flatMap(({ images }) => images?.standInsIn?.(objects) ?? []));
  const byObject = groupBy(standIns, ({ object }) => object);
  return (object, image) => byObject.get(object)?.some((standIn) => standIn.image === image) ?? false;
}
