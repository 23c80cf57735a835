import { Labels, Sourced } from '../../kube/object';
import { containersOf } from '../../kube/pods';
import { PodSpec, PodTemplateSpec } from '../../kube/types';
import { InputError } from '../../util/errors';
import { deepCopy, getOwn, recordsIn } from '../../util/json';
import { Csv, CsvDeployment } from '../csv';
import { mapAt } from '../definition/draft';
import {
  deploymentsOf,
  generated,
  kindOfWorkload,
  OperatorModel,
  ShippedWebhooks,
  TARGETS_ANNOTATION,
  TARGETS_FIELD,
  WATCH_VARIABLE,
  WebhookServer,
} from '../model';
import { conform } from '../schema/conform';
import { mountApiServerCerts, mountServingCerts } from './cert-mounts';
import { CertificateSource, issuingObjects, secured } from './certificates';
import { companionsOf, Installation, reportMisfits, withoutOmitted } from './installation';
import { accessObjects } from './rbac';
import { Relocation } from './relocate';
import { Target, watchesAsShipped } from './target';
import { configurationsOf, serviceOf, webhookServersOf, withConversion } from './webhooks';

/** Does what OLM would: an operator's Deployments, access and webhooks as ordinary objects. */
export function installAsManifests(
  model: OperatorModel,
  target: Target,
  certificates?: CertificateSource,
): Installation {
  refuseWhatNeedsOlm(target.where, model);
  const relocation = new Relocation(model, target.namespace);
  const { csv, warnings } = model.imported
    ? conformImport(target.where, model)
    : { csv: deepCopy(model.csv), warnings: [] };
  const installed = { ...model, csv };
  for (const deployment of deploymentsOf(csv)) {
    deployment.spec = relocation.mentions(deployment.spec);
    tellWhatIsWatched(installed, deployment.spec.template, target, relocation);
  }
  const own = companionsOf(target.where, model);
  const companions = relocation.all(own.companions);
  const served = serveWebhooks(installed, target, { companions, relocation, certificates });
  return withoutOmitted(model, {
    before: [...served.before, ...accessObjects(installed, target, relocation)],
    workloads: deploymentsOf(csv).map((deployment) => toDeployment(model, deployment, target)),
    after: served.after,
    warnings: [...warnings, ...own.warnings, ...served.warnings],
  });
}

function refuseWhatNeedsOlm(where: string, { name, csv }: OperatorModel): void {
  const apiServices = recordsIn(csv.spec?.apiservicedefinitions?.owned).map(
    ({ version, group }) => `${version}.${group}`,
  );
  if (apiServices.length === 0) return;
  const fault = `${name} owns APIServices (${[...new Set(apiServices)].join(', ')}, in apiservicedefinitions), which only OLM sets up`;
  throw new InputError(`${where}: ${fault}. Use install: InstallMethod.CSV.`);
}

/** For an install that is shipped to others. Within an app, the rule `missing-dependency` knows what else is there. */
export function dependencyWarnings(where: string, { name, csv, imported }: OperatorModel): string[] {
  if (!imported) return [];
  const required = [csv.spec?.customresourcedefinitions?.required, csv.spec?.apiservicedefinitions?.required];
  const needs = [...new Set(required.flatMap((apis) => recordsIn(apis)).map((api) => api.name))];
  if (Object.hasOwn(imported.metadataFiles, 'dependencies.yaml')) {
    needs.push('the operators in metadata/dependencies.yaml');
  }
  if (needs.length === 0) return [];
  return [
    `${where}: ${name} needs ${needs.join(' and ')}. Without OLM nothing installs these, so see that the cluster has them.`,
  ];
}

/**
 * Under OLM the CSV's schema stands between a bundle and its Deployments, so published ones hold fields that no pod has.
 * The result has its own copy of the parts that an install changes.
 */
function conformImport(where: string, model: OperatorModel): { csv: Csv; warnings: string[] } {
  const { spec } = model.csv;
  const install = conform(spec?.install, 'Install');
  const webhooks = conform(spec?.webhookdefinitions ?? [], 'Webhook[]');
  return {
    csv: { ...model.csv, spec: { ...spec, install: install.value, webhookdefinitions: webhooks.value } },
    warnings: [
      ...reportMisfits(where, model, ['spec', 'install'], install.misfits),
      ...reportMisfits(where, model, ['spec', 'webhookdefinitions'], webhooks.misfits),
    ],
  };
}

function tellWhatIsWatched(
  model: OperatorModel,
  template: PodTemplateSpec,
  target: Target,
  relocation: Relocation,
): void {
  const targets = target.watched?.join(',') ?? '';
  if (!model.imported) {
    const shipped = watchesAsShipped(model, target) ? model.shipped?.watchVariable : undefined;
    // A list of namespaces is written out afresh, as one of them may have moved.
    const kept = shipped?.value?.includes(',') ? undefined : relocation.mentions(shipped);
    for (const container of containersOf(template.spec).filter(({ env }) => env)) {
      container.env = recordsIn(container.env).map((variable) => {
        const isOurs = variable.name === WATCH_VARIABLE && variable.valueFrom?.fieldRef?.fieldPath === TARGETS_FIELD;
        return isOurs ? (kept ?? { name: WATCH_VARIABLE, value: targets }) : variable;
      });
    }
  }
  const fromOlm: Labels = { [TARGETS_ANNOTATION]: targets, 'olm.operatorNamespace': target.namespace };
  // OLM also copies the CSV's annotations to the pod. Only those that the pod reads are worth their size.
  const available: Labels = { ...model.csv.metadata.annotations, ...template.metadata?.annotations, ...fromOlm };
  const read = Array.from(
    JSON.stringify(template.spec ?? {}).matchAll(/metadata\.annotations\['([^']+)'\]/g),
    ([, key]) => key,
  );
  for (const key of model.imported ? [...Object.keys(fromOlm), ...read] : read) {
    const value = getOwn(available, key);
    // An absent annotation reads as empty too, and adding one would restart the pods of manifests that are adopted.
    const isImplied = value === '' && model.shipped && getOwn(template.metadata?.annotations, key) === undefined;
    if (value !== undefined && !isImplied) mapAt(mapAt(template, 'metadata'), 'annotations')[key] = String(value);
  }
}

