import { KubeObject } from '../../kube/object';
import { FIELD_MANAGER } from '../../kube/phases';
import { deepEqual, getOwn, isRecord, Json, JsonObject, recordsIn, setOwn } from '../../util/json';

/** What one field manager owns at one place in an object, as the server records it in `managedFields`. */
export interface Claim {
  readonly manager: string;
  /** Keys are `f:NAME` for a field, `k:KEYS` or `v:VALUE` for a list's item, and `.` for the place itself. */
  readonly fields: JsonObject;
}

export function claimsOn(live: KubeObject): Claim[] {
  return recordsIn(live.metadata.managedFields)
    .filter(({ subresource, fieldsV1 }) => subresource !== 'status' && isRecord(fieldsV1))
    .map(({ manager, fieldsV1 }) => ({ manager: String(manager ?? 'unknown'), fields: fieldsV1 }));
}

export function isOurs({ manager }: Claim): boolean {
  return manager === FIELD_MANAGER;
}

function claimsBelow(claims: readonly Claim[], key: string | undefined): Claim[] {
  return claims.flatMap(({ manager, fields }) => {
    const below = key === undefined ? undefined : getOwn(fields, key);
    return below ? [{ manager, fields: below }] : [];
  });
}

/** The keys of the parts that someone owns. A value that has none is owned, and replaced, as a whole. */
function partsOf(claims: readonly Claim[]): string[] {
  return [...new Set(claims.flatMap(({ fields }) => Object.keys(fields)))].filter((key) => key !== '.');
}

/** Finds the item that a `k:` or `v:` key stands for. A manifest may leave out a port's protocol. */
export function itemFor(key: string, list: Json): Json {
  if (!Array.isArray(list) || !/^[kv]:/.test(key)) return undefined;
  const identity = JSON.parse(key.slice(2));
  if (key.startsWith('v:')) return list.find((item) => deepEqual(item, identity));
  const keyOf = (item: JsonObject, name: string): Json =>
    getOwn(item, name) ?? (name === 'protocol' ? 'TCP' : undefined);
  const match = (isLoose: boolean): Json =>
    recordsIn(list).find((item) =>
      Object.entries(identity).every(([name, value]) => (keyOf(item, name) ?? (isLoose ? value : undefined)) === value),
    );
  // Any other key that an item lacks has a default in its CRD.
  return match(false) ?? (Object.keys(identity).length > 1 ? match(true) : undefined);
}

/** A copy of `value` without what `owners` hold, but for what `wanted` sets or `others` hold too. */
export function withoutFieldsOf(owners: readonly Claim[], value: Json, wanted: Json, others: readonly Claim[]): Json {
  const parts = partsOf(owners);
  if (parts.length === 0) return value;
  const rest = (key: string, part: Json, wantedPart: Json): Json => {
    const [mine, theirs] = [claimsBelow(owners, key), claimsBelow(others, key)];
    const isUnwanted = wantedPart === undefined && theirs.length === 0;
    const isWhole = key.startsWith('k:') || mine.some(({ fields }) => '.' in fields) || partsOf(mine).length === 0;
    if (isUnwanted && isWhole) return undefined;
    const left = withoutFieldsOf(mine, part, wantedPart, theirs);
    return isUnwanted && (deepEqual(left, {}) || deepEqual(left, [])) ? undefined : left;
  };
  if (Array.isArray(value)) {
    const keys = new Map(parts.map((key) => [itemFor(key, value), key]));
    return value
      .map((item) => (keys.has(item) ? rest(keys.get(item)!, item, itemFor(keys.get(item)!, wanted)) : item))
      .filter((item) => item !== undefined);
  }
  if (!isRecord(value)) return value;
  const copy: JsonObject = {};
  for (const [name, field] of Object.entries(value)) {
    const left = parts.includes(`f:${name}`) ? rest(`f:${name}`, field, getOwn(wanted, name) ?? undefined) : field;
    if (left !== undefined) setOwn(copy, name, left);
  }
  return copy;
}

