import { getOwn, isRecord, JsonPath, recordsIn, valueAt } from '../../manifest/json';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../../manifest/names';
import { JsonObject, KubeObject } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule, crdsOf } from './rule';

type Fault = [path: JsonPath, fix: string];

const V1 = 'apiextensions.k8s.io/v1';
const V1BETA1 = 'apiextensions.k8s.io/v1beta1';
const PROTECTED_GROUP = /(^|\.)(k8s|kubernetes)\.io$/;
const APPROVAL = 'api-approved.kubernetes.io';

export const invalidCrd: BundleRule = {
  id: 'bundle-invalid-crd',
  severity: 'error',
  summary: 'A bundled CRD has names, a scope, versions or a conversion that the API server refuses.',
  *check(bundle): Iterable<Problem> {
    for (const at of crdsOf(bundle)) {
      const crd = at.object;
      const faults = [...nameFaults(crd), ...(crd.apiVersion === V1BETA1 ? [] : v1Faults(crd))];
      for (const [path, fix] of faults) {
        yield { at, path, value: valueAt(crd, path), message: 'The API server refuses this CRD.', fix };
      }
    }
  },
};

function isLabel(value: unknown): boolean {
  return DNS_LABEL.accepts(value) && /^[a-z]/.test(String(value));
}

function* nameFaults({ metadata, spec }: KubeObject): Iterable<Fault> {
  const { plural, singular, kind, shortNames } = isRecord(spec?.names) ? spec.names : ({} as JsonObject);
  const labelFix = 'Use lower-case letters, digits and "-", starting with a letter.';
  if (!DNS_SUBDOMAIN.accepts(spec?.group) || !spec.group.includes('.')) {
    yield [['spec', 'group'], 'Use a domain with at least one dot.'];
  }
  if (!isLabel(plural)) yield [['spec', 'names', 'plural'], labelFix];
  else if (metadata.name !== `${plural}.${spec.group}`) yield [['metadata', 'name'], `Use "${plural}.${spec.group}".`];
  if (singular && !isLabel(singular)) yield [['spec', 'names', 'singular'], labelFix];
  if (Array.isArray(shortNames) && !shortNames.every(isLabel)) yield [['spec', 'names', 'shortNames'], labelFix];
  if (typeof kind !== 'string' || !isLabel(kind.toLowerCase())) {
    yield [['spec', 'names', 'kind'], 'Use letters and digits, starting with a letter.'];
  }
}

function* v1Faults({ apiVersion, metadata, spec }: KubeObject): Iterable<Fault> {
  if (apiVersion !== V1) yield [['apiVersion'], `Use "${V1}".`];
  if (!['Namespaced', 'Cluster'].includes(spec?.scope)) yield [['spec', 'scope'], 'Use "Namespaced" or "Cluster".'];
  if (spec?.preserveUnknownFields === true) {
    yield [['spec', 'preserveUnknownFields'], 'Set x-kubernetes-preserve-unknown-fields in the schema instead.'];
  }
  if (PROTECTED_GROUP.test(spec?.group) && !getOwn(metadata.annotations, APPROVAL)) {
    yield [['spec', 'group'], `This group is Kubernetes' own. Use another, or add the annotation ${APPROVAL}.`];
  }
  if (spec?.conversion?.strategy === 'Webhook' && !spec.conversion.webhook?.conversionReviewVersions?.length) {
    yield [
      ['spec', 'conversion', 'webhook', 'conversionReviewVersions'],
      'List the versions that it takes, as in [v1].',
    ];
  }
  yield* versionFaults(recordsIn(spec?.versions));
}

function* versionFaults(versions: readonly JsonObject[]): Iterable<Fault> {
  const stored = versions.filter(({ storage }) => storage === true).length;
  if (stored !== 1) {
    yield [['spec', 'versions', 0, 'storage'], `Set storage: true on exactly one version; ${stored} have it.`];
  }
  for (const [index, { name }] of versions.entries()) {
    const path = ['spec', 'versions', index, 'name'];
    if (!isLabel(name)) yield [path, 'Use a name such as "v1" or "v1beta1".'];
    else if (versions.findIndex((other) => other.name === name) < index) yield [path, 'List each version once.'];
  }
}