function toDeployment(model: OperatorModel, { name, label, spec }: CsvDeployment, { namespace }: Target): Sourced {
  const metadata = { name, namespace, labels: label, annotations: model.shipped?.deploymentAnnotations.get(name) };
  return generated({ apiVersion: 'apps/v1', kind: kindOfWorkload(model, name), metadata, spec });
}

interface WebhookSetting {
  /** The model's own objects, already in their namespace. */
  readonly companions: readonly Sourced[];
  readonly relocation: Relocation;
  readonly certificates?: CertificateSource;
}

type Served = Omit<Installation, 'workloads'>;

/** The companions, with all that the operator's webhooks need outside OLM. Mounts certificates in the CSV's pods. */
function serveWebhooks(model: OperatorModel, target: Target, setting: WebhookSetting): Served {
  const shipped = model.shipped?.webhooks;
  const { objects, warnings } = shipped
    ? { objects: shippedWebhooks(model, shipped, target, setting), warnings: [] }
    : generatedWebhooks(model, target, setting);
  // Once a configuration is there, its rules fail until the server is up.
  const isCall = ({ object }: Sourced): boolean => object.kind.endsWith('WebhookConfiguration');
  return { before: objects.filter((entry) => !isCall(entry)), after: objects.filter(isCall), warnings };
}

/** Upstream's arrangement stands unless another is asked for: some operators make their own certificates. */
function shippedWebhooks(
  model: OperatorModel,
  shipped: ShippedWebhooks,
  target: Target,
  setting: WebhookSetting,
): Sourced[] {
  const { companions, relocation, certificates } = setting;
  const objects = [...companions, ...relocation.all(shipped.objects)];
  const usesCertManager = shipped.certificates.some(({ object }) =>
    shipped.servers.some(({ secret }) => secret === object.spec?.secretName),
  );
  if (!certificates || (certificates.type === 'cert-manager' && usesCertManager)) {
    return [...objects, ...relocation.all(shipped.certificates)];
  }
  for (const server of shipped.servers) {
    const podSpec = podSpecOf(model.csv, server);
    const volumes = recordsIn(podSpec.volumes).filter(({ secret }) => secret?.secretName === server.secret);
    for (const { secret } of volumes) secret!.secretName = secretOf(server, certificates);
    if (volumes.length === 0) mountServingCerts(podSpec, secretOf(server, certificates));
  }
  return withCertificates(objects, shipped.servers, certificates, target.namespace);
}

function generatedWebhooks(
  model: OperatorModel,
  target: Target,
  setting: WebhookSetting,
): { objects: Sourced[]; warnings: string[] } {
  const { csv } = model;
  const { where, namespace } = target;
  const { certificates = { type: 'cert-manager' } } = setting;
  const servers = webhookServersOf(where, csv);
  let objects = setting.companions.map(({ object, origin }) => ({
    object: withConversion(object, csv, namespace),
    origin,
  }));
  for (const server of servers) {
    const named = (kind: string, name: string): Sourced | undefined =>
      objects.find(({ object }) => object.kind === kind && object.metadata.name === name);
    const [service, secret] = [named('Service', server.service), named('Secret', server.secret)];
    const added = [serviceOf(csv, server, namespace, service?.object), ...configurationsOf(csv, server, target)];
    objects = [...objects.filter((entry) => entry !== service && entry !== secret), ...added.map(generated)];
    mountServingCerts(podSpecOf(csv, server), secretOf(server, certificates));
    if (model.imported) mountApiServerCerts(podSpecOf(csv, server), secretOf(server, certificates));
  }
  const isIssuer = objects.some(({ object }) => object.metadata.name === 'certificates.cert-manager.io');
  const fault = `${model.name} would have to issue the certificate that it needs to start`;
  const isCircular = isIssuer && servers.length > 0 && certificates.type === 'cert-manager';
  return {
    objects: withCertificates(objects, servers, certificates, namespace),
    warnings: isCircular ? [`${where}: ${fault}. Set certificates to Certificates.fromSecret(...).`] : [],
  };
}

function withCertificates(
  objects: readonly Sourced[],
  servers: readonly WebhookServer[],
  source: CertificateSource,
  namespace: string,
): Sourced[] {
  return [
    ...objects.map(({ object, origin }) => ({ object: secured(object, source, servers, namespace), origin })),
    ...servers.flatMap((server) => issuingObjects(source, server, namespace)).map(generated),
  ];
}

function secretOf(server: WebhookServer, source: CertificateSource): string {
  return source.type === 'secret' ? source.secretName : server.secret;
}

function podSpecOf(csv: Csv, { deployment }: WebhookServer): PodSpec {
  return deploymentsOf(csv).find(({ name }) => name === deployment)!.spec.template.spec;
}
