import { KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { groupBy } from '../util/collections';
import { formatPointer, Json } from '../util/json';
import { FoundImage } from './places';
import { parseReference } from './reference';
import { Search, SearchOptions } from './search';
import { DefaultImage, ImageVendor } from './vendor';

export type { FoundImage } from './places';

/** Every image in a Kubernetes object, a catalog entry or any other document, in the order of its keys. */
export function findImages(document: Json, options: SearchOptions = {}): FoundImage[] {
  return imageFinder(options)(document);
}

/** As `findImages`, for many documents: what is learnt of a name is kept from one to the next. */
export function imageFinder(options: SearchOptions = {}): (document: Json, cluster?: ObjectSet) => FoundImage[] {
  const found: FoundImage[] = [];
  const search = new Search(options, (image, locate) => {
    if (!image.isMistaken) found.push({ ...image, ...locate() });
  });
  return (document, cluster) => {
    search.run(document, cluster);
    return found.splice(0);
  };
}

/** An operator's default, at the field that would name another image. */
export interface FoundDefault extends DefaultImage, FoundImage {}

/** The images that operators start by their own defaults, by the custom resource that makes them do so. */
export function findDefaults(objects: ObjectSet, vendors: readonly ImageVendor[]): Map<KubeObject, FoundDefault[]> {
  const found = vendors
    .flatMap(({ images }) => images?.defaultsIn?.(objects) ?? [])
    .flatMap((each): FoundDefault | [] => {
      const reference = parseReference(each.image);
      return reference ? { ...each, reference, pointer: formatPointer(each.path), isNewlyFound: true } : [];
    });
  return groupBy(found, ({ at }) => at.object);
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
