import { InputError } from '../util/errors';
import { formatPointer, isRecord, Json, JsonObject, JsonPath, setOwn } from '../util/json';
import { applyEdits, Edit } from './edits';
import type { EmbeddedText } from './embedded';
import {
  Candidate,
  countsAsImage,
  Evidence,
  evidenceOfName,
  evidenceWithin,
  flagValues,
  listedImages,
} from './evidence';
import { asPrefix, ImageReference, parseReference } from './reference';
import { Claims, claimSites, Site } from './sites';
import { joinFields, spreadOverFields, usualFields } from './split';
import { ImageVendor, SiteForm } from './vendor';

export interface SearchOptions {
  readonly vendors?: readonly ImageVendor[];
  readonly sites?: readonly Site[];
  /** Whether an override names a reference, which is then an image wherever the name says "image". */
  isOverridden?(reference: ImageReference): boolean;
  /** Hears of each site that leads to a value. */
  onSite?(site: Site): void;
}

/** An image, and what its place says about it. */
export interface Occurrence extends SiteForm {
  /** The reference as it is spelt. */
  readonly image: string;
  readonly reference: ImageReference;
  /** A container's image or an image volume, where no tag means `latest`. Elsewhere no tag means a repository. */
  readonly isPulled?: boolean;
  /** The start of other images' names, such as `quay.io/corp`, for which a mirror's bare host will do. */
  readonly isPrefix?: boolean;
  /** The name of the container whose `image` this is. */
  readonly container?: string;
  /** A bundle's own image, which is not yet pushed, or that of a catalog which polls its tag and refuses a digest. */
  readonly isExemptFromLock?: boolean;
}

export interface Location {
  /** Leads to the value in the document that is the image, or that holds it as text. */
  readonly path: JsonPath;
  /** `path` as a JSON Pointer, in which `#` steps into JSON that is held in a string. */
  readonly pointer: string;
  /** For YAML that is held in a string, the line within that string. */
  readonly textLine?: number;
}

export interface FoundImage extends Occurrence, Location {}

/** Returns the reference to write instead, if any. `locate` works only during the call. */
type Visitor = (occurrence: Occurrence, locate: () => Location) => string | void;

type Key = string | number;

/** What a name or a site says of a value. */
interface Place extends Omit<Occurrence, 'image' | 'reference'> {
  readonly evidence: Evidence;
}

/** Text that is being searched as data. */
interface Level {
  readonly text: EmbeddedText;
  readonly isJson: boolean;
  /** The length of the path that leads to the string. */
  readonly depth: number;
}

const PLACES: Readonly<Record<Evidence, Place>> = {
  [Evidence.NONE]: { evidence: Evidence.NONE },
  [Evidence.PREFIX]: { evidence: Evidence.PREFIX },
  [Evidence.NEARBY]: { evidence: Evidence.NEARBY },
  [Evidence.NAMED]: { evidence: Evidence.NAMED },
  [Evidence.KNOWN]: { evidence: Evidence.KNOWN },
};
const { [Evidence.NONE]: ANYWHERE, [Evidence.NAMED]: NAMED, [Evidence.KNOWN]: KNOWN } = PLACES;
/** The place of the fields in `NEVER_SEARCHED`. */
const NOWHERE: Place = { evidence: Evidence.NONE };
const PULLED: Place = { evidence: Evidence.KNOWN, isPulled: true };
const EXEMPT: Place = { evidence: Evidence.KNOWN, isExemptFromLock: true };
/** The name under which the `image` of a volume is searched. */
const IMAGE_VOLUME = 'volumes/image';

