import { ApiObject, App, IResolver, JsonPatch, Lazy, resolve } from 'cdk8s';
import { Json, JsonObject } from '../../core/util/json';

/** Lazy values, implicit tokens and number-or-string unions; cdk8s appends them to the user's resolvers. */
const BUILT_IN_RESOLVERS = 3;

export const userResolvers = (app: App): IResolver[] => (app.resolvers ?? []).slice(0, -BUILT_IN_RESOLVERS);

const SIMPLE_METADATA = new Set(['name', 'namespace', 'labels', 'annotations']);

/** The private fields of an `ApiObject` that its `toJson` reads. */
interface Internals {
  readonly props?: JsonObject;
  readonly patches?: JsonPatch[];
}

/**
 * Runs `synthesise` with a quicker `ApiObject.toJson`, which copies each value once where cdk8s does it twice and
 * offers it to every resolver. It goes on the prototype because generated classes call `super.toJson()`.
 */
export function withQuickRendering<T>(app: App, synthesise: () => T): T {
  if (userResolvers(app).length > 0 || process.env.CDK8S_DISABLE_SORT) return synthesise();
  const stock = ApiObject.prototype.toJson;
  ApiObject.prototype.toJson = function (this: ApiObject): Json {
    return (App.of(this) === app && tryToRender(this)) || stock.call(this);
  };
  try {
    return synthesise();
  } finally {
    ApiObject.prototype.toJson = stock;
  }
}

/** Undefined leaves the object to cdk8s, which then also words the error. */
function tryToRender(owner: ApiObject): JsonObject | undefined {
  const { props, patches } = owner as unknown as Internals;
  if (!props || !patches) return undefined;
  try {
    const json: JsonObject = { apiVersion: undefined, kind: undefined, metadata: renderMetadata(owner) };
    for (const key of sortedKeys(props)) {
      const value = key === 'metadata' ? undefined : copy(props[key], owner);
      if (value !== undefined) json[key] = value;
    }
    if (patches.length === 0) return json;
    const patched = JsonPatch.apply(json, ...patches);
    const { apiVersion, kind, metadata } = patched;
    return apiVersion && kind && metadata ? { apiVersion, kind, metadata, ...patched } : undefined;
  } catch {
    return undefined;
  }
}

/** Most metadata is a name, a namespace and maps of text, which need none of cdk8s's two walks. */
export function renderMetadata(owner: ApiObject): JsonObject | undefined {
  const { name, namespace, labels, annotations, finalizers, ownerReferences, _additionalAttributes } =
    owner.metadata as unknown as JsonObject;
  const isSimple =
    typeof name === 'string' &&
    (namespace === undefined || typeof namespace === 'string') &&
    finalizers.length + ownerReferences.length === 0 &&
    Object.keys(_additionalAttributes).every((field) => SIMPLE_METADATA.has(field)) &&
    isTextMap(labels) &&
    isTextMap(annotations);
  if (!isSimple) return owner.metadata.toJson();
  const json: JsonObject = {};
  if (Object.keys(annotations).length > 0) json.annotations = copy(annotations, owner);
  if (Object.keys(labels).length > 0) json.labels = copy(labels, owner);
  json.name = name;
  if (namespace !== undefined) json.namespace = namespace;
  return json;
}

function isTextMap(record: JsonObject): boolean {
  for (const key in record) if (typeof record[key] !== 'string') return false;
  return true;
}

/** A copy with sorted keys and no nulls. Without `owner`, the value has been resolved already. */
function copy(value: Json, owner: ApiObject | undefined): Json {
  if (typeof value !== 'object') return value;
  if (value === null) return undefined;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let index = 0; index < items.length; index++) {
      if (typeof items[index] === 'object') items[index] = copy(items[index], owner);
    }
    return items;
  }
  if (owner && (value.constructor !== Object || typeof value.resolve === 'function')) {
    return value instanceof Lazy ? copy(value.produce(), owner) : copy(resolve([], value, owner), undefined);
  }
  if (!owner && value.constructor.name !== 'Object') throw new TypeError('not plain data');
  const json: JsonObject = {};
  const keys = sortedKeys(value);
  for (let index = 0; index < keys.length; index++) {
    let field = value[keys[index]];
    if (typeof field === 'object') field = copy(field, owner);
    if (field !== undefined) json[keys[index]] = field;
  }
  return json;
}

const MOST_KEYS_FOR_INSERTION_SORT = 12;

/** `Array.prototype.sort` costs several times as much on the few keys of a typical map. */
export function sortedKeys(record: JsonObject): string[] {
  const keys = Object.keys(record);
  if (keys.length > MOST_KEYS_FOR_INSERTION_SORT) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next];
    let at = next;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  return keys;
}
