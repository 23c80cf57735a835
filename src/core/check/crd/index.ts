// What the API server asks of a CRD beyond the names and types of its fields.
import { DNS_1035_LABEL, DNS_SUBDOMAIN } from '../../kube/names';
import { versionOf } from '../../kube/object';
import { Crd } from '../../kube/types';
import { isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { CrdFault, CrdFaults } from './faults';
import { checkVersion } from './version';

export type { CrdFault };

const APPROVAL = 'api-approved.kubernetes.io';
const PROTECTED_GROUP = /(^|\.)(k8s|kubernetes)\.io$/;
const REVIEW_VERSIONS = ['v1', 'v1beta1'];

/**
 * What the server would refuse in a new CRD of `apiextensions.k8s.io/v1`.
 *
 * @param minor the minor version of Kubernetes; without it, the faults are those that every known version refuses
 */
export function validateCrd(crd: Crd, minor?: number): CrdFault[] {
  if (versionOf(crd) !== 'v1') return [];
  const faults = new CrdFaults(minor);
  const spec: Json = crd.spec;
  if (!isRecord(spec)) {
    faults.missing(['spec'], 'Give the group, names, scope and versions.');
    return faults.all;
  }
  checkIdentity(crd, faults);
  checkNames(spec.names ?? {}, faults);
  faults.oneOf(['spec', 'scope'], spec.scope, ['Namespaced', 'Cluster']);
  if (spec.preserveUnknownFields === true) {
    const fix = 'Remove it, and set x-kubernetes-preserve-unknown-fields in the schema.';
    faults.add(['spec', 'preserveUnknownFields'], true, 'A new CRD cannot set it.', fix);
  }
  checkVersions(Array.isArray(spec.versions) ? spec.versions : [], faults);
  if (isRecord(spec.conversion)) checkConversion(spec.conversion, faults);
  return faults.all;
}

function checkIdentity({ metadata, spec }: Crd, faults: CrdFaults): void {
  const { group, names } = spec!;
  if (!faults.name(['spec', 'group'], group, DNS_SUBDOMAIN)) return;
  if (!group.includes('.')) {
    faults.add(['spec', 'group'], group, 'It has no dot.', 'Use a domain, such as example.com.');
  }
  const name = `${names?.plural}.${group}`;
  if (DNS_1035_LABEL.accepts(names?.plural) && metadata.name !== name) {
    faults.add(['metadata', 'name'], metadata.name, "A CRD's name is its plural and its group.", `Write "${name}".`);
  }
  const approval = metadata.annotations?.[APPROVAL];
  if (PROTECTED_GROUP.test(group) && !/^(unapproved|[a-z][a-z\d+.-]*:\/\/[^/])/i.test(approval ?? '')) {
    const fix =
      'Set it to the URL of the approval or to text that starts with "unapproved", or use a group of your own.';
    faults.add(['metadata', 'annotations', APPROVAL], approval, `The group ${group} needs Kubernetes's approval.`, fix);
  }
}

function checkNames(names: JsonObject, faults: CrdFaults): void {
  const at = (...steps: JsonPath): JsonPath => ['spec', 'names', ...steps];
  const kindFormat = {
    accepts: (kind: unknown) => DNS_1035_LABEL.accepts(String(kind).toLowerCase()),
    fix: 'Use at most 63 letters and digits, with a letter first.',
  };
  faults.name(at('plural'), names.plural, DNS_1035_LABEL);
  if (names.singular) faults.name(at('singular'), names.singular, DNS_1035_LABEL);
  if (faults.name(at('kind'), names.kind, kindFormat)) {
    faults.name(at('listKind'), names.listKind || `${names.kind}List`, kindFormat);
    if (names.listKind === names.kind) {
      faults.add(at('listKind'), names.listKind, 'It is the same as the kind.', `Write "${names.kind}List".`);
    }
  }
  for (const list of ['shortNames', 'categories']) {
    if (!Array.isArray(names[list])) continue;
    names[list].forEach((name: Json, index: number) => faults.name(at(list, index), name, DNS_1035_LABEL));
  }
}

function checkVersions(versions: Json[], faults: CrdFaults): void {
  const stored = versions.filter((version) => version?.storage).length;
  if (stored !== 1) {
    faults.add(
      ['spec', 'versions'],
      undefined,
      `${stored} of them are for storage.`,
      'Set storage: true on exactly one.',
    );
  }
  versions.forEach((version, index) => {
    const path = ['spec', 'versions', index];
    if (!faults.name([...path, 'name'], version?.name, DNS_1035_LABEL)) return;
    if (versions.findIndex((other) => other?.name === version.name) < index) {
      faults.add([...path, 'name'], version.name, 'An earlier version has this name.', 'Keep one of them.');
    }
    checkVersion(version, path, faults);
  });
}

function checkConversion({ strategy, webhook }: JsonObject, faults: CrdFaults): void {
  faults.oneOf(['spec', 'conversion', 'strategy'], strategy, ['None', 'Webhook']);
  const path = ['spec', 'conversion', 'webhook'];
  const versions = Array.isArray(webhook?.conversionReviewVersions) ? (webhook.conversionReviewVersions as Json[]) : [];
  if (strategy === 'None' && (webhook?.clientConfig || versions.length > 0)) {
    faults.add(path, undefined, 'The strategy is None.', 'Remove it, or set the strategy to Webhook.');
  }
  if (strategy !== 'Webhook') return;
  checkClient(webhook?.clientConfig ?? {}, [...path, 'clientConfig'], faults);
  if (!versions.some((version) => REVIEW_VERSIONS.includes(version))) {
    faults.add(
      [...path, 'conversionReviewVersions'],
      undefined,
      'It has no version that the server speaks.',
      'Add v1.',
    );
  }
  versions.forEach((version, index) => {
    const at = [...path, 'conversionReviewVersions', index];
    faults.name(at, version, DNS_1035_LABEL);
    if (versions.indexOf(version) < index) faults.add(at, version, 'It is repeated.', 'Keep one of them.');
  });
}

function checkClient({ url, service }: JsonObject, path: JsonPath, faults: CrdFaults): void {
  if ((url == null) === (service == null)) {
    faults.add(path, undefined, 'It must say where the webhook is.', 'Set either service or url.');
  } else if (url != null) {
    // The URL is not shown, as it may hold a password.
    if (/^https:\/\/[^/?#@\s]+(\/[^?#]*)?\??#?$/i.test(url)) return;
    faults.add(
      [...path, 'url'],
      undefined,
      'The server cannot call it.',
      'Use https and a host, with no user, query or fragment.',
    );
  } else {
    const at = (field: string): JsonPath => [...path, 'service', field];
    for (const field of ['name', 'namespace']) if (!service[field]) faults.missing(at(field), 'Set it.');
    if (typeof service.port === 'number' && (service.port < 1 || service.port > 65535)) {
      faults.add(at('port'), service.port, 'It is not a port.', 'Use 1 to 65535.');
    }
    if (typeof service.path !== 'string') return;
    const [root, ...steps] = service.path.replace(/\/$/, '').split('/');
    if (root !== '' || !steps.every(DNS_SUBDOMAIN.accepts)) {
      faults.add(
        at('path'),
        service.path,
        'It is not a valid path.',
        'Start with "/", and use lower-case letters, digits, "-" and ".".',
      );
    }
  }
}
