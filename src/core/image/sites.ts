import { groupOf, KubeObject } from '../kube/object';
import { getOwn, Json, JsonObject, JsonPath, parsePointer, valueAt } from '../util/json';
import { SplitFields } from './split';
import { SiteForm, VendorPlace, VendorSite } from './vendor';

/** A place that a vendor or the user names. */
export interface Site extends VendorSite {
  /** For a reference that is split over the fields of the map at `path`. */
  readonly fields?: SplitFields;
  /** The place holds look-alikes, and is not searched. */
  readonly isIgnored?: boolean;
}

/** What is known of one place. */
export interface Claim {
  readonly site?: Site;
  readonly fields?: SplitFields;
  readonly form: SiteForm;
}

/** The claims in one document, by the map or list that holds each, then by key. */
export type Claims = Map<object, Map<string, Claim>>;

export function claimPlaces(object: JsonObject, places: readonly VendorPlace[], claims: Claims): void {
  for (const { path, fields, ...form } of places) {
    claimsOn(valueAt(object, path.slice(0, -1)), claims).set(String(path.at(-1)), { fields, form });
  }
}

/** Adds the places in `object` that the sites lead to. Of two sites at one place, the later one holds. */
export function claimSites(object: JsonObject, sites: readonly Site[], claims: Claims): void {
  for (const site of sites) {
    if (isFor(object, site)) claim(object, parsePointer(site.path), site, claims);
  }
}

/** Whether a site leads to this place or to one above it, whether or not the object has a value there. */
export function coversPlace(site: Site, object: KubeObject, path: JsonPath): boolean {
  const isOnTheWay = (step: string, depth: number): boolean =>
    depth < path.length && (step === '*' || step === String(path[depth]));
  return isFor(object, site) && parsePointer(site.path).every(isOnTheWay);
}

function isFor({ apiVersion, kind }: JsonObject, site: Site): boolean {
  return site.kind === kind && typeof apiVersion === 'string' && site.apiGroup === groupOf({ apiVersion });
}

function claim(holder: Json, [step, ...rest]: readonly string[], site: Site, claims: Claims): void {
  if (typeof holder !== 'object' || holder === null) return;
  for (const key of step === '*' ? Object.keys(holder) : [step]) {
    const value = getOwn(holder, key);
    if (rest.length > 0) {
      claim(value, rest, site, claims);
    } else if (value !== undefined) {
      const own = claimsOn(holder, claims);
      // No site changes what the operator does to a tag.
      const form = { digestOnly: site.digestOnly, nodeSuffix: own.get(key)?.form.nodeSuffix };
      own.set(key, { site, fields: site.fields, form });
    }
  }
}

function claimsOn(holder: object, claims: Claims): Map<string, Claim> {
  if (!claims.has(holder)) claims.set(holder, new Map());
  return claims.get(holder)!;
}
