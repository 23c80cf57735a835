import { JsonObject } from '../util/json';
import { share } from '../util/shared';

/** Keeps a lookup short where many different fields have one name. */
const MOST_KEPT_OF_A_NAME = 6;

export interface SchemaField {
  readonly text: string;
  readonly schema: JsonObject;
}

/** The fields of CRDs' schemas that have been read. Most come again, since each CRD spells out all of a pod's parts. */
export class SchemaFields {
  private readonly fields = new Map<string, SchemaField[]>();

  /** Those that were read at this place, which is a name and a depth, and whose text stands at `offset`. */
  public find(place: string, text: string, offset: number): SchemaField[] {
    return this.fields.get(place)?.filter((it) => text.slice(offset, offset + it.text.length) === it.text) ?? [];
  }

  public add(place: string, text: string, schema: JsonObject): void {
    const earlier = this.fields.get(place) ?? [];
    this.fields.set(place, [{ text, schema: share(schema) }, ...earlier.slice(0, MOST_KEPT_OF_A_NAME - 1)]);
  }
}
