import { groupOf } from '../kube/object';
import { getOwn, Json, JsonObject, parsePointer } from '../util/json';
import { SplitFields } from './split';
import { VendorSite } from './vendor';

/** A place that a vendor or the user names. */
export interface Site extends VendorSite {
  /** For a reference that is split over the fields of the map at `path`. */
  readonly fields?: SplitFields;
  /** The place holds look-alikes, and is not searched. */
  readonly isIgnored?: boolean;
}

/** The sites in one document, by the map or list that holds each, then by key. */
export type Claims = Map<object, Map<string, Site>>;

/** Adds the places in `object` that the sites lead to. Of two sites at one place, the later one holds. */
export function claimSites(object: JsonObject, sites: readonly Site[], claims: Claims): void {
  for (const site of sites) {
    if (site.kind !== object.kind || typeof object.apiVersion !== 'string') continue;
    if (site.apiGroup === groupOf({ apiVersion: object.apiVersion })) {
      claim(object, parsePointer(site.path), site, claims);
    }
  }
}

function claim(holder: Json, [step, ...rest]: readonly string[], site: Site, claims: Claims): void {
  if (typeof holder !== 'object' || holder === null) return;
  for (const key of step === '*' ? Object.keys(holder) : [step]) {
    const value = getOwn(holder, key);
    if (rest.length > 0) {
      claim(value, rest, site, claims);
    } else if (value !== undefined) {
      if (!claims.has(holder)) claims.set(holder, new Map());
      claims.get(holder)!.set(key, site);
    }
  }
}
