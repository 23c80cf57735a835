import { Json } from '../manifest/object';
import { FoundImage, Search, SearchOptions } from './search';

export type { FoundImage, SearchOptions } from './search';

/** Every image in a Kubernetes object, a catalog entry or any other document, in the order of its keys. */
export function findImages(document: Json, options: SearchOptions = {}): FoundImage[] {
  const found: FoundImage[] = [];
  new Search(options, (image, locate) => void found.push({ ...image, ...locate() })).run(document);
  return found;
}
