import { allContainersOf, mergeByName, podTemplatesOf } from '../../kube/pods';
import { Binding, Container, EnvVar, PodSpec } from '../../kube/types';
import { InputError, propError } from '../../util/errors';
import { deepCopy, getOwn, recordsIn } from '../../util/json';
import { DraftCsv } from '../csv';
import { SERVING_CERTS_VOLUME } from '../install/cert-mounts';
import {
  accountOfDeployment,
  deploymentsOf,
  kindOfWorkload,
  mainContainerOf,
  mainDeploymentOf,
  permissionsOf,
  webhooksOf,
} from '../model';
import { relatedImageVariable } from '../related-images';
import { WorkloadChanges } from './changes';
import { copyFields, Draft, findMainContainer } from './draft';

const REPLACED_FIELDS = ['command', 'args', 'resources', 'ports', 'livenessProbe', 'readinessProbe'] as const;
const MERGED_FIELDS = ['env', 'securityContext', 'volumes', 'volumeMounts'] as const;
const OTHER_FIELDS = ['image', 'operands', 'operandEnv', 'serviceAccountName', 'replicas'] as const;

/** Follows `deploymentName` and `containerName`. A deployment name that the CSV lacks is a new name for the operator's. */
export function chooseMain(where: string, draft: Draft, { deploymentName, containerName }: WorkloadChanges): void {
  if (deploymentName === undefined && containerName === undefined) return;
  const exists = deploymentsOf(draft.csv).some(({ name }) => name === deploymentName);
  if (deploymentName !== undefined && !exists) renameDeployment(draft, deploymentName);
  if (containerName === undefined && draft.main?.deployment === deploymentName) return;
  draft.main = findMainContainer(where, draft.csv, { name: draft.name, deploymentName, containerName });
}

export function renameDeployment(draft: Draft, name: string): void {
  const deployment = mainDeploymentOf(draft);
  if (!deployment) return;
  const oldName = deployment.name;
  deployment.name = name;
  draft.main = { ...draft.main!, deployment: name };
  const apiServices = recordsIn(draft.csv.spec.apiservicedefinitions?.owned);
  for (const served of [...webhooksOf(draft.csv), ...apiServices]) {
    if (served.deploymentName === oldName) served.deploymentName = name;
  }
  if (!draft.shipped) return;
  const { webhooks, deploymentAnnotations } = draft.shipped;
  const servers = webhooks?.servers.map((server) =>
    server.deployment === oldName ? { ...server, deployment: name } : server,
  );
  draft.shipped = {
    ...draft.shipped,
    deploymentAnnotations: new Map([...deploymentAnnotations, [name, deploymentAnnotations.get(oldName)]]),
    workloadKinds: new Map([...(draft.shipped.workloadKinds ?? []), [name, kindOfWorkload(draft, oldName)]]),
    webhooks: webhooks && { ...webhooks, servers: servers! },
  };
}

export function changeWorkload(where: string, draft: Draft, changes: WorkloadChanges): void {
  const given = [...REPLACED_FIELDS, ...MERGED_FIELDS, ...OTHER_FIELDS].find((field) => changes[field] !== undefined);
  if (given === undefined) return;
  const container = mainContainerOf(draft);
  if (!container) throw new InputError(`${where}: ${draft.name} runs no container, so it has no ${given}. Remove it.`);
  const { name, spec } = mainDeploymentOf(draft)!;
  if (changes.replicas !== undefined && kindOfWorkload(draft, name) === 'DaemonSet') {
    throw propError(where, 'replicas', changes.replicas, `${name} is a DaemonSet, which has none. Remove it.`);
  }
  copyFields(container, changes, REPLACED_FIELDS);
  copyFields(spec, changes, ['replicas']);
  if (changes.securityContext) {
    container.securityContext = { ...container.securityContext, ...deepCopy(changes.securityContext) };
  }
  changeVolumes(where, spec.template.spec, container, changes);
  if (changes.image !== undefined) moveImage(draft, container, changes.image);
  changeOperands(where, draft, container, changes);
  if (changes.env) setVariables(draft.csv, container, changes.env);
  if (changes.serviceAccountName !== undefined) changeServiceAccount(draft, changes.serviceAccountName);
}

function changeVolumes(
  where: string,
  podSpec: PodSpec,
  container: Container,
  { volumes, volumeMounts }: WorkloadChanges,
): void {
  if (volumes) podSpec.volumes = mergeByName(recordsIn(podSpec.volumes), volumes);
  if (!volumeMounts) return;
  const known = [...recordsIn(podSpec.volumes).map(({ name }) => name), SERVING_CERTS_VOLUME];
  const stray = volumeMounts.findIndex(({ name }) => !known.includes(name));
  if (stray >= 0) {
    throw propError(
      where,
      `volumeMounts[${stray}].name`,
      volumeMounts[stray].name,
      'Add a volume of that name to volumes.',
    );
  }
  const paths = new Set(volumeMounts.map(({ mountPath }) => mountPath));
  const kept = recordsIn(container.volumeMounts).filter(({ mountPath }) => !paths.has(mountPath));
  container.volumeMounts = [...kept, ...deepCopy(volumeMounts)];
}

