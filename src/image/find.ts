import { Json } from '../manifest/object';
import { FoundImage, Search, SearchOptions } from './search';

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
