import { NAMESPACE_NAME_LABEL } from '../../kube/labels';
import { KubeObject } from '../../kube/object';
import { OLM_GROUP } from '../../kube/olm';
import { isCrd } from '../../kube/scope';
import { AdmissionRule, AdmissionSettings, Service, ServicePort } from '../../kube/types';
import { InputError } from '../../util/errors';
import { deepCopy, JsonObject, recordsIn } from '../../util/json';
import { Csv, WebhookDefinition } from '../csv';
import { deploymentsOf, WebhookServer, webhooksOf } from '../model';
import { Target } from './target';

export const SERVICE_PORT = 443;
export const CONFIGURATION_KINDS: Readonly<Record<string, string>> = {
  MutatingAdmissionWebhook: 'MutatingWebhookConfiguration',
  ValidatingAdmissionWebhook: 'ValidatingWebhookConfiguration',
};
/** Spelt alike in a CSV and in a webhook configuration. */
export const ADMISSION_FIELDS: readonly (keyof AdmissionSettings)[] = [
  'admissionReviewVersions',
  'failurePolicy',
  'matchPolicy',
  'objectSelector',
  'reinvocationPolicy',
  'rules',
  'sideEffects',
  'timeoutSeconds',
];
const LONGEST_SERVICE_NAME = 63;

/** The deployments that serve a CSV's webhooks, with the names that OLM gives their Services and Secrets. */
export function webhookServersOf(where: string, csv: Csv): WebhookServer[] {
  const known = deploymentsOf(csv).map(({ name }) => name);
  for (const { generateName, deploymentName } of webhooksOf(csv)) {
    if (known.includes(deploymentName)) continue;
    const fault = `the webhook ${generateName} is served by the deployment "${deploymentName}", which the CSV lacks`;
    throw new InputError(`${where}: ${fault}. Name one of: ${known.join(', ')}.`);
  }
  return [...new Set(webhooksOf(csv).map(({ deploymentName }) => deploymentName))].map((deployment) => {
    const service = serviceNameOf(deployment);
    return { deployment, service, secret: `${service}-cert` };
  });
}

/** Unlike a Deployment's, a Service's name holds no dot and starts with a letter. */
export function serviceNameOf(deployment: string): string {
  const stem = deployment.replaceAll('.', '-').replace(/^(?=\d)/, 'webhook-');
  return `${stem.slice(0, LONGEST_SERVICE_NAME - '-service'.length)}-service`;
}

/**
 * The Service of a server. One of that name that came with the operator gives way, as it does under OLM,
 * though its labels and other ports stay.
 */
export function serviceOf(csv: Csv, server: WebhookServer, namespace: string, bundled?: Service): KubeObject {
  const ports = new Map<number, ServicePort>();
  for (const { containerPort, targetPort } of servedBy(csv, server)) {
    const port = containerPort || SERVICE_PORT;
    if (!ports.has(port)) ports.set(port, { name: `https-${port}`, port, targetPort: targetPort ?? port });
  }
  for (const other of recordsIn(bundled?.spec?.ports)) {
    if (!ports.has(other.port)) ports.set(other.port, { name: `port-${other.port}`, ...other });
  }
  const { selector, template } = deploymentsOf(csv).find(({ name }) => name === server.deployment)!.spec;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { ...bundled?.metadata, name: server.service, namespace },
    spec: { selector: deepCopy(selector?.matchLabels ?? template.metadata?.labels), ports: [...ports.values()] },
  };
}

/** A server's mutating and validating configurations. As under OLM, they see only the namespaces that are watched. */
export function configurationsOf(csv: Csv, server: WebhookServer, { namespace, watched }: Target): KubeObject[] {
  const namespaceSelector = watched && {
    matchExpressions: [{ key: NAMESPACE_NAME_LABEL, operator: 'In', values: watched }],
  };
  return Object.entries(CONFIGURATION_KINDS).flatMap(([type, kind]) => {
    const names = new Set<string>();
    const webhooks = servedBy(csv, server)
      .filter((definition) => definition.type === type)
      .map((definition) => ({
        ...Object.fromEntries(ADMISSION_FIELDS.map((field) => [field, definition[field]])),
        ...(type !== 'MutatingAdmissionWebhook' && { reinvocationPolicy: undefined }),
        name: unusedName(definition.generateName, names),
        clientConfig: clientConfigOf(definition, namespace),
        namespaceSelector,
      }));
    const metadata = { name: `${server.deployment}.${namespace}` };
    return webhooks.length > 0 ? [{ apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata, webhooks }] : [];
  });
}

/** A CRD that one of the CSV's webhooks converts, pointed at that webhook. Anything else is untouched. */
export function withConversion(object: KubeObject, csv: Csv, namespace: string): KubeObject {
  if (!isCrd(object)) return object;
  const definition = webhooksOf(csv).find(
    ({ type, conversionCRDs }) => type === 'ConversionWebhook' && conversionCRDs?.includes(object.metadata.name!),
  );
  if (!definition) return object;
  const webhook = {
    clientConfig: clientConfigOf(definition, namespace),
    conversionReviewVersions: definition.admissionReviewVersions,
  };
  return { ...object, spec: { ...object.spec, conversion: { strategy: 'Webhook', webhook } } };
}

function servedBy(csv: Csv, { deployment }: WebhookServer): WebhookDefinition[] {
  return webhooksOf(csv).filter(({ deploymentName }) => deploymentName === deployment);
}

function clientConfigOf(
  { deploymentName, webhookPath, containerPort }: WebhookDefinition,
  namespace: string,
): JsonObject {
  return {
    service: { name: serviceNameOf(deploymentName), namespace, path: webhookPath, port: containerPort || SERVICE_PORT },
  };
}

/** OLM gives each webhook a configuration of its own, so a CSV may repeat a name. */
function unusedName(wanted: string, used: Set<string>): string {
  let name = wanted;
  for (let count = 2; used.has(name); count++) name = `${count}.${wanted}`;
  used.add(name);
  return name;
}

const GROUPS: readonly unknown[] = ['*', OLM_GROUP];
const ADMISSION_RESOURCES = /^(\*|(mutating|validating)webhookconfigurations?)$/i;

/** What a webhook's rule covers that OLM lets no webhook intercept, for a message. */
export function forbiddenTargetOf({ apiGroups, resources }: AdmissionRule): string | undefined {
  const groups = [apiGroups].flat();
  const group = groups.find((name) => GROUPS.includes(name!));
  if (group) return `the API group "${group}"`;
  const coversWebhooks =
    groups.includes('admissionregistration.k8s.io') &&
    [resources].flat().some((name) => ADMISSION_RESOURCES.test(name!));
  return coversWebhooks ? 'webhook configurations' : undefined;
}
