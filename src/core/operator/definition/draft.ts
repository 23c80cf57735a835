import { Container } from '../../kube/types';
import { propError } from '../../util/errors';
import { deepCopy, isRecord, JsonObject, recordsIn } from '../../util/json';
import { Csv, CsvDeployment, DraftCsv } from '../csv';
import { deploymentsOf, MainContainer, OperatorModel } from '../model';

/** A model while it is being changed. Its CSV is its own; its objects are still shared, so replace and never edit them. */
export type Draft = { -readonly [Field in keyof OperatorModel]: Field extends 'csv' ? DraftCsv : OperatorModel[Field] };

export function draftOf(model: OperatorModel): Draft {
  const csv = deepCopy(model.csv) as DraftCsv;
  mapAt(csv, 'spec');
  return { ...model, csv };
}

/** The map under a key, made if it is not there. */
export function mapAt(parent: JsonObject, key: string): JsonObject {
  if (!isRecord(parent[key])) parent[key] = {};
  return parent[key];
}

/** Copies the given fields that are set. */
export function copyFields<T extends object>(to: JsonObject, from: T, fields: readonly (keyof T & string)[]): void {
  for (const field of fields) if (from[field] !== undefined) to[field] = deepCopy(from[field]);
}

interface MainHints {
  readonly name?: string;
  readonly deploymentName?: string;
  readonly containerName?: string;
}

/** Picks the operator's own container from among a CSV's deployments and sidecars. */
export function findMainContainer(where: string, csv: Csv, hints: MainHints): MainContainer | undefined {
  const all = deploymentsOf(csv).filter((deployment) => containersIn(deployment).length > 0);
  const named = all.filter(({ name }) => name === hints.deploymentName);
  const deployments = named.length > 0 ? named : all;
  const image = csv.metadata.annotations?.containerImage;
  const candidates = deployments.flatMap((deployment) =>
    containersIn(deployment)
      .filter(({ name }) => hints.containerName === undefined || name === hints.containerName)
      .map((container) => ({ deployment, container })),
  );
  if (candidates.length === 0 && hints.containerName !== undefined) {
    const names = new Set(deployments.flatMap(containersIn).map(({ name }) => name));
    throw propError(where, 'containerName', hints.containerName, `Use one of: ${[...names].join(', ')}.`);
  }
  // Each sign narrows the choice, unless no candidate shows it.
  const signs: ((candidate: (typeof candidates)[number]) => boolean)[] = [
    ({ container }) => container.image === image,
    ({ container }) => !/proxy/.test(container.name),
    ({ deployment }) => !/webhook/.test(deployment.name),
    ({ deployment }) => deployment.name === hints.name,
    ({ container }) => container.name === 'manager',
    ({ deployment }) => /(manager|operator|controller)$/.test(deployment.name),
    ({ deployment, container }) =>
      deployment.spec.template.metadata?.annotations?.['kubectl.kubernetes.io/default-container'] === container.name,
  ];
  const [best] = signs.reduce((left, sign) => (left.some(sign) ? left.filter(sign) : left), candidates);
  return best && { deployment: best.deployment.name, container: best.container.name };
}

function containersIn(deployment: CsvDeployment): Container[] {
  return recordsIn(deployment.spec?.template?.spec?.containers).filter(({ name }) => typeof name === 'string');
}
