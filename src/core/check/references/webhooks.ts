// Whatever the API server calls: admission webhooks, conversion webhooks and aggregated APIs.
import { groupOf, KubeObject, Sourced } from '../../kube/object';
import { CSV_KIND } from '../../kube/olm';
import { bindingsIn } from '../../kube/rbac';
import { CRD_KIND } from '../../kube/scope';
import { ClientConfig, PolicyRule } from '../../kube/types';
import { permissionsOf } from '../../operator/model';
import { oncePer } from '../../util/collections';
import { isRecord, JsonPath, recordsIn, stringsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { Cluster } from '../rule';
import { CERT_MANAGER } from './makers';
import { CERTIFICATE_KIND, Referents } from './referents';

export const API_SERVICE_KIND = 'APIService.apiregistration.k8s.io';
const CALLING_KINDS = [
  ...['Mutating', 'Validating'].map((sort) => `${sort}WebhookConfiguration.admissionregistration.k8s.io`),
  CRD_KIND,
  API_SERVICE_KIND,
];
/** The annotations by which cert-manager finds the certificate authority to write into an object. */
const INJECTED_FROM = {
  [`${CERT_MANAGER}/inject-ca-from`]: CERTIFICATE_KIND,
  [`${CERT_MANAGER}/inject-ca-from-secret`]: 'Secret',
};
const HTTPS_PORT = 443;

interface Call {
  readonly path: JsonPath;
  readonly config: ClientConfig & { insecureSkipTLSVerify?: boolean };
}

export function followWebhooks(referents: Referents): void {
  for (const at of CALLING_KINDS.flatMap((kind) => referents.cluster.objects.ofKind(kind))) {
    const calls = callsOf(at.object).filter(({ config }) => isRecord(config?.service));
    // Many webhooks share one Service, and one finding says it all.
    const distinct = calls.filter(
      ({ config }, index) => calls.findIndex((other) => addressOf(other.config) === addressOf(config)) === index,
    );
    for (const call of distinct) followService(referents, at, call);
    if (calls.length > 0) followCertificate(referents, at, distinct);
  }
  for (const at of referents.cluster.objects.ofKind(CERTIFICATE_KIND)) followIssuer(referents, at);
}

function callsOf({ kind, spec, webhooks }: KubeObject): Call[] {
  if (kind === 'APIService') return [{ path: ['spec'], config: spec }];
  if (kind === 'CustomResourceDefinition') {
    // With one version there is nothing to convert, and scaffolds leave the webhook half wired.
    if (spec?.versions?.length === 1) return [];
    return [
      { path: ['spec', 'conversion', 'webhook', 'clientConfig'], config: spec?.conversion?.webhook?.clientConfig },
    ];
  }
  const entries = Array.isArray(webhooks) ? webhooks : [];
  return entries.map((webhook, index) => ({
    path: ['webhooks', index, 'clientConfig'],
    config: webhook?.clientConfig,
  }));
}

function hostOf({ service }: ClientConfig): string {
  return `${service!.name}.${service!.namespace}.svc`;
}

function addressOf(config: ClientConfig): string {
  return `${hostOf(config)}:${config.service!.port ?? HTTPS_PORT}`;
}

function followService(referents: Referents, at: Sourced, { path, config }: Call): void {
  const { name, namespace } = config.service!;
  const port = config.service!.port ?? HTTPS_PORT;
  const effect = 'every call fails';
  const service = referents.follow({
    at,
    path: [...path, 'service', 'name'],
    kind: 'Service',
    namespace,
    name,
    effect,
  });
  const ports = recordsIn(service?.object.spec?.ports).map((entry) => entry.port);
  if (!service || ports.length === 0 || ports.includes(port) || service.object.spec.type === 'ExternalName') return;
  referents.broken.push({
    at,
    related: [service],
    path: [...path, 'service', 'port'],
    value: config.service!.port,
    message: `${describeSourced(service)} has no port ${port}, so ${effect}.`,
    fix: `Use ${ports.join(' or ')}, or add the port to the Service.`,
  });
}

function followCertificate(referents: Referents, at: Sourced, calls: readonly Call[]): void {
  const annotations = at.object.metadata.annotations ?? {};
  for (const [key, kind] of Object.entries(INJECTED_FROM)) {
    if (typeof annotations[key] !== 'string') continue;
    const path = ['metadata', 'annotations', key];
    const [namespace, name] = annotations[key].split('/');
    const effect = 'the API server gets no certificate to trust';
    if (name === undefined) {
      const message = `It names no namespace, so ${effect}.`;
      referents.broken.push({ at, path, value: annotations[key], message, fix: 'Write it as namespace/name.' });
    }
    const source = referents.follow({ at, path, kind, namespace, name, effect });
    if (source && kind === CERTIFICATE_KIND) for (const call of calls) requireHost(referents, at, call, source);
  }
  const untrusted = calls.find(({ config }) => !config.caBundle && !config.insecureSkipTLSVerify);
  if (!untrusted || !referents.isComplete(at) || Object.keys(annotations).some((key) => key.includes('inject'))) return;
  if (mayBeRewritten(referents.cluster, at.object)) return;
  referents.missing.push({
    at,
    path: [...untrusted.path, 'caBundle'],
    message: 'It is not set, no annotation has it injected and no role lets anything write it, so every call fails.',
    fix: `Set it, or annotate the object with ${CERT_MANAGER}/inject-ca-from.`,
  });
}

/** The injected Certificate may be only the authority, or another of the same issuer, so any may hold the name. */
function requireHost(referents: Referents, at: Sourced, { path, config }: Call, certificate: Sourced): void {
  const host = hostOf(config);
  const hosts = certifiedHostsOf(referents.cluster);
  if (certificate.object.spec?.isCA || hosts.has(host) || hosts.has(host.replace(/^[^.]+/, '*'))) return;
  referents.broken.push({
    at,
    related: [certificate],
    path: [...path, 'service'],
    message: `${describeSourced(certificate)} is not for ${host}, so the API server refuses the connection.`,
    fix: `Add ${host} to its dnsNames.`,
  });
}

const certifiedHostsOf = oncePer(
  ({ objects }: Cluster): Set<string> =>
    new Set(objects.ofKind(CERTIFICATE_KIND).flatMap(({ object }) => stringsIn(object.spec?.dnsNames))),
);

/** Many operators make their own certificates, and write the authority into their configurations. */
function mayBeRewritten(cluster: Cluster, object: KubeObject): boolean {
  const lists = (values: unknown, ...wanted: string[]): boolean =>
    stringsIn(values).some((value) => value === '*' || wanted.includes(value));
  return grantedRulesOf(cluster).some(
    ({ apiGroups, resources, verbs }) =>
      lists(apiGroups, groupOf(object)) &&
      lists(resources, `${object.kind.toLowerCase()}s`) &&
      lists(verbs, 'update', 'patch'),
  );
}

const EVERYTHING: PolicyRule = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };

