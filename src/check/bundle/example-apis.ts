import { getOwn, isRecord, JsonPath } from '../../manifest/json';
import { Sourced } from '../../manifest/object';
import { csvEntries } from './rule';

/** Each API that a CSV owns, as `group/version Kind`. */
export function ownedApis(csv: Sourced): string[] {
  return [
    ...csvEntries(csv, 'customresourcedefinitions', 'owned').map(
      ({ entry }) => `${String(entry.name).replace(/^[^.]*\./, '')}/${entry.version} ${entry.kind}`,
    ),
    ...csvEntries(csv, 'apiservicedefinitions', 'owned').map(
      ({ entry }) => `${entry.group}/${entry.version} ${entry.kind}`,
    ),
  ];
}

/** The APIs of a CSV's examples, spelt as in `ownedApis`. Undefined if the annotation cannot be read. */
export function exampleApis(csv: Sourced): { path: JsonPath; apis?: string[] } {
  const { annotations } = csv.object.metadata;
  const key = ['alm-examples', 'olm.examples'].find((name) => getOwn(annotations, name)) ?? 'alm-examples';
  const path = ['metadata', 'annotations', key];
  let items: unknown;
  try {
    items = JSON.parse(getOwn(annotations, key) || '[]') ?? [];
  } catch {
    return { path };
  }
  if (!Array.isArray(items) || !items.every((item) => isRecord(item) && item.kind)) return { path };
  return { path, apis: [...new Set(items.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`))] };
}
