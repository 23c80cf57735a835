import { KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { groupBy } from '../util/collections';
import { Json } from '../util/json';
import { FoundImage, Search, SearchOptions } from './search';
import { ImageVendor } from './vendor';

export type { FoundImage } from './search';

/** Every image in a Kubernetes object, a catalog entry or any other document, in the order of its keys. */
export function findImages(document: Json, options: SearchOptions = {}): FoundImage[] {
  return imageFinder(options)(document);
}

/** As `findImages`, for many documents: what is learnt of a name is kept from one to the next. */
export function imageFinder(options: SearchOptions = {}): (document: Json) => FoundImage[] {
  const found: FoundImage[] = [];
  const search = new Search(options, (image, locate) => void found.push({ ...image, ...locate() }));
  return (document) => {
    search.run(document);
    return found.splice(0);
  };
}

/** Tells whether a name in an object of these clusters only passes a webhook, so that nothing ever pulls it. */
export function standInTest(
  clusters: readonly ObjectSet[],
  vendors: readonly ImageVendor[],
): (object: KubeObject, image: string) => boolean {
  const standIns = clusters.flatMap((objects) => vendors.flatMap(({ images }) => images?.standInsIn?.(objects) ?? []));
  const byObject = groupBy(standIns, ({ object }) => object);
  return (object, image) => byObject.get(object)?.some((standIn) => standIn.image === image) ?? false;
}