/** What a forced server-side apply of `wanted` makes of `live`, before defaults and admission. */
export function merged(wanted: KubeObject, live: KubeObject): KubeObject {
  const claims = claimsOn(live);
  const others = claims.filter((claim) => !isOurs(claim));
  const { status } = live;
  return overlaid(withoutFieldsOf(claims.filter(isOurs), live, wanted, others), { ...wanted, status }, claims);
}

function overlaid(base: Json, wanted: Json, claims: readonly Claim[]): Json {
  if (base === wanted) return base;
  const parts = partsOf(claims);
  if (Array.isArray(base) && Array.isArray(wanted) && parts.length > 0) return overlaidList(base, wanted, claims);
  if (!isRecord(base) || !isRecord(wanted) || (claims.length > 0 && parts.length === 0)) return wanted;
  const copy = { ...base };
  for (const [name, field] of Object.entries(wanted)) {
    if (field != null) setOwn(copy, name, overlaid(getOwn(base, name), field, claimsBelow(claims, `f:${name}`)));
  }
  return copy;
}

/** The wanted items take the places of their namesakes, in their own order. Others' items stay where they are. */
function overlaidList(base: Json[], wanted: Json[], claims: readonly Claim[]): Json[] {
  const keys = new Map(partsOf(claims).map((key) => [itemFor(key, wanted), key]));
  const namesakes = wanted.map((item) => (keys.has(item) ? itemFor(keys.get(item)!, base) : undefined));
  const items = wanted.map((item, at) => overlaid(namesakes[at], item, claimsBelow(claims, keys.get(item))));
  return [...base.map((item) => (namesakes.includes(item) ? items.shift() : item)), ...items];
}

/** A place where two states of an object differ. */
export interface Spot {
  /** The names of the fields that lead here, without the items of lists. */
  readonly trail: readonly string[];
  readonly live: Json;
  readonly next: Json;
  /** Who wrote the live value. It is `apply` wherever that shares it with others. */
  readonly owner?: Claim;
  /** Whether the owner holds it only as part of a list or map that is replaced as a whole. */
  readonly isInsideWhole: boolean;
  /** Whether the two values have no parts to compare one by one. */
  readonly isLeaf: boolean;
}

/** `next`, with the live value at each place that `keepsLive` accepts. It is asked from the top down. */
export function blend(live: KubeObject, next: KubeObject, keepsLive: (spot: Spot) => boolean): KubeObject {
  const walk = (from: Json, to: Json, trail: string[], claims: readonly Claim[], whole?: Claim): Json => {
    if (deepEqual(from, to)) return from;
    const parts = partsOf(claims);
    const areLists = Array.isArray(from) && Array.isArray(to) && (parts.length > 0 || from.length === to.length);
    const isLeaf = !areLists && !(isRecord(from) && isRecord(to));
    const owner = whole ?? claims.find(isOurs) ?? claims.at(-1);
    const isShared = !isLeaf && parts.length > 0;
    if (!isShared && keepsLive({ trail, live: from, next: to, owner, isInsideWhole: !!whole, isLeaf })) return from;
    if (isLeaf) return to;
    const inherited = whole ?? (parts.length === 0 && !deepEqual(from, {}) ? owner : undefined);
    if (!areLists) {
      const fields = Object.keys({ ...from, ...to }).map((name) => [
        name,
        walk(getOwn(from, name), getOwn(to, name), [...trail, name], claimsBelow(claims, `f:${name}`), inherited),
      ]);
      return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
    }
    if (parts.length === 0) return to.map((item: Json, at: number) => walk(from[at], item, trail, [], inherited));
    const keys = new Map(parts.map((key) => [itemFor(key, to), key]));
    const step = (item: Json, key: string | undefined): Json =>
      walk(key === undefined ? undefined : itemFor(key, from), item, trail, claimsBelow(claims, key));
    return [
      ...to.map((item: Json) => step(item, keys.get(item))),
      ...parts.filter((key) => itemFor(key, to) === undefined).map((key) => step(undefined, key)),
    ].filter((item) => item !== undefined);
  };
  return walk(live, next, [], claimsOn(live));
}
