import { isRecord, Json, JsonPath, valueAt } from '../util/json';

/** `spec.replicas`, or `labels["example.com/tier"]` for a key that is not a plain word. */
export function withKey(path: string, key: string): string {
  if (!/^[\w-]+$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === '' ? key : `${path}.${key}`;
}

/** A path that names list items where they have a name, so that it holds when a list is reordered. */
export function namedPath(root: Json, path: JsonPath): string {
  let value = root;
  let text = '';
  for (const step of path) {
    const isItem = Array.isArray(value);
    value = valueAt(value, [step]);
    const name = isRecord(value) && typeof value.name === 'string' && value.name !== '' ? value.name : step;
    text = isItem ? `${text}[${name}]` : withKey(text, String(step));
  }
  return text;
}
