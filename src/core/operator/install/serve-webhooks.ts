import { Sourced } from '../../kube/object';
import { PodSpec } from '../../kube/types';
import { recordsIn } from '../../util/json';
import { Csv } from '../csv';
import { deploymentsOf, generated, OperatorModel, ShippedWebhooks, WebhookServer } from '../model';
import { mountApiServerCerts, mountServingCerts } from './cert-mounts';
import { CertificateSource, issuingObjects, secured } from './certificates';
import { Installation } from './installation';
import { Relocation } from './relocate';
import { Target } from './target';
import { configurationsOf, serviceOf, webhookServersOf, withConversion } from './webhooks';

interface WebhookSetting {
  /** The model's own objects, already in their namespace. */
  readonly companions: readonly Sourced[];
  readonly relocation: Relocation;
  readonly certificates?: CertificateSource;
}

type Served = Omit<Installation, 'workloads'>;

/** The companions, with all that the operator's webhooks need outside OLM. Mounts certificates in the CSV's pods. */
export function serveWebhooks(model: OperatorModel, target: Target, setting: WebhookSetting): Served {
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