/** Changes the operator's image wherever it is repeated: one image often also runs a webhook server or a DaemonSet, or is handed on. */
function moveImage(draft: Draft, main: Container, image: string): void {
  const { csv } = draft;
  const old = main.image;
  main.image = image;
  if (csv.metadata.annotations?.containerImage !== undefined) csv.metadata.annotations.containerImage = image;
  if (old === undefined) return;
  draft.objects = draft.objects.map((entry) =>
    podTemplatesOf(entry.object).length > 0 ? { ...entry, object: deepCopy(entry.object) } : entry,
  );
  const containers = [csv, ...draft.objects.map(({ object }) => object)].flatMap(allContainersOf);
  for (const holder of [...containers, ...recordsIn(csv.spec.relatedImages)]) {
    if (holder.image === old) holder.image = image;
  }
  for (const variable of containers.flatMap(({ env }) => recordsIn(env))) {
    if (variable.value === old) variable.value = image;
  }
}

function changeOperands(where: string, draft: Draft, container: Container, changes: WorkloadChanges): void {
  const images = new Map(Object.entries(changes.operands ?? {}));
  const variables = new Map(Object.entries(draft.operandEnv));
  for (const [operand, variable] of Object.entries(changes.operandEnv ?? {})) {
    const oldVariable = variables.get(operand);
    const old = recordsIn(container.env).find(({ name }) => name === oldVariable);
    if (old && oldVariable !== variable) container.env = container.env!.filter((entry) => entry !== old);
    const current = old ?? recordsIn(container.env).find(({ name }) => name === variable);
    if (!images.has(operand) && current?.value === undefined) {
      throw propError(where, `operandEnv.${operand}`, variable, `Add "${operand}" to operands, or remove this entry.`);
    }
    if (!images.has(operand)) images.set(operand, current!.value!);
  }
  for (const operand of images.keys()) {
    const variable = getOwn(changes.operandEnv, operand) ?? variables.get(operand) ?? relatedImageVariable(operand);
    variables.set(operand, variable);
  }
  refuseSharedVariables(where, variables);
  draft.operandEnv = Object.fromEntries(variables);
  const env = Array.from(images, ([operand, value]) => ({ name: variables.get(operand)!, value }));
  setVariables(draft.csv, container, env);
}

function refuseSharedVariables(where: string, variables: ReadonlyMap<string, string>): void {
  const owners = new Map<string, string>();
  for (const [operand, variable] of variables) {
    if (owners.has(variable)) {
      const fault = `the operands "${owners.get(variable)}" and "${operand}" would both be in ${variable}`;
      throw new InputError(`${where}: ${fault}. Rename one, or give it another variable in operandEnv.`);
    }
    owners.set(variable, operand);
  }
}

/** A `relatedImages` entry follows the variable that held its image, unless the CSV still uses that image. */
function setVariables(csv: DraftCsv, container: Container, env: readonly EnvVar[]): void {
  if (env.length === 0) return;
  const before = new Map(recordsIn(container.env).map(({ name, value }) => [name, value]));
  container.env = mergeByName(recordsIn(container.env), env);
  const inUse = new Set(
    allContainersOf(csv).flatMap((other) => [other.image, ...recordsIn(other.env).map(({ value }) => value)]),
  );
  const successors = new Map(env.map(({ name, value }) => [before.get(name), value]));
  for (const entry of recordsIn(csv.spec.relatedImages)) {
    if (!inUse.has(entry.image)) entry.image = successors.get(entry.image) || entry.image;
  }
}

/** The account's rules, and every deployment that ran as it, move to the new name. */
export function changeServiceAccount(draft: Draft, name: string): void {
  const old = accountOfDeployment(mainDeploymentOf(draft)!);
  if (old === name) return;
  for (const deployment of deploymentsOf(draft.csv).filter((other) => accountOfDeployment(other) === old)) {
    deployment.spec.template.spec.serviceAccountName = name;
    delete deployment.spec.template.spec.serviceAccount;
  }
  for (const entry of [...permissionsOf(draft.csv, 'permissions'), ...permissionsOf(draft.csv, 'clusterPermissions')]) {
    if (entry.serviceAccountName === old) entry.serviceAccountName = name;
  }
  const home = draft.shipped?.namespace;
  const follow = <T extends { readonly object: Binding }>(entry: T): T => {
    const { object } = entry;
    if (object.kind === 'ServiceAccount' && object.metadata.name === old) {
      return { ...entry, object: { ...object, metadata: { ...object.metadata, name } } };
    }
    if (!object.kind.endsWith('RoleBinding')) return entry;
    const subjects = recordsIn(object.subjects).map((subject) => {
      const isOurs = subject.kind === 'ServiceAccount' && subject.name === old;
      return isOurs && (!home || (subject.namespace ?? home) === home) ? { ...subject, name } : subject;
    });
    return { ...entry, object: { ...object, subjects } };
  };
  draft.objects = draft.objects.map(follow);
  draft.shipped &&= {
    ...draft.shipped,
    serviceAccounts: draft.shipped.serviceAccounts.map(follow),
    permissions: draft.shipped.permissions?.map(follow),
    clusterPermissions: draft.shipped.clusterPermissions?.map(follow),
  };
}
