import { getOwn, JsonObject } from '../util/json';
import { formatReference, hasRegistryHost, ImageReference, isDigest } from './reference';

/** The names of the fields over which one reference is spread. */
export interface SplitFields {
  readonly registry?: string;
  readonly repository?: string;
  readonly name?: string;
  readonly tag?: string;
  readonly digest?: string;
}

/** The fields of a map, by the names that Helm charts and operators usually give them. */
export function usualFields(map: JsonObject): SplitFields {
  const first = (...names: string[]): string | undefined => names.find((name) => Object.hasOwn(map, name));
  const repository = first('repository', 'repo');
  return {
    registry: first('registry'),
    repository,
    // Beside a repository, `name` more often names the entry than the image.
    name: repository ? first('image') : first('image', 'name'),
    tag: first('tag', 'version') ?? 'tag',
    digest: first('digest'),
  };
}

/** The reference that the fields spell together. */
export function joinFields(map: JsonObject, fields: SplitFields): string {
  const name = nameFields(map, fields).map((field) => map[field]);
  const [tag, digest] = [textAt(map, fields.tag), textAt(map, fields.digest)];
  if (isDigest(tag)) return formatReference({ name: name.join('/'), digest: tag });
  return formatReference({ name: name.join('/'), tag, digest });
}

/** The fields that must change, with their new values, for the map to spell `reference`. */
export function spreadOverFields(map: JsonObject, fields: SplitFields, reference: ImageReference): [string, string][] {
  const values = spreadName(map, fields, reference);
  const { tag, digest } = reference;
  if (fields.digest) values.set(fields.digest, digest ?? '');
  const ownDigest = fields.digest ? undefined : digest;
  if (fields.tag) {
    values.set(fields.tag, [tag, ownDigest].filter(Boolean).join('@'));
  } else {
    const last = nameFields(map, fields).at(-1)!;
    values.set(last, formatReference({ name: values.get(last)!, tag, digest: ownDigest }));
  }
  return [...values].filter(([field, value]) => value !== (textAt(map, field) ?? ''));
}

/** The registry field takes the host, the name field keeps its depth, and the repository field takes the rest. */
function spreadName(map: JsonObject, fields: SplitFields, reference: ImageReference): Map<string, string> {
  const used = nameFields(map, fields);
  const isShort = used.length > 1 && !hasRegistryHost(reference);
  const segments = (isShort ? `${reference.registry}/${reference.path}` : reference.name).split('/');
  const values = new Map<string, string>();
  if (used.length > 1 && used[0] === fields.registry) values.set(used.shift()!, segments.shift()!);
  if (used.length > 1) {
    const last = used.pop()!;
    const depth = Math.max(1, Math.min(map[last].split('/').length, segments.length - 1));
    values.set(last, segments.splice(-depth).join('/'));
  }
  return values.set(used[0], segments.join('/'));
}

function nameFields(map: JsonObject, { registry, repository, name }: SplitFields): string[] {
  return [registry, repository, name].filter((field): field is string => textAt(map, field) !== undefined);
}

function textAt(map: JsonObject, field: string | undefined): string | undefined {
  const value = field === undefined ? undefined : getOwn(map, field);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
