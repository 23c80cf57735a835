import { Sourced } from '../../kube/object';
import { allContainersOf } from '../../kube/pods';
import { Service, ServicePort } from '../../kube/types';
import { InputError } from '../../util/errors';
import { deepCopy, JsonObject, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { Csv } from '../csv';
import { SERVING_CERTS_PATH, unmount } from '../install/cert-mounts';
import { serviceNameOf, SERVICE_PORT } from '../install/webhooks';
import {
  accountOfDeployment,
  deploymentsOf,
  kindOfWorkload,
  mainContainerOf,
  OperatorModel,
  permissionsOf,
  WATCH_VARIABLE,
  watchVariable,
  webhooksOf,
} from '../model';
import { mapAt } from './draft';

/** A fresh copy of the model's CSV, made fit for OLM where its author did not write it as a CSV. */
export function toCsv(model: OperatorModel): Csv {
  const csv = deepCopy(model.csv);
  if (model.imported) return csv;
  refuseOtherWorkloads(model);
  csv.metadata.annotations = { containerImage: mainContainerOf(model)?.image!, ...csv.metadata.annotations };
  // OLM mounts its own certificate here, and nothing would make the Secret of upstream's volume.
  unmountServingCerts(csv);
  for (const { source, secret } of certificateSources(csv, model)) {
    source[Object.hasOwn(source, 'secretName') ? 'secretName' : 'name'] = secret;
    if (namesCa(source)) source.optional = true;
  }
  if (model.shipped?.bundleInput) followTargetsEverywhere(csv);
  nameEveryServiceAccount(csv);
  return csv;
}

function unmountServingCerts(csv: Csv): void {
  const serving = new Set(webhooksOf(csv).map(({ deploymentName }) => deploymentName));
  for (const { name, spec } of deploymentsOf(csv)) {
    if (serving.has(name)) unmount(spec.template.spec, SERVING_CERTS_PATH);
  }
}

/** The live parts of volumes and variables that read a webhook server's Secret, each with the one that OLM makes instead. */
function certificateSources(csv: Csv, { shipped }: OperatorModel): { source: JsonObject; secret: string }[] {
  const volumes: JsonObject[] = deploymentsOf(csv).flatMap(({ spec }) => recordsIn(spec.template.spec.volumes));
  const variables: JsonObject[] = allContainersOf(csv).flatMap(({ env }) => recordsIn(env));
  const sources = recordsIn([
    ...volumes.flatMap((volume) => [volume, ...recordsIn(volume.projected?.sources)]).map(({ secret }) => secret),
    ...variables.map(({ valueFrom }) => valueFrom?.secretKeyRef),
  ]);
  return sources.flatMap((source) => {
    const server = shipped?.webhooks?.servers.find(({ secret }) => secret === (source.secretName ?? source.name));
    return server ? [{ source, secret: `${serviceNameOf(server.deployment)}-cert` }] : [];
  });
}

function namesCa(source: JsonObject): boolean {
  return [source, ...recordsIn(source.items)].some(({ key }) => key === 'ca.crt');
}

/** As operator-sdk does, in each container that has the variable. */
function followTargetsEverywhere(csv: Csv): void {
  for (const container of allContainersOf(csv).filter(({ env }) => Array.isArray(env))) {
    container.env = container.env!.map((entry) => (entry?.name === WATCH_VARIABLE ? watchVariable() : entry));
  }
}

/** The shipped webhook Services that OLM's own does not stand in for. operator-sdk keeps them all. */
export function servicesBesideCsv(model: OperatorModel): Sourced<Service>[] {
  return shippedServices(model).filter(
    (service) =>
      !isReplacedByOlm(service, model) && (model.shipped!.bundleInput || otherPortsOf(service, model).length > 0),
  );
}

function shippedServices({ shipped }: OperatorModel): Sourced<Service>[] {
  return (shipped?.webhooks?.objects ?? []).filter(({ object }) => object.kind === 'Service');
}

function isReplacedByOlm({ object }: Sourced, { csv }: OperatorModel): boolean {
  return webhooksOf(csv).some(({ deploymentName }) => serviceNameOf(deploymentName) === object.metadata.name);
}

/** The ports that no webhook calls, such as one for metrics. */
function otherPortsOf({ object }: Sourced<Service>, { csv }: OperatorModel): ServicePort[] {
  const called = new Set(webhooksOf(csv).map(({ containerPort }) => containerPort ?? SERVICE_PORT));
  return recordsIn(object.spec?.ports).filter(({ port }) => !called.has(port));
}

function refuseOtherWorkloads(model: OperatorModel): void {
  const other = deploymentsOf(model.csv).find(({ name }) => kindOfWorkload(model, name) !== 'Deployment');
  if (!other) return;
  const fault = `${other.name} is a ${kindOfWorkload(model, other.name)}, and a CSV can run only Deployments`;
  throw new InputError(`OperatorDefinition(${model.name}): ${fault}. Install it as plain manifests.`);
}

/** OLM makes only the accounts that a permissions entry names, and a pod with no account never starts. */
function nameEveryServiceAccount(csv: Csv): void {
  const entries = [...permissionsOf(csv, 'permissions'), ...permissionsOf(csv, 'clusterPermissions')];
  const named = new Set(['default', ...entries.map(({ serviceAccountName }) => serviceAccountName)]);
  for (const serviceAccountName of new Set(deploymentsOf(csv).map(accountOfDeployment))) {
    if (named.has(serviceAccountName)) continue;
    const install = mapAt(csv.spec!.install!, 'spec');
    install.permissions = [...recordsIn(install.permissions), { serviceAccountName, rules: [] }];
  }
}

/** Where the CSV of imported manifests falls short. */
export function csvWarnings(model: OperatorModel): string[] {
  const fault = `the tag of ${model.name}'s image is no version, so its CSV is ${model.csv.metadata.name}`;
  const unversioned = model.isUnversioned ? [`${fault}. Give fromManifests a version.`] : [];
  return [...unversioned, ...lostWebhookFields(model), ...lostPorts(model), ...lostCa(model)];
}

function lostPorts(model: OperatorModel): string[] {
  return shippedServices(model)
    .filter((service) => isReplacedByOlm(service, model))
    .flatMap((service) =>
      otherPortsOf(service, model).map(({ port }) => {
        const fault = `OLM replaces the Service ${service.object.metadata.name} with its own, which lacks the port ${port}`;
        return `${describeOrigin(service.origin) || model.name}: ${fault}. Serve that port from a Service of another name.`;
      }),
    );
}

function lostCa(model: OperatorModel): string[] {
  if (!model.shipped?.webhooks?.servers.length) return [];
  const csv = deepCopy(model.csv);
  unmountServingCerts(csv);
  if (!certificateSources(csv, model).some(({ source }) => namesCa(source))) return [];
  const fault = "the pod reads ca.crt from the webhook's Secret, and the Secret that OLM v0 makes has no such key";
  return [`${model.name}: ${fault}. The key is made optional, so make sure that the operator runs without it.`];
}

function lostWebhookFields(model: OperatorModel): string[] {
  return (model.shipped?.webhooks?.objects ?? []).flatMap(({ object, origin }) =>
    recordsIn(object.webhooks).flatMap((webhook) =>
      ['namespaceSelector', 'matchConditions']
        .filter((field) => Object.keys(webhook[field] ?? {}).length > 0)
        .map((field) => {
          const fault = `a CSV has no place for the ${field} of the webhook ${webhook.name}`;
          return `${describeOrigin(origin) || model.name}: ${fault}. Under OLM it is called for every watched namespace.`;
        }),
    ),
  );
}
