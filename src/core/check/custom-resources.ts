import { groupKindOf, Sourced, versionOf } from '../kube/object';
import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { Crd } from '../kube/types';
import { oncePer } from '../util/collections';
import { JsonPath, recordsIn } from '../util/json';
import { Cluster, Problem } from './rule';
import { refusedOnlyByApply, SchemaFault, SchemaFaultKind, validateCustomResource } from './schema';
import { fieldSchema, itemSchema, Schema } from './schema/structure';
import { Target } from './target';

/** Each known CRD by the `Kind.group` that it defines. One among the objects replaces an installed one. */
export const crdsOf = oncePer(({ objects, installedCrds = [] }: Cluster): ReadonlyMap<string, Sourced<Crd>> => {
  const crds = [...installedCrds, ...objects.ofKind(CRD_KIND)];
  return new Map(crds.map((crd) => [kindDefinedBy(crd.object), crd]));
});

const crdsOfTarget = oncePer(({ crds }: Target) => new Map(crds.map((crd) => [kindDefinedBy(crd.object), crd])));

/** The CRD of a kind as `at` will meet it: one among the objects, else one of its own target. */
export function crdFor(cluster: Cluster, at: Sourced, groupKind: string): Sourced<Crd> | undefined {
  const crd = crdsOf(cluster).get(groupKind);
  const target = cluster.targetOf(at);
  if (!crd || !installedOf(cluster).has(crd)) return crd;
  return crdsOfTarget(target).get(groupKind) ?? (target.complete ? undefined : crd);
}

const installedOf = oncePer(({ installedCrds }: Cluster) => new Set(installedCrds));

const faultsOf = oncePer((cluster: Cluster): { at: Sourced; fault: SchemaFault }[] =>
  Array.from(crdsOf(cluster).keys()).flatMap((groupKind) =>
    cluster.objects.ofKind(groupKind).flatMap((at) => {
      const crd = crdFor(cluster, at, groupKind)?.object;
      if (!crd) return [];
      const faults = validateCustomResource(crd, at.object);
      return [...faults, ...refusedOnlyByApply(crd, at.object, faults)].map((fault) => ({ at, fault }));
    }),
  ),
);

export function schemaProblems(cluster: Cluster, ...wanted: SchemaFaultKind[]): Problem[] {
  return faultsOf(cluster).flatMap(({ at, fault: { kind, path, value, message, fix, needsTarget } }) =>
    wanted.includes(kind)
      ? [{ at, path, value, message, fix, errorUnder: needsTarget ? 'kubernetes' : undefined }]
      : [],
  );
}

/** The schema of a field of a custom resource, where its CRD is known and describes it. */
export function schemaAt(cluster: Cluster, { object }: Sourced, path: JsonPath): Schema | undefined {
  const versions = recordsIn(crdsOf(cluster).get(groupKindOf(object))?.object.spec?.versions);
  return path.reduce<Schema | undefined>(
    (schema, step) => schema && (typeof step === 'number' ? itemSchema(schema) : fieldSchema(schema, step)),
    versions.find(({ name }) => name === versionOf(object))?.schema?.openAPIV3Schema,
  );
}
