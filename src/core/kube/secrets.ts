import { isRecord, Json, JsonPath, valueAt } from '../util/json';

const HIDDEN = '(hidden)';

const PUBLIC_FIELDS = ['apiVersion', 'kind', 'type', 'immutable'];
/** Annotations are not among them: kubectl and others copy the data there. */
const PUBLIC_METADATA = ['name', 'generateName', 'namespace', 'labels', 'finalizers', 'ownerReferences'];

/** A Secret, also one embedded in another object. A reference to one (`{ kind, name }`) has nothing to hide. */
export function isSecret(value: Json): boolean {
  return isRecord(value) && value.kind === 'Secret' && ['metadata', 'data', 'stringData'].some((key) => key in value);
}

/** Whether a field of a Secret may be shown. Any other may be its data, misspelt or at the wrong depth. */
export function isPublicInSecret([first, second]: JsonPath): boolean {
  if (first === 'metadata') return PUBLIC_METADATA.includes(String(second));
  return PUBLIC_FIELDS.includes(String(first));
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
