import { KubeObject } from '../../kube/object';
import { JsonObject } from '../../util/json';
import { API_GROUP, Device, pluralOf } from './devices';
import { COMMON_LABEL, prefixed, UPSTREAM_NAMESPACE as namespace } from './names';
import { has, Release } from './releases';

export const WEBHOOK_PORT = 9443;
export const CERTIFICATE_SECRET = 'webhook-server-cert';

/** The paths at which the operator changes pods that request these devices. */
const POD_MUTATOR_PATHS: Partial<Record<string, string>> = { fpga: '/pods', sgx: '/mutate--v1-pod' };

/** The webhooks of these devices, with their Service and certificate. The operator serves no others. */
export function webhookObjectsOf(devices: readonly Device[], release: Release): KubeObject[] {
  const service = prefixed(release, 'webhook-service');
  const [certificate, issuer] = [prefixed(release, 'serving-cert'), prefixed(release, 'selfsigned-issuer')];
  const configuration = (type: string, webhooks: JsonObject[]): KubeObject => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${type}WebhookConfiguration`,
    metadata: {
      name: prefixed(release, `${type.toLowerCase()}-webhook-configuration`),
      annotations: { 'cert-manager.io/inject-ca-from': `${namespace}/${certificate}` },
    },
    webhooks,
  });
  const ofResources = (verb: string): JsonObject[] => devices.map((device) => resourceWebhook(verb, device, release));
  const podMutators = (name: string): JsonObject[] =>
    devices.filter((device) => device.name === name).map((device) => podMutator(device, release));
  const mutators = has(release, 'fpgaMutatorFirst')
    ? [...podMutators('fpga'), ...ofResources('mutate'), ...podMutators('sgx')]
    : [...ofResources('mutate'), ...podMutators('fpga'), ...podMutators('sgx')];
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: service, namespace },
      spec: { ports: [{ port: 443, targetPort: WEBHOOK_PORT }], selector: COMMON_LABEL },
    },
    {
      apiVersion: 'cert-manager.io/v1',
      kind: 'Issuer',
      metadata: { name: issuer, namespace },
      spec: { selfSigned: {} },
    },
    {
      apiVersion: 'cert-manager.io/v1',
      kind: 'Certificate',
      metadata: { name: certificate, namespace },
      spec: {
        dnsNames: [`${service}.${namespace}.svc`, `${service}.${namespace}.svc.cluster.local`],
        issuerRef: { kind: 'Issuer', name: issuer },
        privateKey: has(release, 'rotatesCertificateKey') ? { rotationPolicy: 'Always' } : undefined,
        secretName: CERTIFICATE_SECRET,
      },
    },
    configuration('Mutating', mutators),
    configuration('Validating', ofResources('validate')),
  ];
}

function resourceWebhook(verb: string, device: Device, release: Release): JsonObject {
  const singular = device.kind.toLowerCase();
  return {
    ...served(release, `/${verb}-${API_GROUP.replaceAll('.', '-')}-v1-${singular}`),
    name: `${verb[0]}${singular}.kb.io`,
    failurePolicy: 'Fail',
    reinvocationPolicy: verb === 'mutate' ? reinvocationPolicyOf(device) : undefined,
    rules: [rule(API_GROUP, pluralOf(device), ['CREATE', 'UPDATE'])],
  };
}

function podMutator(device: Device, release: Release): JsonObject {
  return {
    ...served(release, POD_MUTATOR_PATHS[device.name]!),
    name: `${device.name}.mutator.webhooks.intel.com`,
    failurePolicy: 'Ignore',
    reinvocationPolicy: reinvocationPolicyOf(device),
    rules: [rule('', 'pods', has(release, 'podWebhooksOnUpdate') ? ['CREATE', 'UPDATE'] : ['CREATE'])],
  };
}

function reinvocationPolicyOf({ name }: Device): string | undefined {
  return name === 'sgx' ? 'IfNeeded' : undefined;
}

function served(release: Release, path: string): JsonObject {
  const service = { name: prefixed(release, 'webhook-service'), namespace, path };
  return { admissionReviewVersions: ['v1'], clientConfig: { service }, sideEffects: 'None' };
}

function rule(group: string, resource: string, operations: string[]): JsonObject {
  return { apiGroups: [group], apiVersions: ['v1'], operations, resources: [resource] };
}
