import { Sourced } from '../../kube/object';
import { Crd } from '../../kube/types';
import { CsvDeployment } from '../../operator/csv';
import { BundleContents } from '../../operator/model';
import { isRecord, JsonObject, JsonPath, recordsIn, valueAt } from '../../util/json';
import { Rule } from '../rule';

export interface BundleRule extends Rule<BundleContents> {
  /** `write` also refuses what this rule only warns of: OLM takes it in practice, but nobody should publish it anew. */
  readonly refusedByWrite?: true;
}

interface CsvEntry<T> {
  readonly entry: T;
  readonly path: JsonPath;
}

/** The maps in one of the lists below a CSV's `spec`, each with its path. */
export function csvEntries<T = JsonObject>(csv: Sourced, ...steps: JsonPath): CsvEntry<T>[] {
  const list = valueAt(csv.object.spec, steps);
  if (!Array.isArray(list)) return [];
  return list.flatMap((entry, index) =>
    isRecord(entry) ? [{ entry: entry as T, path: ['spec', ...steps, index] }] : [],
  );
}

export function deploymentEntries(csv: Sourced): CsvEntry<CsvDeployment>[] {
  return csvEntries(csv, 'install', 'spec', 'deployments');
}

export function crdsOf({ objects }: BundleContents): Sourced<Crd>[] {
  return objects.filter(({ object }) => object.kind === 'CustomResourceDefinition');
}

/** A v1beta1 CRD may name its one version in a field of its own. */
export function versionsOf(crd: Crd): unknown[] {
  const versions = recordsIn(crd.spec?.versions).map(({ name }) => name);
  return versions.length > 0 ? versions : [crd.spec?.version];
}

/** The entries whose key an earlier one has too. */
export function repeated<T>(entries: readonly T[], keyOf: (entry: T) => unknown): { entry: T; first: T }[] {
  const firsts = new Map<unknown, T>();
  return entries.flatMap((entry) => {
    const first = firsts.get(keyOf(entry));
    if (first !== undefined) return [{ entry, first }];
    firsts.set(keyOf(entry), entry);
    return [];
  });
}
