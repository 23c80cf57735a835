import { resolve } from 'node:path';
import { nearest, propError, show } from '../util/errors';
import { isPlain, isRecord, Json, JsonObject } from '../util/json';
import {
  DIGEST_FIX,
  DOCKER_HUB,
  ImageReference,
  isDigest,
  isRegistryHost,
  normalizeReference,
  normalizeRegistry,
  parseReference,
  pinKeyOf,
  referenceFault,
  repositoryOf,
} from './reference';
import { Site } from './sites';

/** One entry of a policy's `containers`, `overrides`, `digests` or `mirrors`. */
export interface Rule<T> {
  /** As the user spelt it, such as `overrides["nginx"]`. */
  readonly prop: string;
  readonly value: T;
}

/** The props of one `ImagePolicy`, checked, with each map keyed by what it is looked up by. */
export interface Policy {
  /** The construct's path. */
  readonly where: string;
  readonly containers: ReadonlyMap<string, Rule<ImageReference>>;
  readonly overrides: ReadonlyMap<string, Rule<ImageReference>>;
  readonly digests: ReadonlyMap<string, Rule<string>>;
  /** From normalised prefix to normalised prefix. */
  readonly mirrors: ReadonlyMap<string, Rule<string>>;
  readonly sites: readonly Site[];
  readonly ignoredSites: readonly Site[];
  /** Normalised repositories and references. */
  readonly ignored: ReadonlySet<string>;
  /** An absolute path. */
  readonly lockFile?: string;
  readonly allowUnusedRules: boolean;
  /** Where this and the next are undefined, those of an outer policy hold. */
  readonly strict?: boolean;
  readonly nodeOperatingSystems?: readonly string[];
}

/** The way out for a user whose own images lie under a mirror's target. */
export const NARROWER_TARGET = 'give the mirror a path of its own, apart from your images';

const PROPS = [
  'containers',
  'overrides',
  'digests',
  'lockFile',
  'mirrors',
  'sites',
  'ignore',
  'allowUnusedRules',
  'strict',
  'nodeOperatingSystems',
];
const SPLIT_FIELDS = ['registry', 'repository', 'name', 'tag', 'digest'];
/** By the grammar this is a repository of Docker Hub. */
const VERSION = /^v?\d+(?:\.\d+)+(?:-[\w.-]+)?$/;
const SYSTEM = /^[a-z][a-z0-9._-]{0,62}$/;
const SYSTEM_FIX = 'Give the ID and VERSION_ID of /etc/os-release as one word, such as "ubuntu24.04".';
const PREFIX_FIX = 'Give a registry, or a registry and path, such as "quay.io/corp": no scheme, tag, digest or "*".';

/** Throws on the first malformed prop. */
export function parsePolicy(where: string, props: Json): Policy {
  return new PolicyParser(where).parse(props);
}

/** How to mend a value that is not a node's operating system. Undefined for one that is. */
export function systemFault(value: unknown): string | undefined {
  return typeof value === 'string' && SYSTEM.test(value) ? undefined : SYSTEM_FIX;
}

/** Whether a repository is a prefix, or lies below it, by whole path segments. */
export function isUnder(repository: string, prefix: string): boolean {
  return repository.startsWith(prefix) && (repository.length === prefix.length || repository[prefix.length] === '/');
}

class PolicyParser {
  constructor(private readonly where: string) {}

  public parse(props: Json): Policy {
    this.checkKeys('props', props, PROPS);
    const { lockFile, allowUnusedRules = false, strict } = props;
    if (lockFile !== undefined && (typeof lockFile !== 'string' || lockFile === '')) {
      this.fail('lockFile', lockFile, 'Give the path of a file, such as "images.lock.json".');
    }
    if (typeof allowUnusedRules !== 'boolean') this.fail('allowUnusedRules', allowUnusedRules, 'Use true or false.');
    if (strict !== undefined && typeof strict !== 'boolean') this.fail('strict', strict, 'Use true or false.');
    for (const [prop, system] of this.list('nodeOperatingSystems', props.nodeOperatingSystems)) {
      if (systemFault(system)) this.fail(prop, system, SYSTEM_FIX);
    }
    const ignore = this.list('ignore', props.ignore);
    return {
      where: this.where,
      containers: this.rules('containers', props.containers, (key, value, prop) => [
        key,
        this.replacement(prop, value),
      ]),
      overrides: this.rules('overrides', props.overrides, (...rule) => this.override(...rule)),
      digests: this.rules('digests', props.digests, (...rule) => this.digest(...rule)),
      mirrors: withOfficialImages(this.rules('mirrors', props.mirrors, (...rule) => this.mirror(...rule))),
      sites: this.list('sites', props.sites).map(([prop, site]) => this.site(prop, site)),
      ignoredSites: ignore
        .filter(([, entry]) => isRecord(entry))
        .map(([prop, site]) => ({ ...this.site(prop, site), isIgnored: true })),
      ignored: new Set(
        ignore
          .filter(([, entry]) => !isRecord(entry))
          .map(([prop, text]) => normalizeReference(this.image(prop, text))),
      ),
      lockFile: lockFile && resolve(lockFile),
      allowUnusedRules,
      strict,
      nodeOperatingSystems: props.nodeOperatingSystems?.slice(),
    };
  }

