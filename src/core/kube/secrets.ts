import { isRecord, Json, JsonPath, valueAt } from '../util/json';

const HIDDEN = '(hidden)';

const PUBLIC_FIELDS = ['apiVersion', 'kind', 'type', 'immutable', 'metadata'];

/** A Secret, also one embedded in another object. A reference to one (`{ kind, name }`) has nothing to hide. */
export function isSecret(value: Json): boolean {
  return isRecord(value) && value.kind === 'Secret' && ['metadata', 'data', 'stringData'].some((key) => key in value);
}

/** Whether a field of a Secret may be shown. Annotations may not: kubectl and others copy the data there. */
export function isPublicInSecret([first, second]: JsonPath): boolean {
  return PUBLIC_FIELDS.includes(String(first)) && second !== 'annotations';
}

export function isInsideSecret(root: Json, path: JsonPath): boolean {
  return path.some((_, depth) => isSecret(valueAt(root, path.slice(0, depth))) && !isPublicInSecret(path.slice(depth)));
}

/** A copy in which each embedded Secret keeps only its name. */
export function withoutSecrets(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isRecord(value)) return value;
  if (isSecret(value)) return { kind: 'Secret', metadata: { name: value.metadata?.name }, data: HIDDEN };
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withoutSecrets(field)]));
}
