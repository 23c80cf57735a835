import { KubeObject } from '../../kube/object';
import { Webhook } from '../../kube/types';
import { WebhookDefinition } from '../../operator/csv';
import { configurationsOf } from '../../operator/install/webhooks';
import { generated, OperatorModel, webhooksOf } from '../../operator/model';
import { PACKAGE } from './releases';

// These names are compiled into the operator.
const SERVICE = `${PACKAGE}-webhook-service`;
const SECRET = `${PACKAGE}-webhook-server-cert`;
const CONFIGURATION_NAMES: Record<string, string> = {
  MutatingWebhookConfiguration: `${PACKAGE}-mutating-webhook-configuration`,
  ValidatingWebhookConfiguration: `${PACKAGE}-validating-webhook-configuration`,
};

/**
 * Prepares a bundle's model for an install without OLM. The operator issues its own certificate, and puts its CA into
 * the webhook configurations that it knows by name, so under those names it needs no cert-manager.
 * A bundle without that Service and Secret is left as it is.
 */
export function withOwnCertificates(model: OperatorModel): OperatorModel {
  const has = (kind: string, name: string): boolean =>
    model.objects.some(({ object }) => object.kind === kind && object.metadata.name === name);
  const definitions = webhooksOf(model.csv);
  const deployment = model.main?.deployment;
  const isStock = ({ deploymentName, type }: WebhookDefinition): boolean =>
    deploymentName === deployment && type !== 'ConversionWebhook';
  if (!deployment || !definitions.every(isStock) || !has('Service', SERVICE) || !has('Secret', SECRET)) return model;

  const server = { deployment, service: SERVICE, secret: SECRET };
  // The install moves each call to the namespace that it chooses.
  const configurations = configurationsOf(model.csv, server, {
    where: PACKAGE,
    namespace: PACKAGE,
    watched: undefined,
  });
  const webhooks = { servers: [server], objects: configurations.map(underOwnNames).map(generated), certificates: [] };
  return { ...model, shipped: { watched: undefined, deploymentAnnotations: new Map(), serviceAccounts: [], webhooks } };
}

function underOwnNames(configuration: KubeObject): KubeObject {
  const webhooks = configuration.webhooks.map((webhook: Webhook) => ({
    ...webhook,
    clientConfig: { service: { ...webhook.clientConfig!.service, name: SERVICE } },
  }));
  return { ...configuration, metadata: { name: CONFIGURATION_NAMES[configuration.kind] }, webhooks };
}