  private rules<T>(
    name: string,
    entries: Json,
    parse: (key: string, value: Json, prop: string) => [lookupKey: string, value: T],
  ): Map<string, Rule<T>> {
    const rules = new Map<string, Rule<T>>();
    if (entries === undefined) return rules;
    if (!isRecord(entries) || !isPlain(entries)) this.fail(name, entries, 'Give a plain object of strings.');
    for (const [key, given] of Object.entries(entries)) {
      const prop = `${name}[${show(key)}]`;
      const [lookupKey, value] = parse(key, given, prop);
      const other = rules.get(lookupKey);
      if (other) this.fail(prop, given, `${other.prop} names ${lookupKey} too. Keep one of them.`);
      rules.set(lookupKey, { prop, value });
    }
    return rules;
  }

  private override(key: string, value: Json, prop: string): [string, ImageReference] {
    const from = this.image('a key of overrides', key);
    if (from.tag || from.digest) {
      this.fail('a key of overrides', key, `Name the repository alone, ${show(from.name)}: all its tags match.`);
    }
    return [repositoryOf(from), this.replacement(prop, value)];
  }

  private digest(key: string, value: Json, prop: string): [string, string] {
    const image = this.image('a key of digests', key);
    if (image.digest) this.fail('a key of digests', key, 'Write it as "repository:tag", and the digest as its value.');
    if (!isDigest(value)) this.fail(prop, value, DIGEST_FIX);
    return [pinKeyOf(image), value];
  }

  private mirror(key: string, value: Json, prop: string): [string, string] {
    const source = normalizePrefix(key) ?? this.fail('a key of mirrors', key, PREFIX_FIX);
    const target = normalizePrefix(value) ?? this.fail(prop, value, PREFIX_FIX);
    if (!isRegistryHost(value.split('/')[0])) {
      this.fail(prop, value, `Start with the mirror's host, as in "registry.corp.example/${value}".`);
    }
    return [source, target];
  }

  private site(prop: string, site: Json): Site {
    this.checkKeys(prop, site, ['apiGroup', 'kind', 'path', 'fields']);
    const { apiGroup, kind, path, fields } = site;
    if (typeof apiGroup !== 'string' || apiGroup.includes('/')) {
      this.fail(
        `${prop}.apiGroup`,
        apiGroup,
        'Give the group with no version, such as "apps", or "" for the core group.',
      );
    }
    if (typeof kind !== 'string' || kind === '') this.fail(`${prop}.kind`, kind, 'Give a kind, such as "Deployment".');
    if (typeof path !== 'string' || !path.startsWith('/') || /~(?![01])/.test(path)) {
      this.fail(`${prop}.path`, path, 'Give a JSON Pointer, such as "/spec/workers/*/runtime".');
    }
    if (fields === undefined) return { apiGroup, kind, path };
    this.checkKeys(`${prop}.fields`, fields, SPLIT_FIELDS);
    const names = Object.values(fields).filter((name) => name !== undefined);
    if (!(fields.repository || fields.name) || names.some((name) => typeof name !== 'string' || name === '')) {
      this.fail(`${prop}.fields`, fields, 'Give the names of fields, "repository" or "name" among them.');
    }
    return { apiGroup, kind, path, fields: { ...fields } };
  }

  private replacement(prop: string, value: Json): ImageReference {
    const image = this.image(prop, value);
    if (VERSION.test(value)) this.fail(prop, value, `This is a tag. Give the whole image, as "repository:${value}".`);
    return image;
  }

  private image(prop: string, value: Json): ImageReference {
    return parseReference(value) ?? this.fail(prop, value, referenceFault(value)!);
  }

  private list(name: string, items: Json): [prop: string, item: Json][] {
    if (items !== undefined && !Array.isArray(items)) this.fail(name, items, 'Give a list.');
    return (items ?? []).map((item: Json, index: number) => [`${name}[${index}]`, item]);
  }

  private checkKeys(prop: string, value: Json, known: readonly string[]): asserts value is JsonObject {
    if (!isRecord(value)) this.fail(prop, value, `Give an object with ${known.join(', ')}.`);
    const stray = Object.keys(value).find((key) => !known.includes(key));
    if (stray === undefined) return;
    const name = prop === 'props' ? stray : `${prop}.${stray}`;
    this.fail(name, value[stray], `There is no such prop; the nearest is ${nearest(stray, known)}.`);
  }

  private fail(prop: string, value: unknown, fix: string): never {
    throw propError(this.where, prop, value, fix);
  }
}

/** The prefix `nginx` may be a user of Docker Hub or the official image, so it is both, unless a key spells that out. */
function withOfficialImages(mirrors: Map<string, Rule<string>>): Map<string, Rule<string>> {
  for (const [prefix, rule] of [...mirrors]) {
    const user = /^docker\.io\/(?!library$)([^/]+)$/.exec(prefix)?.[1];
    const official = `${DOCKER_HUB}/library/${user}`;
    if (user && !mirrors.has(official)) mirrors.set(official, rule);
  }
  return mirrors;
}

function normalizePrefix(text: Json): string | undefined {
  if (typeof text !== 'string') return undefined;
  const prefix = text.replace(/\/$/, '');
  if (isRegistryHost(prefix)) return normalizeRegistry(prefix);
  // One segment more keeps `library/` from being put in.
  const below = parseReference(`${prefix}/x`);
  return below && !prefix.includes('@') ? repositoryOf(below).slice(0, -2) : undefined;
}
