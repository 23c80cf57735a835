import { InputError, show } from '../../manifest/errors';
import { JsonPath } from '../../manifest/json';
import { originAt } from '../../manifest/lines';
import { describeOrigin, Sourced } from '../../manifest/object';
import { isCrd, OperatorModel } from '../model';
import { formatPath, Misfit } from '../schema/conform';

/** The objects that install an operator, in an order that they can be applied in. */
export interface Installation {
  /** What the workloads need. */
  readonly before: readonly Sourced[];
  /** The operator's Deployments, or its CSV. */
  readonly workloads: readonly Sourced[];
  readonly after: readonly Sourced[];
  readonly warnings: readonly string[];
}

/** The model's own objects, CRDs first. */
export function companionsOf(where: string, model: OperatorModel): Sourced[] {
  const crds = model.objects.filter(({ object }) => isCrd(object));
  const retired = crds.find(({ object }) => object.apiVersion.endsWith('/v1beta1'));
  if (retired) {
    const fault = `the CRD ${retired.object.metadata.name} is ${retired.object.apiVersion}, which Kubernetes 1.22 removed`;
    throw new InputError(`${where}: ${describeOrigin(retired.origin)}: ${fault}. Give its v1 form in crds.`);
  }
  return [...crds, ...model.objects.filter(({ object }) => !isCrd(object))];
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
