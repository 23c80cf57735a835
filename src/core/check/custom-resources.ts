import { groupKindOf, Sourced, versionOf } from '../kube/object';
import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { Crd } from '../kube/types';
import { oncePer } from '../util/collections';
import { JsonPath, recordsIn } from '../util/json';
import { Cluster, Problem } from './rule';
import { SchemaFault, SchemaFaultKind, validateCustomResource } from './schema';
import { fieldSchema, itemSchema, Schema } from './schema/structure';

/** Each known CRD by the `Kind.group` that it defines. One among the objects replaces an installed one. */
export const crdsOf = oncePer(({ objects, installedCrds = [] }: Cluster): ReadonlyMap<string, Sourced<Crd>> => {
  const crds = [...installedCrds, ...objects.ofKind(CRD_KIND)];
  return new Map(crds.map((crd) => [kindDefinedBy(crd.object), crd]));
});

const faultsOf = oncePer((cluster: Cluster): { at: Sourced; fault: SchemaFault }[] =>
  Array.from(crdsOf(cluster)).flatMap(([groupKind, crd]) =>
    cluster.objects
      .ofKind(groupKind)
      .flatMap((at) => validateCustomResource(crd.object, at.object).map((fault) => ({ at, fault }))),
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
