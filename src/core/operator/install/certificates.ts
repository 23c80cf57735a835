import { KubeObject, Labels } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { Crd, Webhook, WebhookConfiguration } from '../../kube/types';
import { recordsIn } from '../../util/json';
import { WebhookServer } from '../model';

export const SERVICE_CA_SECRET = 'service.beta.openshift.io/serving-cert-secret-name';
const SERVICE_CA_INJECT = 'service.beta.openshift.io/inject-cabundle';
const CERT_MANAGER_INJECT = 'cert-manager.io/inject-ca-from';
const CERTIFICATE_ANNOTATION =
  /^(cert-manager\.io\/inject-|service\.(alpha|beta)\.openshift\.io\/(inject-cabundle|serving-cert-secret-name)$)/;

/** What gives webhook servers their certificates, and tells the API server to trust them. */
export type CertificateSource =
  | { readonly type: 'cert-manager' }
  | { readonly type: 'service-ca' }
  | { readonly type: 'secret'; readonly secretName: string; readonly caBundle: string };

/** The objects that have a server's certificate issued. */
export function issuingObjects(source: CertificateSource, server: WebhookServer, namespace: string): KubeObject[] {
  if (source.type !== 'cert-manager') return [];
  const apiVersion = 'cert-manager.io/v1';
  const host = `${server.service}.${namespace}.svc`;
  const issuer = `${server.service}-selfsigned`;
  const spec = {
    secretName: server.secret,
    dnsNames: [host, `${host}.cluster.local`],
    issuerRef: { kind: 'Issuer', name: issuer },
  };
  return [
    { apiVersion, kind: 'Issuer', metadata: { name: issuer, namespace }, spec: { selfSigned: {} } },
    { apiVersion, kind: 'Certificate', metadata: { name: certificateName(server), namespace }, spec },
  ];
}

/** A server's Service, or a webhook configuration or CRD that calls it, set up for this source. Others are untouched. */
export function secured(
  object: KubeObject,
  source: CertificateSource,
  servers: readonly WebhookServer[],
  namespace: string,
): KubeObject {
  if (object.kind === 'Service') {
    const server = servers.find(({ service }) => service === object.metadata.name);
    if (!server || object.metadata.namespace !== namespace) return object;
    return reannotated(object, source.type === 'service-ca' ? { [SERVICE_CA_SECRET]: server.secret } : {});
  }
  const target = callsOf(object)[0]?.clientConfig?.service;
  const server = servers.find(({ service }) => service === target?.name && namespace === target.namespace);
  if (!server) return object;
  const annotations: Record<CertificateSource['type'], Labels> = {
    'cert-manager': { [CERT_MANAGER_INJECT]: `${namespace}/${certificateName(server)}` },
    'service-ca': { [SERVICE_CA_INJECT]: 'true' },
    secret: {},
  };
  return withCaBundle(
    reannotated(object, annotations[source.type]),
    source.type === 'secret' ? source.caBundle : undefined,
  );
}

export function withoutCaInjection(object: KubeObject): KubeObject {
  return reannotated(object, {});
}

function certificateName({ service }: WebhookServer): string {
  return `${service}-cert`;
}

function callsOf(object: Crd & WebhookConfiguration): Pick<Webhook, 'clientConfig'>[] {
  if (isCrd(object)) return recordsIn([object.spec?.conversion?.webhook]);
  return object.kind.endsWith('WebhookConfiguration') ? recordsIn(object.webhooks) : [];
}

function withCaBundle(object: KubeObject, caBundle: string | undefined): KubeObject {
  const calls = callsOf(object).map((call) => ({ ...call, clientConfig: { ...call.clientConfig, caBundle } }));
  if (!isCrd(object)) return { ...object, webhooks: calls };
  return { ...object, spec: { ...object.spec, conversion: { ...object.spec.conversion, webhook: calls[0] } } };
}

/** Puts one source's annotations in place of any other's, since two injectors would fight. */
function reannotated(object: KubeObject, added: Labels): KubeObject {
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(([key]) => !CERTIFICATE_ANNOTATION.test(key));
  const entries = [...kept, ...Object.entries(added)];
  const annotations = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  return { ...object, metadata: { ...object.metadata, annotations } };
}