/** A role that is not here, or is put together on the cluster, may allow anything. */
const grantedRulesOf = oncePer(({ objects }: Cluster): PolicyRule[] => [
  ...bindingsIn(objects)
    .filter(({ object }) => object.kind === 'ClusterRoleBinding' && !String(object.roleRef?.name).startsWith('system:'))
    .flatMap(({ bound }) => (bound && !bound.aggregationRule ? recordsIn(bound.rules) : [EVERYTHING])),
  ...objects
    .ofKind(CSV_KIND)
    .flatMap(({ object }) => permissionsOf(object, 'clusterPermissions').flatMap(({ rules }) => recordsIn(rules))),
]);

function followIssuer(referents: Referents, at: Sourced): void {
  const { name, kind, group } = at.object.spec?.issuerRef ?? {};
  if ((group || CERT_MANAGER) !== CERT_MANAGER) return;
  const isClusterWide = kind === 'ClusterIssuer';
  const [own, sibling] = (isClusterWide ? ['ClusterIssuer', 'Issuer'] : ['Issuer', 'ClusterIssuer']).map(
    (noun) => `${noun}.${CERT_MANAGER}`,
  );
  const namespace = isClusterWide ? undefined : at.object.metadata.namespace;
  referents.follow({
    at,
    path: ['spec', 'issuerRef', 'name'],
    kind: own,
    sibling,
    namespace,
    name,
    effect: 'it is never issued',
  });
}
