import { Sourced } from '../manifest/object';
import { CRD_KIND } from '../manifest/scope';
import { oncePer } from './memo';
import { Cluster, Problem } from './rule';
import { SchemaFault, SchemaFaultKind, validateCustomResource } from './schema';

/** Each known CRD by the `Kind.group` that it defines. One among the objects replaces an installed one. */
export const crdsOf = oncePer(({ objects, installedCrds = [] }: Cluster): ReadonlyMap<string, Sourced> => {
  const crds = [...installedCrds, ...objects.ofKind(CRD_KIND)];
  return new Map(crds.map((crd) => [`${crd.object.spec?.names?.kind}.${crd.object.spec?.group}`, crd]));
});

const faultsOf = oncePer((cluster: Cluster): { at: Sourced; fault: SchemaFault }[] =>
  Array.from(crdsOf(cluster)).flatMap(([groupKind, crd]) =>
    cluster.objects
      .ofKind(groupKind)
      .flatMap((at) => validateCustomResource(crd.object, at.object).map((fault) => ({ at, fault }))),
  ),
);

export function schemaProblems(cluster: Cluster, ...wanted: SchemaFaultKind[]): Problem[] {
  return faultsOf(cluster).flatMap(({ at, fault: { kind, ...fault } }) =>
    wanted.includes(kind) ? [{ at, ...fault }] : [],
  );
}
