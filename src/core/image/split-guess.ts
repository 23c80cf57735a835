import { JsonObject } from '../util/json';
import { hasRegistryHost, isRegistryHost, parseReference } from './reference';
import { joinFields, SplitFields } from './split';

/** Fields of a map that seem to spell one image between them. */
export interface GuessedSplit {
  readonly fields: SplitFields;
  /** Without a host the fields may as well be something else, or the operator may add one. */
  readonly hasHost: boolean;
  /** The tag is in a plain `version`, which the operator may also read as that of its product. */
  readonly takesNoPin: boolean;
}

/** What surrounds a map. */
interface Setting {
  readonly name: string;
  readonly saysImage: boolean;
  readonly isEntry: boolean;
}

/** A field's name, taken apart: `sidecarImageTag` is the `imagetag` of the stem `sidecar`. */
interface Part {
  readonly stem: string;
  readonly role: string;
}

const PART = /^(.*?)((?:image)?(?:registry|hub|repository|repo|name|tag|version|digest)|image)$/;
/** Nearly every map has one of these, and none makes a split without another part. */
const NO_SIGN = /^(?:image|(?:.*[^e]|)name|apiversion)$/i;
const OTHER_ARTIFACT = /git(?!ea|lab|hub|ops)|chart|helm(?!et)|maven|^(?:source|module|branch|revision)s?$/i;
const CODE_HOST = /^(?:(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org)|golang\.org|gopkg\.in|git\.[^/]+)\/|\.git$/;
const PULL_SETTING = /pull_?(?:policy|secret)/i;

/** Finds split images by the names of their fields. What it learns of a name is kept from one map to the next. */
export class SplitGuesser {
  private readonly parts = new Map<string, Part | null>();
  private readonly signs = new Map<string, boolean>();

  /** Whether a map with such a field is worth a closer look. */
  public isSign(key: string): boolean {
    let isSign = this.signs.get(key);
    if (isSign === undefined) this.signs.set(key, (isSign = !NO_SIGN.test(key) && this.partOf(key) !== null));
    return isSign;
  }

  public splitsIn(map: JsonObject, setting: Setting): GuessedSplit[] {
    const stems = new Map<string, Map<string, string>>();
    for (const key of Object.keys(map)) {
      const part = typeof map[key] === 'string' && this.partOf(key);
      if (part) stems.set(part.stem, (stems.get(part.stem) ?? new Map()).set(part.role, key));
    }
    return [...stems].flatMap(([stem, keys]) => guess(map, stem, keys, setting) ?? []);
  }

  private partOf(key: string): Part | null {
    let part = this.parts.get(key);
    if (part === undefined) {
      const match = PART.exec(key.toLowerCase().replace(/[_.-]/g, ''));
      this.parts.set(key, (part = match && { stem: match[1], role: match[2] }));
    }
    return part;
  }
}

/** @param keys the fields of one stem, by role */
function guess(map: JsonObject, stem: string, keys: Map<string, string>, setting: Setting): GuessedSplit | undefined {
  const filled = (...roles: string[]): string | undefined =>
    roles.map((role) => keys.get(role)).find((key) => key !== undefined && map[key] !== '');
  // The fields of `images: { … }` are whole images, and a `repository` among them is at most their common start.
  const isImageMap =
    setting.saysImage && (setting.isEntry || !/images$/i.test(setting.name)) && (stem === '' || stem === 'new');
  const saysImage =
    isImageMap ||
    [...keys.keys()].some((role) => role.startsWith('image')) ||
    (stem === '' && Object.keys(map).some((key) => PULL_SETTING.test(key)));
  if (!saysImage && [setting.name, stem, ...Object.keys(map)].some((word) => OTHER_ARTIFACT.test(word))) {
    return undefined;
  }

  let registry = filled('imageregistry', 'registry', 'imagehub', 'hub');
  let repository = filled('imagerepository', 'repository', 'imagerepo', 'repo');
  const ownName: string = keys.has('name') ? map[keys.get('name')!] : '';
  // Beside a repository, `name` more often names the entry than the image.
  const isNamePart = repository
    ? isImageMap && !setting.isEntry && !ownName.includes(':') && !`/${map[repository]}`.endsWith(`/${ownName}`)
    : isImageMap || registry !== undefined;
  let name = filled('image', 'imagename', ...(isNamePart ? ['name'] : []));
  if (name && startsWithHost(map[name]) && map[name].includes('/')) registry = repository = undefined;
  if (repository && startsWithHost(map[repository])) registry = undefined;
  // A registry field that holds a path, or that other images share, takes the whole of a mirror's prefix.
  const isShared = Object.keys(map).some((key) => key !== name && /.image$/i.test(key) && typeof map[key] === 'string');
  if (registry && !(repository && name) && (isShared || map[registry].includes('/'))) {
    [registry, repository, name] = [undefined, registry, name ?? repository];
    if (!name) return undefined;
  }
  const names = [registry, repository, name].filter((key) => key !== undefined);
  const last = name ?? repository;
  if (!last) return undefined;

  const isWhole = /[:@][^/]*$/.test(map[last]) && (last === name || map[last].includes('/'));
  const tag = isWhole ? undefined : filled('imagetag', 'tag', 'imageversion', 'version');
  const digest = isWhole ? undefined : (keys.get('imagedigest') ?? keys.get('digest'));
  const fields = { registry, repository, name, tag: tag ?? (isWhole ? undefined : keys.get('tag')), digest };
  const reference = parseReference(joinFields(map, fields));
  if (!reference || CODE_HOST.test(reference.name)) return undefined;

  const hasVersion = reference.tag !== undefined || reference.digest !== undefined;
  const isVersionField = tag !== undefined && tag === keys.get('version');
  // One field that says it all, or all that is known, is the plain search's to judge.
  if (names.length === 1 && (isWhole || (!hasVersion && !(isImageMap && last === keys.get('repository'))))) {
    return undefined;
  }
  if (!saysImage && (!hasVersion || (isVersionField && !(registry && repository)))) return undefined;
  const hasHost = hasRegistryHost(reference);
  if (!hasHost && (!saysImage || !hasVersion || isWhole)) return undefined;
  return { fields, hasHost, takesNoPin: !digest && isVersionField && !isImageMap && names.length === 1 };
}

function startsWithHost(text: string): boolean {
  return isRegistryHost(text.split('/', 1)[0]) && (text.includes('/') || !/:\D/.test(text));
}
