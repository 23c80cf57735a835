import { hasLabels } from '../../kube/labels';
import { groupKindOf, KubeObject, Sourced } from '../../kube/object';
import { containersOf } from '../../kube/pods';
import { isCrd } from '../../kube/scope';
import { ClientConfig, Crd, Named, Service, Webhook, WebhookConfiguration } from '../../kube/types';
import { deepCopy, JsonObject, recordsIn } from '../../util/json';
import { CsvDeployment, WebhookDefinition } from '../csv';
import { SERVING_CERTS_PATH } from '../install/cert-mounts';
import { SERVICE_CA_SECRET } from '../install/certificates';
import { ADMISSION_FIELDS, CONFIGURATION_KINDS, SERVICE_PORT } from '../install/webhooks';
import { ShippedWebhooks, WebhookServer } from '../model';

interface FoldedWebhooks {
  /** The CSV's `webhookdefinitions`. */
  readonly definitions: WebhookDefinition[];
  readonly shipped: ShippedWebhooks;
}

/** cert-manager's. */
type Certificate = KubeObject & { spec?: { secretName: string; dnsNames?: string[]; issuerRef?: Named } };

/** Where a webhook's calls end up. */
interface Route {
  readonly service: Sourced;
  readonly deployment: CsvDeployment;
  /** The fields of a webhook definition that say so. */
  readonly fields: Pick<WebhookDefinition, 'deploymentName' | 'containerPort' | 'targetPort' | 'webhookPath'>;
}

type OwnFields = Omit<WebhookDefinition, keyof Route['fields']>;

/** Turns the webhooks that the operator's deployments serve into a CSV's definitions. Any other stays an object. */
export function foldWebhooks(
  objects: readonly Sourced[],
  deployments: readonly CsvDeployment[],
  home: string | undefined,
): FoldedWebhooks {
  const services = objects.filter(({ object }) => groupKindOf(object) === 'Service');
  const routeOf = (clientConfig: ClientConfig | undefined): Route | undefined =>
    (clientConfig?.service?.namespace ?? home) === home || home === undefined
      ? findRoute(clientConfig?.service, services, deployments)
      : undefined;
  const definitions: WebhookDefinition[] = [];
  const configurations: Sourced[] = [];
  const routes: Route[] = [];
  for (const entry of objects) {
    const { object }: Sourced<Crd & WebhookConfiguration> = entry;
    const type = Object.keys(CONFIGURATION_KINDS).find((key) => CONFIGURATION_KINDS[key] === object.kind);
    const conversion = isCrd(object) && object.spec?.conversion?.webhook;
    const webhooks = type ? recordsIn(object.webhooks) : recordsIn([conversion]);
    const found = webhooks.flatMap(({ clientConfig }) => routeOf(clientConfig) ?? []);
    if (found.length === 0 || found.length < webhooks.length) continue;
    routes.push(...found);
    if (type) configurations.push(entry);
    webhooks.forEach((webhook, index) => {
      const own = type ? admissionFields(type, webhook) : conversionFields(object, webhook);
      definitions.push(deepCopy({ ...own, ...found[index].fields }));
    });
  }
  const byService = new Map(routes.map((route) => [route.service, route]));
  const servers = Array.from(byService.values(), (route) => serverOf(route, objects));
  const shipped = {
    servers,
    objects: [...byService.keys(), ...configurations],
    certificates: certificatesOf(servers, objects),
  };
  return { definitions, shipped };
}

function findRoute(
  target: ClientConfig['service'],
  services: readonly Sourced<Service>[],
  deployments: readonly CsvDeployment[],
): Route | undefined {
  const service = services.find(({ object }) => object.metadata.name === target?.name);
  const { selector, ports } = service?.object.spec ?? {};
  const containerPort = target?.port ?? SERVICE_PORT;
  const port = recordsIn(ports).find((candidate) => candidate.port === containerPort);
  const selected = deployments.filter(({ spec }) => selector && hasLabels(spec.template.metadata?.labels, selector));
  const deployment = selected.find(mountedSecretOf) ?? selected[0];
  if (!service || !port || !deployment) return undefined;
  const targetPort = port.targetPort ?? containerPort;
  return {
    service,
    deployment,
    fields: { deploymentName: deployment.name, containerPort, targetPort, webhookPath: target!.path },
  };
}

function admissionFields(type: string, webhook: Partial<Webhook>): OwnFields {
  return {
    type,
    generateName: webhook.name!,
    ...Object.fromEntries(ADMISSION_FIELDS.map((field) => [field, webhook[field]])),
  };
}

function conversionFields({ metadata }: KubeObject, { conversionReviewVersions }: JsonObject): OwnFields {
  return {
    type: 'ConversionWebhook',
    generateName: `c${metadata.name}`,
    conversionCRDs: [metadata.name!],
    admissionReviewVersions: conversionReviewVersions ?? ['v1'],
    sideEffects: 'None',
  };
}

function serverOf({ service, deployment }: Route, objects: readonly Sourced<Certificate>[]): WebhookServer {
  const { name, annotations } = service.object.metadata;
  const certificate = objects.find(
    ({ object }) =>
      isCertificate(object) && [object.spec?.dnsNames].flat().some((host) => String(host).split('.')[0] === name),
  );
  const secret =
    certificate?.object.spec!.secretName ?? annotations?.[SERVICE_CA_SECRET] ?? mountedSecretOf(deployment);
  return { deployment: deployment.name, service: name!, secret: secret ?? `${name}-cert` };
}

function mountedSecretOf({ spec: { template } }: CsvDeployment): string | undefined {
  const mounts = containersOf(template.spec).flatMap(({ volumeMounts }) => recordsIn(volumeMounts));
  const mount = mounts.find(({ mountPath }) => mountPath === SERVING_CERTS_PATH);
  return recordsIn(template.spec.volumes).find(({ name }) => name === mount?.name)?.secret?.secretName;
}

/**
 * The servers' Certificates and Secrets, and the Issuers that nothing else needs. kubebuilder also ships a Certificate
 * for metrics that nothing uses until it is mounted, which alone should not make an install depend on cert-manager.
 */
function certificatesOf(servers: readonly WebhookServer[], objects: readonly Sourced[]): Sourced[] {
  const secrets = new Set(servers.map(({ secret }) => secret));
  const certificates: Certificate[] = objects.map(({ object }) => object).filter(isCertificate);
  const isSpare = (certificate: KubeObject): boolean =>
    servers.length > 0 &&
    /metrics/.test(certificate.metadata.name!) &&
    !objects.some(({ object }) => object !== certificate && uses(object, certificate));
  const folded = new Set(certificates.filter((one) => secrets.has(one.spec?.secretName!) || isSpare(one)));
  return objects.filter(({ object }) => {
    if (groupKindOf(object) === 'Secret') return secrets.has(object.metadata.name!);
    if (groupKindOf(object) !== 'Issuer.cert-manager.io') return folded.has(object);
    const issued = certificates.filter(({ spec }) => spec?.issuerRef?.name === object.metadata.name);
    return issued.length > 0 && issued.every((certificate) => folded.has(certificate));
  });
}

/** Whether an object mentions a Certificate or its Secret. A CRD's schema cannot, and is large. */
function uses(object: KubeObject, { metadata, spec }: Certificate): boolean {
  const text = JSON.stringify(isCrd(object) ? object.metadata : object);
  return text.includes(spec?.secretName!) || text.includes(`/${metadata.name}"`);
}

function isCertificate(object: KubeObject): boolean {
  return groupKindOf(object) === 'Certificate.cert-manager.io';
}
