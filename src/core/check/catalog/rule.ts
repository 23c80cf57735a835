import { Sourced } from '../../kube/object';
import { isRecord, Json, JsonObject, recordsIn } from '../../util/json';
import { Rule } from '../rule';

type Documents = readonly Sourced<Json>[];

export type CatalogRule = Rule<Documents>;

/** The documents that name one package. */
export interface CatalogPackage {
  readonly name: Json;
  readonly definitions: Sourced<Json>[];
  readonly channels: Sourced<Json>[];
  readonly bundles: Sourced<Json>[];
  readonly deprecations: Sourced<Json>[];
}

const LISTS = new Map<string, Exclude<keyof CatalogPackage, 'name'>>([
  ['olm.package', 'definitions'],
  ['olm.channel', 'channels'],
  ['olm.bundle', 'bundles'],
  ['olm.deprecations', 'deprecations'],
]);

/** Documents of other schemas are allowed, and left out. */
export function packagesOf(documents: Documents): CatalogPackage[] {
  const packages = new Map<Json, CatalogPackage>();
  for (const document of documents) {
    const list = LISTS.get(document.object?.schema);
    if (!list) continue;
    const name = list === 'definitions' ? document.object.name : document.object.package;
    const found = packages.get(name) ?? { name, definitions: [], channels: [], bundles: [], deprecations: [] };
    packages.set(name, found);
    found[list].push(document);
  }
  return [...packages.values()];
}

/** The values of a bundle's `olm.package` properties, of which there should be one. */
export function packageValuesOf(bundle: Sourced<Json>): JsonObject[] {
  const properties = recordsIn(bundle.object.properties).filter(({ type }) => type === 'olm.package');
  return properties.map(({ value }) => (isRecord(value) ? value : {}));
}

export function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