/** Prose, labels, and copies of an object that the server keeps. */
const NEVER_SEARCHED = [
  'description',
  'displayName',
  'labels',
  'matchLabels',
  'nodeSelector',
  'selector',
  'managedFields',
  'kubectl.kubernetes.io/last-applied-configuration',
];
const CONTAINER_LIST = /(?:^c|C)ontainers$/;
const FLAG_ALONE = /^--?[\w.-]+$/;
const STARTS_AS_JSON = /^\s*[[{]/;
// Parsing is the cost of a search, so only text that could hold an image, or an object with a site, is parsed.
const MAY_HOLD_IMAGE = /image|apiVersion|\/[\w.-]+[:@]\w/i;
const MOST_LEVELS = 8;

/** Walks documents, shows each image to a visitor, and writes back what the visitor returns. */
export class Search {
  private readonly sites: readonly Site[];
  private readonly places = new Map(NEVER_SEARCHED.map((name) => [name, NOWHERE]));
  private readonly claims: Claims = new Map();
  private readonly path: Key[] = [];
  private readonly levels: Level[] = [];
  /** The innermost object. */
  private root: JsonObject = {};
  /** The image of the catalog entry, as it was before any visitor changed it. */
  private bundleImage?: string;

  constructor(
    private readonly options: SearchOptions,
    private readonly visitor: Visitor,
  ) {
    this.sites = [...(options.vendors ?? []).flatMap(({ images }) => images?.sites ?? []), ...(options.sites ?? [])];
  }

  public run(document: Json): void {
    if (this.claims.size > 0) this.claims.clear();
    this.path.length = this.levels.length = 0;
    this.root = isRecord(document) ? document : {};
    this.bundleImage = this.root.schema === 'olm.bundle' ? this.root.image : undefined;
    if (Array.isArray(document)) this.list(document, '', ANYWHERE);
    else if (isRecord(document)) this.map(document, '', ANYWHERE, false);
  }

  private value(holder: Json, key: Key, value: Json, name: string, place: Place): void {
    const site = this.claims.size > 0 ? this.claims.get(holder)?.get(String(key)) : undefined;
    if (typeof value === 'string') {
      // Most strings end here: with no tag or digest, they could count only under a telling name.
      if (place === ANYWHERE && !site && !value.includes(':') && value[0] !== '-') return;
    } else if (typeof value !== 'object' || value === null) {
      return;
    }
    this.path.push(key);
    if (site) this.site(holder, key, site);
    else if (typeof value === 'string') this.text(holder, key, name, place);
    else if (Array.isArray(value)) this.list(value, name, place);
    else this.map(value, name, place, typeof key === 'number');
    this.path.pop();
  }

  private list(items: Json[], name: string, place: Place): void {
    let flag: string | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      this.value(items, index, item, name, flag ? this.placeNamed(flag) : place);
      flag = typeof item === 'string' && FLAG_ALONE.test(item) ? item : undefined;
    }
  }

  /** `name` and `place` are those of the map, or of the list in which it is an entry. */
  private map(map: JsonObject, name: string, place: Place, isEntry: boolean): void {
    if (name === 'openAPIV3Schema') return this.schema(map, '');
    if (name === 'properties' && map.type === 'olm.bundle.object') return this.inlinedObject(map.value);
    const outer = this.root;
    const keys = Object.keys(map);
    if (keys.includes('apiVersion') && keys.includes('kind')) {
      this.root = map;
      claimSites(map, this.sites, this.claims);
    }
    for (const key of keys) this.field(map, key, name, isEntry, place === NAMED && !isEntry);
    this.root = outer;
  }

  private field(map: JsonObject, key: string, mapName: string, isEntry: boolean, mapSaysImage: boolean): void {
    let name = key;
    let place = this.placeNamed(key);
    const isOwnName = key === 'name' && (isEntry || mapName === 'metadata');
    // In text, a key with a space in it is a sentence that happens to hold a colon.
    if (isOwnName || place === NOWHERE || (this.levels.length > 0 && key.includes(' '))) {
      if (this.claims.size === 0 || !this.claims.get(map)?.has(key)) return;
    } else if (key === 'image') {
      place = this.imageField(map, mapName, isEntry);
      if (isEntry && mapName === 'volumes') name = IMAGE_VOLUME;
    } else if (key === 'reference' && mapName === IMAGE_VOLUME) {
      place = PULLED;
    } else if (key === 'ref' && mapName === 'image' && map.pollIntervalMinutes !== undefined) {
      place = EXEMPT;
    } else if (isEntry && (key === 'value' || key === 'default') && typeof map.name === 'string') {
      name = map.name;
      place = this.placeNamed(name);
    } else if (mapSaysImage && place === ANYWHERE) {
      place = PLACES[evidenceWithin(mapName, key)];
    }
    this.value(map, key, map[key], name, place);
  }

  private imageField(map: JsonObject, name: string, isEntry: boolean): Place {
    if (isEntry && CONTAINER_LIST.test(name)) return { evidence: Evidence.KNOWN, isPulled: true, container: map.name };
    if (this.bundleImage !== undefined && map.image === this.bundleImage) return EXEMPT;
    return isEntry && name === 'relatedImages' ? KNOWN : NAMED;
  }

  /** Of a CRD's schema only the defaults reach a cluster; examples, enums and patterns are left alone. */
  private schema(schema: Json, name: string): void {
    if (!isRecord(schema)) return;
    if (schema.default !== undefined) this.value(schema, 'default', schema.default, name, this.placeNamed(name));
    const inner = schema.items ? 'items' : 'additionalProperties';
    this.path.push(inner);
    this.schema(schema[inner], name);
    this.path.pop();
    if (!isRecord(schema.properties)) return;
    for (const property of Object.keys(schema.properties)) {
      this.path.push('properties', property);
      this.schema(schema.properties[property], property);
      this.path.length -= 2;
    }
  }

  private placeNamed(name: string): Place {
    let place = this.places.get(name);
    if (!place) {
      const form = this.options.vendors?.map(({ images }) => images?.variable?.(name)).find(Boolean);
      place = form ? { evidence: Evidence.KNOWN, digestOnly: form.digestOnly } : PLACES[evidenceOfName(name)];
      this.places.set(name, place);
    }
    return place;
  }

  private site(holder: Json, key: Key, site: Site): void {
    this.options.onSite?.(site);
    if (site.isIgnored) return;
    const value = holder[key];
    const place = { evidence: Evidence.KNOWN, digestOnly: site.digestOnly };
    if (typeof value === 'string') this.text(holder, key, '', place);
    else if (Array.isArray(value)) this.list(value, '', place);
    else this.split(value, site, place);
  }

  private split(map: JsonObject, site: Site, place: Place): void {
    const fields = site.fields ?? usualFields(map);
    const parts: unknown[] = Object.values(fields);
    const joined = joinFields(map, fields);
    const replacement = parseReference(this.offer(map, fields.repository ?? fields.name ?? '', joined, place));
    for (const [field, text] of replacement ? spreadOverFields(map, fields, replacement) : []) {
      this.write(map, field, [{ start: 0, end: String(map[field] ?? '').length, text }]);
    }
    for (const key of Object.keys(map)) {
      if (!parts.includes(key) && key !== 'name') this.field(map, key, '', false, false);
    }
  }

  private text(holder: Json, key: Key, name: string, place: Place): void {
    const text: string = holder[key];
    const edits = /[\s={[,;]/.test(text) ? this.compound(holder, key, name, place) : this.whole(holder, key, place);
    if (edits.length > 0) this.write(holder, key, edits);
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
    for (const { text, start, flag } of candidates) {
      const replacement = this.offer(holder, key, text, flag ? this.placeNamed(flag) : place);
      if (replacement) edits.push({ start, end: start + text.length, text: replacement });
    }
    return edits;
  }

  private embedded(source: string, name: string): Edit[] {
    if (this.levels.length >= MOST_LEVELS || !(MAY_HOLD_IMAGE.test(name) || MAY_HOLD_IMAGE.test(source))) return [];
    const text = new (require('./embedded') as typeof import('./embedded')).EmbeddedText(source);
    const outer = this.root;
    this.levels.push({ text, isJson: STARTS_AS_JSON.test(source), depth: this.path.length });
    text.documents.forEach((document, index) => {
      this.root = isRecord(document) ? document : {};
      if (Array.isArray(document)) {
        this.list(document, name, this.placeNamed(name));
      } else if (isRecord(document)) {
        this.map(document, name, this.placeNamed(name), false);
      } else if (document === source.trim() && document !== source && !/\s/.test(document)) {
        // A block scalar leaves a line break after a lone reference.
        this.text(text.documents, index, name, this.placeNamed(name));
      }
    });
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
    this.path.length -= 2;
    if (edits.length === 0) return;
    const text = Buffer.from(applyEdits(source, edits)).toString('base64');
    this.write(value, 'data', [{ start: 0, end: value.data.length, text }]);
  }

  /** Shows a candidate to the visitor if it counts as an image. Returns its replacement, if that differs. */
  private offer(holder: Json, key: Key, image: string, place: Place): string | undefined {
    const { evidence, isPulled, container, digestOnly, isExemptFromLock } = place;
    if (evidence === Evidence.NONE && !image.includes('/')) return undefined;
    const parsed = parseReference(image);
    if (!parsed) return undefined;
    const isPrefix = (evidence === Evidence.PREFIX && !parsed.tag && !parsed.digest) || undefined;
    const reference = isPrefix ? asPrefix(parsed) : parsed;
    const counts =
      countsAsImage(reference, evidence) || (evidence === Evidence.NAMED && this.options.isOverridden?.(reference));
    if (!counts) return undefined;
    const occurrence = { image, reference, isPulled, isPrefix, container, digestOnly, isExemptFromLock };
    const replacement = this.visitor(occurrence, () => this.locate(holder, key));
    return replacement && replacement !== image ? replacement : undefined;
  }

  private write(holder: Json, key: Key, edits: readonly Edit[]): void {
    const level = this.levels.at(-1);
    if (!level) {
      setOwn(holder, String(key), applyEdits(String(holder[key] ?? ''), edits));
    } else if (!level.text.edit(holder, key, edits)) {
      const { pointer } = this.locate(holder, key);
      throw new InputError(`the text at ${pointer} has no field "${key}" to take "${edits[0].text}". Add ${key}: "".`);
    }
  }

  private locate(holder: Json, key: Key): Location {
    const { path, levels } = this;
    const outerPath = path.slice(0, levels[0]?.depth);
    let pointer = formatPointer(outerPath);
    for (const [index, { isJson, depth }] of levels.entries()) {
      if (!isJson) return { path: outerPath, pointer, textLine: levels[index].text.lineOf(holder, key) };
      pointer += `#${formatPointer(path.slice(depth, levels[index + 1]?.depth))}`;
    }
    return { path: outerPath, pointer };
  }
}
