import { KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { isRecord, Json, JsonObject } from '../util/json';
import { Cursor, Key } from './cursor';
import { applyEdits, Edit } from './edits';
import { Candidate, countsAsImage, Evidence, flagValues, isShortName, listedImages } from './evidence';
import type { HostFinder } from './leftovers';
import { Naming } from './naming';
import { ANYWHERE, holdsNoImage, KNOWN, Location, NAMED, NOWHERE, Occurrence, Place } from './places';
import { asPrefix, ImageReference, parseReference } from './reference';
import { defaultsOf } from './schema-defaults';
import { Claim, claimPlaces, Claims, claimSites, Site } from './sites';
import { joinFields, SplitFields, spreadOverFields, usualFields } from './split';
import { SplitGuesser } from './split-guess';
import { ImageVendor } from './vendor';

export interface SearchOptions {
  readonly vendors?: readonly ImageVendor[];
  readonly sites?: readonly Site[];
  /** The hosts that no string should start with, unless it is found as an image. */
  readonly hosts?: HostFinder;
  /** Whether an override names a reference, which is then an image wherever the name says "image". */
  isOverridden?(reference: ImageReference): boolean;
  /** Hears of each site that leads to a value. */
  onSite?(site: Site): void;
  /** Hears of what is not found as an image and may be one: it starts with such a host, or else its place says so. */
  onLeftover?(text: string, hasHost: boolean, locate: () => Location): void;
}

/** Returns the reference to write instead, if any. `locate` works only during the call. */
type Visitor = (occurrence: Occurrence, locate: () => Location) => string | void;

const OCI_SCHEME = 'oci://';
const FLAG_ALONE = /^--?[\w.-]+$/;
const STARTS_AS_JSON = /^\s*[[{]/;
// Parsing is the cost of a search, so only text that could hold an image, or an object with a site, is parsed.
const MAY_HOLD_IMAGE = /image|apiVersion|registry|repo|\/[\w.-]+[:@]\w/i;
const MOST_LEVELS = 8;

/** Walks documents, shows each image to a visitor, and writes back what the visitor returns. */
export class Search {
  private readonly sites: readonly Site[];
  private readonly naming: Naming;
  private readonly markers: readonly string[];
  private readonly guesser = new SplitGuesser();
  private readonly claims: Claims = new Map();
  private readonly cursor = new Cursor();
  private readonly path = this.cursor.path;
  private readonly levels = this.cursor.levels;
  /** The innermost object. */
  private root: JsonObject = {};
  private cluster?: ObjectSet;
  /** Where the images that were found in the string in hand start. Undefined once it has been read as data. */
  private foundAt?: number[];

  constructor(
    private readonly options: SearchOptions,
    private readonly visitor: Visitor,
  ) {
    this.sites = [...(options.vendors ?? []).flatMap(({ images }) => images?.sites ?? []), ...(options.sites ?? [])];
    this.naming = new Naming(options.vendors);
    this.markers = (options.vendors ?? []).flatMap(({ images }) => images?.markers ?? []);
  }

  /** @param cluster the objects that the document is applied with, where they are known */
  public run(document: Json, cluster?: ObjectSet): void {
    this.cursor.start(document);
    this.cluster = cluster;
    if (this.claims.size > 0) this.claims.clear();
    this.root = isRecord(document) ? document : {};
    this.naming.bundleImage = this.root.schema === 'olm.bundle' ? this.root.image : undefined;
    if (Array.isArray(document)) this.list(document, '', ANYWHERE);
    else if (isRecord(document)) this.map(document, '', ANYWHERE, false);
  }

  private value(holder: Json, key: Key, value: Json, name: string, place: Place): void {
    const claim = this.claims.size > 0 ? this.claims.get(holder)?.get(String(key)) : undefined;
    if (this.isInert(value, claim ? KNOWN : place)) return;
    if (typeof value === 'object' && this.claims.size === 0 && holdsNoImage(this.root, holder, key)) return;
    this.path.push(key);
    if (claim) this.claimed(holder, key, claim);
    else if (typeof value === 'string') this.text(holder, key, name, place);
    else if (Array.isArray(value)) this.list(value, name, place);
    else this.map(value, name, place, typeof key === 'number');
    this.path.pop();
  }

  /** Most values end here. Text with no tag or digest could count only under a telling name. */
  private isInert(value: Json, place: Place): boolean {
    if (typeof value !== 'string') return typeof value !== 'object' || value === null;
    return place === ANYWHERE && !value.includes(':') && value[0] !== '-' && !this.options.hosts?.isIn(value);
  }

  private list(items: Json[], name: string, place: Place): void {
    let flag: string | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      this.value(items, index, item, name, flag ? this.naming.placeNamed(flag) : place);
      flag = typeof item === 'string' && item[0] === '-' && FLAG_ALONE.test(item) ? item : undefined;
    }
  }

  /** `name` and `place` are those of the map, or of the list in which it is an entry. */
  private map(map: JsonObject, name: string, place: Place, isEntry: boolean): void {
    if (name === 'openAPIV3Schema') return this.schema(map);
    if (name === 'properties' && map.type === 'olm.bundle.object') return this.inlinedObject(map.value);
    const outer = this.root;
    const keys = Object.keys(map);
    if (keys.includes('apiVersion') && keys.includes('kind')) {
      this.root = map;
      this.claim(map as KubeObject);
    }
    const saysImage = place === NAMED && !isEntry;
    const hasSign = keys.some((key) => this.guesser.isSign(key));
    const taken = hasSign ? this.guessedSplits(map, name, place === NAMED, isEntry) : undefined;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const own = this.naming.placeOf(map, key, name, isEntry, saysImage);
      if (taken?.includes(key) || (this.claims.size === 0 && this.isInert(map[key], own))) continue;
      this.field(map, key, name, isEntry, own);
    }
    this.root = outer;
  }

  private claim(object: KubeObject): void {
    const cluster = this.levels.length === 0 && this.path.length === 0 ? this.cluster : undefined;
    for (const { images } of this.options.vendors ?? []) {
      const places = images?.placesIn?.(object, cluster);
      if (places) claimPlaces(object, places, this.claims);
    }
    claimSites(object, this.sites, this.claims);
  }

  /** Returns the fields that it has dealt with. */
  private guessedSplits(map: JsonObject, name: string, saysImage: boolean, isEntry: boolean): unknown[] {
    return this.guesser.splitsIn(map, { name, saysImage, isEntry }).flatMap(({ fields, hasHost, takesNoPin }) => {
      const parts = Object.values(fields);
      if (parts.some((part) => this.claims.get(map)?.has(part))) return [];
      const joined = joinFields(map, fields);
      if (hasHost || this.options.isOverridden?.(parseReference(joined)!)) {
        this.split(map, fields, { evidence: Evidence.KNOWN, isNewlyFound: true, takesNoPin });
      } else {
        const key = fields.repository ?? fields.name!;
        this.path.push(key);
        this.options.onLeftover?.(joined, false, () => this.cursor.locate(map, key));
        this.path.pop();
      }
      return parts;
    });
  }

  private field(map: JsonObject, key: string, mapName: string, isEntry: boolean, place: Place): void {
    const { naming } = this;
    const isOwnName = key === 'name' && (isEntry || mapName === 'metadata');
    // In text, a key with a space in it is a sentence that happens to hold a colon.
    if (
      isOwnName ||
      (place === NOWHERE && naming.placeNamed(key) === NOWHERE) ||
      (this.levels.length > 0 && key.includes(' '))
    ) {
      if (this.claims.size === 0 || !this.claims.get(map)?.has(key)) return isOwnName ? this.ownName(map) : undefined;
    }
    this.value(map, key, map[key], naming.nameOf(map, key, mapName, isEntry), place);
  }

  /** The name of a list's entry is never changed, since other things refer to it. */
  private ownName(map: JsonObject): void {
    const { name } = map;
    if (typeof name !== 'string' || !name.includes('/') || map.image || map.newName) return;
    this.path.push('name');
    this.leftovers(map, 'name', name, 'name', []);
    this.path.pop();
  }

  /** Of a CRD's schema only the defaults reach a cluster; examples, enums and patterns are left alone. */
  private schema(root: JsonObject): void {
    const depth = this.path.length;
    for (const { schema, name, path } of defaultsOf(root)) {
      this.path.push(...path);
      this.value(schema, 'default', schema.default, name, this.naming.placeNamed(name));
      this.path.length = depth;
    }
  }

  private claimed(holder: Json, key: Key, { site, fields, form }: Claim): void {
    if (site) this.options.onSite?.(site);
    if (site?.isIgnored) return;
    const value = holder[key];
    const place = { evidence: Evidence.KNOWN, ...form };
    if (typeof value === 'string') return this.text(holder, key, '', place);
    if (Array.isArray(value)) return this.list(value, '', place);
    const used = fields ?? usualFields(value);
    this.split(value, used, place);
    const parts: unknown[] = Object.values(used);
    for (const field of Object.keys(value)) {
      if (parts.includes(field) || field === 'name') continue;
      this.field(value, field, '', false, this.naming.placeOf(value, field, '', false, false));
    }
  }

  private split(map: JsonObject, fields: SplitFields, place: Place): void {
    const key = fields.repository ?? fields.name ?? '';
    const sites = Object.values(fields).flatMap((field) => this.claims.get(map)?.get(field)?.site ?? []);
    for (const site of sites) this.options.onSite?.(site);
    if (sites.some(({ isIgnored }) => isIgnored)) return;
    this.path.push(key);
    const joined = joinFields(map, fields);
    const last = map[fields.name ?? key];
    if (place.isNewlyFound && typeof last === 'string' && !joined.startsWith(last)) {
      this.offer(map, key, last, { evidence: Evidence.NAMED, isMistaken: true });
    }
    if (!parseReference(joined)) this.leftovers(map, key, joined, '', []);
    const replacement = parseReference(this.offer(map, key, joined, place));
    for (const [field, text] of replacement ? spreadOverFields(map, fields, replacement) : []) {
      this.cursor.write(map, field, [{ start: 0, end: String(map[field] ?? '').length, text }]);
    }
    this.path.pop();
  }

  private text(holder: Json, key: Key, name: string, place: Place): void {
    const text: string = holder[key];
    this.foundAt = [];
    const isCompound = /[\s={[,;]/.test(text);
    const edits = isCompound ? this.compound(holder, key, name, place) : this.whole(holder, key, place);
    if (this.options.onLeftover && this.foundAt && !place.isMistaken && (isCompound || this.foundAt.length === 0)) {
      const isReported = this.leftovers(holder, key, text, name, this.foundAt);
      const isDue = place.isPulled ? text.trim() !== '' : key === 'image' && isShortName(text);
      if (isDue && !isReported && this.foundAt.length === 0 && this.levels.length === 0) {
        this.options.onLeftover(text, false, () => this.cursor.locate(holder, key));
      }
    }
    if (edits.length > 0) this.cursor.write(holder, key, edits);
  }

  private leftovers(holder: Json, key: Key, text: string, name: string, foundAt: readonly number[]): boolean {
    const left = this.options.hosts?.valuesIn(text, name).filter(({ start }) => !foundAt.includes(start)) ?? [];
    for (const value of left) this.options.onLeftover?.(value.text, true, () => this.cursor.locate(holder, key));
    return left.length > 0;
  }

  private whole(holder: Json, key: Key, place: Place): Edit[] {
    return this.parts(holder, key, [{ text: holder[key], start: 0 }], place);
  }

  /** A list of images, a command line, or YAML or JSON. */
  private compound(holder: Json, key: Key, name: string, place: Place): Edit[] {
    const text: string = holder[key];
    // A host may be an IPv6 address, in brackets.
    if (text[0] === '[' && parseReference(text)) return this.whole(holder, key, place);
    if (STARTS_AS_JSON.test(text)) return this.embedded(text, name);
    if (name === 'args' || name === 'command' || /^--?\w/.test(text)) {
      return MAY_HOLD_IMAGE.test(text) ? this.parts(holder, key, flagValues(text), place) : [];
    }
    const listed = place.evidence >= Evidence.NAMED && !place.isPulled ? listedImages(text) : [];
    if (listed.length > 0) return this.parts(holder, key, listed, place);
    return text.includes('\n') || this.root.kind === 'ConfigMap' ? this.embedded(text, name) : [];
  }

  private parts(holder: Json, key: Key, candidates: readonly Candidate[], place: Place): Edit[] {
    const edits: Edit[] = [];
    for (const candidate of candidates) {
      const skipped = candidate.text.startsWith(OCI_SCHEME) ? OCI_SCHEME.length : 0;
      const [text, start] = [candidate.text.slice(skipped), candidate.start + skipped];
      const own = candidate.flag ? this.naming.placeNamed(candidate.flag) : place;
      const replacement = this.offer(holder, key, text, skipped > 0 ? { ...own, isNewlyFound: true } : own, start);
      if (replacement) edits.push({ start, end: start + text.length, text: replacement });
    }
    return edits;
  }

  private embedded(source: string, name: string): Edit[] {
    const isWorthParsing = MAY_HOLD_IMAGE.test(name) || MAY_HOLD_IMAGE.test(source) || this.options.hosts?.isIn(source);
    if (this.levels.length >= MOST_LEVELS || !isWorthParsing) return [];
    const text = new (require('./embedded') as typeof import('./embedded')).EmbeddedText(source);
    const outer = this.root;
    this.levels.push({ text, isJson: STARTS_AS_JSON.test(source), depth: this.path.length });
    let isData = false;
    text.documents.forEach((document, index) => {
      const isLone = document === source.trim() && document !== source && !/\s/.test(document);
      isData ||= isLone || Array.isArray(document) || isRecord(document);
      this.root = isRecord(document) ? document : {};
      if (Array.isArray(document)) {
        this.list(document, name, this.naming.placeNamed(name));
      } else if (isRecord(document)) {
        this.map(document, name, this.naming.placeNamed(name), false);
      } else if (isLone) {
        // A block scalar leaves a line break after a lone reference.
        this.text(text.documents, index, name, this.naming.placeNamed(name));
      }
    });
    this.foundAt = isData && text.isWhole ? undefined : isData ? text.startsOfScalars : [];
    this.levels.pop();
    this.root = outer;
    return text.edits;
  }

  /** A catalog may hold a bundle's manifests, each as base64, and OLM installs from those. */
  private inlinedObject(value: Json): void {
    if (typeof value?.data !== 'string') return;
    const source = Buffer.from(value.data, 'base64').toString();
    this.path.push('value', 'data');
    const edits = this.embedded(source, '');
    if (edits.length > 0) {
      const text = Buffer.from(applyEdits(source, edits)).toString('base64');
      this.cursor.write(value, 'data', [{ start: 0, end: value.data.length, text }]);
    }
    this.path.length -= 2;
  }

  /** Shows a candidate to the visitor if it counts as an image. Returns its replacement, if that differs. */
  private offer(holder: Json, key: Key, image: string, place: Place, start = 0): string | undefined {
    const { evidence } = place;
    if (evidence === Evidence.NONE && !image.includes('/')) return undefined;
    const parsed = parseReference(image);
    if (!parsed) return undefined;
    const isPrefix = (evidence === Evidence.PREFIX && !parsed.tag && !parsed.digest) || undefined;
    const reference = isPrefix ? asPrefix(parsed) : parsed;
    const counts =
      countsAsImage(reference, evidence) || (evidence === Evidence.NAMED && this.options.isOverridden?.(reference));
    if (!counts) return undefined;
    this.foundAt?.push(start);
    const occurrence: Occurrence = {
      image,
      reference,
      isPrefix,
      isPulled: place.isPulled,
      container: place.container,
      digestOnly: place.digestOnly,
      takesNoPin: place.takesNoPin,
      nodeSuffix: place.nodeSuffix,
      isDormant: place.isDormant,
      isExemptFromLock: place.isExemptFromLock,
      isNewlyFound: place.isNewlyFound || this.levels.some(({ text }) => text.hasLooseLines) || undefined,
      isMistaken:
        place.isMistaken || (this.markers.includes(image) && !this.options.isOverridden?.(reference)) || undefined,
    };
    const replacement = this.visitor(occurrence, () => this.cursor.locate(holder, key));
    return replacement && replacement !== image ? replacement : undefined;
  }
}
