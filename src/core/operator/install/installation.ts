import { isNeverInstalled } from '../../kube/helm-hooks';
import { describeObject, groupOf, identityOf, KubeObject, Sourced } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { groupBy } from '../../util/collections';
import { InputError, show } from '../../util/errors';
import { deepEqual, JsonPath } from '../../util/json';
import { describeOrigin, originAt } from '../../util/origin';
import { OperatorModel } from '../model';
import { isOmitted } from '../omission';
import { formatPath, Misfit } from '../schema/conform';

const BUILT_IN_KIND = /^(ConfigMap|NetworkPolicy|Secret|Service(Account)?|(Cluster)?Role(Binding)?)$/;

/** The objects that install an operator, in an order that they can be applied in. */
export interface Installation {
  /** What the workloads need. */
  readonly before: readonly Sourced[];
  /** The operator's Deployments, or its CSV. */
  readonly workloads: readonly Sourced[];
  readonly after: readonly Sourced[];
  readonly warnings: readonly string[];
  /** What an `omit` took out of these lists. */
  readonly omitted?: readonly KubeObject[];
}

/** All of its objects, with those that were left out. */
export function objectsOf({ before, workloads, after, omitted = [] }: Installation): KubeObject[] {
  return [...[...before, ...workloads, ...after].map(({ object }) => object), ...omitted];
}

/** An `omit` also holds for the objects that an install makes, such as accounts and roles. */
export function withoutOmitted({ omissions }: OperatorModel, installation: Installation): Installation {
  const { before, workloads, after, warnings } = installation;
  const kept = (entries: readonly Sourced[]): Sourced[] =>
    entries.filter(({ object }) => !isOmitted(object, omissions));
  const omitted = objectsOf(installation).filter((object) => isOmitted(object, omissions));
  return { before: kept(before), workloads: kept(workloads), after: kept(after), warnings, omitted };
}

/** The model's own objects, CRDs first. Of one that a bundle holds twice, the last counts, as it does under OLM. */
export function companionsOf(where: string, model: OperatorModel): { companions: Sourced[]; warnings: string[] } {
  const samples = new Set(model.imported ? samplesIn(model.objects) : []);
  const kept = model.objects.filter(
    (entry) => !samples.has(entry) && !(model.imported && isNeverInstalled(entry.object)),
  );
  const copies = groupBy(kept, ({ object }) =>
    identityOf(model.imported ? { ...object, metadata: { name: object.metadata.name } } : object),
  );
  const objects = Array.from(copies.values(), (same) => same.at(-1)!);
  const warnings = [...copies.values()]
    .filter((same) => same.some(({ object }) => !deepEqual(object, same[0].object)))
    .map((same) => {
      const places = same.map(({ origin }) => describeOrigin(origin)).join(' and ');
      return `${where}: ${describeObject(same[0].object)} differs between ${places}. The last is installed.`;
    });
  for (const { object, origin } of samples) {
    const fault = `${describeObject(object)} is left out: it is a sample of ${groupOf(object)}, not the built-in kind that a bundle may hold`;
    warnings.push(`${where}: ${describeOrigin(origin)}: ${fault}.`);
  }
  const crds = objects.filter(({ object }) => isCrd(object));
  const retired = crds.find(({ object }) => object.apiVersion.endsWith('/v1beta1'));
  if (retired) {
    const fault = `the CRD ${retired.object.metadata.name} is ${retired.object.apiVersion}, which Kubernetes 1.22 removed`;
    throw new InputError(`${where}: ${describeOrigin(retired.origin)}: ${fault}. Give its v1 form in crds.`);
  }
  return { companions: [...crds, ...objects.filter(({ object }) => !isCrd(object))], warnings };
}

/** Published bundles hold sample resources of the operator's own `Secret` or `Role`, which passed for the built-in kind. */
function samplesIn(objects: readonly Sourced[]): Sourced[] {
  const groups = new Set(objects.flatMap(({ object }) => (isCrd(object) ? [object.spec?.group] : [])));
  return objects.filter(({ object }) => BUILT_IN_KIND.test(object.kind) && groups.has(groupOf(object)));
}

/**
 * Throws for what could not be mended in a part of the CSV, and gives a warning for what was.
 *
 * @param base leads from the CSV to the part
 */
export function reportMisfits(
  where: string,
  model: OperatorModel,
  base: JsonPath,
  misfits: readonly Misfit[],
): string[] {
  const lines = (kind: Misfit['kind'], tell: (misfit: Misfit) => string): string[] =>
    misfits
      .filter((misfit) => misfit.kind === kind)
      .map((misfit) => {
        const path = [...base, ...misfit.path];
        const place = describeOrigin(originAt(model.origin, path)) || `the CSV ${model.csv.metadata.name}`;
        return `${where}: ${place}: ${formatPath(path)} ${tell(misfit)}`;
      });
  const errors = lines('invalid', ({ value, fix }) => {
    return `is ${value === undefined ? 'missing' : show(value)}, which the ClusterServiceVersion CRD refuses. ${fix}`;
  });
  if (errors.length > 0) throw new InputError(errors.join('\n'));
  return [
    ...lines('unknown', () => 'is left out, as the ClusterServiceVersion CRD has no such field.'),
    ...lines('unstorable', ({ value }) => `is left out, as the ClusterServiceVersion CRD refuses ${show(value)}.`),
    ...lines('unquoted', ({ value }) => `is ${show(value)}, and is written as text. Quote it.`),
  ];
}
