import { JsonObject } from '../util/json';
import { Evidence, evidenceOfName, evidenceWithin } from './evidence';
import { ANYWHERE, EXEMPT, KNOWN, NAMED, NEVER_SEARCHED, NOWHERE, Place, PLACES, PULLED } from './places';
import { ImageVendor } from './vendor';

/** The name under which the `image` of a volume is searched. */
const IMAGE_VOLUME = 'volumes/image';
const CONTAINER_LIST = /(?:^c|C)ontainers$/;

/** What the names in and around a field say of its value. What is learnt of a name is kept. */
export class Naming {
  /** The image of the catalog entry in hand, as it was before any visitor changed it. */
  public bundleImage?: string;
  private readonly places = new Map(NEVER_SEARCHED.map((name) => [name, NOWHERE]));

  constructor(private readonly vendors: readonly ImageVendor[] = []) {}

  public placeNamed(name: string): Place {
    let place = this.places.get(name);
    if (!place) {
      const form = this.vendors.map(({ images }) => images?.variable?.(name)).find(Boolean);
      place = form ? { evidence: Evidence.KNOWN, digestOnly: form.digestOnly } : PLACES[evidenceOfName(name)];
      this.places.set(name, place);
    }
    return place;
  }

  /** The name that a field's value goes by. That of a variable or a parameter is in the field beside it. */
  public nameOf(map: JsonObject, key: string, mapName: string, isEntry: boolean): string {
    if (!isEntry) return key;
    if (key === 'image' && mapName === 'volumes') return IMAGE_VOLUME;
    return isValueOfEntry(map, key) ? map.name : key;
  }

  public placeOf(map: JsonObject, key: string, mapName: string, isEntry: boolean, mapSaysImage: boolean): Place {
    if (key === 'image') return this.imageField(map, mapName, isEntry);
    if (key === 'reference' && mapName === IMAGE_VOLUME) return PULLED;
    if (key === 'ref' && mapName === 'image' && map.pollIntervalMinutes !== undefined) return EXEMPT;
    if (isEntry && isValueOfEntry(map, key)) return this.placeNamed(map.name);
    const place = this.placeNamed(key);
    return mapSaysImage && place === ANYWHERE ? PLACES[evidenceWithin(mapName, key)] : place;
  }

  private imageField(map: JsonObject, name: string, isEntry: boolean): Place {
    if (isEntry && CONTAINER_LIST.test(name)) return { evidence: Evidence.KNOWN, isPulled: true, container: map.name };
    if (this.bundleImage !== undefined && map.image === this.bundleImage) return EXEMPT;
    return isEntry && name === 'relatedImages' ? KNOWN : NAMED;
  }
}

function isValueOfEntry(map: JsonObject, key: string): boolean {
  return (key === 'value' || key === 'default') && typeof map.name === 'string';
}
